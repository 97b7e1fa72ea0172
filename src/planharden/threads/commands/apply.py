"""`/harden apply`, and its commit. That is noted before it is sent, as its answer may never come."""

import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import replace

from planharden import limits
from planharden.errors import InputError, UnreadableError
from planharden.findings.edits.combine import Change, gather
from planharden.findings.edits.write_file import rewrite
from planharden.findings.finding import rank
from planharden.findings.settling import states
from planharden.ports.github import Comment, GitHub, GitHubError, ThreadReader, unless_refused
from planharden.reading.snapshot import ThreadSnapshot
from planharden.render import markers
from planharden.render.comments import reply_text
from planharden.state.thread import PendingCommit, ThreadState
from planharden.threads.commands.settle import find
from planharden.threads.commands.verb import CommandContext, Done, PendingCommand

_OVERLAPS = "it overlaps another edit; apply it again afterwards"
_MOVED = "The branch has moved since it was reviewed, so nothing was committed. Ask again."


async def apply(pending: PendingCommand, state: ThreadState, context: CommandContext) -> Done:
    """Accepts the edits. Those of all pending commands then go into one reply, and at most one commit."""
    snapshot, which = context.snapshot, pending.command.text
    if markers.has_reply(snapshot.comments + snapshot.inline, str(pending.comment.key)):
        return Done(state)
    ids = pending.command.ids or (() if which else markers.findings_of_thread(pending.comment, snapshot.inline))
    if not (ids or which):
        raise InputError(f"Say what to apply: `{pending.verb.usage}`.")
    reports, taken, left_out = state.reports, [], []
    every = [(r, f) for r in reports for f in r.counting if which == "all" or f.must_address]
    for report, finding in [find(reports, id_) for id_ in ids] or every:
        if why := states.why_not_applied(finding, report):
            left_out.append((finding.id, why))
        else:
            reports = states.with_finding(reports, states.applied(finding, pending.comment.author))
            taken.append(finding.id)
    edits = PendingCommit(
        comment=pending.comment.key,
        parent=snapshot.head,
        taken=tuple(taken),
        left_out=tuple(left_out),
        suppressed=sum(len(report.suppressed) for report in reports) if which else 0,
    )
    return Done(replace(state, reports=reports), edits=edits)


async def commit_edits(
    github: GitHub,
    gathered: list[tuple[Comment, PendingCommit]],
    state: ThreadState,
    context: CommandContext,
    note: Callable[[ThreadState], Awaitable[ThreadState]],
) -> tuple[ThreadState, str]:
    """Gives the state and the reply. Where no commit can be made, the edits are offered as suggestions."""
    snapshot, pull = context.snapshot, context.snapshot.thread.pull
    commit, changes = _landed([edits for _, edits in gathered], state, context)
    if not (pull and changes and github.can_commit and snapshot.thread.is_open) or pull.fork:
        return _concluded(snapshot, state, commit, "")
    files = {}
    for path in {change.path for change in changes}:
        data = await github.file(path, pull.head, limits.PLAN_BYTES) or b""
        files[path] = rewrite(data, [change.edit for change in changes if change.path == path])
    # No word of a model goes into a commit message, where it could close an issue.
    ids = ", ".join(id_ for change in changes for id_ in change.findings)
    message = f"Apply plan review edits {ids}\n\nAsked for by {gathered[-1][0].author}."
    await note(replace(state, committing=replace(commit, files={path: _digest(data) for path, data in files.items()})))
    made: str | None = ""
    # A protected branch refuses it.
    with unless_refused():
        made = await github.commit(pull.branch, pull.head, message, files)
    state, reply = _concluded(snapshot, state, commit, made or "")
    return state, reply_text("error", message=_MOVED) if made is None else reply


async def find_lost_commit(github: ThreadReader, snapshot: ThreadSnapshot, state: ThreadState) -> ThreadState:
    """A commit whose answer was lost took effect if the branch now holds its files."""
    sent, pull = state.committing, snapshot.thread.pull
    if not (sent and pull):
        return state
    try:
        now = {path: _digest(await github.file(path, pull.branch, limits.PLAN_BYTES) or b"") for path in sent.files}
    except UnreadableError:
        now = {}
    if now == sent.files and pull.head == sent.parent and snapshot.thread.is_open:
        raise GitHubError("The pull request does not show its branch's newest commit yet", transient=True)
    return _concluded(snapshot, state, sent, pull.head if now == sent.files and pull.head != sent.parent else "")[0]


def _landed(
    gathered: list[PendingCommit], state: ThreadState, context: CommandContext
) -> tuple[PendingCommit, list[Change]]:
    """Makes one commit of them all, and gives those of its changes that are to files."""
    taken = [id_ for each in gathered for id_ in each.taken]
    changes = [
        (subject.kind, change)
        for report in state.reports
        if (subject := context.subjects.get(report.subject))
        for change in gather(subject, [f for f in sorted(report.findings, key=rank) if f.id in taken])[0]
    ]
    landed = tuple(id_ for id_ in dict.fromkeys(taken) if any(id_ in change.findings for _, change in changes))
    left_out = [pair for each in gathered for pair in each.left_out]
    left_out += [(id_, _OVERLAPS) for id_ in taken if id_ not in landed]
    suppressed = max(each.suppressed for each in gathered)
    commit = replace(gathered[-1], taken=landed, left_out=tuple(left_out), suppressed=suppressed)
    return commit, [change for kind, change in changes if kind == "plan"]


def _concluded(
    snapshot: ThreadSnapshot, state: ThreadState, sent: PendingCommit, commit: str
) -> tuple[ThreadState, str]:
    text = reply_text(
        "applied",
        taken=sent.taken,
        left_out=sent.left_out,
        suppressed=sent.suppressed,
        commit=commit,
        thread=snapshot.thread,
    )
    return replace(state, committed=(sent.comment, text) if commit else state.committed, committing=None), text


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
