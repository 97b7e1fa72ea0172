"""Files as people save them, read as text whose lines end in a line feed."""

import codecs
from dataclasses import dataclass
from pathlib import Path

import chardet

from planharden import limits
from planharden.errors import UnreadableError

# Python's name for each encoding that is read, and the name that people know it by.
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16-le": "UTF-16",
    "utf-16-be": "UTF-16",
    "utf-32-le": "UTF-32",
    "utf-32-be": "UTF-32",
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "iso8859-2": "ISO-8859-2",
    "cp1251": "Windows-1251",
    "koi8-r": "KOI8-R",
    "gb18030": "GB18030",
    "big5hkscs": "Big5",
    "cp932": "Shift JIS",
    "euc_jis_2004": "EUC-JP",
    "cp949": "EUC-KR",
}
# These codecs swallow the byte order mark, which a file that is written back must keep.
_MARKED = {"utf-8-sig": ["utf-8"], "utf-16": ["utf-16-le", "utf-16-be"], "utf-32": ["utf-32-le", "utf-32-be"]}
_MARK = "\ufeff"


@dataclass(frozen=True)
class SavedAs:
    encoding: str = "utf-8"
    mark: bytes = b""
    newline: str = "\n"

    @property
    def plain(self) -> bool:
        """GitHub writes a committed suggestion as UTF-8 with line feeds, whatever the file was."""
        return self.encoding == "utf-8" and self.newline == "\n"

    def notices(self, path: str) -> list[str]:
        """Names any encoding but UTF-8, since one stray byte makes a UTF-8 file pass for another."""
        if self.encoding == "utf-8":
            return []
        return [f"`{path}` was read as {_ENCODINGS[self.encoding]}. If its text looks wrong, save it as UTF-8."]


def read_file(path: Path, limit: int) -> bytes:
    """One byte past the limit at most, which is enough to refuse the file."""
    try:
        if path.is_dir():
            raise UnreadableError(f"{path} is a folder, not a file.")
        with path.open("rb") as file:
            return file.read(limit + 1)
    except FileNotFoundError:
        raise UnreadableError(f"{path} does not exist.") from None
    except OSError as error:
        raise UnreadableError(f"{path} cannot be read: {error.strerror}.") from None


def read_text(path: Path, limit: int) -> str:
    return decode(read_file(path, limit), str(path), limit)[0]


def decode(data: bytes, name: str, limit: int) -> tuple[str, SavedAs]:
    if len(data) > limit:
        raise too_large(name, limit)
    return _decode(data, name, limit)


def decode_start(data: bytes, limit: int) -> str | None:
    """Gives the text of the first `limit` bytes, or None if they are not text."""
    try:
        text, _ = _decode(data, "The file", limit)
    except UnreadableError:
        return None
    if len(data) <= limit:
        return text
    # Half a token would escape the mask.
    return text[: (text.rfind("\n") + 1) or (text.rfind(" ") + 1) or None]


def too_large(name: str, limit: int) -> UnreadableError:
    return UnreadableError(f"{name} is larger than the limit of {limits.size(limit)}.")


def _decode(data: bytes, name: str, limit: int) -> tuple[str, SavedAs]:
    """Decodes up to the limit, where a longer file may be cut in the middle of a character."""
    known = ["ascii", *_ENCODINGS, *_MARKED]
    encoding = chardet.detect(data, max_bytes=max(limit, 1), include_encodings=known, compat_names=False)["encoding"]
    if encoding is None:
        raise UnreadableError(f"{name} is a binary file, not text.")
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(data[:limit], final=len(data) <= limit)
    except UnicodeDecodeError:
        raise UnreadableError(f"{name} is not text in any one encoding. Save it as UTF-8.") from None
    mark = b""
    if encoding in _MARKED:
        encoding = next(each for each in _MARKED[encoding] if data.startswith(_MARK.encode(each)))
        mark = _MARK.encode(encoding)
    elif text.isascii() and len(text) == len(data[:limit]):
        # Plain ASCII is written back as UTF-8, whatever charset it may mention.
        encoding = "utf-8"
    newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"
    return text.replace(newline, "\n"), SavedAs(encoding, mark, newline)
