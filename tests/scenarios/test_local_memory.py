"""A local plan is remembered between runs, and its findings can be listed and settled with no terminal."""

import json
import os

import pytest

from planharden.findings.finding import Finding, Settlement
from planharden.findings.report import Report
from planharden.state.thread import ThreadState
from planharden.store.database import Database
from planharden.store.sql import Sql, sqlite_url
from tests.harness.app import check
from tests.harness.plans import DOUBLE_REFUND, OWNERSHIP, PATH, PLAN, RESTYLE, long_plan, usual_findings
from tests.harness.script import assessment, calls_of, calls_to, outcome, unplanned

BY_HAND = PLAN.replace("Load the order by its id, then", "Load the customer's own order, then")
REASON = "The grid ships with this release."


def states(report):
    return {finding["id"]: (finding["title"], finding["state"]) for finding in report["findings"]}


@pytest.fixture
def reviewed(cli, script):
    cli.commit({PATH: PLAN, "app/orders.py": ""})
    usual_findings(script)
    report = cli("review", PATH, "--format", "json").report
    script.findings.clear()
    return report


def test_ids_last_and_only_the_change_is_reviewed(cli, reviewed, script, model):
    model.calls.clear()
    again = cli("review", PATH, "--format", "json").report
    assert (states(again), model.calls, again["usage"]["calls"]) == (states(reviewed), [], 0)
    cli.write({PATH: BY_HAND})
    script.edits(fixed=[{"id": OWNERSHIP["title"], "reason": "It loads their own."}])
    after = states(cli("review", PATH, "--format", "json").report)
    assert (after["F1"], after["F2"]) == ((OWNERSHIP["title"], "fixed"), (DOUBLE_REFUND["title"], "open"))
    assert "# What has changed" in calls_to(model, "lead")[0].instruction and calls_of(model, "judge") == []


def test_fresh_starts_over_but_for_what_was_dismissed(cli, reviewed, script):
    cli("settle", PATH, "dismiss", "F3", REASON)
    script.finds("edge-cases", DOUBLE_REFUND)
    after = states(cli("review", PATH, "--fresh", "--format", "json").report)
    assert (after["F1"], after["F2"][1], len(after)) == ((DOUBLE_REFUND["title"], "open"), "dismissed", 2)


@pytest.mark.parametrize("title", ["# Move pricing rules", "# Let customers cancel orders", "# Implementation plan"])
def test_an_unrelated_plan_under_the_same_name_inherits_nothing(cli, reviewed, model, title):
    cli.write({PATH: long_plan(1).replace("# Move pricing rules", title).replace("- Modify", "- Create")})
    assert cli("review", PATH, "--format", "json").report["findings"] == []
    assert "# What has changed" not in calls_to(model, "lead")[-1].instruction


def test_the_checks_alone_show_nothing_of_the_critics_and_lose_nothing(cli, reviewed):
    cli.write({PATH: PLAN.replace("app/orders.py", "app/order.py")})
    alone = cli("review", PATH, "--checks-only", "--fail-on", "needs-work", "--format", "json")
    assert (alone.status, list(states(alone.report))) == (0, ["F4"])
    assert [each["id"] for each in cli("findings", PATH, "--format", "json").json["findings"]] == [
        "F1",
        "F2",
        "F3",
        "F4",
    ]


def test_findings_needs_no_key_and_says_when_the_text_is_newer(cli, reviewed, model):
    cli.set(ANTHROPIC_API_KEY="")
    model.calls.clear()
    result = cli("findings", PATH, "--format", "json")
    first, _, last = result.json["findings"]
    assert (result.json["verdict"], result.out.count("\n"), "notices" in result.json) == ("needs-work", 1, False)
    assert (first["action"], first["blocking"], last["action"], last["blocking"]) == ("edit", True, "ask", False)
    cli.write({PATH: PLAN.replace(first["edit"]["old"], first["edit"]["new"]) + "- Returns.\n"})
    prompt = cli("findings", PATH, "--format", "prompt").out
    assert ("have not read this text" in prompt, "F1 (" in prompt, "F2 (high)" in prompt) == (True, False, True)
    assert "no critic has rechecked it" in prompt
    assert model.calls == []


def test_settling_takes_a_plan_to_ready_with_no_key(cli, reviewed):
    cli.set(ANTHROPIC_API_KEY="")
    for id_ in ("F1", "F2"):
        assert "Its edit is made" in cli("settle", PATH, "accept", id_, "--write").out
    assert (
        cli("settle", PATH, "dismiss", "f3", *REASON.split()).out == "F3 is dismissed. Ready: 2 fixed, 1 dismissed.\n"
    )
    assert "Partly ready" in cli("settle", PATH, "reopen", "F3").out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["dismiss", "F9", REASON], "no finding F9"),
        (["dismiss", "F1", "no"], "at least 10 characters"),
        (["dismiss", "F1"], "takes a reason"),
        (["accept", "first"], "not the id"),
        (["skip", "F1", "--write"], "--write is for"),
    ],
)
def test_a_slip_is_refused(cli, reviewed, words, said):
    assert said in cli("settle", PATH, *words).refusal


def test_a_finding_of_verify_can_be_dismissed(cli, script):
    cli.commit({PATH: PLAN, "app/orders.py": ""})
    cli.commit({"app/orders.py": "def cancel(): ...\n"})
    script.verify = assessment(U2=outcome("missing", note="No refund."))
    verify = ("verify", PATH, "--base", "HEAD~1", "--fail-on", "partial")
    assert cli(*verify).status == 1
    assert "F1 is dismissed" in cli("settle", PATH, "dismiss", "F1", "Refunds come in the next change.").out
    assert cli(*verify).status == 0


@pytest.mark.parametrize("shortfall", ["U2", "AC1"])
def test_verifying_some_steps_fixes_nothing_in_the_others(cli, script, shortfall):
    cli.commit({PATH: PLAN, "app/orders.py": ""})
    cli.commit({"app/orders.py": "def cancel(): ...\n"})
    script.verify = assessment(**{shortfall: outcome("missing", note="No refund.")})
    verify = ("verify", PATH, "--base", "HEAD~1", "--fail-on", "partial", "--format", "json")

    def listed(result):
        return [(f["id"], f["state"]) for f in result.report["findings"] if "is missing" in f["title"]]

    assert listed(cli(*verify)) == [("F1", "open")]
    for _ in range(2):
        assert listed(cli(*verify, "--steps", "U1")) == []
        assert "is missing" in cli("findings", PATH).out
    assert listed(cli(*verify)) == [("F1", "open")]


def test_verifying_the_next_step_alone_does_not_fix_unplanned_work_of_the_last(cli, script):
    cli.commit({PATH: PLAN, "app/orders.py": ""})
    cli.commit({"app/orders.py": "def export_csv(): ...\n"})
    script.verify = assessment(unplanned("A CSV export", "app/orders.py", "def export_csv(): ..."))
    verify = ("verify", PATH, "--base", "HEAD~1", "--format", "json", "--steps")
    assert len(cli(*verify, "U1").report["findings"]) == 1
    cli.commit({"app/refund.py": "def refund(): ...\n"})
    script.verify = assessment(U2=outcome("done", "app/refund.py", "def refund(): ..."))
    assert (cli(*verify, "U2").report["findings"], "A CSV export" in cli("findings", PATH).out) == ([], True)


def test_harden_prints_json_with_its_diff(cli, script):
    cli.commit({PATH: PLAN, "app/orders.py": ""})
    script.answers("security", {"findings": [{"critic": "security"} | OWNERSHIP]})
    result = cli("harden", PATH, "--format", "json")
    cli.git("apply", stdin=result.json["diff"].encode())
    assert (OWNERSHIP["edit"]["new"] in (cli.root / PATH).read_text(), result.report["run"]["stopped"]) == (
        True,
        "no-edits",
    )


async def test_what_was_kept_in_the_database_is_still_known(cli, script):
    place = {"path": PATH, "anchor": "U3", "start_line": 26, "end_line": 26, "quote": RESTYLE["quote"]}
    rating = {"severity": "medium", "confidence": 75, "category": "scope", "critics": ("scope-creep",)}
    old = Finding(
        id="F7", title=RESTYLE["title"], state="dismissed", settled=Settlement("you", REASON), **place, **rating
    )
    sql = Sql.open(sqlite_url(cli.home / "cli.sqlite"))
    await Database(sql).save(
        str(cli.root / PATH), 0, ThreadState(reports=(Report(subject=PATH, findings=(old,)),), next_id=8)
    )
    sql.close()
    cli.commit({PATH: PLAN, "app/orders.py": ""})
    listed = await cli.in_a_thread("findings", PATH, "--format", "json")
    assert listed.json["closed"] == [{"id": "F7", "state": "dismissed", "title": RESTYLE["title"], "reason": REASON}]


def test_a_data_folder_that_cannot_be_written_stops_no_review(cli):
    cli.commit({PATH: PLAN, "app/orders.py": "", "taken": ""})
    cli.set(PLANHARDEN_DATA_DIR=str(cli.root / "taken"), ANTHROPIC_API_KEY="")
    result = cli("review", PATH)
    assert (result.status, "Set PLANHARDEN_DATA_DIR" in result.err) == (0, True)


async def test_a_pull_requests_findings_are_the_apps_own_and_settle_posts_the_command(app, cli, github, repo, script):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    [summary] = pull.comments
    pull.comment(summary.body, author="stranger")
    cli.sign_in(github)
    cli.set(ANTHROPIC_API_KEY="")
    assert (
        "posted" in (await cli.in_a_thread("settle", pull.url, "dismiss", "F3", "F1", "needs", "the grid first.")).out
    )
    assert (pull.comments[-1].author, pull.comments[-1].body) == (
        "maintainer",
        "/harden dismiss F3: F1 needs the grid first.",
    )
    await app.settle()
    listed = (await cli.in_a_thread("findings", pull.url, "--format", "json")).json
    assert ([each["id"] for each in listed["findings"]], listed["closed"][0]["reason"]) == (
        ["F1", "F2"],
        "F1 needs the grid first.",
    )
    assert check(pull).title == f"Needs work: {listed['counts']}"
    pull.push({PATH: BY_HAND})
    assert "earlier commit" in json.dumps((await cli.in_a_thread("findings", pull.url, "--format", "json")).json)
    repo.grant("stranger", "read")
    cli.sign_in(github, "stranger")
    assert (
        "no write permission"
        in (await cli.in_a_thread("settle", pull.url, "skip", "F1", "--by", github.bot_login)).refusal
    )


def test_a_plan_that_comes_back_under_its_name_has_lost_nothing(cli, reviewed, model):
    cli("settle", PATH, "dismiss", "F3", REASON)
    for other in ("# Later\n\nThis is still to be written.\n", "# Soon\n\nNothing has been decided so far.\n"):
        cli.write({PATH: other})
        cli("review", PATH, "--checks-only")
    cli.write({PATH: PLAN})
    model.calls.clear()
    assert (states(cli("review", PATH, "--format", "json").report)["F3"][1], model.calls) == ("dismissed", [])


def test_a_rewrite_under_a_like_title_keeps_its_ids(cli, reviewed):
    kept = PLAN.replace("Let customers cancel orders", "Cancel orders from the account page").partition("### U2")[0]
    cli.write({PATH: kept + long_plan(1).partition("\n")[2] * 2 + " ".join(f"word{n}" for n in range(60))})
    assert cli("findings", PATH, "--format", "json").json["findings"][0]["title"] == OWNERSHIP["title"]


def test_a_review_against_one_repository_is_none_against_another(cli, model, tmp_path):
    cli.commit({"app/orders.py": ""})
    (plan := cli.home / "plan.md").write_text(PLAN)
    (tmp_path / "app").mkdir()
    (tmp_path / "app/orders.py").write_text("ORDERS = {}\n")
    assert cli("review", str(plan), "--format", "json").report["verdict"] == "ready"
    assert cli("findings", str(plan), "--repo", str(tmp_path), "--format", "json").json["verdict"] == "incomplete"
    cli("review", str(plan), "--repo", str(tmp_path))
    assert len(calls_to(model, "lead")) == 2


@pytest.mark.parametrize("options", [["--fresh"], ["--focus", "refunds"], ["--critics", "+performance"], []])
def test_with_no_key_a_remembered_pass_does_not_answer_for_more(cli, options):
    cli.commit({PATH: PLAN, "app/orders.py": ""})
    cli("review", PATH)
    cli.set(ANTHROPIC_API_KEY="")
    if not options:
        critic = "---\nname: money\ndescription: Money.\nactivation: always\n---\nFollow the money.\n"
        cli.commit({".github/planharden/critics/money.md": critic})
    assert cli("review", PATH, *options, "--fail-on", "needs-work").status == 1
    assert cli("findings", PATH, "--format", "json").json["verdict"] == ("ready" if options else "incomplete")


def test_findings_says_when_a_comparison_is_of_an_earlier_commit(cli, script):
    cli.commit({PATH: PLAN, "app/orders.py": ""})
    cli.commit({"app/orders.py": "def cancel(): ...\n"})
    script.verify = assessment()
    cli("verify", PATH, "--base", "HEAD~1")
    assert "not HEAD" not in cli("findings", PATH, "--format", "prompt").out
    cli.commit({"app/orders.py": ""})
    assert "not HEAD" in cli("findings", PATH, "--format", "prompt").out


def test_a_plan_from_a_pipe_is_not_remembered(cli, script):
    cli.commit({"app/orders.py": ""})
    cli.commit({"app/orders.py": "def cancel(): ...\n"})
    script.verify = assessment()
    reader, writer = os.pipe()
    os.write(writer, PLAN.encode())
    os.close(writer)
    statuses = cli("review", f"/dev/fd/{reader}").status, cli("verify", "-", "--base", "HEAD~1", stdin=PLAN).status
    os.close(reader)
    assert (statuses, list(cli.home.glob("plans/*"))) == ((0, 0), [])
