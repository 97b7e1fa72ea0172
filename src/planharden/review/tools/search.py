"""The tools that find text, and a name's definition and uses."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass

from planharden import limits
from planharden.panel.repository_view.definitions import body_of, defined_by, enclosing
from planharden.panel.repository_view.file_kinds import code_first, kind_of
from planharden.review.tools.sight import READ_BYTES, Refused, Sight, as_listing, fitting
from planharden.text.file_text import FileText, file_text
from planharden.text.masking import masked
from planharden.text.patterns import Finder, finder, literal
from planharden.text.secret_files import looks_secret
from planharden.text.strings import shorten

_MOST_FILES = 1_000
_MOST_READ = 40
# A longer list of matches says little more, and takes room from reading.
_LIST_CHARACTERS = 4_000
_LINES_A_FILE = {"code": 12, "test": 2, "document": 1}
_AROUND_MATCH = 80
_MOST_DEFINITIONS = 3
_BODY_CHARACTERS = 6_000
_NAME = re.compile(r"[\w$-]+")


@dataclass(frozen=True)
class _Matched:
    path: str
    file: FileText
    # By the index of each line, where its match starts and ends.
    spans: dict[int, tuple[int, int]]


async def search(sight: Sight, text: str, folder: str) -> str:
    _refuse_unfit("text", text)
    note = "" if _is_expression(text) else "That is no valid RE2 expression, so it was searched for as plain text.\n"
    pattern = _as_expression_or_text(text)
    files, stopped = await _matching(sight, pattern, finder(pattern), folder)
    parts = text.split(r"\|")
    if not any(each.spans for each in files) and len(parts) > 1 and all(map(str.strip, parts)):
        note = "Nothing matches that as written, so `\\|` was read as `|`.\n"
        pattern = text.replace(r"\|", "|")
        pattern = pattern if _is_expression(pattern) else "|".join(map(_as_expression_or_text, parts))
        files, stopped = await _matching(sight, pattern, finder(pattern), folder)
    room = min(sight.room - len(note), _LIST_CHARACTERS)
    return note + _lines_found(sight, files, stopped, room, with_functions=False)


def _is_expression(text: str) -> bool:
    try:
        finder(text)
        finder(f"(?:{text})")
    except ValueError:
        return False
    return True


def _as_expression_or_text(text: str) -> str:
    return f"(?:{text})|{literal(text)}" if _is_expression(text) else literal(text)


async def find_name(sight: Sight, name: str, folder: str) -> str:
    _refuse_unfit("name", name)
    # Of `Store.Save()`, the method.
    name = (_NAME.findall(name.partition("(")[0]) or [name])[-1]
    pattern = rf"(?:^|\W){literal(name)}(?:\W|$)"
    files, stopped = await _matching(sight, pattern, finder(pattern, any_case=False), folder, name)
    places = [
        (each, index)
        for each in files
        for index in each.spans
        if kind_of(each.path) != "document" and defined_by(each.file.lines[index]) == name
    ]
    places = ([place for place in places if kind_of(place[0].path) == "code"] or places)[:_MOST_DEFINITIONS]
    room = min(sight.room * 2 // 3, _BODY_CHARACTERS) // max(1, len(places))
    bodies = [_definition(each, index, room) for each, index in places]
    left = min(sight.room - sum(map(len, bodies)), _LIST_CHARACTERS)
    uses = _lines_found(sight, files, stopped, left, with_functions=True)
    return "\n".join([*(bodies or ["No definition was recognised."]), "Lines that hold the name:", uses])


def _refuse_unfit(field: str, text: str) -> None:
    if not text.strip() or not text.replace("\t", " ").isprintable():
        raise Refused(f"`{field}` must be one line, and not blank.")
    if masked(text) != text:
        # It would be an argument to git, which any user of the machine can read.
        raise Refused("That text looks like a secret, and those are never searched for.")


async def _matching(
    sight: Sight, pattern: str, find: Finder, folder: str, name: str = ""
) -> tuple[list[_Matched], bool]:
    """The files that match, and whether more may. Those that define the name are not left out."""
    folder = sight.place(folder)
    if folder not in sight.paths and not sight.is_folder(folder):
        raise await sight.no_folder(folder)
    found = await sight.repository.search(pattern, folder, _MOST_FILES)
    paths = code_first(path for path in found if not looks_secret(path))
    if name and len(paths) > _MOST_READ:
        paths = list(dict.fromkeys([*await _defining(sight, name, paths), *paths]))
    contents = await sight.repository.read(paths[:_MOST_READ], READ_BYTES)

    def matched() -> Iterator[_Matched]:
        """Matched again after masking: one line cannot show that it is part of a key, nor may a guess be confirmed."""
        for path in paths:
            if path in contents and (file := file_text(contents[path], READ_BYTES)):
                spans = {index: match.span() for index, line in enumerate(file.lines) if (match := find(line))}
                if spans or not file.whole:
                    yield _Matched(path, file, spans)

    return await asyncio.to_thread(list, matched()), len(paths) > _MOST_READ


async def _defining(sight: Sight, name: str, paths: list[str]) -> list[str]:
    """The first few of these files that define the name."""

    def among(contents: dict[str, bytes]) -> Iterator[str]:
        for path, data in contents.items():
            lines = data.decode("utf-8-sig", errors="replace").split("\n")
            if any(name in line and defined_by(line) == name for line in lines):
                yield path

    found: list[str] = []
    paths = [path for path in paths if kind_of(path) != "document"]
    while paths and len(found) < _MOST_DEFINITIONS:
        contents, paths = await sight.repository.read(paths[:_MOST_READ], READ_BYTES), paths[_MOST_READ:]
        found += await asyncio.to_thread(list, among(contents))
    return found[:_MOST_DEFINITIONS]


def _lines_found(sight: Sight, files: list[_Matched], stopped: bool, room: int, with_functions: bool) -> str:
    """Fewer lines of each file are shown before any file is left out."""
    for most in (12, 6, 3, 1, 0):
        lines = [line for each in files for line in _lines_of(each, most, with_functions)]
        if (shown := fitting(lines, room)) == lines:
            break
    more = "\nMore files may match. Search a narrower folder, or for more exact text."
    if not shown and not stopped:
        return (
            f"No line in sight matches. Out of sight: {sight.out_of_sight}; and files that are binary, huge, not UTF-8"
            " or may hold secrets."
        )
    return as_listing(shown, "matches") + (more if stopped or shown != lines else "")


def _lines_of(matched: _Matched, most: int, with_functions: bool) -> Iterator[str]:
    kind, indexes = kind_of(matched.path), list(matched.spans)
    most = min(most, _LINES_A_FILE[kind])
    yield f"{matched.path}:"
    for index in indexes[:most]:
        line, (start, end) = matched.file.lines[index], matched.spans[index]
        start, end = max(start - _AROUND_MATCH, 0), min(end, start + 2 * _AROUND_MATCH) + _AROUND_MATCH
        within = enclosing(matched.file.lines, index) if with_functions and kind == "code" else ""
        text = ("…" if start else "") + line[start:end].strip() + ("…" if end < len(line) else "")
        yield f"{index + 1}: {text}" + (f"  [in {within}]" if within else "")
    if rest := [str(index + 1) for index in indexes[most:]]:
        yield f"{len(rest)} more, on lines {shorten(', '.join(rest), 100 if kind == 'code' else 30)}"
    if not matched.file.whole:
        yield f"Matches past its first {limits.size(READ_BYTES)} are not shown"


def _definition(matched: _Matched, index: int, room: int) -> str:
    body = body_of(matched.file.lines, index)
    shown = fitting(matched.file.lines[body.start : body.stop], room)
    rest = f" (it goes on to line {body.stop})" if len(shown) < len(body) else ""
    return as_listing(
        [f"{matched.path}, lines {body.start + 1} to {body.start + len(shown)}{rest}:", *shown], "definition"
    )
