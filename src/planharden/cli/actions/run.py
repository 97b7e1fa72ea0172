"""`planharden review --post` in a GitHub Actions job: what the App's worker does, for one event."""

import asyncio
import signal
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from planharden import wiring
from planharden.cli.actions.event import Event, read_event
from planharden.cli.actions.output import set_output
from planharden.cli.context import CliContext, open_context
from planharden.cli.output import notify
from planharden.errors import InputError, StoreError
from planharden.findings.report import NotReviewed
from planharden.ports.github import GitHub, GitHubError
from planharden.ports.model import Progress
from planharden.reading.snapshot import read_config
from planharden.render.check_run import check_state
from planharden.render.summary import Summary
from planharden.server.events import Job, job_for_map, job_for_pull, request_for
from planharden.settings import ActionsJob
from planharden.threads import stateless, update
from planharden.threads.merge_queue import MergeGroup, abandon_group, check_group

T = TypeVar("T")

WAITS = (0.5, 2.0, 10.0, 30.0, 60.0)
# A longer rate limit is not waited out on a runner's clock.
_LONGEST_WAIT = 120
# Less than the workflow's timeout, so that there is time to say that it failed.
RUN_SECONDS = 25 * 60.0
# The runner kills a cancelled step after ten seconds.
_LAST_WORD_SECONDS = 7
# Nobody chose these, so someone must hear of them.
_FAULTS = ("no-key", "permission", "locked", "archived", "budget", "unreadable")


@dataclass(frozen=True)
class RunOutcome:
    summary: Summary
    status: int
    map: int = 0


async def review_event(actions: ActionsJob, progress: Progress, hold: NotReviewed | None) -> RunOutcome:
    event = read_event(actions)
    if actions.planharden_map.isdigit():
        event = Event(job_for_map(event.job, int(actions.planharden_map)), matters=True)
    async with open_context(progress, hold) as cli:
        if not cli.settings.github_token:
            raise InputError("Set GITHUB_TOKEN in the step's env, to ${{ github.token }}.")
        if not actions.planharden_signing_key.get_secret_value().strip():
            notify("PLANHARDEN_SIGNING_KEY is not set, so a marker that any workflow posts is believed.")
        runner = _Runner(cli, actions)
        if not event.job["number"]:
            return await runner.run_for_the_repository(event.job)
        outcome = await runner.run(event)
        if (number := outcome.map) and not event.job.get("passed_on"):
            if actions.planharden_map == "later":
                set_output(actions, "map", number)
            else:
                of_map = await runner.run(Event(job_for_map(event.job, number), matters=True))
                outcome = replace(outcome, status=max(outcome.status, of_map.status))
        return outcome


@dataclass
class _Runner:
    cli: CliContext
    actions: ActionsJob
    store: stateless.MarkedStates = field(default_factory=stateless.MarkedStates)

    async def run_for_the_repository(self, job: Job) -> RunOutcome:
        """For a merge group, or for every open pull request after a change of configuration."""
        status, services = 0, replace(self.cli.services, states=self.store)
        if "group" in job:
            group = MergeGroup(*job["group"])

            async def check(github: GitHub) -> int:
                verdict = await check_group(github, services, group)
                notify(verdict.title)
                return int(verdict.conclusion == "failure" and not github.can_check)

            status = await self._finish(job, check, lambda github: abandon_group(github, group))
        elif job.get("reconfigured"):
            for number in await self._persist(job, lambda github: github.open_pulls()):
                try:
                    await self.run(Event(job_for_pull(job, number), matters=True))
                except InputError as error:
                    notify(str(error))
                    status = 3
        return RunOutcome(Summary(reports=()), status)

    async def run(self, event: Event) -> RunOutcome:
        job, services = event.job, replace(self.cli.services, states=self.store)
        return await self._finish(
            job,
            lambda github: self._look(github, event),
            lambda github: update.abandon(github, services, job["comment"]),
        )

    async def _finish(
        self, job: Job, work: Callable[[GitHub], Awaitable[T]], abandon: Callable[[GitHub], Awaitable[None]]
    ) -> T:
        try:
            async with _until_cancelled():
                return await self._persist(job, work)
        except TimeoutError:
            reason = "the job was cancelled, or its time was up"
        except (GitHubError, InputError, StoreError) as error:
            reason = str(error)
        except Exception as error:  # noqa: BLE001 - the check run must be completed whatever happened
            traceback.print_exception(error)
            reason = f"planharden itself failed with {type(error).__name__}"
        with suppress(GitHubError, TimeoutError):
            async with asyncio.timeout(_LAST_WORD_SECONDS):
                await self._persist(job, abandon)
        name = f"{job['repository']}#{job['number']}" if job["number"] else "The merge group"
        raise InputError(f"{name} was not reviewed: {reason}")

    async def _look(self, github: GitHub, event: Event) -> RunOutcome:
        job = event.job
        terms = request_for(job, self.cli.settings.planharden_debounce_seconds)
        comment = 0 if terms.rerun else job["comment"]
        updated = await stateless.update_without_database(
            github, self.cli.services, self.store, terms, event.matters, comment
        )
        summary = updated.summary
        if any(report.failures or (report.hold and report.hold.reason in _FAULTS) for report in summary.reports):
            return RunOutcome(summary, 3, updated.map)
        if github.can_check or not job["is_pull"]:
            # The verdict is the check run's to give: a red job would outlast the dismissal that turns that green.
            return RunOutcome(summary, int(bool(summary.reports and summary.problems)), updated.map)
        config, _ = await read_config(github)
        return RunOutcome(
            summary, int(check_state(replace(summary, config=config)).conclusion == "failure"), updated.map
        )

    async def _persist(self, job: Job, work: Callable[[GitHub], Awaitable[T]]) -> T:
        waits = list(WAITS)
        while True:
            try:
                async with wiring.github_workflow(
                    self.cli.settings, self.actions, job["repository"], job["repository_id"]
                ) as workflow:
                    self.store.comments_on = workflow.comments_on
                    return await work(await workflow.thread(job["number"], job["is_pull"]))
            except GitHubError as error:
                if not (error.transient and waits) or error.wait > _LONGEST_WAIT:
                    raise
                notify(f"{error}. Trying again.")
                await asyncio.sleep(max(waits.pop(0), error.wait))


@asynccontextmanager
async def _until_cancelled() -> AsyncIterator[None]:
    """Raises TimeoutError at the deadline, or as soon as the runner signals."""
    loop = asyncio.get_running_loop()
    signals = (signal.SIGINT, signal.SIGTERM)
    async with asyncio.timeout(RUN_SECONDS) as deadline:
        for number in signals:
            loop.add_signal_handler(number, lambda: None if deadline.expired() else deadline.reschedule(0))
        try:
            yield
        finally:
            for number in signals:
                loop.remove_signal_handler(number)
