"""From "replace this text" to whole lines, which is all that a suggested change can replace."""

import re
from collections.abc import Iterable, Sequence

from planharden.findings.finding import Edit
from planharden.plan.masking import MASK
from planharden.plan.subject import Document


def resolve_edit(document: Document, old: str, new: str) -> Edit | None:
    """None unless `old` stands in exactly one place, the edit changes something, and no secret is near."""
    old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n").replace("\r", "\n")
    text = "\n".join(document.lines) + "\n"
    places = _places(re.escape(old), text) if old.strip() else []
    if not places and old.strip():
        places, new = _places(r"\s+".join(map(re.escape, old.split())), text), new.strip()
    if len(places) != 1:
        return None
    start, end = places[0]
    deletes = not new
    if text[end - 1] == "\n" and (new.endswith("\n") or (deletes and text[start - 1 : start] in ("", "\n"))):
        end, new = end - 1, new.removesuffix("\n")
    line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", min(end, len(text) - 1))
    replaced = text[line_start:start] + new + text[end:line_end]
    before, after = text[line_start:line_end].split("\n"), [] if deletes and not replaced else replaced.split("\n")
    edit = trimmed(Edit(text.count("\n", 0, start) + 1, tuple(before), tuple(after)))
    return None if before == after or any(MASK in line for line in edit.before + edit.after) else edit


def trimmed(edit: Edit) -> Edit:
    """Without the lines that it leaves as they are, but for one to hang an insertion on."""
    start, before, after = edit.start_line, edit.before, edit.after
    while len(before) > 1 and after and before[-1] == after[-1]:
        before, after = before[:-1], after[:-1]
    while len(before) > 1 and after and before[0] == after[0]:
        start, before, after = start + 1, before[1:], after[1:]
    return Edit(start, before, after)


def moved(edit: Edit, lines: Sequence[str]) -> Edit | None:
    """The same edit in a later revision, if its lines are still there, unambiguous and not yet edited."""

    def stands_at(block: tuple[str, ...], start: int) -> bool:
        return tuple(lines[start : start + len(block)]) == block

    starts = [start for start in range(len(lines)) if stands_at(edit.before, start)]
    if len(starts) > 1:
        starts = [start for start in starts if start == edit.start_line - 1]
    if not starts:
        return None
    grown = len(edit.after) - len(edit.before)
    if grown > 0 and any(stands_at(edit.after, s) for s in range(max(0, starts[0] - grown), starts[0] + 1)):
        return None
    return Edit(starts[0] + 1, edit.before, edit.after)


def apply_edits(lines: Sequence[str], edits: Iterable[Edit]) -> list[str]:
    """The edits must not overlap."""
    result = list(lines)
    for edit in sorted(edits, key=lambda edit: edit.start_line, reverse=True):
        result[edit.start_line - 1 : edit.end_line] = edit.after
    return result


def _places(pattern: str, text: str) -> list[tuple[int, int]]:
    """The first two matches, overlapping ones included: enough to tell one from many."""
    expression = re.compile(pattern)
    first = expression.search(text)
    second = expression.search(text, first.start() + 1) if first else None
    return [match.span() for match in (first, second) if match]
