"""From the words on the command line to things that can be reviewed."""

import os
import re
import sys
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from planharden import limits
from planharden.cli.local_files import checkout_config, local_folder, read_local, read_parts, skipped_below
from planharden.config.repository import RepoConfig
from planharden.errors import InputError, UnreadableError
from planharden.git.checkout import find_root, list_files, origin_address, repository_at
from planharden.plan.multi_file import folder_of, subject_of
from planharden.plan.subject import Subject, of_files, read_subject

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
    # What it is remembered by, which for a file is its whole path. Standard input is not remembered.
    key: str = ""


def resolve_targets(words: list[str], repo: Path | None) -> list[Local | Remote]:
    """Several parts of one plan are one target."""
    targets = [_resolve(word, repo) for word in dict.fromkeys(words or [_only_plan(root_of(repo, Path.cwd()))])]
    return list({(t.root, t.subject.name) if isinstance(t, Local) else t: t for t in targets}.values())


def plans_among(words: list[str], repo: Path | None) -> list[str]:
    """By the repository's own patterns. A part stands for its folder, if that holds a plan."""
    root = root_of(repo, Path.cwd())
    config = checkout_config(root)
    paths = {word: Path(os.path.relpath(word, root)).as_posix() for word in words if word}

    def is_plan(name: str, path: str) -> bool:
        if not folder_of(path):
            return config.is_plan(path)
        folder = local_folder(root, root / name)
        return any(
            config.is_plan(Path(os.path.relpath(part, root)).as_posix()) for part in (folder.wanted if folder else ())
        )

    named = {subject_of(path)[0]: (word, path) for word, path in paths.items()}
    return [
        os.path.relpath(root / name) if folder_of(path) else word
        for name, (word, path) in named.items()
        if is_plan(name, path)
    ]


def _resolve(word: str, repo: Path | None) -> Local | Remote:
    path = Path(word)
    if url := _URL.fullmatch(word):
        return Remote(url[2], int(url[3]), url[1])
    if (short := _SHORT.fullmatch(word)) and not os.path.exists(word):  # noqa: PTH110 - Path.exists raises on a long name
        return Remote(short[1], int(short[2]))
    if re.fullmatch(r"#?\d{1,9}", word) and not path.exists():
        return Remote(origin_of(root_of(repo, Path.cwd())), int(word.lstrip("#")))
    if "://" in word:
        raise InputError(f"{word} is not the address of a pull request or an issue.")
    if word == "-":
        root = root_of(repo, Path.cwd())
        subject = read_subject("pasted", "standard input", sys.stdin.buffer.read(limits.PLAN_BYTES + 1))
        return Local(subject, root, checkout_config(root))
    return _local(path, repo)


def origin_of(root: Path) -> str:
    from planharden.settings import process_environment

    named = repository_at(origin_address(root, process_environment()))
    if not named:
        raise InputError("This folder has no origin on GitHub. Name the issue as owner/repo#7.")
    return named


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
        full = path.resolve() if path.is_dir() else path.absolute().parent.resolve() / path.name
    except OSError as error:
        raise UnreadableError(f"{path} cannot be read: {error.strerror}.") from None
    root = root_of(repo, full.parent)

    shown = partial(_shown, root)
    folder = local_folder(root, Path(subject_of(full.as_posix())[0]))
    # A part that is named must exist, and is reviewed by itself if its folder's plan would leave it out.
    if folder is None or full.as_posix() not in (folder.name, *folder.wanted):
        name, data = shown(full.as_posix()), read_local(root, path, full)
        key = "" if is_a_stream(str(path)) else str(full)
        return Local(of_files(name, [(name, data)]), root, checkout_config(root), {name: (full, data)}, key)
    saved = {shown(part): (Path(part), data) for part, data in read_parts(root, folder).items()}
    subject = folder.renamed(shown).assembled({name: data for name, (_, data) in saved.items()})
    return Local(subject, root, checkout_config(root), saved, folder.name)


def is_a_stream(word: str) -> bool:
    """It can be read only once, and its name says nothing of which plan it is."""
    return bool(re.fullmatch(r"-|/dev/stdin|/(dev|proc/self)/fd/\d+", word))


def target_of_text(data: bytes, root: Path, path: Path | None, key: str) -> Local:
    """A plan that an agent hands over. With a `path` it is remembered as that file is, and otherwise by `key`."""
    full = path and path.absolute().parent.resolve() / path.name
    name = _shown(root, full.as_posix()) if full else "plan.md"
    return Local(of_files(name, [(name, data)]), root, checkout_config(root), key=str(full or key))


def _shown(root: Path, file: str) -> str:
    text = Path(file).relative_to(root).as_posix() if Path(file).is_relative_to(root) else os.path.relpath(file)
    return os.fsencode(text).decode(errors="replace")


def root_of(repo: Path | None, start: Path) -> Path:
    if repo and not repo.is_dir():
        raise InputError(f"--repo: {repo} is not a folder.")
    return repo.resolve() if repo else find_root(start) or find_root(Path.cwd()) or Path.cwd()


def _only_plan(root: Path) -> str:
    from planharden.settings import process_environment

    config = checkout_config(root)
    paths = list_files(root, process_environment())
    skipped = skipped_below(root, root)
    plans = [root / path for path in paths if config.is_plan(path)]
    plans = [plan for plan in plans if plan.is_file() or plan.as_posix() in skipped]
    plans = list({subject_of(plan.as_posix())[0]: plan for plan in plans}.values())
    names = [str(p.relative_to(Path.cwd()) if p.is_relative_to(Path.cwd()) else p) for p in plans]
    if len(names) == 1:
        return names[0]
    if not names:
        raise InputError(f"No plan was found in {root}. Name one by its path.")
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    raise InputError(f"There are {len(names)} plans. Name one: {', '.join(names[:_MOST_LISTED])}{more}")
