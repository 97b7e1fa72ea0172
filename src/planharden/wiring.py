"""Joins flows to adapters. Each adapter is imported when first needed: the model's SDK alone takes seconds."""

import asyncio
import importlib.util
import re
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from planharden import limits
from planharden.claude.wire import BLOCKS
from planharden.config.inheritance import SharedFiles
from planharden.errors import InputError
from planharden.findings.holds import no_key
from planharden.git.cache import Cache
from planharden.model.attempts import Patience
from planharden.openai_api.address import is_hosted, is_openai
from planharden.panel.own_critics import Policy
from planharden.ports.github import GitHub
from planharden.ports.model import Adapter, ModelError, Progress, Reply, ReplyFormat, Request
from planharden.review.services import Services
from planharden.settings import ActionsJob, Address, Key, Settings, prepare_network, process_environment
from planharden.store.local_plans import PlanFiles
from planharden.store.memory import Memory

if TYPE_CHECKING:
    from planharden.claude.providers import Cloud
    from planharden.github.access import App
    from planharden.github.workflow import Workflow
    from planharden.store.database import Database
    from planharden.store.sql import Sql


class ProviderError(InputError, ModelError):
    """The chosen provider cannot be called as things are set up. The message says what to change."""

    def __init__(self, message: str) -> None:
        ModelError.__init__(self, "rejected")
        self.args = (message,)


@dataclass(frozen=True)
class Provider:
    # Only this may load an SDK. It runs in a thread.
    build: Callable[[Settings], Adapter]
    reply_format: ReplyFormat
    # The settings that hold its address and its key. One that may find credentials on the machine names no key.
    address: str
    key: str = ""
    needs_key: bool = True
    # Raises ProviderError if the settings cannot work.
    check: Callable[[Settings], None] = lambda settings: None


def _claude(settings: Settings, cloud: "Cloud | None" = None) -> Adapter:
    from planharden.claude.client import Claude

    return Claude(
        settings.anthropic_api_key.get_secret_value(),
        settings.anthropic_base_url,
        Patience(deadline=settings.planharden_call_seconds),
        cloud=cloud,
        workspace_id=settings.anthropic_workspace_id,
        prices=settings.prices,
    )


def _bedrock(settings: Settings) -> Adapter:
    from planharden.claude.providers import Bedrock

    keys = settings.aws_access_key_id, settings.aws_secret_access_key, settings.aws_session_token
    secrets = (each.get_secret_value().strip() for each in (settings.aws_bearer_token_bedrock, *keys))
    return _claude(settings, Bedrock(settings.aws_region, settings.anthropic_bedrock_base_url or "", *secrets))


def _vertex(settings: Settings) -> Adapter:
    from planharden.claude.providers import Vertex

    place = settings.cloud_ml_region, settings.anthropic_vertex_project_id, settings.anthropic_vertex_base_url or ""
    return _claude(settings, Vertex(*place, settings.planharden_vertex_access_token.get_secret_value()))


def _openai(settings: Settings) -> Adapter:
    from planharden.openai_api.client import Endpoint, OpenAiModel

    url, key = settings.checked("OPENAI_BASE_URL", Address), settings.checked(key_variable(settings), Key)
    endpoint = Endpoint(url, key.get_secret_value(), _is_chat(settings), settings.planharden_context_tokens)
    return OpenAiModel(endpoint, Patience(deadline=settings.planharden_call_seconds), settings.prices)


def _is_chat(settings: Settings) -> bool:
    api = settings.planharden_openai_api
    return api == "chat" if api else not is_hosted(settings.openai_base_url)


def _check_openai(settings: Settings) -> None:
    _require(settings, "openai")
    try:
        settings.checked("OPENAI_BASE_URL", Address)
        settings.checked(key_variable(settings), Key)
    except InputError as error:
        raise ProviderError(str(error)) from None
    if "planharden_model" not in settings.model_fields_set:
        raise ProviderError("PLANHARDEN_PROVIDER=openai has no default model. Set PLANHARDEN_MODEL.")
    if _is_chat(settings) and not settings.planharden_context_tokens:
        raise ProviderError("Set PLANHARDEN_CONTEXT_TOKENS to this server's context size, so that no plan is cut.")
    if settings.planharden_web_search:
        raise ProviderError("PLANHARDEN_PROVIDER=openai has no web search. Unset PLANHARDEN_WEB_SEARCH.")


def _check_bedrock(settings: Settings) -> None:
    _require(settings, "boto3", "aws_region")
    if bool(settings.aws_access_key_id) != bool(settings.aws_secret_access_key):
        raise ProviderError("Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither.")
    if settings.planharden_web_search:
        raise ProviderError("Bedrock has no web search. Unset PLANHARDEN_WEB_SEARCH.")


def _check_vertex(settings: Settings) -> None:
    _require(settings, "google.auth", "cloud_ml_region", "anthropic_vertex_project_id")


PROVIDERS = {
    "anthropic": Provider(_claude, BLOCKS, "ANTHROPIC_BASE_URL", key="ANTHROPIC_API_KEY"),
    "bedrock": Provider(_bedrock, BLOCKS, "ANTHROPIC_BEDROCK_BASE_URL", check=_check_bedrock),
    "vertex": Provider(_vertex, BLOCKS, "ANTHROPIC_VERTEX_BASE_URL", check=_check_vertex),
    "openai": Provider(_openai, ReplyFormat("openai"), "OPENAI_BASE_URL", key="OPENAI_API_KEY", check=_check_openai),
}


def provider_of(settings: Settings) -> Provider:
    if settings.planharden_provider not in PROVIDERS:
        *others, last = map(repr, PROVIDERS)
        raise InputError(f"PLANHARDEN_PROVIDER: Input should be {', '.join(others)} or {last}.")
    provider = PROVIDERS[settings.planharden_provider]
    if settings.planharden_provider == "openai" and not is_openai(settings.openai_base_url):
        return replace(provider, key="PLANHARDEN_OPENAI_KEY", needs_key=is_hosted(settings.openai_base_url))
    return provider


def key_variable(settings: Settings) -> str:
    return provider_of(settings).key


def has_model(settings: Settings) -> bool:
    key = key_variable(settings)
    return not key or not provider_of(settings).needs_key or bool(getattr(settings, key.lower()))


def require_provider(settings: Settings) -> None:
    provider_of(settings).check(settings)
    prepare_network(settings)


def _require(settings: Settings, module: str, *names: str) -> None:
    provider = settings.planharden_provider
    if not _is_installed(module):
        raise ProviderError(
            f"PLANHARDEN_PROVIDER={provider} needs an extra. In planharden's folder, run: pip install '.[{provider}]'"
        )
    for name in names:
        # A region becomes part of a host's name, where a dot would send the credentials elsewhere.
        if not re.fullmatch(r"[a-z0-9-]+" if name.endswith("region") else r"[a-z0-9.:-]+", getattr(settings, name)):
            raise ProviderError(f"PLANHARDEN_PROVIDER={provider} needs a valid {name.upper()}.")


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:
        return False


class LazyModel:
    def __init__(self, settings: Settings, tell: Callable[[str], None] = lambda message: None) -> None:
        """`tell` hears the provider's own words on each failed call."""
        self._settings, self._tell, self._loading = settings, tell, asyncio.Lock()
        self._adapter: Adapter | None = None
        self.reply_format = provider_of(settings).reply_format

    async def load(self) -> Adapter:
        async with self._loading:
            if self._adapter is None:
                require_provider(self._settings)
                self._adapter = await asyncio.to_thread(provider_of(self._settings).build, self._settings)
        return self._adapter

    async def send(self, request: Request, started: Callable[[], None]) -> Reply:
        try:
            return await (await self.load()).send(request, started)
        except ModelError as error:
            if error.detail:
                self._tell(f"The call to {request.model} for {request.caller} failed: {error.detail}")
            raise

    async def try_once(self, request: Request) -> Reply:
        return await (await self.load()).try_once(request)

    async def probe(self, model: str) -> None:
        if not has_model(self._settings):
            raise ModelError("bad-key")
        await (await self.load()).probe(model)

    async def close(self) -> None:
        if self._adapter:
            await self._adapter.close()


@asynccontextmanager
async def command_line_services(
    settings: Settings, progress: Progress, use_model: bool, tell: Callable[[str], None] = lambda message: None
) -> AsyncIterator[Services]:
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
    model = LazyModel(settings, tell)
    try:
        yield replace(services, model=model, replies=database, progress=progress)
    finally:
        await model.close()
        sql.close()


def server_database(settings: Settings) -> "Sql":
    from planharden.store.sql import Sql

    return Sql.open(database_url(settings, "planharden.sqlite"))


def server_services(settings: Settings, sql: "Sql") -> Services:
    from planharden.store.database import Database

    database = Database(sql)
    return replace(_services(settings, database), spending=database, records=database, rulings=database)


def _services(settings: Settings, store: "Memory | Database") -> Services:
    return Services(
        model=LazyModel(settings) if has_model(settings) else no_key(key_variable(settings)),
        policy=Policy(
            model=settings.planharden_model,
            judge_model=settings.judge_model,
            fallback_model=settings.planharden_fallback_model,
            allowed_models=tuple(settings.planharden_allowed_models.replace(",", " ").split()),
            review_budget=settings.planharden_review_budget_usd,
            daily_budget=settings.planharden_daily_budget_usd,
            prices=settings.prices,
            web_search=settings.planharden_web_search,
        ),
        replies=store,
        states=store,
        interruptions=store,
        repositories=git_cache(settings),
    )


def plan_memory(settings: Settings) -> PlanFiles:
    return PlanFiles(settings.data_dir)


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

    prepare_network(settings)
    token, key = settings.github_token.get_secret_value(), actions.planharden_signing_key.get_secret_value().strip()
    return open_workflow(settings.github_api_url, token, repository, repository_id, key)


def github_thread(settings: Settings, repository: str, number: int) -> AbstractAsyncContextManager[GitHub]:
    if not settings.github_token:
        raise InputError(f"Set GITHUB_TOKEN to read {repository}#{number}.")
    from planharden.github.access import thread_by_token

    prepare_network(settings)
    return thread_by_token(settings.github_api_url, settings.github_token.get_secret_value(), repository, number)


async def shared_files_by_token(settings: Settings, repository: str, path: str) -> SharedFiles | None:
    from planharden.github.access import shared_by_token

    return await shared_by_token(settings.github_api_url, settings.github_token.get_secret_value(), repository, path)
