"""From the words on the command line to things that can be reviewed."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from planharden import limits
from planharden.config.repository import CONFIG_PATH, RepoConfig, parse_config
from planharden.errors import InputError, UnreadableError
from planharden.git.checkout import find_root, list_files
from planharden.plan.subject import Subject, read_subject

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


@dataclass(frozen=True)
class Local:
    subject: Subject
    root: Path
    config: RepoConfig


def resolve_targets(words: list[str], repo: Path | None) -> list[Local | Remote]:
    if repo and not repo.is_dir():
        raise InputError(f"--repo: {repo} is not a folder.")
    return [_resolve(word, repo) for word in dict.fromkeys(words or [_only_plan(_root(repo, Path.cwd()))])]


def _resolve(word: str, repo: Path | None) -> Local | Remote:
    path = Path(word)
    if url := _URL.fullmatch(word):
        return Remote(url[2], int(url[3]), url[1])
    if (short := _SHORT.fullmatch(word)) and not path.exists():
        return Remote(short[1], int(short[2]))
    if "://" in word:
        raise InputError(f"{word} is not the address of a pull request or an issue.")
    if word == "-":
        root = _root(repo, Path.cwd())
        subject = read_subject("pasted", "standard input", sys.stdin.buffer.read(limits.PLAN_BYTES + 1))
        return Local(subject, root, _config(root))
    data = read_file(path, limits.PLAN_BYTES)
    path = path.resolve()
    root = _root(repo, path.parent)
    name = path.relative_to(root).as_posix() if path.is_relative_to(root) else word
    return Local(read_subject("plan", name, data), root, _config(root))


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


def _root(repo: Path | None, start: Path) -> Path:
    return repo.resolve() if repo else find_root(start) or find_root(Path.cwd()) or Path.cwd()


def _config(root: Path) -> RepoConfig:
    path = root / CONFIG_PATH
    return parse_config(read_file(path, limits.CONFIG_BYTES)) if path.exists() else RepoConfig()


def _only_plan(root: Path) -> str:
    config = _config(root)
    plans = [root / path for path in list_files(root) if config.is_plan(path) and (root / path).is_file()]
    names = [str(p.relative_to(Path.cwd()) if p.is_relative_to(Path.cwd()) else p) for p in plans]
    if len(names) == 1:
        return names[0]
    if not names:
        raise InputError(f"No plan was found in {root}. Name one by its path.")
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    raise InputError(f"There are {len(names)} plans. Name one: {', '.join(names[:_MOST_LISTED])}{more}")
