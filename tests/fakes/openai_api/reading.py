"""Checks a request, and restates it as a body of the Messages API, which is what a `Call` reads."""

import json
import re

SCHEMA_KEYWORDS = {
    *("type", "enum", "anyOf", "$ref", "$defs", "title", "description"),
    *("properties", "required", "additionalProperties", "items"),
}
# Azure's limits, which are the narrower.
MAX_PROPERTIES, MAX_DEPTH = 100, 5
SEALED = "sealed-reasoning"


class Invalid(Exception):
    """The service would answer 400."""


def need(condition, problem):
    if not condition:
        raise Invalid(problem)


def _only(value, *names):
    need(value.keys() <= set(names), f"Unknown parameter: {sorted(value.keys() - set(names))}")


def _strict(root):
    def properties(node, depth):
        need(node.keys() <= SCHEMA_KEYWORDS, f"Not permitted: {sorted(node.keys() - SCHEMA_KEYWORDS)}")
        if "$ref" in node:
            need(len(node) == 1, "$ref cannot have keywords")
            return properties(root["$defs"][node["$ref"].removeprefix("#/$defs/")], depth)
        need("type" in node or "anyOf" in node, "schema must have a 'type' key")
        own = node.get("properties", {})
        if node.get("type") == "object":
            need(depth <= MAX_DEPTH, "too many levels of nesting")
            need(node.get("additionalProperties") is False, "'additionalProperties' must be false")
            need(set(node.get("required", ())) == set(own), "'required' must include every key in properties")
        beside = [*node.get("anyOf", ()), *([node["items"]] if "items" in node else [])]
        return sum(1 + properties(each, depth + 1) for each in own.values()) + sum(properties(n, depth) for n in beside)

    need(root.get("type") == "object" and properties(root, 1) <= MAX_PROPERTIES, "not an object of few properties")
    return root


def _schema(form):
    need(form["name"] and form["strict"] is True, "the format needs a name, and is only followed if strict")
    return _strict(form["schema"])


def _result(call_id, text):
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": text}]}


def _restated(body, system, messages, tools, schema):
    return {
        "model": body["model"],
        "system": system,
        "messages": messages,
        "tools": [{"name": each["name"], "input_schema": _strict(each["parameters"])} for each in tools],
        "tool_choice": {"type": body.get("tool_choice", "auto")},
        "output_config": {"format": schema and {"schema": schema}},
    }


def of_responses(body):
    _only(
        body,
        *("model", "instructions", "input", "store", "stream", "max_output_tokens"),
        *("tools", "tool_choice", "text", "reasoning", "include"),
    )
    need(body.get("store") is False, "the plan would be stored")
    need(all(tool["type"] == "function" and tool["strict"] for tool in body.get("tools", ())), "tools must be strict")
    messages, awaited, last = [], set(), None
    for item in body["input"]:
        kind = item.get("type", "message")
        if kind == "reasoning":
            need(item.get("encrypted_content") == SEALED, "Items are not persisted when `store` is set to false.")
        elif kind == "function_call":
            need("id" not in item or last in ("reasoning", kind), "provided without its required 'reasoning' item")
            need(isinstance(item["arguments"], str), "arguments must be a string")
            messages += [] if awaited else [{"role": "assistant", "content": []}]
            awaited.add(item["call_id"])
        elif kind == "function_call_output":
            awaited.remove(item["call_id"])
            messages.append(_result(item["call_id"], item["output"]))
        else:
            need(not awaited, "No tool output found for function call")
            messages.append(item)
        last = kind
    need(not awaited, "No tool output found for function call")
    schema = _schema(body["text"]["format"]) if "text" in body else None
    return _restated(body, body["instructions"], messages, body.get("tools", ()), schema)


def of_chat(body):
    """As Ollama, which knows no `tool_choice` and no `max_completion_tokens`."""
    _only(body, "model", "messages", "stream", "stream_options", "max_tokens", "tools", "response_format")
    need(not ("tools" in body and "response_format" in body), "no tool would be called under a schema")
    [system, *rest], messages, awaited, last = body["messages"], [], set(), None
    for message in rest:
        need(message["role"] == "tool" or (message["role"] != last and not awaited), "roles must alternate")
        last = message["role"]
        if last == "tool":
            awaited.remove(message["tool_call_id"])
        for call in message.get("tool_calls", ()):
            need(isinstance(call["function"]["arguments"], str), "arguments must be a string")
            awaited.add(call["id"])
        messages.append(_result(message["tool_call_id"], message["content"]) if last == "tool" else message)
    # The model sees no `response_format`, so it knows of the schema only what the prompt says.
    shown = re.search(r'^\{.*"properties".*\}$', system["content"], re.MULTILINE)
    schema = shown and json.loads(shown[0])
    if "response_format" in body:
        need(schema == _schema(body["response_format"]["json_schema"]), "the prompt does not show the schema")
    return _restated(body, system["content"], messages, [tool["function"] for tool in body.get("tools", ())], schema)
