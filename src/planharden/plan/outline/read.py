"""Text to a Plan."""

import re
from dataclasses import replace

from planharden import limits
from planharden.errors import UnreadableError
from planharden.plan.formats.front_matter import FrontMatter, read_front_matter
from planharden.plan.formats.markdown import markdown_blocks
from planharden.plan.formats.markup import translated
from planharden.plan.formats.visible_text import is_html
from planharden.plan.outline.captions import with_captions_as_headings
from planharden.plan.outline.files import find_files
from planharden.plan.outline.goal import Intent
from planharden.plan.outline.names import with_names
from planharden.plan.outline.sections import anchor_of, arrange
from planharden.plan.outline.steps import find_steps
from planharden.plan.outline.units import find_keyed, unnamed_criteria
from planharden.plan.types import Anchor, Block, Plan, TooDeepError
from planharden.text.strings import split_lines

# Spaces that look like any other. A lone carriage return is one too, since git does not end a line there.
_SPACES = re.compile("[\xa0\u2007\u202f\u3000\r]")


def read_plan(path: str, text: str) -> Plan:
    text = _SPACES.sub(" ", text).replace("\ufeff", "")
    lines = split_lines(text)
    try:
        if is_html(path, text):
            return _read_page(path, text, lines)
        front = read_front_matter(lines)
        markdown, notes = translated(path, [""] * front.length + lines[front.length :])
        blocks = markdown_blocks(markdown)
        return replace(_outline(with_captions_as_headings(blocks), lines, front)[0], notes=notes)
    except TooDeepError:
        raise UnreadableError(f"{path} is nested deeper than the limit of {limits.NESTING} levels.") from None


def _read_page(path: str, text: str, lines: list[str]) -> Plan:
    from planharden.plan.formats.html import Page

    page = Page(text)
    plan, convincing = _outline(page.blocks, lines, FrontMatter())
    if not convincing:
        raise UnreadableError(f"{path} does not look like a plan: the page has no units or steps.")
    unit_lines = {unit.start_line for unit in plan.units}
    return replace(plan, notes=page.lacks(any(b.html_id and b.start_line in unit_lines for b in page.blocks)))


def _outline(blocks: list[Block], lines: list[str], front: FrontMatter) -> tuple[Plan, bool]:
    """The plan, and whether its steps are beyond doubt steps."""
    sections = arrange(blocks, len(lines))
    units = _trimmed(find_keyed("unit", sections), lines)
    steps, ordered, convincing = (_outer(units), True, True) if units else find_steps(sections, front.steps)
    steps = [replace(step, kind="step", key=f"S{n}") for n, step in enumerate(_trimmed(steps, lines), 1)]
    steps = with_names(steps, sections)
    intent = Intent(sections, steps)
    success = intent.success()
    criteria = find_keyed("criterion", sections) or unnamed_criteria(sections, intent.outside_steps(success))
    headings = _trimmed([anchor_of("heading", "", s.heading, s.end_line) for s in sections[1:]], lines)
    plan = Plan(
        title=next((heading.title for heading in headings[:1] if heading.level == 1), front.title),
        goal=intent.goal(front.goal),
        exclusions=tuple(intent.exclusions()),
        success=tuple(success),
        sections=tuple(headings),
        steps=tuple(steps),
        units=tuple(units),
        criteria=tuple(_trimmed(criteria, lines)),
        files=find_files(blocks),
        blocks=tuple(blocks),
        ordered=ordered,
    )
    return plan, convincing


def _outer(units: list[Anchor]) -> list[Anchor]:
    outer: list[Anchor] = []
    for unit in units:
        if outer and unit.key.startswith(f"{outer[-1].key}."):
            outer[-1] = replace(outer[-1], end_line=max(unit.end_line, outer[-1].end_line))
        elif not outer or unit.start_line > outer[-1].end_line or unit.start_line == outer[-1].start_line:
            outer.append(unit)
    return outer


def _trimmed(anchors: list[Anchor], lines: list[str]) -> list[Anchor]:
    """Without the blank lines and rules at their ends."""
    result = []
    for anchor in anchors:
        end = min(anchor.end_line, len(lines))
        while end > anchor.start_line and lines[end - 1].strip() in ("", "---"):
            end -= 1
        result.append(anchor if end == anchor.end_line else replace(anchor, end_line=end))
    return result
