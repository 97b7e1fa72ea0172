"""Answers a critic's tool calls from the repository."""

import asyncio
import difflib
import posixpath
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator
from typing import Any

from planharden import limits
from planharden.checks.paths.files import parents
from planharden.panel.prompts import as_data
from planharden.panel.tools import REPOSITORY_TOOLS
from planharden.ports.repository import Repository, RepositoryError
from planharden.text.file_text import file_text, sendable
from planharden.text.masking import masked
from planharden.text.secret_files import looks_secret
from planharden.text.strings import counted, shorten

OUTPUT_CHARACTERS = 6_000
_FILE_BYTES = 1 * limits.MIB
_ARGUMENT_CHARACTERS = 1_000
_MOST_MATCHES = 300
_MOST_MATCHED_FILES = 40
_MATCHES_PER_FILE = 10
_AROUND_MATCH = 100
_MOST_COMPARED = 2_000
_TYPES = {"string": str, "integer": int}
_FIELDS = {tool.name: tool.parameters for tool in REPOSITORY_TOOLS}


class _Refused(Exception):
    def __init__(self, reason: str, near: Collection[str] = ()) -> None:
        super().__init__(f"{reason} Near it:\n{_names(near, 'paths')}" if near else reason)


async def use_tool(repository: Repository, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
    """The result's text, and whether it is an error. Only our own words stand outside the data tags."""
    try:
        values = _checked(name, arguments)
        return await _TOOLS[name](repository, **values), False
    except _Refused as refusal:
        return str(refusal), True
    except RepositoryError as error:
        return f"The repository could not be read: {str(error).rstrip('.')}.", True


def _checked(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    if name not in _FIELDS:
        raise _Refused(f"There is no such tool. The repository's tools are {', '.join(_FIELDS)}.")
    for field, schema in _FIELDS[name].items():
        value = arguments.get(field) if isinstance(arguments, dict) else None
        if type(value) is not _TYPES[schema["type"]]:
            raise _Refused(f"{name} needs `{field}`, of type {schema['type']}.")
        if isinstance(value, str) and len(value) > _ARGUMENT_CHARACTERS:
            raise _Refused(f"`{field}` is over {_ARGUMENT_CHARACTERS:,} characters.")
    return {field: arguments[field] for field in _FIELDS[name]}


async def _list_files(repository: Repository, folder: str, start: int) -> str:
    tree, folder, start = await repository.tree(), _from_root(folder), max(start, 1)
    if folder in tree.paths:
        raise _Refused("That is a file, a symbolic link or a submodule, not a folder.")
    prefix = f"{folder}/" if folder else ""
    counts = Counter("".join(p[len(prefix) :].partition("/")[:2]) for p in tree.paths if p.startswith(prefix))
    if folder and not counts:
        raise await _no_folder(folder, tree.paths)
    entries = [
        f"{name} ({counted(counts[name], 'file')})" if name.endswith("/") else name
        for name in sorted(counts, key=lambda name: (not name.endswith("/"), name))
    ]
    if start > len(entries):
        return f"The folder has no entry {start}; it has {len(entries)}."
    shown = _fitting(entries[start - 1 :])
    end = start + len(shown) - 1
    more = f"\nFor more, call list_files with start {end + 1}." if end < len(entries) else ""
    return f"Entries {start} to {end} of {len(entries)}:\n{_names(shown, 'listing')}{more}"


async def _search(repository: Repository, text: str, folder: str) -> str:
    if not text.strip() or "\n" in text:
        raise _Refused("`text` must be one line, and not blank.")
    if masked(text) != text:
        # It would be an argument to git, which any user of the machine can read.
        raise _Refused("That text looks like a secret, and those are never searched for.")
    paths, folder = (await repository.tree()).paths, _from_root(folder)
    if folder in paths:
        _refuse_secret(folder)
    elif folder and not any(path.startswith(f"{folder}/") for path in paths):
        raise await _no_folder(folder, paths)
    matches = await repository.search(text, folder, _MOST_MATCHES)
    found = [path for path in dict.fromkeys(match.path for match in matches) if not looks_secret(path)]
    contents = await repository.read(found[:_MOST_MATCHED_FILES], _FILE_BYTES)
    shown = await asyncio.to_thread(_fitting, _matching_lines(text.lower(), contents), "…")
    cut = len(matches) >= _MOST_MATCHES or len(found) > _MOST_MATCHED_FILES or shown[-1:] == ["…"]
    more = "\nThe search stopped early. For more, search a narrower folder or for longer text." if cut else ""
    return (_names(shown, "matches") if shown else "No line that may be shown holds that text.") + more


def _matching_lines(words: str, contents: dict[str, bytes]) -> Iterator[str]:
    """Matched again after masking: one line cannot show that it is part of a key, nor may a guess be confirmed."""
    for path, data in sorted(contents.items()):
        if (file := file_text(data, _FILE_BYTES)) is None:
            continue
        hits = [(n, line, at) for n, line in enumerate(file.lines, 1) if (at := line.lower().find(words)) >= 0]
        for number, line, at in hits[:_MATCHES_PER_FILE]:
            start, end = max(at - _AROUND_MATCH, 0), at + len(words) + _AROUND_MATCH
            yield f"{path}:{number}: {'…' * (start > 0)}{line[start:end].strip()}{'…' * (end < len(line))}"
        if rest := [str(number) for number, _, _ in hits[_MATCHES_PER_FILE:]]:
            yield f"{path}: {len(rest)} more, on lines {shorten(', '.join(rest), 200)}"
        if not file.whole:
            yield f"{path}: matches past its first {limits.size(_FILE_BYTES)} are not shown"


async def _read_file(repository: Repository, path: str, start_line: int) -> str:
    paths, path, start = (await repository.tree()).paths, _from_root(path), max(start_line, 1)
    if path not in paths:
        if not path or any(other.startswith(f"{path}/") for other in paths):
            raise _Refused("That is a folder. Use list_files.")
        near = await asyncio.to_thread(_near, path, paths)
        raise _Refused("There is no such file.", [other for other in near if not looks_secret(other)])
    _refuse_secret(path)
    data = (await repository.read([path], _FILE_BYTES)).get(path)
    if data is None:
        raise _Refused("That is a symbolic link or a submodule, and these are not followed.")
    file = await asyncio.to_thread(file_text, data, _FILE_BYTES)
    if file is None:
        raise _Refused("That file is not text.")
    if not file.lines:
        return "The file is empty."
    total = f"{len(file.lines)}" + ("" if file.whole else f" (only the first {limits.size(_FILE_BYTES)} can be read)")
    if start > len(file.lines):
        raise _Refused(f"The last line is {total}.")
    shown = _fitting(file.lines[start - 1 :])
    end = start + len(shown) - 1
    cut = f"\nLine {end} is too long and was cut; search can show the rest." if shown[-1] != file.lines[end - 1] else ""
    more = f"\nFor more, call read_file with start_line {end + 1}." if end < len(file.lines) else ""
    body = as_data("\n".join(shown), "file")
    return f"Lines {start} to {end} of {total}:\n{body}{cut}{more}"


_TOOLS: dict[str, Callable[..., Awaitable[str]]] = {
    "list_files": _list_files,
    "search": _search,
    "read_file": _read_file,
}


def _refuse_secret(path: str) -> None:
    if looks_secret(path):
        raise _Refused("That file exists, but its name suggests that it holds secrets, so it is never read.")


def _from_root(path: str) -> str:
    path = posixpath.normpath(path.lstrip("/"))
    if path.partition("/")[0] == "..":
        raise _Refused("That path is outside the repository.")
    return "" if path == "." else path


def _fitting(lines: Iterable[str], if_cut: str = "") -> list[str]:
    """Whole lines, but for a first one that is too long by itself."""
    kept: list[str] = []
    room = OUTPUT_CHARACTERS
    for line in lines:
        if kept and len(line) >= room:
            return [*kept, if_cut] if if_cut else kept
        kept.append(line[:room])
        room -= len(line) + 1
    return kept


def _names(lines: Iterable[str], label: str) -> str:
    return as_data(sendable("\n".join(lines)), label)


async def _no_folder(folder: str, paths: Collection[str]) -> _Refused:
    def near() -> list[str]:
        deepest = {path.rpartition("/")[0] for path in paths}
        return _near(folder, {above for each in deepest for above in parents(f"{each}/") if above})

    return _Refused("There is no such folder.", await asyncio.to_thread(near))


def _near(wanted: str, paths: Collection[str]) -> list[str]:
    """Comparing is slow, so only namesakes and the paths that begin most like it are compared."""
    lower = wanted.lower()
    stem = posixpath.basename(lower).partition(".")[0]

    def distance(path: str) -> tuple[bool, int, str]:
        namesake = bool(stem) and path.lower().rpartition("/")[2].partition(".")[0] == stem
        return not namesake, -len(posixpath.commonprefix([lower, path.lower()])), path

    likely = sorted(map(distance, paths))[:_MOST_COMPARED]
    alike = difflib.get_close_matches(wanted, [path for _, _, path in likely], 3, 0.7)
    return list(dict.fromkeys(alike + [path for other, _, path in likely[:2] if not other]))
