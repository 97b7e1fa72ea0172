"""One request to the model, and one reply, in no provider's terms."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

from planharden.findings.report import Usage


class Tool(NamedTuple):
    name: str
    description: str
    # The JSON Schema of each, by its name. All are required, and no other is allowed.
    parameters: dict[str, dict[str, str]]

    @property
    def schema(self) -> dict[str, Any]:
        fields = self.parameters
        return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: dict[str, Any]


class ToolResult(NamedTuple):
    call_id: str
    text: str
    failed: bool


@dataclass(frozen=True)
class Reply:
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    # JSON that only its adapter reads, to send its own turn back, such as signed thinking.
    opaque: Any = None
    usage: Usage = field(default_factory=Usage, repr=False)


class Turn(NamedTuple):
    reply: Reply
    results: tuple[ToolResult, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Request:
    model: str
    system: str
    # The same for every critic call of a round, and cached; the instruction comes after it.
    shared: str
    # An earlier conversation that this one goes on from, and what is said of it. It comes before the instruction.
    earlier: tuple[str | Turn, ...] = ()
    instruction: str
    # None asks for prose.
    schema: dict[str, Any] | None
    effort: str = "medium"
    tools: tuple[Tool, ...] = ()
    # The conversation after the instruction.
    turns: tuple[Turn, ...] = ()
    must_answer: bool = False
    # Writing to the cache costs extra, so only a prefix that will be read again is marked.
    cache: bool = False
    web_search: bool = False
    # Whose call it is, such as "editor". It is not sent.
    caller: str = ""

    @property
    def parts(self) -> tuple[str | Turn, ...]:
        """All that follows the system prompt, in order. A string is ours to say."""
        return (self.shared, *self.earlier, self.instruction, *self.turns)

    @property
    def cached_parts(self) -> list[int]:
        """The indexes of the parts up to which a later request may be the same as this one."""
        ends = {index for index, part in enumerate(self.parts) if isinstance(part, Turn) and part.results}
        if self.cache:
            ends |= {0, len(self.earlier), len(self.earlier) + 1} if self.earlier else {0}
        return sorted(ends)

    def continued(self, *said: str, instruction: str) -> "Request":
        """A new instruction after this conversation, which is left as it is and so is read from the cache."""
        earlier = (*self.earlier, self.instruction, *self.turns, *said)
        return replace(self, earlier=earlier, instruction=instruction, turns=(), must_answer=False)


@dataclass(frozen=True)
class ReplyFormat:
    """Says how a provider's replies are stored, and under which keys. Any new provider can use it as it is."""

    provider: str

    def key(self, request: Request) -> str:
        sent = {name: value for name, value in vars(request).items() if name not in ("caller", "earlier")}
        sent |= self.describe(request)
        if request.earlier:
            sent["earlier"] = [p if isinstance(p, str) else (self.dump(p.reply), p.results) for p in request.earlier]
        return hashlib.sha256(json.dumps(sent, sort_keys=True).encode()).hexdigest()

    def describe(self, request: Request) -> dict[str, Any]:
        """Gives the JSON that joins or replaces the request's fields in its key."""
        return {"provider": self.provider, "turns": [(self.dump(reply), results) for reply, results in request.turns]}

    def dump(self, reply: Reply) -> list[dict[str, Any]]:
        return [{"text": reply.text, "tool_calls": [list(call) for call in reply.tool_calls], "opaque": reply.opaque}]

    def load(self, stored: list[dict[str, Any]]) -> Reply:
        [reply] = stored
        return Reply(reply["text"], tuple(ToolCall(*call) for call in reply["tool_calls"]), reply["opaque"])


# Our own words for each failure. What the provider said may be private, and is never posted.
MODEL_FAILURES = {
    "timeout": "the model did not answer in time",
    "unavailable": "the model service was unavailable",
    "rate-limit": "the model service's rate limit was reached",
    "refusal": "the model declined to answer",
    "truncated": "the answer was cut off",
    "too-long": "the plan does not fit the model's context",
    "malformed": "the answer was not the JSON that was asked for",
    "unknown-model": "the model service does not offer that model",
    "rejected": "the model service rejected the request",
    "bad-key": "the model key was not accepted; the operator must replace it",
    "needs-workspace": "the model key needs a valid workspace id; the operator must set ANTHROPIC_WORKSPACE_ID",
    "spend-limit": "the model account's spend limit was reached",
    "daily-budget": "this installation's daily budget is used up; it resets at 00:00 UTC",
    "stopped": "the run was stopped",
    "out-of-time": "the job's time was up",
    "budget": "this run's budget was used up",
    "internal": "planharden itself failed; the log has the reason",
}


class ModelError(Exception):
    def __init__(self, kind: str, usage: Usage | None = None, detail: str = "") -> None:
        super().__init__(MODEL_FAILURES[kind])
        self.kind = kind
        self.usage = usage or Usage()
        # The provider's own words, masked, for the operator alone. They are no part of the message.
        self.detail = detail


class Unanswered(BaseException):
    """The answer is to come in a later run. Not an Exception, which a review would take for a critic's failure."""


class Model(Protocol):
    @property
    def reply_format(self) -> ReplyFormat: ...

    async def send(self, request: Request, started: Callable[[], None]) -> Reply:
        """Calls `started` once the reply streams, from when its prompt can be read from the cache."""


class Adapter(Model, Protocol):
    async def probe(self, model: str) -> None:
        """Raises ModelError unless this model can be used with these credentials."""

    async def try_once(self, request: Request) -> Reply:
        """As `send`, with no retry, as someone is waiting."""

    async def close(self) -> None: ...


Progress = Callable[[str, str], None]
"""Hears a call's name and its new state: waiting, reading, done or failed."""
