"""Decisions, and the commands that settle findings."""

import pytest

from tests.harness.app import check, replies, sticky, visible
from tests.harness.golden import assert_golden
from tests.harness.plans import DOUBLE_REFUND, MENDED, OWNERSHIP, PATH, PLAN, RESTYLE
from tests.harness.script import finding

WRITE_UP = {
    "id": RESTYLE["title"],
    "about": "scope",
    "why": "it takes a unit out of the plan",
    "before": "U3 moves the order page to the new grid.",
    "after": "U3 adds only the Cancel button.",
    "users": "The page looks as it does today, which nobody will mind.",
    "pros": ["A fault in the grid cannot hold cancelling back."],
    "cons": ["The page is touched again next month."],
    "next_action": "Open an issue for the grid.",
    "recommendation": "apply-if",
    "condition": "the grid has no deadline",
    "confidence": "high",
    "edit": {"old": "Move the page to the new grid while we are there.", "new": "Add only the Cancel button."},
}


@pytest.fixture
def opened(app, model, repo, script):
    async def open_it(**write_up):
        script.finds("security", OWNERSHIP, DOUBLE_REFUND)
        script.finds("scope-creep", RESTYLE, finding("Unsure", "payment provider", severity="low", confidence=25))
        script.edits(decisions=[WRITE_UP | write_up])
        pull = repo.open_pull({PATH: PLAN})
        await app.settle()
        model.calls.clear()
        return pull

    return open_it


async def test_a_decision_is_written_up_and_accepting_it_gives_the_suggestion(app, model, opened):
    pull = await opened()
    decision = pull.review_comments[2]
    assert_golden("decision.md", visible(decision))
    pull.reply(decision, "/harden accept")
    await app.settle()
    assert (decision.suggestion, model.calls) == ("Add only the Cancel button.\n", [])


async def test_accepting_a_recommendation_to_skip_dismisses(app, opened):
    pull = await opened(recommendation="skip")
    pull.comment("/harden accept f3")
    await app.settle()
    assert "accepted the recommendation to skip" in sticky(pull)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ({"quote": "refunded once", "edit": {"old": "refunded once", "new": "refunded twice"}}, "criteria"),
        ({"quote": "Partial refunds"}, "The plan excludes: "),
        (
            {"edit": {"old": "Call the payment provider", "new": "Queue it in RabbitMQ to call the provider"}},
            "RabbitMQ",
        ),
        ({"quote": "new grid", "edit": {"old": "new grid", "new": "old grid"}}, "protected"),
    ],
)
async def test_an_edit_that_is_not_safe_is_a_decision(app, repo, script, claim, reason):
    repo.commit({".github/planharden.yml": "protected: [U3]\n"})
    script.finds("security", finding("A flaw", "payment provider") | claim)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    [comment] = pull.review_comments
    assert (comment.suggestion, "Your decision" in comment.body) == (None, True)
    assert reason.lower() in comment.body.lower()


async def test_a_merged_finding_is_a_decision_if_any_part_is(app, repo, script):
    script.finds("security", OWNERSHIP)
    script.finds("simplicity", finding("Say so in the goal", "A customer can", new="Only its owner can"))
    script.edits(same=[{"ids": ["Any customer", "Say so"]}])
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert [comment.suggestion for comment in pull.review_comments] == [None]


async def test_under_rethink_nothing_is_suggested_and_the_reason_comes_first(app, repo, script):
    script.finds("security", OWNERSHIP | {"objects_to_approach": True}, DOUBLE_REFUND)
    script.edits(rethink=[{"id": "Any customer", "reason": "Orders live elsewhere."}])
    pull = repo.open_pull({PATH: PLAN})
    pull.comment("/harden")
    await app.settle()
    assert [comment.suggestion for comment in pull.review_comments] == [None, None]
    assert sticky(pull).index("Orders live elsewhere.") < sticky(pull).index("Ran 1 round")


async def test_several_commands_in_a_comment_all_count_and_move_the_check(app, model, opened):
    pull = await opened()
    pull.comment("/harden dismiss F1 F2\nThe gateway does both for us.\n/harden skip F3\n/harden next")
    await app.settle()
    assert "The critical finding **F1" in sticky(pull).split("<details")[0]
    assert (check(pull).title, model.calls) == ("Partly ready: 1 to consider, 2 dismissed", [])
    assert RESTYLE["title"] in replies(pull)[0]
    assert [comment.suggestion for comment in pull.review_comments] == [None] * 3


@pytest.mark.parametrize(
    ("command", "reply"),
    [
        ("dismiss F1", "F1 is not dismissed"),
        ("dismiss F1 Good point, will do", "F1 is not dismissed"),
        ("dismiss no id was given here", "Say which finding"),
        ("accept F9", "There is no finding F9 here. Open: F1, F2, F3."),
        ("answer F3", "Say what the plan should do"),
        ("dimiss F1 a typing error", "Did you mean `/harden dismiss F3 REASON`?"),
        ("apply", "Say what to apply"),
        ("rounds:9", "from 1 to 3"),
    ],
)
async def test_a_command_that_cannot_be_carried_out_changes_nothing(app, opened, command, reply):
    pull = await opened()
    pull.comment(f"/harden {command}")
    await app.settle()
    assert (reply in replies(pull)[0], "2 blocking, 1 to consider" in sticky(pull)) == (True, True)


@pytest.mark.parametrize(
    ("place", "answer", "state"),
    [
        ("app/orders.py", {"handled": True, "quote": "ORDERS = {}"}, "withdrawn: confirmed in app/orders.py"),
        ("U2", {"handled": True, "quote": "the order's total"}, "withdrawn: confirmed in U2"),
        ("U2", {"handled": True, "quote": "words that are not there"}, "dismissed: planharden could not confirm"),
        ("U2", {"handled": False, "quote": "the order's total"}, "dismissed: planharden could not confirm"),
        ("app/nowhere.py", {"handled": True, "quote": "ORDERS"}, "dismissed: planharden could not confirm"),
    ],
)
async def test_already_handled_is_checked(app, opened, script, place, answer, state):
    pull = await opened()
    script.confirm = answer
    pull.comment(f"/harden dismiss F1 already handled in {place}")
    await app.settle()
    assert f"F1 is {state}" in replies(pull)[0]


async def test_resolving_a_thread_dismisses_only_a_minor_finding_and_only_with_permission(app, github, repo, script):
    script.finds("security", OWNERSHIP, RESTYLE)
    pull = repo.open_pull({PATH: PLAN}, author="stranger", fork=True)
    pull.comment("/harden review")
    await app.settle()
    grave, minor = pull.review_comments
    pull.resolve(minor, by="stranger")
    pull.resolve(grave)
    await app.settle()
    assert "1 blocking, 1 to consider" in sticky(pull)
    pull.unresolve(minor)
    pull.resolve(minor)
    await app.settle()
    assert "1 blocking, 1 dismissed" in sticky(pull)


async def test_a_stranger_cannot_settle_anything(app, opened):
    pull = await opened()
    pull.reply(pull.review_comments[0], "/harden dismiss This is not a real problem at all.", author="stranger")
    await app.settle()
    assert ("write permission" in pull.review_comments[-1].body, "2 blocking, 1 to consider" in sticky(pull)) == (
        True,
        True,
    )


async def test_apply_posts_suggestions_past_the_cap_and_names_what_it_left_out(app, repo, opened):
    repo.commit({".github/planharden.yml": "max_inline: 0\n"})
    pull = await opened()
    head = pull.head
    pull.comment("/harden apply all")
    await app.settle()
    [text] = replies(pull)
    assert all(words in text for words in ("F1, F2 are offered", "F3: it is a decision", "1 finding suppressed"))
    assert pull.head == head
    pull.commit_suggestion(*pull.review_comments)
    assert pull.read(PATH) == MENDED


async def test_with_contents_write_apply_makes_one_commit_and_resolves_the_fixed_threads(app, github, model, opened):
    github.permissions["contents"] = "write"
    pull = await opened()
    pull.comment("/harden apply must")
    await app.deliver(*await app.settle())
    assert (pull.read(PATH), len(pull.commits), model.calls) == (MENDED, 2, [])
    assert [comment.resolved for comment in pull.review_comments] == [True, True, False]
    assert (len(replies(pull)), check(pull).title) == (1, "Partly ready: 1 to consider, 2 fixed")


async def test_apply_commits_nothing_to_a_branch_that_has_moved(app, github, opened):
    github.permissions["contents"] = "write"
    pull = await opened()
    github.on("POST", "/graphql$", lambda: pull.push({PATH: PLAN + "- Mine.\n"}))
    pull.comment("/harden apply F1")
    await app.settle()
    assert (pull.read(PATH), "nothing was committed" in replies(pull)[0]) == (PLAN + "- Mine.\n", True)
