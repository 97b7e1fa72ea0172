"""Carries out a thread's commands, other than the reviews, and words the replies."""

from dataclasses import replace

from planharden.config.commands import Command
from planharden.errors import InputError
from planharden.findings.edits.combine import Change, gather
from planharden.findings.edits.triage import open_decisions
from planharden.findings.finding import rank
from planharden.findings.report import Report
from planharden.findings.settling import states
from planharden.plan.multi_file import subject_of
from planharden.plan.subject import Subject
from planharden.ports.github import GitHub
from planharden.ports.repository import Revisions
from planharden.reading import plans
from planharden.reading.snapshot import ThreadSnapshot
from planharden.render import markers
from planharden.render.links import Links
from planharden.roster.read import roster
from planharden.roster.render import roster_markdown
from planharden.state.thread import PendingCommit
from planharden.threads.commands.apply import commit_edits, find_lost_commit
from planharden.threads.commands.pending import PendingCommand, has_reply
from planharden.threads.commands.settle import Settling
from planharden.threads.decide import Work
from planharden.threads.save import StateSaver


async def settle_findings(github: GitHub, record: StateSaver, work: Work, settling: Settling) -> None:
    snapshot = record.snapshot
    await find_lost_commit(github, record)
    for order in _since_the_commit(record, work, "accept", "answer", "dismiss", "skip"):
        ids = order.command.ids or markers.findings_of_thread(order.comment, snapshot.inline)[:1]
        if not ids:
            work.answer(order, "error", message=f"Say which finding: `{order.command.verb.usage}`.")
        for id_ in ids:
            try:
                finding = await settling.settle(order.command, id_, order.comment.author)
            except InputError as error:
                work.answer(order, "error", message=str(error))
                continue
            if finding.settled and finding.settled.note:
                work.answer(order, "error", message=f"{id_} is {finding.state}: {finding.settled.note}.")
    await _dismiss_resolved(github, record, settling, told=work.terms.thread_resolved)


def _since_the_commit(record: StateSaver, work: Work, *verbs: str) -> list[PendingCommand]:
    """Our own commit makes the job look again, and what led up to it is not carried out twice."""
    done = [n for n, order in enumerate(work.orders) if order.comment.id == record.state.committed[0]]
    later = work.orders[done[-1] + 1 :] if done else work.orders
    return [order for order in work.given(*verbs) if order in later]


async def _dismiss_resolved(github: GitHub, record: StateSaver, settling: Settling, told: bool) -> None:
    """Looks whenever a resolution could matter, since the event that tells of one may be lost."""
    threads = markers.inline_by_finding(record.snapshot.inline)
    known = {f.id: f for report in settling.reports for f in report.findings if f.id in threads}
    if not (told or any(finding.counts and not finding.must_address for finding in known.values())):
        return
    resolvers = {thread.comment: thread.resolved_by for thread in await github.review_threads() if thread.resolved_by}
    people = {by for by in resolvers.values() if not by.endswith("[bot]")}
    writers = [by for by in sorted(people) if await github.permission(by) == "write"]
    resolved = tuple(sorted(comment for comment, by in resolvers.items() if by in writers))
    for id_, finding in known.items():
        if (comment := threads[id_].id) in resolved and comment not in record.state.resolved:
            settling.reports = states.with_finding(settling.reports, states.by_resolving(finding, resolvers[comment]))
    await record.save(replace(record.state, reports=settling.reports, resolved=resolved))


async def apply_commands(github: GitHub, record: StateSaver, work: Work, settling: Settling) -> None:
    """All pending `apply` commands are gathered into one reply, and at most one commit."""
    snapshot, (committed_for, said) = record.snapshot, record.state.committed
    for order in (order for order in work.given("apply") if order.comment.id == committed_for):
        work.say(order, said)
    taken: list[str] = []
    left_out: list[tuple[str, str]] = []
    gathered: list[PendingCommand] = []
    for order in (order for order in _since_the_commit(record, work, "apply") if not has_reply(snapshot, order)):
        try:
            ids, omitted = settling.apply(_with_its_thread(order, snapshot), order.comment.author)
            taken, left_out, gathered = taken + ids, left_out + omitted, [*gathered, order]
        except InputError as error:
            work.answer(order, "error", message=str(error))
    if not gathered:
        return
    changes = [change for report in settling.reports for change in _changes_of(report, taken, settling)]
    landed = [id_ for id_ in dict.fromkeys(taken) if any(id_ in change.findings for change in changes)]
    left_out += [(id_, "it overlaps another edit; apply it again afterwards") for id_ in taken if id_ not in landed]
    suppressed = sum(len(report.suppressed) for report in settling.reports) * any(o.command.text for o in gathered)
    files = {change.path for change in changes} & {
        d.path for s in settling.subjects.values() if s.kind == "plan" for d in s.documents
    }
    last = gathered[-1]
    application = PendingCommit(
        comment=last.comment.id,
        parent=snapshot.head,
        taken=tuple(landed),
        left_out=tuple(left_out),
        suppressed=suppressed,
    )
    await record.save(replace(record.state, reports=settling.reports))
    try:
        work.say(last, await commit_edits(github, record, application, [c for c in changes if c.path in files], last))
    except InputError as error:
        work.answer(last, "error", message=str(error))


def _with_its_thread(order: PendingCommand, snapshot: ThreadSnapshot) -> Command:
    command = order.command
    ids = command.ids or (() if command.text else tuple(markers.findings_of_thread(order.comment, snapshot.inline)))
    if not (ids or command.text):
        raise InputError(f"Say what to apply: `{command.verb.usage}`.")
    return replace(command, ids=ids)


def _changes_of(report: Report, ids: list[str], settling: Settling) -> list[Change]:
    subject = settling.subjects.get(report.subject)
    return gather(subject, [f for f in sorted(report.findings, key=rank) if f.id in ids])[0] if subject else []


def show_next(snapshot: ThreadSnapshot, work: Work, settling: Settling) -> None:
    for order in work.given("next"):
        decisions = open_decisions(settling.reports)
        work.answer(order, "next", decisions=decisions, links=Links(snapshot.thread))


async def answer_rosters(github: GitHub, snapshot: ThreadSnapshot, work: Work, repository: Revisions | str) -> None:
    read = None if isinstance(repository, str) else repository
    for order in work.given("roster"):
        named = [subject_of(path)[0] for path in order.command.paths]
        found = await plans.plan_files(github, snapshot, order.command.paths or work.named)
        found = [candidate for candidate in found if candidate.name in named or not named]
        found = found if found or named or snapshot.thread.pull else [plans.issue_body(snapshot)]
        if not found:
            work.answer(order, "no_plan", missing=order.command.paths, thread=snapshot.thread)
        elif len(found) > 1:
            work.answer(order, "which_plan", verb="roster", names=[candidate.name for candidate in found])
        elif isinstance(found[0].subject, Subject):
            built_by = await roster(found[0].subject, read.head if read else None, read.trusted if read else None)
            work.say(order, roster_markdown(built_by))
        else:
            work.answer(order, "error", message=found[0].subject.message)
