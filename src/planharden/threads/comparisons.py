"""Compares a pull request with the plans that it says it builds, and notes when they are built."""

from dataclasses import replace

from planharden import limits
from planharden.errors import InputError
from planharden.findings import holds
from planharden.findings.comparison import Comparison, report_name
from planharden.findings.report import Hold, Report
from planharden.model.calls import Line
from planharden.plan.plan_line import Claim
from planharden.ports.github import ThreadReader
from planharden.review.services import Services
from planharden.state.thread import Casefile
from planharden.threads.decide import Agenda
from planharden.threads.save import Record
from planharden.verify.approved_plan import approved_plans
from planharden.verify.compare import Change, Comparer

# A look that something elsewhere prompted calls no model.
_NOT_YET = Hold("not-yet", "This diff has not been compared yet. Comment `/harden verify` if no result follows.")
_TOO_MANY = f"A pull request is compared with {limits.PLANS_BUILT_PER_PULL} plans at most. Split it."


async def compare_claims(
    github: ThreadReader, services: Services, record: Record, agenda: Agenda, line: Line | Hold
) -> list[Report]:
    scene, pull = record.scene, record.scene.thread.pull
    if not (agenda.claims and pull):
        return []
    if agenda.terms.recheck and not scene.thread.is_open:
        return [report for report in record.casefile.reports if report.comparison]
    asked = agenda.asked or bool(agenda.given("verify"))
    waits = scene.config.confirm and not (agenda.terms.confirmed or agenda.given("verify"))
    line = agenda.hold or (holds.AWAITING_VERIFY if waits else _NOT_YET if agenda.terms.recheck else line)
    comparer = Comparer(line, services.policy.model, scene.config.language, asked or not agenda.terms.settling)
    change = Change(
        files=scene.files, head=pull.head, base=pull.base, unlisted=max(0, pull.changed_files - len(scene.files))
    )
    records = await services.records.records(scene.scope, "merged", "built", "open") if services.records else []
    reports: dict[str, Report] = {}
    for claim in list(dict.fromkeys(agenda.claims))[: limits.PLANS_PER_PULL]:
        name = claim.target
        try:
            for approved in await approved_plans(github, scene, records, claim):
                name = approved.plan.name
                if name not in reports:
                    if len(reports) >= limits.PLANS_BUILT_PER_PULL:
                        raise InputError(_TOO_MANY)
                    earlier = record.casefile.report(report_name(name))
                    if earlier and agenda.terms.options.fresh:
                        earlier = replace(earlier, digest="")
                    reports[name] = await comparer.compare(approved, claim, change, earlier)
        except InputError as error:
            if order := agenda.claimed_by.get(claim):
                # A mistyped command is answered, and leaves the other claims as they were.
                agenda.answer(order, "error", message=str(error))
            else:
                reports.setdefault(name, _refused(record.casefile, name, claim, pull.head, str(error)))
    return list(reports.values())


async def mark_built(services: Services, record: Record) -> None:
    """Once the pull request is merged, and after its own plans are recorded as merged."""
    pull = record.scene.thread.pull
    comparisons = (report.comparison for report in record.casefile.reports)
    built = {comparison.plan for comparison in comparisons if comparison and comparison.covers_every_step}
    if not (pull and pull.merged and built and services.records):
        return
    known = await services.records.records(record.scene.scope, "merged", "built", "open")
    due = [each for each in known if each.plan in built and each.state == "merged"]
    for number in sorted({each.number for each in due}):
        kept = [replace(each, state="built") if each in due else each for each in known if each.number == number]
        await services.records.keep_records(record.scene.scope, number, kept)


def _refused(casefile: Casefile, plan: str, claim: Claim, head: str, why: str) -> Report:
    earlier = casefile.report(report_name(plan)) or Report(subject=report_name(plan))
    comparison = Comparison(plan=plan, claim=claim)
    hold = Hold("unreadable", why)
    return replace(earlier.next_round(False), kind="implementation", revision=head, comparison=comparison, hold=hold)
