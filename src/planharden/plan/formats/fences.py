"""Finds code fences where their author meant them.

Plans nest three backticks inside three, and leave fences open. By CommonMark's rules either turns code and
prose around for the rest of the file.
"""

import re
from dataclasses import dataclass

_FENCE = re.compile(r"([ \t]*(?:[-*+] |\d+[.)] )?)(`{3,}|~{3,})[ \t]*([^`]*)")
_HEADING = re.compile(r"#{2,6} \S")
_PROSE = ("markdown", "md", "mdx")


@dataclass
class _Open:
    line: int
    marks: str
    info: str
    # The first line after it that looks like the plan going on.
    resumes: int | None = None


def without_code(lines: list[str]) -> list[str]:
    """The same lines, with every fence emptied and closed."""
    result = list(lines)
    covered = -1
    for start, end in sorted(_fences(lines)):
        if start > covered:
            covered = end
            match = _FENCE.fullmatch(lines[start])
            result[start : end + 1] = [""] * (end + 1 - start)
            if match and end > start:
                result[start] = match[1] + "```"
                result[end] = re.sub(r"\S", " ", match[1]) + "```"
    return result


def _fences(lines: list[str]) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    opened: list[_Open] = []
    for index, line in enumerate(lines):
        match, top = _FENCE.fullmatch(line), opened[-1] if opened else None
        if not match:
            if top and top.resumes is None and _HEADING.match(line) and not lines[index - 1].strip():
                top.resumes = index
        elif top is None:
            opened.append(_Open(index, match[2], match[3].strip().lower()))
        elif match[2].startswith(top.marks):
            may_nest = top.info in _PROSE or top.resumes is not None
            if match[3].strip() or (may_nest and _looks_opening(lines, index)):
                opened.append(_Open(index, match[2], match[3].strip().lower()))
            else:
                found.append((opened.pop().line, index))
    starts = {start for start, _ in found} | {fence.line for fence in opened}
    for fence in opened:
        limit = fence.resumes if fence.resumes is not None else len(lines)
        found.append((fence.line, next((n for n in range(fence.line + 1, limit) if n in starts), limit) - 1))
    return found


def _looks_opening(lines: list[str], index: int) -> bool:
    above, below = lines[index - 1].strip(), "".join(lines[index + 1 : index + 2]).strip()
    return (not above or above.endswith((":", ":**"))) and bool(below) and not below.startswith(("```", "##", "---"))
