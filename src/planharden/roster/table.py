"""The matching table: table.yml, with a repository's own rows laid over it."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from planharden.config import yamlfile
from planharden.config.repository import Words

TABLE_PATH = ".github/planharden/roster.yml"
GENERIC = "generic"

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Keywords = Annotated[Words, Field(max_length=100)]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class TableRow(_Strict):
    stack: Name | None = None
    extensions: Keywords = ()
    technologies: Keywords = ()
    frameworks: Keywords = ()
    concepts: Keywords = ()
    minor: bool = False
    topics: Keywords = ()
    implementer: Name | None = None
    tester: Name | None = None
    reviewer: Name | None = None


class Specialist(_Strict):
    concepts: Keywords = ()
    topics: Keywords = ()
    fallback: Name | None = None


class Override(_Strict):
    lead: Name | None = None
    rows: dict[Name, TableRow] = Field(default={}, max_length=100)
    specialists: dict[Name, Specialist] = Field(default={}, max_length=20)


class Table(_Strict):
    lead: str
    rows: dict[str, TableRow]
    specialists: dict[str, Specialist]
    other_stacks: dict[str, TableRow]
    roles: dict[str, tuple[str, ...]]
    filler: tuple[str, ...]
    everyday: frozenset[str]
    particles: frozenset[str]
    unrelated: tuple[str, ...]

    def row_for(self, stack: str | None) -> str | None:
        """The row that is named after a stack, or else its last, which is the most general."""
        if stack is None or stack in self.rows:
            return stack
        return next((name for name, row in reversed(self.rows.items()) if row.stack == stack), None)


EntryT = TypeVar("EntryT", TableRow, Specialist)


@cache
def default_table() -> Table:
    return yamlfile.load(Table, (files("planharden.roster") / "table.yml").read_text("utf-8"), "table.yml")


def overridden_table(data: bytes) -> Table:
    """Raises ConfigError."""
    own, table = yamlfile.load(Override, yamlfile.text_of(data, TABLE_PATH), TABLE_PATH), default_table()
    # A new row that is named after a stack is for that stack, without saying so twice.
    rows = {
        name: row.model_copy(update={"stack": name}) if name in table.other_stacks and not row.stack else row
        for name, row in own.rows.items()
    }
    return table.model_copy(
        update={
            "lead": own.lead or table.lead,
            "rows": _laid_over(table.rows, rows),
            "specialists": _laid_over(table.specialists, own.specialists),
        }
    )


def _laid_over(defaults: Mapping[str, EntryT], own: Mapping[str, EntryT]) -> dict[str, EntryT]:
    """New entries go first, so that they win ties. A known one keeps its place and the keys that are not given."""
    merged = {name: entry for name, entry in own.items() if name not in defaults}
    for name, entry in defaults.items():
        given = own[name].model_dump(exclude_unset=True, exclude_none=True) if name in own else {}
        merged[name] = entry.model_copy(update=given)
    return merged
