"""A worker's claim to its jobs. When it lapses, other workers take them over."""

import time
import uuid
from collections.abc import Callable

from planharden.errors import LeaseLostError
from planharden.store.housekeeping import Housekeeping


class Lease:
    def __init__(self, store: Housekeeping, seconds: float) -> None:
        self.worker = uuid.uuid4().hex
        self.seconds = seconds
        self._store = store
        self._until = 0.0
        self._lapses = 0

    async def renew(self) -> None:
        asked = time.time()
        await self._store.renew(self.worker, self.seconds)
        self._lapses += time.time() > self._until
        self._until = asked + self.seconds

    async def give_up(self) -> None:
        self._until = 0.0
        await self._store.renew(self.worker, 0)

    def guard(self) -> Callable[[], None]:
        """For a job that starts now. A worker that was frozen or cut off must not write when it comes back."""
        lapses = self._lapses

        def check() -> None:
            # The wall clock, which goes on while a machine is suspended.
            if self._lapses != lapses or time.time() > self._until:
                raise LeaseLostError

        return check
