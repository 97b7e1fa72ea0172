"""The difference between two commits of the user's checkout, as a pull request would show it."""

from collections.abc import Mapping
from pathlib import Path

from planharden import limits
from planharden.git.environment import for_checkout
from planharden.git.process import Git, GitFailed
from planharden.ports.github import ChangedFile
from planharden.ports.repository import RepositoryError
from planharden.text.secret_files import looks_secret

_DIFF = ("diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", "--no-color")
_STATUSES = {"A": "added", "D": "removed", "R": "renamed"}


async def changes(root: Path, base: str, head: str, environment: Mapping[str, str]) -> tuple[list[ChangedFile], int]:
    """From where the two commits parted. Also gives how many files are past the limit."""
    git = Git(root, for_checkout(environment))
    try:
        start = (await git.run("merge-base", base, head)).decode().strip()
    except GitFailed:
        raise RepositoryError("the two commits have no common history, or the clone is too shallow") from None
    fields = iter((await git.run(*_DIFF, "-z", "--name-status", start, head)).decode(errors="replace").split("\0")[:-1])
    entries = [(status, next(fields) if status[0] == "R" else "", next(fields)) for status in fields]
    files = []
    for status, previous, path in entries[: limits.FILES_PER_PULL]:
        paths, hunks, opaque = [name for name in (previous, path) if name], b"", False
        if status != "R100" and not any(map(looks_secret, paths)):
            output = await git.run(*_DIFF, "--patch", start, head, "--", *(f":(literal){name}" for name in paths))
            header, mark, rest = output.partition(b"\n@@")
            # Git gives nothing for a name that is not UTF-8, as decoding has changed it.
            hunks, opaque = mark[1:] + rest, not output or b"\nBinary files " in header
        patch = hunks.decode(errors="replace") if len(hunks) <= limits.PLAN_BYTES else ""
        files.append(ChangedFile(path, _STATUSES.get(status[0], "modified"), previous, bool(hunks) or opaque, patch))
    return files, len(entries) - len(files)
