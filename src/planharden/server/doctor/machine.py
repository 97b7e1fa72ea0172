"""For `doctor`: the model, the storage and git."""

import asyncio
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from planharden import wiring
from planharden.errors import InputError
from planharden.git.environment import for_cache
from planharden.git.process import Git
from planharden.ports.model import ModelError
from planharden.ports.repository import RepositoryError
from planharden.settings import Settings, process_environment
from planharden.store.sql import reach

_OLDEST_GIT = (2, 32)
_MODEL_REMEDIES = {
    "bad-key": "Create a key with the provider, and set it as {key}.",
    "needs-workspace": "Copy the id from the Console, under Settings, Workspaces, and set ANTHROPIC_WORKSPACE_ID.",
    "unknown-model": "Set {setting} to a model that this account may use.",
    "rejected": "Set {setting} to a model that this account may use.",
    "spend-limit": "Raise the limit, or add credit, with the provider.",
}


@dataclass(frozen=True)
class Result:
    state: Literal["ok", "note", "FAIL"]
    subject: str
    found: str
    remedy: str = ""


async def models(settings: Settings) -> list[Result]:
    provider = wiring.provider_of(settings)
    if not wiring.has_model(settings):
        return [Result("FAIL", "Model", "There is no key, so only the free checks run.", f"Set {provider.key}.")]
    model, results = wiring.LazyModel(settings), []
    for subject, setting in (("Model", "PLANHARDEN_MODEL"), ("Judge's model", "PLANHARDEN_JUDGE_MODEL")):
        name = getattr(settings, setting.lower())
        try:
            await model.probe(name)
            results.append(Result("ok", subject, name))
        except ModelError as error:
            remedy = _MODEL_REMEDIES.get(error.kind, f"Check the network and {provider.address}, then try again.")
            if error.kind == "bad-key" and not provider.key:
                remedy = f"Check this machine's credentials for {settings.planharden_provider}."
            results.append(
                Result("FAIL", subject, f"{name}: {error}.", remedy.format(setting=setting, key=provider.key))
            )
        except InputError as error:
            return [Result("FAIL", subject, str(error))]
    await model.close()
    return results


def storage(settings: Settings) -> list[Result]:
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=settings.data_dir, buffering=0) as file:
            file.write(bytes(4096))
        folder = Result("ok", "Data folder", str(settings.data_dir))
    except OSError as error:
        remedy = "Free some space, or set PLANHARDEN_DATA_DIR to a folder that this user can write."
        folder = Result("FAIL", "Data folder", f"{settings.data_dir}: {error.strerror}.", remedy)
    try:
        database = Result("ok", "Database", reach(wiring.database_url(settings, "planharden.sqlite")))
    except InputError as error:
        database = Result("FAIL", "Database", str(error), "Check DATABASE_URL, or leave it out to use SQLite.")
    return [folder, database]


async def git() -> list[Result]:
    remedy = "Install git {}.{} or later.".format(*_OLDEST_GIT)
    try:
        said = (await Git(Path("/"), for_cache(process_environment())).run("version")).decode().strip()
    except RepositoryError as error:
        return [Result("FAIL", "git", f"{error}, so critics cannot read the repository.", remedy)]
    is_recent = tuple(map(int, re.findall(r"\d+", said)[:2])) >= _OLDEST_GIT
    return [Result("ok", "git", said) if is_recent else Result("FAIL", "git", said, remedy)]


async def of_this_machine(settings: Settings) -> list[Result]:
    parts = await asyncio.gather(models(settings), asyncio.to_thread(storage, settings), git())
    return [result for part in parts for result in part]
