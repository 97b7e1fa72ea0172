"""With no key, a coding agent's own model answers the briefs."""

import json
import re
from pathlib import Path

import pytest

from tests.harness.plans import OWNERSHIP, PATH, PLAN
from tests.harness.script import finding

INVENTED = finding(
    "The ledger is bypassed", "refund(order.total)", evidence=[{"path": "app/ledger.py", "quote": "x = 1"}]
)


@pytest.fixture(autouse=True)
def checkout(cli):
    cli.set(ANTHROPIC_API_KEY="")
    cli.commit({PATH: PLAN, "app/orders.py": "ORDERS = {}\n"})


def listed(result):
    return [Path(path) for path in re.findall(r"Read (\S+) and do", result.out)]


def answer_to(brief, lead):
    role = brief.name.partition("-")[0]
    critics = re.findall(r"(?m)^# Critic: (\S+)$", brief.read_text())
    clean = [{"critic": name, "anchor": "U1", "text": "One transaction covers that write."} for name in critics]
    return {"judge": {"picks": []}, "editor": {"same": []}}.get(
        role, {"findings": lead * (role == "lead"), "clean": clean}
    )


def through(cli, lead, *options):
    """Gives the roles of each turn, and the last result."""
    turns = []
    while briefs := listed(result := cli("briefs", PATH, "--agent", "Some Agent", *options)):
        turns.append([brief.name.partition("-")[0] for brief in briefs])
        for brief in briefs:
            brief.with_suffix(".json").write_text(json.dumps(answer_to(brief, lead)))
        cli.write({f"app/other_{len(turns)}.py": ""})
    return turns, result


def test_the_lead_the_critics_and_the_editor_come_in_turn(cli, model):
    turns, result = through(cli, [OWNERSHIP])
    assert turns == [["judge", "lead"], ["critics", "critics"], ["editor"]]
    assert result.out.startswith("Verdict: needs work (1 blocking).\nNote: This review was answered by Some Agent")
    assert (model.calls, (cli.root / ".planharden").exists()) == ([], False)
    cli("settle", PATH, "accept", "F1", "--write")
    report = cli("review", PATH, "--format", "json").report
    assert (report["verdict"], report["answered_by"]) == ("ready", ["Some Agent"])


def test_an_answer_is_validated_as_any_other(cli):
    turns, result = through(cli, [INVENTED])
    assert (len(turns), "did not pass verification" in result.out, "F1" in result.out) == (3, True, False)


def test_an_unusable_answer_leaves_its_brief_open(cli):
    judge, lead = listed(cli("briefs", PATH))
    assert cli.git("status", "--porcelain").stdout == b""
    lead.with_suffix(".json").write_text("Looks fine to me!")
    result = cli("briefs", PATH, "--answer", judge.stem, stdin='```json\n{"picks": []}\n```')
    assert (listed(result), "not one JSON object" in result.out) == ([lead], True)
    assert cli("findings", PATH, "--format", "json").json["verdict"] == "incomplete"
    assert "No brief is called lead" in cli("briefs", PATH, "--answer", "lead", stdin="{}").refusal


def test_an_answer_about_another_text_counts_for_nothing(cli):
    for brief in (before := listed(cli("briefs", PATH))):
        brief.with_suffix(".json").write_text(json.dumps(answer_to(brief, [])))
    cli.write({PATH: PLAN.replace("Call the payment", "Never call the payment")})
    after = listed(cli("briefs", PATH))
    assert ([brief.name[:4] for brief in after], set(before) & set(after)) == (["judg", "lead"], set())


def test_fresh_can_be_repeated_in_every_turn(cli):
    through(cli, [OWNERSHIP])
    turns, result = through(cli, [], "--fresh")
    assert (len(turns), result.out.startswith("Verdict: ready")) == (2, True)


def test_it_is_never_a_review_of_a_pull_request(cli):
    assert "takes a file" in cli("briefs", "acme/shop#1").refusal


def test_a_panel_that_is_named_later_takes_the_place_of_an_abandoned_one(cli):
    cli("briefs", PATH, "--critics", "simplicity")
    [brief] = listed(cli("briefs", PATH, "--critics", "security"))
    assert ("# Critic: security" in brief.read_text(), listed(cli("briefs", PATH))) == (True, [brief])
