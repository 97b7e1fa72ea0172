"""Model calls for one subject: stored replies first, then a budget, a cap on concurrency and one cache write."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from planharden.findings.from_critics.schema import AnswerT, MalformedError, json_in, read_answer
from planharden.findings.report import Usage
from planharden.model.budget import RunBudget, cost, expected_cost
from planharden.ports.model import Model, ModelError, Progress, Reply, Request, ToolResult, Turn
from planharden.ports.store import Replies
from planharden.text.masking import masked, masked_json

T = TypeVar("T")
Toolbox = Callable[[str, dict[str, Any]], Awaitable[tuple[str, bool]]]
"""Takes a tool's name and arguments; gives its output, and whether that is an error."""

_CACHE_WAIT_SECONDS = 20
_HOPELESS = ("bad-key", "spend-limit", "daily-budget")
_TOOL_TURNS = 4
_TOOLS_PER_TURN = 6
_LAST_TURN = "\n\nThat was your last use of the tools. Answer now, from what you have."
_TOO_MANY = f"Not run: a turn may use {_TOOLS_PER_TURN} tools at most."


@dataclass
class ModelCalls:
    """The way to the model. A run has one, and takes a `share` of it for each subject."""

    model: Model
    replies: Replies
    # Stored replies are never shared between scopes, which are repositories.
    scope: str
    slots: asyncio.Semaphore
    budget: RunBudget
    # Part of the key of stored replies.
    generation: int
    is_stopped: Callable[[], Awaitable[bool]]
    progress: Progress
    # Put before the name of each call, where several subjects report their progress together.
    label: str = ""
    usage: Usage = field(default_factory=Usage, init=False)
    _promised: float = field(default=0.0, init=False)
    _prefixes: dict[tuple[str, str, str], asyncio.Event] = field(default_factory=dict, init=False)

    def share(self, label: str = "") -> "ModelCalls":
        """Gives calls that count their own usage, under the same budget and cap on concurrency."""
        return replace(self, label=label)

    def promise(self, estimate: float) -> bool:
        """Sets the estimate of this subject's review aside, if the run's budget has that much left."""
        fits = estimate <= self.budget.unpromised
        self._set_promise(estimate if fits else 0.0)
        return fits

    def finish(self) -> None:
        self._set_promise(0.0)

    async def ask(self, name: str, request: Request, shape: type[AnswerT], tools: Toolbox | None = None) -> AnswerT:
        """Raises ModelError unless there is a valid answer."""
        return await self.converse(name, request, lambda text: read_answer(shape, text), tools)

    async def converse(self, name: str, request: Request, read: Callable[[str], T], tools: Toolbox | None = None) -> T:
        """Each tool turn and the valid answer are stored as they arrive. A failure never is."""
        request, name, form = replace(request, caller=name), self.label + name, self.model.reply_format
        self.progress(name, "waiting")
        try:
            while True:
                key = f"{form.key(request)}:{self.generation}"
                stored = await self.replies.get(self.scope, key)
                reply = form.load(stored) if stored else await self._send(name, request)
                self.usage += Usage(stored_replies=1) if stored else reply.usage
                if reply.tool_calls and (tools is None or request.must_answer):
                    raise MalformedError
                answer = [] if reply.tool_calls else [read(reply.text)]
                if not stored:
                    await self._keep(key, request, reply)
                if answer or tools is None:
                    self.progress(name, "done")
                    return answer[0]
                request = await _with_results(request, reply, tools)
        except (ModelError, MalformedError) as error:
            self.progress(name, "failed")
            raise error if isinstance(error, ModelError) else ModelError("malformed") from None

    async def _keep(self, key: str, request: Request, reply: Reply) -> None:
        """Stores an answer's masked text, or a whole tool turn. That cannot be masked, so with a secret it is left."""
        if not reply.tool_calls:
            reply = Reply(json.dumps(json_in(reply.text)) if request.schema else masked(reply.text))
        content = self.model.reply_format.dump(reply)
        if not reply.tool_calls or masked_json(content) == content:
            await self.replies.put(self.scope, key, content)

    async def _send(self, name: str, request: Request) -> Reply:
        prefix = (request.model, request.system, request.shared)
        # Calls that start together would each pay to write the shared prefix, so one goes first.
        expected = expected_cost(request, cached=prefix in self._prefixes)
        if prefix in self._prefixes and request.cache:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._prefixes[prefix].wait(), _CACHE_WAIT_SECONDS)
        cached = self._prefixes.setdefault(prefix, asyncio.Event())
        try:
            async with self.slots:
                if await self.is_stopped():
                    raise ModelError("stopped")
                if self.budget.ended_by or not self.budget.reserve(expected):
                    raise ModelError(self.budget.ended_by or "budget")
                self.progress(name, "reading")
                return await self._paid_for(request, expected, cached.set)
        finally:
            cached.set()

    async def _paid_for(self, request: Request, expected: float, started: Callable[[], None]) -> Reply:
        spent = Usage()
        try:
            reply = await self.model.send(request, started)
            spent = reply.usage
            return reply
        except ModelError as error:
            spent = error.usage
            self.usage += spent
            if error.kind in _HOPELESS:
                self.budget.ended_by = error.kind
            raise
        finally:
            self.budget.settle(expected, cost(spent))
            self._set_promise(max(0.0, self._promised - cost(spent)))

    def _set_promise(self, amount: float) -> None:
        self.budget.promised += amount - self._promised
        self._promised = amount


async def _with_results(request: Request, reply: Reply, tools: Toolbox) -> Request:
    """Adds a turn and changes none, as a provider may refuse a replayed turn once anything before it has changed."""
    turn, calls = len(request.turns) + 1, reply.tool_calls
    allowed = calls[: _TOOLS_PER_TURN if turn <= _TOOL_TURNS else 0]
    outputs = await asyncio.gather(*(tools(call.name, call.arguments) for call in allowed))
    outputs += [(_TOO_MANY if allowed else "Not run.", True) for _ in calls[len(allowed) :]]
    *results, last = (ToolResult(call.id, *output) for call, output in zip(calls, outputs, strict=True))
    if turn >= _TOOL_TURNS:
        last = last._replace(text=last.text + _LAST_TURN)
    # Forbidding tools costs the cache, so the critic is first only told to stop.
    return replace(request, turns=(*request.turns, Turn(reply, (*results, last))), must_answer=turn > _TOOL_TURNS)
