"""/setup: creates the App through GitHub's manifest flow.

The answers are kept here and every POST ends in a redirect, so each page survives Back and reload, and tabs agree.
"""

import asyncio
import hmac
import json
import re
import secrets
from dataclasses import dataclass, replace
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from planharden import wiring
from planharden.errors import InputError, StoreError
from planharden.github import registration
from planharden.ports.github import GitHubError
from planharden.server.pages import notice, page
from planharden.server.setup import credentials, handover
from planharden.server.setup.form import Answers, is_loopback, mistakes
from planharden.server.setup.model_key import ModelKey
from planharden.settings import Settings


@dataclass(frozen=True)
class _Offer:
    """Answers with no mistake. GitHub's reply names them by `state`."""

    state: str
    answers: Answers
    own_url: str


class SetupPage:
    def __init__(self, settings: Settings, start: handover.Start) -> None:
        self.token = secrets.token_urlsafe(24)
        # A provider that cannot work is refused now, and not once the App has been created.
        wiring.require_provider(settings)
        self._settings, self._start = settings, start
        self._fixed_server = settings.github_server_url if "github_server_url" in settings.model_fields_set else ""
        # GitHub refuses a name that is taken, which stops a tab that is already there from making a second App.
        self._suffix = secrets.token_hex(3)
        self._key = ModelKey(settings)
        self._answers: Answers | None = None
        self._wrong: dict[str, str] = {}
        self._offers: list[_Offer] = []
        # The offer and the code of the reply that GitHub has given an App for.
        self._reply: tuple[_Offer, str] | None = None
        self._received: handover.Received | None = None
        self._problem = ""
        self._one_change = asyncio.Lock()
        self._done = self._has_an_app()
        self.routes = [
            Route("/setup", self._form, methods=["GET", "POST"]),
            Route("/setup/confirm", self._confirm, methods=["GET", "POST"]),
            Route("/setup/created", self._created),
            Route("/setup/done", self._last_page),
        ]

    async def _form(self, request: Request) -> Response:
        if request.method == "POST":
            answers = Answers.of(await request.body())
            async with self._one_change:
                return self._detour(answers.token) or await self._take(request, answers)
        if detour := self._detour(request.query_params.get("token", "")):
            return detour
        own = str(request.base_url).rstrip("/")
        first = Answers(
            public_url="" if is_loopback(own) else own,
            server_url=self._settings.github_server_url,
            workspace=credentials.read_stored(self._settings).get("anthropic_workspace_id", ""),
        )
        return page(
            "setup",
            token=self.token,
            answers=self._answers or first,
            wrong=self._wrong,
            port=request.url.port or 8000,
            fixed_server=self._fixed_server,
            model=self._key.status(),
        )

    async def _take(self, request: Request, answers: Answers) -> Response:
        answers = replace(answers, server_url=self._fixed_server or answers.server_url)
        self._answers, self._wrong = answers.to_show(), mistakes(answers, bool(self._fixed_server))
        try:
            # With or without a key: it must be known that secrets can be stored before GitHub hands them out.
            credentials.store(self._settings)
            self._wrong |= await self._key.take(answers)
        except InputError as error:
            self._wrong["storage"] = str(error)
        if self._wrong:
            return _to("/setup", token=self.token)
        # Behind a proxy, only the browser knows by which address it came.
        origin = request.headers.get("origin", "")
        own_url = origin if origin.startswith("http") else str(request.base_url).rstrip("/")
        self._offers.append(_Offer(secrets.token_urlsafe(24), answers.to_show(), own_url))
        return _to("/setup/confirm", token=self.token)

    async def _confirm(self, request: Request) -> Response:
        async with self._one_change:
            if detour := self._detour(request.query_params.get("token", "")):
                return detour
            if self._wrong or not self._offers:
                return _to("/setup", token=self.token)
        offer = self._offers[-1]
        answers = offer.answers
        if request.method == "POST":
            # The form comes by here, so that a page that was left open creates nothing. 307 sends its body on.
            if not _same(offer.state, request.query_params.get("state", "")):
                return _to("/setup/confirm", token=self.token, changed="yes")
            return _redirect(registration.creation_url(answers.server_url, answers.owner, offer.state), 307)
        back = f"{offer.own_url}/setup/created"
        manifest = registration.manifest(answers.public_url, back, answers.owner or self._suffix, answers.may_commit)
        return page(
            "setup_confirm",
            token=self.token,
            state=offer.state,
            answers=answers,
            model=self._key.status(),
            has_changed="changed" in request.query_params,
            manifest=manifest,
            as_json=json.dumps(manifest),
            optional_events=registration.OPTIONAL_EVENTS,
            with_fewer_events=json.dumps(registration.without_optional_events(manifest)),
        )

    async def _created(self, request: Request) -> Response:
        state, code = request.query_params.get("state", ""), request.query_params.get("code", "")
        offer = next((offer for offer in self._offers if _same(offer.state, state)), None)
        if offer is None or not re.fullmatch(r"[\w-]+", code):
            advice = "If GitHub has created an App, delete it there. Then start again from the link in the log."
            return _gone() if self._done else notice(403, "This reply is not for this set-up", advice)
        async with self._one_change:
            if self._reply and self._reply != (offer, code):
                advice = "This server uses the first. Delete the App that GitHub has just created, in its settings."
                return notice(409, "GitHub has created a second App", advice)
            try:
                return _to("/setup/done", token=self.token) if self._done else await self._finish(offer, code)
            except GitHubError as error:
                advice = "Reload this page within the hour. After that, delete the App on GitHub and start again."
                return notice(502, "GitHub did not hand over the App", f"{error}. {advice}")
            except (InputError, StoreError) as error:
                advice = "If you can mend that while the server runs, do so and reload this page."
                return notice(500, "The App was created, but could not be started", f"{error} {advice}")

    async def _finish(self, offer: _Offer, code: str) -> Response:
        if self._received is None:
            if self._has_an_app():
                # As by a second server on this data folder. Going on would overwrite that App's only key.
                advice = "Delete the App that GitHub has just created, and restart this server to use the first."
                return notice(409, "Another App has been set up here", advice)
            self._received = await handover.receive(self._settings, offer.answers.server_url, code)
            self._reply = offer, code
        self._problem = await handover.put_to_work(self._settings, self._received, self.token, self._start)
        self._done, self._received = True, None
        return _to("/setup/done", token=self.token)

    async def _last_page(self, request: Request) -> Response:
        token = request.query_params.get("token", "")
        if not self._done:
            return self._detour(token) or _to("/setup", token=token)
        if not (facts := handover.last_page_for(self._settings, token)):
            return _gone()
        return page(
            "setup_done",
            app=facts,
            problem=self._problem,
            model=self._key.status(),
            has_dashboard=bool(self._settings.planharden_dashboard_password),
            path=credentials.credentials_path(self._settings),
        )

    def _detour(self, token: str) -> Response | None:
        """Where a request goes instead, unless it has the token and there is no App yet."""
        if self._done:
            return _to("/setup/done", token=token) if handover.last_page_for(self._settings, token) else _gone()
        if not _same(self.token, token):
            advice = "Open the link that the server printed when it last started. It changes at every start."
            return notice(403, "This page needs its link", advice)
        return _to("/setup/created", state=self._reply[0].state, code=self._reply[1]) if self._reply else None

    def _has_an_app(self) -> bool:
        return credentials.names_an_app(credentials.with_stored(self._settings))


def _to(path: str, **query: str) -> Response:
    return _redirect(f"{path}?{urlencode(query)}", 303)


def _redirect(url: str, status: int) -> Response:
    return RedirectResponse(url, status, {"Referrer-Policy": "same-origin", "Cache-Control": "no-store"})


def _same(secret: str, given: str) -> bool:
    return hmac.compare_digest(secret.encode(), given.encode(errors="replace"))


def _gone() -> Response:
    return notice(404, "Set-up is done", "The command “planharden doctor” tests the installation.")
