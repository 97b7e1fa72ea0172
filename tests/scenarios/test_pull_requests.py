"""Which pull requests are reviewed, and what they are shown."""

import pytest

from tests.harness.app import assert_reviews_plans, check, ours, sticky, visible
from tests.harness.golden import assert_golden
from tests.harness.plans import OWNERSHIP, PATH, PLAN, usual_findings
from tests.harness.script import finding

CONFIG = ".github/planharden.yml"


async def test_what_a_first_review_looks_like(app, repo, script):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert_golden("sticky.md", sticky(pull))
    assert_golden("inline.md", "\n\n---\n\n".join(map(visible, [*pull.reviews, *pull.review_comments])))
    assert (check(pull).conclusion, check(pull).title) == ("neutral", "Needs work: 2 blocking, 1 to consider")


async def test_a_sound_plan_is_ready(app, repo):
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert "Plan review: ready" in sticky(pull)
    assert (check(pull).conclusion, pull.reviews) == ("success", [])


@pytest.mark.parametrize("forget", [False, True])
async def test_a_second_run_calls_no_model_and_writes_nothing(app, github, model, repo, script, forget):
    usual_findings(script)
    repo.commit({CONFIG: "max_inline: 2\n"})
    pull = repo.open_pull({PATH: PLAN})
    deliveries = await app.settle()
    before = (len(model.calls), len(github.writes))
    if forget:
        app.lose_database()
    await app.deliver(*deliveries)
    assert (len(model.calls), len(github.writes)) == before
    assert len(pull.review_comments) == 2


async def test_a_push_beside_the_plan_gets_a_check_and_nothing_else(app, model, repo, script):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    calls = len(model.calls)
    pull.push({"app/orders.py": "ORDERS = []\n"})
    await app.settle()
    assert (len(model.calls), len(pull.reviews), check(pull).conclusion) == (calls, 1, "neutral")
    assert pull.head[:7] in sticky(pull)


async def test_a_finding_that_stays_is_not_posted_again(app, repo, script):
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    script.finds("security", OWNERSHIP | {"title": "Orders can be cancelled by strangers"})
    pull.push({PATH: PLAN.replace("## Goal", "Some context.\n\n## Goal")})
    await app.settle()
    assert len(pull.review_comments) == 1
    assert "| [F1](" in sticky(pull)
    assert "1 blocking" in sticky(pull)


async def test_several_plans_share_a_comment_and_the_worst_verdict(app, repo, script):
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({PATH: PLAN, "api/Search_Plan.md": PLAN.replace("by its id", "of the customer")})
    await app.settle()
    text = sticky(pull)
    assert "Plan review: needs work" in text
    assert "2 plans" in text
    assert "🟢 Ready" in text


@pytest.mark.parametrize(
    "change",
    [
        {"app/orders.py": "ORDERS = []\n"},
        {"docs/plans/README.md": PLAN},
        {"docs/plans/old.md": None},
        {"docs/plans/old.md": None, "docs/plans/renamed.md": PLAN},
        {"docs/plans/old.md": None, "docs/plans/done/old.md": PLAN + "\nShipped.\n"},
    ],
    ids=["code", "readme", "deleted", "moved", "finished"],
)
async def test_no_plan_means_no_comment_and_no_call(app, github, model, repo, change):
    repo.commit({"docs/plans/old.md": PLAN})
    repo.open_pull(change)
    await app.settle()
    assert (github.writes, model.calls) == ([], [])
    await assert_reviews_plans(app, repo)


async def test_a_plan_is_found_on_a_later_page(app, repo):
    pull = repo.open_pull({f"app/{n}.py": f"N = {n}\n" for n in range(130)} | {PATH: PLAN})
    for n in range(110):
        pull.comment(f"Remark {n}")
    await app.settle()
    pull.push({"app/0.py": "N = 1\n"})
    await app.settle()
    assert PATH in sticky(pull)


async def test_a_plan_that_leaves_and_returns_keeps_its_findings(app, repo, script):
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({PATH: PLAN, "app/a.py": "A = 1\n"})
    await app.settle()
    pull.push({PATH: None})
    await app.settle()
    assert "does not add or change a plan" in sticky(pull)
    pull.push({PATH: PLAN})
    await app.settle()
    assert ("| [F1](" in sticky(pull), len(pull.review_comments)) == (True, 1)


async def test_a_draft_waits_until_it_is_ready(app, model, repo):
    pull = repo.open_pull({PATH: PLAN}, draft=True)
    await app.settle()
    assert (pull.comments, model.calls, check(pull).conclusion) == ([], [], "neutral")
    assert "is a draft" in check(pull).summary
    pull.mark_ready()
    await app.settle()
    assert check(pull).conclusion == "success"


async def test_a_draft_is_reviewed_when_configured_or_asked(app, repo):
    asked = repo.open_pull({PATH: PLAN}, draft=True)
    asked.comment("/harden")
    await app.settle()
    repo.commit({CONFIG: "drafts: true\n"})
    configured = repo.open_pull({PATH: PLAN}, draft=True)
    await app.settle()
    assert (check(asked).conclusion, check(configured).conclusion) == ("success", "success")


async def test_a_fork_gets_the_critics_only_when_a_maintainer_asks(app, model, repo):
    pull = repo.open_pull({PATH: PLAN}, author="stranger", fork=True)
    await app.settle()
    assert model.calls == []
    assert "comes from a fork" in sticky(pull)
    pull.comment("/harden")
    await app.settle()
    assert check(pull).conclusion == "success"


async def test_a_reopened_pull_request_is_reviewed_and_a_closed_one_is_not(app, model, repo):
    pull = repo.open_pull({PATH: PLAN})
    pull.close()
    await app.settle()
    assert (model.calls, pull.comments) == ([], [])
    pull.reopen()
    await app.settle()
    assert check(pull).conclusion == "success"


@pytest.mark.parametrize(
    ("fail_on", "severity", "conclusion"),
    [
        ("never", "critical", "neutral"),
        ("needs-work", "high", "failure"),
        ("needs-work", "medium", "neutral"),
        ("partial", "medium", "failure"),
        ("partial", "low", "success"),
    ],
)
async def test_the_gate(app, repo, script, fail_on, severity, conclusion):
    repo.commit({CONFIG: f"fail_on: {fail_on}\n"})
    script.finds("security", finding("A flaw", "mark it cancelled", "U1", severity))
    pull = repo.open_pull({PATH: PLAN, CONFIG: "fail_on: never\ncritics: {security: false}\n"})
    await app.settle()
    assert check(pull).conclusion == conclusion


async def test_a_gate_passes_a_pull_request_with_no_plan(app, repo):
    repo.commit({CONFIG: "fail_on: needs-work\n"})
    pull = repo.open_pull({"app/a.py": "A = 1\n"})
    await app.settle()
    assert (check(pull).conclusion, pull.comments) == ("success", [])


async def test_broken_configuration_is_shown_at_its_line_and_fails(app, model, repo):
    repo.commit({CONFIG: "drafts: true\nfail_one: partial\n"})
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert f"`{CONFIG}:2`" in sticky(pull)
    assert "did you mean `fail_on`?" in sticky(pull)
    assert (check(pull).conclusion, model.calls) == ("failure", [])


async def test_the_skip_label_counts_only_from_someone_who_may_write(app, model, repo):
    repo.commit({CONFIG: "fail_on: partial\n"})
    repo.grant("triager", "triage")
    skipped = repo.open_pull({PATH: PLAN})
    skipped.label("no-harden")
    await app.settle()
    assert "`maintainer` skipped this review" in sticky(skipped)
    assert (check(skipped).conclusion, model.calls) == ("neutral", [])
    reviewed = repo.open_pull({PATH: PLAN})
    reviewed.label("no-harden", by="triager")
    await app.settle()
    assert check(reviewed).conclusion == "success"


async def test_a_push_during_the_review_leaves_one_review_and_no_pending_check(app, github, repo, script):
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({PATH: PLAN})
    github.on("GET", r"/pulls/\d+$", lambda: pull.push({PATH: "Intro.\n\n" + PLAN}), skip=1)
    await app.settle()
    assert [run.status for run in pull.check_runs] == ["completed", "completed"]
    assert ([comment.line for comment in pull.review_comments], len(ours(pull, "summary"))) == ([16], 1)


async def test_plans_past_the_limit_are_listed_and_keep_the_verdict_from_ready(app, repo):
    repo.commit({CONFIG: "panel: single\n"})
    pull = repo.open_pull({f"plans/{n:02}.md": f"{PLAN}- Item {n}.\n" for n in range(21)})
    await app.settle()
    assert "Plan review: incomplete" in sticky(pull)
    assert sticky(pull).count("At most 20 plans") == 1
