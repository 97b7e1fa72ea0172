"""Who may give commands, which are still unanswered, and the replies to them."""

import contextlib
from dataclasses import dataclass

from planharden.config.commands import Command, parse_commands
from planharden.ports import GitHub, GitHubError, ThreadReader
from planharden.render import markers
from planharden.render.comments import reply_body, reply_text
from planharden.render.shown import Comment


@dataclass(frozen=True)
class Order:
    """A command from someone who may give it."""

    comment: Comment
    command: Command


async def acknowledge(github: GitHub, comment_id: int) -> bool:
    """Reacts to a command at once, or refuses it. True if it is to be carried out."""
    await github.thread()
    comments = await github.comments()
    comment = next((comment for comment in comments if comment.id == comment_id), None)
    if comment is None or not _commands_in(comment):
        return False
    if await github.permission(comment.author) != "write":
        # Keyed by person, so that nobody can make the App fill a thread with refusals.
        await reply(github, comments, f"refused:{comment.author}", reply_text("refusal"))
        return False
    with contextlib.suppress(GitHubError):
        await github.react(comment, "eyes")
    return True


async def open_orders(github: ThreadReader, comments: list[Comment], answered: int) -> list[Order]:
    """Oldest first. Reading them from the thread means that a lost or late delivery loses no command."""
    given = [(comment, _commands_in(comment)) for comment in comments if comment.id > answered]
    authors = sorted({comment.author for comment, commands in given if commands})
    allowed = [author for author in authors if await github.permission(author) == "write"]
    # A command that was refused stays refused, even if its author is given permission later.
    refusals = {" ".join(words): comment.id for comment, words in markers.marked(comments, "reply")}
    return [
        Order(comment, command)
        for comment, commands in given
        for command in commands
        if comment.author in allowed and comment.id > refusals.get(f"refused:{comment.author}", 0)
    ]


async def reply(github: GitHub, comments: list[Comment], key: str, text: str) -> None:
    """Once per key, however often the job runs."""
    if all(words != [key] for _, words in markers.marked(comments, "reply")):
        await github.post_comment(reply_body(key, text))


def _commands_in(comment: Comment) -> list[Command]:
    return [] if comment.by_bot else parse_commands(comment.body)
