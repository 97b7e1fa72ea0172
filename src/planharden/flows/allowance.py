"""An installation's daily budget, as a model that refuses calls past it."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from planharden.panel.budget import cost, expected_cost
from planharden.panel.request import Reply, Request
from planharden.ports import Model, ModelError, Spending


@dataclass(frozen=True)
class WithinAllowance:
    model: Model
    spending: Spending
    account: int
    limit: float

    async def send(self, request: Request, started: Callable[[], None]) -> Reply:
        """A call that is cut off by a crash stays counted at its expected cost, since it may have been billed."""
        day, expected = datetime.now(UTC).date(), expected_cost(request, cached=False)
        if not await self.spending.reserve(self.account, day, expected, self.limit):
            raise ModelError("daily-budget")
        try:
            reply = await self.model.send(request, started)
        except ModelError as error:
            await self.spending.correct(self.account, day, cost(error.usage) - expected)
            raise
        await self.spending.correct(self.account, day, cost(reply.usage) - expected)
        return reply
