"""Two ways to reach one handler. Neither buffers, so timing, stalls and hang-ups are real in both."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass

import httpx
import httpx2
import respx
from starlette.requests import Request


@dataclass
class Answer(httpx.AsyncByteStream):
    status: int
    headers: dict
    chunks: AsyncGenerator
    # A generator that never started runs no `finally`, so the end of a call is reported from outside it.
    on_close: Callable = lambda: None

    def __aiter__(self):
        return self.chunks

    async def aclose(self):
        self.on_close()
        await self.chunks.aclose()


def asgi_app(handle):
    async def app(scope, receive, send):
        if scope["type"] != "http":
            return
        request = Request(scope, receive)
        content = await request.body()

        async def reply():
            answer = await handle(request.method, request.url.path, request.headers, content)
            try:
                headers = [(name.encode(), value.encode()) for name, value in answer.headers.items()]
                await send({"type": "http.response.start", "status": answer.status, "headers": headers})
                async for chunk in answer:
                    await send({"type": "http.response.body", "body": chunk, "more_body": True})
                await send({"type": "http.response.body"})
            finally:
                await answer.aclose()

        async with asyncio.TaskGroup() as tasks:
            replying = tasks.create_task(reply())
            # With the body read, the only message left is the disconnect, also sent when the reply ends.
            await receive()
            replying.cancel()

    return app


async def _within(seconds, awaitable):
    """A mock transport has no socket to apply the client's read timeout to."""
    try:
        async with asyncio.timeout(seconds):
            return await awaitable
    except TimeoutError:
        raise httpx2.ReadTimeout("The model sent nothing in time.") from None


class _Relay(httpx2.AsyncByteStream):
    def __init__(self, stream, patience):
        self.stream, self.patience = stream, patience

    async def __aiter__(self):
        chunks = aiter(self.stream)
        while (chunk := await _within(self.patience, anext(chunks, None))) is not None:
            yield chunk

    async def aclose(self):
        await self.stream.aclose()


def respx_client(handle):
    """respx speaks httpx and the SDK speaks httpx2, so each request and response is carried across."""

    async def routed(request):
        answer = await handle(request.method, request.url.path, request.headers, request.content)
        return httpx.Response(answer.status, headers=answer.headers, stream=answer)

    router = respx.Router(assert_all_called=False)
    router.route().mock(side_effect=routed)

    async def carry(request):
        patience = request.extensions.get("timeout", {}).get("read")
        content = await request.aread()
        twin = httpx.Request(request.method, str(request.url), headers=request.headers.raw, content=content)
        response = await _within(patience, router.async_handler(twin))
        stream = _Relay(response.stream, patience)
        return httpx2.Response(response.status_code, headers=response.headers.raw, stream=stream)

    return httpx2.AsyncClient(transport=httpx2.MockTransport(carry), trust_env=False)
