"""HTML to blocks, with their source lines."""

import re
from itertools import islice
from typing import Any

from lxml import etree

from planharden import limits
from planharden.plan.types import Block, BlockKind, TooDeepError

_UNSEEN = {"head", "script", "style", "template", "svg", "nav"}
_INLINE = {"strong": "**", "b": "**", "code": "`", "del": "~~", "s": "~~", "strike": "~~"} | dict.fromkeys(
    ("a", "span", "em", "i", "u", "br", "small", "sub", "sup", "time", "kbd", "abbr", "mark", "label", "input", "dd"),
    "",
)
_SEPARATORS = {"td": " | ", "th": " | ", "br": " ", "span": " "}
_KINDS: dict[str, BlockKind] = {"li": "item", "tr": "row", "pre": "code"}
_STRUCK_CLASS = re.compile(r"\b(superseded|struck)\b")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\b\d{1,2},? (?:\w+ )?\d{4}\b")


class Page:
    def __init__(self, text: str) -> None:
        self.blocks: list[Block] = []
        self._last_line = text.removesuffix("\n").count("\n") + 1
        self._line = 1
        self._current: Block | None = None
        self._lists: list[tuple[int, bool]] = []
        self._items = self._table = self._struck = 0
        parser = etree.HTMLParser(encoding="utf-8", no_network=True)
        self._root: Any = etree.fromstring(text.encode(), parser)
        if self._root is not None:
            self._walk(self._root, 0)
        self.blocks = [block for block in self.blocks if block.text.strip(" \n|~*") or block.kind == "item"]
        for block in self.blocks:
            block.text = block.text.strip().removesuffix("|").rstrip()

    def lacks(self, has_unit_ids: bool) -> tuple[str, ...]:
        """Notes on what the page is missing of an HTML plan's usual frame."""
        root = self._root
        opens_with_terms = any(first.tag == "dl" for first in islice(root.iter("dl", "h2"), 1))
        header = opens_with_terms or root.xpath("boolean(//header) or boolean(//*[contains(@class, 'meta')])")
        dated = any(_DATE.search(" ".join(footer.itertext())) for footer in root.iter("footer"))
        missing = {
            "The page has no metadata header that says what it is and when it was written.": not header,
            'Its units have no ids such as `id="u1"`, so links to them will not survive an edit.': not has_unit_ids,
            "The page has no dated footer.": not dated,
        }
        return tuple(note for note, is_missing in missing.items() if is_missing)

    def _walk(self, element: Any, depth: int) -> None:
        if depth > limits.NESTING:
            raise TooDeepError
        tag = element.tag if isinstance(element.tag, str) else ""
        if not tag or tag in _UNSEEN:
            self._line += "".join(element.itertext() if tag else [element.text or ""]).count("\n")
            return
        self._line = min(max(self._line, element.sourceline or 1), self._last_line)
        first, continued = len(self.blocks), self._current
        struck = tag in ("del", "s", "strike") or bool(_STRUCK_CLASS.search(element.get("class", "")))
        self._struck += struck
        own, closing = self._enter(element, tag)
        self._write(element.text)
        for child in element:
            self._walk(child, depth + 1)
            self._write(child.tail)
        self._struck -= struck
        self._leave(tag, own, closing)
        if name := element.get("id"):
            self._name(name, self.blocks[first] if len(self.blocks) > first else continued, own, tag in _INLINE)

    def _enter(self, element: Any, tag: str) -> tuple[Block | None, str]:
        """The block that this element opens, if any, and the text that closes the element."""
        in_row = self._current is not None and self._current.kind in ("row", "code")
        if tag in _INLINE or tag in ("td", "th") or (in_row and tag != "tr"):
            if self._current and element.get("type") == "checkbox":
                self._current.ticked = element.get("checked") is not None
            mark = _INLINE.get(tag, "") if not in_row or tag == "code" else ""
            self._write(mark)
            return None, mark or _SEPARATORS.get(tag, "")
        if tag == "p" and self._current and not self._current.text.strip():
            return None, ""
        self._current = None
        if tag in ("ul", "ol"):
            self._lists.append((self._line, tag == "ol"))
        self._table = self._line if tag == "table" else self._table
        if tag == "dt":
            self._write("**")
            return None, ":** "
        if re.fullmatch("h[1-6]", tag):
            return self._open("heading", int(tag[1])), ""
        return (self._open(_KINDS[tag], len(self._lists)) if tag in _KINDS else None), ""

    def _leave(self, tag: str, own: Block | None, closing: str) -> None:
        if self._current:
            _append(self._current, closing)
        if own:
            own.end_line = min(self._line, self._last_line)
        if tag in ("ul", "ol") and self._lists:
            self._lists.pop()
        in_row = self._current is not None and self._current.kind in ("row", "code")
        if own or not (in_row or tag == "dt" or (tag in _INLINE and tag != "dd")):
            self._current = None

    def _open(self, kind: BlockKind, level: int) -> Block:
        line = min(self._line, self._last_line)
        block = self._current = Block(kind, "~~" if self._struck else "", line, line, level)
        if kind == "item" and self._lists:
            block.group = self._lists[-1][0]
            self._items += 1
            block.number = self._items if self._lists[-1][1] else None
        block.group = self._table if kind == "row" else block.group
        self.blocks.append(block)
        return block

    def _write(self, text: str | None) -> None:
        text = text or ""
        if not (self._current and self._current.text):
            self._line += text[: len(text) - len(text.lstrip())].count("\n")
            text = text.lstrip()
        if text:
            block = self._current or self._open("paragraph", len(self._lists))
            _append(block, text)
            block.end_line = (
                min(self._line + text.rstrip().count("\n"), self._last_line) if text.strip() else block.end_line
            )
            self._line += text.count("\n")

    def _name(self, name: str, block: Block | None, own: Block | None, inline: bool) -> None:
        """An element's id goes to the first block in it, which then reaches to the element's end."""
        if block and (not block.html_id or re.fullmatch(r"(u|ac)-?\d+", name, re.IGNORECASE)):
            block.html_id = name
            if not inline and block is not own:
                block.contained = True
                block.end_line = max(block.end_line, min(self._line, self._last_line))


def _append(block: Block, more: str) -> None:
    """CPython grows a string in place only through its sole reference; `block.text +=` would copy it each time."""
    text, block.text = block.text, ""
    text += more
    block.text = text
