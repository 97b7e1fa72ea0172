"""The commit that a case points at, from a local mirror or fetched. It is read through git, and has no history."""

import contextlib
from pathlib import Path

from platformdirs import user_cache_path

from planharden.errors import InputError
from planharden.evaluation.cases import Source
from planharden.git.checkout import at_commit, commit_of
from planharden.git.environment import for_fetch
from planharden.git.process import Git
from planharden.ports.repository import Repository, RepositoryError
from planharden.settings import process_environment

_FETCH_SECONDS = 600


async def open_source(source: Source, mirrors: Path | None) -> Repository:
    """A mirror is OWNER/NAME or OWNER/NAME.git below `mirrors`. It is never written to."""
    environment, fetched = process_environment(), user_cache_path("planharden") / "cases" / source.name
    for folder in (*((mirrors / source.name, mirrors / f"{source.name}.git") if mirrors else ()), fetched):
        with contextlib.suppress(RepositoryError):
            return at_commit(folder, await commit_of(folder, source.commit, environment), environment)
    git = Git(fetched, for_fetch(environment, source.repository, ""))
    try:
        fetched.mkdir(parents=True, exist_ok=True)
        await git.run("init", "--quiet", "--bare")
        await git.run("fetch", "--quiet", "--depth=1", source.repository, source.commit, seconds=_FETCH_SECONDS)
    except (RepositoryError, OSError):
        raise InputError(
            f"Commit {source.commit[:12]} of {source.repository} could not be fetched. "
            f"Put a clone that has it at DIR/{source.name}, and give --mirrors DIR."
        ) from None
    return at_commit(fetched, source.commit, environment)
