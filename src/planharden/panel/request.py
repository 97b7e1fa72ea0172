"""One request to the model, and one reply, in no provider's terms."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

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
