"""Runs the tools that a model asks for, within what its conversation is allowed."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from planharden.concurrently import all_of
from planharden.ports.model import Reply, Request, ToolCall, ToolResult, Turn

UseTool = Callable[[str, dict[str, Any], int], Awaitable[tuple[str, bool]]]
"""Takes a tool's name, its arguments and the characters that it may show; gives its output, and whether that failed."""

MOST_CHARACTERS_A_USE = 16_000
_FEWEST_CHARACTERS_A_USE = 400
_LAST_TURN = "\n\nThat was your last use of the tools. Answer now, from what you have."


@dataclass(frozen=True)
class Allowance:
    turns: int
    # In one turn.
    uses: int
    # Of output, in the whole conversation.
    characters: int


@dataclass(frozen=True)
class Toolbox:
    use: UseTool
    allowance: Allowance

    async def with_results(self, request: Request, reply: Reply) -> Request:
        """Adds a turn and changes none, as a provider may refuse a replayed turn once anything before it differs."""
        turns_left, calls = self.allowance.turns - len(request.turns), reply.tool_calls
        left = self.allowance.characters - sum(len(result.text) for turn in request.turns for result in turn.results)
        allowed = calls[: self.allowance.uses if turns_left > 0 else 0]
        # What one turn finds is what the next has to follow, so no turn but the last gets all that is left.
        outputs = await self._run(allowed, 5 * left // (4 * turns_left + 1)) if allowed else []
        refusal = f"Not run: a turn may use {self.allowance.uses} tools at most." if allowed else "Not run."
        outputs += [(refusal, True) for _ in calls[len(allowed) :]]
        *results, last = (ToolResult(call.id, *output) for call, output in zip(calls, outputs, strict=True))
        if turns_left <= 1:
            last = last._replace(text=last.text + _LAST_TURN)
        # Forbidding tools costs the cache, so the model is first only told to stop.
        return replace(request, turns=(*request.turns, Turn(reply, (*results, last))), must_answer=turns_left < 1)

    async def _run(self, calls: Sequence[ToolCall], room: int) -> list[tuple[str, bool]]:
        """If the outputs are too long together, the longest are made again, shorter, so each says where it stopped."""
        outputs = await all_of(self.use(call.name, call.arguments, MOST_CHARACTERS_A_USE) for call in calls)
        sizes = [len(text) for text, _ in outputs]
        if sum(sizes) > room:
            share = max(even_share(room, sizes), _FEWEST_CHARACTERS_A_USE)
            long = [index for index, size in enumerate(sizes) if size > share]
            shorter = await all_of(self.use(calls[index].name, calls[index].arguments, share) for index in long)
            for index, output in zip(long, shorter, strict=True):
                outputs[index] = output
        return outputs


def even_share(room: int, sizes: Sequence[int]) -> int:
    """The most that each may take, once those that need less have had it."""
    sharing = len(sizes)
    for size in sorted(sizes)[:-1]:
        if size < room // sharing:
            room, sharing = room - size, sharing - 1
    return room // sharing
