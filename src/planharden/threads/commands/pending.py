"""Who may give commands, which are still unanswered, and the replies to them."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from planharden.config.repository import RepoConfig
from planharden.findings import holds
from planharden.ports.github import Comment, CommentPlace, GitHub, GitHubError, ThreadReader, unless_refused
from planharden.ports.store import Interruption, Interruptions
from planharden.reading.snapshot import ThreadSnapshot, read_config, read_snapshot
from planharden.render import markers
from planharden.render.comments import reply_body, reply_text
from planharden.review.context import Interrupted, Listen
from planharden.state.thread import ThreadState
from planharden.threads.commands.authors import Written, commands_written
from planharden.threads.commands.table import VERBS, commands_in
from planharden.threads.commands.verb import (
    CommandReplies,
    PendingCommand,
)
from planharden.threads.conversation.questions import questions


async def acknowledge(github: GitHub, interruptions: Interruptions, comment_id: int, place: CommentPlace) -> bool:
    """Reacts to a command at once, or refuses it, even while a review runs. True if it is to be carried out."""
    thread = await github.thread()
    if thread.barrier:
        # The update puts the reason in the check run.
        return True
    comments = await github.comments() + (await github.inline_comments() if place == "inline" else [])
    among = await github.reviews() if place == "review" else comments
    said = [c for c in among if (c.id, c.place) == (comment_id, place)]
    if not (written := await commands_written(github, said)):
        return bool(said) and await _acknowledge_question(github, said[0])
    by_a_bot = any(_is_bot(writer) for each in written for writer in each.writers)
    config = (await read_config(github))[0] if by_a_bot else RepoConfig()
    allowed, told = [], set()
    for each in written:
        if not (barred := await _barred(github, each, config)):
            allowed.append(each)
        elif barred not in told:
            told.add(barred)
            # Keyed by person, so that nobody can make the App fill a thread with refusals.
            text = reply_text("untrusted_bot", bot=barred) if _is_bot(barred) else reply_text("refusal")
            await reply(github, comments, f"refused:{barred}", text, each.comment)
    for comment in dict.fromkeys(each.comment for each in allowed):
        commands = [each.command for each in allowed if each.comment == comment]
        stop = any(command.verb == "stop" for command in commands)
        locks = tuple(lock for command in commands for lock in command.options.locks if lock)
        if stop or locks:
            sent = Interruption(comment.key, place == "inline", stop, locks)
            await interruptions.interrupt(str(thread.repository_id), thread.number, sent)
    if allowed:
        await react(github, allowed[0].comment, "eyes")
    return bool(allowed)


async def _acknowledge_question(github: GitHub, comment: Comment) -> bool:
    if comment.by_bot or await github.permission(comment.author) != "write":
        return False
    asked = await questions(github, await read_snapshot(github))
    if is_asked := any((each.comment.id, each.comment.place) == (comment.id, comment.place) for each in asked):
        await react(github, comment, "eyes")
    return is_asked


async def pending_commands(github: ThreadReader, snapshot: ThreadSnapshot, state: ThreadState) -> list[PendingCommand]:
    """Oldest first. Reading them from the thread means that a lost or late delivery loses no command."""
    # A command that was refused stays refused, even if its author is given permission later.
    refusals = {key: comment.order for key, comment in markers.replies_by_key(snapshot.everything_said)}
    typed = [
        PendingCommand(each.comment, each.command, VERBS[each.command.verb])
        for each in await _unanswered(github, snapshot, state)
        if not await _barred(github, each, snapshot.config)
        and all(each.comment.order > refusals.get(f"refused:{writer}", ("", 0)) for writer in each.writers)
    ]
    spoken = [p for p in await questions(github, snapshot) if not state.has_answered(p.comment.key, inline=False)]
    return sorted((_in_its_turn(p, snapshot) for p in [*typed, *spoken]), key=lambda pending: pending.comment.order)


def _in_its_turn(pending: PendingCommand, snapshot: ThreadSnapshot) -> PendingCommand:
    """What a posted answer did to a finding is restored before any later command about that finding is carried out."""
    is_posted = pending.verb.name == "ask" and markers.has_reply(snapshot.everything_said, str(pending.comment.key))
    return replace(pending, verb=replace(pending.verb, phase="settle")) if is_posted else pending


async def unheard(github: ThreadReader, snapshot: ThreadSnapshot, state: ThreadState) -> list[Comment]:
    """The newest command of each person or bot who may give none and has not been told so."""
    written = await _unanswered(github, snapshot, state)
    newest = {await _barred(github, each, snapshot.config): each.comment for each in written}
    said = snapshot.everything_said
    return [comment for who, comment in newest.items() if who and not markers.has_reply(said, f"refused:{who}")]


async def may_have_blocked(github: ThreadReader, comment_id: int) -> bool:
    """Whether this comment has a command that can fail the check. If it cannot be read, it may."""
    try:
        said = [*await github.comments(), *await github.inline_comments(), *await github.reviews()]
    except GitHubError:
        return True
    bodies = (comment.body for comment in said if comment.id == comment_id)
    return any(VERBS[command.verb].may_block for body in bodies for command in commands_in(body) if not command.error)


def with_first_command(state: ThreadState, snapshot: ThreadSnapshot) -> ThreadState:
    """State that has no basis kept no keys either. What it passed over in edits and reviews must not fire now."""
    sticky = markers.sticky_of(snapshot.comments)
    return replace(state, keys_from=sticky.updated) if sticky and not (state.basis or state.keys_from) else state


def with_answered(state: ThreadState, commands: Sequence[PendingCommand]) -> ThreadState:
    comments = [pending.comment for pending in commands]
    return replace(
        state,
        answered=max([state.answered, *(comment.key for comment in comments if not comment.path)]),
        answered_keys=tuple(dict.fromkeys([*state.answered_keys, *(c.own_key for c in comments if c.own_key)])),
    )


async def _unanswered(github: ThreadReader, snapshot: ThreadSnapshot, state: ThreadState) -> list[Written]:
    first = with_first_command(state, snapshot).keys_from

    def is_open(comment: Comment) -> bool:
        if comment.key in (comment.id, -comment.id):
            return not any(state.has_answered(key, bool(comment.path)) for key in (comment.id, comment.key))
        return comment.created >= first and not state.has_answered(comment.key, bool(comment.path))

    changed = [c for c in snapshot.everything_said if c.is_review or c.updated != c.created or is_open(c)]
    return [each for each in await commands_written(github, changed) if is_open(each.comment)]


def listener(
    interruptions: Interruptions, snapshot: ThreadSnapshot, state: ThreadState, commands: Sequence[PendingCommand]
) -> Listen:
    """Hears the stops and locks that were sent after the command that started this run."""
    reviews = [n for n, pending in enumerate(commands) if pending.verb.needs == "review"]
    before = {pending.comment.key for pending in commands[: reviews[-1] + 1]} if reviews else set()
    stopped = any(pending.verb.name == "stop" and pending.comment.key not in before for pending in commands)

    async def listen() -> Interrupted:
        sent = await interruptions.interruptions(snapshot.scope, snapshot.thread.number)
        later = [i for i in sent if not state.has_answered(i.comment, i.inline) and i.comment not in before]
        return Interrupted(stopped or any(i.stop for i in later), tuple(lock for i in later for lock in i.locks))

    return listen


async def post_replies(github: GitHub, snapshot: ThreadSnapshot, replies: CommandReplies, state: ThreadState) -> None:
    """Posts one reply to each comment, with all that there is to say to it."""
    for comment in sorted({comment for comment, _ in replies}, key=lambda comment: comment.order):
        text = "\n\n".join(dict.fromkeys(text for to, text in replies if to == comment))
        await reply(github, snapshot.comments + snapshot.inline, str(comment.key), text, comment, state)


async def applaud(github: GitHub, commands: Sequence[PendingCommand], replies: CommandReplies) -> None:
    """A typed command that got no reply was done."""
    for comment in {p.comment for p in commands if p.manner == "command"} - {comment for comment, _ in replies}:
        await react(github, comment, "rocket")


async def call_off(
    github: GitHub,
    snapshot: ThreadSnapshot,
    commands: Sequence[PendingCommand],
    replies: CommandReplies,
    state: ThreadState,
) -> None:
    """Answers the commands of a fork that was pushed to while they were carried out. `replies` have been posted."""
    told, text = {comment for comment, _ in replies}, reply_text("error", message=holds.PUSHED.message)
    void = tuple((p.comment, text) for p in commands if p.verb.needs in ("review", "comparison"))
    await post_replies(github, snapshot, tuple(each for each in void if each[0] not in told), state)
    await applaud(github, commands, replies + void)


async def reply(
    github: GitHub,
    comments: Sequence[Comment],
    key: str,
    text: str,
    to: Comment | None = None,
    state: ThreadState | None = None,
) -> None:
    """Once per key, however often the job runs. A command in a finding's thread is answered there."""
    if markers.has_reply(comments, key):
        return
    body = reply_body(key, text, state)
    if to and to.path:
        # The thread's first comment may have been deleted.
        with unless_refused(404, 422):
            await github.reply_in_thread(to, body)
            return
    await github.post_comment(body)


async def react(github: GitHub, comment: Comment, content: str) -> None:
    with contextlib.suppress(GitHubError):
        await github.react(comment, content)


async def _barred(github: ThreadReader, written: Written, config: RepoConfig) -> str:
    """The first of its writers who may give no command, if any."""
    for login in written.writers:
        if not (config.trusts(login) if _is_bot(login) else await github.permission(login) == "write"):
            return login
    return ""


def _is_bot(login: str) -> bool:
    return login.endswith("[bot]")
