"""Finds the comments that speak to the reviewer without a command. Each is then carried out as `/harden ask`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from planharden.config.commands import Command
from planharden.ports.github import Comment, ThreadReader
from planharden.reading.snapshot import ThreadSnapshot
from planharden.render import markers
from planharden.threads.commands.table import VERBS, commands_in
from planharden.threads.commands.verb import PendingCommand
from planharden.threads.conversation.answer import MOST_UNASKED
from planharden.threads.conversation.speech import is_a_courtesy, mentions_in, mentions_us

# What was said before this has been moved on from, as after an upgrade or once `replies` is switched on.
_STILL_WANTED = timedelta(days=1)


async def questions(github: ThreadReader, snapshot: ThreadSnapshot) -> list[PendingCommand]:
    """Answered or not. Nothing of a stranger's or a bot's is one."""
    if snapshot.problems or not snapshot.config.replies:
        return []
    said = sorted(snapshot.everything_said, key=lambda comment: comment.order)
    listener = _Listener(said, github.app_name)
    found = [
        PendingCommand(_keyed(comment), Command("ask"), VERBS["ask"], "mention")
        for comment in said
        if listener.may_answer(comment) and mentions_us(comment.body, github.app_name)
    ]
    for thread in () if snapshot.thread.skip_label else markers.inline_threads(snapshot.inline):
        found += listener.replies_in(thread.comment.id)
    now = max([snapshot.thread.updated, *(comment.created for comment in said)])
    recent = [pending for pending in found if _is_recent(pending.comment, now)]
    return [pending for pending in recent if await github.permission(pending.comment.author) == "write"]


@dataclass(frozen=True)
class _Listener:
    said: Sequence[Comment]
    name: str

    def may_answer(self, comment: Comment) -> bool:
        return _is_a_persons(comment) and not commands_in(comment.body) and not is_a_courtesy(comment.body)

    def replies_in(self, first: int) -> list[PendingCommand]:
        """Those that follow our own words. Of several in a row by one person, the last stands for all."""
        thread = [comment for comment in self.said if comment.reply_to == first]
        found: list[PendingCommand] = []
        speakers, unasked, waiting = set[str](), 0, False
        for comment in thread:
            if comment.by_us and markers.is_marked(comment.body):
                speakers, waiting = set(), False
                continue
            is_command = bool(commands_in(comment.body))
            if not _is_a_persons(comment) or (is_a_courtesy(comment.body) and not is_command):
                continue
            if waiting and speakers == {comment.author}:
                found.pop()
            speakers |= set() if is_command else {comment.author}
            is_answered = markers.has_reply(thread, str(-comment.id))
            is_ours = not (is_command or mentions_in(comment.body)) and speakers == {comment.author}
            waiting = is_ours and not is_answered and unasked < MOST_UNASKED
            unasked += is_ours and is_answered
            if waiting or (is_ours and is_answered):
                number = unasked + waiting
                found.append(PendingCommand(_keyed(comment), Command("ask"), VERBS["ask"], "reply", number))
        return found


def _is_a_persons(comment: Comment) -> bool:
    return not comment.by_bot and not markers.is_marked(comment.body)


def _keyed(comment: Comment) -> Comment:
    """A mention may be edited into an old comment, so ids do not tell what has been answered."""
    return replace(comment, own_key=-comment.id)


def _is_recent(comment: Comment, now: str) -> bool:
    return datetime.fromisoformat(now) - datetime.fromisoformat(comment.updated or comment.created) < _STILL_WANTED
