"""The server is stopped, or what it stands on fails."""

import resource
import subprocess
import sys
import threading

import httpx
import pytest

from tests.fakes.model import Held
from tests.harness.app import check, shown
from tests.harness.plans import PATH, PLAN, usual_findings
from tests.harness.script import calls_to, only_one_call_is_left
from tests.harness.server import Server, eventually, finished

CLEAN = (1, 1, 3, "Needs work: 2 blocking, 1 to consider")


@pytest.fixture
def release(script):
    """The security critic answers once this is set."""
    usual_findings(script)
    event = threading.Event()
    script.answers("security", Held(script.answer(["security"]), event))
    return event


def deliver(server, github):
    return [server.deliver(delivery) for delivery in github.take_deliveries()]


def test_a_kill_straight_after_the_acknowledgement_loses_nothing(github, model, script, repo, tmp_path):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    with Server(github, model, tmp_path) as server:
        assert deliver(server, github) == [202]
        server.kill()
        server.start()
        eventually(lambda: finished(pull))
    assert shown(pull) == CLEAN


def test_sigterm_lets_the_running_review_finish(github, model, release, repo, tmp_path):
    pull = repo.open_pull({PATH: PLAN})
    with Server(github, model, tmp_path) as server:
        deliver(server, github)
        eventually(lambda: only_one_call_is_left(model))
        server.process.terminate()
        eventually(lambda: server.logged("draining"))
        release.set()
        server.process.wait(timeout=60)
    assert shown(pull) == CLEAN


def test_deliveries_that_failed_while_it_was_down_are_asked_for(github, model, script, repo, tmp_path):
    usual_findings(script)
    with Server(github, model, tmp_path) as server:
        github.deliver_to(server.webhook)
        server.kill()
        pull = repo.open_pull({PATH: PLAN})
        repo.open_issue("Nothing to do with plans.")
        github.wait_for_deliveries()
        assert {status for _, status in github.delivered} == {0}
        server.start()
        eventually(lambda: finished(pull))
        assert len(server.logged("asked again")) == 1
    assert shown(pull) == CLEAN


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Only Linux can limit another process's files.")
def test_a_full_disk_is_answered_503_and_stalls_no_review(github, model, release, repo, tmp_path):
    def limit_files(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    running = repo.open_pull({PATH: PLAN})
    with Server(github, model, tmp_path, PLANHARDEN_LEASE_SECONDS=2) as server:
        deliver(server, github)
        eventually(lambda: only_one_call_is_left(model))
        limit_files(0)
        refused = repo.open_pull({PATH: PLAN})
        [delivery] = [each for each in github.take_deliveries() if each.action == "opened"]
        assert server.deliver(delivery) == 503
        reads = len(github.reads)
        release.set()
        eventually(lambda: any(call.ended for call in calls_to(model, "security")))
        eventually(lambda: len(github.reads) > reads)
        limit_files(resource.RLIM_INFINITY)
        assert server.deliver(delivery) == 202
        eventually(lambda: finished(running) and finished(refused))
    assert (shown(running), shown(refused)) == (CLEAN, CLEAN)


def test_postgres_down_is_answered_503_and_stalls_no_review(github, model, release, repo, postgres, tmp_path):
    running = repo.open_pull({PATH: PLAN})
    with Server(github, model, tmp_path, DATABASE_URL=postgres.url) as server:
        deliver(server, github)
        eventually(lambda: only_one_call_is_left(model))
        postgres.stop()
        release.set()
        refused = repo.open_pull({PATH: PLAN})
        [delivery] = [each for each in github.take_deliveries() if each.action == "opened"]
        assert (server.deliver(delivery), httpx.get(f"{server.url}/readyz").status_code) == (503, 503)
        postgres.start()
        eventually(lambda: httpx.get(f"{server.url}/readyz").status_code == 200)
        eventually(lambda: server.deliver(delivery) == 202)
        eventually(lambda: finished(running) and finished(refused))
        assert postgres.password not in server.log_path.read_text()
    assert (shown(running), shown(refused)) == (CLEAN, CLEAN)


def test_a_long_rate_limit_holds_no_other_installation_up(github, model, script, repo, tmp_path):
    github.fail("GET", "/acme/shop/", status=403, times=None, headers={"retry-after": "3000"})
    other = github.create_repo("other/shop", files={"README.md": "# Shop\n"}, installation=2)
    with Server(github, model, tmp_path) as server:
        for _ in range(22):
            repo.open_pull({PATH: PLAN})
        deliver(server, github)
        eventually(lambda: len(server.logged("try failed")) == 22)
        pull = other.open_pull({PATH: PLAN})
        deliver(server, github)
        eventually(lambda: finished(pull))
        assert (check(pull).conclusion, server.logged("job failed")) == ("success", [])


def test_a_second_server_on_one_sqlite_folder_is_refused(github, model, tmp_path):
    with Server(github, model, tmp_path) as server:
        command = [sys.executable, "-m", "planharden", "serve", "--port", "0"]
        second = subprocess.run(command, env=server.environment, capture_output=True, text=True, timeout=60)
    assert (second.returncode, "set DATABASE_URL to Postgres" in second.stderr) == (2, True)
