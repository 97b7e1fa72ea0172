"""Finds, by code, where a change rewrites the plan that it is measured against."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from planharden.findings.comparison import VERIFY
from planharden.findings.finding import Evidence, Finding, position
from planharden.plan.subject import Subject
from planharden.text.strings import counted, shorten
from planharden.verify.diff import DiffLine, FileDiff

REWRITTEN = "rewritten"
_TICK = re.compile(r"\[[ xX~-]\]|[✅✔✓☑☐⬜]\ufe0f?|\schecked(?:=\"\w*\")?(?=[\s/>])")
_PROGRESS = re.compile(r"[\s>*_-]*(?:status|completed|updated)[*_]*:[*_]*\s*[\w\"' :-]{0,30}", re.IGNORECASE)


def rewritten_lines(lines: Sequence[DiffLine]) -> list[DiffLine]:
    """What is left of a plan's diff without ticks, spacing and its status line."""

    def side(sign: str) -> list[DiffLine]:
        return [line for line in lines if line.sign in (sign, " ") and _words(line)]

    if all(old and new and _words(old) == _words(new) for old, new in zip_longest(side("-"), side("+"))):
        return []
    changed = [line for line in lines if line.sign in "+-" and _words(line)]
    said = {(line.sign, _words(line)) for line in changed}
    # Lines that only moved are a rewriting too, as steps have an order.
    return [line for line in changed if ("+" if line.sign == "-" else "-", _words(line)) not in said] or changed


def rewriting(plan: Subject, own: Sequence[FileDiff], base: str) -> list[Finding]:
    """`own` are the plan's files in the diff. One with no lines was changed too much for a diff to be given."""
    changed = [(file, line) for file in own for line in rewritten_lines(file.lines)]
    unseen = [file for file in own if not file.lines and file.status == "modified"]
    if not (changed or unseen):
        return []
    removed = ((d, line) for _, line in changed if line.sign == "-" for d in plan.documents if d.find(line.text))
    document, was = next(removed, (plan.documents[0], None))
    evidence = [
        Evidence(f.path, shorten(at.text, 240), at.number, base if at.sign == "-" else "") for f, at in changed[:5]
    ]
    extent = f"{counted(len(changed), 'line')} of its diff" if changed else "a diff too large to show"
    finding = Finding(
        critics=(VERIFY,),
        about=REWRITTEN,
        **position(document, *(document.find(was.text)[0] if was else (1, 1))),
        quote=shorten(was.text, 400) if was else "",
        severity="medium",
        confidence=100,
        category="scope",
        title="The change rewrites its own plan",
        explanation=f"The plan is changed beyond ticking boxes, in {extent}. The comparison does not use that text.",
        suggestion="Change the plan in a pull request of its own, or have the new text approved here.",
        evidence=(*evidence, *(Evidence(file.path, "") for file in unseen)),
        by_check=True,
    )
    return [finding]


def _words(line: DiffLine) -> str:
    return "" if _PROGRESS.fullmatch(line.text) else "".join(_TICK.sub("", line.text).split())
