"""What the setup page stores: one file in the data folder, readable by its owner only."""

import json
import os
from pathlib import Path

from pydantic import ValidationError

from planharden.errors import InputError
from planharden.settings import Settings

_FILE = "credentials.json"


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
    """The environment wins. If it names an App, nothing of the stored App is mixed in."""
    given = {name: getattr(settings, name) for name in settings.model_fields_set}
    stored = {
        name: value
        for name, value in _read(credentials_path(settings)).items()
        if not (name.startswith("github_") and names_an_app(settings))
    }
    try:
        return Settings(**(stored | given)) if stored else settings  # type: ignore[arg-type]
    except ValidationError as error:
        raise InputError(f"{credentials_path(settings)}: {error.errors()[0]['loc'][0]} is not valid.") from None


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
