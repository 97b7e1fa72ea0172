import asyncio

import pytest

from planharden.claude.client import Claude
from planharden.findings.report import Usage
from planharden.model.attempts import Patience, Retrying
from planharden.model.budget import cost
from planharden.model.failures import Failure
from planharden.model.prices import priced, read_prices
from planharden.ports.model import ModelError, Reply, Request
from tests.fakes.model import FakeModel, Text

REQUEST = Request(model="claude-sonnet-5-6", system="s", shared="plan", instruction="i", schema=None)
MILLION = Usage(input_tokens=1_000_000, output_tokens=1_000_000)


class Slow(Retrying):
    """Each attempt moves the loop's clock on by its seconds."""

    def __init__(self, monkeypatch, *script):
        super().__init__("", Patience(deadline=300), ())
        self.script, self.now, self.rooms = list(script), 0, []
        monkeypatch.setattr(asyncio.get_running_loop(), "time", lambda: self.now)

    async def _attempt(self, attempt):
        seconds, outcome = self.script.pop(0)
        self.now += seconds
        self.rooms.append(attempt.room)
        for _ in range(3):
            await asyncio.sleep(0)
        return outcome


async def test_the_retry_with_more_room_has_the_time_for_it(monkeypatch):
    slow = Slow(monkeypatch, (280, Failure("truncated", 1, 0)), (560, Reply("done")))
    assert ((await slow.send(REQUEST, None)).text, slow.rooms) == ("done", [32_000, 64_000])


async def test_other_retries_share_the_deadline(monkeypatch):
    with pytest.raises(ModelError, match="in time"):
        await Slow(monkeypatch, (280, Failure("unavailable", 1, 0)), (30, Reply("late"))).send(REQUEST, None)


async def test_an_empty_answer_is_asked_for_once_more():
    model, replies = FakeModel(), [Text(""), Text("OK"), Text(" "), Text(""), Text("unasked")]
    model.respond = lambda call: replies.pop(0)
    claude = Claude(model.api_key, model.url, http_client=model.http_client())
    assert (await claude.send(REQUEST, lambda: None)).text == "OK"
    with pytest.raises(ModelError, match="not the JSON"):
        await claude.send(REQUEST, lambda: None)


async def test_a_stream_that_breaks_off_counts_what_it_wrote():
    model = FakeModel()
    model.respond = lambda call: Text("word " * 6000, stop_reason=None)
    with pytest.raises(ModelError) as raised:
        await Claude(model.api_key, model.url, http_client=model.http_client()).try_once(REQUEST)
    assert raised.value.usage.output_tokens >= 10_000


@pytest.mark.parametrize(
    ("model", "own", "dollars"),
    [
        ("claude-sonnet-5", "", 12),
        ("us.anthropic.claude-opus-5-v1:0", "", 30),
        ("claude-opus-5-6", "", 24),
        ("claude-fable-5-1@20260901", "", 60),
        ("claude-haiku-4-5-20251001", "", 6),
        ("claude-opus-5-9", "", None),
        ("claude-opus-5", "claude-opus-5=1/2", 3),
        ("org/model:8b", "*=1/1, org/model:8b=0/0", 0),
        ("org/model:8b-large", "*=1/1, org/model:8b=0/0", 2),
    ],
)
def test_a_model_has_its_own_price_or_none(model, own, dollars):
    assert priced(MILLION, model, read_prices(own)).dollars == dollars


def test_a_model_with_no_price_counts_at_the_dearest():
    assert cost(priced(MILLION, "unknown")) == 60
