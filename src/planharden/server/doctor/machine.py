"""For `doctor`: the model, the storage and git."""

import asyncio
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from planharden import wiring
from planharden.errors import InputError
from planharden.findings.from_critics.schema import CriticAnswer, MalformedError, read_answer
from planharden.git.environment import for_cache
from planharden.git.process import Git
from planharden.model.prices import price_of
from planharden.panel.prompts import trial_request
from planharden.panel.selection import Judgement
from planharden.ports.model import ModelError
from planharden.ports.repository import RepositoryError
from planharden.settings import Settings, process_environment
from planharden.store.sql import reach

_OLDEST_GIT = (2, 32)
_MODEL_REMEDIES = {
    "bad-key": "Create a key with the provider, and set it as {key}.",
    "needs-workspace": "Copy the id from the Console, under Settings, Workspaces, and set ANTHROPIC_WORKSPACE_ID.",
    "unknown-model": "Set {setting} to a model that this account may use.",
    **dict.fromkeys(
        ("rejected", "malformed", "truncated", "refusal"),
        "Set {setting} to a model that this account may use with tools and structured outputs.",
    ),
    "too-long": "Give the model a larger context, and set PLANHARDEN_CONTEXT_TOKENS to it.",
    "spend-limit": "Raise the limit, or add credit, with the provider.",
}


@dataclass(frozen=True)
class Result:
    state: Literal["ok", "note", "FAIL"]
    subject: str
    found: str
    remedy: str = ""


async def models(settings: Settings) -> list[Result]:
    if not wiring.has_model(settings):
        remedy = f"Set {wiring.key_variable(settings)}."
        return [Result("FAIL", "Model", "There is no key, so only the free checks run.", remedy)]
    model = wiring.LazyModel(settings)
    wanted = (
        ("Model", "PLANHARDEN_MODEL", settings.planharden_model),
        ("Judge's model", "PLANHARDEN_JUDGE_MODEL", settings.judge_model),
        ("Fallback model", "PLANHARDEN_FALLBACK_MODEL", settings.planharden_fallback_model),
    )
    try:
        await model.load()
        return [await _tried(model, settings, subject, setting, name) for subject, setting, name in wanted if name]
    except InputError as error:
        return [Result("FAIL", "Model", str(error))]
    finally:
        await model.close()


async def _tried(model: wiring.LazyModel, settings: Settings, subject: str, setting: str, name: str) -> Result:
    as_judge = setting == "PLANHARDEN_JUDGE_MODEL"
    try:
        reply = await model.try_once(trial_request(name, as_judge))
        if not reply.tool_calls:
            read_answer(Judgement if as_judge else CriticAnswer, reply.text)
    except (ModelError, MalformedError) as raised:
        error = raised if isinstance(raised, ModelError) else ModelError("malformed")
        return Result("FAIL", subject, f"{name}: {error}. {error.detail}".strip(), _remedy(error, settings, setting))
    if price_of(name, settings.prices) is None:
        return Result("note", subject, f"{name} has no price, so budgets count the dearest.", "Set PLANHARDEN_PRICES.")
    return Result("ok", subject, name)


def _remedy(error: ModelError, settings: Settings, setting: str) -> str:
    key, address = wiring.key_variable(settings), wiring.provider_of(settings).address
    if error.kind == "bad-key" and not key:
        return f"Check this machine's credentials for {settings.planharden_provider}."
    if "allowedPartnerModelFeatures" in error.detail:
        return "Allow structured outputs in the organisation policy vertexai.allowedPartnerModelFeatures."
    remedy = _MODEL_REMEDIES.get(error.kind, "Check the network and {address}, then try again.")
    return remedy.format(setting=setting, key=key, address=address)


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
