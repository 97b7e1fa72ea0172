"""Where the loop, settling and later pushes meet: nothing turns green, or is lost, by accident."""

from tests.harness.app import check, replies, sticky, thread_of
from tests.harness.plans import CHANGED, DOUBLE_REFUND, EXTRA, GUESTS, MENDED, OWNERSHIP, PATH, PLAN, RESTYLE, SHIPPED
from tests.harness.script import finding, rounds

AGAIN = OWNERSHIP | {"quote": "signed-in customer's id", "edit": {"old": "signed-in", "new": "logged-in"}}


def suggestions(pull):
    return [comment for comment in pull.review_comments if comment.suggestion and comment.line]


async def opened(app, repo, *commands, text=PLAN):
    pull = repo.open_pull({PATH: text})
    await app.settle()
    for command in commands:
        pull.comment(command)
        await app.settle()
    return pull


async def test_a_returning_finding_is_not_fixed_by_the_edit_that_failed_it(app, repo, script):
    neighbour = SHIPPED | {"edit": {"old": "mark it cancelled", "new": "mark it cancelled unless shipped"}}
    rounds(script, [OWNERSHIP, neighbour], [AGAIN])
    pull = await opened(app, repo, "/harden")
    assert "Came back after an edit" in sticky(pull)
    pull.commit_suggestion(*suggestions(pull))
    await app.settle()
    assert check(pull).conclusion != "success"


async def test_a_finding_mended_by_another_edit_is_not_fixed_by_the_nearest_one(app, repo, script):
    grave = finding("Nothing checks the caller", "Add `POST", severity="critical", category="security")
    near = finding("Say when", "mark it cancelled", severity="medium", new="mark it cancelled at once")
    far = finding("Owner only", "Call the payment provider", severity="medium", new="Check the owner, then call it")
    rounds(script, [grave, near, far], [])
    pull = await opened(app, repo)
    script.editor = {"fixed": [{"id": "F1", "reason": "U2 now checks the owner."}]}
    pull.comment("/harden")
    await app.settle()
    script.editor = {}
    pull.commit_suggestion(next(c for c in suggestions(pull) if "at once" in c.suggestion))
    pull.comment("/harden dismiss F3 We keep the provider call as it is.")
    await app.settle()
    assert "owner" not in pull.read(PATH)
    assert check(pull).conclusion != "success"


async def test_a_new_critical_problem_is_not_lost_in_a_dismissed_medium_one(app, repo, script):
    script.finds(
        "security", finding("No audit log", "Load the order by its id", severity="medium", category="security")
    )
    pull = await opened(app, repo, "/harden dismiss F1 The gateway logs every request.")
    script.finds("security", OWNERSHIP)
    pull.push({PATH: CHANGED})
    await app.settle()
    assert check(pull).conclusion != "success"


async def test_a_force_push_that_undoes_a_taken_suggestion_reopens_the_finding(app, repo, script):
    rounds(script, [OWNERSHIP])
    pull = await opened(app, repo)
    pull.commit_suggestion(*suggestions(pull))
    await app.settle()
    pull.push({PATH: PLAN}, force=True)
    await app.settle()
    assert check(pull).conclusion != "success"


async def test_returns_in_an_earlier_run_do_not_stop_the_next(app, repo, script):
    other = finding("Keys collide", "key=order.id", new="key=refund.id")
    rounds(script, [OWNERSHIP, DOUBLE_REFUND], [AGAIN, other], [AGAIN])
    pull = await opened(app, repo, "/harden", "/harden dismiss F1 The gateway checks the owner.")
    assert "kept coming back" in sticky(pull)
    pull.push({PATH: CHANGED})
    await app.settle()
    pull.comment("/harden")
    await app.settle()
    assert "kept coming back" not in sticky(pull)


async def test_dismissing_one_finding_of_a_shared_change_keeps_the_others_edit(app, repo, script):
    rounds(script, [OWNERSHIP], [GUESTS], [])
    pull = await opened(app, repo, "/harden", "/harden dismiss F2 We have no guest checkout.", "/harden")
    assert ["signed-in" in c.suggestion and "guest" not in c.suggestion for c in suggestions(pull)] == [True]


async def test_an_edit_on_a_repeated_line_survives_taking_a_suggestion_above(app, model, repo, script):
    text = PLAN.replace("mark it cancelled.\n", "mark it cancelled.\n\nRun the tests.\n").replace(
        "we are there.\n", "we are there.\n\nRun the tests.\n"
    )
    longer = finding("No log", "mark it cancelled.", new="mark it cancelled.\nLog who did it.")
    rounds(script, [longer, RESTYLE])
    pull = await opened(app, repo, "/harden answer F2 Keep it small.", text=text)
    assert len(suggestions(pull)) == 2
    pull.commit_suggestion(thread_of(pull, "No log"))
    await app.settle()
    assert ["Keep it small." in c.suggestion for c in suggestions(pull)] == [True]


async def test_the_patch_is_still_there_after_a_suggestion_is_taken(app, repo, script):
    base = PLAN.replace("Load the order by its id", "Load it")
    repo.commit({PATH: base})
    rounds(script, [OWNERSHIP, finding("Grid", "the new grid", severity="critical", new="the tested grid")], [])
    pull = await opened(app, repo, "/harden")
    assert "Patch for" in sticky(pull)
    pull.commit_suggestion(*suggestions(pull))
    await app.settle()
    assert "Patch for" in sticky(pull)


async def test_two_applies_in_one_comment_both_count(app, github, repo, script):
    github.permissions["contents"] = "write"
    rounds(script, [OWNERSHIP, DOUBLE_REFUND])
    pull = await opened(app, repo, "/harden apply F1\n/harden apply F2")
    assert pull.read(PATH) == MENDED, replies(pull)


async def test_a_command_before_an_apply_is_not_carried_out_again(app, github, repo, script):
    github.permissions["contents"] = "write"
    rounds(script, [RESTYLE])
    pull = await opened(app, repo)
    pull.comment("/harden answer F1 Keep it small.")
    pull.comment("/harden apply all")
    await app.settle()
    assert not any("fixed already" in text for text in replies(pull))
    assert ("Committed" in replies(pull)[-1], len(pull.commits), "Keep it small." in pull.read(PATH)) == (True, 2, True)


async def test_apply_names_an_edit_that_it_could_not_suggest(app, repo, script):
    rival = finding("Wrong verb", "Load the order by its id", new="Find it by number", category="data")
    first = OWNERSHIP | {"edit": {"old": "Load the order by its id", "new": "Fetch the customer's order"}}
    rounds(script, [first, rival])
    pull = await opened(app, repo, "/harden apply all")
    assert "F1, F2 are offered" not in replies(pull)[0] or any("by number" in c.suggestion for c in suggestions(pull))


async def test_resolving_dismisses_an_accepted_medium_finding(app, repo, script):
    rounds(script, [RESTYLE])
    pull = await opened(app, repo, "/harden answer F1 Keep it small.")
    pull.resolve(pull.review_comments[0])
    await app.settle()
    assert "1 dismissed" in sticky(pull)


async def test_an_old_resolution_does_not_dismiss_a_finding_that_came_back(app, repo, script):
    when = finding("Say when", "mark it cancelled", severity="medium", new="void it at once")
    rounds(script, [when, RESTYLE], [when])
    pull = await opened(app, repo)
    pull.commit_suggestion(thread_of(pull, "Say when"))
    await app.settle()
    await app.settle()
    pull.push({PATH: CHANGED})
    await app.settle()
    assert "2 to consider" in sticky(pull)
    pull.resolve(thread_of(pull, RESTYLE["title"]))
    await app.settle()
    assert check(pull).conclusion != "success"


async def test_a_later_merge_does_not_forget_an_earlier_ones_dismissal(app, repo, script):
    repo.commit({PATH: PLAN})
    grave = SHIPPED | {"severity": "critical"}
    script.finds("edge-cases", grave)
    other = await opened(app, repo, text=CHANGED)
    first = await opened(app, repo, "/harden dismiss F1 The warehouse rejects these itself.", text=CHANGED)
    for pull in (first, other):
        pull.merge()
        await app.settle()
    later = await opened(app, repo, text=CHANGED.replace(EXTRA, "Text the customer.") + "- Gift cards.\n")
    assert "1 dismissed" in sticky(later)


async def test_a_change_of_mind_from_answer_to_accept_takes_the_recommendation(app, repo, script):
    rounds(script, [RESTYLE])
    pull = await opened(app, repo, "/harden answer F1 Keep it small.", "/harden accept F1")
    assert ["Keep it small" in c.suggestion for c in suggestions(pull)] == [False]


async def test_skip_after_answer_withdraws_the_answer(app, repo, script):
    rounds(script, [SHIPPED])
    pull = await opened(app, repo, "/harden answer F1 Use Kafka for it.", "/harden skip F1", "/harden next")
    assert (suggestions(pull), SHIPPED["title"] in replies(pull)[-1]) == ([], True)


async def test_a_dismissed_edit_is_not_suggested_in_anothers_name(app, repo, script):
    rounds(script, [OWNERSHIP, SHIPPED], [])
    pull = await opened(app, repo)
    script.editor = {"fixed": [{"id": "F2", "reason": "It is handled now."}]}
    pull.comment("/harden")
    await app.settle()
    assert any("signed-in" in c.suggestion for c in suggestions(pull))
    pull.comment("/harden dismiss F1 The gateway checks the owner.")
    await app.settle()
    assert not any("signed-in" in c.suggestion for c in suggestions(pull))
    assert "1 dismissed" in sticky(pull)


async def test_a_finding_about_the_loops_own_edit_is_not_called_fixed(app, repo, script):
    bad = finding(
        "No helper",
        "Load the order by its id",
        old="- Modify: `app/orders.py`",
        new="- Modify: `app/orders.py`\n- Modify: `app/nowhere.py`",
    )
    rounds(script, [bad], [])
    pull = await opened(app, repo, "/harden")
    before = check(pull).title
    pull.comment("/harden next")
    await app.settle()
    assert check(pull).title == before


async def test_a_stop_in_the_thread_counts_before_its_delivery(app, model, repo, script):
    rounds(script, [OWNERSHIP])
    pull = repo.open_pull({PATH: PLAN}, draft=True)
    await app.settle()
    pull.comment("/harden")
    pull.comment("/harden stop")
    await app.settle()
    assert model.calls == []
    pull.comment("/harden review")
    await app.settle()
    assert OWNERSHIP["title"] in sticky(pull)


async def test_a_resolution_counts_though_its_delivery_is_lost(app, github, repo, script):
    rounds(script, [RESTYLE])
    pull = await opened(app, repo)
    pull.resolve(pull.review_comments[0])
    github.take_deliveries()
    pull.push({PATH: CHANGED})
    await app.settle()
    assert "1 dismissed" in sticky(pull)


async def test_apply_still_reports_its_commit_after_a_failed_reply(app, github, repo, script):
    github.permissions["contents"] = "write"
    rounds(script, [OWNERSHIP])
    pull = await opened(app, repo)
    github.fail("POST", r"/issues/1/comments$")
    pull.comment("/harden apply F1")
    await app.settle()
    assert (len(pull.commits), "Committed" in replies(pull)[0]) == (2, True), replies(pull)
