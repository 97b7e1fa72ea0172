"""The fake model, seen through the real SDK, in process and over a socket."""

import asyncio
import contextlib
import json
import threading

import anthropic
import pytest

from tests.fakes.model import (
    Cut,
    FakeModel,
    Held,
    HttpError,
    Refusal,
    Stall,
    StreamError,
    Text,
    ToolUse,
    Truncated,
)

MARKER = {"cache_control": {"type": "ephemeral"}}
STRING = {"type": "string"}
NULLABLE = {"anyOf": [STRING, {"type": "null"}]}


def record(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def formatted(schema, **more):
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}, **more}}


def text(words, **more):
    return {"type": "text", "text": words, **more}


def user(*content):
    return {"role": "user", "content": list(content)}


NOTE = record(title=STRING, level={"enum": ["high", "low"]}, line={"type": "integer"}, link=NULLABLE)
SCHEMA = record(notes={"type": "array", "items": {"$ref": "#/$defs/Note"}}) | {"$defs": {"Note": NOTE}}
READ = {"name": "read", "strict": True, "input_schema": record(path=STRING)}
QUESTION = user(text("The plan."), text("Review it."))
REQUEST = {"model": "claude-sonnet-5-6", "max_tokens": 1000, "messages": [QUESTION], **formatted(SCHEMA)}
LONG = "p" * 3000


@pytest.fixture
def model():
    return FakeModel()


@pytest.fixture(params=["in process", "socket"])
async def client(request, model):
    served = request.param == "socket"
    with model.serve() if served else contextlib.nullcontext():
        http = anthropic.DefaultAsyncHttpxClient(trust_env=False) if served else model.http_client()
        async with anthropic.AsyncAnthropic(
            api_key=model.api_key, base_url=model.url, http_client=http, max_retries=0
        ) as sdk:
            yield sdk


in_process = pytest.mark.parametrize("client", ["in process"], indirect=True)


async def ask(client, **changes):
    async with client.messages.stream(**REQUEST | changes) as stream:
        return await stream.get_final_message()


async def until(condition):
    async with asyncio.timeout(5):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


async def test_the_default_reply_is_empty_and_the_call_is_logged(model, client):
    message = await ask(client, system="Be brief.")
    assert [block.type for block in message.content] == ["thinking", "text"]
    assert json.loads(message.content[1].text) == {"notes": []}
    [call] = model.calls
    assert (call.model, call.schema, call.turn) == ("claude-sonnet-5-6", SCHEMA, 0)
    assert (call.text, call.instruction) == ("Be brief.\nThe plan.\nReview it.", "Review it.")
    assert call.usage == message.usage.model_dump(exclude_none=True)


async def test_a_reply_is_filled_from_the_schema_streamed_or_not(model, client):
    model.respond = lambda call: {"notes": [{"title": "Größe"}]}
    expected = {"notes": [{"title": "Größe", "level": "high", "line": 0, "link": None}]}
    for message in (await ask(client), await client.messages.create(**REQUEST)):
        assert json.loads(message.content[1].text) == expected


@pytest.mark.parametrize(
    "respond",
    [
        lambda call: {"notes": [{"level": "grave"}]},
        lambda call: {"typo": 1},
        lambda call: ToolUse(("read", {})),
        lambda call: call.tool_results[0],
    ],
)
async def test_an_impossible_reply_is_a_script_error(model, client, respond):
    model.respond = respond
    with pytest.raises(anthropic.BadRequestError):
        await ask(client)
    assert (len(model.script_errors), model.rejected) == (1, [])


@pytest.mark.parametrize(
    ("reply", "stop_reason"),
    [
        (Text("not JSON"), "end_turn"),
        (Text("", stop_reason="schema_enforcement_failed"), "schema_enforcement_failed"),
        (Refusal(), "refusal"),
        (Truncated(), "max_tokens"),
        (Cut(), None),
    ],
)
async def test_stop_reasons(model, client, reply, stop_reason):
    model.respond = lambda call: reply
    assert (await ask(client)).stop_reason == stop_reason


async def test_errors_before_and_inside_the_stream(model, client):
    model.respond = lambda call: HttpError(429, error_code="ramp_limit_exceeded", retry_after=7)
    with pytest.raises(anthropic.RateLimitError) as before:
        await ask(client)
    assert (before.value.type, before.value.error_code) == ("rate_limit_error", "ramp_limit_exceeded")
    assert before.value.response.headers["retry-after"] == "7"
    assert not any(model.calls[0].usage.values())
    model.respond = lambda call: StreamError()
    with pytest.raises(anthropic.APIStatusError) as inside:
        await ask(client)
    assert (inside.value.status_code, inside.value.type) == (200, "overloaded_error")
    assert model.peak_concurrency == 1


async def test_a_stall_lasts_until_the_client_times_out(model, client):
    model.respond = lambda call: Stall()
    with pytest.raises(anthropic.APITimeoutError):
        await ask(client, timeout=0.3)
    await until(lambda: model.calls and model.calls[0].ended)


@pytest.mark.parametrize("latency", [0, 60])
async def test_a_cancelled_call_ends(model, client, latency):
    model.respond, model.latency = lambda call: Stall(), latency
    asking = asyncio.create_task(ask(client))
    await until(lambda: model.calls and (latency or model.calls[0].first_event))
    asking.cancel()
    await until(lambda: model.calls[0].ended)


async def test_held_replies_start_at_once_and_overlap(model, client):
    release = threading.Event()
    model.respond = lambda call: Held({}, release)
    async with client.messages.stream(**REQUEST) as one, client.messages.stream(**REQUEST) as two:
        assert [(await anext(one)).type for _ in range(2)] == ["message_start", "content_block_start"]
        assert (model.peak_concurrency, model.calls[0].ended) == (2, None)
        release.set()
        assert {(await each.get_final_message()).stop_reason for each in (one, two)} == {"end_turn"}


async def test_latency_and_delay(model, client):
    model.latency, model.delay = 0.05, 0.1
    await ask(client)
    [call] = model.calls
    assert call.first_event - call.started > 0.045
    assert call.ended - call.first_event > 0.095


async def test_the_key_the_model_and_the_version_are_checked(model, client):
    with pytest.raises(anthropic.AuthenticationError):
        await ask(client.with_options(api_key="another"))
    with pytest.raises(anthropic.NotFoundError, match="not_found_error"):
        await ask(client, model="claude-unheard-of")
    with pytest.raises(anthropic.BadRequestError, match="anthropic-version"):
        await ask(client, extra_headers={"anthropic-version": anthropic.omit})
    assert (await client.models.retrieve("claude-haiku-4-5")).max_tokens == 64_000
    assert model.calls == []


@in_process
@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        *(({name: 1}, name) for name in ("temperature", "top_p", "top_k", "colour")),
        ({"tools": [READ], "tool_choice": {"type": "any"}}, "forced"),
        ({"messages": [QUESTION, {"role": "assistant", "content": "{"}]}, "prefill"),
        ({"thinking": {"type": "disabled"}}, "adaptive"),
        ({"thinking": {"type": "enabled", "budget_tokens": 1024}}, "adaptive"),
        ({"model": "claude-haiku-4-5", "output_config": {"effort": "low"}}, "effort"),
        ({"model": "claude-haiku-4-5", "system": "p" * 700_000}, "too long"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"max_tokens": 128_001}, "max_tokens"),
        (formatted(record(a=STRING | {"maxLength": 3})), "maxLength"),
        (formatted({"type": "object"}), "additionalProperties"),
        (formatted(record(a={"$ref": "#"})), "recursive"),
        (formatted(record(**{f"p{n}": STRING for n in range(25)}) | {"required": []}), "optional"),
        (formatted(record(**{f"p{n}": NULLABLE for n in range(17)})), "union"),
        ({"tools": [READ | {"input_schema": {"type": "object"}}]}, "additionalProperties"),
        ({"system": [text("a", **MARKER)] * 5}, "cache_control"),
        ({"messages": [user(text(" "))]}, "non-empty"),
        ({"messages": [user(text("a", parsed_output=None))]}, "parsed_output"),
        ({"messages": [user({"type": "tool_result", "tool_use_id": "toolu_1"})]}, "tool_result"),
        ({"messages": ["hello"]}, "wrong type"),
    ],
)
async def test_bad_requests_are_rejected(model, client, changes, reason):
    with pytest.raises(anthropic.BadRequestError, match="invalid_request_error"):
        await ask(client, extra_body=changes)
    [(given, body)] = model.rejected
    assert reason in given
    assert body.items() >= changes.items()
    assert model.calls == []


@pytest.fixture
async def tool_turn(model, client):
    model.respond = lambda call: {} if call.turn else ToolUse(("read", {"path": "a.py"}), ("read", {}))
    content = (await ask(client, tools=[READ])).content
    assert [block.input for block in content[1:]] == [{"path": "a.py"}, {"path": ""}]
    results = [{"type": "tool_result", "tool_use_id": block.id, "content": "x = 1"} for block in content[1:]]
    return [QUESTION, {"role": "assistant", "content": content}, user(*results)]


async def test_a_tool_turn_can_be_echoed_with_a_moved_marker(model, client, tool_turn):
    tool_turn[0] = user(text("The plan.", **MARKER), text("Review it."))
    assert (await ask(client, tools=[READ], messages=tool_turn)).stop_reason == "end_turn"
    assert (model.calls[1].turn, model.calls[1].tool_results) == (1, ["x = 1", "x = 1"])


@in_process
async def test_a_tool_turn_cannot_be_tampered_with(client, tool_turn):
    question, answer, results = tool_turn
    thought, *uses = answer["content"]
    altered = thought.model_copy(update={"thinking": "Something else."})
    for changes, reason in [
        ({"system": "New."}, "signature"),
        ({"tools": []}, "signature"),
        ({"messages": [user(text("Another plan.")), answer, results]}, "signature"),
        ({"messages": [question, answer | {"content": [altered, *uses]}, results]}, "signature"),
        ({"messages": [question, answer | {"content": uses}, results]}, "dropped"),
        ({"messages": [question, answer, user(results["content"][0])]}, "tool_result"),
    ]:
        with pytest.raises(anthropic.BadRequestError, match=reason):
            await ask(client, **{"tools": [READ], "messages": tool_turn} | changes)


async def cache_use(client, *content, **changes):
    content = content or [text(LONG, **MARKER), text("Review it.")]
    usage = (await ask(client, messages=[user(*content)], **changes)).usage
    return usage.cache_creation_input_tokens, usage.cache_read_input_tokens


@in_process
async def test_the_cache_needs_the_exact_prefix(client):
    written, read = await cache_use(client)
    assert (1000 < written < 1300, read) == (True, 0)
    assert await cache_use(client, text(LONG, **MARKER), text("Another critic.")) == (0, written)
    for changes in (
        {"model": "claude-opus-5-6"},
        {"system": "New."},
        {"tools": [READ]},
        formatted(NOTE),
        formatted(SCHEMA, effort="low"),
    ):
        assert (await cache_use(client, **changes))[1] == 0


@in_process
async def test_the_cache_has_a_minimum_and_a_limited_look_back(client):
    assert await cache_use(client, text("Short.", **MARKER)) == (0, 0)
    written, _ = await cache_use(client)
    assert await cache_use(client, text(LONG)) == (0, 0)
    assert await cache_use(client, text(LONG), text("abc", **MARKER)) == (1, written)
    assert (await cache_use(client, text(LONG), *[text("a")] * 20, text("b", **MARKER)))[1] == 0


@in_process
async def test_an_entry_is_readable_once_its_writer_streams(model, client):
    model.latency, release = 0.3, threading.Event()
    model.respond = lambda call: Held({}, release) if len(model.calls) < 3 else {}
    together = asyncio.gather(cache_use(client), cache_use(client))
    await until(lambda: len(model.calls) == 2 and model.calls[0].first_event)
    _, read = await cache_use(client)
    release.set()
    assert read > 0
    assert await together == [(read, 0), (read, 0)]
