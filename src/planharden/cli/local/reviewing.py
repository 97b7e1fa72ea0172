"""One more round on a local plan, or a look at how it stands."""

from contextlib import suppress
from dataclasses import replace

from planharden.cli.context import CliContext
from planharden.cli.local.memory import Remembered, remembering
from planharden.cli.targets import Local
from planharden.findings.report import NotReviewed, Report
from planharden.git.checkout import commit_of
from planharden.ports.repository import RepositoryError
from planharden.render.summary import Summary
from planharden.review.context import ReviewContext, read_setup
from planharden.review.request import ReviewRequest
from planharden.review.review import review
from planharden.review.standing import panel_of
from planharden.settings import process_environment

CHECKS_ONLY = NotReviewed("checks-only", "Only the free checks ran. Leave out `--checks-only` to call the critics.")
UNREAD = NotReviewed(
    "not-yet", "The critics have not read this text. Run `planharden review`, or with no model key `planharden briefs`."
)
_OR_BY_BRIEFS = "Or have your coding agent review it with its own model: `planharden briefs`."


async def review_local(cli: CliContext, target: Local, request: ReviewRequest, label: str = "") -> Summary:
    async with remembering(cli.plans, target) as remembered:
        report, context = await next_round(cli, target, remembered, request, label)
        remembered.save()
    if report.hold and report.hold.reason == "no-key" and target.key:
        report = replace(report, hold=replace(report.hold, message=f"{report.hold.message} {_OR_BY_BRIEFS}"))
    return Summary(reports=[report], problems=context.setup.problems, config=target.config)


async def next_round(
    cli: CliContext, target: Local, remembered: Remembered, request: ReviewRequest, label: str = ""
) -> tuple[Report, ReviewContext]:
    if request.options.fresh and request.generation and not isinstance(cli.services.model, NotReviewed):
        remembered.start_over(request.generation)
    context = await cli.context(target, replace(request, generation=remembered.state.generation))
    if cli.services.model is CHECKS_ONLY:
        return await _checks_alone(target, context, remembered), context
    report = (await review(target.subject, context, remembered.review, label)).report
    if isinstance(context.calls, NotReviewed) and not report.hold and await _needs_the_critics(report, context):
        report = replace(report, hold=context.calls)
    return remembered.record(report), context


async def _needs_the_critics(report: Report, context: ReviewContext) -> bool:
    """Whether more is asked for than the remembered review did: by an option, or by the repository's own critics."""
    options = context.request.options
    if options.fresh or options.focus or options.critics is not None or options.model:
        return True
    try:
        config = context.setup.config.for_plan(report.plan_paths)
        return report.panel not in (None, panel_of(await read_setup(config, context.repository)))
    except RepositoryError:
        return True


async def standing(cli: CliContext, target: Local) -> Summary:
    """What is known, brought up to the text as it is now. `cli` must have no model."""
    async with remembering(cli.plans, target, wait=False) as remembered:
        await next_round(cli, target, remembered, ReviewRequest())
        remembered.save()
    return Summary(reports=[await _dated(report, target) for report in remembered.state.reports], config=target.config)


async def _dated(report: Report, target: Local) -> Report:
    """Only `verify` brings a comparison up to date."""
    with suppress(RepositoryError):
        if not report.comparison or report.revision == await commit_of(target.root, "HEAD", process_environment()):
            return report
    notice = f"The comparison is of commit {report.revision[:7]}, which is not HEAD. Run `planharden verify` again."
    return replace(report, notices=(notice, *report.notices))


async def _checks_alone(target: Local, context: ReviewContext, remembered: Remembered) -> Report:
    """It shows nothing of the critics' and nothing fixed, as scripts count what it lists. What critics said is kept."""
    earlier = remembered.review or Report(subject=target.subject.name, round=0)
    own = tuple(finding for finding in earlier.findings if finding.by_check)
    report = (await review(target.subject, context, Report(subject=earlier.subject, round=0, findings=own))).report
    others = tuple(finding for finding in earlier.findings if not finding.by_check)
    kept = remembered.record(replace(earlier if earlier.digest else report, findings=report.findings + others))
    return replace(report, findings=tuple(f for f in kept.findings[: len(report.findings)] if f.state != "fixed"))
