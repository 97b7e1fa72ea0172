"""GitHub asks that an installation's writes come one at a time, and allows it 80 new items a minute."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

# These go out at once, so that a lone review does not wait.
_BURST = 20


class Pace:
    """A token bucket."""

    def __init__(self, per_minute: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._rate = per_minute / 60
        self._clock = clock
        self._tokens, self._counted = float(_BURST), clock()
        self._writing = asyncio.Lock()

    def take(self) -> float:
        """The seconds until the write that asks may be sent."""
        now = self._clock()
        self._tokens = min(_BURST, self._tokens + (now - self._counted) * self._rate) - 1
        self._counted = now
        return max(0.0, -self._tokens / self._rate)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        await asyncio.sleep(self.take())
        async with self._writing:
            yield
