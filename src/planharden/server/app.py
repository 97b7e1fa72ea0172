"""`planharden serve`: listens, and starts and stops what stands behind the routes."""

import gc
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
import uvicorn
from starlette.applications import Starlette

from planharden import limits, wiring
from planharden.errors import InputError
from planharden.server.logs import configure_logging
from planharden.server.routes import Site
from planharden.server.runtime import Engine
from planharden.server.setup.credentials import missing_credentials, names_an_app, with_stored
from planharden.settings import Settings, prepare_network

log = structlog.get_logger()


def serve(settings: Settings, host: str, port: int) -> None:
    configure_logging()
    # Each step of a database query gives up the GIL, and by default waits 5 ms to get it back from a busy review.
    sys.setswitchinterval(0.0002)
    site, complete = Site(settings), with_stored(settings)
    prepare_network(complete)
    listener, engine = _listen(host, port), None
    if names_an_app(complete):
        if missing := ", ".join(missing_credentials(complete)):
            raise InputError(f"The App cannot start without {missing}. docs/install.md says how to get them.")
        engine = Engine(complete, site.metrics)
    else:
        # A database that cannot be opened is better found now than after the App has been created.
        wiring.server_database(settings).close()
    shown = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"http://{shown}:{listener.getsockname()[1]}"

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        if engine:
            site.run(engine)
            log.info("listening", webhook=f"{address}/webhook")
        else:
            print(f"To set planharden up, open {address}/setup?token={site.setup.token}", flush=True)
        try:
            yield
        finally:
            site.stop()

    app = Starlette(routes=site.routes, lifespan=lifespan, max_body_size=limits.WEBHOOK_BYTES)
    app.add_exception_handler(404, site.not_found)
    config = uvicorn.Config(app, log_config=None, access_log=False, lifespan="on", timeout_graceful_shutdown=5)
    # What is loaded by now stays. From here on garbage is collected at Python's usual pace, which `main` had slowed.
    gc.freeze()
    gc.set_threshold(700, 10, 10)
    uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
    # Accepted connections inherit this; without it each answer waits 40 ms for a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
