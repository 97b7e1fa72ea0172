"""What every adapter does around one request: our own retries and deadline. An SDK's would wait as long as told to."""

import asyncio
import logging
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from planharden import limits
from planharden.findings.report import Usage
from planharden.model.budget import tokens
from planharden.model.failures import Failure
from planharden.model.prices import OwnPrices, priced
from planharden.ports.model import ModelError, Reply, Request
from planharden.text.masking import MASK, masked
from planharden.text.strings import shorten

log = logging.getLogger(__name__)

# Tokens of output, thinking included.
_ROOM = 32_000
# An assumption, for thinking that is billed and never shown.
_TOKENS_A_SECOND = 50
_LONGEST_DETAIL = 600


@dataclass(frozen=True)
class Patience:
    attempts: int = 4
    first_wait: float = 1.5
    silence: float = 120.0
    deadline: float = limits.MODEL_CALL_SECONDS


@dataclass
class Attempt:
    request: Request
    started: Callable[[], None]
    room: int = _ROOM
    # Of each request that was sent for it, without prices.
    spent: list[Usage] = field(default_factory=list)

    def unreported_output(self, received: str, began: float) -> int:
        """Output is reported at a stream's end, but one that breaks off is billed too. `began` is monotonic time."""
        return min(self.room, max(tokens(received), int((time.monotonic() - began) * _TOKENS_A_SECOND)))


class Retrying(ABC):
    def __init__(self, key: str, patience: Patience | None, prices: OwnPrices) -> None:
        self._key, self.patience, self._prices = key, patience or Patience(), prices

    @abstractmethod
    async def _attempt(self, attempt: Attempt) -> Reply | Failure:
        """Adds to `attempt.spent` even when it is cancelled."""

    async def send(self, request: Request, started: Callable[[], None]) -> Reply:
        return await self._send(Attempt(request, started), self.patience.attempts)

    async def try_once(self, request: Request) -> Reply:
        return await self._send(Attempt(request, lambda: None), attempts=1)

    async def _send(self, attempt: Attempt, attempts: int) -> Reply:
        try:
            async with asyncio.timeout(self.patience.deadline) as deadline:
                outcome = await self._with_retries(attempt, attempts, deadline)
        except TimeoutError:
            outcome = Failure("timeout", detail="the time that PLANHARDEN_CALL_SECONDS allows was up")
        usage = sum((priced(each, attempt.request.model, self._prices) for each in attempt.spent), Usage())
        if isinstance(outcome, Failure):
            raise ModelError(outcome.kind, usage, self._shown(outcome.detail))
        return replace(outcome, usage=usage)

    async def _with_retries(self, attempt: Attempt, attempts: int, deadline: asyncio.Timeout) -> Reply | Failure:
        failures: list[str] = []
        now = asyncio.get_running_loop().time
        while True:
            outcome = await self._attempt(attempt)
            if isinstance(outcome, Reply):
                if outcome.tool_calls or outcome.text.strip():
                    return outcome
                outcome = Failure("malformed", 1, 0, "the answer was empty")
            log.warning(
                "A call to %s failed (%s): %s", attempt.request.model, outcome.kind, self._shown(outcome.detail)
            )
            failures.append(outcome.kind)
            if failures.count(outcome.kind) > outcome.retries or len(failures) >= attempts:
                return outcome
            if outcome.kind == "truncated":
                # Twice the room is of no use without twice the time.
                attempt.room *= 2
                deadline.reschedule(now() + 2 * self.patience.deadline)
            wait = outcome.wait
            if wait is None:
                wait = self.patience.first_wait * 2 ** (len(failures) - 1) * random.uniform(0.7, 1.3)
            if now() + wait >= (deadline.when() or 0):
                return outcome
            await asyncio.sleep(wait)

    def _shown(self, detail: str) -> str:
        """A service may quote the key, in a form that no pattern knows."""
        hidden = masked(detail.replace(self._key, MASK) if self._key else detail)
        return shorten(" ".join(hidden.split()), _LONGEST_DETAIL)
