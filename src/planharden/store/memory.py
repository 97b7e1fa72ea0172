"""A store that lasts for one run, for when the state that matters is in the comments' markers."""

from typing import Any

from planharden.ports.store import Interruption
from planharden.state.thread import ThreadState


class Memory:
    def __init__(self) -> None:
        self._states: dict[tuple[str, int], ThreadState] = {}
        self._interruptions: dict[tuple[str, int], list[Interruption]] = {}
        self._replies: dict[tuple[str, str], list[dict[str, Any]]] = {}

    async def load(self, scope: str, number: int) -> ThreadState | None:
        return self._states.get((scope, number))

    async def save(self, scope: str, number: int, state: ThreadState) -> None:
        self._states[scope, number] = state

    async def get(self, scope: str, key: str) -> list[dict[str, Any]] | None:
        return self._replies.get((scope, key))

    async def put(self, scope: str, key: str, content: list[dict[str, Any]]) -> None:
        self._replies[scope, key] = content

    async def interrupt(self, scope: str, number: int, interruption: Interruption) -> None:
        self._interruptions.setdefault((scope, number), []).append(interruption)

    async def interruptions(self, scope: str, number: int) -> list[Interruption]:
        return self._interruptions.get((scope, number), [])
