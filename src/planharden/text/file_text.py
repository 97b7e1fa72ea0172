"""A repository's text as a model may see it."""

from dataclasses import dataclass

from planharden.text.decode import decode_start
from planharden.text.masking import masked
from planharden.text.strings import split_lines


@dataclass(frozen=True)
class FileText:
    lines: list[str]
    # False if the file goes on past the bytes that were read.
    whole: bool


def file_text(data: bytes, limit: int) -> FileText | None:
    """None if it is not text. It is masked before any excerpt is taken, as a key spans many lines."""
    if (text := decode_start(data, limit)) is None:
        return None
    return FileText(split_lines(masked(text)) if text else [], len(data) <= limit)


def sendable(text: str) -> str:
    """For names, which may hold a token, or a lone surrogate that JSON cannot carry."""
    return masked(text.encode(errors="replace").decode())
