"""What every critic is shown of the repository, within one budget."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from planharden import limits
from planharden.model.toolbox import even_share
from planharden.panel.prompts import render_prompt
from planharden.panel.repository_view.excerpts import excerpt
from planharden.panel.repository_view.file_kinds import code_first, kind_of
from planharden.panel.repository_view.folder_map import repository_map
from planharden.panel.repository_view.similar_files import Neighbours
from planharden.plan.types import Action
from planharden.ports.repository import Tree
from planharden.text.file_text import file_text, sendable
from planharden.text.secret_files import looks_secret
from planharden.text.strings import counted

CONTEXT_CHARACTERS = 22_000
FILE_BYTES = 256 * limits.KIB
_FRAME_CHARACTERS = 1_000
_LIST_CHARACTERS = 2_000
_SIBLINGS_CHARACTERS = 5_000
_TAG_CHARACTERS = 52
# The least that is worth showing of one file, and the most.
_NAMED_ROOM = (1_200, 6_000)
_SIBLING_ROOM = (900, 2_000)
_MOST_READ = 24
_MOST_CREATED = 20
_ACTIONS: dict[Action, str] = {
    "modify": "the plan modifies it",
    "create": "the plan creates it, and it exists at this revision",
    "delete": "the plan deletes it",
    "mention": "the plan mentions it",
}


@dataclass(frozen=True)
class Wanted:
    """An existing file. A sibling has no action."""

    path: str
    action: Action | None = None
    cited: tuple[int, ...] = ()


@dataclass(frozen=True)
class ChosenFiles:
    map: str
    named: list[Wanted]
    # For each file that the plan creates; None past the limit.
    siblings: dict[str, list[str] | None]
    withheld: list[str]

    @property
    def sibling_paths(self) -> list[str]:
        """Pairs before thirds, as one sibling alone shows no pattern."""
        found = [paths for paths in self.siblings.values() if paths]
        return list(dict.fromkeys(path for part in (slice(2), slice(2, None)) for each in found for path in each[part]))

    @property
    def to_read(self) -> list[str]:
        return list(dict.fromkeys([file.path for file in self.named[:_MOST_READ]] + self.sibling_paths[:_MOST_READ]))


def select(tree: Tree, named: Sequence[Wanted], created: Sequence[str], own: Collection[str]) -> ChosenFiles:
    """`own` holds the plan's own files, which the prompt has already."""
    files = tree.paths.difference(tree.symlinks, tree.submodules, own)
    ordered = sorted(
        (file for file in named if file.path in files),
        key=lambda file: (kind_of(file.path) != "code", list(_ACTIONS).index(file.action or "mention"), not file.cited),
    )
    shown = [file for file in ordered if not looks_secret(file.path)]
    created = code_first(created)
    neighbours = Neighbours(files if created else ())
    return ChosenFiles(
        map=repository_map(tree.paths.difference(own), [*created, *(file.path for file in shown)]),
        named=shown,
        siblings={path: neighbours.siblings(path) if at < _MOST_CREATED else None for at, path in enumerate(created)},
        withheld=[file.path for file in ordered if looks_secret(file.path)],
    )


def context_prompt(selection: ChosenFiles, contents: Mapping[str, bytes], names: Collection[str]) -> str:
    pairs = _list([f"{path}: {_siblings(found)}" for path, found in selection.siblings.items()])
    room = CONTEXT_CHARACTERS - _FRAME_CHARACTERS - _LIST_CHARACTERS - len(selection.map) - len(pairs)
    reserved = min(_SIBLINGS_CHARACTERS, len(selection.sibling_paths) * _SIBLING_ROOM[1])
    changed = [file.path for file in selection.named if file.action != "mention"] + list(selection.siblings)
    # The heads of tests and manual pages tell little, so they are shown only for a plan that changes nothing else.
    only_code = any(kind_of(path) == "code" for path in changed)

    def telling(files: Sequence[Wanted]) -> list[Wanted]:
        return [file for file in files if file.cited or not only_code or kind_of(file.path) == "code"]

    named = _blocks(telling(selection.named), contents, names, room - reserved, _NAMED_ROOM)
    room -= sum(len(block) + _TAG_CHARACTERS for block in named.values())
    unseen = [Wanted(path) for path in selection.sibling_paths if path not in named]
    siblings = _blocks(telling(unseen), contents, (), room, _SIBLING_ROOM)
    wanted = dict.fromkeys(file.path for file in selection.named + unseen)
    left_out = [path for path in wanted if path not in named and path not in siblings]
    return render_prompt(
        "context",
        map=sendable(selection.map),
        named=list(named.values()),
        pairs=pairs,
        siblings=list(siblings.values()),
        left_out=_list(left_out + [f"{path} (may hold secrets, and cannot be read)" for path in selection.withheld]),
    )


def _blocks(
    files: Sequence[Wanted], contents: Mapping[str, bytes], names: Collection[str], room: int, bounds: tuple[int, int]
) -> dict[str, str]:
    """Room is shared evenly, and what short files do not need goes to the others."""
    least, most = bounds
    files = [file for file in files if file.path in contents]
    blocks: dict[str, str] = {}
    for index, file in enumerate(files):
        if room < least:
            break
        if (text := file_text(contents[file.path], FILE_BYTES)) is None:
            continue
        length = ("" if text.whole else "over ") + counted(len(text.lines), "line")
        heading = sendable(f"File: {file.path} ({length}{f'; {_ACTIONS[file.action]}' if file.action else ''})")
        needs = [len(contents[later.path]) + 3 * _TAG_CHARACTERS for later in files[index + 1 :]]
        share = min(max(even_share(room, [room, *needs]), least), most)
        body = excerpt(text.lines, share - len(heading) - _TAG_CHARACTERS, file.cited, names)
        blocks[file.path] = f"{heading}\n{body}"
        room -= len(blocks[file.path]) + _TAG_CHARACTERS
    return blocks


def _siblings(found: list[str] | None) -> str:
    return "not looked up" if found is None else ", ".join(found) or "none found"


def _list(lines: Sequence[str]) -> str:
    room = _LIST_CHARACTERS
    for index, line in enumerate(lines):
        room -= len(line) + 1
        if room < 0:
            lines = [*lines[:index], f"and {len(lines) - index:,} more"]
            break
    return sendable("\n".join(lines))
