"""The command line's memory: a file for each plan. It loads no database library, as a hook must start quickly."""

import asyncio
import fcntl
import hashlib
import sqlite3
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from planharden.errors import StoreError
from planharden.state.local import LocalPlan
from planharden.state.thread import load_state

_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class PlanFiles:
    data_dir: Path

    def load(self, key: str, former_key: str = "") -> LocalPlan:
        """`former_key` is what the plan went by while it was kept in `cli.sqlite`."""
        try:
            return _codec().validate_json(self._path(key).read_bytes())
        except OSError:
            return self._from_the_database(former_key or key)
        except ValueError:
            raise StoreError(f"{self._path(key)} is damaged. Delete it to start this plan's review over.") from None

    def save(self, key: str, plan: LocalPlan) -> None:
        path = self._path(key)
        try:
            (new := path.with_suffix(".new")).write_bytes(_codec().dump_json(plan, exclude_defaults=True))
            new.replace(path)
        except OSError as error:
            remedy = "Set PLANHARDEN_DATA_DIR to a folder that can be written."
            raise StoreError(f"Nothing can be remembered in {path.parent}: {error.strerror}. {remedy}") from None

    @asynccontextmanager
    async def turn(self, key: str, wait: bool = True) -> AsyncIterator[bool]:
        """One process at a time works on a plan, so none pays for what another is paying for. False if it is busy."""
        path, is_busy = self._path(key).with_suffix(".lock"), False
        with ExitStack() as stack:
            # A folder that cannot be written is reported by `save`.
            with suppress(OSError):
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                lock = stack.enter_context(path.open("w"))
                while (is_busy := not _is_taken(lock.fileno())) and wait:  # noqa: ASYNC110 - another process has it
                    await asyncio.sleep(_POLL_SECONDS)
            yield not is_busy

    def _path(self, key: str) -> Path:
        return self.data_dir / "plans" / f"{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:32]}.json"

    def _from_the_database(self, key: str) -> LocalPlan:
        address = f"{(self.data_dir / 'cli.sqlite').as_uri()}?mode=ro"
        with suppress(sqlite3.Error, UnicodeError), closing(sqlite3.connect(address, uri=True)) as database:
            for (content,) in database.execute("SELECT content FROM casefiles WHERE scope = ? AND number = 0", (key,)):
                state = load_state(content)
                text = "\n".join(
                    text for report in state.reports for text in report.texts.get(report.digest, {}).values()
                )
                return replace(LocalPlan(state=state), text=text)
        return LocalPlan()


def _is_taken(lock: int) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@cache
def _codec() -> TypeAdapter[LocalPlan]:
    return TypeAdapter(LocalPlan)
