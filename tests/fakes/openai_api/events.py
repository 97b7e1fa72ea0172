"""Turns a scripted reply into the events of either API. Usage comes with the last one only."""

import json

from tests.fakes.model import schemas
from tests.fakes.model.message import UNFINISHED
from tests.fakes.model.replies import Cut, Refusal, StreamError, Text, ToolUse, Truncated
from tests.fakes.openai_api.reading import SEALED

OUTPUT_TOKENS, CACHED_TOKENS = 100, 10
_ERROR = {"code": "server_error", "message": "The stream failed."}


def _text(call, reply):
    if isinstance(reply, ToolUse | Refusal):
        return ""
    if isinstance(reply, Cut | StreamError | Truncated):
        return UNFINISHED
    return reply.text if isinstance(reply, Text) else json.dumps(schemas.filled(call.schema, reply))


def _uses(call, reply):
    uses = reply.uses if isinstance(reply, ToolUse) else ()
    return [(f"call_{call.turn}_{n}", name, json.dumps(arguments)) for n, (name, arguments) in enumerate(uses)]


def of_responses(call, reply, prompt_tokens):
    text = _text(call, reply)
    events = [{"type": "response.created", "response": {"status": "in_progress"}}]
    events += [{"type": "response.output_text.delta", "delta": text}] if text else []
    if isinstance(reply, Cut):
        return events
    if isinstance(reply, StreamError):
        return [*events, {"type": "response.failed", "response": {"status": "failed", "error": _ERROR}}]
    part = (
        {"type": "refusal", "refusal": "No."} if isinstance(reply, Refusal) else {"type": "output_text", "text": text}
    )
    items = [
        {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, "name": name, "arguments": arguments}
        for call_id, name, arguments in _uses(call, reply)
    ] or [{"type": "message", "id": "msg_1", "role": "assistant", "content": [part]}]
    details = {"cached_tokens": CACHED_TOKENS, "cache_write_tokens": None}
    response = {
        "status": "incomplete" if isinstance(reply, Truncated) else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if isinstance(reply, Truncated) else None,
        "output": [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SEALED}, *items],
        "usage": {"input_tokens": prompt_tokens, "input_tokens_details": details, "output_tokens": OUTPUT_TOKENS},
    }
    return [*events, {"type": f"response.{response['status']}", "response": response}]


def of_chat(call, reply, prompt_tokens):
    text = _text(call, reply)
    deltas = [{"role": "assistant", "reasoning_content": "Hm."}, {"content": text[:5]}, {"content": text[5:]}]
    for index, (call_id, name, arguments) in enumerate(_uses(call, reply)):
        opening = {"index": index, "id": call_id, "function": {"name": name, "arguments": arguments[:3]}}
        deltas += [
            {"tool_calls": [opening]},
            {"tool_calls": [{"index": index, "function": {"arguments": arguments[3:]}}]},
        ]
    events = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    if isinstance(reply, Cut | StreamError):
        return events if isinstance(reply, Cut) else [*events, {"error": _ERROR}]
    ending = {ToolUse: "tool_calls", Truncated: "length", Refusal: "content_filter"}.get(type(reply), "stop")
    details = {"cached_tokens": CACHED_TOKENS}
    usage = {"prompt_tokens": prompt_tokens, "prompt_tokens_details": details, "completion_tokens": OUTPUT_TOKENS}
    return [*events, {"choices": [{"index": 0, "delta": {}, "finish_reason": ending}]}, {"choices": [], "usage": usage}]
