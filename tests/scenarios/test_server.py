"""The real server process, from signed webhook to what GitHub shows."""

import subprocess
import sys
import threading

import httpx
import pytest

from tests.fakes.model import Held
from tests.harness.app import check, ours, replies, sticky
from tests.harness.plans import MENDED, PATH, PLAN, usual_findings
from tests.harness.script import calls_to, critics_of, only_one_call_is_left
from tests.harness.server import Server, app_environment, eventually, finished


def test_all_three_ways_in(github, model, script, repo, tmp_path):
    usual_findings(script)
    with Server(github, model, tmp_path) as server:
        github.deliver_to(server.webhook)

        pull = repo.open_pull({PATH: PLAN})
        eventually(lambda: finished(pull))
        assert "needs work" in sticky(pull)
        assert check(pull).conclusion == "neutral"
        assert (len(pull.reviews), len(pull.review_comments)) == (1, 3)
        script.findings.clear()
        for comment in [comment for comment in pull.review_comments if comment.suggestion is not None]:
            pull.commit_suggestion(comment)
        assert pull.read(PATH) == MENDED
        eventually(lambda: finished(pull))
        eventually(lambda: "2 fixed" in sticky(pull))

        usual_findings(script)
        issue = repo.open_issue(PLAN)
        issue.label("harden")
        eventually(lambda: ours(issue, "summary"))
        assert "```diff" in sticky(issue)

        other = repo.open_issue(PLAN.replace("Partial", "Split"))
        calls = len(model.calls)
        refused = other.comment("/harden", author="stranger")
        eventually(lambda: replies(other))
        assert (refused.reactions, len(model.calls)) == ([], calls)
        command = other.comment("/harden")
        eventually(lambda: ours(other, "summary"))
        assert "eyes" in command.reactions
        assert len(replies(other)) == 1

        github.wait_for_deliveries()
        assert {status for _, status in github.delivered} == {200, 202}
        assert server.logged("job failed") == []


def test_a_command_is_acknowledged_while_a_review_runs_and_a_kill_loses_nothing(github, model, script, repo, tmp_path):
    usual_findings(script)
    never = threading.Event()
    script.answers("security", Held({"findings": []}, never))
    with Server(github, model, tmp_path) as server:
        github.deliver_to(server.webhook)
        pull = repo.open_pull({PATH: PLAN})
        eventually(lambda: only_one_call_is_left(model))
        command = pull.comment("/harden review")
        eventually(lambda: command.reactions)
        assert ours(pull, "summary") == []

        server.kill()
        server.start()
        eventually(lambda: len(server.logged("looked")) == 2)

    assert check(pull).conclusion == "neutral"
    assert (len(ours(pull, "summary")), len(pull.reviews), len(pull.review_comments)) == (1, 1, 3)
    asked = [critic for call in model.calls for critic in critics_of(call)]
    assert {critic for critic in asked if asked.count(critic) > 1} == set(critics_of(calls_to(model, "security")[0]))


def test_the_receiver_refuses_what_it_cannot_trust_or_hold(github, model, repo, tmp_path):
    repo.open_pull({PATH: PLAN})
    [delivery] = github.take_deliveries()
    with Server(github, model, tmp_path) as server, httpx.Client() as client:
        assert client.post(server.webhook, content=delivery.body + b" ", headers=delivery.headers).status_code == 401
        assert client.post(server.webhook, content=b" " * (25 * 2**20 + 1), headers=delivery.headers).status_code == 413
        assert client.get(server.webhook.replace("webhook", "healthz")).status_code == 200
        server.process.terminate()
        server.process.wait(timeout=60)
    assert {read.path for read in github.reads} <= {"/app/hook/deliveries"}


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"GITHUB_WEBHOOK_SECRET": ""}, "cannot start without GITHUB_WEBHOOK_SECRET"),
        ({"GITHUB_PRIVATE_KEY": "not a key"}, "not the PEM file"),
    ],
)
def test_it_refuses_to_start_half_configured(github, model, tmp_path, setting, message):
    command = [sys.executable, "-m", "planharden", "serve", "--port", "0"]
    environment = app_environment(github, model, tmp_path, **setting)
    result = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


def test_ten_pushes_in_a_burst_give_one_review_of_the_last(github, model, script, repo, tmp_path):
    pull = repo.open_pull({PATH: PLAN})
    github.take_deliveries()
    for n in range(10):
        pull.push({PATH: f"{PLAN}- Item {n}.\n"})
    with Server(github, model, tmp_path, PLANHARDEN_DEBOUNCE_SECONDS="2") as server:
        assert {server.deliver(delivery) for delivery in github.take_deliveries()} == {202}
        eventually(lambda: finished(pull))
    assert [run.head_sha for run in pull.check_runs] == [pull.head]
    assert len(calls_to(model, "security")) == 1
