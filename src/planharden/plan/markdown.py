"""Markdown to a Plan."""

import re

from markdown_it import MarkdownIt

from planharden import limits
from planharden.plan.model import Anchor, AnchorKind, Plan
from planharden.text import split_lines

_PARSER = MarkdownIt("commonmark", {"maxNesting": limits.NESTING}).enable("table").disable(["inline", "text_join"])
_KEYED: dict[AnchorKind, re.Pattern[str]] = {
    "unit": re.compile(r"(?:\[.\] )?\W*(U\d+)\b"),
    "criterion": re.compile(r"(?:\[.\] )?\W*(AC\d+)\b"),
}
_STEP = re.compile(r"\W*(U|Step |Task |Phase )?\d", re.IGNORECASE)


def read_markdown(text: str) -> Plan:
    tokens = _PARSER.parse(text.replace("\r", " "))
    last = len(split_lines(text))
    headings = [
        (int(token.tag[1]), tokens[index + 1].content, token.map[0] + 1)
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    ]
    sections = [
        Anchor(
            "heading",
            title,
            title,
            start,
            next((s - 1 for v, _, s in headings[n + 1 :] if v <= level), last),
            level,
        )
        for n, (level, title, start) in enumerate(headings)
    ]
    items = [
        (Anchor("step", "", tokens[index + 2].content, token.map[0] + 1, token.map[1]), token)
        for index, token in enumerate(tokens)
        if token.type == "list_item_open" and token.map and tokens[index + 1].type == "paragraph_open"
    ]
    steps = [s for s in sections if _STEP.match(s.title)] or [i for i, t in items if t.level == 1 and t.info]
    keyed = {
        kind: tuple(
            Anchor(kind, match[1], place.title, place.start_line, place.end_line)
            for place in sections + [item for item, _ in items]
            if (match := pattern.match(place.title))
        )
        for kind, pattern in _KEYED.items()
    }
    numbered = (Anchor("step", f"S{n}", s.title, s.start_line, s.end_line) for n, s in enumerate(steps, 1))
    return Plan(sections=tuple(sections), steps=tuple(numbered), units=keyed["unit"], criteria=keyed["criterion"])
