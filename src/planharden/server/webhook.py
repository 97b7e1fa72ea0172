"""POST /webhook: verify, store, answer. A 202 means that the job is on disk."""

import hashlib
import hmac
import json
from collections.abc import Awaitable, Callable, Collection
from urllib.parse import parse_qs

import structlog
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from planharden.server.events import ACTIONS, Job, jobs_for

log = structlog.get_logger()


class NotStoredError(Exception):
    """The job could not be put in the queue."""


def signature_of(body: bytes, secret: bytes) -> str:
    return "sha256=" + hmac.new(secret, body, hashlib.sha256).hexdigest()


class Webhook:
    def __init__(
        self,
        secret: str,
        enqueue: Callable[[Job], Awaitable[None]],
        accounts: Collection[str] = (),
        app_name: Callable[[], str] = str,
    ) -> None:
        """With no `accounts`, every account that has installed the App is served."""
        self._accounts = {account.lower() for account in accounts}
        self._secret = secret.encode()
        self._enqueue = enqueue
        self._app_name = app_name

    async def receive(self, request: Request) -> Response:
        body = await request.body()
        expected = signature_of(body, self._secret).encode()
        if not hmac.compare_digest(expected, request.headers.get("x-hub-signature-256", "").encode("latin-1")):
            return PlainTextResponse("The signature does not match the webhook secret.", 401)
        event = request.headers.get("x-github-event", "")
        if event not in ACTIONS:
            return PlainTextResponse("Ignored.")
        try:
            if request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
                body = parse_qs(body.decode()).get("payload", [body.decode()])[0].encode()
            jobs = jobs_for(event, request.headers.get("x-github-delivery", ""), json.loads(body), self._app_name())
        except (AttributeError, KeyError, TypeError, ValueError):
            return PlainTextResponse(f"This is not a GitHub App's {event} payload.", 400)
        if not jobs:
            return PlainTextResponse("Ignored.")
        if not all(map(self.is_served, jobs)):
            return PlainTextResponse("Ignored: the operator does not serve this account.")
        try:
            for job in jobs:
                await self._enqueue(job)
        except NotStoredError as error:
            log.error("not stored", delivery=jobs[0]["delivery"], reason=str(error))
            return PlainTextResponse("The job could not be stored. Redeliver this event.", 503)
        return PlainTextResponse("Queued.", 202)

    def is_served(self, job: Job) -> bool:
        return not self._accounts or "removed" in job or job["repository"].partition("/")[0].lower() in self._accounts
