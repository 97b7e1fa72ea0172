"""Files as people save them, read as text whose lines end in a line feed."""

import codecs
import re
from dataclasses import dataclass
from pathlib import Path

from planharden import limits
from planharden.errors import UnreadableError

_BINARY = re.compile(r"[\x00-\x06]")
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


@dataclass(frozen=True)
class SavedAs:
    encoding: str = "utf-8"
    mark: bytes = b""
    newline: str = "\n"

    @property
    def plain(self) -> bool:
        """GitHub writes a committed suggestion as UTF-8 with line feeds, whatever the file was."""
        return self.encoding == "utf-8" and self.newline == "\n"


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
    mark, encoding = next(((m, e) for m, e in _MARKS if data.startswith(m)), (b"", _unmarked_encoding(data)))
    try:
        text = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError:
        raise _other_encoding(name) from None
    if _BINARY.search(text):
        raise UnreadableError(f"{name} is a binary file, not text.")
    if encoding == "cp1252" and _is_another_script(data):
        raise _other_encoding(name)
    newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"
    return text.replace(newline, "\n"), SavedAs(encoding, mark, newline)


def too_large(name: str, limit: int) -> UnreadableError:
    return UnreadableError(f"{name} is larger than the limit of {limits.size(limit)}.")


def _other_encoding(name: str) -> UnreadableError:
    return UnreadableError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")


def _is_another_script(data: bytes) -> bool:
    """GBK, EUC-KR or Windows-1251 would decode, to nonsense. Western accents stand alone or in pairs, not in runs."""
    runs = _HIGH_BYTES.findall(data)
    return 2 * sum(len(run) for run in runs if len(set(run)) > 3) > sum(map(len, runs))


def _unmarked_encoding(data: bytes) -> str:
    # Mostly-ASCII text in UTF-16 has a zero in every other byte, and next to none in the rest.
    even, odd = data[:2000:2].count(0), data[1:2000:2].count(0)
    if len(data) % 2 == 0 and max(even, odd) > len(data[:2000]) / 8 and min(even, odd) * 10 < max(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"
