"""The issues around an issue. Older Enterprise Servers lack some of these routes, which reads as "none"."""

from typing import Any

from planharden.github import parse
from planharden.github.api import Api, or_none
from planharden.plan.wayfinder import Issue
from planharden.ports.github import Comment

_RECENT_PAGES = 3


class RestRelatives:
    def __init__(self, api: Api, our_login: str) -> None:
        self._api = api
        self._our_login = our_login

    async def issue(self, repository: str, number: int) -> Issue | None:
        if not {".", ".."}.isdisjoint(repository.split("/")):
            return None
        item = await or_none(self._api.get(f"/repos/{repository}/issues/{number}"))
        return _issue(item) if item else None

    async def parent(self, issue: Issue) -> Issue | None:
        item = await or_none(self._api.get(f"{_path(issue)}/parent"))
        return _issue(item) if item else None

    async def sub_issues(self, issue: Issue) -> list[Issue]:
        return list(map(_issue, await or_none(self._api.pages(f"{_path(issue)}/sub_issues")) or []))

    async def blockers(self, issue: Issue) -> list[Issue]:
        return list(map(_issue, await or_none(self._api.pages(f"{_path(issue)}/dependencies/blocked_by")) or []))

    async def recent_issues(self, repository: str) -> list[Issue]:
        items: list[Any] = []
        for page in range(1, _RECENT_PAGES + 1):
            items += await self._api.get(f"/repos/{repository}/issues", state="all", per_page="100", page=str(page))
            if len(items) < 100 * page:
                break
        return [_issue(item) for item in items if "pull_request" not in item]

    async def comments_on(self, issue: Issue) -> list[Comment]:
        items = await or_none(self._api.pages(f"{_path(issue)}/comments")) or []
        return [parse.comment(item, self._our_login) for item in items]

    async def labellers(self, issue: Issue) -> dict[str, str]:
        events = await or_none(self._api.pages(f"{_path(issue)}/events")) or []
        return {e["label"]["name"]: e["actor"]["login"] for e in events if e["event"] == "labeled" and e.get("actor")}

    async def is_public(self, repository: str) -> bool:
        found = await or_none(self._api.get(f"/repos/{repository}"))
        return bool(found and not found["private"])


def _path(issue: Issue) -> str:
    return f"/repos/{issue.repository}/issues/{issue.number}"


def _issue(item: parse.Json) -> Issue:
    return Issue(
        repository="/".join(item["repository_url"].split("/")[-2:]),
        number=item["number"],
        title=item["title"],
        body=item.get("body") or "",
        author=(item.get("user") or {}).get("login", ""),
        labels=tuple(label["name"] for label in item.get("labels", [])),
        is_open=item["state"] == "open",
        abandoned=item.get("state_reason") in ("not_planned", "duplicate"),
        blocker_count=(item.get("issue_dependencies_summary") or {}).get("total_blocked_by"),
        sub_issue_count=parse.sub_issue_count(item),
    )
