"""The model's key during set-up. It is checked, stored as soon as it will do, and never shown."""

import re
from dataclasses import dataclass

from pydantic import SecretStr

from planharden import wiring
from planharden.ports.model import MODEL_FAILURES, ModelError
from planharden.server.setup import credentials
from planharden.server.setup.form import Answers
from planharden.settings import Settings


@dataclass(frozen=True)
class ModelStatus:
    """All that a page may know."""

    provider: str
    # The setting that holds the provider's key, if it has one.
    setting: str
    is_asked: bool
    asks_workspace: bool
    is_usable: bool
    is_waiting: bool
    is_checked: bool
    doubt: str


class ModelKey:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # Another provider's credentials are settings, and a key typed here must never reach it.
        self._is_asked = settings.planharden_provider == "anthropic" and not wiring.has_model(settings)
        # A key that is good but for its workspace.
        self._waiting = ""
        self._is_checked, self._doubt = False, ""

    def status(self) -> ModelStatus:
        settings = credentials.with_stored(self._settings)
        return ModelStatus(
            provider=settings.planharden_provider,
            setting=wiring.provider_of(settings).key,
            is_asked=self._is_asked,
            asks_workspace=not self._settings.anthropic_workspace_id,
            is_usable=wiring.has_model(settings),
            is_waiting=bool(self._waiting),
            is_checked=self._is_checked,
            doubt=self._doubt,
        )

    async def take(self, answers: Answers) -> dict[str, str]:
        """Gives the mistakes, by field. An empty field keeps the key that was given before."""
        if not self._is_asked:
            if self._settings.planharden_provider == "anthropic":
                self._note(await _probe(self._settings))
            return {}
        if answers.forget_key:
            credentials.store_key(self._settings, "", "")
            self._waiting, self._is_checked, self._doubt = "", False, ""
        new = answers.key or self._waiting
        key = new or credentials.with_stored(self._settings).anthropic_api_key.get_secret_value()
        if not key:
            return {}
        if not re.fullmatch(r"[!-~]+", key):
            return {"key": "This has a space, or a character that no key has. Copy the key again."}
        return await self._check(key, bool(new), answers)

    async def _check(self, key: str, is_new: bool, answers: Answers) -> dict[str, str]:
        self._waiting = key if is_new else ""
        if not re.fullmatch(r"[\w-]*", answers.workspace, re.ASCII) or "workspace" in answers.holding_a_key():
            return {"workspace": "Give the workspace's id, which starts with wrkspc_."}
        workspace = self._settings.anthropic_workspace_id or answers.workspace
        tried = {"anthropic_api_key": SecretStr(key), "anthropic_workspace_id": workspace}
        error = await _probe(self._settings.model_copy(update=tried))
        if error and error.kind == "bad-key":
            self._waiting = ""
            return {"key": f"The model service did not accept {'this' if is_new else 'the stored'} key."}
        if error and error.kind == "needs-workspace":
            if self._settings.anthropic_workspace_id:
                return {
                    "key": "This key does not work with ANTHROPIC_WORKSPACE_ID. Change that and restart the server."
                }
            wrong = "The key does not work with this id." if workspace else "This key needs the id of a workspace."
            return {"workspace": wrong}
        if is_new:
            credentials.store_key(self._settings, key, answers.workspace)
        else:
            credentials.store(self._settings, anthropic_workspace_id=answers.workspace)
        self._waiting = ""
        self._note(error)
        return {}

    def _note(self, error: ModelError | None) -> None:
        """A service that cannot be reached now says nothing against the key, but the operator is told."""
        self._is_checked, self._doubt = error is None, MODEL_FAILURES[error.kind] if error else ""


async def _probe(settings: Settings) -> ModelError | None:
    model = wiring.LazyModel(settings)
    try:
        await model.probe(settings.planharden_model)
    except ModelError as error:
        return error
    finally:
        await model.close()
    return None
