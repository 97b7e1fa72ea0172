"""One request to the model, and one reply, in no provider's terms."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from planharden.findings.report import Usage


@dataclass(frozen=True, kw_only=True)
class Request:
    model: str
    system: str
    # The same for every critic call of a round, and cached; the instruction comes after it.
    shared: str
    instruction: str
    # None asks for prose.
    schema: dict[str, Any] | None
    effort: str = "medium"
    tools: tuple[dict[str, Any], ...] = ()
    # The conversation after the first message: the model's turns and our tool results.
    turns: tuple[dict[str, Any], ...] = ()
    must_answer: bool = False
    # Writing to the cache costs extra, so only a prefix that will be read again is marked.
    cache: bool = False
    web_search: bool = False
    # Whose call it is, such as "editor". It is not sent.
    caller: str = ""

    @property
    def digest(self) -> str:
        sent = {name: value for name, value in vars(self).items() if name != "caller"}
        return hashlib.sha256(json.dumps(sent, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Reply:
    # The API's content blocks, untouched: it refuses a replayed turn that differs from what it sent.
    content: list[dict[str, Any]]
    usage: Usage

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.content if block["type"] == "text")

    @property
    def tool_uses(self) -> list[dict[str, Any]]:
        return [block for block in self.content if block["type"] == "tool_use"]


# Our own words for each failure. What the provider said may be private, and stays in the log.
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
    "spend-limit": "the model account's spend limit was reached",
    "daily-budget": "this installation's daily budget is used up; it resets at 00:00 UTC",
    "stopped": "the run was stopped",
    "out-of-time": "the job's time was up",
    "budget": "this run's budget was used up",
    "internal": "planharden itself failed; the log has the reason",
}


class ModelError(Exception):
    def __init__(self, kind: str, usage: Usage | None = None) -> None:
        super().__init__(MODEL_FAILURES[kind])
        self.kind = kind
        self.usage = usage or Usage()


class Model(Protocol):
    async def send(self, request: Request, started: Callable[[], None]) -> Reply:
        """Calls `started` once the reply streams, from when its prompt can be read from the cache."""


Progress = Callable[[str, str], None]
"""Hears a call's name and its new state: waiting, reading, done or failed."""
