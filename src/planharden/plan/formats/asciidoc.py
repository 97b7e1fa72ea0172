"""AsciiDoc as Markdown, line for line: its headings, lists, labels, code and comments."""

import re

from planharden import limits

_HEADING = re.compile(r"(={1,6}|#{1,6})[ \t]+(\S.*)")
_UNDERLINES = "=-~^+"
_VERBATIM = re.compile(r"-{4,}|\.{4,}|\+{4,}|/{4,}|```(?=[\w+-]*$)")
# Block attributes and anchors, document attributes, comments, directives, and the delimiters of blocks of prose.
_UNSEEN = re.compile(
    r"\[[^ \t].*\]|:!?[\w-]+!?:(?: .*)?|//.*|\w+::[^\s\[]*\[.*\]|={4,}|\*{4,}|_{4,}|--|[|,:]={3,}|<<<|'''"
)
_ITEM = re.compile(r"[ \t]*(\*{1,5}|-|\.{1,5}|\d{1,9}\.|[a-z]\.)[ \t]+(\S.*)")
_TICK = re.compile(r"^\[\*\] ")
_BLOCK_TITLE = re.compile(r"\.([^\s.].*)")
_TERM = re.compile(r"([^\s:`][^:`]{0,80}):{2,4}(?:[ \t]+(.*))?")
_INLINE = re.compile(
    r"`\+([^`]+)\+`|`[^`]*`|\[\.?line-through\]#([^#]{1,999})#|(?<![\w*])\*([^\s*`](?:[^*`]*[^\s*`])?)\*(?![\w*])"
)


def from_asciidoc(lines: list[str]) -> list[str]:
    writer, source = _Writer(), [*(line.rstrip() for line in lines), ""]
    result = []
    for index in range(len(lines)):
        if writer.is_between_blocks and (level := _underlined(source[index], source[index + 1])):
            source[index : index + 2] = f"{'=' * level} {source[index]}", ""
        result.append(writer.take(source[index]))
    return result


def _underlined(title: str, below: str) -> int:
    """The level of a heading in the older, two-line form; 0 if this is none. Only its length tells it from code."""
    fits = title[:1].isalnum() and len(below) > 1 and len(set(below)) == 1 and abs(len(title) - len(below)) <= 1
    return _UNDERLINES.find(below[0]) + 1 if fits else 0


class _Writer:
    def __init__(self) -> None:
        # The marker of each open list, with its count of items. A list nests by its marker, not by indentation.
        self._lists: list[tuple[str, int]] = []
        self._delimiter = ""
        # Whether the next line belongs to the last item, and whether it starts a paragraph.
        self._attached = False
        self._after_blank = True
        self._in_open_block = False
        self._is_source = False

    @property
    def is_between_blocks(self) -> bool:
        return self._after_blank and not self._delimiter

    def take(self, line: str) -> str:
        if self._delimiter:
            return self._verbatim(line)
        if not line:
            self._attached, self._after_blank, self._is_source = self._in_open_block, True, False
            return ""
        if line == "+" or (_UNSEEN.fullmatch(line) and not _VERBATIM.fullmatch(line)):
            if line == "--":
                self._in_open_block = self._attached and not self._in_open_block
            self._attached = self._attached or line == "+"
            self._after_blank = self._after_blank or line.endswith("===")
            self._is_source = self._is_source or line.startswith(("[source", "[listing", "[literal"))
            return ""
        written = self._content(line)
        # A heading needs no blank line after another.
        self._after_blank = self._after_blank and bool(_HEADING.fullmatch(line))
        return written

    def _content(self, line: str) -> str:
        if not self._is_source and (item := _ITEM.fullmatch(line)):
            return self._item(item[1], item[2])
        if not self._attached:
            self._lists = []
        if opening := _VERBATIM.fullmatch(line) or (line.startswith("```") and _VERBATIM.match(line)):
            self._delimiter, self._is_source = opening[0], False
            return "" if line[0] == "/" else self._fence
        if self._is_source:
            return f"{self._indent}    {line}"
        if self._after_blank and (heading := _HEADING.fullmatch(line)):
            self._lists, self._attached = [], False
            return f"{'#' * len(heading[1])} {_inline(heading[2])}"
        if title := _BLOCK_TITLE.fullmatch(line) if self._after_blank else None:
            return f"{self._indent}**{title[1]}**"
        if term := _TERM.fullmatch(line):
            return f"{self._indent}**{term[1].strip('*')}:** {_inline(term[2] or '')}"
        return self._indent + _inline(line.lstrip())

    def _item(self, marker: str, text: str) -> str:
        kind = "1." if marker[0].isdigit() else "a." if marker[0].isalpha() else marker
        depth = next((n for n, (other, _) in enumerate(self._lists) if other == kind), len(self._lists))
        count = self._lists[depth][1] + 1 if depth < len(self._lists) else 1
        self._lists = self._lists[: min(depth, limits.NESTING)]
        indent = self._indent
        self._lists.append((kind, int(marker[:-1]) if kind == "1." else count))
        self._attached = True
        return f"{indent}{_marker(*self._lists[-1])}{_inline(_TICK.sub('[x] ', text))}"

    def _verbatim(self, line: str) -> str:
        is_comment = self._delimiter[0] == "/"
        if line == self._delimiter:
            self._delimiter, self._after_blank = "", True
            return "" if is_comment else self._fence
        return "" if is_comment else self._indent + line

    @property
    def _indent(self) -> str:
        return " " * sum(len(_marker(*each)) for each in self._lists)

    @property
    def _fence(self) -> str:
        """Longer than any that the code is likely to hold."""
        return self._indent + "`" * 8


def _marker(kind: str, count: int) -> str:
    return f"{count}. " if kind.endswith(".") else "- "


def _inline(text: str) -> str:
    def rewritten(match: re.Match[str]) -> str:
        code, struck, bold = match.groups()
        return f"`{code}`" if code else f"~~{struck}~~" if struck else f"**{bold}**" if bold else match[0]

    return _INLINE.sub(rewritten, text)
