"""Edits made to a file as it was saved, so that nothing else about it changes."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from planharden.errors import InputError
from planharden.findings.finding import Edit
from planharden.text.decode import SavedAs, decode


def rewrite(data: bytes, edits: Sequence[Edit]) -> bytes:
    """The edits must not overlap."""
    lines, saved_as = saved_lines(data)
    result = list(lines)
    for edit in sorted(edits, key=lambda edit: edit.start_line, reverse=True):
        result[edit.start_line - 1 : edit.end_line] = new_lines(lines, edit, saved_as.newline)
    if result and not line_end(lines[-1], saved_as.newline):
        result[-1] = unended(result[-1], saved_as.newline)
    try:
        return saved_as.mark + "".join(result).encode(saved_as.encoding)
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise InputError(
            f"The new text has {character!r}, which the file's encoding ({saved_as.encoding}) cannot hold."
        ) from None


def saved_lines(data: bytes) -> tuple[list[str], SavedAs]:
    """Each line with its own line end, unmasked, and without the byte order mark."""
    saved_as = decode(data, "The file", len(data))[1]
    return with_ends(data[len(saved_as.mark) :].decode(saved_as.encoding), saved_as.newline), saved_as


def with_ends(text: str, newline: str) -> list[str]:
    return re.findall(f"[^{newline[-1]}]*{newline[-1]}|[^{newline[-1]}]+", text) or [""]


def line_end(line: str, newline: str) -> str:
    """A file with CRLF may have lines that end in a line feed alone."""
    return next((end for end in (newline, newline[-1]) if line.endswith(end)), "")


def unended(line: str, newline: str) -> str:
    """The last line of a file that has no final newline. An empty one exists only by its line end."""
    return line.removesuffix(line_end(line, newline)) or line


def new_lines(lines: Sequence[str], edit: Edit, newline: str) -> list[str]:
    """The edit's new lines, each with the line end of the one that it replaces."""
    old = lines[edit.start_line - 1 : edit.end_line]
    if not old or tuple(line.removesuffix(line_end(line, newline)) for line in old) != edit.before:
        raise InputError(f"Line {edit.start_line} of the file is not what the edit expects.")
    above = line_end(lines[-2], newline) if len(lines) > 1 else newline
    ends = [line_end(line, newline) or above for line in old]
    result: list[str] = []
    for _, start, stop, new_start, new_stop in SequenceMatcher(None, edit.before, edit.after).get_opcodes():
        last = max(stop - 1, 0)
        result += [line + ends[min(start + n, last)] for n, line in enumerate(edit.after[new_start:new_stop])]
    return result
