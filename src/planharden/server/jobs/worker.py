"""What a job does. It is one idempotent step, so trying again means starting from the top.

No exception leaves a job: the queue would store it, and it may hold a token.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import structlog

from planharden import limits
from planharden.errors import LeaseLostError, StoreError
from planharden.github.access import App
from planharden.model.job_limits import JobLimits
from planharden.ports.github import CheckState, GitHub, GitHubError, NotInstalledError
from planharden.ports.repository import RepositoryError
from planharden.review.services import Services
from planharden.server.events import (
    Job,
    Push,
    Recheck,
    Removal,
    Review,
    SuiteRerun,
    job_for_map,
    job_for_pull,
    job_to_recheck,
    job_to_rerun,
    place_of_comment,
    task_of,
)
from planharden.server.jobs import pushes
from planharden.server.jobs.history import JobHistory
from planharden.server.jobs.lease import Lease
from planharden.store.housekeeping import Housekeeping
from planharden.threads import update
from planharden.threads.commands import pending
from planharden.threads.merge_queue import MergeGroup, abandon_group, check_group

log = structlog.get_logger()
T = TypeVar("T")
Guard = Callable[[], None]

# A job whose `tries` is this or more only says that it failed.
GIVEN_UP = 100
_WAITS = (0.5, 2, 10, 30, 120, 600)
# A longer wait is spent in the queue, where it holds no slot.
_LONGEST_SLEEP = 10
_HOUR = 3600
# For how many hours a job is tried again while GitHub cannot even be told of its failure.
_HOURS_OF_OUTAGE = 24
_CONTINUATIONS = 3
_CRASHING = "The process died each time that it ran this job."
_GROUP_FAILED = "Its merge group could not be checked, and it may have to be added to the queue again."


@dataclass(frozen=True)
class _Failure:
    reason: str
    # One of the codes in render/causes.py.
    cause: str
    transient: bool = False
    wait: float = 0
    uninstalled: bool = False


@dataclass
class Worker:
    app: App
    services: Services
    housekeeping: Housekeeping
    debounce: float
    # None where no other worker shares the database.
    lease: Lease | None = None
    waits: Sequence[float] = _WAITS
    job_seconds: float = limits.JOB_SECONDS
    # A write that got no clear answer may still land, so the thread is not read again at once.
    settling_seconds: float = _LONGEST_SLEEP
    history: JobHistory | None = None

    async def acknowledge(self, job: Job) -> list[Job]:
        """Gives the job that is to follow. In doubt that is a look, which asks for permission itself."""
        comment, place, stops = job["comment"], place_of_comment(job), self.services.interruptions
        result, tries = await self._persist(
            job, job.get("tries", 0), self._guard(), lambda github: pending.acknowledge(github, stops, comment, place)
        )
        if isinstance(result, _Failure) and (again := self._again(job, result, tries)):
            return again
        return [{**job, "acknowledged": True, "tries": 0, "wait": 0}] if result else []

    async def look(self, job: Job) -> list[Job]:
        """Gives the jobs that are to follow."""
        match task_of(job, self.debounce):
            case Removal(repositories):
                return await self._forget(job, repositories)
            case Push():
                return await self._after_a_push(job)
            case SuiteRerun(head):
                return await self._rerun_suite(job, head)
            case MergeGroup() as group:
                return await self._check_group(job, group)
            case Review() as review:
                return await self._review(job, review)

    async def _review(self, job: Job, review: Review) -> list[Job]:
        job_limits = self._limits(job)
        services, may_continue = self.services.within(job_limits), review.continues < _CONTINUATIONS
        request = replace(review.request, may_continue=may_continue)
        updated, tries = await self._unless_given_up(
            job, job_limits, lambda github: update.update_thread(github, services, request)
        )
        if isinstance(updated, _Failure):
            return await self._after({**job, "spent": job_limits.spent}, review, updated, tries, job_limits)
        summary = updated.summary
        if self.history:
            await self.history.reviewed(job, updated, job_limits)
        verdict = summary.verdict if summary.reports else "no plan"
        log.info("looked", verdict=verdict, seconds=round(time.monotonic() - job_limits.began, 2))
        if updated.unfinished:
            return [{**job, "continues": review.continues + 1, "spent": job_limits.spent, "wait": 0, "tries": 0}]
        if review.passed_on:
            return []
        rechecks = [job_to_recheck(job, number) for number in updated.others]
        rechecks += [job_for_pull(job, number) for number in updated.awaited]
        return [job_for_map(job, updated.map), *rechecks] if updated.map else rechecks

    async def _after_a_push(self, job: Job) -> list[Job]:
        async def following(github: GitHub) -> list[Job]:
            missed = await self.history.unmended(job) if self.history and not job.get("passed_on") else None
            # A push whose job failed may have changed anything.
            whole: Job = {**job, "reconfigured": "critics", "shared": "critics"} if missed else job
            jobs = await pushes.jobs_after(whole, github, self.app, self.services, self.housekeeping)
            if self.history and missed:
                await self.history.mended(missed)
            return jobs

        job_limits = self._limits(job)
        jobs, tries = await self._unless_given_up(job, job_limits, following)
        if not isinstance(jobs, _Failure):
            log.info("pushed", affected=len(jobs))
            return jobs
        if not (again := self._again(job, jobs, tries)):
            await self._given_up(job, jobs, job_limits)
        return again

    async def _rerun_suite(self, job: Job, head: str) -> list[Job]:
        """Each of our runs names the pull request that opened it. A merge queue's names 0."""
        runs, tries = await self._unless_given_up(job, self._limits(job), lambda github: github.check_runs(head))
        if isinstance(runs, _Failure):
            return self._again(job, runs, tries)
        numbers = {int(run.opened_for) for run in runs if run.opened_for.isdecimal()} - {0}
        return [job_to_rerun(job, number) for number in sorted(numbers)]

    async def _check_group(self, job: Job, group: MergeGroup) -> list[Job]:
        # The operator finds it under its last pull request.
        listed: Job = {**job, "number": group.last_pull}
        job_limits = self._limits(job)

        async def checking(github: GitHub) -> CheckState:
            verdict = await check_group(github, self.services.within(job_limits), group)
            if self.history and (missed := await self.history.unmended(listed)):
                await self.history.mended(missed)
            return verdict

        verdict, tries = await self._unless_given_up(job, job_limits, checking)
        if not isinstance(verdict, _Failure):
            log.info("checked a merge group", conclusion=verdict.conclusion)
            return []
        if again := self._again(job, verdict, tries):
            return again
        await self._persist(job, 0, job_limits.guard, lambda github: abandon_group(github, group))
        await self._given_up(listed, replace(verdict, reason=f"{_GROUP_FAILED} {verdict.reason}"), job_limits)
        return []

    async def _given_up(self, job: Job, failure: _Failure, job_limits: JobLimits) -> None:
        if self.history and (job["number"] or job.get("pushed")) and not failure.uninstalled:
            await self.history.failed(job, failure.cause, failure.reason, job_limits, for_good=True)
        log.error("job failed", reason=failure.reason)

    def _limits(self, job: Job) -> JobLimits:
        return JobLimits(job["installation"], time.monotonic() + self.job_seconds, job.get("spent", 0), self._guard())

    async def _unless_given_up(
        self, job: Job, job_limits: JobLimits, work: Callable[[GitHub], Awaitable[T]]
    ) -> tuple[T | _Failure, int]:
        if (tries := job.get("tries", 0)) >= GIVEN_UP:
            return _Failure(_CRASHING, "crash"), tries
        return await self._persist(job, tries, job_limits.guard, work)

    def _guard(self) -> Guard:
        return self.lease.guard() if self.lease else lambda: None

    def _again(self, job: Job, failure: _Failure, tries: int) -> list[Job]:
        if not failure.transient or tries > len(self.waits):
            return []
        return [{**job, "tries": tries, "wait": max(failure.wait, self.waits[tries - 1])}]

    async def _after(self, job: Job, review: Review, failure: _Failure, tries: int, job_limits: JobLimits) -> list[Job]:
        if failure.uninstalled:
            return await self._forget(job, [job["repository_id"]])
        again = self._again(job, failure, tries)
        if self.history:
            await self.history.failed(job, failure.cause, failure.reason, job_limits, for_good=not again)
        if again or isinstance(review, Recheck):
            return again
        told, _ = await self._persist(
            job, 0, job_limits.guard, lambda github: update.abandon(github, self.services, review.comment)
        )
        log.error("job failed", reason=failure.reason)
        hours = tries - (GIVEN_UP if tries >= GIVEN_UP else len(self.waits))
        if isinstance(told, _Failure) and told.transient and hours < _HOURS_OF_OUTAGE:
            return [{**job, "tries": tries + 1 if tries >= GIVEN_UP else tries, "wait": _HOUR}]
        return []

    async def _persist(
        self, job: Job, tries: int, guard: Guard, work: Callable[[GitHub], Awaitable[T]]
    ) -> tuple[T | _Failure, int]:
        """Tries again for as long as the waits are short. Also gives the number of tries that have failed."""
        _name_in_log(job)
        where = job["installation"], job["repository_id"], job["repository"], job["number"], job["is_pull"]
        note_heir = partial(pushes.note_heir, self.housekeeping, job["repository_id"])
        while True:
            try:
                async with self.app.thread(*where, guard, note_heir) as github:
                    await self._note_repository(job["installation"], job["repository_id"])
                    return await work(github), tries
            except Exception as error:  # noqa: BLE001 - logged, and given back as a value
                failure, tries = _as_failure(error, self.settling_seconds), tries + 1
            again = self._again(job, failure, tries)
            if not again or again[0]["wait"] > _LONGEST_SLEEP:
                return failure, tries
            await asyncio.sleep(again[0]["wait"])

    async def _note_repository(self, installation: int, repository: int) -> None:
        """A job may be one of an earlier installation, whose token is still at hand."""
        known = await self.housekeeping.installation_of(repository)
        if known is None or (known != installation and await self.app.is_installed(installation, repository)):
            await self.housekeeping.note_repository(installation, repository)

    async def _forget(self, job: Job, repositories: list[int]) -> list[Job]:
        """GitHub is asked first, since the event may be an old one and the App installed again."""
        _name_in_log(job)
        installation = job["installation"]
        try:
            for repository in repositories or await self.housekeeping.repositories_of(installation):
                if not await self.app.is_installed(installation, repository):
                    await self.housekeeping.forget(installation, repository)
        except Exception as error:  # noqa: BLE001 - logged, and tried again
            _as_failure(error)
            tries = job.get("tries", 0) + 1
            again: Job = {**job, "removed": repositories, "tries": tries, "wait": _HOUR}
            return [again] if tries <= _HOURS_OF_OUTAGE else []
        log.info("uninstalled", installation=installation)
        return []


def _name_in_log(job: Job) -> None:
    structlog.contextvars.bind_contextvars(delivery=job["delivery"], repository=job["repository"], number=job["number"])


def _cause_of(error: GitHubError) -> str:
    if error.transient:
        return "github-limit" if error.status in (403, 429) else "github-down"
    return "github-access" if error.status in (401, 403) else "github-refused"


def _as_failure(error: Exception, settling: float = 0) -> _Failure:
    match error:
        case NotInstalledError():
            return _Failure(str(error), "github-access", uninstalled=True)
        case GitHubError():
            least = 0 if 400 <= error.status < 500 else settling
            failure = _Failure(str(error), _cause_of(error), error.transient, min(max(error.wait, least), 2 * _HOUR))
        case StoreError() | RepositoryError():
            failure = _Failure(str(error), "database" if isinstance(error, StoreError) else "git", transient=True)
        case LeaseLostError():
            # Long enough to go back to the queue, which alone knows whose turn it is.
            failure = _Failure("The worker's lease had lapsed.", "database", transient=True, wait=_LONGEST_SLEEP + 1)
        case _:
            log.error("try failed", exc_info=error)
            return _Failure(f"{type(error).__name__}; the log has the traceback.", "internal")
    log.warning("try failed", reason=failure.reason)
    return failure
