"""What a plan is made of. Lines count from 1 in the file as saved, and ranges include both ends."""

from dataclasses import dataclass
from typing import Literal

AnchorKind = Literal["unit", "criterion", "step", "heading"]


@dataclass(frozen=True)
class Anchor:
    kind: AnchorKind
    key: str
    title: str
    start_line: int
    end_line: int
    level: int = 0

    def holds(self, line: int) -> bool:
        return self.start_line <= line <= self.end_line


@dataclass(frozen=True)
class Plan:
    sections: tuple[Anchor, ...] = ()
    steps: tuple[Anchor, ...] = ()
    units: tuple[Anchor, ...] = ()
    criteria: tuple[Anchor, ...] = ()

    @property
    def anchors(self) -> tuple[Anchor, ...]:
        """The most specific kind first."""
        return self.units + self.criteria + self.steps + self.sections
