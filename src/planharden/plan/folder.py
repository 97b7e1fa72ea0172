"""Puts together the plan in a folder, wherever its files were read from, and names what it leaves out."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from planharden import limits
from planharden.errors import UnreadableError
from planharden.plan.multi_file import folder_of, is_bookkeeping, is_main, is_prose, part_name, parts_among
from planharden.plan.subject import Document, Subject, as_one_plan, of_files, read_document
from planharden.text.masking import masked
from planharden.text.secret_files import looks_secret

_MOST_NAMED = 50
_NO_PART = "not among the files that such a plan consists of"
_SECRET = "may hold secrets"
_TOO_MANY = f"past the limit of {limits.FILES_PER_PLAN} files"
_TOO_LARGE = f"larger than {limits.size(limits.PART_BYTES)}"
_TOO_MUCH = f"past the limit of {limits.size(limits.PLAN_BYTES)} for the whole plan"
_NOT_A_FILE = "a link, or not there to be read"
_NOT_TEXT = "not readable as text"
_UNREVIEWED = (_TOO_MANY, _TOO_LARGE, _TOO_MUCH, _NOT_TEXT)


@dataclass(frozen=True)
class PlanFolder:
    name: str
    # The files to read, in reading order.
    wanted: tuple[str, ...]
    # Why each of the others is not read.
    unread: Mapping[str, str]

    def is_main_file(self, path: str) -> bool:
        return is_main(part_name(self.name, path))

    def limit(self, path: str) -> int:
        return limits.PLAN_BYTES if self.is_main_file(path) else limits.PART_BYTES

    def renamed(self, new: Callable[[str], str]) -> "PlanFolder":
        unread = {new(path): reason for path, reason in self.unread.items()}
        return PlanFolder(new(self.name), tuple(map(new, self.wanted)), unread)

    def assembled(self, contents: Mapping[str, bytes], revision: str = "") -> Subject:
        """`contents` lacks what is no regular file. Raises UnreadableError, but never for a supporting part."""
        main = [(path, contents[path]) for path in self.wanted if self.is_main_file(path) and path in contents]
        written = any(data.strip() for _, data in main)
        documents = list(of_files(self.name, main).documents) if written else []
        unread, room = dict(self.unread), limits.PLAN_BYTES - sum(len(data) for _, data in main)
        for path in self.wanted:
            if path not in contents:
                unread[path] = _NOT_A_FILE
            elif not self.is_main_file(path) and contents[path].strip():
                part = _part(path, contents[path], room)
                if isinstance(part, str):
                    unread[path] = part
                else:
                    documents.append(part)
                    room -= len(contents[path])
        if documents:
            subject = Subject("plan", self.name, as_one_plan(documents), revision)
        elif main:
            subject = of_files(self.name, main, revision)
        else:
            raise UnreadableError(" ".join([f"{self.name} holds no plan that can be read.", *self._notices(unread)]))
        parts = tuple((path, why) for path, why in unread.items() if why in _UNREVIEWED and is_prose(path))
        return replace(subject, left_out=self._notices(unread), unread_parts=parts)

    def _notices(self, unread: Mapping[str, str]) -> tuple[str, ...]:
        by_reason: dict[str, list[str]] = {}
        for path, reason in sorted(unread.items()):
            by_reason.setdefault(reason, []).append(f"`{part_name(self.name, path).replace('`', '')}`")
        notices = []
        for reason, names in by_reason.items():
            more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
            notices.append(masked(f"Not read in `{self.name}` ({reason}): {', '.join(names[:_MOST_NAMED])}{more}."))
        return tuple(notices)


def plan_folder(name: str, paths: Iterable[str]) -> PlanFolder | None:
    """None if no part of the plan is among the paths."""
    inside = [path for path in paths if path.startswith(f"{name}/")]
    parts = parts_among(name, inside)
    # A folder below with main files of its own is another plan.
    below = {
        folder for path in inside if (folder := folder_of(path)) not in ("", name) and is_main(part_name(folder, path))
    }
    others = (
        path for path in inside if folder_of(path) != name and below.isdisjoint(map(str, PurePosixPath(path).parents))
    )
    unread = {path: _NO_PART for path in others if not is_bookkeeping(part_name(name, path))}
    unread |= {path: _SECRET for path in parts if looks_secret(path) and not is_main(part_name(name, path))}
    wanted = [path for path in parts if path not in unread]
    unread |= dict.fromkeys(wanted[limits.FILES_PER_PLAN :], _TOO_MANY)
    return PlanFolder(name, tuple(wanted[: limits.FILES_PER_PLAN]), unread) if parts else None


def _part(path: str, data: bytes, room: int) -> Document | str:
    """The document, or why it is left out."""
    if len(data) > limits.PART_BYTES:
        return _TOO_LARGE
    if len(data) > room:
        return _TOO_MUCH
    try:
        return read_document(path, data, supporting=True)
    except UnreadableError:
        return _NOT_TEXT
