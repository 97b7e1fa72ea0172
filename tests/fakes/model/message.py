"""Turns a scripted reply into the message and the stream events that carry it."""

import json

from tests.fakes.model import caching, schemas, thinking
from tests.fakes.model.replies import Cut, Refusal, Stall, StreamError, Text, ToolUse, Truncated

DELTAS = 3
UNFINISHED = '{"unfinished": ["half a sen'


class ScriptError(Exception):
    """The test asked for a reply that the service could not give to this request."""


def compose(call, reply, input_usage):
    signature = thinking.signature(call.body, call.body["messages"])
    content, stop_reason = _content(call, reply, signature)
    content.insert(0, {"type": "thinking", "thinking": thinking.THOUGHT, "signature": signature})
    written = len(thinking.THOUGHT) + sum(caching.size(block) for block in content[1:])
    refusal = {"type": "refusal", "category": getattr(reply, "category", None), "explanation": None}
    return {
        "id": f"msg_{signature[:24]}",
        "type": "message",
        "role": "assistant",
        "model": call.model,
        "content": content,
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "stop_details": refusal if stop_reason == "refusal" else None,
        "usage": {**input_usage, "output_tokens": caching.tokens(written)},
    }


def _content(call, reply, signature):
    match reply:
        case Text():
            return [{"type": "text", "text": reply.text}], reply.stop_reason
        case Refusal():
            return [], "refusal"
        case Truncated():
            return [{"type": "text", "text": UNFINISHED}], "max_tokens"
        case StreamError() | Stall() | Cut():
            return [{"type": "text", "text": UNFINISHED}], None
        case ToolUse():
            return [
                _tool_use(call.body, f"toolu_{signature[:20]}{index:04}", name, arguments)
                for index, (name, arguments) in enumerate(reply.uses)
            ], "tool_use"
    value = _fitted(reply, call.schema) if call.schema else reply
    return [{"type": "text", "text": json.dumps(value, ensure_ascii=False)}], "end_turn"


def _fitted(value, schema):
    value = schemas.filled(schema, value)
    if violation := schemas.violation(value, schema):
        raise ScriptError(f"The reply does not fit the request's schema at {violation}")
    return value


def _tool_use(body, use_id, name, arguments):
    """A name that was not offered passes, so that a test can see how the caller copes with one."""
    if not body.get("tools") or body.get("tool_choice", {}).get("type") == "none":
        raise ScriptError(f"The reply calls {name}, but the request allows no tools")
    for tool in body["tools"]:
        if tool["name"] == name and tool.get("strict"):
            arguments = _fitted(arguments, tool["input_schema"])
    return {"type": "tool_use", "id": use_id, "name": name, "input": arguments}


def events(message, reply):
    """Every event in order. A message with no stop reason breaks off inside its last block."""
    ending = {key: message[key] for key in ("stop_reason", "stop_sequence", "stop_details")}
    opening = {"content": [], "usage": {**message["usage"], "output_tokens": 1}, **dict.fromkeys(ending)}
    found = [{"type": "message_start", "message": message | opening}]
    for index, block in enumerate(message["content"]):
        blank, deltas = _in_pieces(block)
        found.append({"type": "content_block_start", "index": index, "content_block": block | blank})
        found += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        found.append({"type": "content_block_stop", "index": index})
    if isinstance(reply, StreamError):
        return [
            *found[:-1],
            {"type": "error", "error": {"type": reply.type, "message": "The stream failed."}},
        ]
    if message["stop_reason"] is None:
        return found[:-1]
    usage = {"output_tokens": message["usage"]["output_tokens"]}
    return [*found, {"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}]


def _in_pieces(block):
    if block["type"] == "thinking":
        return {"thinking": "", "signature": ""}, [
            {"type": "thinking_delta", "thinking": block["thinking"]},
            {"type": "signature_delta", "signature": block["signature"]},
        ]
    if block["type"] == "text":
        return {"text": ""}, [{"type": "text_delta", "text": piece} for piece in _split(block["text"])]
    pieces = _split(json.dumps(block["input"]))
    return {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]


def _split(text):
    step = len(text) // DELTAS + 1
    return [text[start : start + step] for start in range(0, len(text), step)]
