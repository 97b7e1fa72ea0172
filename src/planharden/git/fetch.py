"""One shallow fetch of the commits that a review needs, and why it failed."""

import re
from dataclasses import dataclass

from planharden.git.process import Git, GitFailed
from planharden.ports.repository import Origin, RepositoryError

FETCH_SECONDS = 120.0
FETCH = ("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc")
# The refs only tell the next fetch what is here. Readers hold commit ids, and no object is ever pruned.
REFS = "refs/fetched"

SHA = re.compile(r"[0-9a-f]{40}")
URL = re.compile(r"https?://[^\s\0/@?#]+/[^\s\0?#]+")
BRANCH = re.compile(r"[^\0-\x20\x7f:*?\[\\^~]+")

NO_COMMIT = "the commit is no longer in the repository"
NO_BRANCH = "the repository's default branch was not found"
# git has one exit status for every failure. Whatever is not listed may be the cache's own fault.
REMOTE_FAILURES = {
    r"(?i)certificate (problem|verif)|SSL: .*certificate": (
        "the git server's certificate was refused; if a private CA signed it, name that in `SSL_CERT_FILE`"
    ),
    r"(?i)(resolve|from|to|over|via|unsupported) proxy|CONNECT tunnel|error: 407|SOCKS5": (
        "the proxy did not let git through; check `HTTPS_PROXY` and `NO_PROXY`"
    ),
    r"not our ref|unadvertised object": NO_COMMIT,
    r"couldn't find remote ref|invalid refspec": NO_BRANCH,
    r"could not read Username|Authentication failed|error: 40[13]": "access to the repository was refused",
    r"repository '.*' not found": "the repository was not found",
    r"error: 30\d": "the repository has moved",
    r"unable to access|RPC failed": "the git server was unavailable",
}


class UnexplainedFailure(RepositoryError):
    def __init__(self) -> None:
        super().__init__("the repository could not be fetched")


@dataclass(frozen=True)
class Fetched:
    head: str
    base: str
    trusted: str


def check_origin(origin: Origin) -> None:
    """Refuses whatever git would read as an option, another transport or a wider refspec."""
    if not URL.fullmatch(origin.url):
        raise RepositoryError("the repository's address is not a plain HTTP or HTTPS one")
    if not BRANCH.fullmatch(origin.default_branch):
        raise RepositoryError(NO_BRANCH)
    if origin.head and not SHA.fullmatch(origin.head):
        raise RepositoryError("the head is not a commit id")


async def fetch(git: Git, origin: Origin) -> Fetched:
    base = origin.base if SHA.fullmatch(origin.base) else ""
    try:
        return await _fetch(git, origin, base)
    except RepositoryError as error:
        # A force push to the base branch can take the base away.
        if not base or str(error) != NO_COMMIT:
            raise
    return await _fetch(git, origin, "")


async def _fetch(git: Git, origin: Origin, base: str) -> Fetched:
    sources = {"trusted": f"refs/heads/{origin.default_branch}", "head": origin.head, "base": base}
    refspecs = [f"+{source}:{REFS}/{name}" for name, source in sources.items() if source]
    try:
        await git.run(*FETCH, "--", origin.url, *refspecs, seconds=FETCH_SECONDS)
    except GitFailed as failure:
        reasons = (reason for sign, reason in REMOTE_FAILURES.items() if re.search(sign, failure.complaint))
        reason = next(reasons, None)
        raise (RepositoryError(reason) if reason else UnexplainedFailure()) from None
    trusted = _trusted(git)
    return Fetched(origin.head or trusted, base or trusted, trusted)


def _trusted(git: Git) -> str:
    """From the ref's file, which saves a process: nothing here ever packs refs."""
    try:
        sha = (git.folder / REFS / "trusted").read_text(errors="replace").strip()
    except OSError:
        sha = ""
    if not SHA.fullmatch(sha):
        raise UnexplainedFailure
    return sha
