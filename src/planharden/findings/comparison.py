"""How a change measures up to its plan: the part of a report that only an implementation has."""

from dataclasses import dataclass
from typing import Literal, get_args

from planharden.findings.finding import Evidence
from planharden.plan.plan_line import PlanLine

Outcome = Literal["done", "partly done", "different", "missing", "not checkable"]
ItemKind = Literal["step", "criterion", "accepted finding"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
VERIFY = "verify"


@dataclass(frozen=True, kw_only=True)
class Row:
    key: str
    kind: ItemKind
    title: str
    # In the plan.
    path: str
    line: int
    outcome: Outcome
    note: str = ""
    # In the diff. A removed line has the base as its revision.
    places: tuple[Evidence, ...] = ()


@dataclass(frozen=True)
class Unread:
    path: str
    why: str


@dataclass(frozen=True, kw_only=True)
class Comparison:
    plan: str
    claim: PlanLine
    # Which version of the plan it is, in words; and its commit, or the number of the issue that holds it.
    source: str = ""
    revision: str = ""
    issue: int = 0
    plan_digest: str = ""
    rows: tuple[Row, ...] = ()
    # The steps that the change leaves to others, and those that were ticked before it.
    left: tuple[str, ...] = ()
    ticked: tuple[str, ...] = ()
    unread: tuple[Unread, ...] = ()
    # Each step's key with the plan's own name for it, where it has one.
    names: tuple[tuple[str, str], ...] = ()

    def name_of(self, key: str) -> str:
        return next((name for each, name in self.names if each == key), key)

    @property
    def covers_every_step(self) -> bool:
        return bool(self.source) and not self.left


def report_name(plan: str) -> str:
    """Not the plan's own name, since one pull request can have a report of each."""
    return f"implementation of {plan}"
