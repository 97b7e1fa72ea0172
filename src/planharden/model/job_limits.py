"""What one job may use: its installation's daily budget, its own time, and the store while it holds its lease."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from planharden.findings.report import Usage
from planharden.model.budget import cost, expected_cost
from planharden.ports.model import Model, ModelError, Reply, Request
from planharden.ports.store import Casefiles, Spending
from planharden.state.jobs import Call
from planharden.state.thread import Casefile


@dataclass
class Allowance:
    account: int
    # By time.monotonic(). No critic starts after it.
    deadline: float
    # Of the run's budget, by this job and those that it goes on from.
    spent: float = 0.0
    # Raises once the job is no longer this worker's.
    guard: Callable[[], None] = lambda: None
    out_of_time: bool = False
    began: float = field(default_factory=time.monotonic)
    calls: list[Call] = field(default_factory=list)


@dataclass(frozen=True)
class WithinAllowance:
    model: Model
    spending: Spending
    allowance: Allowance
    daily_budget: float

    async def send(self, request: Request, started: Callable[[], None]) -> Reply:
        """A call that is cut off by a crash stays counted at its expected cost, since it may have been billed."""
        allowance = self.allowance
        allowance.guard()
        # What the critics have found by then is still edited before it is shown.
        if time.monotonic() > allowance.deadline and request.caller != "editor":
            allowance.out_of_time = True
            raise ModelError("out-of-time")
        day, expected = datetime.now(UTC).date(), expected_cost(request, cached=False)
        if not await self.spending.reserve(allowance.account, day, expected, self.daily_budget):
            raise ModelError("daily-budget")

        sent = time.monotonic()

        async def settle(usage: Usage, failure: str = "") -> None:
            when = sent - allowance.began, time.monotonic() - sent
            allowance.calls.append(Call(request.caller, request.model, *when, usage, failure))
            allowance.spent += cost(usage)
            await self.spending.correct(allowance.account, day, cost(usage) - expected)

        try:
            reply = await self.model.send(request, started)
        except ModelError as error:
            await settle(error.usage, error.kind)
            raise
        await settle(reply.usage)
        return reply


@dataclass(frozen=True)
class GuardedCasefiles:
    store: Casefiles
    allowance: Allowance

    async def load(self, scope: str, number: int) -> Casefile | None:
        return await self.store.load(scope, number)

    async def save(self, scope: str, number: int, casefile: Casefile) -> None:
        self.allowance.guard()
        await self.store.save(scope, number, casefile)
