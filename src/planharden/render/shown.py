"""A pull request or issue as GitHub shows it, and the things that can be written to it."""

from dataclasses import dataclass
from typing import Literal

Conclusion = Literal["success", "neutral", "failure"]
Barrier = Literal["", "locked", "archived", "permission"]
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

    @property
    def name(self) -> str:
        return f"{self.repository}#{self.number}"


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
