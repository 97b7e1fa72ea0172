"""`planharden review`."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path

from planharden import limits
from planharden.cli.actions.output import add_failure, add_summaries
from planharden.cli.context import CliContext, open_context, request_of
from planharden.cli.local.reviewing import CHECKS_ONLY, review_local
from planharden.cli.output import notify, print_summary
from planharden.cli.progress import showing_progress
from planharden.cli.targets import Local, Remote, plans_among, resolve_targets
from planharden.config.repository import FailOn
from planharden.errors import InputError
from planharden.findings.report import Report, fails
from planharden.ports.model import Progress
from planharden.render.printed.auto_score import auto_error, auto_score
from planharden.render.summary import Summary
from planharden.review.request import ReviewRequest
from planharden.settings import ActionsJob, actions_job
from planharden.text.decode import read_text


@dataclass(frozen=True, kw_only=True)
class ReviewArguments:
    targets: list[str]
    repo: Path | None
    format: str
    checks_only: bool
    fail_on: FailOn
    post: bool
    only_plans: bool
    auto: bool
    draft: Path | None
    # Option names and values, as a comment would give them.
    panel: list[tuple[str, str]]


def run_review(arguments: ReviewArguments) -> int:
    actions = actions_job()
    if arguments.only_plans and arguments.targets:
        arguments = replace(arguments, targets=plans_among(arguments.targets, arguments.repo))
        if not arguments.targets:
            return 0
    try:
        if actions and arguments.post and not arguments.targets:
            summaries, status = _review_event(actions, arguments)
        else:
            summaries, status = _review_targets(arguments), 0
    except InputError as error:
        if actions:
            add_failure(actions, str(error))
        if arguments.auto:
            print(auto_error(str(error)))
        raise
    if actions:
        add_summaries(actions, summaries)
    print_summary(summaries, arguments.format)
    reports = [report for summary in summaries for report in summary.reports]
    # A broken critic file leaves the review short of what the repository asks for.
    problems = [problem for summary in summaries for problem in summary.problems]
    if arguments.auto:
        print(auto_error(str(problems[0])) if problems else auto_score(reports))
    return max(status, _exit_status(reports, arguments), int(bool(problems) and arguments.fail_on != "never"))


def _review_targets(arguments: ReviewArguments) -> list[Summary]:
    targets = resolve_targets(arguments.targets, arguments.repo)
    if arguments.post and not all(isinstance(target, Remote) for target in targets):
        raise InputError("--post needs a pull request or an issue to post on.")
    with showing_progress() as progress:
        return asyncio.run(_review_all(targets, arguments, progress))


def _review_event(actions: ActionsJob, arguments: ReviewArguments) -> tuple[list[Summary], int]:
    from planharden.cli.actions.run import review_event

    if given := [name for name, _ in arguments.panel] + (["draft"] if arguments.draft else []):
        raise InputError(f"--{given[0]} needs a target. An event is reviewed as its comments and configuration say.")
    with showing_progress() as progress:
        outcome = asyncio.run(review_event(actions, progress, CHECKS_ONLY if arguments.checks_only else None))
    if not outcome.summary.reports:
        notify("There is no plan to review.")
    return [outcome.summary], outcome.status


def _exit_status(reports: list[Report], arguments: ReviewArguments) -> int:
    if any(report.failures for report in reports):
        return 3
    verdicts = [report.findings_verdict if report.held_for == "checks-only" else report.verdict for report in reports]
    return int(any(fails(verdict, arguments.fail_on) for verdict in verdicts))


async def _review_all(targets: list[Local | Remote], arguments: ReviewArguments, progress: Progress) -> list[Summary]:
    request = replace(request_of(arguments.panel), draft=_draft(arguments.draft, targets))
    async with open_context(progress, CHECKS_ONLY if arguments.checks_only else None) as cli:
        remote = [await _review_remote(t, cli, request, arguments.post) for t in targets if isinstance(t, Remote)]
        local = [
            await review_local(cli, target, request, f"{target.subject.name}: " if len(targets) > 1 else "")
            for target in targets
            if isinstance(target, Local)
        ]
    reports = [report for summary in local for report in summary.reports]
    problems = list(dict.fromkeys(problem for summary in local for problem in summary.problems))
    # Each plan has its own ids, and one summary needs them to be apart.
    are_apart = len(ids := [f.id for report in reports for f in report.findings]) == len(set(ids))
    return [replace(local[0], reports=reports, problems=problems), *remote] if local and are_apart else local + remote


def _draft(path: Path | None, targets: list[Local | Remote]) -> str:
    if path is None:
        return ""
    if len(targets) != 1 or not isinstance(targets[0], Remote):
        raise InputError("--draft needs one ticket to be the resolution of.")
    text = read_text(path, limits.PLAN_BYTES)
    if not text.strip():
        raise InputError(f"{path} is empty.")
    return text


async def _review_remote(target: Remote, cli: CliContext, request: ReviewRequest, post: bool) -> Summary:
    from planharden.threads import update

    async with cli.thread(target) as github:
        if post:
            summary = (await update.update_thread(github, cli.services, request)).summary
        else:
            summary = await update.preview(github, cli.services, request)
    if not summary.reports:
        raise InputError(str(summary.problems[0]) if summary.problems else f"{target.name} has no plan to review.")
    return summary
