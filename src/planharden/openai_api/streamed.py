"""What one request has brought so far, in either of the two APIs."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from planharden.findings.report import Usage
from planharden.model.failures import OFTEN, Failure
from planharden.ports.model import Reply, Request, ToolCall

Body = dict[str, Any]


@dataclass
class Streamed:
    text: str = ""
    refusal: str = ""
    # Each has an id, a name, and its arguments as JSON text.
    calls: dict[int, Body] = field(default_factory=dict)
    opaque: Any = None
    # As the server words it; empty if the stream broke off.
    ending: str = ""
    error: object = None
    usage: Usage | None = None

    def outcome(self) -> Reply | Failure:
        if self.refusal or self.ending == "content_filter":
            return Failure("refusal", detail=self.refusal or self.ending)
        if self.ending in ("length", "max_output_tokens"):
            return Failure("truncated", 1, 0, "the answer reached its limit of tokens")
        if not self.ending:
            return Failure("unavailable", OFTEN, detail="the stream ended early")
        if self.ending not in ("stop", "tool_calls", "completed"):
            return Failure("malformed", detail=f"the answer ended with {self.ending}")
        try:
            calls = [ToolCall(c["id"], c["name"], {**json.loads(c["arguments"] or "{}")}) for c in self.calls.values()]
        except (ValueError, TypeError):
            return Failure("malformed", 1, 0, "a tool's arguments were not a JSON object")
        return Reply(self.text, tuple(calls), self.opaque)


def reported_usage(prompt: int, details: Mapping[str, int | None] | None, output: int) -> Usage:
    """Cached tokens are parts of the prompt's total."""
    read, written = ((details or {}).get(name) or 0 for name in ("cached_tokens", "cache_write_tokens"))
    fresh = max(0, prompt - read - written)
    return Usage(calls=1, input_tokens=fresh, cache_write_tokens=written, cache_read_tokens=read, output_tokens=output)


def functions(request: Request) -> list[Body]:
    return [{"name": each.name, "description": each.description, "parameters": each.schema} for each in request.tools]


def answer_format(request: Request) -> Body:
    return {"name": "answer", "schema": request.schema, "strict": True}
