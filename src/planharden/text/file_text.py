"""A repository's text as a model may see it."""

import codecs
from dataclasses import dataclass

from planharden.errors import UnreadableError
from planharden.text.decode import decode
from planharden.text.masking import masked
from planharden.text.strings import split_lines


@dataclass(frozen=True)
class FileText:
    lines: list[str]
    # False if the file goes on past the bytes that were read.
    whole: bool


def file_text(data: bytes, limit: int) -> FileText | None:
    """None if it is not text. It is masked before any excerpt is taken, as a key spans many lines."""
    whole = len(data) <= limit
    if not whole:
        data = data[:limit]
        # Half a character would pass for another encoding, and half a token would escape the mask.
        if not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            data = data[: (data.rfind(b"\n") + 1) or (data.rfind(b" ") + 1) or limit]
    try:
        text, _ = decode(data, "The file", limit)
    except UnreadableError:
        return None
    return FileText(split_lines(masked(text)) if text else [], whole)


def sendable(text: str) -> str:
    """For names, which may hold a token, or a lone surrogate that JSON cannot carry."""
    return masked(text.encode(errors="replace").decode())
