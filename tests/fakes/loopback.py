"""Runs an ASGI app on a loopback port, for code that must talk to a real socket."""

import asyncio
import contextlib
import socket
import threading
from collections.abc import Iterator

import uvicorn

PATIENCE_SECONDS = 10


class _Server(uvicorn.Server):
    """uvicorn polls for the stop signal and then drains; this one stops at once and drops what is open."""

    def __init__(self, config):
        super().__init__(config)
        self.ready = threading.Event()

    async def main_loop(self):
        loop, stopping = asyncio.get_running_loop(), asyncio.Event()
        self.stop = lambda: loop.call_soon_threadsafe(stopping.set)
        self.ready.set()
        await stopping.wait()

    async def shutdown(self, sockets=None):
        for listener in self.servers:
            listener.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await asyncio.sleep(0)
        for task in self.server_state.tasks:
            task.cancel()
        await asyncio.gather(*self.server_state.tasks, return_exceptions=True)
        await self.lifespan.shutdown()

    def run(self, sockets=None):
        try:
            super().run(sockets)
        finally:
            self.ready.set()


def _quiet_when_cancelled(asgi_app):
    """uvicorn logs a cancelled request as a crash, which at shutdown it is not."""

    async def app(scope, receive, send):
        with contextlib.suppress(asyncio.CancelledError):
            await asgi_app(scope, receive, send)

    return app


@contextlib.contextmanager
def serve(asgi_app) -> Iterator[str]:
    """Yield the base URL of `asgi_app`, served from a thread. Only the app's own crashes are logged."""
    # asyncio sets TCP_NODELAY on accepted sockets only when the listener names its protocol.
    with socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        listener.bind(("127.0.0.1", 0))
        config = uvicorn.Config(
            _quiet_when_cancelled(asgi_app),
            loop="asyncio",
            ws="none",
            log_config=None,
            log_level="error",
            access_log=False,
            # Closing an idle connection races with a client that is about to reuse it.
            timeout_keep_alive=3600,
        )
        server = _Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="loopback", daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        if not server.ready.wait(PATIENCE_SECONDS) or not hasattr(server, "stop"):
            raise RuntimeError("The loopback server did not start.")
        try:
            yield url
        finally:
            server.stop()
            thread.join(PATIENCE_SECONDS)
