"""Checks a tool call, and hands it to its tool."""

from collections.abc import Awaitable, Callable
from typing import Any

from planharden.checks.paths.files import RepoFiles
from planharden.panel.tools import REPOSITORY_TOOLS
from planharden.ports.repository import Repository, RepositoryError
from planharden.review.tools.files import file_lines, files_named, folder_entries
from planharden.review.tools.search import find_name, search
from planharden.review.tools.sight import Refused, Sight

_ARGUMENT_CHARACTERS = 1_000
# What our own words and the data tags take of an output's room.
_FRAME_CHARACTERS = 200
_EMPTY: dict[str, str | int] = {"string": "", "integer": 0}
_FIELDS = {tool.name: tool.parameters for tool in REPOSITORY_TOOLS}
_TOOLS: dict[str, Callable[..., Awaitable[str]]] = {
    "find_name": find_name,
    "search": search,
    "read_file": file_lines,
    "find_files": files_named,
    "list_files": folder_entries,
}


async def use_tool(
    repository: Repository, files: RepoFiles, name: str, arguments: dict[str, Any], room: int
) -> tuple[str, bool]:
    """The result's text, and whether it is an error. Only our own words stand outside the data tags."""
    try:
        values = _checked(name, arguments)
        return await _TOOLS[name](Sight(repository, files, room - _FRAME_CHARACTERS), **values), False
    except Refused as refusal:
        return str(refusal), True
    except RepositoryError as error:
        return f"The repository could not be read: {str(error).rstrip('.')}.", True


def _checked(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """A field that is left out counts as empty, as a refusal would cost one of a few turns."""
    if name not in _FIELDS:
        raise Refused(f"There is no such tool. The repository's tools are {', '.join(_FIELDS)}.")
    values = {}
    for field, schema in _FIELDS[name].items():
        empty = _EMPTY[schema["type"]]
        values[field] = value = arguments.get(field, empty) if isinstance(arguments, dict) else None
        if type(value) is not type(empty):
            raise Refused(f"{name} needs `{field}`, of type {schema['type']}.")
        if isinstance(value, str) and len(value) > _ARGUMENT_CHARACTERS:
            raise Refused(f"`{field}` is over {_ARGUMENT_CHARACTERS:,} characters.")
    return values
