"""The read-only tools that critics are given."""

from planharden.ports.model import Tool


def _tool(name: str, description: str, **fields: tuple[str, str]) -> Tool:
    return Tool(name, description, {key: {"type": kind, "description": said} for key, (kind, said) in fields.items()})


REPOSITORY_TOOLS: tuple[Tool, ...] = (
    _tool(
        "list_files",
        "Lists the files and folders directly in one folder of the repository, with each folder's number of files.",
        folder=("string", "The path from the repository's root. An empty string is the root."),
        start=("integer", "The first entry to show. Use 1 unless an earlier result gave another number."),
    ),
    _tool(
        "search",
        "Finds lines in the repository that hold a piece of text, in any letter case, as path:line: text. "
        "It does not search file names, binary files or files that may hold secrets.",
        text=("string", "Literal text on one line, such as a function's name. It is not a regular expression."),
        folder=("string", "The folder or file to search in. An empty string is the whole repository."),
    ),
    _tool(
        "read_file",
        "Reads about 6,000 characters of a text file in the repository. Files that the plan has yet to create "
        "are not there, and files that may hold secrets are refused.",
        path=("string", "The path from the repository's root."),
        start_line=("integer", "The first line to show. Lines count from 1."),
    ),
)
