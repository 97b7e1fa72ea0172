"""Three repositories: one on the shared defaults, a monorepo with overrides, and one that holds another's plans."""

import json
from unittest.mock import AsyncMock, Mock

import pytest

from planharden.config.repository import CONFIG_PATH, CRITICS_FOLDER, parse_config
from planharden.findings.finding import Evidence
from planharden.findings.report import UNLISTED_FILES, Report
from planharden.plan.subject import read_subject
from planharden.ports.repository import Tree
from planharden.reading.house_rules import house_rules
from planharden.reading.plans import NO_FILE_LIST
from planharden.render.check_run import check_state
from planharden.render.links import Links
from planharden.render.summary import Summary
from planharden.server.events import jobs_for
from planharden.threads import update
from planharden.threads.merge_queue import MergeGroup, check_group
from tests.harness.app import check, replies, sticky
from tests.harness.plans import OWNERSHIP, PATH, PLAN, RESTYLE
from tests.harness.script import assessment, calls_of, calls_to, outcome

PRIVACY = "---\nname: privacy\ndescription: Personal data.\nactivation: always\n---\n\nAsk who may see it.\n"
DEFAULTS = {CONFIG_PATH: "fail_on: needs-work\ncritics: {simplicity: false}\n", f"{CRITICS_FOLDER}privacy.md": PRIVACY}
CODE = {"app/orders.py": "def load_order(id): ...\n"}
MONOREPO = """\
extends: .github
critics: {scope-creep: true}
overrides:
  - paths: packages/payments/**
    fail_on: partial
    critics: {red-team: true}
    language: German
  - paths: [packages/lab/]
    fail_on: never
"""
ABOUT_THE_SHOP = "extends: .github\nplans_about:\n  docs/plans/: acme/store\nreadable_by: acme/store\n"


@pytest.fixture
def shared(github):
    return github.create_repo("acme/.github", files=DEFAULTS)


@pytest.fixture
def reviewed(app):
    async def opened(repo, files=None, **more):
        pull = repo.open_pull(files or {PATH: PLAN}, **more)
        await app.settle()
        return pull

    return opened


async def test_a_repository_with_no_configuration_takes_its_owners(app, shared, repo, reviewed, script, model, github):
    script.finds("privacy", OWNERSHIP)
    pull = await reviewed(repo)
    assert (check(pull).conclusion, calls_to(model, "simplicity")) == ("failure", [])
    assert '`fail_on: "needs-work"`, from `acme/.github:.github/planharden.yml`' in sticky(pull)
    reads = len([each for each in github.requests if "/.github/contents" in each.path])
    await reviewed(repo)
    assert len([each for each in github.requests if "/.github/contents" in each.path]) == reads > 0
    shared.commit({CONFIG_PATH: "critics: {simplicity: false}\n"})
    await app.settle()
    assert check(pull).conclusion == "neutral"


@pytest.mark.parametrize(
    ("extends", "source", "path"),
    [
        ("settings", "settings", CONFIG_PATH),
        ("settings:strict.yml", "settings", "strict.yml"),
        ("settings:via.yml", "base", CONFIG_PATH),
        ("mono:strict.yml", "mono", "strict.yml"),
    ],
)
async def test_a_change_to_any_file_that_is_extended_reaches_open_pull_requests(
    app, github, repo, reviewed, script, model, extends, source, path
):
    files = {CONFIG_PATH: "max_inline: 5\n", "strict.yml": "max_inline: 5\n", "via.yml": "extends: base\n"}
    repos = {name: github.create_repo(f"acme/{name}", files=files, private=False) for name in ("settings", "base")}
    repos["mono"] = github.create_repo("acme/mono", files=CODE | files | {CONFIG_PATH: f"extends: {extends}\n"})
    script.finds("security", OWNERSHIP)
    pull, _ = await reviewed(repos["mono"]), await reviewed(repo)
    calls, requests, conclusions = len(model.calls), len(github.requests), [check(pull).conclusion]
    for text in ("fail_on: needs-work\n", "fail_on: never\n", "fail_in: never\n", "fail_on: never\n"):
        repos[source].commit({path: text})
        await app.settle()
        conclusions.append(check(pull).conclusion)
    assert (conclusions, len(model.calls)) == (["neutral", "failure", "neutral", "failure", "neutral"], calls)
    assert [each.path for each in github.requests[requests:] if repo.full_name in each.path] == []


@pytest.mark.parametrize(
    ("files", "private"),
    [({CONFIG_PATH: "max_inline: 5\n"}, True), ({"README.md": ""}, False), ({CONFIG_PATH: "fail_in: never\n"}, False)],
)
async def test_mending_a_file_that_never_could_be_extended_reaches_open_pull_requests(
    app, github, reviewed, script, files, private
):
    settings = github.create_repo("acme/settings", files=files, private=private)
    pull = await reviewed(github.create_repo("acme/mono", files=CODE | {CONFIG_PATH: "extends: settings\n"}))
    assert check(pull).conclusion == "failure"
    settings.commit({CONFIG_PATH: "readable_by: [acme/mono]\n"})
    await app.settle()
    assert check(pull).conclusion == "success"


async def test_a_change_during_an_heirs_first_review_reaches_it(app, github, reviewed, script, monkeypatch):
    settings = github.create_repo("acme/settings", files={CONFIG_PATH: "max_inline: 5\n"}, private=False)
    script.finds("security", OWNERSHIP)
    review_candidates = update.review_candidates

    async def meanwhile(*arguments):
        monkeypatch.setattr(update, "review_candidates", review_candidates)
        settings.commit({CONFIG_PATH: "fail_on: needs-work\n"})
        [push] = [each for each in github.take_deliveries() if each.event == "push"]
        [job] = jobs_for("push", "meanwhile", json.loads(push.body))
        app.jobs += await app.worker.look(job)
        return await review_candidates(*arguments)

    monkeypatch.setattr(update, "review_candidates", meanwhile)
    pull = await reviewed(github.create_repo("acme/mono", files=CODE | {CONFIG_PATH: "extends: settings\n"}))
    assert check(pull).conclusion == "failure"


async def test_overrides_go_by_each_plans_path(shared, github, reviewed, script, model):
    mono = github.create_repo("acme/mono", files=CODE | {CONFIG_PATH: MONOREPO})
    script.finds("scope-creep", RESTYLE)
    usual = await reviewed(mono)
    assert (check(usual).conclusion, calls_to(model, "red-team"), bool(calls_to(model, "privacy"))) == (
        "neutral",
        [],
        True,
    )
    payments = await reviewed(mono, {"packages/payments/plans/x.md": PLAN})
    assert (check(payments).title, check(payments).conclusion) == ("Partly ready: 1 blocking", "failure")
    assert "Write in German" in calls_to(model, "red-team")[0].text and calls_to(model, "simplicity") == []
    assert "as it matches `packages/payments/**`" in sticky(payments)
    script.finds("security", OWNERSHIP)
    lab = await reviewed(mono, {"packages/lab/plans/x.md": PLAN})
    assert check(lab).conclusion == "neutral"
    lab.merge()
    moved = await reviewed(mono, {"packages/lab/plans/x.md": None, "packages/payments/plans/y.md": PLAN})
    assert check(moved).conclusion == "failure"


@pytest.mark.parametrize(
    ("extends", "private", "said"),
    [
        ("missing", True, "no such repository, or planharden is not installed on it"),
        (".github:other.yml", True, "has no such file"),
        ("secret", True, "lacks `readable_by: [acme/mono]`"),
        (".github", False, "it is private, and this repository is public"),
        (".github:.github/workflows/a.yml", True, "takes every file for a workflow"),
        ("circle", True, "goes in a circle"),
        (".github:broken.yml", True, "in acme/.github:broken.yml:1: unknown key"),
    ],
)
async def test_an_extends_that_cannot_be_read_fails_every_check(
    shared, github, reviewed, model, extends, private, said
):
    shared.commit({"broken.yml": "fail_in: never\n"})
    github.create_repo("acme/secret", files={CONFIG_PATH: "launch_codes: 1\n"})
    github.create_repo("acme/circle", files={CONFIG_PATH: "extends: circle\n"}, private=False)
    mono = github.create_repo("acme/mono", files={CONFIG_PATH: f"drafts: true\nextends: {extends}\n"}, private=private)
    pull = await reviewed(mono)
    text = sticky(pull).replace("\\", "")
    assert (check(pull).conclusion, model.calls, said in text, "launch" in text) == ("failure", [], True, False)
    assert "planharden.yml:2" in text


async def test_shared_critics_past_the_limit_are_reported(shared, repo, reviewed, model, monkeypatch):
    monkeypatch.setattr("planharden.limits.MOST_CRITICS", 1)
    shared.commit({f"{CRITICS_FOLDER}secrecy.md": PRIVACY.replace("privacy", "secrecy")})
    text = sticky(await reviewed(repo))
    assert ("secrecy.md" in text, "may have at most 1" in text) == (True, True)
    assert (bool(calls_to(model, "privacy")), calls_to(model, "secrecy")) == (True, [])


async def test_private_defaults_do_not_reach_a_public_repository(shared, github, reviewed, model):
    pull = await reviewed(github.create_repo("acme/open", files=CODE, private=False))
    assert ("were not used" in sticky(pull), calls_to(model, "privacy")) == (True, [])


async def test_a_pull_request_cannot_bring_in_an_extends_that_would_break(repo, reviewed):
    assert check(await reviewed(repo, {CONFIG_PATH: "extends: missing\n"})).conclusion == "failure"


def two_repositories(github, allows="acme/specs", public_specs=False, installed=True):
    store = CODE | {
        CONFIG_PATH: f"fail_on: partial\nreadable_by: [{allows}]\n",
        "app/AGENTS.md": "Money is in cents.\n",
    }
    store = github.create_repo("acme/store", files=store)
    store.installation = store.installation if installed else None
    config = ABOUT_THE_SHOP.replace("extends: .github", "fail_on: partial") if public_specs else ABOUT_THE_SHOP
    return store, github.create_repo("acme/specs", files={CONFIG_PATH: config}, private=not public_specs)


async def test_plans_apart_from_their_code_are_reviewed_against_it_and_compared_there(
    app, shared, github, reviewed, script, model
):
    store, specs = two_repositories(github)
    script.finds("security", OWNERSHIP | {"evidence": [{"path": "app/orders.py", "quote": "def load_order(id)"}]})
    plan = await reviewed(specs, {PATH: PLAN + "\nReuse the existing `load_orders()` in `app/orders.py`.\n"})
    assert all(text in calls_to(model, "lead")[0].text for text in ("def load_order", "Money is in cents"))
    assert f"{store.url}/blob/HEAD/app/orders.py" in plan.review_comments[0].body
    plan.merge()

    script.verify = assessment(U2=outcome("missing", note="No refund."))
    for line in (f"acme/specs#{plan.number}", plan.url, f"{specs.url}/blob/any-branch/{PATH}", f"acme/specs:{PATH}"):
        build = await reviewed(store, {"app/orders.py": "def cancel(): ...\n"}, body=f"Plan: {line}")
        assert (check(build).conclusion, f"{specs.url}/blob/" in sticky(build)) == ("failure", True), line
        assert "No refund" in sticky(build)

    specs.commit({CONFIG_PATH: "fail_on: never\n"})
    calls = len(calls_of(model, "verify"))
    refused = await reviewed(store, {"app/orders.py": "OTHER = 1\n"}, body=f"Plan: acme/specs#{plan.number}")
    refused.comment(f"/harden verify acme/specs#{plan.number}")
    await app.settle()
    assert (check(refused).conclusion, len(calls_of(model, "verify"))) == ("failure", calls)
    assert "readable_by: [acme/store]" in sticky(refused) + replies(refused)[0]


@pytest.mark.parametrize(
    ("lack", "said"),
    [
        ({"allows": "acme/other"}, "has not allowed this repository"),
        ({"public_specs": True}, "is private and this repository is public"),
        ({"installed": False}, "is not installed on it"),
    ],
)
async def test_a_refusal_says_what_is_missing_and_nothing_is_read(shared, github, reviewed, model, lack, said):
    _, specs = two_repositories(github, **lack)
    pull = await reviewed(specs)
    assert (check(pull).conclusion, said in sticky(pull), model.calls) == ("failure", True, [])


def test_the_command_line_builds_on_the_same_and_says_where_from(cli, github, shared, repo):
    cli.commit({CONFIG_PATH: "extends: .github\nmax_inline: 3\n", PATH: PLAN})
    cli.git("remote", "add", "origin", f"{repo.url}.git")
    cli.sign_in(github)
    lines = cli("check-config").out.splitlines()
    assert '  fail_on: "needs-work", from acme/.github:.github/planharden.yml' in lines
    assert {"  max_inline: 3, from .github/planharden.yml", "  critic privacy.md, from acme/.github"} <= set(lines)
    requests = len(github.requests)
    ledger = cli("review", PATH, "--format", "json").report["ledger"]
    assert ("privacy" in [entry["critic"] for entry in ledger], len(github.requests)) == (True, requests)
    cli.write({CONFIG_PATH: "extends: missing\n"})
    assert "no such repository" in cli("review", PATH).refusal


async def test_house_rules_come_from_the_folders_that_the_plan_touches_nearest_first(repo, reviewed, model):
    wanted = {
        "app/AGENTS.md": "RULE-near. See @../docs/money.md, `@code.md` and @../.env",
        "docs/money.md": "RULE-imported",
        ".cursor/rules/python.mdc": "---\nglobs: *.{py,pyi},*.toml\nalwaysApply: false\n---\nRULE-cursor",
        ".github/instructions/app.instructions.md": '---\napplyTo: "web/**,app/**"\n---\nRULE-copilot',
        "AGENTS.md": "RULE-root",
        "CLAUDE.md": "@AGENTS.md\n\nRULE-claude\n" + "More. " * 4000,
        ".github/copilot-instructions.md": "RULE-last",
    }
    others = {"web/AGENTS.md": "RULE-no", "app/code.md": "RULE-no", ".env": "RULE-no"}
    others |= {
        ".cursor/rules/go.mdc": "---\nglobs: *.go\n---\nRULE-no",
        ".claude/rules/a.md": "---\npaths:\n  - web/**\n---\nRULE-no",
    }
    repo.commit(wanted | others)
    pull = await reviewed(repo)
    rules = calls_to(model, "lead")[0].text.partition("<rules-")[2].partition("</rules-")[0]
    found = [part.split()[0].strip(".") for part in rules.split("RULE-")[1:]]
    assert found == ["near", "imported", "cursor", "copilot", "root", "claude"]
    assert "characters of `CLAUDE.md`" in sticky(pull) and "rules in `.github/copilot-instructions.md`" in sticky(pull)


async def test_a_plan_that_cannot_be_placed_is_held_to_the_strictest_gate(github, reviewed):
    config = "overrides:\n  - {paths: packages/payments/**, fail_on: needs-work}\n"
    mono = github.create_repo("acme/mono", files=CODE | {CONFIG_PATH: config})
    for line, conclusion in (("#999", "failure"), ("docs/plans/gone.md", "neutral")):
        pull = await reviewed(mono, {"app/orders.py": f"# {line}\n"}, body=f"Plan: {line}")
        assert check(pull).conclusion == conclusion
    unlisted = Report(subject=UNLISTED_FILES, hold=NO_FILE_LIST)
    assert check_state(Summary(reports=[unlisted], config=parse_config(config.encode()))).conclusion == "failure"


async def test_plans_about_the_repository_itself_are_its_own(shared, reviewed, repo):
    shared.commit({CONFIG_PATH: f"plans_about:\n  docs/plans/: {repo.full_name}\n"})
    assert "is about the code of" not in sticky(await reviewed(repo))


def test_a_checkout_of_the_code_is_read_though_shared_settings_name_it(cli, github, shared, repo):
    shared.commit({CONFIG_PATH: f"plans_about:\n  docs/plans/: {repo.full_name}\n"})
    cli.commit({PATH: PLAN} | CODE)
    cli.git("remote", "add", "origin", f"{repo.url}.git")
    cli.sign_in(github)
    assert "pass a checkout" not in cli("review", PATH).out


def test_a_review_under_an_override_of_critics_stands_on_the_command_line(cli):
    cli.commit({CONFIG_PATH: "overrides:\n  - {paths: docs/, critics: {red-team: true}}\n", PATH: PLAN} | CODE)
    assert cli("review", PATH, "--format", "json").report["verdict"] == "ready"
    assert '"verdict":"ready"' in cli("findings", PATH, "--format", "json").out


def test_only_an_extends_stops_the_command_line_when_github_cannot_be_reached(cli, github, repo, monkeypatch):
    async def unreachable(*_):
        raise TimeoutError

    monkeypatch.setattr("planharden.wiring.shared_files_by_token", unreachable)
    cli.commit({PATH: PLAN} | CODE)
    cli.git("remote", "add", "origin", f"{repo.url}.git")
    cli.sign_in(github)
    for command in (("review", PATH), ("check-config",)):
        assert "defaults could not be fetched" in " ".join(cli(*command).out.split())
    cli.write({CONFIG_PATH: "extends: .github\n"})
    assert "did not answer in time" in cli("review", PATH).refusal


def test_check_config_names_a_critic_that_only_the_defaults_ask_for(cli, github, shared, repo):
    shared.commit({CONFIG_PATH: "critics: {privasy: true}\n"})
    cli.commit({PATH: PLAN})
    cli.git("remote", "add", "origin", f"{repo.url}.git")
    cli.sign_in(github)
    assert "did you mean `privacy`? (from acme/.github:" in cli("check-config").out


async def test_plans_collide_only_over_the_same_code(github, reviewed, model):
    for name in ("store", "till"):
        github.create_repo(f"acme/{name}", files=CODE | {CONFIG_PATH: "readable_by: acme/specs\n"})
    config = "plans_about:\n  docs/plans/store/: acme/store\n  docs/plans/till/: acme/till\n"
    specs = github.create_repo("acme/specs", files={CONFIG_PATH: config})
    asked = []
    for path in ("store/a", "till/b", "store/c"):
        await reviewed(specs, {f"docs/plans/{path}.md": f"{PLAN}\nThen ALTER TABLE orders for {path}.\n"})
        asked.append(sum("# The second plan" in call.text for call in model.calls))
    assert asked == [0, 0, 1]


def test_another_plan_is_linked_in_the_repository_that_has_it():
    links = Links(Mock(repository="acme/specs", repository_url="https://github.example/acme/specs"))
    link = links.evidence(Report(subject=PATH, about="acme/store"), Evidence("plans/b.md", "", 0, revision="abc123"))
    assert link.startswith("https://github.example/acme/specs/blob/abc123/plans/b.md")


async def test_a_merge_group_of_unknown_pull_requests_fails_on_an_extends_that_cannot_be_read():
    github = AsyncMock(repository="acme/mono", can_check=False)
    github.file.return_value, github.shared.return_value, github.queued_pulls.return_value = b"extends: gone", None, []
    assert (await check_group(github, Mock(), MergeGroup("abc123", "queue", "main"))).conclusion == "failure"


async def test_house_rules_for_every_file_or_a_whole_folder_apply(repo, reviewed, model):
    repo.commit(
        {".github/instructions/all.instructions.md": '---\napplyTo: "**"\n---\nRULE-all', "web/AGENTS.md": "RULE-web"}
    )
    text = "# Plan\n\n## Goal\n\n" + "Make the pages load faster for everyone.\n" * 20 + "\n\n## Steps\n\n1. Do it"
    await reviewed(repo, {PATH: f"{text}.\n"})
    assert "RULE-all" in model.calls[-1].text
    await reviewed(repo, {"docs/plans/web.md": f"{text} in `web/`.\n"})
    assert "RULE-web" in model.calls[-1].text


async def test_house_rules_behind_a_symbolic_link_are_reported_unless_their_folder_has_others():
    paths = frozenset({"AGENTS.md", "CLAUDE.md", ".cursorrules", "app/CLAUDE.md", "app/orders.py"})
    tree = Tree(paths, frozenset({"CLAUDE.md", ".cursorrules", "app/CLAUDE.md"}))
    trusted = Mock(tree=AsyncMock(return_value=tree), read=AsyncMock(return_value={"AGENTS.md": b"RULE"}))
    rules = await house_rules(read_subject("plan", PATH, b"# Plan\n\n1. Change `app/orders.py`.\n"), trusted)
    assert rules.notices == ("The critics did not get `app/CLAUDE.md`, as it is a symbolic link.",)
