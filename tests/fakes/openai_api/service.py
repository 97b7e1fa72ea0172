"""Admits a request, and has the fake model's `respond` say what to answer. `Held` and `Stall` are not modelled."""

import contextlib
import json

from tests.fakes import loopback
from tests.fakes.model.call import Call
from tests.fakes.model.replies import HttpError, Text, ToolUse
from tests.fakes.model.transports import Answer, asgi_app
from tests.fakes.openai_api import events, reading

_APIS = {
    "responses": ("/v1/responses", reading.of_responses, events.of_responses),
    "chat": ("/v1/chat/completions", reading.of_chat, events.of_chat),
}


def _answer(status, text, **headers):
    async def body():
        yield text.encode()

    kind = "text/event-stream" if status == 200 else "application/json"
    return Answer(status, {"content-type": kind, "x-request-id": "req_openai", **headers}, body())


def _error(error):
    body = {"error": {"message": error.message, "type": error.type, "code": error.error_code}}
    waiting = {} if error.retry_after is None else {"retry-after": str(error.retry_after)}
    return _answer(error.status, json.dumps(body), **waiting)


class FakeOpenAi:
    """With `responses` it is OpenAI or Azure. With `chat` it is a local server, which takes no key."""

    def __init__(self, model, api):
        self.model, self.api = model, api
        self.api_key = "dummy-openai-key" if api == "responses" else ""
        self.reasons = True
        # Past it a local server drops tokens in silence, and a hosted one refuses.
        self.context_tokens = 128_000
        self.redirect_to = None
        self.headers = []
        self.bodies = []
        self._unsaid = {}

    @contextlib.contextmanager
    def serve(self):
        with loopback.serve(asgi_app(self._handle)) as self.url:
            yield self

    @property
    def variables(self):
        hosted = {"PLANHARDEN_OPENAI_KEY": self.api_key, "PLANHARDEN_OPENAI_API": "responses"}
        return (hosted if self.api == "responses" else {"PLANHARDEN_CONTEXT_TOKENS": "128000"}) | {
            "PLANHARDEN_PROVIDER": "openai",
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "PLANHARDEN_MODEL": "some-model",
            "PLANHARDEN_PRICES": "some-model=2/10/1",
        }

    async def _handle(self, method, path, headers, content):
        self.headers.append(dict(headers))
        route, read, play = _APIS[self.api]
        if self.redirect_to:
            return _answer(307, "", location=self.redirect_to + path)
        if self.api_key and (given := headers.get("authorization")) != f"Bearer {self.api_key}":
            return _error(HttpError(401, message=f"Incorrect API key provided: {given}", error_code="invalid_api_key"))
        self.bodies.append(body := json.loads(content))
        if (method, path) != ("POST", route) or body["model"] != "some-model":
            return _error(HttpError(404, message="The model does not exist.", error_code="model_not_found"))
        if "reasoning" in body and not self.reasons:
            return _error(HttpError(400, message="Unsupported parameter: 'reasoning.effort'."))
        try:
            reading.need(body.get("stream"), "only streams are modelled")
            call = Call(read(body))
        except (reading.Invalid, KeyError, TypeError) as error:
            self.model.rejected.append((repr(error), body))
            return _error(HttpError(400, message=repr(error)))
        size = len(content) // 4
        if size > self.context_tokens and self.api == "responses":
            return _error(HttpError(400, message="Your input is too large.", error_code="context_length_exceeded"))
        try:
            reply = self._reply(call, may_answer=self.api == "responses" or "tools" not in body)
            if isinstance(reply, HttpError):
                return _error(reply)
            played = play(call, reply, min(size, self.context_tokens))
        except Exception as error:  # noqa: BLE001 - raised on the server's thread, it would pass for an outage
            self.model.script_errors.append(repr(error))
            return _error(HttpError(400, message="The test's script failed."))
        return _answer(200, "".join(f"data: {json.dumps(event)}\n\n" for event in played))

    def _reply(self, call, may_answer):
        """A local model that wants no tool keeps its answer for the request that has the schema."""
        conversation = json.dumps(call.body["messages"])
        if may_answer and conversation in self._unsaid:
            return self._unsaid.pop(conversation)
        self.model.calls.append(call)
        reply = self.model.respond(call)
        if may_answer or isinstance(reply, ToolUse | HttpError):
            return reply
        self._unsaid[conversation] = reply
        return Text("ready")
