"""What may be searched for, and where: the same for a commit and a working tree."""

import re

from planharden.limits import MIB
from planharden.ports.repository import RepositoryError

WORDS_CHARACTERS = 1000
LINE_CHARACTERS = 500
PATH_CHARACTERS = 4096
# A file is searched in memory, and one this large is data rather than code.
SEARCHED_FILE_BYTES = 8 * MIB
UNSENDABLE = re.compile("[\0\ud800-\udfff]")


def is_searchable(words: str) -> bool:
    if len(words) > WORDS_CHARACTERS:
        raise RepositoryError(f"the text to search for is over {WORDS_CHARACTERS} characters")
    # No line holds a line break, and git would read one as "or".
    return bool(words) and "\n" not in words and not UNSENDABLE.search(words)


def inside(path: str) -> str | None:
    """The path as a tree spells it, empty for the top, or None if it cannot name anything in the repository."""
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts or len(path) > PATH_CHARACTERS or UNSENDABLE.search(path):
        return None
    return "/".join(parts)


def shown(line: str) -> str:
    line = line.removesuffix("\r")
    return line if len(line) <= LINE_CHARACTERS else line[:LINE_CHARACTERS] + "…"
