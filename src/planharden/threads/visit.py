"""The work of one look at a thread, between reading it and writing to it: review, settle, harden."""

from collections.abc import Sequence
from dataclasses import replace

from planharden import limits
from planharden.config.yamlfile import Problem
from planharden.errors import UnreadableError
from planharden.findings import holds
from planharden.findings.report import Hold, Report
from planharden.findings.ticket_graph import chart_of
from planharden.panel.own_critics import CRITICS_FOLDER
from planharden.ports.github import GitHub
from planharden.reading.related_issues import Family
from planharden.review.context import open_repository, set_up
from planharden.review.request import Interrupted, Listen
from planharden.review.services import Services
from planharden.state.thread import Casefile
from planharden.threads.commands import handlers
from planharden.threads.commands.settle import Settling
from planharden.threads.comparisons import compare_claims
from planharden.threads.decide import Agenda
from planharden.threads.plan_records import hold_against_surroundings
from planharden.threads.reviews import harden_candidates, review_candidates, standing_reports
from planharden.threads.save import Record


async def work_through(github: GitHub, services: Services, record: Record, agenda: Agenda) -> Sequence[Problem]:
    """Stores each stage's result in the record. Gives the problems of the repository's own critics."""
    scene = record.scene
    if not (agenda.candidates or agenda.claims or agenda.orders):
        await record.save(record.casefile.recorded(standing_reports(record, agenda)))
        return ()
    async with open_repository(github, scene, services) as repository:
        terms = replace(agenda.terms, listen=_listener(services, record, agenda))
        line = services.line(scene.scope, scene.config.concurrency, terms)
        bench = await set_up(scene.config, services.policy, terms, repository, agenda.hold or line)
        bench = replace(bench, family=Family(github, scene))
        if isinstance(bench.repository, str) and await _has_own_critics(github):
            notices = (*bench.setup.notices, "The repository's own critics could not be fetched, and did not run.")
            bench = replace(bench, setup=replace(bench.setup, lacks_own_critics=True, notices=notices))
        reports = [
            await _charted(r, agenda, record, services) for r in await review_candidates(github, record, agenda, bench)
        ]
        reports += await compare_claims(github, services, record, agenda, line)
        if agenda.hold and agenda.hold.reason == "skipped":
            reports = [replace(report, hold=agenda.hold) for report in reports]
        called = not isinstance(line, Hold) and line.asked_critics
        await record.save(
            replace(
                record.casefile.recorded(reports + standing_reports(record, agenda)),
                named=agenda.named,
                vouched=agenda.vouched,
                pasted=agenda.pasted,
                locks=terms.locks,
                generation=terms.generation,
                awaiting=terms.options if any(report.hold == holds.AWAITING_RUN for report in reports) else None,
                awaiting_loop=agenda.loops and any(report.hold == holds.AWAITING_RUN for report in reports),
                auto_rounds=0 if agenda.asked or agenda.given("verify") else record.casefile.auto_rounds + called,
            )
        )
        await hold_against_surroundings(services, record, agenda, bench)
        settling = Settling(record.casefile.reports, agenda.subjects, repository, line, services.policy.model)
        await handlers.settle_findings(github, record, agenda, settling)
        casefile = replace(record.casefile, reports=settling.reports)
        if agenda.loops:
            casefile = await harden_candidates(casefile, agenda, bench)
        settling.reports = casefile.reports
        await record.save(replace(record.casefile, reports=casefile.reports, next_id=casefile.next_id))
        await handlers.apply_edits(github, record, agenda, settling)
        await record.save(replace(record.casefile, reports=settling.reports))
        handlers.show_next(scene, agenda, settling)
        await handlers.answer_rosters(github, scene, agenda, repository)
    for order in agenda.given("", "review"):
        if any(report.hold == holds.EMPTY_PANEL for report in reports):
            agenda.answer(order, "error", message=holds.EMPTY_PANEL.message)
    return bench.setup.problems


async def _charted(report: Report, agenda: Agenda, record: Record, services: Services) -> Report:
    """A map's report shows what its tickets' own reviews found."""
    subject = agenda.subjects.get(report.subject)
    if subject is None or subject.kind != "map":
        return report
    reviews: dict[str, Report] = {}
    for ticket in (ticket for ticket in subject.setting.tickets if ticket.name.startswith("#")):
        casefile = await services.casefiles.load(record.scene.scope, ticket.issue.number) or Casefile()
        if own := next((own for own in casefile.reports if own.kind in ("ticket", "map")), None):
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


def _listener(services: Services, record: Record, agenda: Agenda) -> Listen:
    """Hears the stops and locks that were sent after the command that started this run."""
    scene, casefile = record.scene, record.casefile
    reviews = [n for n, order in enumerate(agenda.orders) if order.command.verb.reviews]
    before = {order.comment.id for order in agenda.orders[: reviews[-1] + 1]} if reviews else set()
    stopped = any(order.comment.id not in before for order in agenda.given("stop"))

    async def listen() -> Interrupted:
        sent = await services.interruptions.interruptions(scene.scope, scene.thread.number)
        later = [i for i in sent if not casefile.has_answered(i.comment, i.inline) and i.comment not in before]
        return Interrupted(stopped or any(i.stop for i in later), tuple(lock for i in later for lock in i.locks))

    return listen
