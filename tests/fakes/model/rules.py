"""The requests that the service answers with a 400. Images and documents are not modelled."""

import re

from tests.fakes.model import schemas, thinking
from tests.fakes.model.caching import marker_count
from tests.fakes.model.call import blocks, output_schema

REQUIRED = {"model", "max_tokens", "messages"}
OPTIONAL = {
    *("system", "stream", "tools", "tool_choice", "thinking", "output_config", "cache_control"),
    *("stop_sequences", "metadata", "diagnostics", "service_tier", "speed", "inference_geo", "container"),
}
# Required fields, then optional ones.
BLOCK_FIELDS = {
    "text": ({"text"}, {"cache_control", "citations"}),
    "thinking": ({"thinking", "signature"}, set()),
    "tool_use": ({"id", "name", "input"}, {"cache_control", "caller", "toolset_name"}),
    "tool_result": ({"tool_use_id"}, {"content", "is_error", "status", "cache_control", "toolset_name"}),
}
BLOCKS_BY_ROLE = {
    "system": {"text"},
    "user": {"text", "tool_result"},
    "assistant": {"text", "thinking", "tool_use"},
}
TOOL_FIELDS = {
    *("type", "description", "strict", "cache_control", "input_examples"),
    *("allowed_callers", "defer_loading", "eager_input_streaming"),
}
EFFORTS = {"low", "medium", "high", "xhigh", "max"}
MAX_MARKERS = 4
MAX_STRICT_TOOLS = 20


def _is_haiku_4_5(model):
    return model.startswith("claude-haiku-4-5")


def output_limit(model):
    return 64_000 if _is_haiku_4_5(model) else 128_000


def context_limit(model):
    return 200_000 if _is_haiku_4_5(model) else 1_000_000


def first_problem(body, issued_signatures):
    try:
        return next(_problems(body, issued_signatures), None)
    except (AttributeError, KeyError, TypeError) as error:
        return f"a field has the wrong type: {error!r}"


def _problems(body, issued_signatures):
    """Each rule relies on those before it, so only the first problem may be taken."""
    yield from _fields("body", body, REQUIRED, OPTIONAL)
    yield from _options(body)
    yield from _tools(body.get("tools", []))
    yield from _content("system", body.get("system"), BLOCKS_BY_ROLE["system"])
    yield from _messages(body["messages"])
    yield from thinking.problems(body, issued_signatures)
    strict = [tool["input_schema"] for tool in body.get("tools", []) if tool.get("strict")]
    answer = output_schema(body)
    yield from schemas.problems(strict if answer is None else [answer, *strict])
    if marker_count(body) > MAX_MARKERS:
        yield f"at most {MAX_MARKERS} blocks may carry cache_control"


def _fields(where, value, required, optional):
    for name in sorted(value.keys() - required - optional):
        yield f"{where}.{name}: extra inputs are not permitted"
    for name in sorted(required - value.keys()):
        yield f"{where}.{name}: field required"
    if (marker := value.get("cache_control")) is not None:
        yield from _fields(f"{where}.cache_control", marker, {"type"}, {"ttl"})
        if marker["type"] != "ephemeral" or marker.get("ttl", "5m") not in ("5m", "1h"):
            yield f"{where}.cache_control: must be ephemeral, for 5m or 1h"


def _options(body):
    limit = output_limit(body["model"])
    lowest = 1 if body.get("stream") or output_schema(body) else 0
    if type(body["max_tokens"]) is not int or not lowest <= body["max_tokens"] <= limit:
        yield f"max_tokens: must be between {lowest} and {limit}"
    if body.get("tool_choice", {"type": "auto"})["type"] not in ("auto", "none"):
        yield "tool_choice: forced tool use is not supported"
    mode = body.get("thinking", {"type": "adaptive"})
    if mode["type"] != "adaptive" or "budget_tokens" in mode:
        yield "thinking: only adaptive thinking is supported"
    config = body.get("output_config", {})
    yield from _fields("output_config", config, set(), {"effort", "format"})
    if (effort := config.get("effort")) is not None:
        if _is_haiku_4_5(body["model"]):
            yield "output_config.effort: this model does not support effort"
        if effort not in EFFORTS:
            yield f"output_config.effort: unknown level '{effort}'"
    if (form := config.get("format")) is not None:
        yield from _fields("output_config.format", form, {"type", "schema"}, set())
        if form["type"] != "json_schema":
            yield "output_config.format.type: must be json_schema"


def _tools(tools):
    for index, tool in enumerate(tools):
        if (tool.get("type") or "").startswith("web_search_"):
            continue
        yield from _fields(f"tools.{index}", tool, {"name", "input_schema"}, TOOL_FIELDS)
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,128}", tool["name"]):
            yield f"tools.{index}.name: only letters, digits, _ and - are allowed"
        if tool["input_schema"].get("type") != "object":
            yield f"tools.{index}.input_schema.type: must be object"
    if len({tool["name"] for tool in tools}) < len(tools):
        yield "tools: names must be unique"
    if sum(bool(tool.get("strict")) for tool in tools) > MAX_STRICT_TOOLS:
        yield f"tools: at most {MAX_STRICT_TOOLS} may be strict"


def _content(where, content, allowed):
    for index, block in enumerate(blocks(content)):
        here, kind = f"{where}.{index}", block["type"]
        if kind not in allowed:
            yield f"{here}: a {kind} block is not allowed here"
        required, optional = BLOCK_FIELDS[kind]
        yield from _fields(here, block, required | {"type"}, optional)
        if kind == "text" and not block["text"].strip():
            yield f"{here}: text blocks must be non-empty"
        # A tool may return an empty string, though not an empty text block.
        if kind == "tool_result" and not isinstance(block.get("content"), str):
            yield from _content(f"{here}.content", block.get("content"), {"text"})


def _messages(messages):
    if not messages:
        yield "messages: at least one message is required"
    awaited = []
    for index, message in enumerate(messages):
        where = f"messages.{index}"
        yield from _fields(where, message, {"role", "content"}, set())
        if message["role"] not in BLOCKS_BY_ROLE:
            yield f"{where}.role: unknown role '{message['role']}'"
        content = blocks(message["content"])
        if not content:
            yield f"{where}.content: must be non-empty"
        yield from _content(f"{where}.content", content, BLOCKS_BY_ROLE[message["role"]])
        answered = [block["tool_use_id"] for block in content if block["type"] == "tool_result"]
        if sorted(answered) != sorted(awaited):
            yield f"{where}: each tool_use needs exactly one tool_result in the next message"
        if any(block["type"] != "tool_result" for block in content[: len(answered)]):
            yield f"{where}: tool_result blocks must come first"
        awaited = [block["id"] for block in content if block["type"] == "tool_use"]
    if messages[-1]["role"] == "assistant":
        yield "messages: prefill is not supported; end with a user message"
