"""Chooses, among everything in a plan that is numbered or listed, the series that is its steps."""

from dataclasses import replace

from planharden.plan.outline.sections import Section, anchor_of, number_of
from planharden.plan.outline.series import Member, Series, all_series
from planharden.plan.outline.vocabulary import role_of
from planharden.plan.types import Anchor, Block

# On the scale of a series' strength.
_FRONT_MATTER = 58
_CONVINCING = 40


def find_steps(sections: list[Section], in_front_matter: list[Anchor]) -> tuple[list[Anchor], bool, bool]:
    """The steps; whether they are in a stated order; and whether they are beyond doubt steps."""
    ranked = sorted(all_series(sections), key=lambda s: (-s.strength, s.members[0][0].level, -len(s.members)))
    if in_front_matter and (not ranked or ranked[0].strength < _FRONT_MATTER):
        return in_front_matter, True, True
    if not ranked:
        return [], False, False
    best = _with_parents(_outermost(ranked[0], ranked[1:20]), ranked[1:20])
    steps = [anchor_of("step", "", block, end) for block, end in best.members]
    return steps, best.ordered, best.strength >= _CONVINCING


def _outermost(best: Series, others: list[Series]) -> Series:
    for other in others:
        around = other.holding(best)
        if other.form.startswith(("named", "numbered")) and other.strength >= _CONVINCING and around >= 2:
            best = best if _only_groups(other, best) else other
        elif _is_detail(best, other):
            best = other
    # Phases that only group headed tasks are a table of contents; the tasks are what is built.
    return next((other for other in others if _only_groups(best, other)), best)


def _is_detail(inner: Series, outer: Series) -> bool:
    """Lines such as "Step 1" under just one of the headed changes are that change's own."""
    if (inner.form, outer.form) != ("named lines", "numbered headings") or outer.strength <= _FRONT_MATTER:
        return False
    first, last = inner.members[0][0].start_line, inner.members[-1][0].start_line
    return any(b.start_line < first and last <= end and role_of(b.text) != "steps" for b, end in outer.members)


def _only_groups(outer: Series, inner: Series) -> bool:
    headed_tasks = (inner.form, inner.family) == ("named headings", "task")
    return headed_tasks and outer.family != "task" and outer.holding(inner) == len(outer.members)


def _with_parents(best: Series, others: list[Series]) -> Series:
    """2.1 and 2.2 belong to the 2 before them, in whatever form it is written and however they are indented."""
    if (best.form, best.family) != ("named headings", "task") and all("." in _number(b) for b, _ in best.members):
        for other in others:
            folded = _folded(sorted(other.members + best.members, key=lambda member: member[0].start_line))
            if len(folded) > 1 and [block for block, _ in folded] == [block for block, _ in other.members]:
                return replace(other, strength=best.strength, members=folded)
    return replace(best, members=_folded(best.members))


def _folded(members: list[Member]) -> list[Member]:
    outer: list[Member] = []
    parent = ""
    for block, end in members:
        number = _number(block)
        if parent and number.startswith(f"{parent}."):
            outer[-1] = (outer[-1][0], max(end, outer[-1][1]))
        else:
            outer.append((block, end))
            parent = number
    # One task that holds all the rest is only their title.
    return members[1:] if len(outer) == 1 and len(members) > 2 else outer


def _number(block: Block) -> str:
    if block.number is not None:
        return str(block.number)
    number = number_of(block.text.replace(" | ", ". ", 1) if block.kind == "row" else block.text)
    return number.number.removesuffix(".0") if number else ""
