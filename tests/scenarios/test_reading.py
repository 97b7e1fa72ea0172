"""Plans are read as they were written, and checked against their repository."""

import pytest

from tests.fakes.github import Symlink
from tests.harness.app import check, replies, sticky
from tests.harness.golden import assert_golden
from tests.harness.plans import PATH, PLAN
from tests.harness.script import finding

MISSPELT = PLAN.replace("app/orders.py", "app/odrers.py")
SPEC = {
    "specs/001-cancel/plan.md": "# Cancel\n\n## Summary\n\nCustomers cancel orders.\n\n## Design\n\nOne endpoint.\n",
    "specs/001-cancel/tasks.md": "# Tasks\n\n- [ ] T001 Add the endpoint\n- [ ] T002 Refund the total\n",
}


async def test_a_misspelt_file_is_found_and_its_suggestion_mends_it(app, repo):
    pull = repo.open_pull({PATH: MISSPELT})
    await app.settle()
    pull.commit_suggestion(*pull.review_comments)
    await app.settle()
    assert (pull.read(PATH), check(pull).conclusion) == (PLAN, "success")


async def test_a_file_counts_in_the_base_or_the_head(app, repo):
    plan = PLAN.replace("- Modify: `app/orders.py`", "- Modify: `app/orders.py`\n- Modify: `app/cart.py`")
    pull = repo.open_pull({PATH: plan, "app/orders.py": None, "app/cart.py": "CART = []\n"})
    await app.settle()
    assert check(pull).conclusion == "success"


async def test_a_check_can_be_switched_off(app, repo):
    repo.commit({".github/planharden.yml": "checks: {missing-file: false}\n"})
    pull = repo.open_pull({PATH: MISSPELT})
    await app.settle()
    assert check(pull).conclusion == "success"


async def test_a_failed_fetch_is_said_and_fixes_nothing(app, github, repo):
    pull = repo.open_pull({PATH: MISSPELT})
    await app.settle()
    github.git_down = True
    pull.push({"app/a.py": "A = 1\n"})
    await app.settle()
    assert "rests on the plan's text alone" in sticky(pull)
    assert "1 to consider" in sticky(pull)


def test_a_plan_about_another_repository_rests_on_its_text(cli):
    cli.commit({PATH: PLAN, "lib/main.go": "package main\n"})
    report = cli("review", "--checks-only", "--format", "json").report
    assert (report["findings"], "text alone" in report["notices"][0]) == ([], True)


async def test_sibling_files_are_one_subject_and_findings_sit_where_they_quote(app, model, repo, script):
    script.finds(
        "security", finding("No owner", "One endpoint", "Design"), finding("Twice", "Refund the total", "T002")
    )
    pull = repo.open_pull(SPEC)
    await app.settle()
    assert [(comment.path, comment.line) for comment in pull.review_comments] == list(zip(SPEC, [9, 4], strict=True))
    assert "2 plans" not in sticky(pull)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"\0\1\2", "binary file"),
        (Symlink("../../README.md"), "symbolic link"),
        ("x" * (2**20 + 1), "limit of 1 MiB"),
        ("# Plan\n\n1. Do it.\n", "too little to review"),
    ],
    ids=range(5),
)
async def test_what_cannot_be_reviewed_gets_one_message_and_no_call(app, model, repo, content, message):
    pull = repo.open_pull({PATH: content})
    await app.settle()
    assert (sticky(pull).count(message), model.calls, check(pull).conclusion) == (1, [], "neutral")


async def test_a_path_with_spaces_a_hash_and_chinese(app, repo):
    pull = repo.open_pull({"docs/plans/取消 orders#2.md": MISSPELT})
    await app.settle()
    assert len(pull.review_comments) == 1
    assert "%E5%8F%96%E6%B6%88%20orders%232.md?plain=1#L12" in sticky(pull)


def test_the_outline_as_text_and_json(cli):
    cli.write({PATH: PLAN})
    assert_golden("outline.txt", cli("outline", PATH).out)
    outline = cli("outline", PATH, "--format", "json").json
    assert (outline["version"], outline["goal"]["start_line"], outline["out_of_scope"]["start_line"]) == (1, 5, 32)
    step = {"id": "S2", "title": "U2. Refund", "start_line": 16, "end_line": 22, "struck": False}
    assert step.items() <= outline["steps"][1].items()


@pytest.mark.parametrize("target", [[], ["specs/001-cancel"], ["specs/001-cancel/plan.md"]])
def test_the_outline_of_sibling_files(cli, target):
    cli.write(SPEC)
    outline = cli("outline", *target, "--format", "json").json
    assert [outline["goal"]["document"], outline["steps"][0]["document"]] == list(SPEC)


def test_a_link_is_refused_on_the_command_line(cli):
    cli.write({PATH: PLAN})
    (cli.root / "link.md").symlink_to(PATH)
    assert "symbolic link" in cli("outline", "link.md").refusal


def test_the_roster_on_the_command_line(cli):
    cli.commit({PATH: PLAN, "pyproject.toml": "[project]\n", "app/orders.py": "", "CODEOWNERS": "/app/ @acme/orders\n"})
    roster = cli("roster", PATH, "--format", "json").json
    assert (roster["tasks"][0]["id"], roster["tasks"][0]["stack"]) == ("S1", "python")
    assert "@acme/orders" in cli("roster", PATH).out


async def test_the_roster_by_command_calls_no_model_and_notifies_nobody(app, model, repo):
    repo.commit({"pyproject.toml": "[project]\n", "CODEOWNERS": "/app/ @acme/orders\n"})
    pull = repo.open_pull({PATH: PLAN, "CODEOWNERS": "* @stranger\n"}, draft=True)
    pull.comment("/harden roster")
    await app.settle()
    [text] = replies(pull)
    assert ("`@acme/orders`" in text, "stranger" in text, model.calls) == (True, False, [])
