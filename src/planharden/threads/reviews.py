"""The review stage: a report for each subject and comparison of a thread, and those that stand from before."""

from collections.abc import Sequence
from dataclasses import replace

from planharden import limits
from planharden.concurrently import all_of
from planharden.config.repository import CRITICS_FOLDER
from planharden.errors import UnreadableError
from planharden.findings.report import NotReviewed, Report, Round
from planharden.findings.settling.rulings import TeamRuling, in_force
from planharden.findings.ticket_graph import chart_of
from planharden.plan.subject import Subject
from planharden.ports.github import ThreadReader
from planharden.ports.store import ThreadStates
from planharden.reading.plans import Candidate
from planharden.reading.related_issues import RelatedIssues
from planharden.reading.snapshot import ThreadSnapshot
from planharden.review.context import Listen, ReviewContext, set_up
from planharden.review.loop import harden
from planharden.review.review import review
from planharden.review.services import Services
from planharden.review.standing import basis_of
from planharden.state.thread import ThreadState
from planharden.threads.commands.table import GRAMMAR
from planharden.threads.commands.verb import (
    CommandContext,
)
from planharden.threads.decide import Work
from planharden.threads.earlier import earlier_reports


async def review_context(
    github: ThreadReader, services: Services, work: Work, tools: CommandContext, listen: Listen
) -> ReviewContext:
    """Fetches the repository, and reads what governs the review from it."""
    snapshot, calls = tools.snapshot, work.hold or tools.calls
    context = await set_up(snapshot.config, services.policy, work.request, await tools.repository(""), calls)
    setup = context.setup
    if isinstance(context.repository, str) and await _has_own_critics(github):
        notices = (*setup.notices, "The repository's own critics could not be fetched, and did not run.")
        setup = replace(setup, lacks_own_critics=True, notices=notices)
    related, rulings = RelatedIssues(github, snapshot, GRAMMAR), await _rulings(services, snapshot)
    return replace(context, setup=setup, related=related, listen=listen, rulings=rulings, open_other=tools.repository)


async def _rulings(services: Services, snapshot: ThreadSnapshot) -> list[TeamRuling] | None:
    if not snapshot.config.rulings:
        return []
    store = services.rulings
    return in_force(await store.rulings(snapshot.scope), apart_from=snapshot.thread.number) if store else None


async def review_candidates(
    github: ThreadReader,
    store: ThreadStates,
    snapshot: ThreadSnapshot,
    state: ThreadState,
    work: Work,
    context: ReviewContext,
) -> list[Round]:
    known = await earlier_reports(github, store, snapshot, state, work)

    async def one(candidate: Candidate) -> Round:
        subject, earlier = candidate.subject, known.get(candidate.name)
        if isinstance(subject, NotReviewed):
            blank = earlier or Report(subject=candidate.name, kind=candidate.kind)
            return Round(replace(blank, subject=candidate.name, revision=blank.revision or snapshot.head, hold=subject))
        done = await review(subject, context, earlier, work.label(candidate))
        return (
            replace(done, report=await _charted(done.report, subject, store, snapshot))
            if subject.kind == "map"
            else done
        )

    return await all_of(map(one, work.candidates.found))


def with_rounds(
    snapshot: ThreadSnapshot, state: ThreadState, work: Work, rounds: Sequence[Round], context: ReviewContext
) -> ThreadState:
    """Gives the state once these rounds are done."""
    request, reports = work.request, [done.report for done in rounds]
    if work.held_for == "skipped":
        reports = [replace(report, hold=work.hold) for report in reports]
    awaits = any(report.held_for == "awaiting-run" and not report.comparison for report in reports)
    called = any(done.called_critics for done in rounds)
    return replace(
        state.recorded(reports + _standing(snapshot, state, work)),
        basis=state.basis if request.recheck else basis_of(snapshot),
        named=work.candidates.named,
        vouched=work.candidates.vouched,
        pasted=work.candidates.pasted,
        locks=request.locks,
        generation=request.generation,
        awaiting=request.options if awaits else None,
        awaiting_loop=work.loops and awaits,
        auto_rounds=0 if request.asked or work.verifies else state.auto_rounds + called,
        problems=state.problems if context.setup.lacks_own_critics else context.setup.problems,
    )


def with_nothing_to_review(snapshot: ThreadSnapshot, state: ThreadState, work: Work) -> ThreadState:
    return replace(state.recorded(_standing(snapshot, state, work)), problems=None, basis=basis_of(snapshot))


async def harden_candidates(state: ThreadState, work: Work, context: ReviewContext) -> ThreadState:
    """Runs the loop on one plan after another, so that ids are given in a fixed order."""
    reports = {report.subject: report for report in state.reports}
    for candidate in work.candidates.found:
        first = reports[candidate.name]
        if isinstance(candidate.subject, Subject) and _wants_loop(first, context):
            hardened = await harden(candidate.subject, first, context, state.next_id, work.label(candidate))
            reports[candidate.name] = hardened.report
            state = replace(state, next_id=hardened.next_id)
    return replace(state, reports=tuple(reports.values()))


def _standing(snapshot: ThreadSnapshot, state: ThreadState, work: Work) -> list[Report]:
    """A plan file leaves with the diff, a comparison with its `Plan:` line, and a pasted plan at the next /harden."""
    names = {candidate.name for candidate in work.candidates.found}
    leaving = {"implementation", "plan"} if snapshot.thread.pull else set()
    leaving |= {"pasted"} if work.request.asked and names else set()
    return [report for report in state.reports if report.subject not in names and report.kind not in leaving]


async def _charted(report: Report, subject: Subject, store: ThreadStates, snapshot: ThreadSnapshot) -> Report:
    """A map's report shows what its tickets' own reviews found."""
    reviews: dict[str, Report] = {}
    for ticket in (ticket for ticket in subject.wayfinder.tickets if ticket.name.startswith("#")):
        state = await store.load(snapshot.scope, ticket.issue.number) or ThreadState()
        if own := next((own for own in state.reports if own.kind in ("ticket", "map")), None):
            # A map under this one shows the breaks among its own tickets itself.
            reviews[ticket.name] = own if own.kind == "ticket" else replace(own, breaks=())
    graph, breaks = chart_of(subject, reviews)
    return replace(report, graph=graph, breaks=breaks)


async def _has_own_critics(github: ThreadReader) -> bool:
    try:
        await github.file(CRITICS_FOLDER.rstrip("/"), "", limits.CONFIG_BYTES)
    except UnreadableError:
        # Which is what reading a folder gives.
        return True
    return False


def _wants_loop(first: Report, context: ReviewContext) -> bool:
    """A finished run stands until the text, the findings or the locks change."""
    finished = (
        first.run and first.run.stopped not in ("stop", "incomplete") and first.run.locks == context.request.locks
    )
    return first.hold is None and not finished
