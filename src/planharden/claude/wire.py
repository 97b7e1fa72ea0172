"""The Messages API's shapes. This module loads no SDK, so a run that only reads stored replies needs none."""

from typing import Any

from planharden.ports.model import Reply, ReplyFormat, Request, Tool, ToolCall, Turn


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
    fields = tool.parameters
    schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    return {"name": tool.name, "description": tool.description, "strict": True, "input_schema": schema}


def messages(turns: tuple[Turn, ...]) -> list[dict[str, Any]]:
    said = []
    for reply, results in turns:
        said.append({"role": "assistant", "content": BLOCKS.dump(reply)})
        if blocks := [
            {"type": "tool_result", "tool_use_id": r.call_id, "content": r.text, "is_error": r.failed} for r in results
        ]:
            said.append({"role": "user", "content": blocks})
    return said
