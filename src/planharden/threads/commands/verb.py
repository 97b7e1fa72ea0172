"""What a command is, and what its handler is given and gives back."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from planharden.config.commands import Arguments, Command, usage_of
from planharden.config.options import Options
from planharden.findings.report import NotReviewed
from planharden.model.calls import ModelCalls
from planharden.plan.subject import Subject
from planharden.ports.github import Comment, ThreadReader
from planharden.reading.repository import Fetch
from planharden.reading.snapshot import ThreadSnapshot
from planharden.state.thread import PendingCommit, ThreadState

# In their order. The loop runs after the first, and the commit is made after the second.
Phase = Literal["settle", "apply", "answer"]


@dataclass(frozen=True, kw_only=True)
class SettlingContext:
    """As much as the command line, too, can give."""

    subjects: Mapping[str, Subject]
    repository: Fetch
    calls: ModelCalls | NotReviewed
    model: str


@dataclass(frozen=True, kw_only=True)
class CommandContext(SettlingContext):
    github: ThreadReader
    snapshot: ThreadSnapshot
    # There is something to review or compare, even if it cannot be read.
    has_subject: bool
    # Those that the review ran with.
    options: Options
    # If the job runs out of time, another will carry out its commands.
    may_continue: bool = False


@dataclass(frozen=True)
class Done:
    """A command that is given no reply gets a 🚀."""

    state: ThreadState
    replies: tuple[str, ...] = ()
    edits: PendingCommit | None = None


@dataclass(frozen=True)
class Verb:
    name: str
    arguments: Arguments
    does: str
    # May raise InputError, whose message is then the reply.
    handler: Callable[["PendingCommand", ThreadState, CommandContext], Awaitable[Done]]
    # With the last two the repository is fetched. With any but the first, a closed thread's summary is updated too.
    needs: Literal["nothing", "findings", "comparison", "review"] = "nothing"
    phase: Phase = "answer"
    # It can fail a check whose review stands, so no pass is left up where it could not be carried out.
    may_block: bool = False

    @property
    def usage(self) -> str:
        return usage_of(self.name, self.arguments)


@dataclass(frozen=True)
class PendingCommand:
    """A command from someone who may give it."""

    comment: Comment
    command: Command
    verb: Verb
    # A mention, or a reply under a finding, stands for `ask`.
    manner: Literal["command", "mention", "reply"] = "command"
    # For a reply: which of its thread's unasked answers it would get, from 1.
    number: int = 0


CommandReplies = tuple[tuple[Comment, str], ...]
"""What to say, and in answer to which comment."""
