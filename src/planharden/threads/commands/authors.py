"""Works out who wrote each command, and when. A comment can be edited, and not only by its author."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from planharden import limits
from planharden.config.commands import Command
from planharden.findings.settling.reasons import refusal_of
from planharden.ports.github import Comment, EditHistory, ThreadReader, Version
from planharden.threads.commands.table import commands_in


@dataclass(frozen=True)
class Written:
    # As of the edit that brought the command in: with that editor as its author, and a key of its own.
    comment: Comment
    command: Command
    # Everyone who had a hand in it.
    writers: tuple[str, ...]


async def commands_written(github: ThreadReader, comments: Sequence[Comment]) -> list[Written]:
    """Oldest first."""
    holding = [comment for comment in comments if commands_in(comment.body)]
    unclear = [comment.node for comment in holding if _needs_history(comment)]
    histories = await github.histories(unclear) if unclear else {}
    written = [each for comment in holding for each in _written(comment, histories.get(comment.node, EditHistory()))]
    return sorted(written, key=lambda each: each.comment.order)


def _needs_history(comment: Comment) -> bool:
    """A review does not say whether it was edited, and only its history says whether a comment came by mail."""
    as_mail = commands_in(comment.body, by_mail=True)
    return comment.is_review or comment.updated != comment.created or as_mail != commands_in(comment.body)


def _written(comment: Comment, history: EditHistory) -> Iterator[Written]:
    versions = history.versions or (Version(comment.author, comment.created, comment.body),)
    comment = replace(comment, by_mail=history.by_mail, body=versions[-1].body or comment.body)
    said = [None if version.body is None else commands_in(version.body, history.by_mail) for version in versions]
    for command in commands_in(comment.body, history.by_mail):
        # A version that was deleted from the history may have held it.
        since = _run_start([then is None or any(_is_same(each, command) for each in then) for then in said])
        worded = _run_start([then is None or command in then for then in said])
        begun = _run_start([then is None or any(_begins(each, command) for each in then) for then in said])
        writers = tuple(dict.fromkeys(versions[index].by for index in (begun, since, worded)))
        if since == 0 and not comment.is_review:
            # A reply is drafted in a review before it is shown, so a lower id may come later.
            yield Written(replace(comment, own_key=-comment.id) if comment.path else comment, command, writers)
            continue
        by, at = versions[since].by, max(versions[since].at, comment.created)
        key = -1 - zlib.crc32(f"{comment.node} {since and at}".encode())
        yield Written(
            replace(comment, author=by, by_bot=by.endswith("[bot]"), created=at, own_key=key), command, writers
        )


def _is_same(earlier: Command, command: Command) -> bool:
    """A command is not given again by an edit to a remark below it, or to a reason that was good enough."""
    if earlier.verb == command.verb == "dismiss" and not refusal_of(earlier.text):
        return earlier.ids == command.ids
    is_remark = all(len(each.pasted.strip().split("\n")) < limits.FEWEST_LINES for each in (earlier, command))
    return earlier == command or (is_remark and replace(earlier, pasted="") == replace(command, pasted=""))


def _begins(earlier: Command, command: Command) -> bool:
    """Mending a slip in someone's command does not make it one's own."""
    return (earlier.verb, earlier.ids) == (command.verb, command.ids)


def _run_start(holds: Sequence[bool]) -> int:
    """The first version of the unbroken run that ends with the present one."""
    return max((index + 1 for index, held in enumerate(holds[:-1]) if not held), default=0)
