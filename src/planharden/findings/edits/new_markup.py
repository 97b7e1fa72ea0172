"""What a change to Markdown adds to the rendered page, by a parser: a pattern cannot tell code from markup."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt

from planharden import limits
from planharden.findings.edits.locate import differing

_OPTIONS = {"maxNesting": 2 * limits.NESTING + 8, "inline_definitions": True}
_BLOCKS = MarkdownIt("commonmark", _OPTIONS).enable("table").disable(["inline", "text_join"])
_INLINE = MarkdownIt("commonmark")
# GitHub links these with no markup around them.
_ADDRESS = re.compile(
    r"(?:\b(?:https?|ftp)://|\b(?:mailto|xmpp):|\bwww\.)\S*[\w/]|(?<=[\w.+-])@[\w-]++(?:\.[\w-]+)*\.[a-z]+\b", re.I
)
_UNSEEN_MATH = re.compile(r"\\(?:[hv]?phantom|(?:text)?color)\b")
_CELL = re.compile(r"(?:\\.|[^|])+")

# What it is, in words, and its content.
_Item = tuple[str, str]
_TEXT = "text"


def added_markup(old: str, new: str) -> str:
    """Such as "an image"; empty if the new text has no link, image or hidden text that the old one lacks."""
    before, after = (tuple(re.split(r"\r\n?|\n", text)) for text in (old, new))
    _, definitions, headings = _blocks(before)
    # The parser starts afresh at an outermost heading, so only the lines between two of them need parsing again.
    changed = differing(before, after)[0]
    start = max((line for line in headings if line < changed.start), default=0)
    end = min((line + 1 for line in headings if line >= changed.stop), default=len(before))
    part = after[start : end + len(after) - len(before)]
    (was, defined, _), (now, defines, ends) = _blocks(before[start:end]), _blocks(part)
    new_definitions = definitions
    # A definition bears on the whole text, and so does a block that swallows the next heading.
    if defined or defines or (end < len(before) and len(part) - 1 not in ends):
        was, (now, new_definitions, _) = _blocks(before)[0], _blocks(after)
    added = _parsed(now - was, new_definitions) - _parsed(was - now, definitions)
    return next((kind for kind, _ in added), "")


@lru_cache(maxsize=4)
def _blocks(lines: tuple[str, ...]) -> tuple[Counter[_Item], dict[str, Any], list[int]]:
    """The items, the link definitions, and the lines of the outermost headings that begin with a hash."""
    definitions: dict[str, Any] = {}
    items: Counter[_Item] = Counter()
    tokens, columns = _BLOCKS.parse("\n".join(lines), definitions), 0
    for token in tokens:
        if token.type == "inline":
            items[_TEXT, token.content] += 1
        elif token.type == "html_block":
            items.update(("an HTML tag", tag) for tag in re.findall(r"<[a-zA-Z/!?][^<>]*", token.content))
        elif token.type == "definition":
            items["a link", f"{token.meta['label']} {token.meta['url']} {token.meta['title']}"] += 1
        elif token.type == "fence":
            # Only the first word after a fence has any effect, and none is shown.
            items.update(("hidden text", word) for word in token.info.split()[1:])
        elif token.type in ("table_open", "th_open"):
            columns = columns + 1 if token.type == "th_open" else 0
        elif token.type == "tr_open" and token.map and columns:
            # Cells past the header's last are dropped.
            cells = _CELL.findall(lines[token.map[0]].strip(" \t>").removeprefix("|").replace("|", "| "))
            items.update(("hidden text", cell.strip()) for cell in cells[columns:] if cell.strip())
    return items, definitions, [t.map[0] for t in tokens if t.map and t.level == 0 and t.markup.startswith("#")]


def _parsed(items: Counter[_Item], definitions: dict[str, Any]) -> Counter[_Item]:
    return Counter(
        found
        for kind, content in items.elements()
        for found in (_inline(content, definitions) if kind == _TEXT else [(kind, content)])
    )


def _inline(text: str, definitions: dict[str, Any]) -> Iterator[_Item]:
    for token in _INLINE.parseInline(text, definitions)[0].children or ():
        if token.type == "image":
            yield "an image", f"{token.attrs} {token.content}"
        elif token.type == "link_open":
            yield "a link", str(token.attrs)
        elif token.type == "html_inline":
            yield "an HTML tag", token.content
        elif token.type == "text":
            yield from (("a link", address) for address in _ADDRESS.findall(token.content))
            yield from (("hidden text", command) for command in _UNSEEN_MATH.findall(token.content))
