"""A plan that contradicts an accepted decision record."""

from itertools import product

import pytest

from tests.fakes.model import Refusal
from tests.harness.app import check, shown, sticky, thread_of
from tests.harness.maps import MAP, open_map
from tests.harness.plans import PATH, PLAN
from tests.harness.script import calls_of, critics_of, finding

CONFIG = ".github/planharden.yml"
ADR = "docs/adr/0004-refunds.md"
RULE = "Refunds go through the outbox, and no request calls the payment provider directly."
STEP = "Call the payment provider with the order's total."
TITLE = "U2 calls the provider directly, against record 4"


def record(title, decision, status="Accepted"):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Context\n\nIt came up.\n\n## Decision\n\n{decision}\n"


REFUNDS = record("4. Refunds use the outbox", RULE)
SUPERSEDED = record("4. Refunds use the outbox", RULE, "Superseded by ADR-5")
FONTS = {"docs/adr/0001-fonts.md": record("1. Typefaces", "Headings are set in a serif.")}


def contradiction(path=ADR, rule=RULE, quote=STEP, title=TITLE, **more):
    evidence = [{"path": path, "quote": rule}]
    return finding(title, quote, "U2", new="Put the refund in the outbox.", evidence=evidence, **more)


def asked(model):
    return [call for call in calls_of(model, "critic") if "decisions" in critics_of(call)]


def sent(model):
    return "\n".join(call.instruction for call in model.calls)


@pytest.fixture
async def pull(app, repo, script):
    repo.commit({ADR: REFUNDS, **FONTS})
    script.finds("decisions", contradiction())
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    return pull


@pytest.mark.parametrize("panel", ["full", "single"])
async def test_a_contradiction_is_a_decision_that_quotes_both_sides(app, model, repo, script, panel):
    repo.commit({ADR: REFUNDS, **FONTS, CONFIG: f"panel: {panel}\n"})
    script.finds("decisions", contradiction(severity="low"))
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    body = thread_of(pull, TITLE).body
    assert (RULE in body, f"/blob/main/{ADR}?plain=1#L13" in body, "```suggestion" in body) == (True, True, False)
    assert "change the plan, or supersede the record" in body
    assert "1 of 2 accepted records" in sticky(pull)
    [call] = asked(model)
    assert (RULE in call.instruction, "serif" in call.instruction) == (True, False)
    assert (len(calls_of(model, "critic")) == 1) == (panel == "single")


@pytest.mark.parametrize(
    "claim",
    [
        contradiction(rule="Refunds are forbidden on Sundays."),
        contradiction(rule="outbox"),
        contradiction(rule=""),
        contradiction(path="app/orders.py", rule="ORDERS = {}"),
        contradiction(quote=""),
        contradiction(quote="Wire the money by hand."),
        finding(TITLE, STEP, "U2"),
    ],
)
async def test_without_both_quotes_it_is_dropped(app, model, repo, script, claim):
    repo.commit({ADR: REFUNDS})
    script.finds("decisions", claim)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert (len(asked(model)), pull.review_comments, check(pull).conclusion) == (1, [], "success")


@pytest.mark.parametrize(
    "files",
    [
        FONTS,
        {ADR: SUPERSEDED},
        {ADR: record("4. Refunds", RULE, "Proposed")},
        {ADR: REFUNDS, "docs/adr/0005-x.md": record("5. Typefaces", "Serif.", "Accepted. Supersedes ADR-4.")},
        {ADR: REFUNDS, CONFIG: "checks: {decisions: false}\n"},
    ],
)
async def test_with_no_relevant_record_it_is_silent(app, model, repo, files):
    repo.open_pull({PATH: PLAN})
    await app.settle()
    without = sorted(call.instruction for call in model.calls)
    repo.commit(files)
    pull = repo.open_pull({PATH: PLAN + "- Gift cards.\n"})
    await app.settle()
    assert sorted(call.instruction for call in model.calls[len(without) :]) == without
    assert "accepted record" not in sticky(pull)


@pytest.mark.parametrize(
    "change",
    [
        {ADR: None},
        {ADR: record("4. Refunds", "Anything goes.")},
        {ADR: record("4. Refunds", RULE, "Rejected")},
        {"docs/adr/0005-x.md": record("5. Direct", "Call it.", "Proposed. Supersedes ADR-4.")},
        {CONFIG: "checks: {decisions: false}\n"},
    ],
)
async def test_a_pull_request_cannot_delete_or_reword_a_record_to_pass(app, repo, script, change):
    repo.commit({ADR: REFUNDS})
    script.finds("decisions", contradiction())
    pull = repo.open_pull({PATH: PLAN, **change})
    await app.settle()
    assert "needs work" in sticky(pull)


@pytest.mark.parametrize(
    ("change", "undo"),
    [
        ({ADR: SUPERSEDED}, {ADR: REFUNDS}),
        ({"docs/adr/0005-x.md": record("5. Direct", "Call it.", "Supersedes ADR-4")}, {"docs/adr/0005-x.md": None}),
    ],
)
async def test_superseding_settles_it_with_no_call_and_undoing_that_brings_it_back(app, model, pull, change, undo):
    calls = len(model.calls)
    pull.push(change)
    await app.settle()
    assert (check(pull).conclusion, len(model.calls)) == ("success", calls)
    assert ["the record was superseded" in text for text in (sticky(pull), thread_of(pull, TITLE).body)] == [True] * 2
    pull.push(undo)
    await app.settle()
    assert ("needs work" in sticky(pull), "F2" in sticky(pull)) == (True, False)
    assert sum(TITLE in comment.body and not comment.in_reply_to for comment in pull.review_comments) == 1


async def test_a_supersession_that_is_withdrawn_gets_the_plan_checked(app, model, repo, script):
    repo.commit({ADR: REFUNDS})
    script.finds("decisions", contradiction())
    pull = repo.open_pull({PATH: PLAN, ADR: SUPERSEDED})
    await app.settle()
    assert (check(pull).conclusion, asked(model)) == ("success", [])
    before = len(calls_of(model, "critic"))
    pull.push({ADR: REFUNDS})
    await app.settle()
    assert ("needs work" in sticky(pull), len(calls_of(model, "critic")) - before) == (True, 1)


async def test_a_paused_review_that_has_not_read_a_new_record_is_not_green(app, repo):
    repo.commit({CONFIG: "max_auto_rounds: 1\n"})
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert check(pull).conclusion == "success"
    repo.commit({ADR: REFUNDS})
    pull.push({"app/a.py": "A = 1\n"})
    await app.settle()
    assert check(pull).conclusion == "neutral"


async def test_an_unrelated_push_a_lost_database_or_a_failed_fetch_changes_nothing(app, github, model, pull):
    before = shown(pull), len(model.calls)
    for number, mishap in enumerate((lambda: None, app.lose_database, lambda: setattr(github, "git_down", True))):
        mishap()
        pull.push({"app/a.py": f"A = {number}\n"})
        await app.settle()
        assert (shown(pull)[:3], len(model.calls), "needs work" in sticky(pull)) == (before[0][:3], before[1], True)


async def test_changing_the_plan_fixes_it(app, script, pull):
    script.finds("decisions")
    script.edits(fixed=[{"id": TITLE, "reason": "It uses the outbox."}])
    pull.push({PATH: PLAN.replace(STEP, "Queue the refund in the outbox, for the worker to send.")})
    await app.settle()
    assert check(pull).conclusion == "success"


async def test_a_dismissal_holds(app, pull):
    pull.comment("/harden dismiss F1 agreed with the payments team")
    await app.settle()
    pull.comment("/harden review fresh")
    await app.settle()
    assert (check(pull).conclusion, "F2" in sticky(pull)) == ("success", False)


async def test_a_new_record_reopens_passed_text_for_itself_alone(app, repo, script):
    repo.commit({ADR: REFUNDS})
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    rule = "No page moves to the new grid before the audit."
    repo.commit({"docs/adr/0005-grid.md": record("5. The grid", rule)})
    grid = finding("U3 moves too early", "Move the page to the new grid", evidence=[{"path": "x", "quote": rule}])
    script.finds("decisions", contradiction(), grid)
    pull.push({PATH: PLAN + "- Gift cards.\n"})
    await app.settle()
    assert ["U3 moves too early" in comment.body for comment in pull.review_comments] == [True]


async def test_a_failed_call_is_incomplete(app, repo, script):
    repo.commit({ADR: REFUNDS})
    script.answers("decisions", Refusal())
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert ("incomplete" in sticky(pull), check(pull).conclusion) == (True, "neutral")


async def test_records_that_cannot_be_fetched_leave_a_changed_plan_incomplete(app, github, repo):
    repo.commit({ADR: REFUNDS})
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    github.git_down = True
    pull.push({PATH: PLAN + "- Gift cards.\n"})
    await app.settle()
    assert ("records could not be fetched" in sticky(pull), check(pull).conclusion) == (True, "neutral")
    github.git_down = False
    pull.push({"app/a.py": "A = 1\n"})
    await app.settle()
    assert check(pull).conclusion == "success"


def test_300_records_cost_about_as_much_as_10_and_the_relevant_one_is_chosen(cli, model):
    things = ["order", "customer", "invoice", "page", "endpoint", "grid", "image", "search", "stock", "coupon"]
    aspects = ["naming", "logging", "caching", "retention", "metrics", "locale", "indexes", "backups", "fonts", "ids"]
    others = [
        (f"docs/adr/{n:04}-{thing}-{aspect}.md", record(f"{thing} {aspect}", f"Each {thing} has {how} {aspect}. " * 9))
        for n, (how, aspect, thing) in enumerate(product(["uniform", "local", "strict"], aspects, things), 10)
    ]
    sizes = []
    for count in (10, 300):
        cli.commit({PATH: PLAN + f"- Item {count}.\n", ADR: REFUNDS, **dict(others[: count - 1])})
        cli("review", PATH, "--fresh")
        assert RULE in asked(model)[-1].instruction
        sizes.append(len(asked(model)[-1].instruction))
    assert (len(asked(model)), sizes[1] < 1.25 * sizes[0]) == (2, True)


@pytest.mark.parametrize("path", ["rfcs/refunds.md", ".specify/memory/constitution.md"])
def test_on_the_command_line_with_a_configured_path_or_a_constitution(cli, model, script, path):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    cli.commit({PATH: PLAN, "app/orders.py": "", path: f"{REFUNDS}\nToken: {token}\n", CONFIG: "decision_paths: rfcs/"})
    script.finds("decisions", contradiction(path))
    [found] = cli("review", PATH, "--format", "json").report["findings"]
    assert (found["critics"], found["triage"], found["evidence"][0]["path"]) == (["decisions"], "decision", path)
    assert ("[masked secret]" in sent(model), token in sent(model)) == (True, False)


DECIDED = MAP.replace("## Decisions so far\n", f"## Decisions so far\n\n- {RULE}\n")


async def test_the_decisions_of_a_linked_map_count_until_the_map_drops_them(app, repo, script):
    map_ = open_map(repo, DECIDED)
    script.finds("decisions", contradiction(f"#{map_.number}"))
    pull = repo.open_pull({PATH: f"{PLAN}\nFrom the map #{map_.number}.\n"})
    await app.settle()
    assert f"]({map_.url})" in thread_of(pull, TITLE).body
    map_.edit(DECIDED.replace(RULE, f"~~{RULE}~~"))
    pull.push({"app/a.py": "A = 1\n"})
    await app.settle()
    assert check(pull).conclusion == "success"


@pytest.mark.parametrize("private", [True, False])
def test_a_private_map_is_not_quoted_into_a_public_repository(cli, github, model, private):
    map_ = open_map(github.create_repo("acme/strategy", files={"README.md": "# S\n"}, private=private), DECIDED)
    public = github.create_repo("acme/site", files={"app/orders.py": "A = 1\n"}, private=False)
    pull = public.open_pull({PATH: f"{PLAN}\nFrom {map_.url}.\n"})
    cli.sign_in(github)
    cli("review", f"acme/site#{pull.number}", "--post")
    assert (RULE in sent(model), "its repository is private" in sticky(pull)) == (not private, private)
