"""What a run may spend: reserve a call's expected cost, settle the actual one, and start none past the limit."""

import json
from dataclasses import dataclass

from planharden.findings.report import Usage
from planharden.model.prices import DEAREST, OwnPrices, priced
from planharden.ports.model import Request, Turn

_CHARACTERS_PER_TOKEN = 3
# An assumption, thinking included; it has not been measured on a real model.
_EXPECTED_OUTPUT = 3000


def tokens(*texts: str) -> int:
    """Text outside ASCII takes about a token a character, which its length in UTF-8 approximates."""
    return sum(len(text.encode()) for text in texts) // _CHARACTERS_PER_TOKEN


def part_text(part: str | Turn) -> str:
    if isinstance(part, str):
        return part
    uses = (call.name + json.dumps(call.arguments) for call in part.reply.tool_calls)
    return "".join([*uses, *(result.text for result in part.results)])


def cost(usage: Usage) -> float:
    """A model with no known price counts at the dearest one, so that its tokens are capped too."""
    return (priced(usage, DEAREST).dollars if usage.dollars is None else usage.dollars) or 0.0


def expected_cost(request: Request, cached: bool, prices: OwnPrices) -> float:
    prefix = tokens(request.system, request.shared, *map(part_text, request.earlier))
    usage = Usage(
        input_tokens=tokens(request.instruction, *map(part_text, request.turns)),
        cache_read_tokens=prefix if cached else 0,
        cache_write_tokens=0 if cached else prefix,
        output_tokens=_EXPECTED_OUTPUT,
    )
    return cost(priced(usage, request.model, prices))


@dataclass
class RunBudget:
    limit: float
    spent: float = 0.0
    reserved: float = 0.0
    # The estimates of the subjects under way, less what they have spent. Without this, twenty plans
    # would all start and none would finish.
    promised: float = 0.0
    # The kind of a failure after which no call can succeed, such as a bad key.
    ended_by: str = ""
    prices: OwnPrices = ()

    def expected(self, request: Request, cached: bool) -> float:
        return expected_cost(request, cached, self.prices)

    @property
    def unpromised(self) -> float:
        return max(0.0, self.limit - self.spent - self.promised)

    def reserve(self, amount: float) -> bool:
        fits = self.spent + self.reserved + amount <= self.limit
        if fits:
            self.reserved += amount
        return fits

    def settle(self, reserved: float, actual: float) -> None:
        self.reserved -= reserved
        self.spent += actual
