"""The dashboard's addresses, behind the operator's password."""

import base64
import hmac
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from planharden.errors import InputError, StoreError
from planharden.server.dashboard.actions import act
from planharden.server.dashboard.overview import overview
from planharden.server.dashboard.review import run_page
from planharden.server.dashboard.visit import Visit
from planharden.server.pages import notice
from planharden.server.runtime import Engine
from planharden.server.setup.credentials import with_stored
from planharden.settings import Settings

_SHORTEST_PASSWORD = 12


class Dashboard:
    def __init__(self, settings: Settings, engine: Callable[[], Engine | None]) -> None:
        self._settings = settings
        self._password = settings.planharden_dashboard_password.get_secret_value().encode()
        self._engine = engine
        if 0 < len(self._password) < _SHORTEST_PASSWORD:
            raise InputError(f"PLANHARDEN_DASHBOARD_PASSWORD must have at least {_SHORTEST_PASSWORD} characters.")
        self.is_on = bool(self._password)
        self.routes = [
            Route("/dashboard", self._guarded(overview)),
            Route("/dashboard/reviews/{id:uuid}", self._guarded(run_page)),
            Route("/dashboard/attention", self._guarded(act), methods=["POST"]),
        ]

    def _guarded(self, view: Callable[[Visit], Awaitable[Response]]) -> Callable[[Request], Awaitable[Response]]:
        async def guarded(request: Request) -> Response:
            if not self.is_on:
                return notice(404, "The dashboard is off", "Setting PLANHARDEN_DASHBOARD_PASSWORD turns it on.")
            if not hmac.compare_digest(self._password, _password_in(request)):
                refusal = notice(401, "This page needs the password", "Any user name will do.")
                refusal.headers["WWW-Authenticate"] = 'Basic realm="planharden", charset="UTF-8"'
                return refusal
            if (engine := self._engine()) is None:
                return notice(503, "The App is not set up", "The server's log has the link.")
            try:
                return await view(Visit(request, with_stored(self._settings), engine))
            except StoreError as error:
                return notice(503, "The database cannot be read", str(error))
            except InputError as error:
                return notice(503, "The stored settings cannot be read", str(error))

        return guarded


def _password_in(request: Request) -> bytes:
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    try:
        return base64.b64decode(encoded).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""
