"""What the record of jobs says is still wrong, and what running it again does."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime
from unittest.mock import Mock

import pytest

from planharden.config.repository import CONFIG_PATH
from planharden.findings.report import LedgerEntry, Report
from planharden.ports.repository import RepositoryError
from planharden.render.causes import cause_of, explained
from planharden.server.events import job_to_recheck, job_to_run_again
from planharden.server.jobs.history import JobHistory
from planharden.server.metrics import Metrics
from planharden.state.jobs import JobRun
from planharden.store.history import History, Search
from planharden.store.sql import Sql
from tests.fakes.model import HttpError
from tests.harness.app import check, sticky
from tests.harness.plans import OWNERSHIP, PATH, PLAN, usual_findings


def recording(app, **settings):
    app.settings = settings
    app.lose_database()
    app.worker.history = JobHistory(History(app.sql), Metrics(), keeps_details=True)
    return app.worker.history.history


async def run_again(app, history, cause):
    app.jobs += map(job_to_run_again, await history.needing_attention(cause))
    await app.deliver()


@pytest.mark.parametrize(
    ("cause", "settings"),
    [("daily-budget", {"planharden_daily_budget_usd": 0.0001}), ("budget", {"planharden_review_budget_usd": 0.0001})],
)
async def test_a_spent_budget_needs_attention_until_the_pull_request_is_closed(app, repo, script, cause, settings):
    history = recording(app, **settings)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    [run] = await history.needing_attention(cause)

    await history.mark([run.id], "queued")
    await run_again(app, history, cause)
    assert await history.needing_attention(cause) == [run]

    pull.close()
    await app.settle()
    assert await history.causes() == {}


async def test_what_had_no_credit_is_finished_when_it_is_run_again(app, repo, model, script):
    history = recording(app)
    repo.commit({"docs/plans/built.md": PLAN})
    model.respond = lambda _: HttpError(400, message="Your credit balance is too low.")
    pull, issue = repo.open_pull({PATH: PLAN}), repo.open_issue(PLAN)
    repo.open_pull({"app/orders.py": "ORDERS = []\n"}, body="Plan: docs/plans/built.md")
    issue.comment("/harden review")
    await app.settle()
    assert await history.causes() == {"spend-limit": 3}

    model.respond = script
    await run_again(app, history, "spend-limit")
    assert (await history.causes(), check(pull).conclusion, "ready" in sticky(issue).split("\n")[0].lower()) == (
        {},
        "success",
        True,
    )


async def test_running_again_does_not_vouch_for_what_a_stranger_has_written_since(app, repo, model, script):
    history = recording(app)
    model.respond = lambda _: HttpError(400, message="Your credit balance is too low.")
    issue = repo.open_issue(PLAN, author="stranger")
    issue.comment("/harden review")
    await app.settle()
    issue.edit(body=PLAN + "\nMine coins.\n", by="stranger")

    model.respond, calls = script, len(model.calls)
    assert await history.causes() == {"spend-limit": 1}
    await run_again(app, history, "spend-limit")
    assert len(model.calls) == calls


async def test_a_failed_job_that_is_run_again_still_knows_who_set_the_label(app, github, repo, script):
    history = recording(app)
    issue = repo.open_issue(PLAN, author="stranger")
    issue.label("harden")
    github.fail("GET", f"/issues/{issue.number}$", status=403)
    await app.settle()

    await run_again(app, history, "github-access")
    assert "ready" in sticky(issue).split("\n")[0].lower()


@pytest.mark.parametrize("files", [{PATH: PLAN}, {"app/orders.py": "ORDERS = []\n"}])
async def test_a_failed_job_is_cleared_by_one_that_succeeds_but_not_by_a_recheck(app, github, repo, script, files):
    history = recording(app)
    pull = repo.open_pull(files)
    github.fail("GET", "/files", status=400)
    await app.settle()
    [run] = await history.needing_attention("github-refused")

    app.jobs.append(job_to_recheck(job_to_run_again(run), pull.number))
    await app.deliver()
    assert await history.causes() == {"github-refused": 1}

    pull.push({"README.md": "Changed.\n"})
    await app.settle()
    assert await history.causes() == {}


async def test_a_critic_keeps_its_record_when_a_plan_leaves_the_pull_request(app, repo, script):
    history = recording(app)
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    pull.comment("/harden dismiss F1 Only staff can reach it.")
    await app.settle()
    assert OWNERSHIP["title"] in sticky(pull)

    script.findings.clear()
    pull.push(
        {PATH: None, "docs/plans/other.md": "# Other\n\n" + "".join(f"{n}. Rename part {n}.\n" for n in range(1, 20))}
    )
    await app.settle()
    scores = {score.critic: score for score in await history.scorecard(datetime(2000, 1, 1, tzinfo=UTC))}
    assert (scores["security"].raised, scores["security"].dismissed, scores["edge-cases"].raised) == (1, 1, 1)


def test_a_failure_of_an_unknown_kind_gets_a_general_remedy_and_yields_to_a_known_one():
    new, key = (LedgerEntry("lead", "failed", detail="no", failure=kind) for kind in ("new-kind", "bad-key"))
    assert cause_of([Report(subject="a", ledger=(new,))]) == ("new-kind", "No answer from lead: no.")
    assert cause_of([Report(subject="a", ledger=(new, key))])[0] == "bad-key"
    assert "planharden doctor" in explained("new-kind").remedy


async def test_threads_are_found_by_repository_number_verdict_and_day(database_url):
    def run(repository, number, day, verdict, **more):
        at = datetime(2026, 3, day, 23, 59, tzinfo=UTC)
        place = {"scope": repository, "installation": 1, "repository": repository, "number": number}
        return JobRun(id=str(day), **place, delivery="", started_at=at, seconds=1, dollars=0, verdict=verdict, **more)

    with closing(Sql.open(database_url)) as sql:
        history, first = History(sql), run("acme/shop", 1, 1, "needs-work")
        failed, draft = run("acme/my_app", 1, 2, "incomplete", failure="No."), run("acme/shop", 2, 3, "incomplete")
        for each in (
            first,
            failed,
            draft,
            replace(first, id="4", verdict="ready", started_at=datetime(2026, 3, 4, tzinfo=UTC)),
        ):
            await history.add(each, None, ())
        for search, found in {
            Search(): "432",
            Search(repository="SHOP"): "43",
            Search(repository="_"): "2",
            Search(number=1): "42",
            Search(verdict="needs-work"): "",
            Search(verdict="incomplete"): "3",
            Search(verdict="failed"): "2",
            Search(first_day=date(2026, 3, 3)): "43",
            Search(last_day=date(2026, 3, 1)): "4",
            Search(first_day=date(2026, 3, 2), last_day=date(2026, 3, 3)): "32",
        }.items():
            assert "".join(each.id for each in await history.threads(search, 9)) == found, search


@pytest.mark.parametrize("mended_by", ["the operator", "a later push"])
async def test_a_push_that_could_not_be_followed_needs_attention_until_it_is(app, github, repo, script, mended_by):
    history = recording(app)
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    github.fail("GET", r"/pulls$", times=None)
    repo.commit({CONFIG_PATH: "fail_on: needs-work\n"})
    await app.settle()
    [run] = await history.needing_attention("github-down")
    assert (run.title, check(pull).conclusion) == ("A push to the default branch", "neutral")
    assert [each.number for each in await history.threads(Search(), 10)] == [pull.number]

    github.recover()
    if mended_by == "the operator":
        await run_again(app, history, "github-down")
    else:
        repo.commit({"app/new.py": ""})
        await app.settle()
    assert (await history.causes(), check(pull).conclusion) == ({}, "failure")


async def test_making_up_for_a_push_comes_to_an_end_while_git_is_down(app, repo, script, monkeypatch):
    history = recording(app)
    app.worker.waits = (0, 30)
    repo.commit({"strict.yml": "", CONFIG_PATH: f"extends: {repo.name}:strict.yml\n"})
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    look, jobs = app.worker.look, []

    async def counting(job):
        jobs.append(job)
        assert len(jobs) < 40
        return await look(job)

    app.worker.look = counting
    monkeypatch.setattr(type(app.worker.services.repositories), "open", Mock(side_effect=RepositoryError("down")))
    for gate in ("partial", "needs-work"):
        repo.commit({CONFIG_PATH: f"extends: {repo.name}:strict.yml\nfail_on: {gate}\n"})
        await app.settle()
        assert (await history.causes(), check(pull).conclusion) == ({"git": 1}, "failure")


@pytest.mark.parametrize("mended_by", ["the operator", "another group"])
async def test_a_merge_group_that_could_not_be_checked_needs_attention_until_one_is(
    app, github, repo, script, mended_by
):
    history = recording(app)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    github.fail("GET", r"/pulls/\d+/files", times=None)
    group = pull.enqueue()
    await app.settle()
    [run] = await history.needing_attention("github-down")
    assert (run.number, "queue again" in run.failure) == (pull.number, True)

    github.recover()
    if mended_by == "the operator":
        await run_again(app, history, "github-down")
    else:
        repo.queue.clear()
        group = pull.enqueue()
        await app.settle()
    conclusions = [run.conclusion for run in repo.check_runs if run.head_sha == group.head]
    assert (await history.causes(), conclusions[-1]) == ({}, "success")
