"""The files that a plan names, and what it says is to happen to each."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planharden.plan.outline import file_actions
from planharden.plan.outline.file_actions import CREATE, LISTED, MENTION, FileIntent
from planharden.plan.outline.paths import Spot, spot_paths, tree_entries, unstruck
from planharden.plan.types import Block, FileRef

# How many characters on either side of a path can bear on it.
_REACH = 160
_DIGIT = re.compile(r"\d")


class Naming(NamedTuple):
    file: FileRef
    # Whether the wording takes for granted that the file exists.
    firm: bool


def find_files(blocks: Sequence[Block]) -> tuple[FileRef, ...]:
    """In document order; a file that is named twice appears twice."""
    return tuple(naming.file for naming in find_namings(blocks))


def find_namings(blocks: Sequence[Block]) -> Iterator[Naming]:
    labels = _Labels()
    table, columns = -1, list[FileIntent | None]()
    for index, block in enumerate(blocks, 1):
        text = block.text if block.kind == "code" else unstruck(block.text)
        inherited = labels.enter(block, text)
        if block.kind == "code":
            yield from _in_tree(block, inherited)
        elif block.kind == "heading":
            below = "".join(each.text for each in blocks[index : index + 1])
            yield from _in_text(text, block.start_line, _softened(inherited, [below]))
        elif block.kind != "row":
            yield from _in_text(text, block.start_line, inherited)
        else:
            cells = text.split(" | ")
            if block.group != table:
                table, columns = block.group, [file_actions.label_intent(cell) for cell in cells]
            yield from _in_row(cells, block.start_line, columns, inherited)


class _Labels:
    """The heading, introducing line and parent items that a block stands under. The nearest one decides."""

    def __init__(self) -> None:
        self._headings: list[tuple[int, FileIntent | None]] = []
        self._lines: list[tuple[int, FileIntent | None]] = []

    def enter(self, block: Block, text: str) -> FileIntent | None:
        if block.kind == "heading":
            self._lines.clear()
            stack, depth = self._headings, block.level
        else:
            # A paragraph introduces the lists, tables and fences at its own level.
            stack, depth = self._lines, 2 * block.level + {"item": -1, "paragraph": 0}.get(block.kind, 1)
        while stack and stack[-1][0] >= depth:
            stack.pop()
        above = self._lines or self._headings
        inherited = above[-1][1] if above else None
        if block.kind not in ("code", "row"):
            stack.append((depth, file_actions.label_intent(text.rstrip().rpartition("\n")[2])))
        return inherited


def _softened(intent: FileIntent | None, remarks: list[str]) -> FileIntent | None:
    """Plans list new files under "Files to modify" too, and say so only in each one's description."""
    return (
        intent._replace(firm=False) if intent and intent.firm and any(map(file_actions.may_be_new, remarks)) else intent
    )


def _in_tree(block: Block, inherited: FileIntent | None) -> Iterator[Naming]:
    for offset, path, remark in tree_entries(block.text):
        intent = file_actions.marked_intent(remark[:_REACH]) or (CREATE if inherited == CREATE else MENTION)
        # A drawing may leave out folders, so its paths are never firm.
        yield Naming(FileRef(path, intent.action, block.start_line + offset), False)


def _in_row(
    cells: list[str], line: int, columns: list[FileIntent | None], inherited: FileIntent | None
) -> Iterator[Naming]:
    stated = next(filter(None, (file_actions.label_intent(cell) for cell in cells if not _DIGIT.search(cell))), None)
    # A column of files alone says nothing; beside a column of changes, it lists the files to work on.
    fallback = inherited or (LISTED if columns.count(LISTED) > 1 or any(c and c.firm for c in columns) else None)
    fallback, first = _softened(fallback, cells[1:]), True
    for index, cell in enumerate(cells):
        column = columns[index] if index < len(columns) else None
        intent = column if column != LISTED else None
        namings = list(_in_text(cell, line, ((stated or intent or fallback) if first else intent)))
        first = first and not namings
        yield from namings


def _in_text(text: str, line: int, inherited: FileIntent | None) -> Iterator[Naming]:
    spots = list(spot_paths(text, doubtful=True))
    if any(spot.doubtful for spot in spots):
        spots = list(_files_among(spots, text, inherited))
    return _named(spots, text, line, inherited)


def _files_among(spots: list[Spot], text: str, inherited: FileIntent | None) -> Iterator[Spot]:
    """A path with no ending is a file where a label lists it, or where it is acted on in a folder such as bin/."""
    before = text[: spots[0].start][-_REACH:]
    labelled = file_actions.is_labelled(before)
    listed = labelled or file_actions.is_bare(before)
    for index, (spot, naming) in enumerate(zip(spots, _named(spots, text, 0, inherited), strict=True)):
        listed = listed and (not index or file_actions.is_join(text[spots[index - 1].end : spot.start][:_REACH]))
        action = naming.file.action
        stated = listed and (labelled or inherited not in (None, LISTED) or spot.path.count("/") > 1)
        if not spot.doubtful or (action != "mention" and (stated or spot.in_usual_folder)):
            yield spot


def _named(spots: list[Spot], text: str, line: int, inherited: FileIntent | None) -> Iterator[Naming]:
    previous, done = MENTION, 0
    for index, spot in enumerate(spots):
        limit = spots[index + 1].start if index + 1 < len(spots) else len(text)
        start = max(spots[index - 1].end if index else 0, spot.start - _REACH)
        before, after = text[start : spot.start], text[spot.end : min(limit, spot.end + _REACH)]
        if previous.moves and previous.action != "delete" and file_actions.is_destination(before):
            intent = CREATE
        elif index and file_actions.is_onward(before) and (previous.action != "mention" or previous.moves):
            intent = CREATE if previous.moves or previous == CREATE or not before.strip().isalpha() else MENTION
        elif index and file_actions.is_join(before):
            intent = previous
        else:
            leading = inherited if not index and file_actions.is_bare(before) else None
            # After another path, the clause may have begun before it: "do not touch a.py or delete b.py".
            intent = file_actions.worded_intent(f"x {before}" if index else before, after) or leading or MENTION
            if intent == LISTED and leading:
                intent = leading
        previous = intent
        marked = file_actions.marked_intent(after)
        if marked and not (intent == CREATE and marked.action == "modify"):
            intent = marked
        if spot.cited_line and intent.action == "delete":
            intent = FileIntent("modify", intent.firm)
        line += text.count("\n", done, spot.start)
        done = spot.start
        described_as_new = intent is inherited and file_actions.may_be_new(after)
        # In a sentence, `src/lib/dates` may be how a module is imported.
        in_passing = spot.doubtful and intent is not inherited and not file_actions.is_labelled(before)
        firm = intent.firm and not (file_actions.is_hedged(after) or described_as_new or in_passing)
        yield Naming(FileRef(spot.path, intent.action, line, spot.cited_line), firm)
