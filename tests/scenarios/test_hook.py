"""`planharden hook claude-code`, with the events that the host documents."""

import itertools
import json
import subprocess
import sys

import pytest

from tests.fakes.model import HttpError, Stall
from tests.harness.plans import OWNERSHIP, PLAN, RESTYLE, long_plan
from tests.isolation import child_environment

CALLS = itertools.count()


@pytest.fixture
def event(cli):
    cli.commit({"app/orders.py": ""})

    def made(plan=PLAN, **more):
        return json.dumps(
            {
                "session_id": "abc123",
                "transcript_path": str(cli.home / "transcript.jsonl"),
                "cwd": str(cli.root / "app"),
                "permission_mode": "plan",
                "hook_event_name": "PreToolUse",
                "tool_name": "ExitPlanMode",
                "tool_use_id": f"toolu_{next(CALLS)}",
                "tool_input": {"plan": plan, "planFilePath": str(cli.home / ".claude/plans/calm-otter.md")},
            }
            | more
        )

    return made


@pytest.fixture
def hook(cli):
    def run(stdin, *words):
        result = cli("hook", *(words or ["claude-code"]), stdin=stdin)
        assert (result.status, '"allow"' in result.out, "updatedInput" in result.out) == (0, False, False)
        return result.json

    return run


def sent_back(output):
    decision = output.get("hookSpecificOutput", {})
    assert decision.get("permissionDecision") in (None, "deny")
    return decision.get("permissionDecisionReason", "")


def test_a_flaw_goes_back_to_the_agent_and_a_decision_to_the_person(hook, event, script):
    script.finds("security", OWNERSHIP)
    script.finds("scope-creep", RESTYLE | {"severity": "high"})
    reason = sent_back(hook(event()))
    assert (OWNERSHIP["edit"]["new"] in reason, RESTYLE["title"] in reason) == (True, False)
    output = hook(event(PLAN.replace(OWNERSHIP["edit"]["old"], OWNERSHIP["edit"]["new"])))
    assert (sent_back(output), f"F2 (high, your decision): {RESTYLE['title']}" in output["systemMessage"]) == ("", True)


def test_twice_in_a_row_at_most_however_the_plan_is_rewritten(hook, event, script):
    script.finds("security", OWNERSHIP)
    other = long_plan(1).replace("Lift the rule", "Load the order by its id. Lift the rule")
    first, last = event(), event()
    outputs = [hook(each) for each in (first, first, event(other), last, last, event())]
    assert [bool(sent_back(output)) for output in outputs] == [True, True, True, False, False, True]
    assert OWNERSHIP["title"] in outputs[3]["systemMessage"]


def test_many_findings_fit_the_hosts_limit(hook, event, script):
    script.finds(
        "security",
        *(
            OWNERSHIP
            | {
                "title": f"Flaw {n}",
                "explanation": f"{n}: " + " ".join(f"w{n}x{k}" for k in range(200)),
                "edit": {"old": "Load the", "new": f"Fetch {n} the"},
            }
            for n in range(30)
        ),
    )
    reason = sent_back(hook(event()))
    assert (len(reason) < 10_000, "more did not fit" in reason, reason.endswith("in the plan.")) == (True, True, True)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"tool_name": "Bash"}, []),
        ({"hook_event_name": "PostToolUse"}, []),
        ({"tool_input": {}}, []),
        ({"tool_input": None}, []),
        ({"cwd": "/no/such/folder"}, []),
        ({}, ["claude-code", "--unknown"]),
        ({}, ["another-host"]),
    ],
)
def test_it_steps_aside_from_what_is_not_its_event(hook, event, model, change, words):
    output = hook(event(**change), *words)
    assert (list(output), "no review took place" in output["systemMessage"], model.calls) == (
        ["systemMessage"],
        True,
        [],
    )


@pytest.mark.parametrize("fault", ["bad key", "time", "config", "not json"])
def test_it_steps_aside_from_any_failure(hook, event, cli, model, monkeypatch, fault):
    model.respond = lambda call: HttpError(401) if fault == "bad key" else Stall()
    if fault == "time":
        monkeypatch.setattr("planharden.cli.agents.hook.SECONDS", 0.5)
    if fault == "config":
        cli.write({".github/planharden.yml": "fail_on: [\n"})
    output = hook("{" if fault == "not json" else event())
    assert (sent_back(output), "no review" in output["systemMessage"]) == ("", True)


def test_with_no_key_it_runs_the_checks_and_loads_no_sdk(cli, event):
    script = "import sys; from planharden.cli.main import run; run(['hook', 'claude-code'])\n"
    script += "print(*sys.modules, file=sys.stderr)"
    stdin = event(PLAN.replace("app/orders.py", "app/order.py"))
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=stdin,
        env=child_environment(cli.home),
        capture_output=True,
        text=True,
        check=True,
    )
    message = json.loads(done.stdout)["systemMessage"]
    assert ("no review by the critics" in message, "`app/order.py` is not in the repository" in message) == (True, True)
    assert {"mcp", "anthropic", "sqlalchemy", "githubkit"}.isdisjoint(done.stderr.split())


@pytest.mark.parametrize("fault", ["bad key", "no key"])
def test_a_revision_that_no_critic_could_read_does_not_go_back(hook, event, cli, script, model, fault):
    script.finds("security", OWNERSHIP)
    assert sent_back(hook(event()))
    model.respond = lambda call: HttpError(401)
    if fault == "no key":
        cli.set(ANTHROPIC_API_KEY="")
    output = hook(event(PLAN.replace("Load the order by its id", "Load the customer's own order")))
    assert (sent_back(output), "no review" in output["systemMessage"]) == ("", True)
