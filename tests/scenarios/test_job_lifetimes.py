"""Jobs that run out of time, fail for long, or belong to an App that is gone."""

import asyncio
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

from sqlalchemy import select

from planharden.errors import LeaseLostError
from planharden.server.jobs.redelivery import redeliver_missed
from planharden.store import tables
from tests.fakes.github.webhooks import Attempt
from tests.fakes.model import Stall
from tests.harness.app import check, ours, shown, sticky
from tests.harness.plans import PATH, PLAN, usual_findings
from tests.harness.script import critics_of
from tests.harness.server import Server, eventually, finished


async def scopes(app):
    return {row.scope.split(":")[0] for table in tables.SCOPED for row in await app.sql.rows(select(table.c.scope))}


async def queued(app):
    for delivery in app.github.take_deliveries():
        await app.client.post("/webhook", content=delivery.body, headers=delivery.headers)
    jobs, app.jobs[:] = app.jobs[:], []
    return jobs


async def test_a_job_out_of_time_shows_what_it_has_and_the_next_does_the_rest(app, model, script, repo, monkeypatch):
    repo.commit({".github/planharden.yml": "concurrency: 1\n"})
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN}, author="stranger", fork=True)
    command = pull.comment("/harden review")
    job = (await queued(app))[-1]
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + 1000 * any(map(critics_of, model.calls)))
    monkeypatch.setattr("planharden.model.job_limits.time", clock)
    [rest] = await app.worker.look(job)
    assert ("time was up" in sticky(pull), check(pull).conclusion, command.reactions) == (True, "neutral", [])
    assert rest["spent"] > 0

    monkeypatch.undo()
    assert await app.worker.look(rest) == []
    asked = [critic for call in model.calls for critic in critics_of(call)]
    assert (len(asked), command.reactions) == (len(set(asked)), ["rocket"])
    assert ("time was up" in sticky(pull), len(pull.review_comments), len(ours(pull, "summary"))) == (False, 3, 1)


async def test_jobs_that_always_run_out_of_time_come_to_an_end(app, repo):
    app.worker.job_seconds = -1
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert ("incomplete" in sticky(pull), check(pull).conclusion, len(pull.comments)) == (True, "neutral", 1)


async def test_an_event_outlasts_hours_in_which_github_is_down(app, github, script, repo, monkeypatch):
    monkeypatch.setattr("planharden.github.api._WAITS", (0,))
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    github.fail("*", "", times=None)
    [job] = await queued(app)
    for _ in range(3):
        [job] = await app.worker.look(job)
        assert job["wait"] == 3600
    github._faults.clear()
    assert await app.worker.look(job) == []
    assert shown(pull) == (1, 1, 3, "Needs work: 2 blocking, 1 to consider")


async def test_a_job_is_dropped_after_a_day_of_outage(app, github, repo, monkeypatch):
    monkeypatch.setattr("planharden.github.api._WAITS", (0,))
    repo.open_pull({PATH: PLAN})
    github.fail("*", "", times=None)
    jobs, hours = await queued(app), 0
    while jobs := await app.worker.look(*jobs):
        hours += 1
        assert hours < 30
    assert hours == 23


def test_a_job_that_keeps_killing_the_process_only_says_that_it_failed(github, model, repo, tmp_path):
    model.respond = lambda call: Stall()
    pull = repo.open_pull({PATH: PLAN})
    with Server(github, model, tmp_path, PLANHARDEN_LEASE_SECONDS=2) as server:
        server.deliver(*github.take_deliveries())
        eventually(lambda: model.calls and pull.check_runs)
        server.kill()
        with closing(sqlite3.connect(tmp_path / "data/jobs.sqlite")) as jobs, jobs:
            jobs.execute("UPDATE workflow_status SET recovery_attempts = 11 WHERE name = 'look'")
        server.start()
        eventually(lambda: server.logged("job failed"))
    assert (check(pull).conclusion, "process died" in server.logged("job failed")[0]["reason"]) == ("neutral", True)


async def test_rerunning_all_checks_looks_again(app, repo):
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    pull.rerun_check(suite=True)
    assert [job["number"] for job in await queued(app)] == [pull.number]


async def test_uninstalling_deletes_that_installations_data_only(app, github, repo):
    second = github.create_repo("acme/blog", files={"README.md": "# Blog\n"})
    other = github.create_repo("other/shop", files={"README.md": "# Shop\n"}, installation=2)
    pulls = [each.open_pull({PATH: PLAN}) for each in (repo, second, other)]
    await app.settle()
    pulls[0].merge()
    await app.settle()
    second.leave_installation()
    await app.settle()
    assert await scopes(app) == {str(repo.id), str(other.id)}
    github.uninstall()
    await app.settle()
    assert await scopes(app) == {str(other.id)}


async def test_a_late_removal_event_deletes_nothing_once_the_app_is_back(app, github, repo):
    repo.open_pull({PATH: PLAN})
    await app.settle()
    repo.leave_installation()
    repo.installation = github.installation_id
    await app.settle()
    assert await scopes(app) == {str(repo.id)}


async def test_an_app_uninstalled_during_a_review_stops_and_keeps_nothing(app, github, model, repo):
    github.on("POST", "/comments$", github.uninstall)
    pull = repo.open_pull({PATH: PLAN})
    assert await app.worker.look(*await queued(app)) == []
    assert (pull.comments, await scopes(app)) == ([], set())
    assert any(map(critics_of, model.calls))


def test_uninstalling_empties_the_git_cache(github, model, script, repo, tmp_path):
    with Server(github, model, tmp_path, PLANHARDEN_LEASE_SECONDS=2) as server:
        github.deliver_to(server.webhook)
        pull = repo.open_pull({PATH: PLAN})
        eventually(lambda: finished(pull))
        assert len(list(tmp_path.glob("data/git/*.git"))) == 1
        github.uninstall()
        eventually(lambda: not list(tmp_path.glob("data/git/*.git")))


async def test_a_delivery_that_keeps_failing_is_asked_for_ever_less_often(app, github, repo):
    # The fake's own site answers 404, as a wrong webhook address would.
    github.deliver_to(f"{github.server_url}/wrong")
    repo.open_pull({PATH: PLAN})
    for _ in range(120):
        repo.open_issue("Nothing to do with plans.")
    start, notes, asked_at = time.time(), "", []
    for minute in (0, 1, 2, 3, 12, 13, 72, *range(400, 9000, 500)):
        github.wait_for_deliveries()
        before, notes = len(github.writes), await redeliver_missed(app.worker.app, notes, start + 60 * minute)
        asked_at += [minute] * (len(github.writes) - before)
    assert asked_at == [0, 2, 12, 72, 400, 1400, 2900]
    github.unknown.clear()


async def test_a_long_delivery_log_is_read_a_part_at_a_time(app, github, repo):
    repo.open_pull({PATH: PLAN})
    repo.open_issue("Nothing to do with plans.")
    missed, other = github.take_deliveries()
    log = [(missed, 0)] + [(other, 200)] * 2500
    github.webhooks.attempts += [Attempt(github.next_id(), *entry, time.time(), False) for entry in log]
    notes = await redeliver_missed(app.worker.app, "", time.time())
    assert (len(github.reads), github.outbox) == (20, [])
    await redeliver_missed(app.worker.app, notes, time.time())
    assert (len(github.reads), github.outbox) == (26, [missed])


def with_model(app, send, **policy):
    services, model = app.worker.services, SimpleNamespace(send=send, reply_format=app.claude.reply_format)
    return replace(
        app.worker,
        services=replace(services, model=model, policy=replace(services.policy, **policy)),
    )


async def test_a_job_that_starts_again_does_not_get_its_budget_again(app, github, model, repo):
    async def dear(request, started):
        reply = await app.claude.send(request, started)
        return replace(reply, usage=replace(reply.usage, dollars=0.06))

    repo.open_pull({f"docs/plans/{n}.md": f"{PLAN}- Item {n}.\n" for n in range(4)})
    calls = []
    github.on("POST", "/comments$", lambda: calls.append(len(model.calls)))
    github.fail("POST", "/comments$", times=3)
    await with_model(app, dear, review_budget=0.7).look(*await queued(app))
    assert (len(model.calls), 0 < calls[0] < 20) == (calls[0], True)


async def test_an_error_in_one_plan_leaves_no_call_running_to_be_paid_twice(app, github, repo):
    sent, failed = [], asyncio.Event()

    async def slow(request, started):
        sent.append(app.claude.reply_format.key(request))
        await failed.wait()
        await asyncio.sleep(0.2)
        return await app.claude.send(request, started)

    base = repo.commit({"docs/plans/old.md": PLAN + "- Old.\n"})
    repo.open_pull({PATH: PLAN, "docs/plans/old.md": PLAN + "- New.\n"})
    # The first read is of the head, and the second of the base.
    github.fail("GET", "/contents/docs/plans/old.md", status=429, headers={"retry-after": 4}, skip=1)
    asyncio.get_running_loop().call_later(5, failed.set)
    await with_model(app, slow).look((await queued(app))[-1])
    assert [r.query["ref"] for r in github.reads if r.status == 429] == [base]
    assert len(sent) == len(set(sent)) > 0


async def test_a_worker_that_has_lost_its_lease_stores_nothing_and_calls_nothing(app, repo, script):
    usual_findings(script)
    pull, lost, called_after = repo.open_pull({PATH: PLAN}), [], []

    def check_lease():
        if lost:
            raise LeaseLostError

    async def losing(request, started):
        called_after.extend(lost)
        reply = await app.claude.send(request, started)
        lost.extend([True] * (request.caller == "editor"))
        return reply

    worker = replace(with_model(app, losing), lease=SimpleNamespace(guard=lambda: check_lease))
    [again] = await worker.look(*await queued(app))
    assert ((await app.database.load(str(repo.id), pull.number)).reports, called_after, pull.comments) == ((), [], [])
    assert again["wait"] > 0


async def test_an_old_installations_job_deletes_nothing_of_the_new_ones(app, github, repo):
    repo.open_pull({PATH: PLAN})
    [old] = await queued(app)
    await app.worker.look(old)
    github.uninstall()
    github.installations.add(2)
    repo.installation = 2
    await app.worker.look(old | {"installation": 2})
    await app.worker.look(old)
    await app.settle()
    assert await scopes(app) == {str(repo.id)}


async def test_a_stop_that_meets_a_rate_limit_is_acknowledged_after_it(app, github, repo):
    command = repo.open_pull({PATH: PLAN}).comment("/harden stop")
    github.fail("GET", "/comments$", status=403, headers={"retry-after": 60})
    [again] = await app.worker.acknowledge((await queued(app))[-1])
    [look] = await app.worker.acknowledge(again)
    assert (again["wait"], look["wait"], look["acknowledged"], command.reactions) == (60, 0, True, ["eyes"])
