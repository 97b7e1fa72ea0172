"""Model calls for one subject: stored replies first, a cap on concurrency, and one cache write."""

import asyncio
import contextlib
from dataclasses import dataclass, field

from planharden.findings.answer import MalformedError, WireT, read_answer
from planharden.findings.report import Usage
from planharden.panel.request import Reply, Request
from planharden.ports import Model, ModelError, Progress, Replies

_CACHE_WAIT_SECONDS = 20
_HOPELESS = ("bad-key", "spend-limit")


@dataclass
class Line:
    """The way to the model, shared by all the subjects of a run."""

    model: Model
    replies: Replies
    # Stored replies are never shared between scopes, which are repositories.
    scope: str
    slots: asyncio.Semaphore
    progress: Progress = lambda name, state: None
    hopeless: str = ""


@dataclass
class Calls:
    line: Line
    # Put before the name of each call, where several subjects report their progress together.
    label: str = ""
    usage: Usage = field(default_factory=Usage)
    _prefixes: dict[tuple[str, str], asyncio.Event] = field(default_factory=dict)

    async def ask(self, name: str, request: Request, shape: type[WireT]) -> WireT:
        """Raises ModelError unless there is a valid answer. Only valid answers are stored."""
        line, name = self.line, self.label + name
        line.progress(name, "waiting")
        try:
            stored = await line.replies.get(line.scope, request.digest)
            reply = Reply(stored, Usage(stored_replies=1)) if stored else await self._send(name, request)
            self.usage += reply.usage
            try:
                answer = read_answer(shape, reply.text)
            except MalformedError:
                raise ModelError("malformed") from None
        except ModelError as error:
            self.usage += error.usage
            line.progress(name, "failed")
            raise
        if not stored:
            await line.replies.put(line.scope, request.digest, reply.content)
        line.progress(name, "done")
        return answer

    async def _send(self, name: str, request: Request) -> Reply:
        line = self.line
        cached = await self._turn_at_cache(request)
        try:
            async with line.slots:
                if line.hopeless:
                    raise ModelError(line.hopeless)
                line.progress(name, "reading")
                return await line.model.send(request, cached.set)
        except ModelError as error:
            if error.kind in _HOPELESS:
                line.hopeless = error.kind
            raise
        finally:
            cached.set()

    async def _turn_at_cache(self, request: Request) -> asyncio.Event:
        """Calls that start together would each pay to write the shared prefix, so one goes first."""
        prefix = (request.model, request.system)
        if prefix in self._prefixes:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._prefixes[prefix].wait(), _CACHE_WAIT_SECONDS)
        return self._prefixes.setdefault(prefix, asyncio.Event())
