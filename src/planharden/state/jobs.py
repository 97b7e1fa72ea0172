"""What is kept of a job for the operator: how it ended, its model calls, and each critic's record."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from planharden.findings.report import Report, Usage

# What is to become of a failure: it awaits the operator, its own next try, or the job that the operator asked for.
Attention = Literal["", "failed", "retrying", "queued"]
# In place of a verdict, once a thread has nothing left to review.
PLANLESS = "no-plan"


@dataclass(frozen=True)
class Call:
    caller: str
    model: str
    # From the start of the job.
    began: float
    seconds: float
    usage: Usage
    failure: str = ""


@dataclass(frozen=True)
class Details:
    reports: tuple[Report, ...] = ()
    calls: tuple[Call, ...] = ()


@dataclass(frozen=True, kw_only=True)
class JobRun:
    id: str
    scope: str
    installation: int
    repository: str
    # 0 for a push to the default branch, which is kept only if it failed.
    number: int
    delivery: str
    started_at: datetime
    seconds: float
    dollars: float
    title: str = ""
    # A review has a verdict, and a job that failed has the reason. A review that failed in part has both.
    verdict: str = ""
    failure: str = ""
    # The code of the failure, or else of the hold.
    cause: str = ""
    # Only a thread's newest run has any.
    attention: Attention = ""
    # For a job that failed: what its event said that GitHub cannot be asked for, as JSON.
    event: str = ""
    tally: str = ""
    # A digest of what was shown, by which a job that changed nothing is told.
    shown: str = ""


@dataclass(frozen=True)
class Score:
    critic: str
    raised: int = 0
    fixed: int = 0
    dismissed: int = 0
    dollars: float = 0.0

    @property
    def share(self) -> float:
        """How much of what it raised was dismissed."""
        return self.dismissed / self.raised if self.raised else 0.0
