"""Admits a request, asks the test what to answer, and plays that answer out in time."""

import asyncio
import contextlib
import itertools
import json
import threading
import time

from tests.fakes import loopback
from tests.fakes.model import caching, rules, schemas
from tests.fakes.model.call import Call
from tests.fakes.model.message import compose, events
from tests.fakes.model.replies import Cut, Held, HttpError, Stall, StreamError, Text
from tests.fakes.model.transports import Answer, asgi_app, respx_client

MODELS = {
    *("claude-opus-5-6", "claude-opus-5-5", "claude-opus-5"),
    *("claude-opus-4-8", "claude-opus-4-7", "claude-opus-4-6"),
    *("claude-sonnet-5-6", "claude-sonnet-5-5", "claude-sonnet-5", "claude-sonnet-4-6"),
    *("claude-haiku-5-5", "claude-haiku-4-5", "claude-haiku-4-5-20251001"),
    *("claude-fable-5-2", "claude-fable-5-1", "claude-fable-5"),
}
# The message's start, then the thinking block's start and first delta: these go out before any pause.
OPENING_EVENTS = 3
POLL_SECONDS = 0.005


def _emptiest_reply(call):
    return schemas.filled(call.schema) if call.schema else Text("OK")


async def _only(chunk):
    yield chunk


def _frames(some_events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in some_events).encode()


async def _released(event):
    # The event is set from another thread, and a thread parked on it could not be cancelled.
    while event is not None and not event.is_set():  # noqa: ASYNC110
        await asyncio.sleep(POLL_SECONDS)


class FakeModel:
    """`respond` runs on the event loop that serves every call, so it must not block: use `Held` to wait."""

    def __init__(self):
        self.api_key = "dummy-model-key"
        # A placeholder for `http_client()`, which opens no socket. Nothing can listen on port 0.
        self.url = "http://127.0.0.1:0"
        # Set, the key belongs to no one workspace, and every request must name this one.
        self.workspace_id = None
        self.models = set(MODELS)
        self.respond = _emptiest_reply
        self.latency = 0.0
        self.delay = 0.0
        self.calls = []
        self.rejected = []
        self.script_errors = []
        self.peak_concurrency = 0
        self._running = set()
        self._cached = set()
        self._signatures = set()
        self._request_numbers = itertools.count(1)
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def serve(self):
        placeholder = self.url
        with loopback.serve(asgi_app(self._handle)) as self.url:
            try:
                yield self
            finally:
                self.url = placeholder

    def http_client(self):
        return respx_client(self._handle)

    async def _handle(self, method, path, headers, content):
        if headers.get("authorization") != f"Bearer {self.api_key}":
            return self._error(HttpError(401, message="invalid API key"))
        if self.workspace_id and (named := headers.get("anthropic-workspace-id")) != self.workspace_id:
            problem = "header must be a valid workspace ID." if named else "is required with an identity-linked API key"
            return self._error(HttpError(400, message=f"anthropic-workspace-id {problem}"))
        try:
            body = json.loads(content or "{}")
        except ValueError:
            return self._reject("the body is not valid JSON", content)
        if not headers.get("anthropic-version"):
            return self._reject("anthropic-version: header is required", body)
        if method == "GET" and path.startswith("/v1/models/"):
            return self._describe(path.removeprefix("/v1/models/"))
        if (method, path) != ("POST", "/v1/messages"):
            return self._error(HttpError(404, message="Not found"))
        if problem := rules.first_problem(body, self._signatures):
            return self._reject(problem, body)
        if body["model"] not in self.models:
            return self._error(HttpError(404, message=f"model: {body['model']}"))
        prompt, limit = caching.prefixes(body), rules.context_limit(body["model"])
        if prompt[-1].tokens > limit:
            return self._reject(f"prompt is too long: {prompt[-1].tokens} tokens > {limit} maximum", body)
        call, streaming = self._begin(body), False
        try:
            answer = await self._answer(call, prompt)
            streaming = answer.headers["content-type"] == "text/event-stream"
            return answer
        finally:
            if not streaming:
                self._end(call)

    async def _answer(self, call, prompt):
        usage, written = caching.input_usage(prompt, self._cached)
        try:
            reply, hold = self.respond(call), None
            if isinstance(reply, Held):
                reply, hold = reply.reply, reply.event
            message = None if isinstance(reply, HttpError) else compose(call, reply, usage)
        except Exception as error:  # noqa: BLE001 - raised on the server's thread, it would pass for an outage
            self.script_errors.append(f"{type(error).__name__}: {error}")
            return self._error(HttpError(400, message=f"The test's script failed. {self.script_errors[-1]}"))
        await asyncio.sleep(self.latency)
        if message is None:
            await _released(hold)
            return self._error(reply)
        chunks = self._play(call, reply, hold, message, written)
        if call.body.get("stream"):
            return Answer(200, self._headers("text/event-stream"), chunks, lambda: self._end(call))
        async for _ in chunks:
            pass
        if isinstance(reply, StreamError | Cut):
            return self._error(HttpError(500, getattr(reply, "type", None)))
        return self._json(200, message)

    async def _play(self, call, reply, hold, message, written):
        everything = events(message, reply)
        call.first_event, call.usage = time.monotonic(), message["usage"]
        self._cached |= written
        self._signatures.add(message["content"][0]["signature"])
        yield _frames(everything[:OPENING_EVENTS])
        await asyncio.sleep(self.delay)
        await _released(hold)
        yield _frames(everything[OPENING_EVENTS:-1])
        if isinstance(reply, Stall):
            await asyncio.Event().wait()
        # Ended before the last event, or the client's next call could be counted as overlapping this one.
        self._end(call)
        yield _frames(everything[-1:])

    def _begin(self, body):
        with self._lock:
            call = Call(body)
            self.calls.append(call)
            self._running.add(call)
            self.peak_concurrency = max(self.peak_concurrency, len(self._running))
        return call

    def _end(self, call):
        with self._lock:
            self._running.discard(call)
            call.ended = call.ended or time.monotonic()

    def _describe(self, model):
        if model not in self.models:
            return self._error(HttpError(404, message=f"model: {model}"))
        facts = {"type": "model", "id": model, "display_name": model, "created_at": "2026-01-01T00:00:00Z"}
        limits = {"max_input_tokens": rules.context_limit(model), "max_tokens": rules.output_limit(model)}
        return self._json(200, {**facts, **limits, "lifecycle": "active", "retires_at": None})

    def _reject(self, reason, body):
        self.rejected.append((reason, body))
        return self._error(HttpError(400, message=reason))

    def _error(self, error):
        headers = self._headers("application/json")
        if error.retry_after is not None:
            headers["retry-after"] = str(error.retry_after)
        return self._json(error.status, {**error.body(), "request_id": headers["request-id"]}, headers)

    def _json(self, status, value, headers=None):
        return Answer(status, headers or self._headers("application/json"), _only(json.dumps(value).encode()))

    def _headers(self, content_type):
        return {"content-type": content_type, "request-id": f"req_{next(self._request_numbers):06}"}
