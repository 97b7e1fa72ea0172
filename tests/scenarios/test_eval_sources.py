"""`planharden eval`, on cases that point at a commit."""

import json
import re

import pytest

from planharden import resources
from planharden.evaluation.cases import load_cases
from tests.fakes.model import ToolUse
from tests.harness.plans import DOUBLE_REFUND, OWNERSHIP, PATH, PLAN

READ = ToolUse(("search", {"text": "ORDERS|owner", "folder": ""}))


def case(url, commit, path=PATH, line=14):
    source = json.dumps({"repository": url, "commit": commit, "path": path})
    return {"case/case.yml": f"source: {source}\ndefects: [{{kind: a, what: Anyone can cancel., lines: [{line}]}}]\n"}


@pytest.fixture(autouse=True)
def answers(cli, model, script):
    def respond(call):
        if "marks" in call.schema["properties"]:
            remarks = re.findall(r"^(R\d+): (.*)", call.instruction, re.MULTILINE)
            marks = [
                {"id": name, "rating": "serious", "problem": "twice" if "twice" in text else "owner"}
                | {"defects": [] if "twice" in text else ["D1"]}
                for name, text in remarks
            ]
            return {"marks": marks} if call.turn else READ
        point = {"quote": "Load the order", "problem": "The id is trusted", "must_address": True}
        return {"findings": [point]} if call.instruction.startswith("Review this plan.") else script(call)

    cli.set(XDG_CACHE_HOME=str(cli.home / "cache"))
    script.answers("lead", READ)
    script.finds("lead", OWNERSHIP, DOUBLE_REFUND)
    model.respond = respond


@pytest.fixture
def public(github):
    """The plan's commit, and a later one that gives the answer away."""
    repo = github.create_repo("acme/open", files={PATH: PLAN, "app/orders.py": "ORDERS = {}\n"}, private=False)
    commit = repo.resolve("HEAD")
    repo.commit({"app/orders.py": "ORDERS = {}  # now checks the owner\n"})
    return repo, commit


def test_a_commit_is_fetched_once_and_its_future_is_not_seen(cli, github, model, public):
    cli.write(case(public[0].url, public[1]))
    full, plain = cli("eval", "case", "--yes", "--modes", "full,plain", "--format", "json").json["modes"]
    assert full["recall"] == plain["recall"] == {"count": 1, "of": 1}
    assert [each["pooled_serious"] for each in (full, plain)] == [{"count": 2, "of": 2}, {"count": 1, "of": 2}]
    assert "ORDERS = {}" in model.calls[-1].tool_results[0] and "marks" in model.calls[-1].schema["properties"]
    assert not any("now checks" in text for call in model.calls for text in (call.text, *call.tool_results))
    github.git_down = True
    assert cli("eval", "case", "--yes", "--modes", "plain").status == 0


def test_a_mirror_needs_no_network(cli, github, public):
    cli.git("clone", "-q", "--bare", str(public[0].path), "mirrors/acme/open.git")
    github.git_down = True
    cli.write(case(public[0].url, public[1]))
    assert "--mirrors DIR" in cli("eval", "case", "--yes").refusal
    assert "100% (1/1)" in cli("eval", "case", "--yes", "--modes", "plain", "--mirrors", "mirrors").out


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"path": "docs/other.md"}, "has no file docs/other.md"),
        ({"line": 999}, "has no line 999"),
        ({"commit": "a" * 40}, "could not be fetched"),
        ({"commit": "main"}, "case.yml:1"),
        ({"url": "--upload-pack=x"}, "case.yml:1"),
    ],
)
def test_a_bad_pointer_is_refused_in_one_line(cli, public, change, words):
    cli.write(case(**{"url": public[0].url, "commit": public[1]} | change))
    assert words in cli("eval", "case", "--yes").refusal


def test_a_tool_turn_that_is_sent_again_is_priced_as_cached(cli, public):
    cli.write(case(public[0].url, public[1]))
    arguments = ("eval", "case", "--modes", "plain", "--answers", "in", "--format", "json")
    read = {"tools": [{"name": "read_file", "input": {"path": PATH}}]}
    for reply in (read, read, {"findings": []}):
        cli.write({f"in/{cli(*arguments).out.strip()}.json": json.dumps(reply)})
    usage = cli(*arguments).json["modes"][0]["usage"]
    assert usage["input_tokens"] < 50 < 2 * len(PLAN) // 3 < usage["cache_write_tokens"] < usage["cache_read_tokens"]


def test_our_real_cases_hold_pointers_and_labels_alone():
    cases = load_cases(resources.CASES / "real")
    assert all(each.labels.source and [f.name for f in each.folder.iterdir()] == ["case.yml"] for each in cases)
    assert sum(each.labels.held_out for each in cases) == 5
