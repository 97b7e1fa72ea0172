"""The tools that list, find and read files."""

import asyncio
from collections import Counter

from planharden import limits
from planharden.config.wildcards import pattern_of
from planharden.panel.prompts import as_data
from planharden.panel.repository_view.file_kinds import code_first
from planharden.review.tools.sight import READ_BYTES, Refused, Sight, as_listing, fitting
from planharden.text.file_text import file_text
from planharden.text.strings import counted

_MOST_FOUND = 60


async def folder_entries(sight: Sight, folder: str, start: int) -> str:
    folder, start = sight.place(folder), max(start, 1)
    if folder in sight.paths:
        raise Refused("That is a file, not a folder.")
    prefix = f"{folder}/" if folder else ""
    counts = Counter("".join(p[len(prefix) :].partition("/")[:2]) for p in sight.paths if p.startswith(prefix))
    if folder and not counts:
        raise await sight.no_folder(folder)
    entries = [
        f"{name} ({counted(counts[name], 'file')})" if name.endswith("/") else name
        for name in sorted(counts, key=lambda name: (not name.endswith("/"), name))
    ]
    if start > len(entries):
        return f"The folder has no entry {start}; it has {len(entries)}."
    shown = fitting(entries[start - 1 :], sight.room)
    end = start + len(shown) - 1
    more = f"\nFor more, call list_files with start {end + 1}." if end < len(entries) else ""
    return f"Entries {start} to {end} of {len(entries)}:\n{as_listing(shown, 'listing')}{more}"


async def files_named(sight: Sight, name: str) -> str:
    name = name.strip().removeprefix("./").lower()
    if not name.strip("/"):
        raise Refused("`name` must not be blank.")
    try:
        pattern = pattern_of(f"**/{name}")
    except ValueError as error:
        raise Refused(f"That is no pattern: {error}.") from None

    def matches(path: str) -> bool:
        return name in path.lower() or bool(pattern and any(pattern.covers(path.lower())))

    found = await asyncio.to_thread(lambda: code_first(sorted(filter(matches, sight.paths))))
    if not found:
        return f"No path in sight matches. Out of sight: {sight.out_of_sight}."
    shown = fitting(found[:_MOST_FOUND], sight.room)
    more = f"\n{len(found) - len(shown)} more match." if len(found) > len(shown) else ""
    return as_listing(shown, "paths") + more


async def file_lines(sight: Sight, path: str, start_line: int, end_line: int) -> str:
    path, start = sight.place(path), max(start_line, 1)
    if path not in sight.paths:
        raise Refused("That is a folder. Use list_files.") if sight.is_folder(path) else await sight.no_file(path)
    data = (await sight.repository.read([path], READ_BYTES)).get(path)
    file = None if data is None else await asyncio.to_thread(file_text, data, READ_BYTES)
    if file is None:
        raise Refused("That file exists, but it is not text.")
    if not file.lines:
        return "The file is empty."
    total = f"{len(file.lines)}" + ("" if file.whole else f" (only the first {limits.size(READ_BYTES)} can be read)")
    if start > len(file.lines):
        raise Refused(f"The last line is {total}.")
    wanted = file.lines[start - 1 : end_line if end_line >= start else None]
    shown = fitting(wanted, sight.room)
    end = start + len(shown) - 1
    cut = f"\nLine {end} is too long and was cut; search can show the rest." if shown[-1] != file.lines[end - 1] else ""
    more = f"\nNo room for more; call read_file with start_line {end + 1}." if len(shown) < len(wanted) else ""
    body = as_data("\n".join(shown), "file")
    return f"Lines {start} to {end} of {total}:\n{body}{cut}{more}"
