"""Where a name is defined and where its definition ends, by the shapes that most languages share."""

import re
from collections.abc import Sequence

_LONGEST_LINE = 300
_FARTHEST_HEAD = 1_000
_MODIFIERS = (
    r"(?:(?:export|default|public|private|protected|internal|static|abstract|final|async|override|declare|unsafe"
    r"|data|sealed|open|suspend|readonly|pub(?:\(\w+\))?) )*"
)
_NAME = r"(?P<name>[\w$]+)"
_SHAPES = tuple(
    re.compile(shape)
    for shape in (
        rf"\s*{_MODIFIERS}(?:def|class|function\*?|func|fun|fn|type|interface|struct|enum|trait|module|model|object)"
        rf" (?:\([^()]*\) ?|self\.)?{_NAME}(?:$|[(<\[:;]| [^a-z]| (?:struct|interface|extends|implements|func|\w+$))",
        rf"(?i:\s*create (?:\w+ ){{0,3}}(?:table|view|index|function|trigger) (?:if not exists )?)[\"`]?{_NAME}",
        # A constant or a variable of the file's own, or a function that is kept in one.
        rf"{_MODIFIERS}(?:(?:const|let|var|val) )?{_NAME}(?: ?:[^=]+| [\w\[\]*.]+)? ?=(?!=)",
        rf"\s*{_MODIFIERS}(?:(?:const|let|var) )?{_NAME} = (?:async )?(?:function\b|\([^()]*\)[^=]*=>)",
        # A method that has no keyword.
        rf"\s*(?!(?:return|else|new|await|if|for|while|switch|catch|go|defer|case)\b)(?:[\w<>\[\],?*&]+ ){{0,6}}{_NAME}"
        r"(?:<[^()]*>)?\([^;'\"()]*\)(?::[^;=]+| throws [\w, ]+)? ?\{$",
        rf"\s+(?:(?:public|private|protected|static|async) )+(?:[\w<>\[\],?]+ )?{_NAME}\(",
    )
)
_COMMENT = ("#", "//", "/*", "*", "--", "@")
_CLOSERS = (")", "]", "}", "{")


def defined_by(line: str) -> str:
    """The name that the line defines, if any."""
    line = line[:_LONGEST_LINE].rstrip()
    return next((match["name"] for shape in _SHAPES if (match := shape.match(line))), "")


def body_of(lines: Sequence[str], head: int) -> range:
    """The indexes of a definition's lines, with the comment above it. Indentation says where it ends."""
    start, end, depth = head, head + 1, _indent(lines[head])
    while start and lines[start - 1].lstrip().startswith(_COMMENT):
        start -= 1
    for index in range(head + 1, len(lines)):
        text = lines[index].strip()
        if _indent(lines[index]) > depth or (_indent(lines[index]) == depth and _closes(text)):
            end = index + 1 if text else end
        elif text:
            break
    return range(start, end)


def enclosing(lines: Sequence[str], index: int) -> str:
    """The name of the nearest definition that the line is inside."""
    depth = _indent(lines[index])
    for line in reversed(lines[max(0, index - _FARTHEST_HEAD) : index]):
        if line.strip() and _indent(line) < depth and not _closes(line.strip()):
            if name := defined_by(line):
                return name
            depth = _indent(line)
    return ""


def _closes(text: str) -> bool:
    return text.startswith(_CLOSERS) or text == "end"


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
