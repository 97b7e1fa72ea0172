"""What a flow is given to work with."""

import asyncio
from dataclasses import dataclass, replace

from planharden.findings.report import Hold
from planharden.flows.allowance import Allowance, WithinAllowance
from planharden.flows.calls import Line
from planharden.flows.terms import Terms
from planharden.panel.budget import Purse
from planharden.panel.setup import Policy
from planharden.ports import Casefiles, Interruptions, Model, Progress, Replies, Repositories, Spending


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
    progress: Progress = lambda name, state: None

    def within(self, allowance: Allowance) -> "Services":
        if isinstance(self.model, Hold) or self.spending is None:
            return self
        return replace(
            self,
            model=WithinAllowance(self.model, self.spending, allowance, self.policy.daily_budget),
            policy=replace(self.policy, review_budget=max(0.0, self.policy.review_budget - allowance.spent)),
        )

    def line(self, scope: str, concurrency: int, terms: Terms) -> Line | Hold:
        if isinstance(self.model, Hold):
            return self.model
        slots, purse = asyncio.Semaphore(concurrency), Purse(self.policy.review_budget)
        return Line(self.model, self.replies, scope, slots, purse, terms, self.progress)
