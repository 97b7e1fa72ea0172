"""Signed webhook deliveries, and sending them to a receiver on loopback."""

import contextlib
import hmac
import http.client
import json
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import urlsplit

ANSWER_SECONDS = 10
NO_ANSWER = 0


@dataclass(frozen=True)
class Delivery:
    event: str
    action: str | None
    payload: dict = field(repr=False)
    body: bytes = field(repr=False)
    headers: dict[str, str] = field(repr=False)


@dataclass
class Attempt:
    id: int
    delivery: Delivery
    status: int
    at: float
    again: bool


class Webhooks:
    def __init__(self, github):
        self.github = github
        self.attempts: list[Attempt] = []
        self._target = None
        self._sender = ThreadPoolExecutor(max_workers=1, thread_name_prefix="webhooks")

    def emit(self, event, payload):
        body = json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        signature = hmac.new(self.github.webhook_secret.encode(), body, "sha256").hexdigest()
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "GitHub-Hookshot/fake",
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": str(uuid.uuid4()),
            "X-GitHub-Hook-Installation-Target-ID": str(self.github.app_id),
            "X-GitHub-Hook-Installation-Target-Type": "integration",
            "X-Hub-Signature-256": f"sha256={signature}",
        }
        self.send(Delivery(event, payload.get("action"), json.loads(body), body, headers))

    def send(self, delivery):
        self.github.outbox.append(delivery)
        if self._target:
            self._sender.submit(self._post, self._target, delivery)

    def aim(self, url):
        target = urlsplit(url) if url else None
        if target and target.hostname not in ("127.0.0.1", "localhost"):
            raise ValueError(f"Deliveries go to loopback only, not to {url}.")
        self._target = target

    def wait(self, timeout):
        self._sender.submit(lambda: None).result(timeout)

    def _post(self, target, delivery):
        """One attempt: GitHub never retries a failed delivery by itself."""
        if self._target is None:
            return
        # http.client, because respx does not intercept it and it ignores proxy variables.
        connection = http.client.HTTPConnection(target.hostname, target.port, timeout=ANSWER_SECONDS)
        status = NO_ANSWER
        with contextlib.closing(connection), contextlib.suppress(OSError, http.client.HTTPException):
            connection.request("POST", target.path or "/", delivery.body, delivery.headers)
            response = connection.getresponse()
            status = response.status
            response.read()
        again = any(attempt.delivery is delivery for attempt in self.attempts)
        self.attempts.append(Attempt(self.github.next_id(), delivery, status, time.time(), again))
        self.github.delivered.append((delivery, status))
