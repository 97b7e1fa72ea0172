"""A checkout's configuration, built on what it inherits. That is fetched from GitHub, and kept on disk."""

import asyncio
import hashlib
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import ConfigDict, TypeAdapter

from planharden import settings
from planharden.config.inheritance import Asker, SharedFiles, resolved_config
from planharden.config.repository import Inherited, RepoConfig, parse_config
from planharden.errors import UnreadableError
from planharden.git.checkout import origin_address, repository_at

_FRESH_SECONDS = 600
_PATIENCE_SECONDS = 10


class _DefaultsUnknownError(Exception):
    """Most owners have none, so this stops no run."""


def config_with_inherited(root: Path, own: bytes | None) -> RepoConfig:
    """The owner's defaults are looked for only with a token, so that a plain run needs no network."""
    config = parse_config(own or b"")
    if not (config.extends or config.plans_about or (own is None and settings.for_command_line().github_token)):
        return config
    # Imported here, as most runs inherit nothing and must start quickly.
    from planharden.ports.github import GitHubError

    operator = settings.for_command_line()
    address = origin_address(root, settings.process_environment())
    repository = repository_at(address) if str(urlsplit(operator.github_server_url).hostname) in address else ""

    async def is_private() -> bool:
        return True

    async def read(name: str, path: str) -> SharedFiles | None:
        try:
            return await _read(operator, name, path)
        except (GitHubError, TimeoutError) as error:
            failure = _DefaultsUnknownError if own is None else UnreadableError
            raise failure(str(error) or "GitHub did not answer in time") from None

    try:
        # The caller may be inside an event loop, or not.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, resolved_config(own, Asker(repository, is_private, read))).result()
    except _DefaultsUnknownError as error:
        return config.inheriting({}, Inherited(notice=f"The owner's defaults could not be fetched: {error}."))


async def _read(operator: settings.Settings, repository: str, path: str) -> SharedFiles | None:
    """What was last read stands in while GitHub cannot be reached."""
    from planharden import wiring
    from planharden.ports.github import GitHubError

    codec: TypeAdapter[list[SharedFiles]] = TypeAdapter(
        list[SharedFiles], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
    )
    key = repr((operator.github_api_url, bool(operator.github_token), repository.lower(), path))
    file, kept = operator.data_dir / "shared" / hashlib.sha256(key.encode()).hexdigest()[:32], None
    with suppress(OSError, ValueError):
        kept = codec.validate_json(file.read_bytes())
        if time.time() - file.stat().st_mtime < _FRESH_SECONDS:
            return next(iter(kept), None)
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            found = await wiring.shared_files_by_token(operator, repository, path)
    except (GitHubError, TimeoutError):
        if kept is None:
            raise
        return next(iter(kept), None)
    with suppress(OSError):
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_bytes(codec.dump_json([found] if found else []))
    return found
