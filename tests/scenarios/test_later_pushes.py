"""A review that converges: findings keep their identity, and only changes draw new ones."""

import pytest

from tests.fakes.model import Refusal
from tests.harness.app import check, ours, sticky, thread_of
from tests.harness.plans import CHANGED, DOUBLE_REFUND, EXTRA, MENDED, OWNERSHIP, PATH, PLAN, RESTYLE, SHIPPED
from tests.harness.script import calls_of, critics_of, finding


async def test_a_whole_life(app, model, repo, script):
    repo.commit({".github/planharden.yml": "fail_on: partial\n"})
    script.finds("security", OWNERSHIP)
    script.finds("edge-cases", DOUBLE_REFUND, SHIPPED)
    script.finds("scope-creep", RESTYLE)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert (check(pull).conclusion, len(pull.review_comments)) == ("failure", 4)
    calls = len(model.calls)

    for title in (OWNERSHIP["title"], DOUBLE_REFUND["title"]):
        pull.commit_suggestion(thread_of(pull, title))
        await app.settle()
        assert "✅" in thread_of(pull, title).body
    assert (pull.read(PATH), "2 blocking, 2 fixed" in sticky(pull)) == (MENDED, True)

    pull.reply(thread_of(pull, RESTYLE["title"]), "/harden dismiss The grid must ship in this release.")
    pull.comment("/harden answer F2 Refuse with 409 once the order has shipped.")
    await app.settle()
    assert "dismissed by `maintainer`: The grid must ship in this release." in sticky(pull)
    assert (
        check(pull).conclusion,
        "1 blocking (its fix is not committed yet), 2 fixed, 1 dismissed" in sticky(pull),
    ) == ("failure", True)
    assert len(model.calls) == calls
    script.edits(fixed=[{"id": SHIPPED["title"], "reason": "It is refused now."}])
    script.findings.clear()
    pull.commit_suggestion(*(comment for comment in pull.review_comments if comment.suggestion))
    await app.settle()
    assert "mark it cancelled.\n\n**Decision:** Refuse with 409 once the order has shipped.\n\n### U2" in pull.read(
        PATH
    )
    assert check(pull).conclusion == "success"

    comments = len(pull.review_comments)
    script.findings.clear()
    script.finds("simplicity", finding("Unrelated redesign", "Port the storefront", category="simplicity"))
    script.edits(same=[{"ids": ["Unrelated redesign", RESTYLE["title"]]}])
    rewritten = pull.read(PATH).replace("Move the page to the new grid while we are there.", "Port the storefront.")
    pull.push({PATH: "Intro.\n\n" + rewritten}, force=True)
    await app.settle()
    assert (check(pull).conclusion, len(pull.review_comments)) == ("success", comments)
    assert (len(ours(pull, "summary")), "3 fixed, 1 dismissed" in sticky(pull)) == (1, True)


@pytest.fixture
async def reviewed(app, repo, script):
    script.finds("edge-cases", SHIPPED)
    pull = repo.open_pull({PATH: PLAN.replace("- AC1", "- [ ] AC1")})
    await app.settle()
    script.findings.clear()
    return pull


@pytest.mark.parametrize("forget", [False, True])
async def test_whitespace_and_ticks_cost_nothing(app, model, reviewed, forget):
    calls = len(model.calls)
    if forget:
        app.lose_database()
    reviewed.push({PATH: "\n" + PLAN.replace("- AC1", "- [x] AC1").replace("its id, ", "its id,\n")})
    await app.settle()
    assert (len(model.calls), "[U1, line 16]" in sticky(reviewed)) == (calls, True)


async def test_a_small_change_gets_the_lead_and_one_critic_call_and_loses_no_finding(app, model, reviewed):
    calls = len(model.calls)
    reviewed.push({PATH: None, "docs/plans/moved.md": CHANGED.replace("U1. Add the", "U1. Build the")})
    await app.settle()
    lead, call = [call for call in model.calls[calls:] if critics_of(call)]
    assert critics_of(lead) == ["lead"]
    assert ("Partial refunds" in call.text, f"+{EXTRA}" in call.instruction, len(model.calls) - calls) == (
        True,
        True,
        3,
    )
    assert ("1 blocking" in sticky(reviewed), len(reviewed.review_comments)) == (True, 1)


@pytest.mark.parametrize(
    ("text", "editor", "tally"),
    [
        (CHANGED, {"fixed": [{"id": "F1", "reason": "U2 handles it."}]}, "1 fixed"),
        (PLAN.replace(", then mark it cancelled", ", then flag it as cancelled"), {}, "1 blocking"),
        (PLAN.replace(PLAN.split("\n")[13], "Nothing yet."), {}, "1 fixed"),
        (PLAN.replace(PLAN.split("\n")[13], "Void it."), {"still": [{"id": "F1", "quote": "Void it."}]}, "1 blocking"),
        (PLAN.replace(PLAN.split("\n")[13], "Nothing yet."), Refusal(), "1 blocking"),
    ],
    ids=["mended elsewhere", "reworded", "removed", "rewritten but still true", "not rechecked"],
)
async def test_an_earlier_finding_is_rechecked(app, reviewed, script, text, editor, tally):
    script.editor = editor
    reviewed.push({PATH: text})
    await app.settle()
    assert tally in sticky(reviewed)
    assert ("✅" in reviewed.review_comments[0].body) == (tally == "1 fixed")


async def test_a_new_finding_must_follow_from_the_change(app, reviewed, script):
    script.finds(
        "security",
        finding("On the new line", EXTRA),
        finding("From the deletion", "gets the money back", follows_from="Move the page to the new grid"),
        finding("Critical anywhere", "has not shipped", severity="critical"),
        finding("Nagging about old text", "Call the payment provider"),
    )
    reviewed.push({PATH: CHANGED.replace("Move the page to the new grid while we are there.\n", "")})
    await app.settle()
    assert ("4 blocking" in sticky(reviewed), "does not follow from what changed" in sticky(reviewed)) == (
        True,
        True,
    )
    reviewed.comment("/harden review fresh")
    await app.settle()
    assert "5 blocking" in sticky(reviewed)


async def test_a_critic_that_has_not_seen_the_plan_is_not_bound(app, repo, script):
    script.answers("security", Refusal())
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    script.finds("security", OWNERSHIP | {"severity": "high"})
    pull.push({PATH: CHANGED})
    await app.settle()
    assert len(pull.review_comments) == 1


@pytest.mark.parametrize("lost", ["database", "database and summary"])
async def test_a_dismissal_outlives_the_database(app, reviewed, script, lost):
    command = reviewed.comment("/harden dismiss F1 The warehouse rejects these itself.")
    await app.settle()
    command.delete()
    app.lose_database()
    if "summary" in lost:
        ours(reviewed, "summary")[0].delete()
    script.finds("edge-cases", SHIPPED | {"title": "No look at the parcel's state"})
    reviewed.push({PATH: CHANGED})
    await app.settle()
    assert (check(reviewed).conclusion, len(reviewed.review_comments)) == ("success", 1)


async def test_a_plan_in_the_base_is_reviewed_for_its_changes_and_keeps_what_was_settled(
    app, model, repo, reviewed, script
):
    reviewed.comment("/harden dismiss F1 The warehouse rejects these itself.")
    await app.settle()
    reviewed.merge()
    await app.settle()
    calls = len(model.calls)
    ticked = repo.open_pull({PATH: PLAN.replace("- AC1", "- [x] AC1")})
    await app.settle()
    assert (len(model.calls), check(ticked).conclusion) == (calls, "success")

    script.finds(
        "edge-cases", SHIPPED | {"severity": "critical"}, finding("New", EXTRA), finding("Old", "the new grid")
    )
    changed = repo.open_pull({PATH: CHANGED})
    await app.settle()
    assert [comment.line for comment in changed.review_comments] == [18]
    assert "1 blocking, 1 dismissed" in sticky(changed)


async def test_the_app_pauses_and_a_command_resumes_it(app, model, repo):
    repo.commit({".github/planharden.yml": "max_auto_rounds: 2\n"})
    pull = repo.open_pull({PATH: PLAN})
    for n in range(2):
        await app.settle()
        pull.push({PATH: f"{PLAN}- Item {n}.\n"})
    calls = len(calls_of(model, "critic"))
    await app.settle()
    assert ("paused after 2 automatic rounds" in sticky(pull), len(calls_of(model, "critic"))) == (True, calls)
    pull.comment("/harden")
    await app.settle()
    pull.push({PATH: CHANGED})
    await app.settle()
    assert check(pull).conclusion == "success"
