"""A case's issues, read as GitHub's would be, so that a map or a ticket is assembled by the real code."""

from collections.abc import Sequence
from typing import cast

from planharden.config.repository import RepoConfig
from planharden.evaluation.cases import CaseIssue
from planharden.plan.subject import Subject
from planharden.plan.wayfinder import Issue
from planharden.ports.github import Comment, IssueReader, Permission, Thread, ThreadReader
from planharden.reading.related_issues import RelatedIssues
from planharden.reading.snapshot import ThreadSnapshot
from planharden.reading.wayfinder import assemble_map, assemble_ticket
from planharden.threads.commands.table import GRAMMAR

_REPOSITORY = "team/project"
_AUTHOR = "maintainer"


async def subject_of_issues(issues: Sequence[CaseIssue], config: RepoConfig) -> Subject:
    own = issues[0]
    thread = Thread(
        repository=_REPOSITORY,
        repository_id=0,
        repository_url="",
        default_branch="main",
        number=own.number,
        url="",
        author=_AUTHOR,
        title=own.title,
        body=own.body,
        is_open=not own.closed,
        abandoned=False,
        private=True,
        labels=own.labels,
        pull=None,
    )
    # Nothing of the thread is read but its issues and permissions.
    related = RelatedIssues(
        cast(ThreadReader, _Tracker(issues)), ThreadSnapshot(thread, config, (), _comments(own), [], []), GRAMMAR
    )
    is_map = config.wayfinder_kind(own.labels) == "map"
    return await (assemble_map(related) if is_map else assemble_ticket(related, "", quiet=False, link_wait=0))


class _Tracker:
    def __init__(self, issues: Sequence[CaseIssue]) -> None:
        self._given = {each.number: each for each in issues}
        self.issues: IssueReader = self

    async def permission(self, login: str) -> Permission:
        return "write"

    async def issue(self, repository: str, number: int) -> Issue | None:
        return _issue(self._given[number]) if repository == _REPOSITORY and number in self._given else None

    async def parent(self, issue: Issue) -> Issue | None:
        return await self.issue(_REPOSITORY, self._given[issue.number].parent)

    async def sub_issues(self, issue: Issue) -> list[Issue]:
        return [_issue(each) for each in self._given.values() if each.parent == issue.number]

    async def blockers(self, issue: Issue) -> list[Issue]:
        return [_issue(each) for each in self._given.values() if each.number in self._given[issue.number].blocked_by]

    async def recent_issues(self, repository: str) -> list[Issue]:
        return list(map(_issue, self._given.values()))

    async def comments_on(self, issue: Issue) -> list[Comment]:
        return _comments(self._given[issue.number])

    async def labellers(self, issue: Issue) -> dict[str, str]:
        return dict.fromkeys(issue.labels, _AUTHOR)

    async def is_public(self, repository: str) -> bool:
        return False


def _issue(given: CaseIssue) -> Issue:
    return Issue(
        repository=_REPOSITORY,
        number=given.number,
        title=given.title,
        body=given.body,
        author=_AUTHOR,
        labels=given.labels,
        is_open=not given.closed,
    )


def _comments(given: CaseIssue) -> list[Comment]:
    return [
        Comment(id=n, author=_AUTHOR, by_us=False, by_bot=False, body=body, url="")
        for n, body in enumerate(given.comments, 1)
    ]
