"""Plans that build on earlier ones, and documents that argue for a design."""

import pytest

from planharden.config.repository import CONFIG_PATH
from planharden.plan.designs import as_design
from planharden.plan.subject import of_files
from tests.harness.app import check, sticky
from tests.harness.script import calls_to, finding

FILLER = "".join(f"Remark {n}.\n\n" for n in range(5))
STORE = "app/store.py"
RFC = """\
# Keep sessions in a table

## Motivation

Cookies cannot be revoked.

## Design

1. A session has an id.
2. The cookie holds only that id.
3. A row holds the rest.

## Alternatives

Short-lived tokens would sign people out too often.
"""


def plan(action, path, front="", tick=" "):
    step = f"- [{tick}] **Task 1: Work on the store**\n  - {action}: `{path}`\n"
    return f"{front}# A plan\n\n## Goal\n\n{action} the store.\n\n## Notes\n\n{FILLER}## Tasks\n\n{step}"


def missing(cli, path):
    report = cli("review", "--checks-only", "--format", "json", path).report
    return [found["title"] for found in report["findings"] if found["critics"] == ["missing-file"]]


@pytest.mark.parametrize(
    ("earlier", "later", "words", "provided"),
    [
        ("plans/03-01-PLAN.md", "plans/03-02-PLAN.md", "", True),
        ("p/02-db/02-09-PLAN.md", "p/03-api/03-01-PLAN.md", "", True),
        ("p/01.1-fix/01.1-01-PLAN.md", "p/02-api/02-01-PLAN.md", "", True),
        ("plans/phase-1a.md", "plans/phase-1b.md", "", True),
        ("plans/phase-1b.md", "plans/phase-1a.md", "", False),
        ("openspec/changes/add-db/tasks.md", "openspec/changes/add-api/tasks.md", "Depends on `add-db`.\n\n", True),
        ("plans/add-db.md", "plans/add-api.md", "It depends on nothing. Next is `add-db.md`.\n\n", False),
        ("plans/9-schema.md", "plans/10-api.md", "", True),
        ("plans/2026-03-01-shop-phase-1.md", "plans/2026-03-02-shop-phase-2-ui.md", "", True),
        ("plans/2026-03-01-shop-2-db.md", "plans/2026-03-05-ui.md", "This comes after plan 2.\n\n", True),
        ("plans/schema.md", "plans/api.md", "---\ndepends_on:\n  - schema\n---\n", True),
        ("plans/2026-03-01-db.md", "plans/2026-03-05-ui.md", "Builds on `2026-03-01-db.md`.\n\n", True),
        ("plans/2026-03-01-db.md", "plans/2026-03-05-ui.md", "", False),
        ("plans/03-03-PLAN.md", "plans/03-02-PLAN.md", "", False),
        ("plans/done/1-schema.md", "plans/2-api.md", "", False),
    ],
)
def test_what_an_earlier_plan_creates_is_not_missing(cli, earlier, later, words, provided):
    cli.commit({"app/main.py": "", earlier: plan("Create", STORE), later: plan("Modify", STORE, words)})
    assert missing(cli, later) == ([] if provided else [f"`{STORE}` is not in the repository"])


def test_what_an_earlier_plan_adds_may_be_claimed(cli):
    adds = "  - Add `load_cart()`, and a `seed` target. Run `npm install left-pad`.\n"
    claims = f"  - Follow the pattern in `{STORE}`. Reuse the existing `load_cart()`. Run `make seed`.\n"
    claims += "  - `left-pad` is already a dependency.\n"
    code = {"app/main.py": "", "Makefile": "test:\n", "package.json": "{}"}
    cli.commit(code | {"plans/2-api.md": plan("Modify", "app/main.py") + claims})
    assert len(cli("review", "--checks-only", "--format", "json", "plans/2-api.md").report["findings"]) == 4
    cli.commit({"plans/1-db.md": plan("Create", STORE) + adds})
    assert cli("review", "--checks-only", "--format", "json", "plans/2-api.md").report["findings"] == []


def test_a_plan_that_is_built_provides_nothing(cli):
    built = plan("Create", STORE, tick="x")
    cli.commit({"app/main.py": "", "plans/1-db.md": built, "plans/2-api.md": plan("Modify", STORE)})
    assert missing(cli, "plans/2-api.md") == [f"`{STORE}` is not in the repository"]


async def test_the_critics_are_told_what_earlier_plans_provide(app, repo, model):
    repo.commit({"plans/1-db.md": plan("Create", STORE)})
    pull = repo.open_pull({"plans/2-api.md": plan("Modify", STORE)})
    await app.settle()
    assert check(pull).conclusion == "success"
    for critic in ("lead", "security"):
        assert f"plans/1-db.md\nGoal: Create the store.\nCreates: {STORE}\n- " in calls_to(model, critic)[0].text


async def test_a_design_that_matches_is_reviewed_as_one(app, repo, script, model):
    repo.commit({CONFIG_PATH: "designs: docs/notes/*.md\nfail_on: needs-work\n"})
    script.finds("alternatives", finding("Everyone is signed out", "The cookie holds only that id."))
    pull = repo.open_pull({"docs/notes/sessions.md": RFC.replace("## Design", "## Steps")})
    await app.settle()
    assert (check(pull).conclusion, "Structure notes" in sticky(pull)) == ("failure", False)
    told = calls_to(model, "security")[0].text
    assert ("This is a design document" in told, "[S1]" in told) == (True, False)


@pytest.mark.parametrize(
    ("path", "text", "is_design"),
    [
        ("text/0007-sessions.md", RFC + "\n## Drawbacks\n\nOne more query.\n", True),
        ("docs/rfcs/sessions.md", RFC, True),
        ("docs/sessions.md", RFC.replace("# Keep", "# RFC 7: Keep"), True),
        ("docs/design.md", RFC.replace("## Design", "## Steps"), False),
        ("docs/plans/sessions-design.md", RFC, False),
    ],
)
def test_a_named_file_is_a_design_if_it_reads_like_one(cli, model, path, text, is_design):
    cli.commit({path: text})
    report = cli("review", "--format", "json", path).report
    assert (bool(calls_to(model, "alternatives")), not report["notes"]) == (is_design, is_design)
    assert not (is_design and cli("outline", "--format", "json", path).json["steps"])


async def test_the_pictures_beside_a_design_are_not_reviewed(app, repo):
    repo.commit({CONFIG_PATH: "designs: docs/design/**\nfail_on: partial\n"})
    pictures = {"docs/design/flow.png": b"\x89PNG\0", "docs/design/flow.svg": "<svg/>\n" * 20}
    pull = repo.open_pull({"docs/design/sessions.md": RFC} | pictures)
    await app.settle()
    assert (check(pull).conclusion, "flow." in sticky(pull)) == ("success", False)


async def test_a_design_that_is_moved_among_the_plans_is_reviewed_as_a_plan(app, repo, script):
    repo.commit({CONFIG_PATH: "designs: docs/rfcs/*.md\nfail_on: needs-work\n", "docs/rfcs/a.md": RFC})
    script.finds("security", finding("Ids can be guessed", "A session has an id."))
    pull = repo.open_pull({"docs/rfcs/a.md": None, "docs/plans/a.md": RFC})
    await app.settle()
    assert check(pull).conclusion == "failure"


def test_a_folder_keeps_its_tasks_though_its_design_matches(cli):
    files = {".kiro/specs/x/design.md": RFC, ".kiro/specs/x/tasks.md": "- [ ] 1. Add it\n- [ ] 2. Use it\n"}
    cli.commit(files | {CONFIG_PATH: "designs: '**/design.md'\n"})
    assert len(cli("outline", "--format", "json", ".kiro/specs/x").json["steps"]) == 2


def test_a_design_has_no_steps_after_an_edit_either():
    text = RFC.replace("## Design", "## Steps")
    [document] = as_design(of_files("a.md", [("a.md", text.encode())])).documents
    assert document.outline_of(f"{text}More.\n").steps == ()
