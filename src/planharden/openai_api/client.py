"""Streams one reply from the one address that it was given."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import httpx2
import openai

from planharden.findings.report import Usage
from planharden.model.attempts import Attempt, Patience, Retrying
from planharden.model.budget import tokens
from planharden.model.failures import Failure, of_connection
from planharden.model.prices import OwnPrices
from planharden.openai_api.chat import chat_body, fewest_tokens, take_chunk
from planharden.openai_api.failures import of_answer, told_by
from planharden.openai_api.responses import response_body, take_event
from planharden.openai_api.streamed import Body, Streamed
from planharden.ports.model import Reply, ReplyFormat, Request

_HEADERS = ("host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent")
_LEAST_ROOM = 2_000


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    # Whether it is spoken to in Chat Completions, and not in Responses.
    is_chat: bool
    # None leaves it to the server to refuse what does not fit.
    context_tokens: int | None


class OpenAiModel(Retrying):
    reply_format = ReplyFormat("openai")

    def __init__(self, endpoint: Endpoint, patience: Patience, prices: OwnPrices) -> None:
        super().__init__(endpoint.key, patience, prices)
        self._endpoint = endpoint
        self._without_effort: set[str] = set()
        self._client = openai.AsyncOpenAI(
            api_key="unused",
            base_url=endpoint.url,
            max_retries=0,
            # Silence means nothing here: nothing is sent while a model thinks, or while a small machine reads.
            timeout=httpx2.Timeout(None, connect=10),
            http_client=httpx2.AsyncClient(follow_redirects=False, event_hooks={"request": [self._own_headers]}),
        )

    async def _own_headers(self, request: httpx2.Request) -> None:
        """The SDK adds keys, ids and headers from the environment, whatever the address."""
        for name in set(request.headers).difference(_HEADERS):
            del request.headers[name]
        if self._endpoint.key:
            request.headers["authorization"] = f"Bearer {self._endpoint.key}"

    async def close(self) -> None:
        await self._client.close()

    async def probe(self, model: str) -> None:
        """Not every server lists its models, so this costs a few tokens."""
        await self.try_once(Request(model=model, system="Be brief.", shared="Hi.", instruction="Say OK.", schema=None))

    async def _attempt(self, attempt: Attempt) -> Reply | Failure:
        return await (self._chat(attempt) if self._endpoint.is_chat else self._respond(attempt))

    async def _respond(self, attempt: Attempt) -> Reply | Failure:
        model = attempt.request.model
        with_effort = model not in self._without_effort
        outcome = await self._exchange(attempt, response_body(attempt.request, with_effort))
        said = outcome.detail.lower() if isinstance(outcome, Failure) and outcome.kind == "rejected" else ""
        if with_effort and ("reasoning.effort" in said or "encrypted content is not supported" in said):
            # A deployment's name does not tell whether its model reasons.
            self._without_effort.add(model)
            return await self._respond(attempt)
        return outcome

    async def _chat(self, attempt: Attempt) -> Reply | Failure:
        request = attempt.request
        if request.tools and not request.must_answer:
            outcome = await self._exchange(attempt, chat_body(request, for_tools=True))
            if outcome.tool_calls if isinstance(outcome, Reply) else outcome.kind != "truncated":
                return outcome
        return await self._exchange(attempt, chat_body(request, for_tools=False))

    async def _exchange(self, attempt: Attempt, body: Body) -> Reply | Failure:
        size = tokens(json.dumps({**body, "response_format": None}, ensure_ascii=False))
        context = self._endpoint.context_tokens
        room = min(attempt.room, context - size) if context else attempt.room
        if room < _LEAST_ROOM:
            needed = f"the request needs about {size + _LEAST_ROOM:,} tokens"
            return Failure("too-long", detail=f"{needed}, and PLANHARDEN_CONTEXT_TOKENS is {context}")
        try:
            outcome = await self._stream(attempt, body, size, room)
        except openai.APIStatusError as error:
            return of_answer(error.response, error.body)
        except (openai.APIConnectionError, httpx2.TransportError) as error:
            return of_connection(error, isinstance(error, openai.APITimeoutError | httpx2.TimeoutException))
        if isinstance(outcome, Failure) and outcome.kind == "truncated" and room < attempt.room:
            # There is no more room to give.
            return replace(outcome, retries=0)
        return outcome

    async def _stream(self, attempt: Attempt, body: Body, size: int, room: int) -> Reply | Failure:
        stream: openai.AsyncStream[Any]
        take: Callable[[Streamed, Body], None]
        if self._endpoint.is_chat:
            stream, take = await self._client.chat.completions.create(**body, max_tokens=room, stream=True), take_chunk
        else:
            stream, take = await self._client.responses.create(**body, max_output_tokens=room, stream=True), take_event
        streamed, began = Streamed(), time.monotonic()
        try:
            async with stream:
                async for event in stream:
                    take(streamed, event.to_dict(exclude_none=True, warnings=False))
                    if getattr(event, "type", "") not in ("response.created", "response.in_progress"):
                        attempt.started()
        except openai.APIConnectionError:
            raise
        except openai.APIError as error:
            streamed.error = error.body
        except (ValueError, KeyError, TypeError, AttributeError):
            return told_by(stream.response, Failure("malformed"), "the stream is not in the API's format")
        finally:
            output = attempt.unreported_output(streamed.text, began)
            attempt.spent.append(streamed.usage or Usage(calls=1, input_tokens=size, output_tokens=output))
        if streamed.error:
            return of_answer(stream.response, streamed.error)
        outcome = self._cut_prompt(body, streamed.usage) or streamed.outcome()
        return told_by(stream.response, outcome, outcome.detail) if isinstance(outcome, Failure) else outcome

    def _cut_prompt(self, body: Body, usage: Usage | None) -> Failure | None:
        """Ollama drops what does not fit, and says nothing. Only its count of tokens shows that."""
        if not (self._endpoint.is_chat and usage and usage.prompt_tokens):
            return None
        read, context = usage.prompt_tokens, self._endpoint.context_tokens
        if read < fewest_tokens(body) or (context and read + usage.output_tokens > context):
            advice = "Give the server a larger context, and set PLANHARDEN_CONTEXT_TOKENS to it"
            return Failure("too-long", detail=f"the server kept only {read:,} tokens of the request. {advice}")
        return None
