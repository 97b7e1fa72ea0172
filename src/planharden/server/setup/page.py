"""/setup: creates the App through GitHub's manifest flow, stores its secrets, and starts it."""

import asyncio
import hmac
import json
import re
import secrets
from collections.abc import Awaitable, Callable

import structlog
from starlette.requests import Request
from starlette.responses import Response

from planharden import wiring
from planharden.errors import InputError, StoreError
from planharden.github import registration
from planharden.ports.github import GitHubError
from planharden.server.pages import notice, page
from planharden.server.setup import credentials
from planharden.server.setup.form import Answers, is_loopback, mistakes
from planharden.settings import Settings

log = structlog.get_logger()


class SetupPage:
    def __init__(self, settings: Settings, start: Callable[[Settings], Awaitable[None]]) -> None:
        self.token = secrets.token_urlsafe(24)
        # An unknown provider is refused now, and not when the page is shown.
        wiring.provider_of(settings)
        self._settings = settings
        self._fixed_server = settings.github_server_url if "github_server_url" in settings.model_fields_set else ""
        self._start = start
        # Each `state` that was sent to GitHub, and the server that it was sent to.
        self._states: dict[str, str] = {}
        # By `state`. GitHub hands an App's secrets out once, so they are held until they are stored and in use.
        self._received: dict[str, registration.Created] = {}
        self._one_reply = asyncio.Lock()
        self._done = credentials.names_an_app(credentials.with_stored(settings))

    async def form(self, request: Request) -> Response:
        if request.method != "POST":
            own = str(request.base_url).rstrip("/")
            token, server = request.query_params.get("token", ""), self._settings.github_server_url
            answers = Answers(public_url="" if is_loopback(own) else own, server_url=server, token=token)
            return self._refusal(token) or self._form(request, answers, {})
        answers = Answers.of(await request.body())
        if refusal := self._refusal(answers.token):
            return refusal
        if wrong := await mistakes(answers, self._settings):
            return self._form(request, answers, wrong)
        key = {"anthropic_api_key": answers.key, "anthropic_key_for": self._settings.anthropic_base_url}
        try:
            # With or without a key: it must be known that secrets can be stored before GitHub hands them out.
            credentials.store(self._settings, **(key if answers.key else {}))
        except InputError as error:
            return notice(500, "The secrets cannot be stored", str(error))
        state = secrets.token_urlsafe(24)
        self._states[state] = self._fixed_server or answers.server_url
        # Behind a proxy, only the browser knows by which address it came.
        origin = request.headers.get("origin", "")
        back = f"{origin if origin.startswith('http') else str(request.base_url).rstrip('/')}/setup/created"
        manifest = registration.manifest(answers.public_url, back, answers.owner, answers.may_commit)
        action = registration.creation_url(self._states[state], answers.owner, state)
        return page("setup_confirm", manifest=manifest, as_json=json.dumps(manifest), action=action, answers=answers)

    async def created(self, request: Request) -> Response:
        async with self._one_reply:
            return await self._created(request)

    async def _created(self, request: Request) -> Response:
        state, code = request.query_params.get("state", ""), request.query_params.get("code", "")
        server = next((url for sent, url in self._states.items() if _same(sent, state)), None)
        if self._done:
            return _gone()
        if server is None or not re.fullmatch(r"[\w-]+", code):
            advice = (
                "If GitHub has created an App, delete it there. Then start again from the link in the server's log."
            )
            return notice(403, "This reply is not for this set-up", advice)
        told = "github_api_url" in self._settings.model_fields_set
        api_url = self._settings.github_api_url if told else registration.api_url_of(server)
        try:
            if state not in self._received:
                if credentials.names_an_app(credentials.with_stored(self._settings)):
                    # As by a second server on this data folder. Going on would overwrite that App's only key.
                    advice = "Delete the App that GitHub has just created, and restart this server to use the first."
                    return notice(409, "Another App has been set up here", advice)
                self._received[state] = await registration.convert(api_url, code)
            return await self._finish(self._received[state], server, api_url)
        except GitHubError as error:
            return notice(502, "GitHub did not hand over the App", f"{error}. Reload this page within the hour.")
        except (InputError, StoreError) as error:
            advice = "If you can mend that while the server runs, do so and reload this page."
            return notice(500, "The App was created, but could not be started", f"{error} {advice}")

    async def _finish(self, app: registration.Created, server_url: str, api_url: str) -> Response:
        credentials.store(
            self._settings,
            github_app_id=app.id,
            github_private_key=app.private_key,
            github_webhook_secret=app.webhook_secret,
            github_server_url=server_url,
            github_api_url=api_url,
        )
        settings, problem = credentials.with_stored(self._settings), ""
        secret = settings.github_webhook_secret.get_secret_value()
        # The operator's own GITHUB_WEBHOOK_SECRET wins over the one that GitHub chose.
        if not app.has_secret or secret != app.webhook_secret:
            try:
                async with wiring.github_app(settings).api() as api:
                    await registration.set_webhook_secret(api, secret)
            except GitHubError as error:
                problem = str(error)
        await self._start(settings)
        self._done = True
        self._received.clear()
        install = f"{app.url}/installations/new"
        log.info("set up", install=install)
        path, has_model = credentials.credentials_path(settings), wiring.has_model(settings)
        return page("setup_done", name=app.name, install=install, path=path, problem=problem, has_model=has_model)

    def _form(self, request: Request, answers: Answers, wrong: dict[str, str]) -> Response:
        return page(
            "setup",
            400 if wrong else 200,
            answers=answers,
            wrong=wrong,
            port=request.url.port or 8000,
            fixed_server=self._fixed_server,
            has_model=wiring.has_model(self._settings),
            has_stored_key=wiring.has_model(credentials.with_stored(self._settings)),
        )

    def _refusal(self, token: str) -> Response | None:
        if self._done:
            return _gone()
        advice = "Open the link that the server printed when it last started. It changes at every start."
        return None if _same(self.token, token) else notice(403, "This page needs its link", advice)


def _same(secret: str, given: str) -> bool:
    return hmac.compare_digest(secret.encode(), given.encode(errors="replace"))


def _gone() -> Response:
    return notice(404, "Set-up is done", "The command “planharden doctor” tests the installation.")
