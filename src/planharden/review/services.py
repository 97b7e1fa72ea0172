"""The adapters that a review is given to work with."""

import asyncio
from dataclasses import dataclass, replace

from planharden.findings.report import NotReviewed
from planharden.model.budget import RunBudget
from planharden.model.calls import ModelCalls
from planharden.model.job_limits import GuardedStates, JobLimits, LimitedModel
from planharden.panel.own_critics import Policy
from planharden.ports.model import Model, Progress
from planharden.ports.repository import Repositories
from planharden.ports.store import Interruptions, PlanRecords, Replies, Rulings, Spending, ThreadStates
from planharden.review.context import Listen, silence


@dataclass(frozen=True, kw_only=True)
class Services:
    # A Hold says why there is no model to call.
    model: Model | NotReviewed
    policy: Policy
    replies: Replies
    states: ThreadStates
    interruptions: Interruptions
    repositories: Repositories
    # None where nothing outlasts a run, as on the command line.
    spending: Spending | None = None
    records: PlanRecords | None = None
    rulings: Rulings | None = None
    job_limits: JobLimits | None = None
    progress: Progress = lambda name, state: None

    def within(self, job_limits: JobLimits) -> "Services":
        model = self.model
        if self.spending and not isinstance(model, NotReviewed):
            model = LimitedModel(model, self.spending, job_limits, self.policy.daily_budget, self.policy.prices)
        return replace(self, model=model, states=GuardedStates(self.states, job_limits), job_limits=job_limits)

    @property
    def is_out_of_time(self) -> bool:
        return self.job_limits is not None and self.job_limits.out_of_time

    def calls(
        self, scope: str, concurrency: int, generation: int = 0, listen: Listen = silence
    ) -> ModelCalls | NotReviewed:
        if isinstance(self.model, NotReviewed):
            return self.model
        # A job that starts again from the top does not get its budget again.
        spent = self.job_limits.spent if self.job_limits else 0.0
        budget = RunBudget(self.policy.review_budget, spent=spent, prices=self.policy.prices)
        slots = asyncio.Semaphore(concurrency)

        async def is_stopped() -> bool:
            return (await listen()).stop

        return ModelCalls(self.model, self.replies, scope, slots, budget, generation, is_stopped, self.progress)
