"""The read-only tools that reviewers are given, and how much each reviewer may use them."""

from planharden.model.toolbox import Allowance
from planharden.ports.model import Tool

# With their answers and the editor's, the lead's turns and the critics' after it make seven in a row.
FOR_THE_LEAD = Allowance(turns=3, uses=16, characters=72_000)
AFTER_THE_LEAD = Allowance(turns=1, uses=8, characters=12_000)
WITHOUT_A_LEAD = Allowance(turns=4, uses=16, characters=72_000)
FOR_AN_ANSWER = Allowance(turns=3, uses=8, characters=36_000)

_FOLDER = ("string", "The folder or file to look in. An empty string is the whole repository.")


def _tool(name: str, description: str, /, **fields: tuple[str, str]) -> Tool:
    return Tool(name, description, {key: {"type": kind, "description": said} for key, (kind, said) in fields.items()})


REPOSITORY_TOOLS: tuple[Tool, ...] = (
    _tool(
        "find_name",
        "Shows where a function, type, variable or column is defined, with its body, and the lines that use it, "
        "each with the function that it is in.",
        name=("string", "One identifier, in its exact letter case."),
        folder=_FOLDER,
    ),
    _tool(
        "search",
        "Finds the lines that match, in any letter case. Code comes first, then tests, then documents.",
        text=("string", "Literal text or a regular expression (RE2), on one line."),
        folder=_FOLDER,
    ),
    _tool(
        "read_file",
        "Reads a range of lines of a text file. Files that the plan has yet to create are not there.",
        path=("string", "The path from the repository's root."),
        start_line=("integer", "The first line to show. Lines count from 1."),
        end_line=("integer", "The last line to show, or 0 for as many as fit."),
    ),
    _tool(
        "find_files",
        "Finds files by their path.",
        name=("string", "A part of the path, or a pattern as in .gitignore, such as `src/**/*_test.go`."),
    ),
    _tool(
        "list_files",
        "Lists the files and folders directly in one folder, with each folder's number of files.",
        folder=("string", "The path from the repository's root. An empty string is the root."),
        start=("integer", "The first entry to show. Use 1 unless an earlier result gave another number."),
    ),
)
