"""One accepted request, as a test sees it."""

import time
from dataclasses import dataclass, field

USAGE_FIELDS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


def blocks(content):
    """The API takes a string wherever it takes a list of blocks."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def meaning(block):
    """A block without the parts that may differ between two sendings of the same prompt."""
    return {key: value for key, value in block.items() if key != "cache_control" and value is not None}


def output_schema(body):
    return (body.get("output_config", {}).get("format") or {}).get("schema")


def _texts(content):
    return [block["text"] for block in blocks(content) if block["type"] == "text"]


@dataclass(eq=False)
class Call:
    body: dict = field(repr=False)
    started: float = field(default_factory=time.monotonic)
    first_event: float | None = None
    ended: float | None = None
    # All zero until the reply starts, so a call that got an HTTP error costs nothing.
    usage: dict = field(default_factory=lambda: dict.fromkeys(USAGE_FIELDS, 0))

    @property
    def model(self):
        return self.body["model"]

    @property
    def schema(self):
        return output_schema(self.body)

    @property
    def text(self):
        """Every system and message text block. Tool output is in `tool_results` instead."""
        contents = [self.body.get("system"), *(message["content"] for message in self.body["messages"])]
        return "\n".join(text for content in contents for text in _texts(content))

    @property
    def instruction(self):
        """The last thing that we said, which follows any conversation that the call goes on from."""
        said = (message["content"] for message in self.body["messages"] if message["role"] == "user")
        return [text for content in said for text in _texts(content)][-1]

    @property
    def tool_results(self):
        return [
            "\n".join(_texts(block.get("content")))
            for message in self.body["messages"]
            for block in blocks(message["content"])
            if block["type"] == "tool_result"
        ]

    @property
    def turn(self):
        return sum(message["role"] == "assistant" for message in self.body["messages"])
