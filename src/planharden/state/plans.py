"""What is kept of each plan in a pull request, for as long as it is open, and then until it is built."""

from dataclasses import dataclass
from typing import Literal

from planharden.findings.finding import Evidence, Finding

PlanState = Literal["open", "merged", "built"]
TouchKind = Literal["file", "table", "route"]


@dataclass(frozen=True)
class Step:
    key: str
    title: str
    done: bool = False


@dataclass(frozen=True, order=True)
class Touch:
    kind: TouchKind
    name: str


@dataclass(frozen=True, kw_only=True)
class PlanRecord:
    # The subject's name, and the pull request that holds or merged it.
    plan: str
    number: int
    state: PlanState = "open"
    # The pull request's head, which once merged is the approved revision; and the commit that it was based on.
    revision: str
    base: str
    digest: str
    # A digest that ticks and whitespace do not change, and the `digest` of the first text that had it.
    essence: str = ""
    same_as: str = ""
    # Whether it is compared with other plans, which takes a text that the critics have read.
    reviewed: bool = False
    steps: tuple[Step, ...] = ()
    # What it changes, and in which repository if that is another.
    about: str = ""
    touches: tuple[Touch, ...] = ()
    # The files that it takes for granted, and those of them that the default branch lacked when last looked at.
    relies_on: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    # What its summary shows: the other pull request, and the key of the two texts.
    collisions: tuple[tuple[int, str], ...] = ()
    # Once merged: the findings that were accepted, or whose edit was taken, and those that were dismissed.
    settled: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class Collision:
    """What the model said of two plans. Empty if they can both be built."""

    why: str = ""
    remedy: str = ""
    # From the plan of the earlier pull request, and from that of the later.
    sides: tuple[Evidence, ...] = ()
