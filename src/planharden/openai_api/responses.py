"""The Responses API, which OpenAI's newer models need in order to use tools."""

import json
from collections.abc import Iterator

from planharden.openai_api.streamed import Body, Streamed, answer_format, functions, reported_usage
from planharden.ports.model import Request, Turn


def response_body(request: Request, with_effort: bool) -> Body:
    optional = {
        "tools": [{"type": "function", "strict": True, **each} for each in functions(request)],
        "tool_choice": "none" if request.must_answer and request.tools else None,
        "text": request.schema and {"format": {"type": "json_schema", **answer_format(request)}},
        "reasoning": with_effort and {"effort": request.effort},
        # With nothing stored, reasoning can be sent back only in this form.
        "include": with_effort and ["reasoning.encrypted_content"],
    }
    said = [item for part in request.parts for item in _items(part)]
    # By default the service would keep the plan for 30 days or more.
    fixed = {"model": request.model, "instructions": request.system, "input": said, "store": False}
    return fixed | {name: value for name, value in optional.items() if value}


def _items(part: str | Turn) -> Iterator[Body]:
    if isinstance(part, str):
        yield {"role": "user", "content": part}
        return
    yield from part.reply.opaque or (
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": json.dumps(call.arguments)}
        for call in part.reply.tool_calls
    )
    for result in part.results:
        yield {"type": "function_call_output", "call_id": result.call_id, "output": result.text}


def take_event(streamed: Streamed, event: Body) -> None:
    kind = event.get("type")
    if kind == "response.output_text.delta":
        streamed.text += event["delta"]
    elif kind == "error":
        streamed.error = event
    elif kind in ("response.completed", "response.incomplete", "response.failed"):
        _take_response(streamed, event["response"])


def _take_response(streamed: Streamed, response: Body) -> None:
    if usage := response.get("usage"):
        streamed.usage = reported_usage(
            usage["input_tokens"], usage.get("input_tokens_details"), usage["output_tokens"]
        )
    streamed.error = response.get("error")
    streamed.ending = (response.get("incomplete_details") or {}).get("reason") or response["status"]
    streamed.opaque = items = response.get("output") or []
    # A model may remark on its work before it answers.
    messages = [item for item in items if item["type"] == "message" and item.get("phase") != "commentary"]
    parts = messages[-1]["content"] if messages else []
    streamed.text = "".join(part.get("text") or "" for part in parts)
    streamed.refusal = "".join(part.get("refusal") or "" for part in parts)
    calls = (item | {"id": item["call_id"]} for item in items if item["type"] == "function_call")
    streamed.calls = dict(enumerate(calls))
