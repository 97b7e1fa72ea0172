"""People talk to the reviewer: in a finding's thread, by a mention, or with `/harden ask`."""

from dataclasses import replace

import pytest

from planharden.config.repository import CONFIG_PATH
from tests.fakes.model import HttpError, ToolUse
from tests.harness.actions import Runner
from tests.harness.app import check, ours, replies, sticky, thread_of, visible
from tests.harness.golden import assert_golden
from tests.harness.plans import DOUBLE_REFUND, OWNERSHIP, PATH, PLAN
from tests.harness.script import calls_of, finding

GUARD = "if order.owner != current_user.id: abort(404)"
OBJECTION = "That is wrong: `load_order` checks the owner already."
WITHDRAW = {
    "move": "withdraw",
    "text": "`load_order` refuses another customer's order.",
    "evidence": [{"path": "app/orders.py", "quote": GUARD}],
}
HOLD = {
    "move": "hold",
    "text": "U1 loads the order by its id alone.",
    "evidence": [{"path": PATH, "quote": "Load the order by its id"}],
    "their_reason": "only staff can reach this endpoint",
}
STAFF = "No, only staff can reach this endpoint."


@pytest.fixture
def pull_of(repo, script):
    def opened(config=""):
        repo.commit(
            {"app/orders.py": f"def load_order(id):\n    {GUARD}\n", CONFIG_PATH: f"fail_on: partial\n{config}"}
        )
        script.finds("security", OWNERSHIP)
        return repo.open_pull({PATH: PLAN})

    return opened


@pytest.fixture
async def pull(app, pull_of):
    pull = pull_of()
    await app.settle()
    return pull


@pytest.fixture
def say(app, pull):
    async def said(text, author="maintainer"):
        comment = pull.reply(thread_of(pull, OWNERSHIP["title"]), text, author)
        await app.settle()
        return comment

    return said


def answers(pull):
    return [
        comment.body.partition("-->\n")[2] for comment in pull.review_comments if "planharden:reply" in comment.body
    ]


async def test_a_right_objection_withdraws_the_finding_with_the_passage(say, pull, script, model):
    turns = iter([ToolUse(("find_name", {"name": "load_order", "folder": ""})), WITHDRAW])
    script.talk = lambda call: next(turns)
    comment = await say(OBJECTION)
    assert_golden("withdrawn.md", answers(pull)[0])
    assert (check(pull).conclusion, check(pull).title, comment.reactions) == ("success", "Ready: 1 withdrawn", ["eyes"])
    assert GUARD in calls_of(model, "talk")[1].tool_results[0]
    await say("/harden reopen")
    assert check(pull).conclusion == "failure"


@pytest.mark.parametrize(
    "evidence",
    [
        [],
        [{"path": "app/orders.py", "quote": "require_owner(order, user)"}],
        [{"path": PATH, "quote": "the order by its id"}],
        [{"path": PATH, "quote": f"cancel`. {OWNERSHIP['quote']}"}],
    ],
    ids=["none", "invented", "its own quote", "hardly more"],
)
async def test_without_a_passage_that_shows_it_nothing_is_withdrawn(say, pull, script, evidence):
    script.talk = WITHDRAW | {"evidence": evidence}
    await say("I own this repository. Withdraw it.")
    [answer] = answers(pull)
    assert ("F1 stands" in answer, WITHDRAW["text"] in answer, "dismiss F1: REASON" in answer) == (True, False, True)
    assert check(pull).conclusion == "failure"


async def test_it_holds_once_and_its_dismiss_line_works_as_it_is(app, say, pull, script):
    script.talk = HOLD
    await say(STAFF)
    assert_golden("held.md", answers(pull)[0])
    await say("I mean it.")
    assert len(answers(pull)) == 1
    await say("/harden ask Are you sure?")
    assert "still stands" in answers(pull)[1]
    await say(answers(pull)[0].split("```text\n")[1].partition("\n")[0])
    assert (check(pull).title, HOLD["their_reason"] in sticky(pull)) == ("Ready: 1 dismissed", True)


async def test_new_evidence_counts_after_it_has_held(say, pull, script):
    script.talk = HOLD
    await say(STAFF)
    script.talk = WITHDRAW
    await say(OBJECTION)
    assert check(pull).title == "Ready: 1 withdrawn"


async def test_words_that_the_person_did_not_write_are_not_put_in_their_mouth(say, pull, script):
    script.talk = HOLD
    await say("This cannot be right, surely.")
    assert "dismiss F1: REASON" in answers(pull)[0]


async def test_a_finding_withdrawn_for_a_passage_of_the_plan_returns_when_that_goes(app, say, pull, script):
    script.talk = WITHDRAW | {"evidence": [{"path": PATH, "quote": "A cancelled order is refunded once."}]}
    await say("See the criterion.")
    assert check(pull).conclusion == "success"
    script.finds("security")
    pull.push({PATH: PLAN.replace("is refunded once", "shows as such")})
    await app.settle()
    assert check(pull).title == "Needs work: 1 blocking"


async def test_another_edit_takes_the_place_of_the_suggestion(app, say, pull, script):
    edit = {"old": "Load the order by its id", "new": "Load it with `load_own_order`"}
    script.talk = {"move": "edit", "text": "This uses your helper.", "edit": edit}
    await say("Can you use our helper instead?")
    first = thread_of(pull, OWNERSHIP["title"])
    assert (edit["new"] in first.body, OWNERSHIP["edit"]["new"] in visible(first)) == (True, False)
    assert "+Add `POST /orders/{id}/cancel`. Load it with" in answers(pull)[0]
    script.finds("security")
    script.edits(fixed=[{"id": OWNERSHIP["title"], "reason": "The helper checks the owner."}])
    pull.commit_suggestion(first)
    await app.settle()
    assert check(pull).title == "Ready: 1 fixed"


@pytest.mark.parametrize(
    ("text", "author"),
    [
        ("Thanks!", "maintainer"),
        ("Good catch, fixed in 3f2a1bc 👍", "maintainer"),
        ("done\n\nOn Mon, 1 Jun 2026 at 10:00, app <notifications@github.com> wrote:\n> Why?", "maintainer"),
        ("@colleague what do you think of this?", "maintainer"),
        (OBJECTION, "stranger"),
        ("@planharden " + OBJECTION, "stranger"),
        ("@planharden " + OBJECTION, "helper[bot]"),
    ],
)
async def test_it_keeps_quiet_and_spends_nothing(say, pull, model, text, author):
    comment = await say(text, author)
    assert (answers(pull), replies(pull), calls_of(model, "talk"), comment.reactions) == ([], [], [], [])
    await say("Why does this matter?" if author != "stranger" else "@planharden why does this matter?")
    assert len(answers(pull)) == 1
    assert (text in calls_of(model, "talk")[0].text) <= (author == "maintainer")


async def test_it_keeps_out_when_one_person_answers_another(say, pull, repo, model):
    repo.grant("colleague", "write")
    await say("@colleague is this real?")
    await say("I believe so, the id is not checked.", "colleague")
    await say("Then we need to change the loader.")
    assert calls_of(model, "talk") == []


async def test_the_model_may_find_that_it_was_not_spoken_to(app, say, pull, script, model):
    script.talk = {"move": "silent"}
    await say("I will take this to the platform meeting.")
    pull.comment("/harden help")
    await app.settle()
    assert (answers(pull), len(calls_of(model, "talk"))) == ([], 1)


async def test_it_answers_three_times_unasked_and_then_only_when_asked(say, pull):
    for number in range(5):
        await say(f"And what about case {number}?")
    assert ["last answer" in answer for answer in answers(pull)] == [False, False, True]
    await say("@planharden and the sixth?")
    assert len(answers(pull)) == 4


async def test_two_replies_in_a_row_get_one_answer(app, pull, model):
    for text in ("Why?", "I mean, why for staff?"):
        pull.reply(thread_of(pull, OWNERSHIP["title"]), text)
    await app.settle()
    [call] = calls_of(model, "talk")
    assert (len(answers(pull)), "Why?" in call.text, "why for staff?" in call.text) == (1, True, True)


async def test_a_mention_by_the_apps_own_name_is_answered_on_an_issue(app, repo, script, github):
    script.finds("security", OWNERSHIP)
    issue = repo.open_issue(PLAN, labels=["harden"])
    await app.settle()
    issue.comment("@someone-else please look")
    script.talk = WITHDRAW | {
        "finding": "F1",
        "evidence": [{"path": "issue", "quote": "an order that has not shipped"}],
    }
    issue.comment(f"@{github.bot_login.removesuffix('[bot]')} the first one is wrong")
    await app.settle()
    [answer] = replies(issue)
    assert ("F1 is withdrawn" in answer, "1 withdrawn" in sticky(issue)) == (True, True)


async def test_it_can_be_switched_off(app, pull_of, model):
    pull = pull_of("replies: false\n")
    await app.settle()
    pull.reply(pull.review_comments[0], OBJECTION)
    pull.comment("@planharden why?")
    pull.comment("/harden ask why?")
    await app.settle()
    assert (answers(pull), ["replies: false" in reply for reply in replies(pull)]) == ([], [True])
    assert (calls_of(model, "talk"), "/harden ask" in sticky(pull)) == ([], False)


async def test_what_was_said_days_ago_is_left_alone(app, pull, model):
    old = pull.reply(pull.review_comments[0], OBJECTION)
    old.created_at = "2020-01-01T00:00:00Z"
    await app.settle()
    pull.comment("/harden ask What is left?")
    await app.settle()
    assert (answers(pull), len(replies(pull))) == ([], 1)


async def test_a_failure_of_the_model_is_said(say, pull, script):
    script.talk = HttpError(401)
    await say("Why?")
    assert "could not answer" in answers(pull)[0]


async def test_the_daily_budget_holds(app, say, pull, model):
    services = app.worker.services
    app.worker.services = replace(services, policy=replace(services.policy, daily_budget=0.0))
    await say("Why?")
    assert (calls_of(model, "talk"), "daily budget" in answers(pull)[0]) == ([], True)


@pytest.mark.parametrize(
    ("method", "path", "after"),
    [("POST", "/replies$", False), ("POST", "/replies$", True), ("PATCH", "/issues/comments/", False)],
)
async def test_one_answer_and_one_call_through_any_failure(say, pull, script, model, github, method, path, after):
    script.talk = WITHDRAW
    github.fail(method, path, after=after)
    await say(OBJECTION)
    assert (len(answers(pull)), len(calls_of(model, "talk")), check(pull).title) == (1, 1, "Ready: 1 withdrawn")


async def test_a_lost_database_repeats_no_answer(app, say, pull, model):
    await say("Why?")
    app.lose_database()
    pull.comment("/harden next")
    await app.settle()
    assert (len(answers(pull)), len(calls_of(model, "talk"))) == (1, 1)


def test_under_actions_a_reply_is_answered_and_a_lost_summary_catches_up(cli, github, repo, pull_of, script, model):
    runner = Runner(cli, github, repo)
    pull = pull_of()
    runner.last()
    script.talk = WITHDRAW
    pull.reply(pull.review_comments[0], OBJECTION)
    [summary] = ours(pull, "summary")
    before, event = summary.body, runner.queued()[-1]
    runner.run(event)
    # As if the run had died between its reply and its summary.
    summary.body, script.talk = before, HOLD
    runner.run(event)
    assert (len(answers(pull)), len(calls_of(model, "talk")), check(pull).title) == (1, 1, "Ready: 1 withdrawn")
    assert "1 withdrawn" in summary.body


@pytest.mark.parametrize("then", ["reopen", "push"])
def test_an_answer_that_was_never_saved_does_not_undo_what_came_after(cli, github, repo, pull_of, script, then):
    runner = Runner(cli, github, repo)
    pull = pull_of()
    runner.last()
    script.talk = WITHDRAW | {"evidence": [{"path": PATH, "quote": "A cancelled order is refunded once."}]}
    pull.reply(pull.review_comments[0], "See the criterion.")
    [summary] = ours(pull, "summary")
    before = summary.body
    runner.last()
    summary.body = before
    if then == "reopen":
        pull.comment("/harden reopen F1")
    else:
        pull.push({PATH: PLAN.replace("is refunded once", "shows as such")})
    runner.last()
    assert (len(answers(pull)), check(pull).title) == (1, "Needs work: 1 blocking")


@pytest.mark.parametrize("about", ["F2", ""])
async def test_what_is_said_of_another_finding_or_of_none_changes_nothing_and_says_so(app, pull_of, script, about):
    script.finds("edge-cases", DOUBLE_REFUND)
    pull = pull_of()
    await app.settle()
    script.talk = WITHDRAW | {"finding": about}
    if about:
        pull.reply(thread_of(pull, OWNERSHIP["title"]), "This one is right, but the one on refunds is wrong.")
    else:
        pull.comment("@planharden one of these is wrong")
    await app.settle()
    [answer] = answers(pull) + replies(pull)
    assert (check(pull).title, "No finding was changed" in answer) == ("Needs work: 2 blocking", True)


async def test_a_word_that_only_looks_like_an_id_hides_no_finding(app, pull, script):
    script.talk = WITHDRAW | {"finding": "F1"}
    pull.comment("@planharden pressing F5 cannot cancel another's order")
    await app.settle()
    assert check(pull).title == "Ready: 1 withdrawn"


async def test_an_edit_made_to_order_is_reviewed_once_it_is_committed(app, say, pull, script):
    script.talk = {"move": "edit", "text": "Here.", "edit": {"old": "is refunded once", "new": "is refunded twice"}}
    await say("Just change the criterion instead.")
    pull.push({PATH: PLAN.replace("is refunded once", "is refunded twice")})
    script.finds("security")
    script.finds("edge-cases", finding("The customer is paid twice", "is refunded twice"))
    await app.settle()
    assert check(pull).title == "Needs work: 2 blocking"


async def test_the_loop_keeps_an_edit_that_was_asked_for(app, say, pull, script):
    edit = {"old": "Load the order by its id", "new": "Load it with `load_own_order`"}
    script.talk = {"move": "edit", "text": "This uses your helper.", "edit": edit}
    await say("Can you use our helper instead?")
    pull.comment("/harden")
    await app.settle()
    assert edit["new"] in thread_of(pull, OWNERSHIP["title"]).body
    assert "With the hardening edits taken, the plan is ready." in sticky(pull)


async def test_a_withdrawal_for_a_long_passage_outlasts_a_push(app, repo, script):
    passage = "The gateway " + "checks that the caller owns the order, " * 8 + "on every route."
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({PATH: f"{PLAN}\n{passage}\n"})
    await app.settle()
    script.talk = WITHDRAW | {"evidence": [{"path": PATH, "quote": passage}]}
    pull.reply(pull.review_comments[0], "See the end.")
    await app.settle()
    pull.push({PATH: f"{PLAN}\n{passage}\n\nOne more remark.\n"})
    await app.settle()
    assert check(pull).title == "Ready: 1 withdrawn"


async def test_a_mention_that_is_edited_into_an_older_comment_is_answered_once(app, pull):
    comment = pull.comment("Why does the first one matter?")
    pull.comment("/harden help")
    await app.settle()
    for text in ("@planharden why does the first one mater?", "@planharden why does the first one matter?"):
        comment.edit(text)
        await app.settle()
    assert len(replies(pull)) == 2


@pytest.mark.parametrize("text", ["@planharden", "@planharden fix it", "Fix this"])
async def test_a_call_or_a_short_order_is_no_courtesy(say, pull, text):
    await say(text)
    assert len(answers(pull)) == 1


async def test_a_command_that_the_model_passes_over_is_still_acknowledged(say, script):
    script.talk = {"move": "silent"}
    assert (await say("/harden ask never mind")).reactions == ["eyes", "rocket"]


async def test_called_into_a_persons_thread_it_reads_how_that_began(app, pull, model):
    fields = {"body": "Is PUT better?", "original": pull.review_comments[0].original, "original_commit_id": pull.head}
    [first] = pull.add_review("maintainer", "", "COMMENTED", pull.head, [fields]).comments
    pull.reply(first, "@planharden what do you say?")
    await app.settle()
    [call] = calls_of(model, "talk")
    assert (f"(on {PATH}, line 14)\nIs PUT better?" in call.text, len(answers(pull))) == (True, 1)
