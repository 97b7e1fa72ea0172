"""The route table, and the rules that hold for every call: versions, credentials, input and paging."""

import json
import math
import re
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urlencode

from ..auth import Caller
from ..wire import ApiError, Request, invalid, json_response, moved, not_found

API_VERSION = "2022-11-28"
BODY_CHARACTERS = 65_536
PAGE_DEFAULT, PAGE_MAX = 30, 100
HOURLY_LIMIT = 5000
REPO = "/repos/(?P<repo>[^/]+/[^/]+)"
ROUTES = []


def route(method, pattern, needs=None):
    """Register a handler. `needs` is a permission: read is asked for on GET, write otherwise."""

    def register(handler):
        ROUTES.append((method, re.compile(pattern), needs, handler))
        return handler

    return register


def field(data, name, kind, required=False, choices=None):
    """A value from a JSON object. As on GitHub, null does not stand for a value that is left out."""
    if not isinstance(data, dict):
        raise invalid(f"{data!r} is not an object.")
    if name not in data:
        if required:
            raise invalid(f'"{name}" wasn\'t supplied.')
        return None
    value = data[name]
    if type(value) is not kind:
        raise invalid(f"For 'properties/{name}', {json.dumps(value)} is not a {kind.__name__}.")
    if choices and value not in choices:
        raise invalid(f"For 'properties/{name}', {value} is not a member of {list(choices)}.")
    return value


def body_text(data, required=True):
    body = field(data, "body", str, required) or ""
    if required and not body.strip():
        problem = "Body cannot be blank"
    elif len(body) > BODY_CHARACTERS:
        problem = f"Body is too long (maximum is {BODY_CHARACTERS} characters)"
    else:
        return body
    raise ApiError(422, "Validation Failed", [{"code": "unprocessable", "field": "body", "message": problem}])


def first(items):
    for item in items:
        return item
    raise not_found()


@dataclass
class Call:
    github: Any
    request: Request
    caller: Caller
    repo: Any = None

    @cached_property
    def json(self):
        try:
            return json.loads(self.request.body or b"{}")
        except ValueError:
            raise ApiError(400, "Problems parsing JSON") from None

    def require(self, permission):
        self.caller.require(self.repo, permission, "read" if self.request.method == "GET" else "write")

    def address_in(self, repo, segments):
        query = self.request.query_string
        return "/".join([f"{self.github.api_url}/repositories/{repo.id}", *segments]) + (query and f"?{query}")

    def require_unlocked(self, conversation):
        """Only people with write access can add to a locked conversation. An App is not one."""
        if conversation.is_locked and self.repo.permission(self.caller.login) not in ("write", "admin"):
            raise ApiError(403, "Unable to create comment because issue is locked.")

    def require_editor(self, comment):
        """An App with write permission can edit anyone's comment, as can a person with write access."""
        login = self.caller.login
        is_writer = self.repo.permission(login) in ("write", "admin")
        if self.caller.kind == "user" and login != comment.author and not is_writer:
            raise ApiError(403, "Must have write access to edit another user's comment.")

    def page(self, items, shape, key=None):
        query = self.request.query
        size = min(_positive(query.get("per_page"), PAGE_DEFAULT), PAGE_MAX)
        number, last = _positive(query.get("page"), 1), max(1, math.ceil(len(items) / size))
        pages = {"next": number + 1, "last": last} if number < last else {}
        pages |= {"prev": number - 1, "first": 1} if number > 1 else {}
        url = f"{self.github.api_url}/repositories/{self.repo.id}/{self.request.path.split('/', 4)[4]}"
        links = [f'<{url}?{urlencode(query | {"page": page})}>; rel="{rel}"' for rel, page in pages.items()]
        shown = [shape(item) for item in items[(number - 1) * size : number * size]]
        data = {"total_count": len(items), key: shown} if key else shown
        return json_response(data, headers={"link": ", ".join(links)} if links else None)


def _positive(text, default):
    return int(text) if text and text.isdecimal() and int(text) else default


def dispatch(github, request):
    try:
        response = _handle(github, request)
    except ApiError as error:
        response = error.response
    # The hourly limit is reported but never reached; tests inject that with fail().
    response.headers |= {
        "x-github-api-version-selected": API_VERSION,
        "x-ratelimit-limit": str(HOURLY_LIMIT),
        "x-ratelimit-remaining": str(max(1, HOURLY_LIMIT - 1 - len(github.requests))),
        "x-ratelimit-reset": str(int(time.time()) + 3600),
    }
    return response


def _find(github, request):
    for method, pattern, needs, handler in ROUTES:
        if method == request.method and (match := pattern.fullmatch(request.path)):
            return handler, needs, {name: unquote(value or "") for name, value in match.groupdict().items()}
    github.unknown.append((request.method, unquote(request.path)))
    raise not_found()


def _handle(github, request):
    handler, needs, arguments = _find(github, request)
    if not request.headers.get("user-agent"):
        raise ApiError(403, "Please make sure your request has a User-Agent header")
    if (version := request.headers.get("x-github-api-version", API_VERSION)) != API_VERSION:
        raise ApiError(400, f"Unsupported 'X-GitHub-Api-Version' header value '{version}'.")
    credentials = github.credentials
    identify = credentials.identify_app if re.match("/app(/|$)", request.path) else credentials.identify
    call = Call(github, request, identify(request.headers.get("authorization")))
    if "repo" in arguments:
        name = arguments.pop("repo").lower()
        call.repo = github.find_repo(name)
        call.caller.require_sight(call.repo)
        if name not in github.repos:
            status = 301 if request.method == "GET" else github.former_names[name][1]
            raise moved(call.address_in(call.repo, request.path.split("/")[4:]), status)
        if call.repo.archived and request.method != "GET":
            raise ApiError(403, "Repository was archived so is read-only.")
    if needs:
        call.require(needs)
    return handler(call, **arguments)
