"""What the flows need from the outside world."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal, Protocol

from planharden.findings.casefile import Casefile
from planharden.findings.plan_record import Collision, PlanRecord, PlanState
from planharden.findings.report import Usage
from planharden.panel.request import Reply, Request
from planharden.plan.tree import Match, Tree
from planharden.plan.wayfinder import Issue
from planharden.render.shown import (
    ChangedFile,
    CheckRun,
    CheckState,
    Comment,
    InlineComment,
    Labelling,
    ReviewThread,
    Thread,
)

# Our own words for each failure. What the provider said may be private, and stays in the log.
MODEL_FAILURES = {
    "timeout": "the model did not answer in time",
    "unavailable": "the model service was unavailable",
    "rate-limit": "the model service's rate limit was reached",
    "refusal": "the model declined to answer",
    "truncated": "the answer was cut off",
    "too-long": "the plan does not fit the model's context",
    "malformed": "the answer was not the JSON that was asked for",
    "unknown-model": "the model service does not offer that model",
    "rejected": "the model service rejected the request",
    "bad-key": "the model key was not accepted; the operator must replace it",
    "spend-limit": "the model account's spend limit was reached",
    "daily-budget": "this installation's daily budget is used up; it resets at 00:00 UTC",
    "stopped": "the run was stopped",
    "out-of-time": "the job's time was up",
    "budget": "this run's budget was used up",
    "internal": "planharden itself failed; the log has the reason",
}


class ModelError(Exception):
    def __init__(self, kind: str, usage: Usage | None = None) -> None:
        super().__init__(MODEL_FAILURES[kind])
        self.kind = kind
        self.usage = usage or Usage()


class Model(Protocol):
    async def send(self, request: Request, started: Callable[[], None]) -> Reply:
        """Calls `started` once the reply streams, from when its prompt can be read from the cache."""


class Replies(Protocol):
    async def get(self, scope: str, key: str) -> list[dict[str, Any]] | None: ...

    async def put(self, scope: str, key: str, content: list[dict[str, Any]]) -> None: ...


class Casefiles(Protocol):
    async def load(self, scope: str, number: int) -> Casefile | None: ...

    async def save(self, scope: str, number: int, casefile: Casefile) -> None: ...


class PlanRecords(Protocol):
    async def records(self, scope: str, *states: PlanState) -> list[PlanRecord]:
        """In the order of their pull requests."""

    async def keep_records(self, scope: str, number: int, records: Sequence[PlanRecord]) -> None:
        """In place of all that pull request's."""

    async def collision(self, scope: str, pair: str) -> Collision | None: ...

    async def keep_collision(self, scope: str, pair: str, collision: Collision) -> Collision:
        """Gives the one that stands, which is the first to be kept."""


@dataclass(frozen=True)
class Interruption:
    """A stop or a lock, which must reach a review that is already running."""

    comment: int
    inline: bool
    stop: bool
    locks: tuple[str, ...]


class Interruptions(Protocol):
    async def interrupt(self, scope: str, number: int, interruption: Interruption) -> None: ...

    async def interruptions(self, scope: str, number: int) -> list[Interruption]: ...


class Spending(Protocol):
    """What each installation has spent or reserved on each day, shared by all processes."""

    async def reserve(self, account: int, day: date, dollars: float, limit: float) -> bool:
        """Adds the amount unless that would pass the limit."""

    async def correct(self, account: int, day: date, dollars: float) -> None: ...


class RepositoryError(Exception):
    """The repository cannot be read. The message is ours, holds no address or token, and may be shown."""


class Repository(Protocol):
    """A repository at one commit, or a working tree. Symbolic links are never followed."""

    async def tree(self) -> Tree: ...

    async def read(self, paths: Sequence[str], limit: int) -> dict[str, bytes]:
        """Leaves out what is not a regular file in the tree. A longer file is cut to limit + 1 bytes."""

    async def search(self, words: str, folder: str, most: int) -> list[Match]:
        """Lines that hold this literal text, in any letter case, in path order."""


@dataclass(frozen=True)
class Revisions:
    head: Repository
    base: Repository
    # Where critics, skills and house rules come from: the default branch.
    trusted: Repository


@dataclass(frozen=True)
class Origin:
    repository_id: int
    url: str
    token: str = field(repr=False)
    default_branch: str
    # Empty for an issue, which is grounded in the default branch.
    head: str = ""
    base: str = ""


class Repositories(Protocol):
    def open(self, origin: Origin) -> AbstractAsyncContextManager[Revisions]:
        """Raises RepositoryError if the commits cannot be fetched."""


Progress = Callable[[str, str], None]
"""Hears a call's name and its new state: waiting, reading, done or failed."""

Permission = Literal["none", "read", "triage", "write"]


class GitHubError(Exception):
    """`status` is 0 when no answer came. A transient failure of a write may have taken effect."""

    def __init__(self, message: str, status: int = 0, transient: bool = False, wait: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.transient = transient
        self.wait = wait


class NotInstalledError(GitHubError):
    pass


class Relatives(Protocol):
    """Other issues. One that does not exist, or that the token cannot see, is None or left out."""

    async def issue(self, repository: str, number: int) -> Issue | None: ...

    async def parent(self, issue: Issue) -> Issue | None: ...

    async def sub_issues(self, issue: Issue) -> list[Issue]: ...

    async def blockers(self, issue: Issue) -> list[Issue]: ...

    async def recent_issues(self, repository: str) -> list[Issue]: ...

    async def comments_on(self, issue: Issue) -> list[Comment]: ...

    async def labellers(self, issue: Issue) -> dict[str, str]:
        """Who last set each label."""
        ...

    async def is_public(self, repository: str) -> bool: ...


class ThreadReader(Protocol):
    """One pull request or issue, and the repository that it is in."""

    @property
    def relatives(self) -> Relatives: ...

    def other(self, number: int) -> "ThreadReader":
        """Another pull request or issue of the same repository."""

    async def thread(self) -> Thread: ...

    async def files(self) -> list[ChangedFile]: ...

    async def file(self, path: str, revision: str, limit: int) -> bytes | None:
        """None if there is no such file. An empty revision is the default branch."""

    async def comments(self) -> list[Comment]: ...

    async def inline_comments(self) -> list[Comment]: ...

    async def review_threads(self) -> list[ReviewThread]: ...

    async def check_run(self, head: str) -> CheckRun | None: ...

    async def permission(self, login: str) -> Permission: ...

    async def labellings(self) -> dict[str, Labelling]:
        """The last time that each label was set."""

    async def token(self) -> str:
        """For git."""

    async def origin(self) -> Origin:
        """The default branch. It needs no thread."""


class ThreadWriter(Protocol):
    @property
    def can_check(self) -> bool: ...

    @property
    def can_commit(self) -> bool:
        """Resolving a thread takes the same permission."""

    async def commit(self, branch: str, head: str, message: str, files: Mapping[str, bytes]) -> str | None:
        """The new commit, or None if the branch is no longer at `head`."""

    async def resolve(self, thread: ReviewThread) -> None: ...

    async def reply_in_thread(self, comment: Comment, body: str) -> None: ...

    async def post_comment(self, body: str) -> Comment: ...

    async def edit_comment(self, comment: Comment, body: str) -> None: ...

    async def delete_comment(self, comment: Comment) -> None: ...

    async def react(self, comment: Comment, content: str) -> None: ...

    async def post_review(self, head: str, body: str, comments: Sequence[InlineComment]) -> None: ...

    async def write_check(self, head: str, existing: CheckRun | None, state: CheckState) -> CheckRun: ...


class GitHub(ThreadReader, ThreadWriter, Protocol):
    pass
