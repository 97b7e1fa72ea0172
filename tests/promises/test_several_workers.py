"""Several server processes on one Postgres."""

import contextlib
import signal
import threading

import psycopg
import pytest

from tests.fakes.model import Held
from tests.harness.app import check, shown, sticky
from tests.harness.plans import PATH, PLAN, usual_findings
from tests.harness.script import calls_to, critics_of, only_one_call_is_left
from tests.harness.server import Server, eventually, finished

CLEAN = (1, 1, 3, "Needs work: 2 blocking, 1 to consider")


@pytest.fixture
def start(github, model, script, postgres, tmp_path_factory):
    """Each has a data folder of its own, as on a machine of its own."""
    with contextlib.ExitStack() as stack:
        yield lambda **more: stack.enter_context(
            Server(github, model, tmp_path_factory.mktemp("worker"), DATABASE_URL=postgres.url, **more)
        )


def hold_security(script, times=1):
    release = threading.Event()
    script.answers("security", *[Held(script.answer(["security"]), release)] * times)
    return release


def security_calls(model):
    return len(calls_to(model, "security"))


def test_two_workers_share_the_work_and_both_hear_every_event(start, github, model, script, repo):
    usual_findings(script)
    release = hold_security(script, times=22)
    workers = [start(), start()]
    pulls = [repo.open_pull({PATH: f"{PLAN}- Item {n}.\n"}) for n in range(22)]
    opened = github.take_deliveries()
    assert {workers[0].deliver(delivery) for delivery in opened} == {202}
    # One worker runs twenty at most.
    eventually(lambda: security_calls(model) == 22, seconds=120)
    assert {workers[1].deliver(delivery) for delivery in opened[:4]} == {202}
    release.set()
    eventually(lambda: sum(len(worker.logged("looked")) for worker in workers) == 26, seconds=120)
    assert ({shown(pull) for pull in pulls}, security_calls(model)) == ({CLEAN}, 22)


def test_a_dead_workers_job_is_taken_over(start, github, model, script, repo):
    usual_findings(script)
    hold_security(script)
    first, pull = start(PLANHARDEN_LEASE_SECONDS=6), repo.open_pull({PATH: PLAN})
    first.deliver(*github.take_deliveries())
    eventually(lambda: only_one_call_is_left(model))
    second = start(PLANHARDEN_LEASE_SECONDS=6)
    assert second.logged("took over jobs") == []
    first.kill()
    eventually(lambda: finished(pull))
    asked = [critic for call in model.calls for critic in critics_of(call)]
    held = set(critics_of(calls_to(model, "security")[0]))
    assert (shown(pull), {critic for critic in asked if asked.count(critic) > 1}) == (CLEAN, held)


def test_a_worker_that_is_stopped_gives_up_its_lease(start, postgres):
    worker = start()
    worker.process.terminate()
    worker.process.wait(timeout=60)
    with psycopg.connect(postgres.url) as database:
        assert database.execute("SELECT expires_at <= now() FROM workers").fetchall() == [(True,)]
    assert worker.logged("chore failed") == []


def test_a_frozen_worker_that_wakes_writes_nothing(start, github, model, script, repo):
    usual_findings(script)
    release = hold_security(script)
    first, pull = start(PLANHARDEN_LEASE_SECONDS=6), repo.open_pull({PATH: PLAN})
    first.deliver(*github.take_deliveries())
    eventually(lambda: only_one_call_is_left(model))
    first.process.send_signal(signal.SIGSTOP)
    start(PLANHARDEN_LEASE_SECONDS=6)
    eventually(lambda: finished(pull))
    writes = len(github.writes)
    first.process.send_signal(signal.SIGCONT)
    release.set()
    eventually(lambda: first.logged("try failed") or first.logged("looked"))
    assert (shown(pull), len(github.writes)) == (CLEAN, writes)


def test_a_small_installation_does_not_wait_behind_a_backlog(start, github, repo):
    worker = start(ANTHROPIC_API_KEY="")
    small = github.create_repo("small/shop", files={"README.md": "# Shop\n"}, installation=2)
    for _ in range(200):
        repo.open_issue(PLAN, labels=["harden"])
    small.open_issue(PLAN, labels=["harden"])
    # While the fake is locked, the first jobs cannot end, so all the rest queue up.
    with github.lock:
        for delivery in github.take_deliveries():
            worker.deliver(delivery)
    eventually(lambda: "small/shop" in [entry["repository"] for entry in worker.logged("looked")], seconds=120)
    assert [entry["repository"] for entry in worker.logged("looked")].index("small/shop") < 60


def test_the_daily_budget_holds_across_workers(start, github, model, repo):
    workers = [start(PLANHARDEN_DAILY_BUDGET_USD=0.2), start(PLANHARDEN_DAILY_BUDGET_USD=0.2)]
    release = threading.Event()
    model.respond = lambda call, answer=model.respond: Held(answer(call), release) if critics_of(call) else answer(call)
    pulls = [repo.open_pull({PATH: f"{PLAN}- Item {n}.\n"}) for n in range(10)]
    for n, delivery in enumerate(github.take_deliveries()):
        workers[n % 2].deliver(delivery)
    # A critic's call reserves three cents or more, so six at most can be under way.
    eventually(lambda: sum(map(finished, pulls)) >= 4)
    assert 1 <= sum(bool(critics_of(call)) for call in model.calls) <= 6
    refused = next(filter(finished, pulls))
    assert (check(refused).conclusion, "resets at 00:00 UTC" in sticky(refused)) == ("neutral", True)
    release.set()
