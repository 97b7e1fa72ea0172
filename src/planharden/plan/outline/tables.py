"""Labels that stand in a table: `| Goal | ... |` as a row, or Goal at the head of a column."""

from collections.abc import Iterator
from itertools import groupby

from planharden.plan.outline.sections import Label, Section
from planharden.plan.outline.vocabulary import normal, role_of, without_markup
from planharden.plan.types import Block

_LONGEST_NAME = 40
# With fewer, the cell beside "Goal" in a table's first row is the head of another column.
_FEWEST_BYTES = 24


def table_labels(section: Section) -> Iterator[Label]:
    for _, grouped in groupby((b for b in section.blocks if b.kind == "row"), key=lambda block: block.group):
        rows = list(grouped)
        head = [without_markup(cell).strip(" :：") for cell in rows[0].text.split(" | ")]
        if len(head) == 2:
            yield from _in_rows(rows)
        if all(len(name.encode()) < _FEWEST_BYTES for name in head):
            yield from _in_columns(head, rows[1:])


def _in_rows(rows: list[Block]) -> Iterator[Label]:
    for row in rows:
        name, _, value = row.text.partition(" | ")
        is_head = row is rows[0] and len(value.encode()) < _FEWEST_BYTES and not value.endswith((".", "。"))
        if len(name) <= _LONGEST_NAME and not is_head and role_of(name, exact=True):
            yield Label(without_markup(name).strip(" :："), without_markup(value), row.start_line, row.end_line)


def _in_columns(head: list[str], rows: list[Block]) -> Iterator[Label]:
    """A column of goals with several rows gives those of the rows, and not the plan's."""
    for index, name in enumerate(head if rows else []):
        role = role_of(name, exact=True)
        excludes = len(head) <= 2 and (role == "exclusions" or normal(name) == "out")
        if excludes or (role == "goal" and len(rows) == 1):
            cells = [cell for row in rows for cell in row.text.split(" | ")[index : index + 1]]
            yield Label(name, without_markup(" ".join(cells)), rows[0].start_line, rows[-1].end_line)
