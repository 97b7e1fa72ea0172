"""What is kept from one job to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Protocol

from planharden.findings.settling.rulings import TeamRuling
from planharden.state.plans import Collision, PlanRecord, PlanState
from planharden.state.thread import ThreadState


class Replies(Protocol):
    async def get(self, scope: str, key: str) -> list[dict[str, Any]] | None: ...

    async def put(self, scope: str, key: str, content: list[dict[str, Any]]) -> None: ...


class ThreadStates(Protocol):
    async def load(self, scope: str, number: int) -> ThreadState | None: ...

    async def save(self, scope: str, number: int, state: ThreadState) -> None: ...


class PlanRecords(Protocol):
    async def records(self, scope: str, *states: PlanState) -> list[PlanRecord]:
        """In the order of their pull requests."""

    async def keep_records(self, scope: str, number: int, records: Sequence[PlanRecord]) -> None:
        """In place of all that pull request's."""

    async def collision(self, scope: str, pair: str) -> Collision | None: ...

    async def keep_collision(self, scope: str, pair: str, collision: Collision) -> Collision:
        """Gives the one that stands, which is the first to be kept."""


class Rulings(Protocol):
    async def rulings(self, scope: str) -> list[TeamRuling]:
        """Of the threads that most recently made one."""

    async def keep_rulings(self, scope: str, number: int, rulings: Sequence[TeamRuling]) -> None:
        """In place of all that thread's."""


@dataclass(frozen=True)
class Interruption:
    """A stop or a lock, which must reach a review that is already running."""

    comment: int
    inline: bool
    stop: bool
    locks: tuple[str, ...]


class Interruptions(Protocol):
    async def interrupt(self, scope: str, number: int, interruption: Interruption) -> None: ...

    async def interruptions(self, scope: str, number: int) -> list[Interruption]: ...


class Spending(Protocol):
    """What each installation has spent or reserved on each day, shared by all processes."""

    async def reserve(self, account: int, day: date, dollars: float, limit: float) -> bool:
        """Adds the amount unless that would pass the limit."""

    async def correct(self, account: int, day: date, dollars: float) -> None: ...
