"""The operator's settings, from the environment or .env. Only network.py also reads the environment."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, SecretStr, TypeAdapter, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from planharden import limits
from planharden.errors import InputError
from planharden.model.prices import OwnPrices, read_prices
from planharden.network import mend_environment
from planharden.openai_api.address import OPENAI_URL
from planharden.text.decode import decode_start


def _address(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in ("https", "http") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an address that starts with https:// or http://")
    return value.rstrip("/")


def _plain_word(value: str) -> str:
    # A host that starts the MCP server may pass on the name of a variable that is not set.
    word = re.sub(r"^\$\{[\w:]+\}$", "", value.strip())
    if not re.fullmatch(r"[!-~]*", word):
        raise ValueError("has a space, a line break or a character that no key has")
    return word


def _one_word(value: SecretStr) -> SecretStr:
    return SecretStr(_plain_word(value.get_secret_value()))


def _prices(value: str) -> str:
    read_prices(value)
    return value


Address = Annotated[str, AfterValidator(_address)]
Key = Annotated[SecretStr, AfterValidator(_one_word)]
_UNSET = SecretStr("")
_T = TypeVar("_T")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env", env_file_encoding="utf-8-sig", env_ignore_empty=True, extra="ignore", frozen=True
    )

    github_app_id: str = ""
    github_private_key: SecretStr = _UNSET
    github_private_key_path: Path | None = None
    github_webhook_secret: SecretStr = _UNSET
    github_api_url: Address = "https://api.github.com"
    github_server_url: Address = "https://github.com"
    github_token: Key = _UNSET
    anthropic_api_key: Key = _UNSET
    # For a key that belongs to no one workspace.
    anthropic_workspace_id: Annotated[str, AfterValidator(_plain_word)] = ""
    anthropic_base_url: Address = "https://api.anthropic.com"
    # A name in wiring.PROVIDERS.
    planharden_provider: str = "anthropic"
    # Other programs use these names too, so they are checked only once their provider is chosen.
    aws_region: str = ""
    aws_bearer_token_bedrock: SecretStr = _UNSET
    aws_access_key_id: SecretStr = _UNSET
    aws_secret_access_key: SecretStr = _UNSET
    aws_session_token: SecretStr = _UNSET
    anthropic_bedrock_base_url: Address | None = None
    cloud_ml_region: str = ""
    anthropic_vertex_project_id: str = ""
    anthropic_vertex_base_url: Address | None = None
    planharden_vertex_access_token: Key = _UNSET
    openai_base_url: str = OPENAI_URL
    openai_api_key: SecretStr = _UNSET
    # For any address but OpenAI's own. OPENAI_API_KEY is often exported for other programs, and never goes elsewhere.
    planharden_openai_key: Key = _UNSET
    planharden_openai_api: Literal["responses", "chat"] | None = None
    planharden_context_tokens: int | None = Field(default=None, ge=1)
    planharden_model: str = "claude-sonnet-5-6"
    planharden_judge_model: str = "claude-haiku-5-5"
    planharden_fallback_model: str = ""
    planharden_prices: Annotated[str, AfterValidator(_prices)] = ""
    planharden_call_seconds: float = Field(default=limits.MODEL_CALL_SECONDS, ge=1, le=86_400)
    planharden_allowed_models: str = ""
    planharden_review_budget_usd: float = Field(default=3.0, ge=0, allow_inf_nan=False)
    planharden_debounce_seconds: float = Field(default=15, ge=0, le=3600)
    planharden_daily_budget_usd: float = Field(default=25.0, ge=0, allow_inf_nan=False)
    planharden_writes_per_minute: float = Field(default=60, gt=0, allow_inf_nan=False)
    planharden_lease_seconds: float = Field(default=30, ge=2, le=3600)
    planharden_allowed_accounts: str = ""
    planharden_dashboard_password: SecretStr = _UNSET
    planharden_web_search: bool = False
    planharden_data_dir: Path = Field(default_factory=lambda: user_data_path("planharden"))
    planharden_cache_mb: int = Field(default=2048, ge=1)
    database_url: SecretStr = _UNSET

    @property
    def data_dir(self) -> Path:
        return self.planharden_data_dir.expanduser().resolve()

    @property
    def allowed_accounts(self) -> list[str]:
        """In lower case. With none, every account is served."""
        return self.planharden_allowed_accounts.lower().replace(",", " ").split()

    @property
    def prices(self) -> OwnPrices:
        return read_prices(self.planharden_prices)

    @property
    def judge_model(self) -> str:
        """The default is a Claude model, which that provider does not serve."""
        has_none = self.planharden_provider == "openai" and "planharden_judge_model" not in self.model_fields_set
        return self.planharden_model if has_none else self.planharden_judge_model

    def checked(self, name: str, kind: Any) -> Any:
        """The value of a setting that other programs use too, once it is known to be meant for us."""
        try:
            return TypeAdapter(kind).validate_python(getattr(self, name.lower()))
        except ValidationError as error:
            raise _refusal(name, error) from None

    def private_key(self) -> str:
        if self.github_private_key or not self.github_private_key_path:
            # Many hosts keep a variable on one line, with the key's line breaks written as \n.
            return self.github_private_key.get_secret_value().replace("\\n", "\n")
        try:
            data = self.github_private_key_path.expanduser().read_bytes()
        except OSError as error:
            raise InputError(f"GITHUB_PRIVATE_KEY_PATH cannot be read: {error.strerror}.") from None
        return decode_start(data, len(data)) or ""


class ActionsJob(BaseSettings):
    """What a GitHub Actions runner, and the workflow, tell a step. No .env has a say in it."""

    model_config = SettingsConfigDict(env_ignore_empty=True, extra="ignore", frozen=True)

    github_event_name: str = ""
    github_event_path: Path | None = None
    github_run_attempt: int = 1
    github_step_summary: Path | None = None
    github_output: Path | None = None
    planharden_signing_key: SecretStr = _UNSET
    # `later` leaves a ticket's map to another job, and a number makes this that job.
    planharden_map: str = Field(default="", pattern=r"^(later|[1-9][0-9]{0,8})?$")


def load_settings() -> Settings:
    return _loaded(Settings)


def in_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def actions_job() -> ActionsJob | None:
    return _loaded(ActionsJob) if in_actions() else None


def _loaded(load: Callable[[], _T]) -> _T:
    try:
        return load()
    except ValidationError as error:
        raise _refusal(str(error.errors()[0]["loc"][0]).upper(), error) from None
    except (OSError, UnicodeDecodeError):
        raise InputError(".env cannot be read as UTF-8 text.") from None


def _refusal(name: str, error: ValidationError) -> InputError:
    return InputError(f"{name}: {error.errors()[0]['msg'].removeprefix('Value error, ')}.")


def for_command_line() -> Settings:
    """The command line runs inside other people's checkouts, whose .env must not steer your keys elsewhere."""
    if in_actions():
        # There the checkout may be a stranger's pull request.
        return _loaded(lambda: Settings(_env_file=None))  # type: ignore[call-arg]
    settings = load_settings()
    for credential, address in (
        ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
        ("GITHUB_TOKEN", "GITHUB_API_URL"),
    ):
        redirected = getattr(settings, address.lower()) != Settings.model_fields[address.lower()].default
        if redirected and os.environ.get(credential) and not os.environ.get(address):
            raise InputError(f"{address} comes from .env but {credential} does not. Set both in the same place.")
    for name, field in Settings.model_fields.items():
        # Another provider's credentials may come from the machine, so .env is never trusted with where they go.
        is_address = name.endswith(f"{settings.planharden_provider}_base_url") and name != "anthropic_base_url"
        if is_address and getattr(settings, name) != field.default and not os.environ.get(name.upper()):
            raise InputError(f"{name.upper()} comes from .env. Set it in the environment.")
    return settings


def host_plan_folders() -> tuple[Path, ...]:
    """Where coding agents keep the plans of their plan modes, outside the project."""
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    return (claude / "plans").resolve(), (Path.home() / ".cursor/plans").resolve()


def prepare_network(settings: Settings) -> None:
    """Before any HTTP client is built. A run that needs no network is not stopped by a bad proxy."""
    unchecked = "" if settings.planharden_provider == "openai" else "openai_base_url"
    addresses = [v for name, v in settings if name.endswith("_url") and name != unchecked and isinstance(v, str)]
    mend_environment(os.environ, addresses)


def process_environment() -> Mapping[str, str]:
    """For git, which is handed only the variables that it needs."""
    return os.environ
