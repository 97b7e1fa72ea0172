"""Where in a page's source a paragraph can go. lxml does not say where an element ends."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

from planharden.plan.types import BlockKind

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
