"""Notes how each job ended, and each critic's record, for the metrics and the dashboard."""

import hashlib
import time
import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import structlog

from planharden.findings.report import Report, Usage
from planharden.model.budget import cost
from planharden.model.job_limits import JobLimits
from planharden.model.prices import priced
from planharden.render import phrases
from planharden.render.causes import cause_of
from planharden.render.escape import printable
from planharden.server.events import Job, event_facts, job_to_run_again
from planharden.server.metrics import Metrics
from planharden.state.jobs import PLANLESS, Attention, Call, Details, JobRun, Score
from planharden.store.history import History
from planharden.text.masking import masked
from planharden.threads.update import Updated

log = structlog.get_logger()
# Calls that are no critic's own.
OVERHEADS = ("judge", "editor", "other calls")
_PUSH = "A push to the default branch"


@dataclass(frozen=True)
class JobHistory:
    history: History
    metrics: Metrics
    # Each review's plan and findings are copied only for a dashboard that someone can open.
    keeps_details: bool

    async def reviewed(self, job: Job, updated: Updated, job_limits: JobLimits) -> None:
        summary, thread = updated.summary, updated.summary.links.thread
        reports = [replace(r, texts={r.digest: r.texts.get(r.digest, {})}) for r in summary.reports]
        state = [(r.digest, r.verdict, [(f.id, f.state) for f in r.findings]) for r in reports]
        cause, failure = cause_of(reports)
        attention: Attention = "retrying" if updated.unfinished else "failed"
        run = replace(
            _run(job, job_limits),
            title=_fit(thread.title) if thread else "",
            verdict=summary.verdict if reports else PLANLESS,
            failure=_fit(failure),
            cause=cause,
            attention=attention if failure and thread and thread.is_open else "",
            tally=phrases.tally(reports) if any(r.findings or r.complete for r in reports) else "",
            shown=hashlib.sha256(repr(state).encode()).hexdigest()[:16],
        )
        await self._add(job, run, Details(tuple(reports), tuple(job_limits.calls)), updated.shelved)

    async def failed(self, job: Job, cause: str, reason: str, job_limits: JobLimits, for_good: bool) -> None:
        self.metrics.failed_jobs.inc(for_good)
        run = replace(_run(job, job_limits), failure=_fit(reason), cause=cause, event=event_facts(job))
        run = replace(run, attention="failed" if for_good else "retrying", title="" if run.number else _PUSH)
        await self._add(job, run, Details(calls=tuple(job_limits.calls)))

    async def unmended(self, job: Job) -> JobRun | None:
        """For the job of a push or a merge group, gives the failure of an earlier one that it is to make up for."""
        last = await self.history.newest(str(job["repository_id"]), job["number"])
        return last if last and last.attention and ("group" in job_to_run_again(last)) == ("group" in job) else None

    async def mended(self, run: JobRun) -> None:
        await self.history.mark([run.id], "")

    async def _add(self, job: Job, run: JobRun, details: Details, shelved: Sequence[Report] = ()) -> None:
        self.metrics.called(details.calls)
        try:
            last = await self.history.newest(run.scope, run.number)
            if job.get("recheck") and last and _is_owed_more_than_a_recheck(last) and not details.calls:
                return
            if run.verdict and not details.calls and not _is_news(run, last):
                # What the operator has cleared comes back only when the thread is really tried again.
                if last and last.attention != run.attention and (last.attention or not job.get("recheck")):
                    await self.history.mark([last.id], run.attention)
                return
            if details.reports:
                self.metrics.review_seconds.labels(run.verdict).observe(run.seconds)
            for entry in (entry for report in details.reports for entry in report.failures):
                self.metrics.critic_failures.labels(entry.critic).inc()
            await self.history.add(
                replace(run, title=run.title or (last.title if last else "")),
                details if self.keeps_details else None,
                score_critics([*details.reports, *shelved], details.calls),
            )
        except Exception:
            # The review has been posted, and must not be repeated for the sake of its record.
            log.exception("not recorded")


def _is_news(run: JobRun, last: JobRun | None) -> bool:
    return (run.shown, run.cause) != (last.shown, last.cause) if last else run.verdict != PLANLESS


def _is_owed_more_than_a_recheck(last: JobRun) -> bool:
    return not last.verdict and not job_to_run_again(last).get("recheck")


def _run(job: Job, job_limits: JobLimits) -> JobRun:
    seconds = time.monotonic() - job_limits.began
    return JobRun(
        id=uuid.uuid4().hex,
        scope=str(job["repository_id"]),
        installation=job["installation"],
        repository=job["repository"],
        number=job["number"],
        delivery=job["delivery"],
        started_at=datetime.now(UTC) - timedelta(seconds=seconds),
        seconds=seconds,
        dollars=sum(cost(call.usage) for call in job_limits.calls),
    )


def _fit(text: str) -> str:
    return printable(masked(text))[:500]


def score_critics(reports: Sequence[Report], calls: Sequence[Call]) -> list[Score]:
    states: defaultdict[str, list[str]] = defaultdict(list)
    # What was settled in an earlier pull request has no round here, and was counted there.
    for finding in (finding for report in reports for finding in report.findings if finding.round):
        for critic in finding.critics:
            states[critic].append(finding.state)
    shares = _shares(calls, {entry.critic for report in reports for entry in report.ledger})
    return [
        Score(name, len(states[name]), states[name].count("fixed"), states[name].count("dismissed"), shares[name])
        for name in sorted({*states, *shares})
    ]


def _shares(calls: Sequence[Call], critics: set[str]) -> defaultdict[str, float]:
    """Critics that share a call share its cost. The cache is written by whichever goes first, for them all."""
    shares: defaultdict[str, float] = defaultdict(float)
    caching = 0.0
    for call in (call for call in calls if call.usage.calls):
        named = [name for name in call.caller.split(", ") if name in critics]
        written = cost(priced(Usage(cache_write_tokens=call.usage.cache_write_tokens), call.model)) if named else 0.0
        # The operator's own price may be lower than the listed one.
        written = min(written, cost(call.usage))
        caching += written
        for name in named or [call.caller if call.caller in OVERHEADS else OVERHEADS[-1]]:
            shares[name] += (cost(call.usage) - written) / max(1, len(named))
    for name in (called := critics.intersection(shares)):
        shares[name] += caching / len(called)
    return shares
