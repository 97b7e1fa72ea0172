"""Picks a step's row: by file extension or framework, then by concept, then the primary stack, then generic."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from planharden.panel.stacks import Stack
from planharden.roster.steps import RosterStep
from planharden.roster.table import GENERIC, Table, TableRow

MatchKind = Literal["extension", "framework", "concept", "primary-stack", "generic"]


@dataclass(frozen=True)
class RowMatch:
    # None where the step points at a stack that has no row.
    row: str | None
    family: str | None
    signal: MatchKind


class Matcher:
    def __init__(self, table: Table, stacks: Sequence[Stack], technologies: frozenset[str]) -> None:
        self._table = table
        self._stacks = stacks
        # Each row under its name, then the stacks with no built-in row, under the name of any that was added.
        self._rows: list[tuple[str | None, TableRow]] = [*table.rows.items()]
        for stack, row in table.other_stacks.items():
            self._rows.append((table.row_for(stack), row.model_copy(update={"stack": stack})))
        self._endings = [_endings(row, technologies) for _, row in self._rows]

    def pick(self, step: RosterStep) -> RowMatch:
        rows = [row for _, row in self._rows]
        named = [index for index, row in enumerate(rows) if any(map(step.wording.names, row.frameworks))]
        by_file = self._by_files(step.changed or step.mentioned, minor=False)
        if by_file is not None:
            # A framework narrows the stack that the files point at, and never overrules it.
            stack = rows[by_file].stack
            narrower = next((index for index in named if index < by_file and rows[index].stack == stack), None)
            if stack and narrower is not None:
                return self._picked(narrower, "framework", step)
            return self._picked(by_file, "extension", step)
        by_minor_file = self._by_files(step.changed, minor=True)
        # A step that changes only documents may well speak of frameworks and migrations.
        if by_minor_file is not None and all(self._fits(by_minor_file, path) for path in step.changed):
            return self._picked(by_minor_file, "extension", step)
        if named:
            present = {stack.family for stack in self._stacks}
            return self._picked(min(named, key=lambda index: rows[index].stack not in present), "framework", step)
        for wording in (step.heading, step.wording):
            for index, row in enumerate(rows):
                if any(map(wording.speaks_of, row.concepts)):
                    return self._picked(index, "concept", step)
        if home := self.home(step, None):
            return RowMatch(self._table.row_for(home.family), home.family, "primary-stack")
        return RowMatch(GENERIC, None, "generic")

    def home(self, step: RosterStep, family: str | None) -> Stack | None:
        """Of a family's stacks, or of all, the innermost that holds one of the step's files; or else the primary."""
        stacks = [stack for stack in self._stacks if family in (None, stack.family)]
        paths = step.changed or step.mentioned
        holding = [stack for stack in stacks if any(path.startswith(f"{stack.folder}/") for path in paths)]
        return max(holding, key=lambda stack: len(stack.folder), default=stacks[0] if stacks else None)

    def _picked(self, index: int, signal: MatchKind, step: RosterStep) -> RowMatch:
        name, row = self._rows[index]
        home = self.home(step, None)
        return RowMatch(name, row.stack or (home.family if home else None), signal)

    def _by_files(self, paths: Sequence[str], minor: bool) -> int | None:
        """The row that fits the most files."""
        votes = {
            index: sum(self._fits(index, path) for path in paths)
            for index, (_, row) in enumerate(self._rows)
            if row.minor == minor
        }
        return max((index for index in votes if votes[index]), key=votes.__getitem__, default=None)

    def _fits(self, index: int, path: str) -> bool:
        return f"/{path.lower()}".endswith(self._endings[index])


def _endings(row: TableRow, technologies: frozenset[str]) -> tuple[str, ...]:
    if row.technologies and technologies.isdisjoint(name.lower() for name in row.technologies):
        return ()
    given = [extension.lower().removeprefix("*") for extension in row.extensions if extension.strip("*")]
    # Without a leading dot it is a file's whole name, or an extension whose dot was left off.
    return tuple(end for each in given for end in ([each] if each.startswith(".") else [f"/{each}", f".{each}"]))
