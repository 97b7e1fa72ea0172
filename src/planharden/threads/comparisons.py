"""Compares a pull request with the plans that it says it builds, and notes when they are built."""

from dataclasses import replace

from planharden import limits
from planharden.errors import InputError
from planharden.findings import holds
from planharden.findings.comparison import Comparison, report_name
from planharden.findings.report import NotReviewed, Report
from planharden.model.calls import ModelCalls
from planharden.plan.plan_line import PlanLine
from planharden.ports.github import ThreadReader
from planharden.review.services import Services
from planharden.state.thread import ThreadState
from planharden.threads.decide import Work
from planharden.threads.save import StateSaver
from planharden.verify.approved_plan import approved_plans
from planharden.verify.compare import CodeChange, Comparer

# A look that something elsewhere prompted calls no model.
_NOT_YET = NotReviewed("not-yet", "This diff has not been compared yet. Comment `/harden verify` if no result follows.")
_TOO_MANY = f"A pull request is compared with {limits.PLANS_BUILT_PER_PULL} plans at most. Split it."


async def compare_claims(
    github: ThreadReader, services: Services, record: StateSaver, work: Work, line: ModelCalls | NotReviewed
) -> list[Report]:
    snapshot, pull = record.snapshot, record.snapshot.thread.pull
    if not (work.claims and pull):
        return []
    if work.terms.recheck and not snapshot.thread.is_open:
        return [report for report in record.state.reports if report.comparison]
    asked = work.asked or bool(work.given("verify"))
    waits = snapshot.config.confirm and not (work.terms.confirmed or work.given("verify"))
    line = work.hold or (holds.AWAITING_VERIFY if waits else _NOT_YET if work.terms.recheck else line)
    comparer = Comparer(line, services.policy.model, snapshot.config.language, asked or not work.terms.settling)
    change = CodeChange(
        files=snapshot.files, head=pull.head, base=pull.base, unlisted=max(0, pull.changed_files - len(snapshot.files))
    )
    records = await services.records.records(snapshot.scope, "merged", "built", "open") if services.records else []
    reports: dict[str, Report] = {}
    for claim in list(dict.fromkeys(work.claims))[: limits.PLANS_PER_PULL]:
        name = claim.target
        try:
            for approved in await approved_plans(github, snapshot, records, claim):
                name = approved.plan.name
                if name not in reports:
                    if len(reports) >= limits.PLANS_BUILT_PER_PULL:
                        raise InputError(_TOO_MANY)
                    earlier = record.state.report(report_name(name))
                    if earlier and work.terms.options.fresh:
                        earlier = replace(earlier, digest="")
                    reports[name] = await comparer.compare(approved, claim, change, earlier)
        except InputError as error:
            if order := work.claimed_by.get(claim):
                # A mistyped command is answered, and leaves the other claims as they were.
                work.answer(order, "error", message=str(error))
            else:
                reports.setdefault(name, _refused(record.state, name, claim, pull.head, str(error)))
    return list(reports.values())


async def mark_built(services: Services, record: StateSaver) -> None:
    """Once the pull request is merged, and after its own plans are recorded as merged."""
    pull = record.snapshot.thread.pull
    comparisons = (report.comparison for report in record.state.reports)
    built = {comparison.plan for comparison in comparisons if comparison and comparison.covers_every_step}
    if not (pull and pull.merged and built and services.records):
        return
    known = await services.records.records(record.snapshot.scope, "merged", "built", "open")
    due = [each for each in known if each.plan in built and each.state == "merged"]
    for number in sorted({each.number for each in due}):
        kept = [replace(each, state="built") if each in due else each for each in known if each.number == number]
        await services.records.keep_records(record.snapshot.scope, number, kept)


def _refused(state: ThreadState, plan: str, claim: PlanLine, head: str, why: str) -> Report:
    earlier = state.report(report_name(plan)) or Report(subject=report_name(plan))
    comparison = Comparison(plan=plan, claim=claim)
    hold = NotReviewed("unreadable", why)
    return replace(earlier.next_round(False), kind="implementation", revision=head, comparison=comparison, hold=hold)
