"""What the setup page stores: one file in the data folder, readable by its owner only."""

import json
import os
from pathlib import Path

from pydantic import ValidationError

from planharden.errors import InputError
from planharden.settings import Settings, process_environment

_FILE = "credentials.json"
_OF_THE_KEY = ("anthropic_api_key", "anthropic_workspace_id")
_OF_THE_APP = ("github_app_id", "github_private_key", "github_webhook_secret", "github_server_url", "github_api_url")


def credentials_path(settings: Settings) -> Path:
    return settings.data_dir / _FILE


def names_an_app(settings: Settings) -> bool:
    return bool(settings.github_app_id or settings.github_private_key or settings.github_private_key_path)


def missing_credentials(settings: Settings) -> list[str]:
    given = {
        "GITHUB_APP_ID": settings.github_app_id,
        "GITHUB_PRIVATE_KEY or GITHUB_PRIVATE_KEY_PATH": settings.private_key(),
        "GITHUB_WEBHOOK_SECRET": settings.github_webhook_secret.get_secret_value().strip(),
    }
    return [name for name, value in given.items() if not value]


def with_stored(settings: Settings) -> Settings:
    """The environment wins. If it names an App, or a key, nothing of the stored one is mixed in."""
    given = {name: getattr(settings, name) for name in settings.model_fields_set}
    # No other setting is taken from the file, as a checkout's .env can say which folder holds it.
    wanted = (*(() if settings.anthropic_api_key else _OF_THE_KEY), *(() if names_an_app(settings) else _OF_THE_APP))
    stored = {name: value for name, value in _read(credentials_path(settings)).items() if name in wanted}
    try:
        return Settings(**(stored | given)) if stored else settings  # type: ignore[arg-type]
    except ValidationError as error:
        raise InputError(f"{credentials_path(settings)}: {error.errors()[0]['loc'][0]} is not valid.") from None


def for_doctor(settings: Settings) -> Settings:
    """It may run in another project's checkout, whose .env must not steer the operator's keys elsewhere."""
    complete, stored, environment = with_stored(settings), _read(credentials_path(settings)), process_environment()
    stored_key = bool(complete.anthropic_api_key) and not settings.anthropic_api_key
    stored_app = names_an_app(complete) and not names_an_app(settings)
    exported_app = any(environment.get(name) for name in ("GITHUB_PRIVATE_KEY", "GITHUB_PRIVATE_KEY_PATH"))
    for name, key_is_from_elsewhere, set_up_with in (
        ("anthropic_base_url", stored_key, stored.get("anthropic_key_for")),
        ("github_api_url", stored_app or exported_app, stored.get("github_api_url") if stored_app else None),
    ):
        is_new = getattr(complete, name) not in (Settings.model_fields[name].default, set_up_with)
        if key_is_from_elsewhere and is_new and not environment.get(name.upper()):
            raise InputError(f"{name.upper()} comes from .env but its key does not. Set it in the environment.")
    return complete


def read_stored(settings: Settings) -> dict[str, str]:
    return _read(credentials_path(settings))


def store_key(settings: Settings, key: str, workspace: str) -> None:
    values = {"anthropic_api_key": key, "anthropic_workspace_id": workspace}
    store(settings, **values, anthropic_key_for=settings.anthropic_base_url)


def store(settings: Settings, **values: str) -> None:
    """Adds to what is stored, all at once or not at all."""
    path = credentials_path(settings)
    draft = path.with_suffix(".new")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            json.dump(_read(path) | values, file, indent=2)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror}). Set PLANHARDEN_DATA_DIR elsewhere.") from None


def _read(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, TypeError):
        raise InputError(f"{path} is damaged. Delete it to set the App up again.") from None
