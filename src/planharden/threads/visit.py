"""The work of one look at a thread, between reading it and writing to it: review, settle, harden."""

from collections.abc import Sequence
from dataclasses import replace

from planharden import limits
from planharden.config.yamlfile import Problem
from planharden.errors import UnreadableError
from planharden.findings import holds
from planharden.findings.report import NotReviewed, Report
from planharden.findings.ticket_graph import chart_of
from planharden.panel.own_critics import CRITICS_FOLDER
from planharden.ports.github import GitHub
from planharden.reading.related_issues import RelatedIssues
from planharden.review.context import open_repository, set_up
from planharden.review.request import Interrupted, Listen
from planharden.review.services import Services
from planharden.state.thread import ThreadState
from planharden.threads.commands import handlers
from planharden.threads.commands.settle import Settling
from planharden.threads.comparisons import compare_claims
from planharden.threads.decide import Work
from planharden.threads.plan_records import hold_against_surroundings
from planharden.threads.reviews import harden_candidates, review_candidates, standing_reports
from planharden.threads.save import StateSaver


async def work_through(github: GitHub, services: Services, record: StateSaver, work: Work) -> Sequence[Problem]:
    """Stores each stage's result in the record. Gives the problems of the repository's own critics."""
    snapshot = record.snapshot
    if not (work.candidates or work.claims or work.orders):
        await record.save(record.state.recorded(standing_reports(record, work)))
        return ()
    async with open_repository(github, snapshot, services) as repository:
        terms = replace(work.terms, listen=_listener(services, record, work))
        line = services.line(snapshot.scope, snapshot.config.concurrency, terms)
        context = await set_up(snapshot.config, services.policy, terms, repository, work.hold or line)
        context = replace(context, related=RelatedIssues(github, snapshot))
        if isinstance(context.repository, str) and await _has_own_critics(github):
            notices = (*context.setup.notices, "The repository's own critics could not be fetched, and did not run.")
            context = replace(context, setup=replace(context.setup, lacks_own_critics=True, notices=notices))
        reports = [
            await _charted(r, work, record, services) for r in await review_candidates(github, record, work, context)
        ]
        reports += await compare_claims(github, services, record, work, line)
        if work.hold and work.hold.reason == "skipped":
            reports = [replace(report, hold=work.hold) for report in reports]
        called = not isinstance(line, NotReviewed) and line.budget.asked_critics
        await record.save(
            replace(
                record.state.recorded(reports + standing_reports(record, work)),
                named=work.named,
                vouched=work.vouched,
                pasted=work.pasted,
                locks=terms.locks,
                generation=terms.generation,
                awaiting=terms.options if any(report.hold == holds.AWAITING_RUN for report in reports) else None,
                awaiting_loop=work.loops and any(report.hold == holds.AWAITING_RUN for report in reports),
                auto_rounds=0 if work.asked or work.given("verify") else record.state.auto_rounds + called,
            )
        )
        await hold_against_surroundings(services, record, work, context)
        settling = Settling(record.state.reports, work.subjects, repository, line, services.policy.model)
        await handlers.settle_findings(github, record, work, settling)
        state = replace(record.state, reports=settling.reports)
        if work.loops:
            state = await harden_candidates(state, work, context)
        settling.reports = state.reports
        await record.save(replace(record.state, reports=state.reports, next_id=state.next_id))
        await handlers.apply_commands(github, record, work, settling)
        await record.save(replace(record.state, reports=settling.reports))
        handlers.show_next(snapshot, work, settling)
        await handlers.answer_rosters(github, snapshot, work, repository)
    for order in work.given("", "review"):
        if any(report.hold == holds.EMPTY_PANEL for report in reports):
            work.answer(order, "error", message=holds.EMPTY_PANEL.message)
    return context.setup.problems


async def _charted(report: Report, work: Work, record: StateSaver, services: Services) -> Report:
    """A map's report shows what its tickets' own reviews found."""
    subject = work.subjects.get(report.subject)
    if subject is None or subject.kind != "map":
        return report
    reviews: dict[str, Report] = {}
    for ticket in (ticket for ticket in subject.wayfinder.tickets if ticket.name.startswith("#")):
        state = await services.states.load(record.snapshot.scope, ticket.issue.number) or ThreadState()
        if own := next((own for own in state.reports if own.kind in ("ticket", "map")), None):
            # A map under this one shows the breaks among its own tickets itself.
            reviews[ticket.name] = own if own.kind == "ticket" else replace(own, breaks=())
    graph, breaks = chart_of(subject, reviews)
    return replace(report, graph=graph, breaks=breaks)


async def _has_own_critics(github: GitHub) -> bool:
    try:
        await github.file(CRITICS_FOLDER.rstrip("/"), "", limits.CONFIG_BYTES)
    except UnreadableError:
        # Which is what reading a folder gives.
        return True
    return False


def _listener(services: Services, record: StateSaver, work: Work) -> Listen:
    """Hears the stops and locks that were sent after the command that started this run."""
    snapshot, state = record.snapshot, record.state
    reviews = [n for n, order in enumerate(work.orders) if order.command.verb.reviews]
    before = {order.comment.id for order in work.orders[: reviews[-1] + 1]} if reviews else set()
    stopped = any(order.comment.id not in before for order in work.given("stop"))

    async def listen() -> Interrupted:
        sent = await services.interruptions.interruptions(snapshot.scope, snapshot.thread.number)
        later = [i for i in sent if not state.has_answered(i.comment, i.inline) and i.comment not in before]
        return Interrupted(stopped or any(i.stop for i in later), tuple(lock for i in later for lock in i.locks))

    return listen
