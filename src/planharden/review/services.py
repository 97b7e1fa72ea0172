"""What a flow is given to work with."""

import asyncio
from dataclasses import dataclass, replace

from planharden.findings.report import Hold
from planharden.model.budget import Purse
from planharden.model.calls import Line
from planharden.model.job_limits import Allowance, GuardedCasefiles, WithinAllowance
from planharden.panel.own_critics import Policy
from planharden.ports.model import Model, Progress
from planharden.ports.repository import Repositories
from planharden.ports.store import Casefiles, Interruptions, PlanRecords, Replies, Spending
from planharden.review.request import Terms


@dataclass(frozen=True, kw_only=True)
class Services:
    # A Hold says why there is no model to call.
    model: Model | Hold
    policy: Policy
    replies: Replies
    casefiles: Casefiles
    # What the command line remembers of local plans.
    plans: Casefiles
    interruptions: Interruptions
    repositories: Repositories
    # None where nothing outlasts a run, as on the command line.
    spending: Spending | None = None
    records: PlanRecords | None = None
    allowance: Allowance | None = None
    progress: Progress = lambda name, state: None

    def within(self, allowance: Allowance) -> "Services":
        model = self.model
        if self.spending and not isinstance(model, Hold):
            model = WithinAllowance(model, self.spending, allowance, self.policy.daily_budget)
        return replace(self, model=model, casefiles=GuardedCasefiles(self.casefiles, allowance), allowance=allowance)

    def line(self, scope: str, concurrency: int, terms: Terms) -> Line | Hold:
        if isinstance(self.model, Hold):
            return self.model
        # A job that starts again from the top does not get its budget again.
        purse = Purse(self.policy.review_budget, spent=self.allowance.spent if self.allowance else 0.0)
        slots = asyncio.Semaphore(concurrency)

        async def is_stopped() -> bool:
            return (await terms.listen()).stop

        return Line(self.model, self.replies, scope, slots, purse, terms.generation, is_stopped, self.progress)
