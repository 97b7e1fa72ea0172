"""One request to the model, and one reply, in no provider's terms."""

import hashlib
import json
from dataclasses import asdict, dataclass
from typing import Any

from planharden.findings.report import Usage


@dataclass(frozen=True, kw_only=True)
class Request:
    model: str
    system: str
    # The same for every critic call of a round, and cached; the instruction comes after it.
    shared: str
    instruction: str
    schema: dict[str, Any]
    effort: str = "medium"

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Reply:
    # The API's content blocks, untouched: it refuses a replayed turn that differs from what it sent.
    content: list[dict[str, Any]]
    usage: Usage

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.content if block["type"] == "text")
