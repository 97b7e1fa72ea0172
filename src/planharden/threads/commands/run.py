"""Carries out a thread's commands, a phase at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

from planharden.errors import InputError
from planharden.ports.github import Comment
from planharden.render.comments import reply_text
from planharden.state.thread import PendingCommit, ThreadState
from planharden.threads.commands.verb import CommandContext, CommandReplies, PendingCommand, Phase


@dataclass(frozen=True)
class CarriedOut:
    state: ThreadState
    replies: CommandReplies
    edits: list[tuple[Comment, PendingCommit]]


async def run_commands(
    phase: Phase, commands: Sequence[PendingCommand], state: ThreadState, context: CommandContext
) -> CarriedOut:
    replies, edits = [], []
    # Our own commit makes the job look again, and what led up to it is not carried out twice.
    committed = [n for n, pending in enumerate(commands) if pending.comment.key == state.committed[0]]
    if committed and phase == "apply":
        replies.append((commands[committed[-1]].comment, state.committed[1]))
    for pending in commands[committed[-1] + 1 :] if committed and phase != "answer" else commands:
        if pending.verb.phase != phase or pending.command.error:
            continue
        try:
            done = await pending.verb.handler(pending, state, context)
        except InputError as error:
            replies.append((pending.comment, reply_text("error", message=str(error))))
            continue
        state = done.state
        replies += [(pending.comment, text) for text in done.replies]
        if done.edits:
            edits.append((pending.comment, done.edits))
    return CarriedOut(state, tuple(replies), edits)
