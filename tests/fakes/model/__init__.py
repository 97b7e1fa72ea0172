"""A strict fake of the Anthropic Messages API, at the HTTP level."""

from tests.fakes.model.call import Call
from tests.fakes.model.replies import (
    Cut,
    Held,
    HttpError,
    Refusal,
    Stall,
    StreamError,
    Text,
    ToolUse,
    Truncated,
)
from tests.fakes.model.service import FakeModel

__all__ = [
    "Call",
    "Cut",
    "FakeModel",
    "Held",
    "HttpError",
    "Refusal",
    "Stall",
    "StreamError",
    "Text",
    "ToolUse",
    "Truncated",
]
