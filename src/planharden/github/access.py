"""The two ways to reach a thread: as the App, with installation tokens, or with a person's token."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

import jwt
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from planharden.config.inheritance import SharedFiles
from planharden.errors import InputError
from planharden.github import parse
from planharden.github.api import Api, Token, fixed, open_api
from planharden.github.pacing import Pace
from planharden.github.shared_config import SharedCache
from planharden.github.thread import Identity, RestThread
from planharden.ports.github import GitHubError, NotInstalledError, RepositoryFacts

_EXPIRY_MARGIN_SECONDS = 300
_WRITTEN = ("checks", "issues", "pull_requests")
_READ_ELSEWHERE = ("contents", "issues", "pull_requests")


@dataclass(frozen=True, repr=False)
class _Grant:
    token: str
    expires: float
    permissions: dict[str, str]

    @property
    def lacks(self) -> frozenset[str]:
        return frozenset(name for name in _WRITTEN if self.permissions.get(name) != "write")


class App:
    """Tokens are minted here because githubkit's own minting races, and mistakes some file paths for App routes."""

    def __init__(self, api_url: str, app_id: str, private_key: str, writes_per_minute: float = 60) -> None:
        try:
            key = load_pem_private_key(private_key.encode(), password=None)
        except (ValueError, TypeError):
            key = None
        if not isinstance(key, RSAPrivateKey):
            raise InputError("The App's private key is not the PEM file that GitHub gave you.")
        # Parsed once, as that takes far longer than signing does.
        self._key = key
        self._api_url = api_url
        self._app_id = app_id
        self._grants: dict[tuple[int, int], _Grant] = {}
        self._minting = asyncio.Lock()
        self.shared: defaultdict[int, SharedCache] = defaultdict(SharedCache)
        # Empty until the first token is made.
        self.slug = ""
        self._paces: defaultdict[int, Pace] = defaultdict(lambda: Pace(writes_per_minute))

    def api(self) -> AbstractAsyncContextManager[Api]:
        """For the App's own routes."""
        return open_api(self._api_url, self._jwt)

    async def _jwt(self, _: str) -> str:
        # A minute back, for a clock that is ahead of GitHub's.
        issued = int(time.time()) - 60
        return jwt.encode({"iss": self._app_id, "iat": issued, "exp": issued + 600}, self._key, "RS256")

    async def is_installed(self, installation: int, repository_id: int) -> bool:
        try:
            await self._mint(installation, repository_id)
        except NotInstalledError:
            return False
        return True

    @asynccontextmanager
    async def thread(
        self,
        installation: int,
        repository_id: int,
        repository: str,
        number: int,
        is_pull: bool,
        before_write: Callable[[], None] = lambda: None,
        before_shared: Callable[[str], Awaitable[None]] | None = None,
    ) -> AsyncIterator[RestThread]:
        """`before_write` may raise, to keep a write from being sent."""

        @asynccontextmanager
        async def turn() -> AsyncIterator[None]:
            async with self._paces[installation].turn():
                before_write()
                yield

        async def token(refused: str) -> str:
            return (await self._grant(installation, repository_id, refused)).token

        grant = await self._grant(installation, repository_id, "")
        if grant.lacks:
            # They may have been granted since, which only a new token shows.
            grant = await self._grant(installation, repository_id, grant.token)
        identity = Identity(
            f"{self.slug}[bot]",
            app_slug=self.slug if grant.permissions.get("checks") == "write" else "",
            can_commit=grant.permissions.get("contents") == "write",
            lacks=grant.lacks,
            token_for=partial(self._reading_token, installation, repository.partition("/")[0], grant),
            cache=self.shared[installation],
            before_shared=before_shared,
        )
        async with open_api(self._api_url, token, turn=turn) as api:
            yield RestThread(api, identity, repository, number, is_pull)

    async def repositories(self, installation: int) -> list[RepositoryFacts]:
        """Those that can still have a review."""
        grant = await self._minted(installation, {"permissions": {"metadata": "read"}})
        async with open_api(self._api_url, fixed(grant.token)) as api:
            listed = await api.pages("/installation/repositories", "repositories")
        return [parse.facts(each) for each in listed if not each.get("archived")]

    async def _reading_token(self, installation: int, owner: str, own: _Grant, repository: str) -> Token | None:
        """For that repository alone. An installation holds those of one owner, and names them without it."""
        others_owner, _, name = repository.partition("/")
        if others_owner.lower() != owner.lower():
            return None
        permissions = {"metadata": "read"} | {each: "read" for each in _READ_ELSEWHERE if each in own.permissions}
        try:
            return fixed((await self._minted(installation, {"repositories": [name], "permissions": permissions})).token)
        except NotInstalledError:
            return None

    async def _grant(self, installation: int, repository_id: int, refused: str) -> _Grant:
        key = (installation, repository_id)
        if not self._is_good(key, refused):
            async with self._minting:
                if not self._is_good(key, refused):
                    grant = await self._mint(installation, repository_id)
                    self._grants = {k: g for k, g in self._grants.items() if g.expires > time.time()} | {key: grant}
        return self._grants[key]

    def _is_good(self, key: tuple[int, int], refused: str) -> bool:
        grant = self._grants.get(key)
        return bool(grant and grant.token != refused and grant.expires > time.time() + _EXPIRY_MARGIN_SECONDS)

    async def _mint(self, installation: int, repository_id: int) -> _Grant:
        return await self._minted(installation, {"repository_ids": [repository_id]})

    async def _minted(self, installation: int, scope: dict[str, Any]) -> _Grant:
        async with self.api() as api:
            self.slug = self.slug or (await api.get("/app"))["slug"]
            path = f"/app/installations/{installation}/access_tokens"
            try:
                minted: dict[str, Any] = await api.write("POST", path, scope, 201)
            except GitHubError as error:
                # 404: the installation is gone. 422: it no longer has this repository.
                if error.status in (404, 422):
                    raise NotInstalledError("The App is not installed on this repository.", error.status) from None
                raise
        expires = datetime.fromisoformat(minted["expires_at"]).timestamp()
        return _Grant(minted["token"], expires, minted.get("permissions", {}))


@asynccontextmanager
async def thread_by_token(api_url: str, token: str, repository: str, number: int) -> AsyncIterator[RestThread]:
    async with open_api(api_url, fixed(token)) as api:
        yield RestThread(api, Identity(await login_of(api)), repository, number, is_pull=None)


async def shared_by_token(api_url: str, token: str, repository: str, path: str) -> SharedFiles | None:
    """With no token, only a public repository is seen."""
    async with open_api(api_url, fixed(token) if token else None) as api:
        return await RestThread(api, Identity(""), repository, 0, is_pull=None).shared(repository, path)


async def login_of(api: Api) -> str:
    try:
        return str((await api.get("/user"))["login"])
    except GitHubError as error:
        # A workflow's token belongs to no user, and is refused here.
        if error.status != 403 or error.transient:
            raise
        return "github-actions[bot]"
