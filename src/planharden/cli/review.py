"""`planharden review`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from planharden.cli.output import print_summary
from planharden.cli.progress import showing_progress
from planharden.cli.targets import Local, Remote, resolve_targets
from planharden.config.repository import FailOn
from planharden.errors import InputError
from planharden.findings.casefile import number
from planharden.findings.report import Hold, Report, fails
from planharden.flows.calls import Calls
from planharden.flows.review import review
from planharden.flows.services import Services
from planharden.panel.critic import built_in_critics
from planharden.panel.setup import Setup
from planharden.ports import GitHubError, Progress
from planharden.render.summary import Summary
from planharden.store.memory import Memory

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
    async with _services(options, progress) as services:
        summaries = [await _review_remote(t, options, services) for t in targets if isinstance(t, Remote)]
        local = [target for target in targets if isinstance(target, Local)]
        reports = [await _review_local(target, services, len(targets) > 1) for target in local]
    return [Summary(reports=number(reports)[0]), *summaries] if reports else summaries


@asynccontextmanager
async def _services(options: ReviewOptions, progress: Progress) -> AsyncIterator[Services]:
    if options.checks_only:
        yield Services(model=_CHECKS_ONLY, model_name="", replies=Memory(), casefiles=Memory())
        return
    from planharden import settings, wiring

    async with wiring.command_line_services(settings.for_command_line(), progress) as services:
        yield services


async def _review_local(target: Local, services: Services, several: bool) -> Report:
    setup = Setup(config=target.config, critics=built_in_critics(), model=services.model_name)
    line = services.line(str(target.root), target.config.concurrency)
    calls = line if isinstance(line, Hold) else Calls(line, f"{target.subject.name}: " if several else "")
    return await review(target.subject, setup, calls)


async def _review_remote(target: Remote, options: ReviewOptions, services: Services) -> Summary:
    from planharden import settings, wiring
    from planharden.flows import thread

    operator = settings.for_command_line()
    name = f"{target.repository}#{target.number}"
    if target.server and target.server.lower() != operator.github_server_url.lower():
        raise InputError(f"To read from {target.server}, set GITHUB_SERVER_URL and GITHUB_API_URL to that server.")
    services = replace(services, model_name=operator.planharden_model)
    try:
        async with wiring.github_thread(operator, target.repository, target.number) as github:
            summary = await (
                thread.look(github, services, asked=True) if options.post else thread.preview(github, services)
            )
    except GitHubError as error:
        raise InputError(f"{name}: {error}") from None
    if summary.problems and not summary.reports:
        raise InputError(str(summary.problems[0]))
    if not summary.reports:
        raise InputError(f"{name} has no plan to review.")
    return summary
