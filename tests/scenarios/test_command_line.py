"""`planharden review`."""

import json

import pytest

from tests.fakes.model import Refusal
from tests.harness.app import sticky
from tests.harness.golden import assert_golden
from tests.harness.plans import OWNERSHIP, PATH, PLAN, usual_findings
from tests.manual import DOCS

LEAK = PLAN.replace("Call the", "Connect to `postgres://shop:" + "r7Kq2vX9" + "@db.internal.io/shop`. Call the")


def test_text_output_and_progress(cli, script):
    usual_findings(script)
    cli.commit({PATH: PLAN, "app/orders.py": "ORDERS = {}\n"})
    cli.set(COLUMNS="100")
    result = cli("review", PATH)
    assert result.status == 0
    assert_golden("terminal.txt", result.out)
    assert "lead: done" in result.err


def test_json_has_the_documented_fields_and_a_second_run_is_free(cli, model, script):
    usual_findings(script)
    cli.write({PATH: PLAN})
    result = cli("review", "--format", "json")
    assert result.json["version"] == 1
    assert {"subject", "verdict", "findings", "suppressed", "dropped", "ledger", "usage"} <= set(result.report)
    expected = {"id": "F1", "critics": ["security"], "anchor": "U1", "start_line": 14, "end_line": 14, "state": "open"}
    assert expected.items() <= result.report["findings"][0].items()
    assert sorted(result.report["findings"][2]["critics"]) == ["scope-creep", "simplicity"]
    calls = len(model.calls)
    assert cli("review", "--format", "json").report["findings"] == result.report["findings"]
    assert len(model.calls) == calls


def test_json_has_no_field_that_the_manual_lacks(cli, script):
    usual_findings(script)
    cli.write({PATH: PLAN})
    report = cli("review", "--format", "json").report
    fields = {*report, *report["findings"][0], *report["usage"]}
    page = (DOCS / "commands.md").read_text(encoding="utf-8")
    assert [name for name in fields if f'"{name}"' not in page] == []
    assert f'"ledger": [{{{json.dumps(list(report["ledger"][0]))[1:-1]}}}]' in page


def test_standard_input_as_markdown(cli, script):
    script.finds("security", OWNERSHIP)
    result = cli("review", "-", "--format", "markdown", stdin=PLAN)
    assert result.out.startswith("## 🔴 Plan review: needs work")


def test_without_a_key_the_checks_run_and_it_says_how_to_get_the_critics(cli, model):
    cli.set(ANTHROPIC_API_KEY="")
    cli.write({PATH: LEAK, "clean.md": PLAN})
    result = cli("review", PATH)
    assert (result.status, model.calls) == (0, [])
    assert "ANTHROPIC_API_KEY" in result.out
    assert "The plan contains a password" in result.out
    assert "r7Kq2vX9" not in result.out
    assert cli("review", "clean.md", "--format", "json").report["verdict"] == "incomplete"
    assert cli("review", "clean.md", "--fail-on", "needs-work").status == 1


def test_checks_only_gates_on_findings_alone(cli, model):
    cli.write({PATH: LEAK, "clean.md": PLAN})
    assert cli("review", "clean.md", "--checks-only", "--fail-on", "partial").status == 0
    assert cli("review", PATH, "--checks-only", "--fail-on", "needs-work").status == 1
    assert model.calls == []


def test_an_incomplete_review_outranks_the_gate(cli, script):
    script.finds("security", OWNERSHIP)
    script.answers("codebase", Refusal())
    cli.write({PATH: PLAN})
    assert cli("review", "--fail-on", "needs-work").status == 3
    assert cli("review", "--fail-on", "needs-work").status == 1


def test_it_never_guesses_among_plans(cli):
    assert "No plan was found" in cli("review").refusal
    cli.write({PATH: PLAN, "PLAN.md": PLAN})
    assert f"PLAN.md, {PATH}" in cli("review").refusal


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.md"], "does not exist"),
        (["docs"], "is a folder"),
        (["-"], "is empty"),
        ([PATH, "--format", "pdf"], "pdf"),
        ([PATH, "--nonsense"], "--nonsense"),
        ([PATH, "--post"], "--post needs"),
        ([PATH, "--repo", "nowhere"], "not a folder"),
        (["acme/shop#1"], "GITHUB_TOKEN"),
        (["https://git.example.com/acme/shop/pull/1"], "GITHUB_SERVER_URL"),
    ],
)
def test_bad_usage_gets_one_line(cli, arguments, message):
    cli.write({PATH: PLAN})
    assert message in cli("review", *arguments).refusal


def test_a_checkouts_env_file_cannot_send_your_key_elsewhere(cli, model, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    cli.write({PATH: PLAN, ".env": f"ANTHROPIC_BASE_URL={model.url}\n"})
    assert "Set both in the same place" in cli("review").refusal
    assert model.calls == []


def test_a_pull_request_is_only_printed_unless_posted(cli, github, model, repo, script):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    cli.sign_in(github)
    assert OWNERSHIP["title"] in cli("review", f"{pull.url}/files").out
    assert github.writes == []
    calls = len(model.calls)
    for _ in range(2):
        assert cli("review", f"acme/shop#{pull.number}", "--post").status == 0
    assert (len(github.writes), len(pull.review_comments), len(model.calls)) == (3, 3, calls)
    assert "needs work" in sticky(pull)


def test_an_issue_and_a_failed_fetch(cli, github, model, repo):
    cli.sign_in(github)
    assert "404: Not Found" in cli("review", "acme/shop#99").refusal
    assert model.calls == []
    assert cli("review", repo.open_issue(PLAN).url, "--format", "json").report["verdict"] == "ready"


@pytest.mark.parametrize("text", [PLAN, "# Soon\n"])
def test_code_scanning_can_take_the_sarif_of_the_free_checks(cli, text):
    cli.commit({PATH: text})
    [invocation] = cli("review", PATH, "--checks-only", "--format", "sarif").json["runs"][0]["invocations"]
    assert invocation["executionSuccessful"]
    assert "note" in [each["level"] for each in invocation["toolExecutionNotifications"]]
