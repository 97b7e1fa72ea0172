"""reStructuredText as Markdown, line for line: its headings, lists, fields, code and comments."""

import re
from dataclasses import dataclass

from planharden import limits

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1+")
_ITEM = re.compile(r"([-*+•]|\(?(?:#|\d{1,9}|[a-z])[.)]) +(\S.*)")
_DIRECTIVE = re.compile(r"\.\.(?: +([\w:-]+?)::(?: +(.*))?| .*)?")
_FIELD = re.compile(r":([^:`]{1,80}):(?: +(.*))?")
_INLINE = re.compile(r"``([^`]+)``|(?::[\w-]{1,30}){1,2}:(?=`)")
_CODE = {"code", "code-block", "sourcecode", "literalinclude", "parsed-literal", "math", "raw", "mermaid", "graphviz"}
_UNSEEN = {"toctree", "contents", "include", "image", "meta", "index", "highlight"}


@dataclass
class _Item:
    # The column of its text, as it is written and in the Markdown.
    written: int
    margin: int
    number: int


def from_restructured_text(lines: list[str]) -> list[str]:
    source = [line.expandtabs().rstrip() for line in lines]
    result = [""] * len(source)
    styles: list[tuple[str, bool]] = []
    items: list[_Item] = []
    index = 0
    while index < len(source):
        line = source[index]
        if not line:
            index += 1
        elif title := _title(source, index):
            at, style = title
            styles += [] if style in styles else [style]
            result[at] = f"{'#' * min(styles.index(style) + 1, 6)} {_inline(source[at].strip())}"
            items, index = [], at + 2
        else:
            index = _body(source, index, items, result)
    return result


def _title(source: list[str], index: int) -> tuple[int, tuple[str, bool]] | None:
    """The line of a title that starts here, and its style. Styles become levels in the order that they appear."""
    first, second, third = [*source[index : index + 3], "", ""][:3]
    if _ADORNMENT.fullmatch(first):
        return (index + 1, (first[0], True)) if second and third == first else None
    is_underlined = _ADORNMENT.fullmatch(second) and len(second) >= min(len(first), 4)
    return (index, (second[0], False)) if is_underlined and first[0] != " " else None


def _body(source: list[str], index: int, items: list[_Item], result: list[str]) -> int:
    """Writes a line, with any code that it introduces, and gives the next one to read."""
    text, column, previous = source[index].lstrip(), _column(source[index]), 0
    while items and column < items[-1].written:
        previous = items.pop().number
    # Only a list indents in Markdown. A definition, a quote or an admonition would turn into code.
    margin = " " * (items[-1].margin if items else 0)
    if directive := _DIRECTIVE.fullmatch(text):
        if directive[1] in _CODE:
            return _code(source, index + 1, column, margin, result)
        if not directive[1] or directive[1] in _UNSEEN:
            return _end_of_block(source, index + 1, column)
        result[index] = margin + _inline(directive[2] or "")
    elif _ADORNMENT.fullmatch(text):
        result[index] = ""
    elif (item := _ITEM.fullmatch(text)) and len(items) <= limits.NESTING:
        digits = item[1].strip("(.)")
        number = int(digits) if digits.isdecimal() else previous + 1 if item[1][-1] in ".)" else 0
        marker = f"{number}. " if item[1][-1] in ".)" else "- "
        column += item.start(2)
        items.append(_Item(column, len(margin + marker), number))
        result[index], margin = margin + marker + _inline(item[2]), " " * items[-1].margin
    elif field := _FIELD.fullmatch(text):
        result[index] = f"{margin}**{field[1]}:** {_inline(field[2] or '')}"
    else:
        result[index] = margin + _inline(text)
    if text.endswith("::") and not directive:
        result[index] = result[index].removesuffix(":")
        return _code(source, index + 1, column, margin, result)
    return index + 1


def _code(source: list[str], start: int, column: int, margin: str, result: list[str]) -> int:
    """Writes an indented block as a fence. Its first line, which is blank or an option, opens it."""
    end = _end_of_block(source, start, column)
    if end > start:
        result[start:end] = [margin + line[column:] if line else "" for line in source[start:end]]
        result[start] = margin + "`" * 8
        # The closing fence takes the blank line after the code, or else its last line.
        result[end if end < len(source) and not source[end] else end - 1] = margin + "`" * 8
    return end


def _end_of_block(source: list[str], start: int, column: int) -> int:
    """The line after the last of those that are indented further than the column."""
    end = start
    for index in range(start, len(source)):
        if source[index] and _column(source[index]) <= column:
            break
        end = index + 1 if source[index] else end
    return end


def _column(line: str) -> int:
    return len(line) - len(line.lstrip())


def _inline(text: str) -> str:
    """A literal has one pair of backticks in Markdown, and a role such as `:file:` has no name."""
    return _INLINE.sub(lambda match: f"`{match[1]}`" if match[1] else "", text)
