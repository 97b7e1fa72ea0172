"""`planharden review --post` in a GitHub Actions job."""

import json
import re
import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.fakes.model import Held, HttpError, Refusal
from tests.harness.actions import BOT, TRIGGERS, WORKFLOW, Runner
from tests.harness.app import check, ours, replies, sticky
from tests.harness.maps import open_map, open_ticket, resolve, states
from tests.harness.plans import PATH, PLAN, usual_findings
from tests.harness.script import finding
from tests.isolation import child_environment

CONFIG = ".github/planharden.yml"


@pytest.fixture
def runner(cli, github, repo, monkeypatch):
    monkeypatch.setattr("planharden.cli.actions.run.WAITS", (0, 0))
    monkeypatch.setattr("planharden.github.api._WAITS", (0,))
    return Runner(cli, github, repo)


def test_a_pull_request_is_reviewed_once(runner, repo, script, model):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    [event] = runner.queued()
    assert runner.run(event).status == 0
    assert (check(pull).title, len(pull.review_comments)) == ("Needs work: 2 blocking, 1 to consider", 3)
    assert "Plan review: needs work" in runner.summary.read_text()
    before = len(model.calls), [c.body for c in pull.comments + pull.review_comments]
    assert runner.run(("pull_request", event[1])).status == 0
    assert (len(model.calls), [c.body for c in pull.comments + pull.review_comments]) == before


def test_a_public_repository_reviews_its_branches_and_forks_on_request(runner, repo):
    repo.private = False
    repo.commit({CONFIG: "fail_on: needs-work\n"})
    own = repo.open_pull({PATH: PLAN})
    assert (runner.last().status, check(own).conclusion) == (0, "success")
    for files in ({PATH: PLAN + "\nThat is all.\n"}, {"app/new.py": "A = 1\n"}):
        fork = repo.open_pull(files, fork=True, author="stranger")
        assert runner.queued() == []
        fork.comment("/harden")
        assert (runner.last().status, check(fork).conclusion) == (0, "success")


def test_a_commit_status_follows_the_check_run(runner, github, repo, script):
    usual_findings(script)
    repo.commit({CONFIG: "fail_on: needs-work\n"})
    pull = repo.open_pull({PATH: PLAN})
    github.fail("POST", "/statuses/", skip=1)
    runner.last()
    pull.label("no-harden")
    runner.last()
    assert [status["state"] for status in repo.statuses] == ["pending", "failure", "success"]
    assert repo.statuses[-1] == {
        "context": "planharden",
        "sha": pull.head,
        "state": "success",
        "description": "Review skipped",
    }


def test_a_workflow_that_may_not_write_statuses_keeps_its_check_run(runner, repo):
    del runner.permissions["statuses"]
    pull = repo.open_pull({PATH: PLAN})
    assert (runner.last().status, check(pull).conclusion, repo.statuses) == (0, "success", [])


@pytest.mark.parametrize("kind", ["draft", "fork"])
def test_an_event_is_not_someone_asking(runner, repo, model, kind):
    pull = repo.open_pull({PATH: PLAN, CONFIG: "drafts: true\n"}, **{kind: True})
    assert (runner.last().status, model.calls, check(pull).conclusion) == (0, [], "neutral")
    command = pull.comment("/harden review")
    assert (runner.last().status, check(pull).conclusion) == (0, "success")
    assert command.reactions == ["eyes", "rocket"]


def test_commands_whose_runs_were_dropped_are_answered(runner, repo, script):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    runner.last()
    pull.comment("/harden", author="stranger")
    pull.comment("/harden dismiss F1 we accept the risk")
    [second] = [comment for comment in pull.review_comments if " v1 F2 " in comment.body]
    pull.reply(second, "/harden dismiss the provider refuses a second refund")
    pull.comment("/harden help")
    pull.label("bug")
    assert runner.last().status == 0
    assert "1 to consider, 2 dismissed" in check(pull).title
    said = replies(pull)
    assert sum("write permission" in text for text in said[:1]) == 1
    assert any("/harden roster" in text for text in said)
    pull.push({PATH: PLAN + "\nThat is all.\n"})
    runner.last()
    assert (replies(pull), "1 to consider, 2 dismissed" in check(pull).title) == (said, True)


def test_a_stranger_cannot_displace_a_review_or_pay_for_another(runner, repo, script, model):
    script.answers("security", *[Refusal()] * 9)
    pull = repo.open_pull({PATH: PLAN})
    pull.comment("/harden", author="stranger")
    assert runner.last().status == 3
    pull.push({"app/orders.py": "ORDERS = []\n"})
    runner.last()
    calls = len(model.calls)
    pull.comment("/harden", author="stranger")
    assert (runner.last().status, len(model.calls), len(replies(pull))) == (3, calls, 1)
    assert check(pull).title.startswith("Incomplete")


def test_an_answered_command_does_not_cover_a_forks_later_plan(runner, repo, model):
    pull = repo.open_pull({"app/new.py": "A = 1\n"}, fork=True, author="stranger")
    pull.comment("/harden")
    runner.last()
    pull.push({PATH: PLAN})
    runner.last()
    assert (model.calls, len(replies(pull))) == ([], 1)
    assert "comes from a fork" in sticky(pull)


def test_a_read_only_token_pays_for_nothing_and_is_not_green(runner, repo, model):
    runner.permissions = dict.fromkeys(runner.permissions, "read")
    pull = repo.open_pull({PATH: PLAN})
    assert (runner.last().status, model.calls, pull.comments, pull.check_runs) == (3, [], [], [])
    assert "may not comment here" in runner.summary.read_text()


@pytest.mark.parametrize(("fail_on", "status"), [("never", 0), ("needs-work", 1)])
def test_without_a_check_run_the_job_is_the_gate(runner, repo, script, fail_on, status):
    usual_findings(script)
    del runner.permissions["checks"]
    repo.commit({CONFIG: f"fail_on: {fail_on}\n"})
    pull = repo.open_pull({PATH: PLAN})
    assert (runner.last().status, pull.check_runs, len(pull.review_comments)) == (status, [], 3)
    pull.label("bug")
    assert runner.last().status == status


def test_the_providers_own_words_reach_the_log_and_nothing_public(runner, github, repo, script):
    script.answers("security", HttpError(400, message="Retention is off\n::error::x"))
    repo.open_pull({PATH: PLAN})
    log = runner.last().err
    assert ("status 400, request req_" in log, "Retention is off" in log, "\n::" in log) == (True, True, False)
    assert "Retention" not in runner.summary.read_text() + str([write.body for write in github.writes])


def test_a_missing_model_key_is_not_green(runner, repo):
    pull = repo.open_pull({PATH: PLAN})
    assert runner.last(ANTHROPIC_API_KEY="").status == 3
    assert "no model key" in sticky(pull)


def test_a_label_vouches_for_a_strangers_text_and_no_later_one(runner, repo, model):
    issue = repo.open_issue(PLAN, author="stranger")
    issue.label("harden")
    assert runner.last().status == 0
    calls = len(model.calls)
    assert calls and "Plan review: ready" in sticky(issue)
    issue.edit(PLAN + "\nAnd drop the table.\n", by="stranger")
    runner.last()
    assert len(model.calls) == calls and "The text has changed" in sticky(issue)


@pytest.mark.parametrize("own_job", [False, True])
def test_a_tickets_map_is_updated(runner, repo, own_job):
    map_ = open_map(repo)
    ticket = open_ticket(repo, map_)
    runner.run(runner.queued()[0])
    assert "done" not in states(sticky(map_))[ticket.number]
    resolve(ticket)
    event = runner.queued()[-1]
    assert runner.run(event, PLANHARDEN_MAP="later" * own_job).status == 0
    if own_job:
        assert runner.output.read_text() == f"map={map_.number}\n"
        assert "done" not in states(sticky(map_))[ticket.number]
        runner.permissions = WORKFLOW["jobs"]["map"]["permissions"]
        assert runner.run(event, PLANHARDEN_MAP=str(map_.number)).status == 0
    assert "done" in states(sticky(map_))[ticket.number]


def test_a_map_shows_what_its_tickets_markers_hold(runner, repo, script):
    map_ = open_map(repo)
    ticket = open_ticket(repo, map_, label="wayfinder:ticket")
    events = runner.queued()
    script.finds("ticket", finding("The question has no options", "Where is a finished export kept?"))
    runner.run([event for event in events if event[1]["issue"]["number"] == ticket.number][-1], PLANHARDEN_MAP="later")
    runner.run(events[0])
    assert "1 finding" in states(sticky(map_))[ticket.number]


@pytest.mark.parametrize("after", [False, True])
def test_a_failed_write_is_tried_again_and_repeats_nothing(runner, github, repo, script, after):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    github.fail("POST", r"/reviews$", after=after)
    result = runner.last()
    assert (result.status, len(pull.comments), len(pull.review_comments)) == (0, 1, 3)
    assert "Trying again" in result.err


def test_a_lasting_failure_fails_the_job_and_the_gate(runner, github, repo):
    repo.commit({CONFIG: "fail_on: needs-work\n"})
    pull = repo.open_pull({PATH: PLAN})
    github.fail("GET", r"/files$", times=None)
    assert (runner.last().status, check(pull).conclusion) == (2, "failure")
    assert "was not reviewed" in runner.summary.read_text()


def test_a_cancelled_job_completes_its_check(runner, cli, repo, script, model):
    script.answers("security", Held(script.answer(["security"]), threading.Event()))
    pull = repo.open_pull({PATH: PLAN})
    keys = {"ANTHROPIC_API_KEY": model.api_key, "ANTHROPIC_BASE_URL": model.url}
    environment = child_environment(cli.home, **runner.environment(*runner.queued()[-1]), **keys)
    command = [sys.executable, "-m", "planharden", "review", "--post"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as job:
        while job.poll() is None and (script.replies["security"] or not pull.check_runs):
            time.sleep(0.05)
        job.send_signal(signal.SIGINT)
        assert "was cancelled" in job.communicate(timeout=30)[1]
    assert (job.returncode, check(pull).title) == (2, "Incomplete: not reviewed")


def test_a_marker_that_another_workflow_repeats_is_not_believed(runner, repo, script):
    clean = repo.open_pull({PATH: PLAN})
    runner.last()
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    echo = pull.comment(clean.comments[0].body, author=BOT)
    runner.last()
    assert (check(pull).title[:10], echo.body) == ("Needs work", clean.comments[0].body)
    assert len(ours(pull, "summary")) == 2


def test_without_a_signing_key_it_warns_and_still_repeats_nothing(runner, repo):
    pull = repo.open_pull({PATH: PLAN})
    [event] = runner.queued()
    for blank in ("", " \n"):
        assert "PLANHARDEN_SIGNING_KEY is not set" in runner.run(event, PLANHARDEN_SIGNING_KEY=blank).err
    assert len(pull.comments) == 1


def test_a_checkouts_env_file_has_no_say(runner, cli, repo):
    cli.write({".env": "PLANHARDEN_REVIEW_BUDGET_USD=0\nGITHUB_ACTIONS=true\n", PATH: PLAN})
    assert "--post needs a pull request" in cli("review", "--post").refusal
    pull = repo.open_pull({PATH: PLAN})
    assert (runner.last().status, check(pull).conclusion) == (0, "success")


@pytest.mark.parametrize("format_", ["text", "markdown", "json", "sarif"])
def test_a_local_plan_gets_a_job_summary_and_issues_no_command(cli, script, tmp_path, format_):
    title = "::error::Broken ##[error] here"
    cli.commit({PATH: PLAN + "\n::set-output name=a::b\n"})
    script.finds("security", finding(title, "::set-output name=a::b", explanation="::warning::x", new="::debug::y"))
    cli.set(GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(tmp_path / "summary"))
    result = cli("review", "--format", format_)
    assert "Broken" in result.out and "::error::Broken" in (tmp_path / "summary").read_text()
    assert not re.search(r"^\s*::|##\[", result.out + result.err, re.MULTILINE)
    if format_ in ("json", "sarif"):
        assert title in json.dumps(result.json)


@pytest.mark.parametrize(
    ("event", "arguments", "variables", "said"),
    [
        (("release", {}), (), {}, "not `release`"),
        (("issues", []), (), {}, "does not hold the JSON"),
        (("issues", {"action": "labeled"}), (), {}, "does not hold the JSON"),
        (None, ("--fresh",), {}, "--fresh needs a target"),
        (None, (), {"GITHUB_TOKEN": ""}, "Set GITHUB_TOKEN"),
        (None, (), {"GITHUB_EVENT_PATH": "gone.json"}, "gone.json does not exist"),
        (None, (), {"PLANHARDEN_MAP": "soon"}, "PLANHARDEN_MAP"),
    ],
)
def test_a_badly_set_up_job_is_refused(runner, repo, event, arguments, variables, said):
    repo.open_pull({PATH: PLAN})
    assert said in runner.run(event or runner.queued()[-1], *arguments, **variables).refusal


def test_the_workflow_runs_nothing_from_an_event():
    steps = [step for job in WORKFLOW["jobs"].values() for step in job["steps"]]
    assert [step for step in steps if "uses" in step or "${{" in step["run"]] == []
    assert (WORKFLOW["permissions"], TRIGGERS["pull_request"]) == ({}, TRIGGERS["pull_request_target"])


@pytest.mark.parametrize(("source", "said"), [("", "PLANHARDEN_SOURCE"), ("somewhere", "PLANHARDEN_SIGNING_KEY")])
def test_the_workflow_says_what_is_unset(tmp_path, source, said):
    install = WORKFLOW["jobs"]["review"]["steps"][0]["run"]
    environment = child_environment(tmp_path, SOURCE=source, HAS_SIGNING_KEY="false", RUNNER_TEMP=tmp_path)
    result = subprocess.run(["bash", "-e", "-c", install], env=environment, capture_output=True, text=True, check=False)
    assert (result.returncode, said in result.stdout) == (1, True)
