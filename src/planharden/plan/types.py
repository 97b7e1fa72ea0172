"""What a plan is made of. Lines count from 1 in the file as saved, and ranges include both ends."""

from dataclasses import dataclass
from typing import Literal

AnchorKind = Literal["unit", "criterion", "step", "heading"]
BlockKind = Literal["heading", "paragraph", "item", "row", "code"]
Action = Literal["create", "modify", "delete", "mention"]


class TooDeepError(Exception):
    """Nested past the limit."""


@dataclass(slots=True)
class Block:
    """A heading, paragraph, list item, table row or piece of code, from Markdown or HTML alike."""

    kind: BlockKind
    # Inline Markdown, without its list marker, checkbox or heading marks. Line k of it is start_line + k.
    # A row's cells are joined by " | ". HTML is rewritten so: <code> as backticks, <del> as ~~.
    text: str
    start_line: int
    # For an item or an HTML element, the end of all that is nested in it.
    end_line: int
    # A heading's level. For anything else, the number of lists around it: 1 for an outermost item.
    level: int = 0
    # An item's number in an ordered list.
    number: int | None = None
    # None where an item has no checkbox.
    ticked: bool | None = None
    # The first line of the list or table that an item or row belongs to.
    group: int = 0
    quoted: bool = False
    html_id: str = ""
    # Whether end_line is that of the element with the id, which is around this block.
    contained: bool = False
    # Whether it is the heading of a <task>, in a plan that is written in tags.
    is_task: bool = False


@dataclass(frozen=True)
class Span:
    text: str
    start_line: int
    end_line: int

    def holds(self, line: int) -> bool:
        return self.start_line <= line <= self.end_line


@dataclass(frozen=True)
class Anchor:
    kind: AnchorKind
    # U3, AC2, S4, or a heading's text.
    key: str
    title: str
    start_line: int
    end_line: int
    level: int = 0
    struck: bool = False
    done: bool = False
    # What the plan itself calls it, such as "Task 3", "T001" or "1.2"; or its HTML id.
    aliases: tuple[str, ...] = ()
    # What a comment calls a step, such as "Task 3". Empty where the plan gives it no number of its own.
    name: str = ""

    def holds(self, line: int) -> bool:
        return self.start_line <= line <= self.end_line


@dataclass(frozen=True)
class FileRef:
    # As written, without a :line suffix. It may be a bare name, or relative to a package.
    path: str
    action: Action
    line: int
    # The last line of a `path:12` or `path:12-40` citation.
    cited_line: int = 0


@dataclass(frozen=True, kw_only=True)
class Plan:
    title: str = ""
    goal: Span | None = None
    # Sections first, then inline phrases.
    exclusions: tuple[Span, ...] = ()
    # Where the plan says when it is done, whether or not its criteria have ids.
    success: tuple[Span, ...] = ()
    sections: tuple[Anchor, ...] = ()
    steps: tuple[Anchor, ...] = ()
    # In document order; an id that is given twice appears twice.
    units: tuple[Anchor, ...] = ()
    criteria: tuple[Anchor, ...] = ()
    files: tuple[FileRef, ...] = ()
    blocks: tuple[Block, ...] = ()
    # Whether the steps are numbered or otherwise put in an order.
    ordered: bool = False
    # What an HTML plan lacks of the usual frame.
    notes: tuple[str, ...] = ()

    @property
    def anchors(self) -> tuple[Anchor, ...]:
        """The most specific kind first."""
        return self.units + self.criteria + self.steps + self.sections
