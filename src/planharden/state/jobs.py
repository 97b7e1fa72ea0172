"""What is kept of a job for the operator: how it ended, its model calls, and each critic's record."""

from dataclasses import dataclass
from datetime import datetime

from planharden.findings.report import Report, Usage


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
    number: int
    delivery: str
    started_at: datetime
    seconds: float
    dollars: float
    title: str = ""
    # A review has a verdict, and a job that failed has the reason.
    verdict: str = ""
    failure: str = ""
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
