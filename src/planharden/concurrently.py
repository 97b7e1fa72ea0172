"""Runs things at once."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import Any, TypeVar

A = TypeVar("A")
B = TypeVar("B")


async def together(one: Awaitable[A], other: Awaitable[B]) -> tuple[A, B]:
    """If one fails the other still finishes, so that a retry finds its paid replies stored and nothing running."""
    both: list[Awaitable[Any]] = [one, other]
    first, second = await all_of(both)
    return first, second


async def all_of(several: Iterable[Awaitable[A]]) -> list[A]:
    """The same, for any number."""
    results = []
    for outcome in await asyncio.gather(*several, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        results.append(outcome)
    return results
