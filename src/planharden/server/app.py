"""`planharden serve`: the routes, and what starts and stops with them."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import structlog
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from planharden import limits, wiring
from planharden.errors import InputError
from planharden.server import jobs
from planharden.server.bursts import Bursts
from planharden.server.logs import configure_logging
from planharden.server.webhook import Webhook
from planharden.server.worker import Worker
from planharden.settings import Settings

log = structlog.get_logger()


def serve(settings: Settings, host: str, port: int) -> None:
    configure_logging()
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
    github, services = wiring.github_app(settings), wiring.server_services(settings)
    debounce = settings.planharden_debounce_seconds
    accounts = settings.planharden_allowed_accounts.replace(",", " ").split()
    bursts = Bursts(debounce)
    queue_url = wiring.database_url(settings, "jobs.sqlite")

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with (
            jobs.running_jobs(queue_url, Worker(github, services, debounce), bursts),
            asyncio.TaskGroup() as background,
        ):
            log.info("listening", webhook=f"{address}/webhook")
            if isinstance(services.model, wiring.LazyModel):
                background.create_task(services.model.load())
            else:
                log.warning("ANTHROPIC_API_KEY is not set, so only the free checks will run")
            yield

    webhook = Webhook(settings.github_webhook_secret.get_secret_value(), partial(jobs.enqueue, bursts=bursts), accounts)
    routes = [Route("/webhook", webhook.receive, methods=["POST"]), Route("/healthz", _alive)]
    return Starlette(routes=routes, lifespan=lifespan, max_body_size=limits.WEBHOOK_BYTES)


async def _alive(_: Request) -> Response:
    return PlainTextResponse("ok")
