"""Units and criteria: the parts of a plan that have ids of their own."""

import re
from dataclasses import replace
from itertools import pairwise

from planharden.plan.outline.sections import Section, anchor_of
from planharden.plan.outline.vocabulary import SectionRole, without_markup
from planharden.plan.types import Anchor, AnchorKind, Block, Span

_IDS = {"unit": r"(?:U-?|(?:Implementation )?Unit )", "criterion": r"AC[- ]?"}
_PREFIXES = {"unit": "U", "criterion": "AC"}
_HOME: dict[str, SectionRole] = {"unit": "steps", "criterion": "criteria"}
_STARTS = {
    kind: re.compile(rf"\W*{ids}0*(\d{{1,4}}(?:\.\d+|[a-z])?)(?!\w)(\s*[.:：)\]|—–(-]|$)?")
    for kind, ids in _IDS.items()
}


def find_keyed(kind: AnchorKind, sections: list[Section]) -> list[Anchor]:
    """Where the ids are defined. A risk table or a list of contents repeats them, and defines nothing."""
    by_id, headed, elsewhere = [], [], []
    at_home: list[Anchor] = []
    for section in sections:
        for block in (section.heading, *section.blocks):
            end = section.end_line if block is section.heading else block.end_line
            html_id = block.html_id and re.fullmatch(rf"{_PREFIXES[kind]}-?0*(\d+)", block.html_id, re.IGNORECASE)
            if html_id:
                by_id.append(anchor_of(kind, _PREFIXES[kind] + html_id[1], block, end))
            elif _PREFIXES[kind] not in block.text:
                continue
            elif block is section.heading:
                headed += _defined(kind, block, end, loosely=True)
            elif section.role == _HOME[kind]:
                if not (at_home and _speaks_of(at_home[-1], block)):
                    at_home += _defined(kind, block, end, loosely=kind == "criterion")
            elif section.role in ("", "approach") or (kind == "criterion" and section.role != "exclusions"):
                elsewhere += [(section, anchor) for anchor in _defined(kind, block, end, loosely=False)]
    at_home = _with_what_follows(at_home, sections) if kind == "unit" else at_home
    homes = {anchor.key: section for section, anchor in reversed(elsewhere)}
    defined = sorted(by_id + headed, key=lambda anchor: anchor.start_line)
    return defined or at_home or [anchor for section, anchor in elsewhere if homes[anchor.key] is section]


def unnamed_criteria(sections: list[Section], success: list[Span]) -> list[Anchor]:
    """The items of the plan's own criteria sections, numbered in order."""
    lines = {line for span in success for line in range(span.start_line, span.end_line + 1)}
    items = [b for s in sections for b in s.blocks if (b.kind, b.level) == ("item", 1) and b.start_line in lines]
    anchors = (anchor_of("criterion", f"AC{n}", item, item.end_line) for n, item in enumerate(items, 1))
    return [replace(anchor, aliases=()) for anchor in anchors]


def _defined(kind: AnchorKind, block: Block, end: int, loosely: bool) -> list[Anchor]:
    if block.kind == "code" or (kind == "unit" and block.kind != "heading" and block.level > 1):
        return []
    lines = block.text.split("\n") if block.kind == "paragraph" else [block.text]
    anchors = []
    for offset, line in enumerate(lines):
        match = _STARTS[kind].match(without_markup(line[:60]))
        is_link = line.startswith("[") and "](#" in line[:200]
        if match and not is_link and (loosely or match[2] is not None or line.startswith(("**", "~~"))):
            start = min(block.start_line + offset, end)
            part = replace(block, text=line, start_line=start)
            anchors.append(
                anchor_of(kind, _PREFIXES[kind] + match[1], part, end if offset == len(lines) - 1 else start)
            )
    return anchors


def _speaks_of(above: Anchor, block: Block) -> bool:
    """Below U3, "**U3 sign-off:** ..." is a part of it."""
    return bool(re.match(rf"\W*{re.escape(above.key)}(?:['’]s)? [a-z]", without_markup(block.text[:60])))


def _with_what_follows(units: list[Anchor], sections: list[Section]) -> list[Anchor]:
    """A unit written as a bullet often has its goal and files below it, not indented."""
    stops = sorted({unit.start_line for unit in units} | {section.heading.start_line for section in sections[1:]})
    following = dict(pairwise([*stops, sections[0].end_line + 1]))
    return [replace(unit, end_line=max(unit.end_line, following[unit.start_line] - 1)) for unit in units]
