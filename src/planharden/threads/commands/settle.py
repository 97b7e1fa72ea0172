"""Accept, answer, dismiss, skip and reopen, and resolving a thread. None of them starts a review."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from planharden import limits
from planharden.config.commands import Command
from planharden.errors import InputError, UnreadableError
from planharden.findings.finding import Finding
from planharden.findings.from_critics.editor import Confirmation
from planharden.findings.report import NotReviewed, Report
from planharden.findings.settling import states
from planharden.findings.settling.reasons import handled_in
from planharden.panel.prompts import confirmation_request
from planharden.plan.anchors import resolve
from planharden.plan.quotes import QuoteIndex
from planharden.plan.subject import Subject
from planharden.ports.github import ThreadReader
from planharden.ports.model import ModelError
from planharden.ports.repository import RepositoryError, Revisions
from planharden.reading.snapshot import ThreadSnapshot
from planharden.render import markers
from planharden.render.comments import reply_text
from planharden.state.thread import ThreadState
from planharden.text.decode import decode
from planharden.text.masking import masked
from planharden.text.patterns import literal
from planharden.text.secret_files import looks_secret
from planharden.threads.commands.verb import CommandContext, Done, PendingCommand, SettlingContext

_MOST_PLACES = 3
_LONGEST_PLACE = 20_000


async def settle(pending: PendingCommand, state: ThreadState, context: CommandContext) -> Done:
    command, of_thread = pending.command, markers.findings_of_thread(pending.comment, context.snapshot.inline)
    ids = command.ids or of_thread[:1]
    if not ids:
        raise InputError(f"Say which finding: `{pending.verb.usage}`.")
    if of_thread and ids[0] not in of_thread and command.runs_on and command.text[:1].islower():
        meant = f"`/harden {command.verb} {of_thread[0]} {ids[0]} …`, or `/harden {command.verb} {ids[0]}: …`"
        raise InputError(f"This is the thread of {of_thread[0]}, and the words start with {ids[0]}. Write {meant}.")
    replies = []
    if command.also_named:
        every = " ".join((*ids, *command.also_named))
        replies.append(f"Only {ids[0]} was taken as meant. For several, end the list with a colon: `{every}: …`.")
    for id_ in ids:
        try:
            finding = await settled_by(pending.command, pending.comment.author, *find(state.reports, id_), context)
        except InputError as error:
            replies.append(str(error))
            continue
        state = replace(state, reports=states.with_finding(state.reports, finding))
        if finding.settled and finding.settled.note:
            replies.append(f"{id_} is {finding.state}: {finding.settled.note}.")
    return Done(state, tuple(reply_text("error", message=message) for message in replies))


def find(reports: Sequence[Report], id_: str) -> tuple[Report, Finding]:
    found = next(((r, f) for r in reports for f in r.findings if f.id == id_), None)
    if found is None:
        ids = ", ".join(finding.id for report in reports for finding in report.counting[:30])
        raise InputError(f"There is no finding {id_} here. " + (f"Open: {ids}." if ids else "None is open."))
    return found


async def settled_by(command: Command, by: str, report: Report, finding: Finding, context: SettlingContext) -> Finding:
    """Gives the finding as the command leaves it. Raises InputError with what to tell the person."""
    subject = context.subjects.get(report.subject)
    if command.verb == "skip":
        return states.skip(finding, by)
    if command.verb == "reopen":
        return states.reopen(finding, report)
    if command.verb == "dismiss":
        finding, places = states.dismiss(finding, by, command.text), handled_in(command.text)
        if places is None:
            return finding
        return states.checked_reason(finding, await _where_handled(finding, places, subject, report.about, context))
    if report.comparison:
        raise InputError(f"{finding.id} is about the code. Push a change, or `/harden dismiss {finding.id} REASON`.")
    if subject is None:
        raise InputError(f"The text that {finding.id} is about can no longer be read.")
    if command.verb == "accept":
        return states.accept(finding, subject, by)
    return states.answer(finding, subject, by, command.text)


async def dismiss_resolved(
    github: ThreadReader, snapshot: ThreadSnapshot, state: ThreadState, told: bool, were_open: Collection[str]
) -> ThreadState:
    """Looks whenever a resolution could matter, since the event that tells of one may be lost.

    `were_open` are the findings that counted when this job began. Another's thread was resolved before it was reopened.
    """
    threads, reports = markers.inline_by_finding(snapshot.inline), state.reports
    known = {f.id: f for report in reports for f in report.findings if f.id in threads}
    if not (told or any(finding.counts and not finding.must_address for finding in known.values())):
        return state
    resolvers = {thread.comment: thread.resolved_by for thread in await github.review_threads() if thread.resolved_by}
    people = {by for by in resolvers.values() if not by.endswith("[bot]")}
    writers = [by for by in sorted(people) if await github.permission(by) == "write"]
    resolved = tuple(sorted(comment for comment, by in resolvers.items() if by in writers))
    for id_, finding in known.items():
        if (comment := threads[id_].id) in resolved and comment not in state.resolved and id_ in were_open:
            reports = states.with_finding(reports, states.by_resolving(finding, resolvers[comment]))
    return replace(state, reports=reports, resolved=resolved)


async def _where_handled(
    finding: Finding, places: list[str], subject: Subject | None, about: str, context: SettlingContext
) -> str:
    """The model must quote the passage that handles it, and code must find that quote."""
    if isinstance(context.calls, NotReviewed) or not (material := await _material(places, subject, about, context)):
        return ""
    try:
        request = confirmation_request(finding, material, context.model)
        answer = await context.calls.share().ask(f"checking {finding.id}", request, Confirmation)
    except ModelError:
        return ""
    quoted = (name for name, text in material.items() if QuoteIndex(text.split("\n")).find(answer.quote))
    return next(quoted, "") if answer.handled else ""


async def _material(places: list[str], subject: Subject | None, about: str, context: SettlingContext) -> dict[str, str]:
    material = {
        anchor.key: "\n".join(document.lines[anchor.start_line - 1 : anchor.end_line])
        for place in places
        for document, anchor in (resolve(subject, place)[:1] if subject else [])
    }
    if places and not material and not isinstance(repository := await context.repository(about), str):
        try:
            material = await _files(places, repository)
        except (RepositoryError, UnreadableError):
            return {}
    return {name: text[:_LONGEST_PLACE] for name, text in list(material.items())[:_MOST_PLACES]}


async def _files(places: list[str], repository: Revisions) -> dict[str, str]:
    """Files by their name, or else by a name that they hold."""
    tree = await repository.head.tree()
    paths = sorted(path for path in tree.paths if any(f"/{path}".endswith(f"/{place}") for place in places))
    if not paths and places:
        paths = await repository.head.search(literal(places[0]), "", 20)
    contents = await repository.head.read([p for p in paths if not looks_secret(p)][:_MOST_PLACES], limits.PLAN_BYTES)
    return {path: masked(decode(data, path, limits.PLAN_BYTES)[0]) for path, data in contents.items()}
