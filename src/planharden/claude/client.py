"""Streams one reply."""

import asyncio
import time
from dataclasses import replace
from typing import Any

import anthropic
import httpx2
from anthropic.types import Message

from planharden.claude import wire
from planharden.claude.failures import of_error, of_stop_reason
from planharden.claude.providers import Client, Cloud, Vertex, lacks_credentials
from planharden.findings.report import Usage
from planharden.model.attempts import Attempt, Patience, Retrying
from planharden.model.failures import Failure
from planharden.model.prices import OwnPrices
from planharden.ports.model import ModelError, Reply, Request, Turn

_WITHOUT_EFFORT = ("claude-haiku-4-5",)
# Called directly, and not from code that the service runs, which zero-retention accounts may not use.
_WEB_SEARCH = {"type": "web_search_20260318", "name": "web_search", "max_uses": 3, "allowed_callers": ["direct"]}
# The only version that Vertex offers.
_BASIC_WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": 3}
_MOST_PAUSES = 3
_PROBE_SECONDS = 20
_MOST_CACHE_MARKERS = 4


class Claude(Retrying):
    reply_format = wire.BLOCKS

    def __init__(
        self,
        api_key: str,
        base_url: str,
        patience: Patience | None = None,
        http_client: httpx2.AsyncClient | None = None,
        cloud: Cloud | None = None,
        workspace_id: str = "",
        prices: OwnPrices = (),
    ) -> None:
        """A cloud has credentials and an address of its own, so with one the first two arguments are not used."""
        super().__init__(api_key, patience, prices)
        self._search = _BASIC_WEB_SEARCH if isinstance(cloud, Vertex) else _WEB_SEARCH
        timeout = httpx2.Timeout(self.patience.silence, connect=10)
        options: dict[str, Any] = {"max_retries": 0, "timeout": timeout, "http_client": http_client}
        if workspace_id and not cloud:
            options["default_headers"] = {"anthropic-workspace-id": workspace_id}
        # With the key and the address both given, the SDK looks for no credential of its own.
        self._client: Client = (
            cloud.client(**options)
            if cloud
            else anthropic.AsyncAnthropic(api_key=api_key, base_url=base_url, **options)
        )

    async def close(self) -> None:
        await self._client.close()

    async def probe(self, model: str) -> None:
        """One attempt, as someone is waiting. The clouds describe no models, so there it costs a token."""
        try:
            async with asyncio.timeout(_PROBE_SECONDS):
                if isinstance(self._client, anthropic.AsyncAnthropic):
                    await self._client.models.retrieve(model)
                else:
                    await self._client.messages.create(
                        model=model, max_tokens=1, messages=[{"role": "user", "content": "Hi"}]
                    )
        except TimeoutError:
            raise ModelError("timeout") from None
        except ValueError:
            # The SDK refuses an id that cannot be part of an address.
            raise ModelError("unknown-model") from None
        except Exception as error:  # noqa: BLE001 - what is no failure of the call is raised again
            failure = _failure(error)
            raise ModelError(failure.kind, detail=self._shown(failure.detail)) from None

    async def _attempt(self, attempt: Attempt) -> Reply | Failure:
        request = attempt.request
        for _ in range(_MOST_PAUSES + 1):
            message = await self._stream(request, attempt)
            if isinstance(message, Failure):
                return message
            if message.stop_reason != "pause_turn":
                return _reply(message)
            # The service pauses a long search, and goes on when it is sent its own turn back.
            request = replace(request, turns=(*request.turns, Turn(_reply(message))))
        return Failure("timeout")

    async def _stream(self, request: Request, attempt: Attempt) -> Message | Failure:
        message, began = None, time.monotonic()
        try:
            async with self._client.messages.stream(**_parameters(request, attempt.room, self._search)) as stream:
                async for event in stream:
                    message = stream.current_message_snapshot
                    if event.type == "content_block_start":
                        attempt.started()
        except Exception as error:  # noqa: BLE001 - what is no failure of the call is raised again
            return _failure(error)
        finally:
            if message:
                attempt.spent.append(_usage(message, attempt, began))
        if message is None:
            return Failure("unavailable", detail="the stream was empty")
        return of_stop_reason(message, stream.request_id) or message


def _failure(error: Exception) -> Failure:
    if lacks_credentials(error):
        # Its text can quote the address that hands out credentials.
        return Failure("bad-key", detail=f"no cloud credentials could be had ({type(error).__name__})")
    if not isinstance(error, anthropic.APIError | httpx2.TransportError):
        raise error
    return of_error(error)


def _parameters(request: Request, room: int, search: dict[str, Any]) -> dict[str, Any]:
    output: dict[str, Any] = (
        {} if any(name in request.model for name in _WITHOUT_EFFORT) else {"effort": request.effort}
    )
    if request.schema:
        # Not output_format=, with which the SDK raises on a cut-off reply and loses its usage and stop reason.
        output["format"] = {"type": "json_schema", "schema": anthropic.transform_schema(request.schema)}
    # A marker looks back 20 blocks, which one turn of tools can fill, so the turn before keeps its own.
    messages = wire.messages(request.parts, request.cached_parts[-_MOST_CACHE_MARKERS:])
    optional = {
        "output_config": output,
        "tools": [search] if request.web_search else [wire.tool(each) for each in request.tools],
        "tool_choice": {"type": "none"} if request.must_answer else None,
    }
    fixed = {"model": request.model, "max_tokens": room, "system": request.system, "messages": messages}
    return fixed | {name: value for name, value in optional.items() if value}


def _reply(message: Message) -> Reply:
    blocks = [block.to_dict(exclude_none=True) for block in message.content]
    # The API may send an empty text block, and refuses to be sent one.
    return wire.BLOCKS.load([block for block in blocks if block["type"] != "text" or block["text"]])


def _usage(message: Message, attempt: Attempt, began: float) -> Usage:
    output = message.usage.output_tokens
    if message.stop_reason is None:
        received = (getattr(block, part, "") for block in message.content for part in ("thinking", "text", "input"))
        output = max(output, attempt.unreported_output("".join(map(str, received)), began))
    return Usage(
        calls=1,
        input_tokens=message.usage.input_tokens,
        cache_write_tokens=message.usage.cache_creation_input_tokens or 0,
        cache_read_tokens=message.usage.cache_read_input_tokens or 0,
        output_tokens=output,
        searches=message.usage.server_tool_use.web_search_requests if message.usage.server_tool_use else 0,
    )
