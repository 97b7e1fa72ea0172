"""Jobs that run out of time, fail for long, or belong to an App that is gone."""

import time
from types import SimpleNamespace

from sqlalchemy import select

from planharden.server.catch_up import catch_up
from planharden.server.worker import GIVEN_UP
from planharden.store import tables
from tests.harness.app import check, ours, replies, shown, sticky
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
    monkeypatch.setattr("planharden.flows.allowance.time", clock)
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
    assert shown(pull) == (1, 1, 3, "Needs work: 3 open, 3 new, 0 fixed")


async def test_a_job_is_dropped_after_a_day_of_outage(app, github, repo, monkeypatch):
    monkeypatch.setattr("planharden.github.api._WAITS", (0,))
    repo.open_pull({PATH: PLAN})
    github.fail("*", "", times=None)
    jobs, hours = await queued(app), 0
    while jobs := await app.worker.look(*jobs):
        hours += 1
        assert hours < 30
    assert hours == 23


async def test_a_job_that_keeps_killing_the_process_only_says_that_it_failed(app, model, repo):
    pull = repo.open_pull({PATH: PLAN})
    pull.comment("/harden")
    assert await app.worker.look((await queued(app))[-1] | {"tries": GIVEN_UP}) == []
    assert (len(replies(pull)), model.calls) == (1, [])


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


async def test_an_app_uninstalled_during_a_review_stops_and_keeps_nothing(app, github, repo):
    github.on("POST", "/comments$", github.uninstall)
    pull = repo.open_pull({PATH: PLAN})
    assert await app.worker.look(*await queued(app)) == []
    assert (pull.comments, await scopes(app)) == ([], set())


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
        before, notes = len(github.writes), await catch_up(app.worker.app, notes, start + 60 * minute)
        asked_at += [minute] * (len(github.writes) - before)
    assert asked_at == [0, 2, 12, 72, 400, 1400, 2900]
    github.unknown.clear()
