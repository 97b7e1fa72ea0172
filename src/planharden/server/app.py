"""`planharden serve`: the routes, and what starts and stops with them."""

import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from planharden import limits
from planharden.errors import InputError
from planharden.server.engine import Engine
from planharden.server.logs import configure_logging
from planharden.settings import Settings

log = structlog.get_logger()


def serve(settings: Settings, host: str, port: int) -> None:
    configure_logging()
    # Each step of a database query gives up the GIL, and by default waits 5 ms to get it back from a busy review.
    sys.setswitchinterval(0.0002)
    _require_credentials(settings)
    listener = _listen(host, port)
    app = _build_app(settings, f"http://{host}:{listener.getsockname()[1]}")
    config = uvicorn.Config(app, log_config=None, access_log=False, lifespan="on", timeout_graceful_shutdown=5)
    uvicorn.Server(config).run([listener])


def _require_credentials(settings: Settings) -> None:
    given = {
        "GITHUB_APP_ID": settings.github_app_id,
        "GITHUB_PRIVATE_KEY or GITHUB_PRIVATE_KEY_PATH": settings.private_key(),
        "GITHUB_WEBHOOK_SECRET": settings.github_webhook_secret.get_secret_value().strip(),
    }
    if missing := [name for name, value in given.items() if not value]:
        raise InputError(f"The App cannot start without {', '.join(missing)}. docs/install.md says how to get them.")


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
    # Accepted connections inherit this; without it each answer waits 40 ms for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _build_app(settings: Settings, address: str) -> Starlette:
    engine = Engine(settings)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        with engine.running():
            log.info("listening", webhook=f"{address}/webhook")
            yield

    routes = [Route("/webhook", engine.webhook.receive, methods=["POST"]), Route("/healthz", _alive)]
    return Starlette(routes=routes, lifespan=lifespan, max_body_size=limits.WEBHOOK_BYTES)


async def _alive(_: Request) -> Response:
    return PlainTextResponse("ok")
