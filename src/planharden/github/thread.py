"""One pull request or issue, over REST wherever GitHub offers that."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote

from planharden.config.inheritance import SharedFiles
from planharden.errors import UnreadableError
from planharden.github import graphql, parse
from planharden.github.api import Api, Token, or_none
from planharden.github.contents import Contents
from planharden.github.parse import Json
from planharden.github.related_issues import RestRelatives
from planharden.github.shared_config import SharedCache, shared_files
from planharden.ports.github import (
    CHECK_NAME,
    Barrier,
    ChangedFile,
    CheckRun,
    CheckState,
    Comment,
    EditHistory,
    GitHubError,
    InlineComment,
    Labelling,
    ListedFile,
    Permission,
    RepositoryFacts,
    ReviewThread,
    Thread,
    Version,
)
from planharden.ports.repository import Origin

# Only its hash tells a new empty file from one that is binary or too large to show.
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"


@dataclass(frozen=True)
class Identity:
    login: str
    # The App whose check runs are ours; empty where none may be written.
    app_slug: str = ""
    can_commit: bool = False
    # The permissions that it is known to lack at the level of write.
    lacks: frozenset[str] = frozenset()
    # Gives a token that reads another repository, or None. Without it, one token serves for all.
    token_for: Callable[[str], Awaitable[Token | None]] | None = None
    cache: SharedCache = field(default_factory=SharedCache)
    # Is told the repository of each shared file before that is read.
    before_shared: Callable[[str], Awaitable[None]] | None = None


class RestThread:
    def __init__(self, api: Api, identity: Identity, repository: str, number: int, is_pull: bool | None) -> None:
        self.can_check = bool(identity.app_slug)
        self.can_commit = identity.can_commit
        self.login = identity.login
        self.app_name = identity.login.removesuffix("[bot]") if identity.login.endswith("[bot]") else ""
        self.issues = RestRelatives(api, identity.login)
        self._api = api
        self._contents = Contents(api)
        self._identity = identity
        self._name = repository
        self._number = number
        self._is_pull = is_pull
        self._permissions: dict[str, Permission] = {}

    @property
    def _repo(self) -> str:
        return f"/repos/{self._name}"

    def other(self, number: int) -> Self:
        other = copy(self)
        other._number, other._is_pull = number, None
        return other

    @property
    def repository(self) -> str:
        return self._name

    async def about(self) -> RepositoryFacts:
        return parse.facts(await self._api.get(self._repo))

    async def elsewhere(self, repository: str) -> Self | None:
        api = self._api
        if self._identity.token_for:
            if (token := await self._identity.token_for(repository)) is None:
                return None
            api = api.with_token(token)
        found = await or_none(api.get(f"/repos/{repository}"))
        return type(self)(api, self._identity, found["full_name"], 0, is_pull=None) if found else None

    async def shared(self, repository: str, path: str) -> SharedFiles | None:
        async def read() -> SharedFiles | None:
            other = await self.elsewhere(repository)
            return await shared_files(other, path) if other else None

        if self._identity.before_shared:
            await self._identity.before_shared(repository)
        return await self._identity.cache.get(repository, path, read)

    async def thread(self) -> Thread:
        if not self._is_pull:
            item = await self._api.get(f"{self._repo}/issues/{self._number}")
            self._is_pull = "pull_request" in item
        if self._is_pull:
            item = await self._api.get(f"{self._repo}/pulls/{self._number}")
        repository = item["base"]["repo"] if self._is_pull else await self._api.get(self._repo)
        # A transferred issue redirects to another repository, where it has another number and its own events.
        if not self._is_pull and not item["repository_url"].lower().endswith(f"/{repository['full_name'].lower()}"):
            raise GitHubError(f"The issue was transferred to {item['html_url']}", 410)
        # Reads follow a renamed repository's redirect, but writes do not.
        self._name = repository["full_name"]
        return Thread(
            repository=repository["full_name"],
            repository_id=repository["id"],
            repository_url=repository["html_url"],
            default_branch=repository["default_branch"],
            number=self._number,
            url=item["html_url"],
            author=(item.get("user") or {}).get("login", "ghost"),
            title=item["title"],
            body=item.get("body") or "",
            abandoned=item.get("state_reason") in ("not_planned", "duplicate"),
            private=repository["private"],
            is_open=item["state"] == "open",
            labels=tuple(label["name"] for label in item.get("labels", [])),
            pull=parse.pull(item) if self._is_pull else None,
            barrier=self._barrier(item, repository),
            node=item.get("node_id") or "",
            updated=item.get("updated_at") or "",
            sub_issue_count=parse.sub_issue_count(item),
        )

    def _barrier(self, item: Json, repository: Json) -> Barrier:
        if repository.get("archived"):
            return "archived"
        # A person with write access can comment in spite of a lock.
        if item.get("locked") and self._identity.login.endswith("[bot]"):
            return "locked"
        return "permission" if ("pull_requests" if self._is_pull else "issues") in self._identity.lacks else ""

    async def files(self) -> list[ChangedFile]:
        listed = await or_none(self._api.pages(f"{self._repo}/pulls/{self._number}/files"), absent=(422,))
        if listed is None:
            raise UnreadableError(f"GitHub could not list the files of #{self._number}, as its diff is too large.")
        return [
            ChangedFile(
                file["filename"],
                file["status"],
                file.get("previous_filename") or "",
                # A diff too large to show also reports no changes, but then it is not a rename.
                edited=bool(file.get("changes") or file.get("patch"))
                or file["status"] == "modified"
                or (file["status"] == "added" and file.get("sha") != _EMPTY_BLOB),
                patch=file.get("patch") or "",
            )
            for file in listed
        ]

    async def file(self, path: str, revision: str, limit: int) -> bytes | None:
        return await self._contents.file(self._repo, path, revision, limit)

    async def folder(self, path: str, revision: str) -> list[ListedFile]:
        return await self._contents.folder(self._repo, path, revision)

    async def content(self, file: ListedFile) -> bytes:
        return await self._contents.blob(self._repo, file.blob)

    async def comments(self) -> list[Comment]:
        return list(map(self._comment, await self._api.pages(f"{self._repo}/issues/{self._number}/comments")))

    async def inline_comments(self) -> list[Comment]:
        return list(map(self._comment, await self._api.pages(f"{self._repo}/pulls/{self._number}/comments")))

    async def review_threads(self) -> list[ReviewThread]:
        return await graphql.review_threads(self._api, self._name, self._number)

    async def reviews(self) -> list[Comment]:
        reviews = await self._api.pages(f"{self._repo}/pulls/{self._number}/reviews")
        return [self._comment(review) for review in reviews if review.get("submitted_at") and review.get("body")]

    async def histories(self, nodes: Sequence[str]) -> dict[str, EditHistory]:
        return await graphql.histories(self._api, nodes)

    async def retitlings(self) -> list[Version]:
        events = await self._api.pages(f"{self._repo}/issues/{self._number}/events")
        renamed = (event for event in events if event["event"] == "renamed")
        return [Version((event.get("actor") or {}).get("login", "ghost"), event["created_at"]) for event in renamed]

    async def check_runs(self, head: str) -> list[CheckRun]:
        path = f"{self._repo}/commits/{head}/check-runs"
        runs = await self._api.pages(path, "check_runs", check_name=CHECK_NAME, filter="all")
        ours = (run for run in runs if (run.get("app") or {}).get("slug") == self._identity.app_slug)
        return sorted(map(parse.check_run, ours), key=lambda run: -run.id)

    async def open_pulls(self) -> list[int]:
        return sorted(pull["number"] for pull in await self._api.pages(f"{self._repo}/pulls", state="open"))

    async def pulls_at(self, head: str) -> list[int]:
        pulls = await or_none(self._api.pages(f"{self._repo}/commits/{head}/pulls"), absent=(404, 422)) or []
        # The list also has the pull requests of a fork's parent, and those that hold the commit below their head.
        own = (pull for pull in pulls if pull["base"]["repo"]["full_name"].lower() == self._name.lower())
        return sorted(pull["number"] for pull in own if pull["state"] == "open" and pull["head"]["sha"] == head)

    async def queued_pulls(self, branch: str, head: str) -> list[int]:
        return await graphql.queued_pulls(self._api, self._name, branch, head)

    async def permission(self, login: str) -> Permission:
        if login not in self._permissions:
            path = f"{self._repo}/collaborators/{quote(login, safe='')}/permission"
            self._permissions[login] = parse.permission(await or_none(self._api.get(path), absent=(404,)) or {})
        return self._permissions[login]

    async def labellings(self) -> dict[str, Labelling]:
        events = await self._api.pages(f"{self._repo}/issues/{self._number}/events")
        return {
            event["label"]["name"]: Labelling(event["id"], actor["login"], actor.get("type") == "Bot")
            for event in events
            if event["event"] == "labeled" and (actor := event.get("actor"))
        }

    async def token(self) -> str:
        return await self._api.token()

    async def origin(self) -> Origin:
        repository = await self._api.get(self._repo)
        return Origin(
            repository["id"], f"{repository['html_url']}.git", await self.token(), repository["default_branch"]
        )

    async def post_comment(self, body: str) -> Comment:
        path = f"{self._repo}/issues/{self._number}/comments"
        return self._comment(await self._api.write("POST", path, {"body": body}, 201))

    async def edit_comment(self, comment: Comment, body: str) -> None:
        await self._api.write("PATCH", self._path_of(comment), {"body": body}, 200)

    async def delete_comment(self, comment: Comment) -> None:
        await self._api.request("DELETE", self._path_of(comment))

    async def react(self, comment: Comment, content: str) -> None:
        if comment.is_review:
            await graphql.add_reaction(self._api, comment.node, content)
            return
        # The same reaction twice is one reaction.
        await self._api.post(f"{self._path_of(comment)}/reactions", {"content": content}, lambda _: None, repeat=True)

    async def post_review(self, head: str, body: str, comments: Sequence[InlineComment]) -> None:
        review = {"commit_id": head, "event": "COMMENT", "body": body, "comments": list(map(parse.placed, comments))}
        await self._api.write("POST", f"{self._repo}/pulls/{self._number}/reviews", review, 200)

    async def reply_in_thread(self, comment: Comment, body: str) -> None:
        # GitHub refuses a reply to a reply.
        path = f"{self._repo}/pulls/{self._number}/comments/{comment.reply_to or comment.id}/replies"
        await self._api.write("POST", path, {"body": body}, 201)

    async def resolve(self, thread: ReviewThread) -> None:
        await graphql.resolve_thread(self._api, thread)

    async def commit(self, branch: str, head: str, message: str, files: Mapping[str, bytes]) -> str | None:
        return await graphql.commit(self._api, self._name, branch, head, message, files)

    async def write_check(self, head: str, existing: CheckRun | None, state: CheckState) -> CheckRun:
        body: Json = {"output": {"title": state.title, "summary": state.summary, "text": state.text}}
        body |= (
            {"status": "completed", "conclusion": state.conclusion} if state.conclusion else {"status": "in_progress"}
        )
        if existing:
            run = await self._api.write("PATCH", f"{self._repo}/check-runs/{existing.id}", body, 200)
        else:
            # A fork's check events name no pull request, so the run carries the number itself.
            body |= {"name": CHECK_NAME, "head_sha": head, "external_id": str(self._number)}
            run = await self._api.write("POST", f"{self._repo}/check-runs", body, 201)
        return CheckRun(run["id"], state)

    def _path_of(self, comment: Comment) -> str:
        return f"{self._repo}/{'pulls' if comment.path else 'issues'}/comments/{comment.id}"

    def _comment(self, item: Json) -> Comment:
        return parse.comment(item, self._identity.login)
