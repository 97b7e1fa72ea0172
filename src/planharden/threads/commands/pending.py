"""Who may give commands, which are still unanswered, and the replies to them."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from planharden.config.repository import RepoConfig
from planharden.ports.github import Comment, GitHub, GitHubError, ThreadReader, unless_refused
from planharden.ports.store import Interruption, Interruptions
from planharden.reading.snapshot import ThreadSnapshot, read_config
from planharden.render import markers
from planharden.render.comments import reply_body, reply_text
from planharden.review.context import Interrupted, Listen
from planharden.state.thread import ThreadState
from planharden.threads.commands.table import VERBS, commands_in
from planharden.threads.commands.verb import (
    CommandReplies,
    PendingCommand,
)


async def acknowledge(github: GitHub, interruptions: Interruptions, comment_id: int, inline: bool) -> bool:
    """Reacts to a command at once, or refuses it, even while a review runs. True if it is to be carried out."""
    thread = await github.thread()
    if thread.barrier:
        # The update puts the reason in the check run.
        return True
    comments = await github.comments() + (await github.inline_comments() if inline else [])
    comment = next((c for c in comments if (c.id, bool(c.path)) == (comment_id, inline)), None)
    if comment is None or not (commands := commands_in(comment.body)):
        return False
    config = (await read_config(github))[0] if comment.by_bot else RepoConfig()
    if not await _may_command(github, comment, config):
        # Keyed by person, so that nobody can make the App fill a thread with refusals. A bot might answer one.
        if not comment.by_bot:
            await reply(github, comments, f"refused:{comment.author}", reply_text("refusal"), comment)
        return False
    stop = any(command.verb == "stop" for command in commands)
    locks = tuple(lock for command in commands for lock in command.options.locks if lock)
    if stop or locks:
        await interruptions.interrupt(
            str(thread.repository_id), thread.number, Interruption(comment.id, inline, stop, locks)
        )
    await react(github, comment, "eyes")
    return True


async def pending_commands(github: ThreadReader, snapshot: ThreadSnapshot, state: ThreadState) -> list[PendingCommand]:
    """Oldest first. Reading them from the thread means that a lost or late delivery loses no command."""
    comments = sorted(snapshot.comments + snapshot.inline, key=lambda comment: (comment.created, comment.id))
    given = [(c, commands_in(c.body)) for c in comments if not state.has_answered(c.id, bool(c.path))]
    allowed = [c.author for c, commands in given if commands and await _may_command(github, c, snapshot.config)]
    # A command that was refused stays refused, even if its author is given permission later.
    refusals = {" ".join(words): (c.created, c.id) for c, words in markers.marked(comments, "reply")}
    return [
        PendingCommand(comment, command, VERBS[command.verb])
        for comment, commands in given
        for command in commands
        if comment.author in allowed
        and (comment.created, comment.id) > refusals.get(f"refused:{comment.author}", ("", 0))
    ]


def unheard(snapshot: ThreadSnapshot, state: ThreadState, commands: Sequence[PendingCommand]) -> list[Comment]:
    """The newest command of each person who may give none and has not been told so."""
    comments, carried_out = snapshot.comments + snapshot.inline, {pending.comment for pending in commands}
    newest = {
        comment.author: comment
        for comment in sorted(comments, key=lambda comment: (comment.created, comment.id))
        if not (comment.by_bot or comment in carried_out or state.has_answered(comment.id, bool(comment.path)))
        and commands_in(comment.body)
    }
    return [comment for author, comment in newest.items() if not markers.has_reply(comments, f"refused:{author}")]


def with_answered(state: ThreadState, commands: Sequence[PendingCommand]) -> ThreadState:
    return replace(
        state,
        answered=max([state.answered, *(pending.comment.id for pending in commands if not pending.comment.path)]),
        answered_inline=max(
            [state.answered_inline, *(pending.comment.id for pending in commands if pending.comment.path)]
        ),
    )


def listener(
    interruptions: Interruptions, snapshot: ThreadSnapshot, state: ThreadState, commands: Sequence[PendingCommand]
) -> Listen:
    """Hears the stops and locks that were sent after the command that started this run."""
    reviews = [n for n, pending in enumerate(commands) if pending.verb.needs == "review"]
    before = {pending.comment.id for pending in commands[: reviews[-1] + 1]} if reviews else set()
    stopped = any(pending.verb.name == "stop" and pending.comment.id not in before for pending in commands)

    async def listen() -> Interrupted:
        sent = await interruptions.interruptions(snapshot.scope, snapshot.thread.number)
        later = [i for i in sent if not state.has_answered(i.comment, i.inline) and i.comment not in before]
        return Interrupted(stopped or any(i.stop for i in later), tuple(lock for i in later for lock in i.locks))

    return listen


async def post_replies(github: GitHub, snapshot: ThreadSnapshot, replies: CommandReplies) -> None:
    """Posts one reply to each comment, with all that there is to say to it."""
    for comment in sorted({comment for comment, _ in replies}, key=lambda comment: (comment.created, comment.id)):
        text = "\n\n".join(dict.fromkeys(text for to, text in replies if to == comment))
        await reply(github, snapshot.comments + snapshot.inline, str(comment.id), text, comment)


async def reply(github: GitHub, comments: Sequence[Comment], key: str, text: str, to: Comment | None = None) -> None:
    """Once per key, however often the job runs. A command in a finding's thread is answered there."""
    if markers.has_reply(comments, key):
        return
    if to and to.path:
        # The thread's first comment may have been deleted.
        with unless_refused(404, 422):
            await github.reply_in_thread(to, reply_body(key, text))
            return
    await github.post_comment(reply_body(key, text))


async def react(github: GitHub, comment: Comment, content: str) -> None:
    with contextlib.suppress(GitHubError):
        await github.react(comment, content)


async def _may_command(github: ThreadReader, comment: Comment, config: RepoConfig) -> bool:
    return config.trusts(comment.author) if comment.by_bot else await github.permission(comment.author) == "write"
