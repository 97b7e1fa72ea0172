"""Running one git command, so that it can neither hang nor outlive its caller."""

import asyncio
import contextlib
import os
import signal
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from planharden.limits import KIB, MIB, size
from planharden.ports.repository import RepositoryError

READ_SECONDS = 30.0
OUTPUT_BYTES = 128 * MIB
CHUNK_BYTES = 256 * KIB
COMPLAINT_BYTES = 8 * KIB
TOO_SLOW = "git did not finish in time"
UNREADABLE = "git could not read the repository"


class GitFailed(RepositoryError):
    """`complaint` is what git said. It may hold an address or a server's text, so it is never shown."""

    def __init__(self, complaint: str = "") -> None:
        super().__init__(UNREADABLE)
        self.complaint = complaint


@dataclass(frozen=True)
class Git:
    folder: Path
    environment: Mapping[str, str] = field(repr=False)
    # Descriptors that git inherits, so that a lock lasts as long as git does, even if this process is killed.
    locks: tuple[int, ...] = ()

    async def run(self, *arguments: str, stdin: bytes = b"", seconds: float = READ_SECONDS) -> bytes:
        output = bytearray()
        async with self.stream(*arguments, stdin=stdin, seconds=seconds) as stdout:
            while chunk := await stdout.read(CHUNK_BYTES):
                output += chunk
                if len(output) > OUTPUT_BYTES:
                    raise RepositoryError(f"the repository's list of files is over {size(OUTPUT_BYTES)}")
        return bytes(output)

    @contextlib.asynccontextmanager
    async def stream(
        self, *arguments: str, stdin: bytes = b"", seconds: float = READ_SECONDS, accept: tuple[int, ...] = (0,)
    ) -> AsyncIterator[asyncio.StreamReader]:
        """Leaving before the output ends kills git. Otherwise its exit status must be one in `accept`."""
        process = await self._start(arguments)
        assert process.stdin and process.stdout and process.stderr
        complaint = asyncio.create_task(_tail(process.stderr))
        try:
            process.stdin.write(stdin)
            process.stdin.close()
            async with asyncio.timeout(seconds):
                yield process.stdout
                if process.stdout.at_eof() and await process.wait() not in accept:
                    raise GitFailed(await asyncio.shield(complaint))
        except TimeoutError:
            raise RepositoryError(TOO_SLOW) from None
        finally:
            if process.returncode is None:
                # The whole group: a fetch has children of its own.
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            # asyncio does not finish with a process until its pipes are empty.
            await asyncio.gather(_tail(process.stdout), complaint, process.wait())

    async def _start(self, arguments: tuple[str, ...]) -> asyncio.subprocess.Process:
        pipe = asyncio.subprocess.PIPE
        try:
            return await asyncio.create_subprocess_exec(
                "git",
                *arguments,
                cwd=self.folder,
                env=self.environment,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                limit=CHUNK_BYTES,
                pass_fds=self.locks,
                start_new_session=True,
            )
        except OSError as error:
            missing = isinstance(error, FileNotFoundError) and error.filename == "git"
            raise RepositoryError("git is not installed" if missing else "git could not be started") from None


async def _tail(reader: asyncio.StreamReader) -> str:
    kept = b""
    while chunk := await reader.read(CHUNK_BYTES):
        kept = (kept + chunk)[-COMPLAINT_BYTES:]
    return kept.decode(errors="replace")
