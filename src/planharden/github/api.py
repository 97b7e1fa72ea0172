"""Requests to GitHub's API: retries for what is safe to repeat, paging, and errors in our terms."""

import asyncio
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from functools import cache
from typing import Any, TypeVar

import httpx
import httpx2
from githubkit import GitHubCore
from githubkit.auth import UnauthAuthStrategy
from githubkit.cache import MemCacheStrategy
from githubkit.exception import RequestError, RequestFailed

from planharden.network import why_unreachable
from planharden.ports.github import GitHubError

# The version that reaches the most Enterprise Servers. Raw requests send none of their own.
_VERSION = {"X-GitHub-Api-Version": "2022-11-28"}
_WAITS = (0.25, 1.0, 3.0)
_SECONDARY_LIMIT_WAIT = 60.0
_LACKS_PERMISSION = "not accessible by integration"
THROTTLED = "was submitted too quickly"
_T = TypeVar("_T")

Token = Callable[[str], Awaitable[str]]
"""Gives a token. Its argument is one that was just refused, or empty."""

WriteTurn = Callable[[], AbstractAsyncContextManager[None]]
"""Is held for as long as a write lasts."""


class Api:
    def __init__(self, core: GitHubCore[Any], token: Token | None, turn: WriteTurn) -> None:
        self.url = str(core.config.base_url).rstrip("/")
        self._core = core
        self._turn = turn
        self._token = token

    async def token(self) -> str:
        return await self._token("") if self._token else ""

    def with_token(self, token: Token) -> "Api":
        return Api(self._core, token, self._turn)

    async def get(self, path: str, **params: str) -> Any:
        return (await self.request("GET", path, params=params)).json()

    async def pages(self, path: str, key: str = "", **params: str) -> list[Any]:
        return [item async for page in self.each_page(path, key, **params) for item in page]

    async def each_page(self, path: str, key: str = "", **params: str) -> AsyncIterator[list[Any]]:
        query: dict[str, str] = {**params, "per_page": "100"}
        while True:
            response = await self.request("GET", path, params=query)
            yield response.json()[key] if key else response.json()
            if "next" not in response.links:
                return
            # Only the query is taken from the link, so the token goes to no other address.
            query = dict(httpx.URL(response.links["next"]["url"]).params)

    async def write(self, method: str, path: str, body: dict[str, Any], expect: int) -> Any:
        response = await self.request(method, path, body=body)
        if response.status_code != expect:
            raise GitHubError(f"{method} {path} was answered {response.status_code}", transient=True)
        return response.json()

    async def request(
        self, method: str, path: str, params: dict[str, str] | None = None, body: dict[str, Any] | None = None
    ) -> httpx.Response:
        """A POST is never repeated here: only its caller can look whether it took effect."""
        return await self._attempt(lambda token: self._send(method, path, params, body, token), method != "POST")

    async def post(self, url: str, body: dict[str, Any], read: Callable[[httpx.Response], Any], repeat: bool) -> Any:
        """For a POST whose status does not tell whether it failed: what `read` raises counts as a failed attempt."""

        async def send(token: str) -> Any:
            return read(await self._send("POST", url, None, body, token))

        return await self._attempt(send, repeat)

    async def _attempt(self, send: Callable[[str], Awaitable[_T]], repeat: bool) -> _T:
        waits = list(_WAITS) if repeat else []
        token = await self.token()
        renewed = False
        while True:
            try:
                return await send(token)
            except GitHubError as error:
                # A token gains no permission that was granted after it was minted.
                if (error.status == 401 or _LACKS_PERMISSION in str(error)) and self._token and not renewed:
                    token, renewed = await self._token(token), True
                elif error.transient and waits and error.wait <= _WAITS[-1]:
                    await asyncio.sleep(max(waits.pop(0), error.wait))
                else:
                    raise

    async def _send(
        self, method: str, path: str, params: dict[str, str] | None, body: dict[str, Any] | None, token: str
    ) -> httpx.Response:
        headers = _VERSION | ({"Authorization": f"Bearer {token}"} if token else {})
        reads = method == "GET" or (body or {}).get("query", "").lstrip().startswith("query")
        # githubkit's exceptions hold the request and its token, so they are not kept as causes.
        try:
            async with nullcontext() if reads else self._turn():
                response = await self._core.arequest(method, path, params=params or None, json=body, headers=headers)
        except RequestFailed as error:
            _require_method(error.response.raw_response, method)
            raise _refusal(error.response.raw_response) from None
        except RequestError as error:
            said = f"GitHub could not be reached ({type(error.exc).__name__})", why_unreachable(error.exc)
            raise GitHubError("; ".join(filter(None, said)), transient=True) from None
        _require_method(response.raw_response, method)
        if response.status_code != 204 and "json" not in response.headers.get("content-type", ""):
            raise GitHubError("The answer is not JSON; is GITHUB_API_URL the API's address?", response.status_code)
        return response.raw_response


async def or_none(request: Awaitable[_T], absent: tuple[int, ...] = (404, 410)) -> _T | None:
    try:
        return await request
    except GitHubError as error:
        if error.transient or error.status not in absent:
            raise
        return None


def fixed(token: str) -> Token:
    """For one that cannot be renewed."""

    async def same(_: str) -> str:
        return token

    return same


@asynccontextmanager
async def open_api(base_url: str, token: Token | None = None, turn: WriteTurn = nullcontext) -> AsyncIterator[Api]:
    """githubkit's defaults repeat POSTs, never time out and cache without bound, so each is turned off."""
    core = GitHubCore(
        UnauthAuthStrategy(),
        base_url=base_url,
        user_agent="planharden",
        timeout=30,
        auto_retry=False,
        http_cache=False,
        cache_strategy=MemCacheStrategy(),
        ssl_verify=_certificates(),
    )
    async with core:
        yield Api(core, token, turn)


@cache
def _certificates() -> ssl.SSLContext:
    """Loading them is most of the cost of a new client. httpx2 trusts the system's, as git does; httpx does not."""
    return httpx2.create_ssl_context()


def limit_wait(response: httpx.Response, limited: bool) -> float | None:
    """Seconds until a rate limit lifts. None if the headers show no limit and the caller knows of none."""
    if response.headers.get("retry-after", "").isdigit():
        return float(response.headers["retry-after"])
    if response.headers.get("x-ratelimit-remaining") == "0":
        return max(1.0, float(response.headers.get("x-ratelimit-reset", 0)) - time.time())
    return _SECONDARY_LIMIT_WAIT if limited else None


def _require_method(response: httpx.Response, method: str) -> None:
    """A POST that is answered 301 arrives as a GET, whose answer says nothing about it."""
    if response.request.method != method:
        raise GitHubError(f"A {method} was redirected", transient=True) from None


def _refusal(response: httpx.Response) -> GitHubError:
    try:
        body = response.json()
        message = "; ".join(map(str, [body["message"], *body.get("errors", [])]))
    except (ValueError, KeyError, TypeError):
        message = response.reason_phrase
    status, wait = response.status_code, None
    if status in (403, 429):
        wait = limit_wait(response, status == 429 or "rate limit" in message.lower())
    elif status == 422 and THROTTLED in message:
        wait = limit_wait(response, limited=True)
    return GitHubError(f"GitHub answered {status}: {message}", status, status >= 500 or wait is not None, wait or 0)
