"""Reads what the claim checks ask for, in a bounded number of reads and searches."""

import asyncio
import re
from collections.abc import Collection, Iterable, Sequence

from planharden import limits
from planharden.checks.claims.audit import Audit, audit_of, open_inquiries
from planharden.checks.claims.inquiry import CodeSeen, holds_word
from planharden.checks.claims.manifests import is_manifest
from planharden.checks.paths.files import RepoFiles
from planharden.plan.subject import Subject
from planharden.ports.repository import Repository, Revisions

_FILE_BYTES = 1 * limits.MIB
_LOCK_BYTES = 8 * limits.MIB
_MOST_READ = 800
_MOST_BYTES = 64 * limits.MIB
_BATCH = 200
_MOST_HITS = 100
_MOST_MATCHING = 300
_MOST_SEARCHES = 3
_PATTERN_CHARACTERS = 3500
# A search reads every file.
_MOST_FILES_SEARCHED = 30_000


async def audit_claims(subject: Subject, revisions: Revisions, files: RepoFiles, off: Collection[str]) -> Audit:
    """Raises RepositoryError."""
    inquiries = await asyncio.to_thread(open_inquiries, subject, files, off)
    seen = CodeSeen()
    sides = [(revisions.head, seen.head)]
    if revisions.base is not revisions.head:
        sides.append((revisions.base, seen.base))

    paths = list(dict.fromkeys(path for inquiry in inquiries.values() for path in inquiry.paths()))[:_MOST_READ]
    await asyncio.gather(*(_read(repository, paths, texts) for repository, texts in sides))
    if len(files.paths) <= _MOST_FILES_SEARCHED:
        words = await asyncio.to_thread(lambda: {word for each in inquiries.values() for word in each.words(seen)})
        own = {document.path for document in subject.documents}
        seen.homes = {word: [] for word in _fitting(sorted(words))}
        for repository, texts in sides:
            absent = [word for word, homes in seen.homes.items() if not homes]
            found = await _find(repository, absent, own, texts)
            seen.homes = {w: homes or found[w] for w, homes in seen.homes.items() if homes or w in found}
        for pattern in filter(None, (inquiry.pattern() for inquiry in inquiries.values())):
            seen.matching += await revisions.head.search(pattern[:_PATTERN_CHARACTERS], "", _MOST_MATCHING)
        seen.has_all_matching = len(seen.matching) < _MOST_MATCHING
        await _read(revisions.head, seen.matching, seen.head)
    return await asyncio.to_thread(audit_of, subject, files, inquiries, seen)


async def _read(repository: Repository, paths: Sequence[str], texts: dict[str, str]) -> None:
    """Adds to `texts` the files that can be read whole."""
    unread = [path for path in paths if path not in texts]
    locks = [path for path in unread if is_manifest(path) and ("lock" in path or path.endswith(".sum"))][:10]
    others = [path for path in unread if path not in locks]
    batches = [(others[start : start + _BATCH], _FILE_BYTES) for start in range(0, len(others), _BATCH)]
    for batch, limit in [*batches, (locks, _LOCK_BYTES)]:
        if batch and sum(map(len, texts.values())) < _MOST_BYTES:
            for path, data in (await repository.read(batch, limit)).items():
                if len(data) <= limit and b"\0" not in data and not data.startswith(b"version https://git-lfs"):
                    texts[path] = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


async def _find(
    repository: Repository, words: list[str], own: Collection[str], texts: dict[str, str]
) -> dict[str, list[str]]:
    """Searches for all the words at once. A common one may crowd out the rest, which are then sought again."""
    homes: dict[str, list[str]] = {}
    for _ in range(_MOST_SEARCHES):
        if not words:
            break
        hits = await repository.search(rf"\b(?:{'|'.join(map(re.escape, words))})\b", "", _MOST_HITS)
        others = [path for path in hits if path not in own]
        await _read(repository, others, texts)
        found = await asyncio.to_thread(_homes_among, others, words, texts)
        if len(hits) < _MOST_HITS and all(path in texts for path in others):
            return homes | found
        homes |= {word: paths for word, paths in found.items() if paths}
        if homes.keys().isdisjoint(words):
            break
        words = [word for word in words if word not in homes]
    return homes


def _homes_among(paths: list[str], words: list[str], texts: dict[str, str]) -> dict[str, list[str]]:
    return {word: [path for path in paths if holds_word(texts.get(path, ""), word)] for word in words}


def _fitting(words: Iterable[str]) -> list[str]:
    """As many as one search takes."""
    room = _PATTERN_CHARACTERS
    return [word for word in words if (room := room - len(re.escape(word)) - 1) > 0]
