"""Requests and responses, and their translation from ASGI and from httpx."""

import json
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

import anyio.to_thread
import httpx
from starlette.requests import ClientDisconnect
from starlette.requests import Request as AsgiRequest
from starlette.responses import Response as AsgiResponse


@dataclass
class Request:
    method: str
    path: str  # still percent-encoded
    query_string: str
    headers: dict[str, str]  # names in lower case
    body: bytes

    @property
    def query(self):
        return dict(parse_qsl(self.query_string, keep_blank_values=True))


@dataclass
class Response:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


def json_response(data, status=200, headers=None):
    headers = {"content-type": "application/json; charset=utf-8", **(headers or {})}
    return Response(status, json.dumps(data).encode(), headers)


class ApiError(Exception):
    def __init__(self, status, message, errors=None, headers=None):
        super().__init__(message)
        data = {
            "message": message,
            "documentation_url": "https://docs.github.com/rest",
            "status": str(status),
        }
        if errors:
            data["errors"] = errors
        self.response = json_response(data, status, headers)


def not_found():
    return ApiError(404, "Not Found")


def moved(url, status=301):
    return ApiError(status, "Moved Permanently", headers={"location": url})


def invalid(detail):
    return ApiError(422, f"Invalid request.\n\n{detail}")


def as_asgi(handle):
    async def app(scope, receive, send):
        if scope["type"] != "http":
            return
        incoming = AsgiRequest(scope, receive)
        try:
            body = await incoming.body()
        except ClientDisconnect:
            return
        path, query = scope["raw_path"].decode(), scope["query_string"].decode()
        request = Request(incoming.method, path, query, dict(incoming.headers), body)
        # In a thread, so that a callback which holds one request up does not hold up the others.
        response = await anyio.to_thread.run_sync(handle, request, abandon_on_cancel=True)
        await AsgiResponse(response.body, response.status, response.headers)(scope, receive, send)

    return app


def as_side_effect(handle):
    def side_effect(request):
        path, _, query = request.url.raw_path.decode().partition("?")
        response = handle(Request(request.method, path, query, dict(request.headers), request.read()))
        return httpx.Response(response.status, content=response.body, headers=response.headers)

    return side_effect
