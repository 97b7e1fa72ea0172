"""What may be searched for, and where: the same for a commit and a working tree."""

import re

from planharden.limits import MIB
from planharden.ports.repository import RepositoryError

PATTERN_CHARACTERS = 4000
PATH_CHARACTERS = 4096
# A file is searched in memory, and one this large is data rather than code.
SEARCHED_FILE_BYTES = 8 * MIB
# As in git, a file with a NUL this early is binary.
SNIFFED_BYTES = 8000
UNSENDABLE = re.compile("[\0\ud800-\udfff]")


def is_searchable(pattern: str) -> bool:
    if len(pattern) > PATTERN_CHARACTERS:
        raise RepositoryError(f"the text to search for is over {PATTERN_CHARACTERS} characters")
    # No line holds a line break, and git would read one as "or".
    return bool(pattern) and "\n" not in pattern and not UNSENDABLE.search(pattern)


def is_text(content: bytes) -> bool:
    return b"\0" not in content[:SNIFFED_BYTES]


def inside(path: str) -> str | None:
    """The path as a tree spells it, empty for the top, or None if it cannot name anything in the repository."""
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts or len(path) > PATH_CHARACTERS or UNSENDABLE.search(path):
        return None
    return "/".join(parts)
