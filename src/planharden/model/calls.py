"""Model calls for one subject: stored replies first, then a budget, a cap on concurrency and one cache write."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from planharden.findings.from_critics.schema import AnswerT, MalformedError, json_in, read_answer
from planharden.findings.report import Usage
from planharden.model.budget import RunBudget, cost
from planharden.model.toolbox import Toolbox
from planharden.ports.model import Model, ModelError, Progress, Reply, Request
from planharden.ports.store import Replies
from planharden.text.masking import masked, masked_json

T = TypeVar("T")

_CACHE_WAIT_SECONDS = 20
_HOPELESS = ("bad-key", "needs-workspace", "spend-limit", "daily-budget")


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
    _prefixes: dict[tuple[str, str, str, int], asyncio.Event] = field(default_factory=dict, init=False)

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
        return (await self.converse(name, request, partial(read_answer, shape), tools))[0]

    async def converse(
        self, name: str, request: Request, read: Callable[[str], T], tools: Toolbox | None = None
    ) -> tuple[T, Request]:
        """Gives the answer and the request that got it. Each turn is stored as it arrives; a failure never is."""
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
                    return answer[0], request
                request = await tools.with_results(request, reply)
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
        prefix = (request.model, request.system, request.shared, len(request.earlier))
        # Calls that start together would each pay to write the shared prefix, so one goes first.
        expected = self.budget.expected(request, cached=prefix in self._prefixes or bool(request.earlier))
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
