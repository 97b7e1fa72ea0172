"""The routes. Until the App is set up there is no engine behind them, and they say so."""

import asyncio
from contextlib import ExitStack

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from planharden.server.dashboard.routes import Dashboard
from planharden.server.metrics import CONTENT_TYPE, Metrics
from planharden.server.pages import page
from planharden.server.runtime import Engine
from planharden.server.setup.page import SetupPage
from planharden.settings import Settings

_NOT_SET_UP = "The App is not set up. The server's log has the link."


class Site:
    def __init__(self, settings: Settings) -> None:
        self.setup = SetupPage(settings, self._start)
        self.metrics = Metrics()
        self._dashboard = Dashboard(settings, lambda: self._engine)
        self._engine: Engine | None = None
        self._running = ExitStack()
        self.routes = [
            Route("/", self._front, methods=["GET", "POST"]),
            Route("/webhook", self._webhook, methods=["POST"]),
            Route("/healthz", _alive),
            Route("/readyz", self._ready),
            Route("/metrics", self._measures),
            *self.setup.routes,
            *self._dashboard.routes,
        ]

    def run(self, engine: Engine) -> None:
        self._running.enter_context(engine.running())
        self._engine = engine

    def stop(self) -> None:
        self._running.close()

    async def not_found(self, _: Request, __: Exception) -> Response:
        return self._signpost(404)

    async def _front(self, request: Request) -> Response:
        if request.method == "POST":
            # A webhook address that lacks its path. `doctor` knows that by this status.
            return self._signpost(404)
        return RedirectResponse("/dashboard") if self._engine and self._dashboard.is_on else self._signpost(200)

    def _signpost(self, status: int) -> Response:
        is_set_up, has_dashboard = self._engine is not None, self._dashboard.is_on
        return page("signpost", status, is_lost=status == 404, is_set_up=is_set_up, has_dashboard=has_dashboard)

    async def _start(self, settings: Settings) -> None:
        await asyncio.to_thread(lambda: self.run(Engine(settings, self.metrics)))

    async def _webhook(self, request: Request) -> Response:
        response = await self._engine.webhook.receive(request) if self._engine else PlainTextResponse(_NOT_SET_UP, 503)
        self.metrics.delivered(request.headers.get("x-github-event", ""), response.status_code)
        return response

    async def _ready(self, _: Request) -> Response:
        trouble = await self._engine.trouble() if self._engine else _NOT_SET_UP
        return PlainTextResponse(trouble or "ready", 503 if trouble else 200)

    async def _measures(self, _: Request) -> Response:
        return Response(self.metrics.text(), media_type=CONTENT_TYPE)


async def _alive(_: Request) -> Response:
    return PlainTextResponse("ok")
