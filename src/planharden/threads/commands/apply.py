"""The commit that `/harden apply` makes. It is noted before it is sent, as its answer may never come."""

import hashlib
from dataclasses import replace

from planharden import limits
from planharden.errors import InputError, UnreadableError
from planharden.findings.edits.combine import Change
from planharden.findings.edits.write_file import rewrite
from planharden.ports.github import GitHub, GitHubError, unless_refused
from planharden.render.comments import reply_text
from planharden.state.thread import PendingCommit
from planharden.threads.commands.pending import PendingCommand
from planharden.threads.save import StateSaver


async def commit_edits(
    github: GitHub, record: StateSaver, application: PendingCommit, changes: list[Change], order: PendingCommand
) -> str:
    """Gives the reply. Where no commit can be made, the edits are offered as suggestions."""
    thread, pull = record.snapshot.thread, record.snapshot.thread.pull
    if not (pull and changes and github.can_commit and thread.is_open) or pull.fork:
        return await _concluded(record, application, "")
    files = {}
    for path in {change.path for change in changes}:
        data = await github.file(path, pull.head, limits.PLAN_BYTES) or b""
        files[path] = rewrite(data, [change.edit for change in changes if change.path == path])
    # No word of a model goes into a commit message, where it could close an issue.
    ids = ", ".join(id_ for change in changes for id_ in change.findings)
    message = f"Apply plan review edits {ids}\n\nAsked for by {order.comment.author}."
    digests = {path: _digest(data) for path, data in files.items()}
    await record.save(replace(record.state, committing=replace(application, files=digests)))
    commit: str | None = ""
    # A protected branch refuses it.
    with unless_refused():
        commit = await github.commit(pull.branch, pull.head, message, files)
    text = await _concluded(record, application, commit or "")
    if commit is None:
        raise InputError("The branch has moved since it was reviewed, so nothing was committed. Ask again.")
    return text


async def find_lost_commit(github: GitHub, record: StateSaver) -> None:
    """A commit whose answer was lost took effect if the branch now holds its files."""
    sent, pull = record.state.committing, record.snapshot.thread.pull
    if not (sent and pull):
        return
    try:
        now = {path: _digest(await github.file(path, pull.branch, limits.PLAN_BYTES) or b"") for path in sent.files}
    except UnreadableError:
        now = {}
    if now == sent.files and pull.head == sent.parent and record.snapshot.thread.is_open:
        raise GitHubError("The pull request does not show its branch's newest commit yet", transient=True)
    await _concluded(record, sent, pull.head if now == sent.files and pull.head != sent.parent else "")


async def _concluded(record: StateSaver, application: PendingCommit, commit: str) -> str:
    text = reply_text(
        "applied",
        taken=application.taken,
        left_out=application.left_out,
        suppressed=application.suppressed,
        commit=commit,
        thread=record.snapshot.thread,
    )
    committed = (application.comment, text) if commit else record.state.committed
    await record.save(replace(record.state, committed=committed, committing=None))
    return text


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
