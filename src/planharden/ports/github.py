"""A pull request or issue as GitHub shows it, and the things that can be written to it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, Protocol, Self

from planharden.config.inheritance import SharedFiles
from planharden.config.repository import SKIP_LABEL
from planharden.plan.wayfinder import Issue
from planharden.ports.repository import Origin

Conclusion = Literal["success", "neutral", "failure"]
Barrier = Literal["", "locked", "archived", "permission"]
CommentPlace = Literal["conversation", "inline", "review"]
CHECK_NAME = "planharden"


@dataclass(frozen=True)
class Pull:
    head: str
    base: str
    draft: bool
    fork: bool
    changed_files: int
    branch: str = ""
    merged: bool = False
    base_branch: str = ""
    # Whose repository the head is in, unless that has been deleted.
    head_owner: str = ""
    # No later than this was the head pushed. A commit's own date is its author's to choose.
    pushed_at: str = ""


@dataclass(frozen=True, kw_only=True)
class Thread:
    """A pull request or an issue."""

    repository: str
    repository_id: int
    repository_url: str
    default_branch: str
    number: int
    url: str
    author: str
    title: str
    body: str
    is_open: bool
    # Closed as not planned, or as a duplicate.
    abandoned: bool
    private: bool
    labels: tuple[str, ...]
    pull: Pull | None
    # Why we cannot comment here, where that is known beforehand.
    barrier: Barrier = ""
    node: str = ""
    # When anything last happened on it.
    updated: str = ""
    sub_issue_count: int = 0

    @property
    def skip_label(self) -> str:
        return next((label for label in self.labels if label.casefold() == SKIP_LABEL), "")

    @property
    def name(self) -> str:
        return f"{self.repository}#{self.number}"


@dataclass(frozen=True)
class RepositoryFacts:
    name: str
    id: int
    is_private: bool


@dataclass(frozen=True)
class Labelling:
    event: int
    login: str
    # Only an installed App can set a label as a bot.
    by_bot: bool


@dataclass(frozen=True)
class ChangedFile:
    path: str
    status: str
    previous_path: str
    edited: bool
    # Empty where GitHub gives none, as for a very large change.
    patch: str


@dataclass(frozen=True)
class ListedFile:
    path: str
    # Empty for a symbolic link or a submodule.
    blob: str
    size: int


@dataclass(frozen=True, kw_only=True)
class Comment:
    id: int
    author: str
    by_us: bool
    by_bot: bool
    body: str
    url: str
    # Where an inline comment sits at the head; None once its lines have changed.
    path: str = ""
    lines: tuple[int, int] | None = None
    reply_to: int = 0
    created: str = ""
    updated: str = ""
    node: str = ""
    # It is the body of a review.
    is_review: bool = False
    by_mail: bool = False
    # Below zero. Ids rise with time only for plain comments as first written, so other commands go by this.
    own_key: int = 0

    @property
    def place(self) -> CommentPlace:
        return "review" if self.is_review else "inline" if self.path else "conversation"

    @property
    def key(self) -> int:
        """What its commands are known by."""
        return self.own_key or self.id

    @property
    def order(self) -> tuple[str, int]:
        return self.created, self.id


@dataclass(frozen=True)
class Version:
    by: str
    at: str
    # None if it was deleted from the history.
    body: str | None = None


@dataclass(frozen=True)
class EditHistory:
    by_mail: bool = False
    # Oldest first. None at all for a text that was never edited.
    versions: tuple[Version, ...] = ()


@dataclass(frozen=True)
class ReviewThread:
    id: str
    # Its first comment.
    comment: int
    # None while it is unresolved.
    resolved_by: str | None


@dataclass(frozen=True)
class InlineComment:
    path: str
    lines: tuple[int, int]
    body: str


@dataclass(frozen=True)
class CheckState:
    # None while the review runs.
    conclusion: Conclusion | None
    title: str
    summary: str
    text: str = ""


@dataclass(frozen=True)
class CheckRun:
    id: int
    state: CheckState
    # The number of the pull request that opened it.
    opened_for: str = ""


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


class IssueReader(Protocol):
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
    def issues(self) -> IssueReader: ...

    @property
    def login(self) -> str:
        """Who we write as."""

    @property
    def app_name(self) -> str:
        """What people mention us by, besides `planharden`. Empty where we are no App."""

    def other(self, number: int) -> Self:
        """Another pull request or issue of the same repository."""

    @property
    def repository(self) -> str:
        """With its owner."""

    async def about(self) -> RepositoryFacts: ...

    async def elsewhere(self, repository: str) -> Self | None:
        """Another repository, to be read only. None if it cannot be seen. Whether it may be is the caller's to ask."""

    async def shared(self, repository: str, path: str) -> SharedFiles | None:
        """A configuration file there, and the critics. It may be as old as `limits.SHARED_CONFIG_SECONDS`."""

    async def thread(self) -> Thread: ...

    async def files(self) -> list[ChangedFile]:
        """Raises UnreadableError if GitHub gives up on the diff."""

    async def file(self, path: str, revision: str, limit: int) -> bytes | None:
        """None if there is no such file. An empty revision is the default branch."""

    async def folder(self, path: str, revision: str) -> list[ListedFile]:
        """Every file below a folder, at any depth; none if there is no such folder."""

    async def content(self, file: ListedFile) -> bytes: ...

    async def comments(self) -> list[Comment]: ...

    async def inline_comments(self) -> list[Comment]: ...

    async def review_threads(self) -> list[ReviewThread]: ...

    async def reviews(self) -> list[Comment]:
        """The bodies of those that have been submitted."""

    async def histories(self, nodes: Sequence[str]) -> dict[str, EditHistory]:
        """Of comments, reviews and issues."""

    async def retitlings(self) -> list[Version]: ...

    async def check_runs(self, head: str) -> list[CheckRun]:
        """Ours, for whichever pull request, newest first."""

    async def open_pulls(self) -> list[int]: ...

    async def pulls_at(self, head: str) -> list[int]:
        """The open pull requests that have this head."""

    async def queued_pulls(self, branch: str, head: str) -> list[int]:
        """Those that this commit of the branch's merge queue holds."""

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


@contextmanager
def unless_refused(*statuses: int) -> Iterator[None]:
    """Ends the block at a refusal with one of these statuses, or with any. What a retry may cure is still raised."""
    try:
        yield
    except GitHubError as error:
        if error.transient or (statuses and error.status not in statuses):
            raise
