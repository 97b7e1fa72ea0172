"""Joins flows to adapters. Each adapter is imported when first needed: the model's SDK alone takes seconds."""

import asyncio
import importlib
import importlib.util
import re
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from planharden import limits
from planharden.errors import InputError
from planharden.findings.holds import NO_KEY
from planharden.git.cache import Cache
from planharden.panel.own_critics import Policy
from planharden.ports.github import GitHub
from planharden.ports.model import ModelError, Progress, Reply, Request
from planharden.review.services import Services
from planharden.settings import ActionsJob, Settings, process_environment
from planharden.store.memory import Memory

if TYPE_CHECKING:
    from planharden.claude.client import Claude
    from planharden.claude.providers import Cloud
    from planharden.github.access import App
    from planharden.github.workflow import Workflow
    from planharden.store.database import Database
    from planharden.store.sql import Sql


class ProviderError(InputError, ModelError):
    """The chosen cloud cannot be called as things are set up. The message says what to change."""

    def __init__(self, message: str) -> None:
        ModelError.__init__(self, "rejected")
        self.args = (message,)


class LazyModel:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._claude: Claude | None = None

    async def load(self) -> "Claude":
        if self._claude is None:
            require_provider(self._settings)
            module = await asyncio.to_thread(importlib.import_module, "planharden.claude.client")
            key = self._settings.anthropic_api_key.get_secret_value()
            address, cloud = self._settings.anthropic_base_url, _cloud(self._settings)
            self._claude = self._claude or module.Claude(key, address, cloud=cloud)
        return self._claude

    async def send(self, request: Request, started: Callable[[], None]) -> Reply:
        return await (await self.load()).send(request, started)

    async def probe(self, model: str) -> None:
        """Raises ModelError unless this model can be used with these credentials."""
        if not self._settings.has_model:
            raise ModelError("bad-key")
        await (await self.load()).probe(model)

    async def close(self) -> None:
        if self._claude:
            await self._claude.close()


def require_provider(settings: Settings) -> None:
    """Loads no SDK, so that it can be asked at start."""
    provider = settings.planharden_provider
    if provider == "anthropic":
        return
    bedrock = provider == "bedrock"
    if not _is_installed("boto3" if bedrock else "google.auth"):
        raise ProviderError(
            f"PLANHARDEN_PROVIDER={provider} needs an extra. In planharden's folder, run: pip install '.[{provider}]'"
        )
    for name in ("aws_region",) if bedrock else ("cloud_ml_region", "anthropic_vertex_project_id"):
        # A region becomes part of a host's name, where a dot would send the credentials elsewhere.
        if not re.fullmatch(r"[a-z0-9-]+" if name.endswith("region") else r"[a-z0-9.:-]+", getattr(settings, name)):
            raise ProviderError(f"PLANHARDEN_PROVIDER={provider} needs a valid {name.upper()}.")
    if bedrock and bool(settings.aws_access_key_id) != bool(settings.aws_secret_access_key):
        raise ProviderError("Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither.")
    if bedrock and settings.planharden_web_search:
        raise ProviderError("Bedrock has no web search. Unset PLANHARDEN_WEB_SEARCH.")


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:
        return False


def _cloud(settings: Settings) -> "Cloud | None":
    from planharden.claude.providers import Bedrock, Vertex

    if settings.planharden_provider == "bedrock":
        return Bedrock(
            settings.aws_region,
            settings.anthropic_bedrock_base_url or "",
            settings.aws_bearer_token_bedrock.get_secret_value().strip(),
            settings.aws_access_key_id.get_secret_value().strip(),
            settings.aws_secret_access_key.get_secret_value().strip(),
            settings.aws_session_token.get_secret_value().strip(),
        )
    if settings.planharden_provider == "vertex":
        return Vertex(
            settings.cloud_ml_region,
            settings.anthropic_vertex_project_id,
            settings.anthropic_vertex_base_url or "",
            settings.planharden_vertex_access_token.get_secret_value(),
        )
    return None


@asynccontextmanager
async def command_line_services(settings: Settings, progress: Progress, use_model: bool) -> AsyncIterator[Services]:
    """DATABASE_URL is not used: in a project's .env it names that project's own database."""
    services = _services(settings, Memory())
    if not (use_model and isinstance(services.model, LazyModel)):
        yield services
        return
    require_provider(settings)
    from planharden.store.database import Database
    from planharden.store.sql import Sql, sqlite_url

    sql = Sql.open(sqlite_url(settings.data_dir / "cli.sqlite"))
    database = Database(sql)
    try:
        yield replace(services, replies=database, plans=database, progress=progress)
    finally:
        await services.model.close()
        sql.close()


def server_database(settings: Settings) -> "Sql":
    from planharden.store.sql import Sql

    return Sql.open(database_url(settings, "planharden.sqlite"))


def server_services(settings: Settings, sql: "Sql") -> Services:
    from planharden.store.database import Database

    database = Database(sql)
    return replace(_services(settings, database), spending=database, records=database)


def _services(settings: Settings, store: "Memory | Database") -> Services:
    return Services(
        model=LazyModel(settings) if settings.has_model else NO_KEY,
        policy=Policy(
            model=settings.planharden_model,
            judge_model=settings.planharden_judge_model,
            allowed_models=tuple(settings.planharden_allowed_models.replace(",", " ").split()),
            review_budget=settings.planharden_review_budget_usd,
            daily_budget=settings.planharden_daily_budget_usd,
            web_search=settings.planharden_web_search,
        ),
        replies=store,
        states=store,
        plans=store,
        interruptions=store,
        repositories=git_cache(settings),
    )


def git_cache(settings: Settings) -> Cache:
    return Cache(settings.data_dir / "git", settings.planharden_cache_mb * limits.MIB, process_environment())


def database_url(settings: Settings, file_name: str) -> str:
    from planharden.store.sql import sqlite_url

    scheme, _, rest = settings.database_url.get_secret_value().partition("://")
    if scheme.startswith("postgres"):
        return f"postgresql+psycopg://{rest}"
    if scheme and scheme != "sqlite":
        raise InputError("DATABASE_URL must start with postgresql:// or sqlite://.")
    if scheme and file_name == "planharden.sqlite":
        return sqlite_url(settings.data_dir / rest.removeprefix("/"))
    return sqlite_url(settings.data_dir / file_name)


def github_app(settings: Settings) -> "App":
    from planharden.github.access import App

    return App(
        settings.github_api_url, settings.github_app_id, settings.private_key(), settings.planharden_writes_per_minute
    )


def github_workflow(
    settings: Settings, actions: ActionsJob, repository: str, repository_id: int
) -> AbstractAsyncContextManager["Workflow"]:
    from planharden.github.workflow import open_workflow

    token, key = settings.github_token.get_secret_value(), actions.planharden_signing_key.get_secret_value().strip()
    return open_workflow(settings.github_api_url, token, repository, repository_id, key)


def github_thread(settings: Settings, repository: str, number: int) -> AbstractAsyncContextManager[GitHub]:
    if not settings.github_token:
        raise InputError(f"Set GITHUB_TOKEN to read {repository}#{number}.")
    from planharden.github.access import thread_by_token

    return thread_by_token(settings.github_api_url, settings.github_token.get_secret_value(), repository, number)
