"""A thread as a GitHub Actions job reaches it: with the job's token, and under a name that every workflow shares."""

import hmac
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from planharden.github.access import login_of
from planharden.github.api import Api, fixed, open_api
from planharden.github.parse import Json
from planharden.github.thread import Identity, RestThread
from planharden.ports.github import (
    CHECK_NAME,
    CheckRun,
    CheckState,
    Comment,
    GitHubError,
    InlineComment,
    unless_refused,
)
from planharden.text.strings import shorten

_SLUG = "github-actions"
# A neutral check run passes a required check.
_STATUSES = {None: "pending", "success": "success", "neutral": "success", "failure": "failure"}
_DESCRIPTION_LENGTH = 140


class WorkflowThread(RestThread):
    """A job's check run joins the commit's oldest Actions suite, which a newer suite can hide. A status is in none."""

    async def write_check(self, head: str, existing: CheckRun | None, state: CheckState) -> CheckRun:
        """The status goes first, since a retry tells from the run whether both are written."""
        description = shorten(state.title, _DESCRIPTION_LENGTH)
        status = {"context": CHECK_NAME, "state": _STATUSES[state.conclusion], "description": description}
        # Older copies of the workflow do not grant it.
        with unless_refused(403):
            await self._api.write("POST", f"{self._repo}/statuses/{head}", status, 201)
        return await super().write_check(head, existing, state)


class SignedThread(WorkflowThread):
    """Another workflow may repeat a stranger's text, so a marker is ours only with our signature on the next line.

    The flows never see that line. It covers the repository and the thread, so it cannot be carried to another.
    """

    def __init__(self, api: Api, identity: Identity, repository: str, number: int, key: bytes) -> None:
        super().__init__(api, identity, repository, number, is_pull=None)
        self._key = key

    async def post_comment(self, body: str) -> Comment:
        return await super().post_comment(self._signed(body))

    async def edit_comment(self, comment: Comment, body: str) -> None:
        await super().edit_comment(comment, self._signed(body))

    async def reply_in_thread(self, comment: Comment, body: str) -> None:
        await super().reply_in_thread(comment, self._signed(body))

    async def post_review(self, head: str, body: str, comments: Sequence[InlineComment]) -> None:
        await super().post_review(head, body, [replace(each, body=self._signed(each.body)) for each in comments])

    def _comment(self, item: Json) -> Comment:
        comment = super()._comment(item)
        marker, _, rest = comment.body.partition("\n")
        signature, _, text = rest.partition("\n")
        # An edit in the browser changes the line endings.
        given, due = signature.rstrip("\r").encode(errors="replace"), self._signature(marker.rstrip("\r")).encode()
        if comment.by_us and hmac.compare_digest(given, due):
            return replace(comment, body=f"{marker}\n{text}")
        return replace(comment, by_us=False)

    def _signed(self, body: str) -> str:
        marker, _, text = body.partition("\n")
        return f"{marker}\n{self._signature(marker)}\n{text}"

    def _signature(self, marker: str) -> str:
        digest = hmac.new(self._key, f"{self._number}\0{marker}".encode(errors="replace"), "sha256").hexdigest()
        return f"<!-- signed {digest[:32]} -->"


class Workflow:
    """One job's way to the threads of its repository."""

    def __init__(self, api: Api, repository: str, repository_id: int, signing_key: str) -> None:
        self._api = api
        self._repository = repository
        self._known_login = ""
        self._key = hmac.digest(signing_key.encode(), str(repository_id).encode(), "sha256") if signing_key else b""

    async def thread(self, number: int, is_pull: bool) -> RestThread:
        """Number 0 is the repository itself."""
        may_comment = not number or await self._may_post(f"issues/{number}/comments", {"body": ""})
        may_check = (is_pull or not number) and await self._may_post("check-runs", {})
        # It never commits: a commit by this token starts no workflow, so the new head would get no check.
        lacks = frozenset(() if may_comment else ("issues", "pull_requests"))
        return self._open(number, Identity(await self._login(), _SLUG if may_check else "", lacks=lacks))

    async def comments_on(self, number: int) -> list[Comment]:
        return await self._open(number, Identity(await self._login())).comments()

    async def _login(self) -> str:
        self._known_login = self._known_login or await login_of(self._api)
        return self._known_login

    def _open(self, number: int, identity: Identity) -> RestThread:
        if self._key:
            return SignedThread(self._api, identity, self._repository, number, self._key)
        return WorkflowThread(self._api, identity, self._repository, number, is_pull=None)

    async def _may_post(self, path: str, invalid: Json) -> bool:
        """Nothing tells a token its permissions, but GitHub checks them before it finds a request invalid."""
        try:
            await self._api.post(f"/repos/{self._repository}/{path}", invalid, lambda _: None, repeat=True)
        except GitHubError as error:
            if error.transient or error.status not in (403, 422):
                raise
            return error.status == 422
        return True


@asynccontextmanager
async def open_workflow(
    api_url: str, token: str, repository: str, repository_id: int, signing_key: str
) -> AsyncIterator[Workflow]:
    async with open_api(api_url, fixed(token)) as api:
        yield Workflow(api, repository, repository_id, signing_key)
