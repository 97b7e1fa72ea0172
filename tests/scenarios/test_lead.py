"""The lead reads first, and the critics add to what it read and found."""

import pytest

from tests.fakes.model import Refusal, ToolUse
from tests.harness.app import check, sticky
from tests.harness.plans import DOUBLE_REFUND, OWNERSHIP, PATH, PLAN
from tests.harness.script import ALWAYS_ON, calls_of, critics_of, finding

LEDGER = {"app/ledger.py": "def post(entry):\n    return BOOKS.append(entry)\n"}
READ = ("read_file", {"path": "app/ledger.py", "start_line": 1, "end_line": 0})


def critic_calls(model, since=0):
    return [call for call in model.calls[since:] if critics_of(call) not in ([], ["lead"])]


def stance(critic, stance, reason=""):
    return {"findings": [], "on_lead": [{"critic": critic, "id": "L1", "stance": stance, "reason": reason}]}


async def reviewed(app, repo, plan=PLAN):
    pull = repo.open_pull({PATH: plan})
    await app.settle()
    return pull


async def test_two_calls_of_critics_get_the_leads_reading_from_the_cache(app, model, repo, script):
    repo.commit(LEDGER)
    script.answers("lead", ToolUse(*[READ] * 16), ToolUse(*[READ] * 16))
    script.finds("lead", OWNERSHIP)
    script.finds("edge-cases", DOUBLE_REFUND)
    pull = await reviewed(app, repo)
    lead = [call for call in model.calls if critics_of(call) == ["lead"]]
    critics = critic_calls(model)
    assert len(critics) == 2 and set(ALWAYS_ON) <= {name for call in critics for name in critics_of(call)}
    for before, call in [(lead[1], lead[2]), *((lead[2], each) for each in critics)]:
        assert call.usage["cache_read_input_tokens"] >= sum(before.usage.values()) - before.usage["output_tokens"]
    for call in critics:
        assert call.started >= lead[-1].ended and "BOOKS.append" in call.tool_results[0]
        assert f"L1 (critical; at U1): {OWNERSHIP['title']}" in call.text
    assert ["flagged by lead" in comment.body for comment in pull.review_comments] == [True, False]


async def test_the_lead_runs_beside_the_judge_and_the_critics_beside_each_other(app, model, repo):
    model.delay = 0.3
    await reviewed(app, repo)
    [judge], [lead] = calls_of(model, "judge"), [call for call in model.calls if critics_of(call) == ["lead"]]
    for pair in ([judge, lead], critic_calls(model)):
        assert max(call.started for call in pair) < min(call.ended for call in pair)


async def test_reviewers_who_never_stop_reading_take_seven_turns_and_are_then_made_to_answer(app, model, repo, script):
    def respond(call):
        told = call.tool_results and "last use of the tools" in call.tool_results[-1]
        is_own_turn = call.body["messages"][-1]["content"][-1]["type"] == "tool_result"
        return ToolUse(READ) if critics_of(call) and not (told and is_own_turn) else script(call)

    repo.commit(LEDGER)
    script.finds("lead", OWNERSHIP)
    model.respond = respond
    await reviewed(app, repo)
    in_a_row = [call for call in model.calls if {"lead", "security"} & set(critics_of(call))]
    assert len(in_a_row + calls_of(model, "editor")) == 7


async def test_a_second_is_shown_and_adds_no_confidence(app, repo, script):
    script.finds("lead", OWNERSHIP)
    script.answers("security", stance("security", "second"))
    pull = await reviewed(app, repo)
    assert "flagged by lead, security" in pull.review_comments[0].body
    assert '"confidence": 75' in check(pull).text and '"confidence": 100' not in check(pull).text
    assert "| security | ran |" in sticky(pull)


@pytest.mark.parametrize("tenable", [False, True])
async def test_a_dispute_reaches_the_editor_and_the_author(app, model, repo, script, tenable):
    script.finds("lead", OWNERSHIP)
    script.answers("security", stance("security", "dispute", "Only staff reach this route."))
    script.edits(conflicts=[{"ids": [OWNERSHIP["title"]], "reason": "Who reaches it?"}] if tenable else [])
    pull = await reviewed(app, repo)
    assert "Disputed by security: Only staff reach this route." in calls_of(model, "editor")[0].instruction
    body = pull.review_comments[0].body
    assert "Only staff reach this route." in body
    assert ("Who reaches it?" in body, "flagged by lead, security" in body) == (tenable, tenable)


async def test_if_the_lead_fails_the_critics_read_for_themselves_and_only_it_is_asked_again(app, model, repo, script):
    script.answers("lead", Refusal())
    pull = await reviewed(app, repo)
    assert "**lead** failed" in sticky(pull) and check(pull).title.startswith("Incomplete")
    assert all([name] in map(critics_of, model.calls) for name in ALWAYS_ON)
    before = len(model.calls)
    pull.comment("/harden review")
    await app.settle()
    assert ([critics_of(call) for call in model.calls[before:]], check(pull).conclusion) == ([["lead"]], "success")


@pytest.mark.parametrize("config", ["critics: {lead: false}\n", "panel: single\n"])
async def test_the_lead_can_be_done_without(app, model, repo, config):
    repo.commit({".github/planharden.yml": config})
    pull = await reviewed(app, repo)
    assert check(pull).conclusion == "success" and critic_calls(model)
    assert all("lead" not in critics_of(call) for call in model.calls)


async def test_a_critic_on_another_model_gets_the_findings_and_not_the_leads_turns(app, model, repo, script):
    own = "---\nmodel: claude-opus-5-6\nactivation: always\n---\nLook at the money.\n"
    repo.commit(LEDGER | {".github/planharden/critics/money.md": own})
    script.answers("lead", ToolUse(READ))
    script.finds("lead", OWNERSHIP)
    await reviewed(app, repo)
    [money] = [call for call in model.calls if critics_of(call) == ["money"]]
    assert (money.turn, OWNERSHIP["title"] in money.text, "4 turns" in money.text) == (0, True, True)


async def test_after_a_small_push_the_lead_reads_the_changed_step_with_its_tools(app, model, repo, script):
    repo.commit(LEDGER)
    pull, added = await reviewed(app, repo), "Post the refund to the books."
    script.answers("lead", ToolUse(READ))
    script.finds("lead", finding("The books are never saved", added), OWNERSHIP | {"severity": "high"})
    before = len(model.calls)
    pull.push({PATH: PLAN.replace("order's total.", f"order's total. {added}")})
    await app.settle()
    first, second = [call for call in model.calls[before:] if critics_of(call) == ["lead"]]
    assert added in first.instruction and "Test what the plan says of existing code" in first.instruction
    assert "BOOKS.append" in second.tool_results[0] and len(critic_calls(model, before)) == 1
    assert ["never saved" in comment.body for comment in pull.review_comments] == [True]


MISCOPIED = {
    "quote": {"quote": "Fetch the order using its key"},
    "evidence": {"evidence": [{"path": "app/ledger.py", "quote": "return LEDGER.add(entry)"}]},
}


@pytest.mark.parametrize("slip", MISCOPIED)
@pytest.mark.parametrize("author", ["lead", "codebase"])
async def test_a_grave_finding_that_cannot_be_placed_goes_back_to_its_author_once(
    app, model, repo, script, author, slip
):
    hopeless = finding("Cards are stored", "store the card number")
    minor = finding("A small point", "words that are not there", severity="medium")
    again = {"findings": [OWNERSHIP | {"severity": "low"}, hopeless, DOUBLE_REFUND]}
    model.respond = lambda call: again if "could not be placed" in call.text else script(call)
    repo.commit(LEDGER)
    script.finds(author, OWNERSHIP | MISCOPIED[slip], hopeless, minor)
    pull = await reviewed(app, repo)
    [asked] = [call for call in model.calls if "could not be placed" in call.text]
    assert f"# Critic: {author}" in asked.text and "A small point" not in asked.instruction
    assert [(comment.line, "🔴" in comment.body) for comment in pull.review_comments] == [(14, True)]
    assert "Dropped (2)" in sticky(pull)


async def test_a_minor_point_is_folded_with_its_edit_on_offer(app, repo, script):
    script.finds("lead", finding("The grid has no name", "the new grid", severity="low", new="the twelve-column grid"))
    pull = await reviewed(app, repo)
    assert (pull.review_comments, check(pull).conclusion) == ([], "success")
    assert "<summary>🔵" in sticky(pull) and "`/harden accept F1`" in sticky(pull)
    assert "+Move the page to the twelve-column grid" in sticky(pull)
    pull.comment("/harden accept F1")
    await app.settle()
    assert ["```suggestion\nMove the page to the twelve-column" in c.body for c in pull.review_comments] == [True]


async def test_a_second_answer_about_another_finding_places_nothing(app, model, repo, script):
    model.respond = lambda call: {"findings": [DOUBLE_REFUND]} if "could not be placed" in call.text else script(call)
    script.finds("lead", OWNERSHIP | {"quote": "words that are not there"})
    pull = await reviewed(app, repo)
    assert pull.review_comments == [] and "Dropped (1)" in sticky(pull)


async def test_a_second_answer_without_an_edit_keeps_the_first(app, model, repo, script):
    again = {"findings": [finding("The grid has no name", "the new grid")]}
    model.respond = lambda call: again if "could not be placed" in call.text else script(call)
    script.finds("lead", finding("The grid has no name", "the novel grid", old="the new grid", new="the wide grid"))
    [comment] = (await reviewed(app, repo)).review_comments
    assert "the wide grid" in comment.body


async def test_seconding_a_finding_that_does_not_exist_counts_for_nothing(app, model, repo, script):
    answer = {"findings": [], "on_lead": [{"critic": "security", "id": "L9", "stance": "second"}]}
    model.respond = lambda call: answer if "security" in critics_of(call) else script(call)
    pull = await reviewed(app, repo)
    assert ["security"] in [critics_of(call) for call in model.calls if "did not show why" in call.text]
    [row] = [line for line in sticky(pull).split("\n") if line.startswith("| security")]
    assert "no findings" in row


async def test_a_dispute_may_name_the_finding_by_its_number_alone(app, repo, script):
    script.finds("lead", OWNERSHIP)
    dispute = {"critic": "security", "id": "1", "stance": "dispute", "reason": "Only staff."}
    script.answers("security", {"findings": [], "on_lead": [dispute]})
    assert "Only staff." in (await reviewed(app, repo)).review_comments[0].body
