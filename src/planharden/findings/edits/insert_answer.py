"""Writes a decision into the plan, under the step that it is about."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import islice

from planharden.errors import UnreadableError
from planharden.findings.edits.combine import revised_document
from planharden.findings.finding import Edit
from planharden.plan.formats.fences import without_code
from planharden.plan.formats.front_matter import read_front_matter
from planharden.plan.subject import Document
from planharden.plan.types import Block, BlockKind
from planharden.text.masking import MASK

_LABEL = "**Decision:**"
# Each try reads the whole plan again.
_MOST_TRIES = 12
_MARKER = re.compile(r"([ \t>]*)((?:[-*+]|\d+[.)])[ \t]{1,4})")


def under_step(document: Document, line: int, text: str) -> Edit | None:
    """An edit that only adds the decision. None if there is no place where it leaves all else as it is."""
    text = " ".join(text.split())
    if not text or not 1 <= line <= len(document.lines):
        return None
    start, end = _extent(document, line)
    edits = (_in_html if document.is_html else _in_markdown)(document, start, end, text)
    unmasked = (edit for edit in edits if not any(MASK in written for written in edit.after))
    return next((edit for edit in islice(unmasked, _MOST_TRIES) if _only_adds(document, edit)), None)


def _extent(document: Document, line: int) -> tuple[int, int]:
    """The lines of the unit or step, else of the section up to its first subsection."""
    plan, last = document.plan, len(document.lines)
    front = read_front_matter(document.lines).length
    if line <= front:
        return min(front + 1, last), last
    if holding := [step for step in plan.units + plan.steps if step.holds(line)]:
        step = max(holding, key=lambda step: step.start_line)
        return step.start_line, step.end_line
    # The blank lines after a section are outside its anchor.
    above = [section for section in plan.sections if section.start_line <= line]
    section = document.section_at(line) if document.lines[line - 1].strip() else None
    section = section or (above[-1] if above else None)
    start, end = (section.start_line, section.end_line) if section else (front + 1, last)
    below = [other.start_line - 1 for other in plan.sections if other.start_line > start]
    return start, min([end, *below[:1]])


def _opener(document: Document, start: int) -> Block | None:
    return next((block for block in document.plan.blocks if block.start_line == start), None)


def _in_markdown(document: Document, start: int, end: int, text: str) -> Iterator[Edit]:
    """The best place first."""
    opener, decision = _opener(document, start), f"{_LABEL} {text}"
    if opener and opener.kind == "row" and start == end:
        yield _in_last_cell(document.lines[start - 1], start, decision)
        return
    is_step = any(step.start_line == start for step in document.plan.units + document.plan.steps)
    for line in _breaks(document, start, end):
        if is_step and opener and opener.kind == "item" and line <= opener.end_line:
            indent = _indent_under(document, opener)
            yield _after(document, line, f"{indent}- {decision}")
            # Where sub-items are the steps, another would be one more.
            yield _after(document, line, indent.rstrip(), indent + decision)
        else:
            spacing = [""] if "".join(document.lines[line : line + 1]).strip() else []
            yield _after(document, line, "", decision, *spacing)


def _after(document: Document, line: int, *added: str) -> Edit:
    hook = document.lines[line - 1]
    return Edit(line, (hook,), (hook, *added))


def _breaks(document: Document, start: int, end: int) -> Iterator[int]:
    """The lines after which something can go without cutting a paragraph, table or fence in two, last first."""
    lines, outside = document.lines, without_code(document.lines)
    blocks = document.plan.blocks
    openings = {block.start_line for block in blocks if block.kind != "row"}
    in_code = {n for block in blocks if block.kind == "code" for n in range(block.start_line, block.end_line)}
    for line in range(end, start - 1, -1):
        is_break = line == end or not lines[line].strip() or line + 1 in openings
        is_rule = lines[line - 1].strip() == "---" and line > start and not lines[line - 2].strip()
        if is_break and outside[line - 1].strip() and line not in in_code and not is_rule:
            yield line


def _indent_under(document: Document, item: Block) -> str:
    """That of its sub-items if it has any, else that of its text."""
    for block in document.plan.blocks:
        is_child = block.kind == "item" and item.start_line < block.start_line <= item.end_line
        if is_child and (marker := _MARKER.match(document.lines[block.start_line - 1])):
            return marker[1]
    marker = _MARKER.match(document.lines[item.start_line - 1])
    return marker[1] + re.sub(r"\S", " ", marker[2]) if marker else "  "


def _in_last_cell(row: str, line: int, decision: str) -> Edit:
    cells = row.rstrip()
    cells = cells if cells.endswith("\\|") else cells.removesuffix("|").rstrip()
    escaped = re.sub(r"(?<!\\)\|", r"\\|", decision)
    return Edit(line, (row,), (f"{cells} {escaped}{row[len(cells) :]}",))


def _in_html(document: Document, start: int, end: int, text: str) -> Iterator[Edit]:
    paragraph = f"<p><strong>Decision:</strong> {html.escape(text, quote=False)}</p>"
    opener = _opener(document, start)
    last = max((block.start_line for block in document.plan.blocks if start <= block.start_line <= end), default=start)
    for line, column in places_within(document.text, opener.kind if opener else "paragraph", start, last):
        source = document.lines[line - 1]
        if source[:column].strip() or line == 1:
            yield Edit(line, (source,), (source[:column] + paragraph + source[column:],))
            continue
        hook = next((n for n in range(line - 1, 0, -1) if document.lines[n - 1].strip()), 1)
        above = document.lines[hook - 1]
        yield _after(document, hook, above[: len(above) - len(above.lstrip())] + paragraph)


def _only_adds(document: Document, edit: Edit) -> bool:
    """Whether the decision can be read, outside code, and the steps are as they were."""
    try:
        new = revised_document(document, [edit])
    except UnreadableError:
        return False
    # Within a line, the decision may become part of a step's title.
    titled = len(edit.after) > 1 and not document.is_html
    return _decisions(new) > _decisions(document) and _steps(new, titled) == _steps(document, titled)


def _decisions(document: Document) -> int:
    return sum(block.text.count("Decision:") for block in document.plan.blocks if block.kind != "code")


def _steps(document: Document, titled: bool) -> list[tuple[object, ...]]:
    steps = document.plan.units + document.plan.steps
    return [(step.key, step.aliases, step.struck, step.done, step.title if titled else "") for step in steps]


# A line, counted from 1, and a column, counted from 0.
Point = tuple[int, int]
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_CONTAINERS = {"", "html", "body", "main", "section", "article", "aside", "div", "details", "li", "dd", "td", "th"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _CONTAINERS | _HEADINGS | {"p", "ul", "ol", "dl", "table", "pre", "blockquote", "header", "footer", "script"}
_OPENERS = {"heading": _HEADINGS, "item": {"li"}, "row": {"tr"}}
# The open elements that a start tag ends, where their end tags are left out.
_ENDS = {tag: {"p"} for tag in _BLOCKS} | {"li": {"p", "li"}, "td": {"p", "td"}, "tr": {"p", "td", "th", "tr"}}


@dataclass(eq=False)
class _Element:
    tag: str
    start: Point
    # Where its content ends.
    end: Point
    parent: "_Element | None" = None
    children: list["_Element"] = field(default_factory=list)


class _Tree(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        lines = source.removesuffix("\n").split("\n")
        self._end = (len(lines), len(lines[-1]))
        self._open = [_Element("", (1, 0), self._end)]
        self.elements: list[_Element] = []
        self.feed(source)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while self._open[-1].tag in _ENDS.get(tag, ()):
            self._open.pop().end = self.getpos()
        if tag not in _VOID:
            element = _Element(tag, self.getpos(), self._end, self._open[-1])
            self._open[-1].children.append(element)
            self._open.append(element)
            self.elements.append(element)

    def handle_endtag(self, tag: str) -> None:
        depth = max((n for n, element in enumerate(self._open) if element.tag == tag), default=len(self._open))
        while len(self._open) > depth:
            self._open.pop().end = self.getpos()


def places_within(source: str, kind: BlockKind, first_line: int, last_line: int) -> Iterator[Point]:
    """In the element around the blocks that start on these lines: its end, then each earlier gap between blocks."""
    elements = _Tree(source).elements
    wanted = _OPENERS.get(kind, _BLOCKS)
    opener = next((e for e in elements if e.start[0] == first_line and e.tag in wanted), None)
    opener = opener or next((e for e in reversed(elements) if e.start[0] <= first_line <= e.end[0]), None)
    if opener is None:
        return
    holder = opener.children[-1] if opener.tag == "tr" and opener.children else _around(opener, last_line)
    gaps = [child.start for child in holder.children if child.tag in _BLOCKS and child.start > opener.start]
    yield next((gap for gap in gaps if gap[0] > last_line), holder.end)
    yield from reversed([gap for gap in gaps if gap[0] <= last_line])


def _around(element: _Element, last_line: int) -> _Element:
    while element.parent and (element.tag not in _CONTAINERS or element.end[0] < last_line):
        element = element.parent
    return element
