"""Files read by their object ids, so that git never has to interpret a path."""

import asyncio
from collections.abc import Iterable

from planharden.git.process import Git, GitFailed
from planharden.limits import MIB

SYMLINK, SUBMODULE = "120000", "160000"
# Past this, starting git again is cheaper than reading the rest of a file only to drop it.
SKIPPED_BYTES = 1 * MIB


async def read_blobs(git: Git, blobs: Iterable[str], limit: int) -> dict[str, bytes]:
    """A longer one is cut to limit + 1 bytes."""
    wanted = dict.fromkeys(blobs)
    contents: dict[str, bytes] = {}
    while unread := [blob for blob in wanted if blob not in contents]:
        contents |= await _read_some(git, unread, limit)
    return contents


async def _read_some(git: Git, blobs: list[str], limit: int) -> dict[str, bytes]:
    """Reads up to and including the first file that is far over the limit."""
    contents = {}
    async with git.stream("cat-file", "--batch", stdin="\n".join([*blobs, ""]).encode()) as output:
        for blob in blobs:
            header = (await output.readline()).split()
            if len(header) != 3:
                raise GitFailed
            size = int(header[2])
            kept = min(size, limit + 1)
            try:
                contents[blob] = await output.readexactly(kept)
                if size - kept > SKIPPED_BYTES:
                    break
                await output.readexactly(size - kept + 1)
            except asyncio.IncompleteReadError:
                raise GitFailed from None
    return contents
