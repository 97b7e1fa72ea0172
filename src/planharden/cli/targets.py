"""From the words on the command line to things that can be reviewed."""

import os
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from planharden import limits
from planharden.config.repository import RepoConfig, config_of
from planharden.errors import InputError, UnreadableError
from planharden.git.checkout import find_root, list_files, origin_address
from planharden.plan.multi_file import subject_of
from planharden.plan.subject import Subject, of_files, read_subject
from planharden.text.decode import read_file

_NAME = r"[\w-][\w.-]*/[\w.-]*[\w-]"
_URL = re.compile(rf"(https?://[^/]+)/({_NAME})/(?:pull|issues)/(\d+)(?:[/?#].*)?")
_SHORT = re.compile(rf"({_NAME})#(\d+)")
_MOST_LISTED = 20


@dataclass(frozen=True)
class Remote:
    repository: str
    number: int
    # Empty for owner/repo#7.
    server: str = ""

    @property
    def name(self) -> str:
        return f"{self.repository}#{self.number}"


@dataclass(frozen=True)
class Local:
    subject: Subject
    root: Path
    config: RepoConfig
    # Each document's file and its bytes as they were read. Standard input has none.
    saved: dict[str, tuple[Path, bytes]] = field(default_factory=dict)


def resolve_targets(words: list[str], repo: Path | None) -> list[Local | Remote]:
    return [_resolve(word, repo) for word in dict.fromkeys(words or [_only_plan(root_of(repo, Path.cwd()))])]


def plans_among(words: list[str], repo: Path | None) -> list[str]:
    """By the repository's own patterns, and one file for each plan that has several."""
    root = root_of(repo, Path.cwd())
    config = config_of(root)
    paths = {word: Path(os.path.relpath(word, root)).as_posix() for word in words if word}
    return list({subject_of(path)[0]: word for word, path in paths.items() if config.is_plan(path)}.values())


def _resolve(word: str, repo: Path | None) -> Local | Remote:
    path = Path(word)
    if url := _URL.fullmatch(word):
        return Remote(url[2], int(url[3]), url[1])
    if (short := _SHORT.fullmatch(word)) and not os.path.exists(word):  # noqa: PTH110 - Path.exists raises on a long name
        return Remote(short[1], int(short[2]))
    if re.fullmatch(r"#?\d{1,9}", word) and not path.exists():
        return Remote(_origin(root_of(repo, Path.cwd())), int(word.lstrip("#")))
    if "://" in word:
        raise InputError(f"{word} is not the address of a pull request or an issue.")
    if word == "-":
        root = root_of(repo, Path.cwd())
        subject = read_subject("pasted", "standard input", sys.stdin.buffer.read(limits.PLAN_BYTES + 1))
        return Local(subject, root, config_of(root))
    return _local(path, repo)


def _origin(root: Path) -> str:
    from planharden.settings import process_environment

    named = re.search(rf"[:/]({_NAME})/?$", origin_address(root, process_environment()))
    if not named:
        raise InputError("This folder has no origin on GitHub. Name the issue as owner/repo#7.")
    return named[1].removesuffix(".git")


def resolve_local(word: str | None, repo: Path | None) -> Local:
    [target] = resolve_targets([word] if word else [], repo)
    if isinstance(target, Remote):
        raise InputError("This command takes a file, or - for standard input.")
    return target


def _local(path: Path, repo: Path | None) -> Local:
    try:
        # A pipe, as from <(command), is a link too, but not to a file.
        if path.is_symlink() and path.is_file() and not str(path).startswith("/dev/"):
            raise UnreadableError(f"{path} is a symbolic link. Name the file that it points to.")
        full = path.absolute().parent.resolve() / path.name
        name, paths = subject_of(full.as_posix())
        present = [each for each in map(Path, paths) if each != full and each.is_file() and not each.is_symlink()]
    except OSError as error:
        raise UnreadableError(f"{path} cannot be read: {error.strerror}.") from None
    root = root_of(repo, full.parent)

    def shown(file: Path) -> str:
        text = file.relative_to(root).as_posix() if file.is_relative_to(root) else os.path.relpath(file)
        return os.fsencode(text).decode(errors="replace")

    if not (present and path.is_dir()):
        present = [each for each in map(Path, paths) if each in (full, *present)] or [full]
    files = [(shown(each), read_file(path if each == full else each, limits.PLAN_BYTES)) for each in present]
    saved = {name: (each, data) for each, (name, data) in zip(present, files, strict=True)}
    return Local(of_files(shown(Path(name)), files), root, config_of(root), saved)


def root_of(repo: Path | None, start: Path) -> Path:
    if repo and not repo.is_dir():
        raise InputError(f"--repo: {repo} is not a folder.")
    return repo.resolve() if repo else find_root(start) or find_root(Path.cwd()) or Path.cwd()


def _only_plan(root: Path) -> str:
    from planharden.settings import process_environment

    config = config_of(root)
    paths = list_files(root, process_environment())
    plans = [root / path for path in paths if config.is_plan(path) and (root / path).is_file()]
    plans = list({subject_of(plan.as_posix())[0]: plan for plan in plans}.values())
    names = [str(p.relative_to(Path.cwd()) if p.is_relative_to(Path.cwd()) else p) for p in plans]
    if len(names) == 1:
        return names[0]
    if not names:
        raise InputError(f"No plan was found in {root}. Name one by its path.")
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    raise InputError(f"There are {len(names)} plans. Name one: {', '.join(names[:_MOST_LISTED])}{more}")
