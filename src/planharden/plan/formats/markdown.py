"""Markdown to blocks."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from planharden import limits
from planharden.plan.formats.fences import without_code
from planharden.plan.formats.tagged import untagged
from planharden.plan.formats.visible_text import without_comments
from planharden.plan.outline.vocabulary import CHECKBOX
from planharden.plan.types import Block, TooDeepError

# A list and its item are a level each for the parser, and one for us.
_PARSER = MarkdownIt("commonmark", {"maxNesting": 2 * limits.NESTING + 8}).enable("table")
_PARSER.disable(["inline", "text_join", "reference"])
# The parser reads a line again at each level, so one that opens too many is refused first. A rule opens none.
_TOO_DEEP = re.compile(
    r"^ {0,3}+(?!([-*])[ \t]*+(?:\1[ \t]*+)++$)"
    rf"(?:(?:>|(?:[-*+]|\d{{1,9}}[.)])[ \t]) {{0,3}}+){{{limits.NESTING + 1}}}",
    re.MULTILINE,
)
_CHECKBOX = re.compile(r"\[([ xX~/-])\]\*?(?:[ \t]+|$)")
_BARE_CHECKBOX = re.compile(rf"{CHECKBOX}\S")
_HTML_HEADING = re.compile(r"\s*<h([1-6])\b[^<>]*>([^\n]*)</h\1>\s*", re.IGNORECASE)


def markdown_blocks(lines: list[str]) -> list[Block]:
    reader = _Reader(lines)
    markdown, tasks = untagged(without_code(lines))
    text = "\n".join(f"- {line}" if _BARE_CHECKBOX.match(line) else line for line in markdown)
    if _TOO_DEEP.search(text):
        raise TooDeepError
    tokens = _PARSER.parse(text)
    for index, token in enumerate(tokens):
        reader.take(token, tokens[index - 1])
    for block in reader.blocks if tasks else []:
        block.is_task = block.kind == "heading" and block.start_line in tasks
    return reader.blocks


class _Reader:
    def __init__(self, lines: list[str]) -> None:
        self.blocks: list[Block] = []
        self._lines = lines
        self._lists: list[int] = []
        self._quotes = 0
        self._table = 0

    def take(self, token: Token, previous: Token) -> None:
        if token.type in ("bullet_list_close", "ordered_list_close"):
            self._lists.pop()
        elif token.tag == "blockquote":
            self._quotes += token.nesting
        elif token.type == "tr_close":
            self.blocks[-1].text = self.blocks[-1].text.removesuffix(" | ")
        elif token.type == "inline":
            self._text(token, previous)
        elif token.map:
            self._open(token, token.map[0] + 1)
        if len(self._lists) + self._quotes > limits.NESTING:
            raise TooDeepError

    def _open(self, token: Token, line: int) -> None:
        if token.type in ("bullet_list_open", "ordered_list_open"):
            self._lists.append(line)
        elif token.type == "table_open":
            self._table = line
        elif token.type == "list_item_open":
            self._add(Block("item", "", line, line, number=int(token.info) if token.info else None), token)
            self.blocks[-1].group = self._lists[-1]
        elif token.type == "tr_open":
            self._add(Block("row", "", line, line, group=self._table), token)
        elif token.type in ("fence", "code_block"):
            self._add(Block("code", "", line, line), token)
            self.blocks[-1].text = "\n".join(self._lines[line - 1 : self.blocks[-1].end_line])
        elif token.type == "html_block" and (heading := _HTML_HEADING.fullmatch(token.content)):
            self.blocks.append(Block("heading", heading[2], line, line, int(heading[1])))
        elif token.type == "html_block" and (text := without_comments(token.content)).strip():
            self._add(Block("paragraph", text.rstrip(), line, line), token)

    def _text(self, token: Token, opener: Token) -> None:
        line = opener.map[0] + 1 if opener.map else 0
        last = self.blocks[-1] if self.blocks else None
        if last and opener.tag in ("td", "th"):
            last.text += f"{token.content} | "
        elif opener.type == "heading_open" and not (self._quotes or self._lists):
            self._add(Block("heading", token.content, line, line), opener)
            self.blocks[-1].level = int(opener.tag[1])
        elif last and last.kind == "item" and not last.text and last.start_line == line:
            box = _CHECKBOX.match(token.content)
            last.text = token.content[box.end() :] if box else token.content
            last.ticked = box[1] in "xX" if box else None
        else:
            self._add(Block("paragraph", token.content, line, line), opener)

    def _add(self, block: Block, token: Token) -> None:
        end = min(token.map[1] if token.map else 0, len(self._lines))
        while end > block.start_line and not self._lines[end - 1].strip():
            end -= 1
        block.end_line, block.level, block.quoted = max(end, block.start_line), len(self._lists), self._quotes > 0
        self.blocks.append(block)
