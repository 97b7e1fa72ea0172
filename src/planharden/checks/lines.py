"""Which lines of a plan the checks look at, and how they point at one."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from planharden.findings.finding import Category, Edit, Finding, Severity, position
from planharden.plan.outline.paths import unstruck
from planharden.plan.subject import Document
from planharden.plan.types import Anchor, Block, Span
from planharden.text.masking import MASK
from planharden.text.strings import shorten

_QUOTE_LENGTH = 200


def covered(document: Document, ranges: Iterable[Anchor | Block | Span]) -> list[bool]:
    """Indexed by line."""
    last = len(document.lines) + 1
    changes = [0] * (last + 2)
    for each in ranges:
        changes[min(each.start_line, last)] += 1
        changes[min(each.end_line, last) + 1] -= 1
    return [depth > 0 for depth in accumulate(changes)]


def settled(document: Document) -> list[bool]:
    """Indexed by line: what is struck, finished or excluded, and so will not be built from this text."""
    plan = document.plan
    anchors = [anchor for anchor in plan.anchors if anchor.struck or anchor.done]
    return covered(document, [*anchors, *plan.exclusions, *(block for block in plan.blocks if block.ticked)])


def prose(document: Document) -> Iterator[tuple[Block, int, str]]:
    """Each line of the plan's own words, without what is struck through."""
    for block in document.plan.blocks:
        if block.kind != "code":
            for line, text in enumerate(unstruck(block.text).split("\n"), block.start_line):
                yield block, min(line, len(document.lines)), text


def finding(
    check: str,
    document: Document,
    line: int,
    title: str,
    explanation: str,
    suggestion: str,
    *,
    severity: Severity = "medium",
    category: Category = "reference",
    certain: bool = True,
    edit: Edit | None = None,
    key: str = "",
) -> Finding:
    return Finding(
        critics=(check,),
        by_check=True,
        **position(document, line, line),
        quote=shorten(document.lines[line - 1], _QUOTE_LENGTH),
        severity=severity,
        confidence=100 if certain else 75,
        category=category,
        title=shorten(title, _QUOTE_LENGTH),
        explanation=explanation,
        suggestion=suggestion,
        edit=edit,
        key=key,
    )


def replacement(document: Document, line: int, old: str, new: str) -> Edit | None:
    text = document.lines[line - 1]
    if old not in text or old == new or MASK in text:
        return None
    # The mistake may be part of the right spelling, which may stand on the same line.
    pieces = text.split(new) if old in new else [text]
    start, end = (r"(?<![\w-])" if old[0].isalnum() else ""), (r"(?![\w-])" if old[-1].isalnum() else "")
    edited = new.join(re.sub(start + re.escape(old) + end, lambda _: new, piece) for piece in pieces)
    return Edit(line, (text,), (edited,)) if edited != text else None
