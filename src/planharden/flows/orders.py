"""Carries out a thread's commands, other than the reviews, and words the replies."""

from dataclasses import replace

from planharden import limits
from planharden.errors import InputError
from planharden.findings import settle
from planharden.findings.draft import gather
from planharden.findings.finding import rank
from planharden.findings.rewrite import rewrite
from planharden.findings.triage import open_decisions
from planharden.flows import subjects
from planharden.flows.agenda import Agenda
from planharden.flows.commands import Order, has_reply
from planharden.flows.roster import roster
from planharden.flows.scene import Scene
from planharden.flows.settling import Settling
from planharden.plan.siblings import subject_of
from planharden.plan.subject import Subject
from planharden.ports import GitHub, GitHubError, Revisions
from planharden.render import markers
from planharden.render.links import Links
from planharden.render.roster import roster_markdown


async def settle_findings(github: GitHub, scene: Scene, agenda: Agenda, settling: Settling) -> None:
    for order in agenda.given("accept", "answer", "dismiss", "skip"):
        ids = order.command.ids or markers.findings_of_thread(order.comment, scene.inline)[:1]
        if not ids:
            agenda.answer(order, "error", message=f"Say which finding: `{order.command.verb.usage}`.")
        for id_ in ids:
            try:
                finding = await settling.settle(order.command, id_, order.comment.author)
            except InputError as error:
                agenda.answer(order, "error", message=str(error))
                continue
            if finding.settled and finding.settled.note:
                agenda.answer(order, "error", message=f"{id_} is {finding.state}: {finding.settled.note}.")
    if agenda.terms.thread_resolved:
        await _dismiss_resolved(github, scene, settling)


async def _dismiss_resolved(github: GitHub, scene: Scene, settling: Settling) -> None:
    resolvers = {thread.comment: thread.resolved_by for thread in await github.review_threads()}
    known = {finding.id: finding for report in settling.reports for finding in report.findings}
    for id_, comment in markers.inline_by_finding(scene.inline).items():
        by = resolvers.get(comment.id)
        if id_ in known and by and not by.endswith("[bot]") and await github.permission(by) == "write":
            settling.reports = settle.with_finding(settling.reports, settle.by_resolving(known[id_], by))


async def apply_edits(github: GitHub, scene: Scene, agenda: Agenda, settling: Settling) -> None:
    """A commit moves the head, after which the job looks again. The reply tells it that this is done."""
    for order in (order for order in agenda.given("apply") if not has_reply(scene, order)):
        command = order.command
        if not (command.ids or command.text):
            command = replace(command, ids=tuple(markers.findings_of_thread(order.comment, scene.inline)))
        try:
            if not (command.ids or command.text):
                raise InputError(f"Say what to apply: `{command.verb.usage}`.")
            taken, left_out = settling.apply(command, order.comment.author)
            commit, unlanded = await _commit(github, scene, settling, taken, order)
        except InputError as error:
            agenda.answer(order, "error", message=str(error))
            continue
        left_out += [(id_, "it overlaps another edit; apply it again") for id_ in unlanded]
        taken = [id_ for id_ in taken if id_ not in unlanded]
        suppressed = sum(len(report.suppressed) for report in settling.reports) if command.text else 0
        agenda.answer(
            order, "applied", taken=taken, left_out=left_out, suppressed=suppressed, commit=commit, thread=scene.thread
        )


async def _commit(
    github: GitHub, scene: Scene, settling: Settling, ids: list[str], order: Order
) -> tuple[str, list[str]]:
    pull = scene.thread.pull
    if not (pull and github.can_commit and scene.thread.is_open) or pull.fork:
        return "", []
    files, unlanded = {}, []
    for report in (r for r in settling.reports if r.kind == "plan" and r.subject in settling.subjects):
        changes, failed = gather(
            settling.subjects[report.subject], [f for f in sorted(report.findings, key=rank) if f.id in ids]
        )
        unlanded += [finding.id for finding in failed]
        for path in {change.path for change in changes}:
            data = await github.file(path, pull.head, limits.PLAN_BYTES) or b""
            files[path] = rewrite(data, [change.edit for change in changes if change.path == path])
    if not files:
        return "", []
    # No word of a model goes into a commit message, where it could close an issue.
    landed = ", ".join(id_ for id_ in ids if id_ not in unlanded)
    message = f"Apply plan review edits {landed}\n\nAsked for by {order.comment.author}."
    try:
        commit = await github.commit(pull.branch, pull.head, message, files)
    except GitHubError as error:
        if error.transient:
            raise
        # A protected branch refuses the commit; the edits are then offered as suggestions.
        return "", []
    if commit is None:
        raise InputError("The branch has moved since it was reviewed, so nothing was committed. Ask again.")
    return commit, unlanded


def show_next(scene: Scene, agenda: Agenda, settling: Settling) -> None:
    for order in agenda.given("next"):
        decisions = open_decisions(settling.reports)
        agenda.answer(order, "next", decisions=decisions, links=Links(scene.thread))


async def answer_rosters(github: GitHub, scene: Scene, agenda: Agenda, repository: Revisions | str) -> None:
    read = None if isinstance(repository, str) else repository
    for order in agenda.given("roster"):
        named = [subject_of(path)[0] for path in order.command.paths]
        found = await subjects.plan_files(github, scene, order.command.paths or agenda.named)
        found = [candidate for candidate in found if candidate.name in named or not named]
        found = found if found or named or scene.thread.pull else [subjects.issue_body(scene)]
        if not found:
            agenda.answer(order, "no_plan", missing=order.command.paths, thread=scene.thread)
        elif len(found) > 1:
            agenda.answer(order, "which_plan", verb="roster", names=[candidate.name for candidate in found])
        elif isinstance(found[0].subject, Subject):
            built_by = await roster(found[0].subject, read.head if read else None, read.trusted if read else None)
            agenda.say(order, roster_markdown(built_by))
        else:
            agenda.answer(order, "error", message=found[0].subject.message)
