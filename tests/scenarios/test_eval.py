"""`planharden eval`, on a small case of its own."""

import json
import re

import pytest

from tests.fakes.model import Refusal
from tests.fakes.openai_api import FakeOpenAi
from tests.harness.plans import DOUBLE_REFUND, OWNERSHIP, PLAN, RESTYLE
from tests.harness.script import finding

LABELS = """\
defects:
  - {kind: ownership, what: Anyone can cancel., quotes: [Load the order by its id]}
  - {kind: race, what: It refunds twice., quotes: [refund(order.total)]}
  - {kind: scope-creep, what: The restyling., quotes: [Move the page to the new grid]}
  - {kind: existing-helper, what: Refunds exist., quotes: [Call the payment provider], in_repository: true}
  - {kind: never-read, what: Nobody reads it., quotes: [mark it cancelled]}
traps: [Partial refunds.]
"""
FILES = {"plan.md": PLAN, "repository.txtar": "-- app/orders.py --\nORDERS = {}\n-- README.md --\n# Shop\n"}
MARKS = {
    OWNERSHIP["title"]: {"defects": ["D1"], "rating": "serious"},
    "The id is trusted": {"defects": ["D1", "D3"], "rating": "minor"},
    DOUBLE_REFUND["title"]: {"defects": ["D2"]},
    RESTYLE["title"]: {"defects": ["D3"]},
    "Refunds exist": {"defects": ["D4"]},
    "Said in the wrong place": {"defects": ["D5"], "rating": "petty"},
    "Refund in part": {"trap": True, "rating": "serious", "edit_changes_scope": True},
}


@pytest.fixture
def case(cli, model, script):
    def respond(call):
        if "marks" in call.schema["properties"]:
            remarks = re.findall(r"^(R\d+): (.*)", call.instruction, re.MULTILINE)
            marks = [{"id": name} | next(m for t, m in MARKS.items() if text.startswith(t)) for name, text in remarks]
            return {"marks": marks}
        point = {"quote": "Load the order", "problem": "The id is trusted", "must_address": True}
        return {"findings": [point]} if call.instruction.startswith("Review this plan.") else script(call)

    model.respond = respond
    cli.write({f"cases/orders/{name}": text for name, text in (FILES | {"case.yml": LABELS}).items()})


def test_each_defect_is_found_or_traced_to_where_it_was_lost(cli, model, script, case):
    script.finds("security", OWNERSHIP, finding("The id is trusted", "Add `POST /orders", category="security"))
    script.finds("edge-cases", DOUBLE_REFUND, finding("Said in the wrong place", "is refunded once"))
    script.finds("scope-creep", RESTYLE | {"confidence": 50})
    script.finds("codebase", finding("Refunds exist", "words that are not there"))
    script.finds("simplicity", finding("Refund in part", "with the order's total", new="with a sum"))
    script.edits(drop=[{"id": DOUBLE_REFUND["title"], "reason": "The provider sees to it."}])
    result = cli("eval", "cases", "--yes", "--runs", "2", "--format", "json")
    full, single, plain = result.json["modes"]
    assert (result.status, result.err.startswith("6 reviews of 1 case would cost about $")) == (0, True)
    assert (full["recall"], full["lost"]) == ({"count": 2, "of": 10}, {"verify": 2, "editor": 2, "gate": 2})
    assert (full["precision"], full["precision_planted"]) == ({"count": 4, "of": 8},) * 2
    assert (full["duplicates"], full["traps"], full["edits_changing_scope"]["count"]) == (2, 2, 2)
    assert (full["recall_by_kind"]["ownership"]["count"], full["recall_by_run"]) == (2, [0.2, 0.2])
    assert (single["recall"], plain["recall"], plain["usage"]["calls"]) == (full["recall"], full["recall"], 2)
    assert (full["pooled_serious"], full["median_comments"]) == ({"count": 2, "of": 2}, 4)
    assert (full["must_address_serious"], full["wrong"]) == ({"count": 2, "of": 8},) * 2
    assert {each["fate"] for each in result.json["unmatched"]} == {"misplaced", "trap"}
    assert sum(mode["usage"]["calls"] for mode in result.json["modes"]) + 2 == len(model.calls)
    told = [call for call in model.calls if "Nobody reads it" in call.text]
    assert [list(call.schema["properties"]) for call in told] == [["marks"]] * 2


def test_nothing_is_spent_until_the_estimate_is_accepted(cli, model, case):
    result = cli("eval", "cases")
    assert (result.status, "would cost about" in result.err, "--yes" in result.err, model.calls) == (2, True, True, [])


@pytest.mark.parametrize("api", ["responses", "chat"])
def test_another_provider_is_evaluated_at_the_operators_prices(cli, model, script, case, api):
    script.finds("security", OWNERSHIP)
    with FakeOpenAi(model, api).serve() as server:
        cli.set(**server.variables | {"PLANHARDEN_PRICES": "*=0/0"})
        result = cli("eval", "cases", "--yes")
    assert (result.status, "about $0.00" in result.err, {call.model for call in model.calls}) == (
        0,
        True,
        {"some-model"},
    )


def test_a_review_that_failed_is_not_counted_as_a_clean_one(cli, script, case):
    script.answers("lead", Refusal())
    result = cli("eval", "cases", "--yes", "--modes", "full")
    assert (result.status, "Not counted: orders, full, run 1: lead" in result.err) == (3, True)
    assert re.search(r"Reviews +0\n", result.out)


def test_requests_go_out_as_files_and_answers_come_back_turn_by_turn(cli, model, case):
    def turn(reply):
        result = cli("eval", "cases", "--modes", "plain", "--export", "out", "--answers", "in")
        [name] = result.out.split()
        cli.write({f"in/{name}.json": reply})
        assert result.status == 3
        return (cli.root / f"out/{name}.md").read_text()

    first = turn(json.dumps({"tools": [{"name": "read_file", "input": {"path": "app/orders.py", "start_line": 1}}]}))
    second = turn('```json\n{"findings": [{"quote": "Load the order", "problem": "The id is trusted"}]}\n```')
    marking = turn('{"marks": [{"id": "R1", "defects": ["D1"]}]}')
    assert [("ORDERS = {}" in text, "Anyone can cancel" in text) for text in (first, second, marking)] == [
        (False, False),
        (True, False),
        (True, True),
    ]
    result = cli("eval", "cases", "--modes", "plain", "--answers", "in")
    assert (result.status, "20% (1/5)" in result.out, "are estimated" in result.out, model.calls) == (0, True, True, [])


def test_no_request_is_exported_that_an_earlier_answer_might_change(cli, case):
    names = cli("eval", "cases", "--modes", "single", "--export", "out").out.split()
    assert [name.split("-")[1] for name in names] == ["judge"]


@pytest.mark.parametrize(
    ("files", "arguments", "words"),
    [
        ({}, ["nowhere"], "holds no case"),
        ({}, ["cases", "--case", "other"], "no case named other"),
        ({}, ["cases", "--modes", "best"], "--modes takes"),
        ({}, ["cases", "--part", "held-out"], "None of those cases"),
        ({"case.yml": "defects: []\nheldout: true\n"}, ["cases"], "case.yml:2"),
        ({"case.yml": LABELS.replace("new grid", "old grid")}, ["cases"], "is not in the plan"),
        ({"repository.txtar": "-- ../a --\nb\n"}, ["cases"], "cannot be a file"),
    ],
)
def test_bad_input_is_refused_in_one_line(cli, case, files, arguments, words):
    cli.write({f"cases/orders/{name}": text for name, text in files.items()})
    assert words in cli("eval", *arguments).refusal


def test_a_case_with_another_plan_is_about_their_collision(cli, model):
    def respond(call):
        if "marks" in call.schema["properties"]:
            return {"marks": [{"id": "R1", "defects": ["D1"]}]}
        quotes = {"first_quote": "repeats the row's `pickup_code`", "second_quote": "drop `pickup_code`"}
        return {"collide": True, "why": "One reads what the other drops."} | quotes

    model.respond = respond
    names = ["--case", "parcel-reminders", "--case", "parcel-nudges"]
    [figures] = cli("eval", *names, "--yes", "--format", "json").json["modes"]
    assert (figures["mode"], figures["usage"]["calls"]) == ("collision", 2)
    assert (figures["recall"], figures["sound_ready"]) == ({"count": 1, "of": 1},) * 2
