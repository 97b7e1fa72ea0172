"""What one job may use: its installation's daily budget, its own time, and the store while it holds its lease."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from planharden.findings.report import Usage
from planharden.model.budget import cost, expected_cost
from planharden.model.prices import OwnPrices
from planharden.ports.model import Model, ModelError, Reply, ReplyFormat, Request
from planharden.ports.store import Spending, ThreadStates
from planharden.state.jobs import Call
from planharden.state.thread import ThreadState


@dataclass
class JobLimits:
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
class LimitedModel:
    model: Model
    spending: Spending
    job_limits: JobLimits
    daily_budget: float
    prices: OwnPrices = ()

    @property
    def reply_format(self) -> ReplyFormat:
        return self.model.reply_format

    async def send(self, request: Request, started: Callable[[], None]) -> Reply:
        """A call that is cut off by a crash stays counted at its expected cost, since it may have been billed."""
        job_limits = self.job_limits
        job_limits.guard()
        # What the critics have found by then is still edited before it is shown.
        if time.monotonic() > job_limits.deadline and request.caller != "editor":
            job_limits.out_of_time = True
            raise ModelError("out-of-time")
        day, expected = datetime.now(UTC).date(), expected_cost(request, cached=False, prices=self.prices)
        if not await self.spending.reserve(job_limits.account, day, expected, self.daily_budget):
            raise ModelError("daily-budget")

        sent = time.monotonic()

        async def settle(usage: Usage, failure: str = "") -> None:
            when = sent - job_limits.began, time.monotonic() - sent
            job_limits.calls.append(Call(request.caller, request.model, *when, usage, failure))
            job_limits.spent += cost(usage)
            await self.spending.correct(job_limits.account, day, cost(usage) - expected)

        try:
            reply = await self.model.send(request, started)
        except ModelError as error:
            await settle(error.usage, error.kind)
            raise
        await settle(reply.usage)
        return reply


@dataclass(frozen=True)
class GuardedStates:
    store: ThreadStates
    job_limits: JobLimits

    async def load(self, scope: str, number: int) -> ThreadState | None:
        return await self.store.load(scope, number)

    async def save(self, scope: str, number: int, state: ThreadState) -> None:
        self.job_limits.guard()
        await self.store.save(scope, number, state)
