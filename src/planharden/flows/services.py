"""What a flow is given to work with."""

import asyncio
from dataclasses import dataclass

from planharden.findings.report import Hold
from planharden.flows.calls import Line
from planharden.panel.budget import Purse
from planharden.panel.setup import Policy
from planharden.ports import Casefiles, Model, Progress, Replies, Repositories


@dataclass(frozen=True, kw_only=True)
class Services:
    # A Hold says why there is no model to call.
    model: Model | Hold
    policy: Policy
    replies: Replies
    casefiles: Casefiles
    repositories: Repositories
    progress: Progress = lambda name, state: None

    def line(self, scope: str, concurrency: int) -> Line | Hold:
        if isinstance(self.model, Hold):
            return self.model
        return Line(
            self.model,
            self.replies,
            scope,
            asyncio.Semaphore(concurrency),
            Purse(self.policy.review_budget),
            self.progress,
        )
