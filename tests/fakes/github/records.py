"""What people and the App leave on issues and pull requests."""

import functools
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark").enable("table")


class Refused(ValueError):
    """A test did, in a person's name, something that GitHub does not let a person do."""


def timestamp(seconds=None):
    return datetime.fromtimestamp(time.time() if seconds is None else seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class _Clock:
    """For the times of what is written. People are slower than tests, so no two things happen in one second."""

    def __init__(self):
        self.last, self.lock = 0, threading.Lock()

    def __call__(self):
        with self.lock:
            self.last = max(self.last + 1, int(time.time()))
            return timestamp(self.last)


moment = _Clock()


@dataclass
class Version:
    by: str
    at: str
    # None once someone has deleted it from the history.
    body: str | None


def with_version(item, body, by):
    """Gives the item's history once it is edited so. What was never edited has none."""
    return [*(item.versions or [Version(item.author, item.created_at, item.body)]), Version(by, moment(), body)]


def locked(method):
    """Run a method under the lock that requests are served under."""

    @functools.wraps(method)
    def wrapper(self, *args, **kwargs):
        with self.github.lock:
            return method(self, *args, **kwargs)

    return wrapper


@dataclass(eq=False)
class Comment:
    id: int
    parent: Any = field(repr=False)
    author: str
    body: str
    reaction_ids: dict[tuple[str, str], int] = field(default_factory=dict, repr=False)  # by login and content
    created_at: str = field(default_factory=moment, repr=False)
    versions: list[Version] = field(default_factory=list, repr=False)
    by_mail: bool = False

    @property
    def updated_at(self):
        return self.versions[-1].at if self.versions else self.created_at

    @property
    def github(self):
        return self.parent.github

    @property
    @locked
    def reactions(self):
        return [content for _, content in self.reaction_ids]

    @locked
    def edit(self, body, by=None):
        if body != (before := self.body):
            self.versions, self.body = with_version(self, body, by or self.author), body
            self.parent.announce_comment(self, "edited", by or self.author, changes={"body": {"from": before}})

    @locked
    def delete(self, by="maintainer"):
        self.parent.all_comments.remove(self)
        self.parent.announce_comment(self, "deleted", by)


@dataclass(frozen=True)
class Anchor:
    path: str
    line: int
    side: str = "RIGHT"
    start_line: int | None = None
    start_side: str | None = None

    def rows(self, change):
        if change is None:
            return []
        return change.span(self.start_side or self.side, self.start_line or self.line, self.side, self.line)


@dataclass(eq=False, kw_only=True)
class Review(Comment):
    state: str
    commit_id: str
    implicit: bool = False  # GitHub wraps each reply in an empty review of its own.

    @property
    def comments(self):
        return [c for c in self.parent.all_comments[:] if isinstance(c, ReviewComment) and c.review is self]


@dataclass(eq=False, kw_only=True)
class ReviewComment(Comment):
    review: Review = field(repr=False)
    original: Anchor
    original_commit_id: str
    in_reply_to: int | None = None  # the id of the thread's first comment

    @property
    def path(self):
        return self.original.path

    @property
    def thread_id(self):
        return f"PRRT_{self.in_reply_to or self.id:x}"

    @property
    def resolved_by(self):
        return self.parent.resolvers.get(self.thread_id)

    @property
    def resolved(self):
        return self.resolved_by is not None

    @property
    @locked
    def anchor(self):
        """Where the comment is at the head, or None once it is outdated."""
        return self.parent.follow(self.original, self.original_commit_id)

    @property
    def line(self):
        return getattr(self.anchor, "line", None)

    @property
    def start_line(self):
        return getattr(self.anchor, "start_line", None)

    @property
    def suggestions(self):
        fences = (token for token in MARKDOWN.parse(self.body) if token.type == "fence")
        return [fence.content for fence in fences if fence.info.split()[:1] == ["suggestion"]]

    @property
    def suggestion(self):
        """The first suggestion block's lines, each with its newline."""
        return next(iter(self.suggestions), None)


@dataclass(eq=False)
class MergeGroup:
    """A pull request in the merge queue, on top of those before it."""

    pull: Any
    head: str


@dataclass(eq=False)
class CheckRun:
    id: int
    name: str
    head_sha: str
    status: str = "queued"
    conclusion: str | None = None
    title: str | None = None
    summary: str | None = None
    text: str | None = None
    external_id: str = ""
    details_url: str | None = None
    started_at: str = field(default_factory=timestamp)
    completed_at: str | None = None
    annotations: list[dict] = field(default_factory=list)
    actions: list[dict] = field(default_factory=list)
