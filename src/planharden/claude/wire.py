"""The Messages API's shapes. This module loads no SDK, so a run that only reads stored replies needs none."""

from collections.abc import Collection, Sequence
from typing import Any

from planharden.ports.model import Reply, ReplyFormat, Request, Tool, ToolCall, ToolResult, Turn

_CACHED: dict[str, Any] = {"cache_control": {"type": "ephemeral"}}


class ContentBlocks(ReplyFormat):
    """Stores a reply as its content blocks. Released keys are hashes of these shapes, so they must not change."""

    def describe(self, request: Request) -> dict[str, Any]:
        return {"tools": [tool(each) for each in request.tools], "turns": messages(request.turns)}

    def dump(self, reply: Reply) -> list[dict[str, Any]]:
        uses = [{"type": "tool_use", "id": c.id, "name": c.name, "input": c.arguments} for c in reply.tool_calls]
        return reply.opaque or uses or [{"type": "text", "text": reply.text}]

    def load(self, stored: list[dict[str, Any]]) -> Reply:
        text = "".join(block["text"] for block in stored if block["type"] == "text")
        calls = tuple(ToolCall(b["id"], b["name"], b["input"]) for b in stored if b["type"] == "tool_use")
        # The API refuses a replayed turn that differs from what it sent, so the blocks are kept untouched.
        return Reply(text, calls, opaque=stored)


BLOCKS = ContentBlocks("claude")


def tool(tool: Tool) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "strict": True, "input_schema": tool.schema}


def messages(parts: Sequence[str | Turn], cached: Collection[int] = ()) -> list[dict[str, Any]]:
    """`cached` holds the indexes of the parts that end in a cache marker."""
    said: list[dict[str, Any]] = []
    for index, part in enumerate(parts):
        if isinstance(part, Turn):
            said.append({"role": "assistant", "content": BLOCKS.dump(part.reply)})
        blocks = [{"type": "text", "text": part}] if isinstance(part, str) else list(map(_result, part.results))
        if index in cached:
            blocks[-1] |= _CACHED
        if blocks and said and said[-1]["role"] == "user":
            said[-1]["content"] += blocks
        elif blocks:
            said.append({"role": "user", "content": blocks})
    return said


def _result(result: ToolResult) -> dict[str, Any]:
    return {"type": "tool_result", "tool_use_id": result.call_id, "content": result.text, "is_error": result.failed}
