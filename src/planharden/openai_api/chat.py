"""Chat Completions, as Ollama, vLLM and llama.cpp serve it."""

import json

from planharden.openai_api.streamed import Body, Streamed, answer_format, functions, reported_usage
from planharden.ports.model import Request

# These servers hold the output to a schema, but do not show it to the model.
_SHAPE = "\n\nYour answer is one JSON object of this schema:\n"
_NOT_YET = "\n\nDo not answer yet. Use the tools if you need them; otherwise say only: ready"


def chat_body(request: Request, for_tools: bool) -> Body:
    """Has the tools or the schema, as a model that is held to a schema calls no tool there."""
    system = request.system + (_SHAPE + json.dumps(request.schema) if request.schema else "")
    said = [{"role": "system", "content": system + (_NOT_YET if for_tools else "")}, *_conversation(request)]
    body: Body = {"model": request.model, "messages": said, "stream_options": {"include_usage": True}}
    if for_tools:
        body["tools"] = [{"type": "function", "function": each} for each in functions(request)]
    elif request.schema:
        body["response_format"] = {"type": "json_schema", "json_schema": answer_format(request)}
    return body


def _conversation(request: Request) -> list[Body]:
    said: list[Body] = []
    for part in request.parts:
        if not isinstance(part, str):
            uses = [
                {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": json.dumps(c.arguments)}}
                for c in part.reply.tool_calls
            ]
            said.append({"role": "assistant", "content": part.reply.text, "tool_calls": uses})
            said += [{"role": "tool", "tool_call_id": each.call_id, "content": each.text} for each in part.results]
        elif said and said[-1]["role"] == "user":
            # Some models' templates refuse two messages of one role in a row.
            said[-1]["content"] += f"\n\n{part}"
        else:
            said.append({"role": "user", "content": part})
    return said


def fewest_tokens(body: Body) -> int:
    """A word takes a token at least, so a server that counts fewer has left some out."""
    return sum(len(message["content"].split()) for message in body["messages"])


def take_chunk(streamed: Streamed, chunk: Body) -> None:
    if usage := chunk.get("usage"):
        details = usage.get("prompt_tokens_details")
        streamed.usage = reported_usage(usage["prompt_tokens"], details, usage["completion_tokens"])
    for choice in chunk.get("choices") or ():
        delta = choice.get("delta") or {}
        streamed.text += delta.get("content") or ""
        streamed.refusal += delta.get("refusal") or ""
        streamed.ending = choice.get("finish_reason") or streamed.ending
        for piece in delta.get("tool_calls") or ():
            index, function = piece.get("index") or 0, piece.get("function") or {}
            call = streamed.calls.setdefault(
                index, {"id": piece.get("id") or f"call_{index}", "name": "", "arguments": ""}
            )
            call["name"] = function.get("name") or call["name"]
            call["arguments"] += function.get("arguments") or ""
