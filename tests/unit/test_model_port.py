"""Stored replies keep their released keys, and a provider that is not Claude needs one adapter and one row."""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace

import pytest

from planharden import wiring
from planharden.claude.wire import BLOCKS
from planharden.findings.from_critics.schema import CriticAnswer
from planharden.findings.report import Usage
from planharden.model.budget import RunBudget
from planharden.model.calls import ModelCalls
from planharden.model.prices import priced
from planharden.model.toolbox import Allowance, Toolbox
from planharden.panel.lookup import LOOK_UP
from planharden.ports.model import Reply, ReplyFormat, Request, ToolCall, ToolResult
from planharden.server.doctor.machine import models
from planharden.settings import Settings
from planharden.store.memory import Memory

PLAIN = Request(model="m", system="s", shared="plan é", instruction="i", schema={"type": "object"}, caller="editor")
WITH_TOOLS = replace(PLAIN, tools=(LOOK_UP,), cache=True)
# What the first release stored for WITH_TOOLS, and then for the same request with this turn and its result.
RELEASED = {
    "a74841b242947aecc12d2e8f0ab51ea61a6a21a43d0ecc0d32df766d77e161ae:0": [
        {"type": "thinking", "thinking": "hm", "signature": "sig"},
        {"type": "tool_use", "id": "u1", "name": "look_up", "input": {"topic": "x"}},
    ],
    "db1ab366d9aabb273b19a3566e2dfd16a36a1dea6a45540c54f0caf139090c55:0": [{"type": "text", "text": '{"a": 1}'}],
}


def calls_to(model, replies):
    async def is_stopped():
        return False

    return ModelCalls(model, replies, "1", asyncio.Semaphore(), RunBudget(3), 0, is_stopped, lambda *_: None)


async def look_up(name, arguments, room):
    assert (name, arguments) == ("look_up", {"topic": "x"})
    return "found", False


TOOLS = Toolbox(look_up, Allowance(4, 6, 6_000))


def test_a_plain_request_keeps_its_released_key():
    assert BLOCKS.key(PLAIN) == "c05815df9f1f2abad1de055fb4a3556e4c8db7c2aaa24d70f0928bf81b9312cd"


async def test_a_released_conversation_is_replayed_with_its_tool_turn():
    replies = Memory()
    for key, content in RELEASED.items():
        await replies.put("1", key, content)
    calls = calls_to(Tiny(BLOCKS), replies)
    assert (await calls.converse("security", WITH_TOOLS, json.loads, TOOLS))[0] == {"a": 1}
    assert (calls.usage.stored_replies, calls.model.asked) == (2, [])


def test_a_key_is_made_without_the_sdk():
    code = "import sys, planharden.wiring; sys.exit('anthropic' in sys.modules or 'openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


class Tiny:
    def __init__(self, reply_format=None):
        self.reply_format = reply_format or ReplyFormat("tiny")
        self.asked = []

    async def send(self, request, started):
        self.asked.append(request)
        started()
        usage = priced(Usage(calls=1, input_tokens=len(request.parts), output_tokens=1), request.model)
        if request.turns:
            return Reply('{"findings": []}', usage=usage)
        return Reply("Let me look.", (ToolCall("c1", "look_up", {"topic": "x"}),), {"trace": 7}, usage)

    async def try_once(self, request):
        return await self.send(request, lambda: None)

    async def close(self):
        pass


@pytest.fixture
def tiny(monkeypatch, tmp_path):
    adapter = Tiny()
    monkeypatch.setitem(wiring.PROVIDERS, "tiny", wiring.Provider(lambda _: adapter, adapter.reply_format, "TINY_URL"))
    return adapter, Settings(planharden_provider="tiny", planharden_data_dir=tmp_path)


async def test_another_provider_uses_a_tool_and_is_then_replayed_from_the_database(tiny):
    adapter, settings = tiny
    used = []
    for _ in range(2):
        async with wiring.command_line_services(settings, lambda *_: None, use_model=True) as services:
            calls = calls_to(services.model, services.replies)
            assert not (await calls.ask("security", WITH_TOOLS, CriticAnswer, TOOLS)).findings
            used.append((calls.usage.calls, calls.usage.stored_replies))
    assert used == [(2, 0), (0, 2)]
    [turn] = adapter.asked[1].turns
    assert (turn.reply.opaque, turn.results) == ({"trace": 7}, (ToolResult("c1", "found", False),))


async def test_doctor_probes_another_provider(tiny):
    adapter, settings = tiny
    assert [result.state for result in await models(settings)] == ["ok", "ok"]
    assert [request.model for request in adapter.asked] == [settings.planharden_model, settings.planharden_judge_model]
