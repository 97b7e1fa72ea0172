"""Chooses, by a file's name, how its markup is rewritten as Markdown. Every line stays where it was."""

import re

from planharden.plan.formats.asciidoc import from_asciidoc
from planharden.plan.formats.mdx import from_mdx
from planharden.plan.formats.restructured_text import from_restructured_text

_REWRITERS = {"mdx": from_mdx, "adoc": from_asciidoc, "asciidoc": from_asciidoc, "rst": from_restructured_text}
_TABLE = re.compile(r"\s*(?:[|,:]={3,}|\+[-=]{2,}\+[-=+]*|={2,}(?: +={2,})+|\.\. (?:list-|csv-)?table::.*)\s*")
_INCLUDE = re.compile(r"include::([^\[\s]+)\[|\s*\.\. include:: *(\S+)|import \w+ from ['\"]([^'\"]+\.mdx?)['\"]")
_MOST_NAMED = 10


def translated(path: str, lines: list[str]) -> tuple[list[str], tuple[str, ...]]:
    """The lines as Markdown, and notes on what that does not carry over."""
    rewrite = _REWRITERS.get(path.lower().rpartition(".")[2])
    if rewrite is None:
        return lines, ()
    notes = []
    if rewrite is not from_mdx and any(map(_TABLE.fullmatch, lines)):
        notes.append(f"Only the text of the tables in `{path}` was reviewed: their rows are not read as steps.")
    if included := [f"`{match[match.lastindex or 0]}`" for match in map(_INCLUDE.match, lines) if match]:
        more = f" and {len(included) - _MOST_NAMED} more" if len(included) > _MOST_NAMED else ""
        notes.append(f"Not read, though `{path}` includes them: {', '.join(included[:_MOST_NAMED])}{more}.")
    return rewrite(lines), tuple(notes)
