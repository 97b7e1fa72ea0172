"""What a plan asks of the change that builds it: its steps, its criteria and its accepted findings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from planharden.errors import InputError
from planharden.findings.comparison import ItemKind
from planharden.findings.finding import Finding
from planharden.plan.anchors import resolve
from planharden.plan.plan_line import StepRange
from planharden.plan.subject import Document, Subject
from planharden.plan.types import Anchor
from planharden.text.strings import shorten


@dataclass(frozen=True)
class Item:
    key: str
    kind: ItemKind
    title: str
    document: Document
    start_line: int
    end_line: int
    # What an accepted finding asks for, which the plan may not say.
    asks: str = ""
    # False where steps that the change leaves to others may be what meets it.
    required: bool = True
    # What the plan calls a step.
    name: str = ""

    @property
    def text(self) -> str:
        return "\n".join(self.document.lines[self.start_line - 1 : self.end_line])

    def holds(self, other: "Item") -> bool:
        return self.document is other.document and self.start_line <= other.start_line <= self.end_line


@dataclass(frozen=True)
class Checklist:
    items: tuple[Item, ...]
    left: tuple[str, ...]
    ticked: tuple[str, ...]
    names: tuple[tuple[str, str], ...]


def checklist(
    plan: Subject, before: Subject | None, settled: Sequence[Finding], named: Sequence[StepRange]
) -> Checklist:
    """`before` is the plan as the change found it. Raises InputError if the plan lacks a step that is named."""
    steps, others = _steps(plan), _criteria(plan) + _accepted(plan, settled)
    chosen = [item for span in named for item in _range(plan, steps, others, span)]
    done = {(a.key, a.title) for d in (before or plan).documents for a in d.plan.units + d.plan.steps if a.done}
    ticked = [step for step in steps if (step.key, step.title) in done and step not in chosen]
    # A plan that was written up afterwards has every box ticked, and is still to be compared.
    ticked = ticked if before and len(ticked) < len(steps) else []
    covered = [step for step in steps if step not in ticked and (not named or any(c.holds(step) for c in chosen))]
    whole = len(covered) == len(steps)
    others = [replace(item, required=whole or any(c.holds(item) for c in covered + chosen)) for item in others]
    items = _with_unique_keys(covered + others)
    return Checklist(
        items,
        left=tuple(step.key for step in steps if step not in covered + ticked),
        ticked=tuple(step.key for step in ticked),
        names=tuple(dict.fromkeys((item.key, item.name) for item in (*items, *steps) if item.name)),
    )


def _steps(plan: Subject) -> list[Item]:
    steps = []
    for document in plan.documents:
        anchors = {anchor.start_line: anchor for anchor in document.plan.steps + document.plan.units}
        steps += [_item("step", document, anchors[line]) for line in sorted(anchors) if not document.is_struck(line)]
    first = plan.documents[0]
    return steps or [Item("Plan", "step", first.plan.title or plan.title or "As a whole", first, 1, len(first.lines))]


def _criteria(plan: Subject) -> list[Item]:
    """Where none has an id, the list items under the plan's heading for success."""
    found = [_item("criterion", d, a) for d in plan.documents for a in d.plan.criteria if not d.is_struck(a.start_line)]
    unnamed = [
        (document, block)
        for document in plan.documents
        for block in document.plan.blocks
        if block.kind == "item" and block.level == 1 and not document.is_struck(block.start_line)
        if any(span.holds(block.start_line) for span in document.plan.success)
        if not any(step.holds(block.start_line) for step in document.plan.steps + document.plan.units)
    ]
    return found or [
        Item(f"C{n}", "criterion", block.text, document, block.start_line, block.end_line)
        for n, (document, block) in enumerate(unnamed, 1)
    ]


def _accepted(plan: Subject, settled: Sequence[Finding]) -> list[Item]:
    items = []
    # What a check found was wrong with the plan's text, and asks nothing of the code.
    for n, finding in enumerate((f for f in settled if f.state in ("accepted", "fixed") and not f.by_check), 1):
        document = plan.document(finding.path) or plan.documents[0]
        anchored = [(a.start_line, a.start_line) for d, a in resolve(plan, finding.anchor) if d is document]
        start, end = [*document.find(finding.quote), *anchored, (1, 1)][0]
        answer = finding.settled.words if finding.settled else ""
        asks = f"{finding.explanation} Agreed: {answer or finding.suggestion}"
        items.append(Item(f"A{n}", "accepted finding", finding.title, document, start, end, asks))
    return items


def _item(kind: ItemKind, document: Document, anchor: Anchor) -> Item:
    return Item(anchor.key, kind, anchor.title, document, anchor.start_line, anchor.end_line, name=anchor.name)


def _range(plan: Subject, steps: list[Item], others: list[Item], span: StepRange) -> list[Item]:
    items = steps + [item for item in others if item.kind == "criterion"]

    def index(name: str, prefix: str) -> int:
        for spelling in [prefix + name, f"step {name}", f"U{name}", f"task {name}"] if name[0].isdigit() else [name]:
            for document, anchor in resolve(plan, spelling):
                for n, item in enumerate(items):
                    if item.document is document and item.start_line == anchor.start_line:
                        return n
        known = shorten(", ".join(step.key for step in steps), 200)
        raise InputError(f"The plan has no step {name}. Its steps are {known}.")

    prefix = span[0].rstrip("0123456789.")
    first, last = sorted(index(name, prefix) for name in span)
    return items[first : last + 1]


def _with_unique_keys(items: list[Item]) -> tuple[Item, ...]:
    """A plan may give an id twice, and the model answers by key."""
    seen: dict[str, int] = {}
    unique = []
    for item in items:
        count = seen[item.key] = seen.get(item.key, 0) + 1
        unique.append(item if count == 1 else replace(item, key=f"{item.key}/{count}"))
    return tuple(unique)
