"""/dashboard: read-only pages behind the operator's password."""

import base64
import hmac
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from planharden import limits
from planharden.errors import InputError, StoreError
from planharden.render.dashboard import annotated, chart
from planharden.server.jobs.history import OVERHEADS
from planharden.server.pages import notice, page
from planharden.server.setup.credentials import with_stored
from planharden.settings import Settings
from planharden.store.history import History

View = Callable[[Request, History], Awaitable[Response]]

_SHORTEST_PASSWORD = 12
_DAYS = 30
_PAGE = 25
_FAILURES = 10
_ACCOUNTS = 20


class Dashboard:
    def __init__(self, settings: Settings, history: Callable[[], History | None]) -> None:
        self._settings = settings
        self._password = settings.planharden_dashboard_password.get_secret_value().encode()
        self._history = history
        if 0 < len(self._password) < _SHORTEST_PASSWORD:
            raise InputError(f"PLANHARDEN_DASHBOARD_PASSWORD must have at least {_SHORTEST_PASSWORD} characters.")
        self.routes = [
            Route("/dashboard", self._guarded(self._overview)),
            Route("/dashboard/reviews/{id:uuid}", self._guarded(self._review)),
        ]

    def _guarded(self, view: View) -> Callable[[Request], Awaitable[Response]]:
        async def guarded(request: Request) -> Response:
            if not self._password:
                return notice(404, "The dashboard is off", "Setting PLANHARDEN_DASHBOARD_PASSWORD turns it on.")
            if not hmac.compare_digest(self._password, _password_in(request)):
                refusal = notice(401, "This page needs the password", "Any user name will do.")
                refusal.headers["WWW-Authenticate"] = 'Basic realm="planharden", charset="UTF-8"'
                return refusal
            if (history := self._history()) is None:
                return notice(503, "The App is not set up", "The server's log has the link.")
            try:
                return await view(request, history)
            except StoreError as error:
                return notice(503, "The database cannot be read", str(error))
            except InputError as error:
                return notice(503, "The stored settings cannot be read", str(error))

        return guarded

    async def _overview(self, request: Request, history: History) -> Response:
        now, number = datetime.now(UTC), max(1, _whole(request, "page"))
        since = now - timedelta(_DAYS - 1)
        spent, names = await history.spent(since.date()), await history.account_names()
        accounts = sorted(spent, key=lambda account: -sum(spent[account].values()))
        asked = _whole(request, "installation")
        account = asked if asked in spent else next(iter(accounts), 0)
        reviews = await history.recent(False, _PAGE + 1, (number - 1) * _PAGE)
        return page(
            "dashboard",
            reviews=reviews[:_PAGE],
            number=number,
            has_older=len(reviews) > _PAGE,
            failures=await history.recent(True, _FAILURES),
            scores=sorted(await history.scorecard(since), key=lambda s: (-s.fixed, -s.raised, -s.dollars)),
            accounts={each: names.get(each, f"installation {each}") for each in [*accounts[:_ACCOUNTS], account]},
            account=account,
            overheads=OVERHEADS,
            chart=chart(spent.get(account, {}), now.date(), _DAYS, self._settings.planharden_daily_budget_usd),
            server=with_stored(self._settings).github_server_url,
        )

    async def _review(self, request: Request, history: History) -> Response:
        found = await history.one(request.path_params["id"].hex)
        if found is None:
            return notice(404, "There is no such review", f"Reviews are listed for {limits.HISTORY_KEPT.days} days.")
        server = with_stored(self._settings).github_server_url
        return page("review", run=found[0], details=found[1], annotated=annotated, server=server, kept=limits.KEPT.days)


def _password_in(request: Request) -> bytes:
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    try:
        return base64.b64decode(encoded).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


def _whole(request: Request, name: str) -> int:
    given = request.query_params.get(name, "")
    return int(given) if given.isdecimal() and len(given) < 16 else 0
