"""`planharden review`."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from planharden.cli.desk import Desk, open_desk
from planharden.cli.output import print_summary
from planharden.cli.progress import showing_progress
from planharden.cli.targets import Local, Remote, resolve_targets
from planharden.config.repository import FailOn
from planharden.errors import InputError
from planharden.findings.casefile import number
from planharden.findings.report import Hold, Report, fails
from planharden.flows.review import review
from planharden.ports import Progress
from planharden.render.summary import Summary

_CHECKS_ONLY = Hold("checks-only", "Only the free checks ran. Leave out `--checks-only` to call the critics.")


@dataclass(frozen=True)
class ReviewOptions:
    targets: list[str]
    repo: Path | None
    format: str
    checks_only: bool
    fail_on: FailOn
    post: bool


def run_review(options: ReviewOptions) -> int:
    targets = resolve_targets(options.targets, options.repo)
    if options.post and not all(isinstance(target, Remote) for target in targets):
        raise InputError("--post needs a pull request or an issue to post on.")
    with showing_progress() as progress:
        summaries = asyncio.run(_review_all(targets, options, progress))
    print_summary(summaries, options.format)
    return _exit_status([report for summary in summaries for report in summary.reports], options)


def _exit_status(reports: list[Report], options: ReviewOptions) -> int:
    if any(report.failures for report in reports):
        return 3
    verdicts = [report.findings_verdict if report.hold == _CHECKS_ONLY else report.verdict for report in reports]
    return int(any(fails(verdict, options.fail_on) for verdict in verdicts))


async def _review_all(targets: list[Local | Remote], options: ReviewOptions, progress: Progress) -> list[Summary]:
    async with open_desk(progress, _CHECKS_ONLY if options.checks_only else None) as desk:
        remote = [await _review_remote(target, desk, options) for target in targets if isinstance(target, Remote)]
        reports = [
            await review(
                target.subject, await desk.bench(target), label=f"{target.subject.name}: " * (len(targets) > 1)
            )
            for target in targets
            if isinstance(target, Local)
        ]
    return [Summary(reports=number(reports)[0]), *remote] if reports else remote


async def _review_remote(target: Remote, desk: Desk, options: ReviewOptions) -> Summary:
    from planharden.flows import thread

    async with desk.thread(target) as github:
        summary = await (thread.look if options.post else thread.preview)(github, desk.services, asked=True)
    if not summary.reports:
        raise InputError(str(summary.problems[0]) if summary.problems else f"{target.name} has no plan to review.")
    return summary
