"""Compares a pull request with the plans that it says it builds."""

from dataclasses import replace

from planharden import limits
from planharden.errors import InputError
from planharden.findings import holds
from planharden.findings.comparison import Comparison, report_name
from planharden.findings.report import NotReviewed, Report, Round
from planharden.plan.multi_file import paths_of_plan
from planharden.plan.plan_line import PlanLine
from planharden.render.comments import reply_text
from planharden.review.services import Services
from planharden.state.thread import ThreadState
from planharden.threads.commands.verb import (
    CommandContext,
    CommandReplies,
)
from planharden.threads.decide import Work
from planharden.verify.approved_plan import approved_plans
from planharden.verify.compare import CodeChange, Comparer
from planharden.verify.plans_elsewhere import approved_elsewhere

# An update that something elsewhere prompted calls no model.
_NOT_YET = NotReviewed("not-yet", "This diff has not been compared yet. Comment `/harden verify` if no result follows.")
_TOO_MANY = f"A pull request is compared with {limits.PLANS_BUILT_PER_PULL} plans at most. Split it."


async def compare_with_plans(
    services: Services, state: ThreadState, work: Work, tools: CommandContext
) -> tuple[list[Round], CommandReplies]:
    """Also gives the replies to commands that name no plan that can be read."""
    snapshot, pull, request = tools.snapshot, tools.snapshot.thread.pull, work.request
    if not (work.plan_lines and pull):
        return [], ()
    if request.recheck and not snapshot.thread.is_open:
        return [Round(report) for report in state.reports if report.comparison], ()
    waits = snapshot.config.confirm and not (request.confirmed or work.verifies)
    calls = work.hold or (holds.AWAITING_VERIFY if waits else _NOT_YET if request.recheck else tools.calls)
    retries = request.asked or work.verifies or not request.has_commands
    unlisted = max(0, pull.changed_files - len(snapshot.files))
    change = CodeChange(files=snapshot.files, head=pull.head, base=pull.base, unlisted=unlisted)
    records = await services.records.records(snapshot.scope, "merged", "built", "open") if services.records else []
    rounds: dict[str, Round] = {}
    replies = []
    for line, comment in list(work.plan_lines.items())[: limits.PLANS_PER_PULL]:
        name = line.name
        try:
            for approved in await (
                approved_elsewhere(tools.github, snapshot, services.records, line)
                if line.repository
                else approved_plans(tools.github, snapshot, records, line)
            ):
                name = approved.plan.name
                if name not in rounds:
                    if len(rounds) >= limits.PLANS_BUILT_PER_PULL:
                        raise InputError(_TOO_MANY)
                    earlier = state.report(report_name(name))
                    if earlier and request.options.fresh:
                        earlier = replace(earlier, digest="")
                    language = snapshot.config.for_plan(paths_of_plan(name)).language
                    comparer = Comparer(calls, services.policy.model, language, retries)
                    rounds[name] = await comparer.compare(approved, line, change, earlier)
        except InputError as error:
            if comment:
                # A mistyped command is answered, and leaves the other comparisons as they were.
                replies.append((comment, reply_text("error", message=str(error))))
            else:
                rounds.setdefault(name, Round(_refused(state, name, line, pull.head, str(error))))
    return list(rounds.values()), tuple(replies)


def _refused(state: ThreadState, plan: str, line: PlanLine, head: str, why: str) -> Report:
    earlier = state.report(report_name(plan)) or Report(subject=report_name(plan))
    comparison = Comparison(plan=plan, claim=line)
    hold = NotReviewed("unreadable", why)
    return replace(earlier.next_round(False), kind="implementation", revision=head, comparison=comparison, hold=hold)
