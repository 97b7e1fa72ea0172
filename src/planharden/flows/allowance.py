"""What one job may use of the model: its installation's daily budget, and its own time."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from planharden.findings.report import Usage
from planharden.panel.budget import cost, expected_cost
from planharden.panel.request import Reply, Request
from planharden.ports import Model, ModelError, Spending


@dataclass
class Allowance:
    account: int
    # By time.monotonic(). No critic starts after it.
    deadline: float
    # Of the run's budget, by this job and those that it goes on from.
    spent: float = 0.0
    out_of_time: bool = False


@dataclass(frozen=True)
class WithinAllowance:
    model: Model
    spending: Spending
    allowance: Allowance
    daily_budget: float

    async def send(self, request: Request, started: Callable[[], None]) -> Reply:
        """A call that is cut off by a crash stays counted at its expected cost, since it may have been billed."""
        allowance = self.allowance
        # What the critics have found by then is still edited before it is shown.
        if time.monotonic() > allowance.deadline and request.caller != "editor":
            allowance.out_of_time = True
            raise ModelError("out-of-time")
        day, expected = datetime.now(UTC).date(), expected_cost(request, cached=False)
        if not await self.spending.reserve(allowance.account, day, expected, self.daily_budget):
            raise ModelError("daily-budget")

        async def settle(usage: Usage) -> None:
            allowance.spent += cost(usage)
            await self.spending.correct(allowance.account, day, cost(usage) - expected)

        try:
            reply = await self.model.send(request, started)
        except ModelError as error:
            await settle(error.usage)
            raise
        await settle(reply.usage)
        return reply
