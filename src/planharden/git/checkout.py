"""The user's own checkout."""

import contextlib
import functools
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from planharden.git import query
from planharden.git.blobs import SUBMODULE, SYMLINK
from planharden.git.commit import Commit
from planharden.git.environment import for_checkout
from planharden.git.process import READ_SECONDS, Git, GitFailed
from planharden.git.sparse import INDEX, skipped_entries
from planharden.git.worktree import LIST, WorkingTree
from planharden.ports.repository import Repository, RepositoryError, Revisions

HISTORY_COMMITS = 2000
HISTORY_SECONDS = 3.0
ADDITIONS = ("diff-tree", "--stdin", "-r", "--no-patch", "--no-renames", "--diff-filter=A")


def find_root(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), None)


def list_files(root: Path, environment: Mapping[str, str] | None = None) -> list[str]:
    """Tracked files, and new ones that git does not ignore: a plan is often reviewed before it is committed."""
    command = ["git", "-c", "core.fsmonitor=false", *LIST]
    variables = None if environment is None else for_checkout(environment)
    try:
        done = subprocess.run(command, cwd=root, env=variables, capture_output=True, check=True, timeout=READ_SECONDS)
    except (OSError, subprocess.SubprocessError):
        return sorted(path.relative_to(root).as_posix() for path in root.glob("**/*.md"))
    return sorted({path for path in done.stdout.decode(errors="replace").split("\0") if path})


def skipped_files(root: Path, path: str, environment: Mapping[str, str]) -> dict[str, str]:
    """The object id of each regular file, at or below a path, that git may have left off the disk."""
    index = _output(root, environment, *INDEX, "--", f":(literal){path or '.'}") or b""
    return {name: blob for name, mode, blob in skipped_entries(index) if mode not in (SYMLINK, SUBMODULE)}


def blob_content(root: Path, blob: str, environment: Mapping[str, str]) -> bytes | None:
    """None if a partial clone has not fetched it."""
    return _output(root, environment, "cat-file", "blob", blob)


def _output(root: Path, environment: Mapping[str, str], *arguments: str) -> bytes | None:
    command, variables = ["git", *arguments], for_checkout(environment)
    try:
        done = subprocess.run(command, cwd=root, env=variables, capture_output=True, check=True, timeout=READ_SECONDS)
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return done.stdout


def origin_address(root: Path, environment: Mapping[str, str]) -> str:
    """Empty if there is none."""
    return (_output(root, environment, "config", "--get", "remote.origin.url") or b"").decode(errors="replace").strip()


def repository_at(address: str) -> str:
    """`owner/name`, or nothing."""
    named = re.search(r"[:/]([\w-][\w.-]*/[\w.-]*[\w-])/?$", address)
    return named[1].removesuffix(".git") if named else ""


async def open_checkout(root: Path, plan_path: str, environment: Mapping[str, str]) -> Revisions:
    """`plan_path` is relative to `root`, or empty. Nothing is read, and so nothing fails, until first use."""
    git, is_checkout = Git(root, for_checkout(environment)), _is_checkout(root)
    files = WorkingTree(root, git if is_checkout else None)
    base = Commit(git, functools.partial(_before_plan, git, plan_path) if is_checkout else "")
    return Revisions(head=files, base=base, trusted=files)


def at_commit(root: Path, revision: str, environment: Mapping[str, str]) -> Repository:
    """An unknown revision raises RepositoryError on first use."""
    git = Git(root, for_checkout(environment))
    return Commit(git, functools.partial(_resolve, git, revision))


async def commit_of(root: Path, revision: str, environment: Mapping[str, str]) -> str:
    """Raises RepositoryError for an unknown revision."""
    return await _resolve(Git(root, for_checkout(environment)), revision)


def _is_checkout(root: Path) -> bool:
    return find_root(root.resolve()) is not None


async def _resolve(git: Git, revision: str) -> str:
    if not revision.startswith("-") and not query.UNSENDABLE.search(revision):
        with contextlib.suppress(GitFailed):
            found = await git.run("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
            if re.fullmatch(rb"[0-9a-f]+\n", found):
                return found.decode().strip()
    raise RepositoryError("the repository has no such commit")


async def _before_plan(git: Git, plan_path: str) -> str:
    """The repository as the plan's author saw it, with the files that the plan has since deleted."""
    try:
        # No path is given here, because git would then walk all of history to count that many commits.
        history = await git.run("rev-list", "--parents", f"--max-count={HISTORY_COMMITS}", "HEAD", "--")
    except GitFailed:
        return ""
    parents = {commit: others for commit, *others in map(str.split, history.decode().splitlines())}
    if path := query.inside(plan_path):
        with contextlib.suppress(RepositoryError):
            # diff-tree passes over merges and first commits, so whatever it names has one parent.
            added = await git.run(*ADDITIONS, "--", f":(literal){path}", stdin=history, seconds=HISTORY_SECONDS)
            for commit in added.decode(errors="replace").split():
                if parents.get(commit):
                    return parents[commit][0]
    return next(iter(parents), "")
