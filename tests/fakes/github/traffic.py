"""The log of requests, and the faults and callbacks that tests attach to coming ones."""

import re
from dataclasses import dataclass, field
from typing import Any


def _is_read(method, path, body):
    """A GraphQL query is a POST, but changes nothing."""
    if path == "/graphql":
        return not re.search(rb'"query":\s*"(\s|\\n)*mutation\b', body)
    return method == "GET"


def is_write(method, path, body):
    return not _is_read(method, path, body) and not path.startswith("/app/installations/")


@dataclass(frozen=True)
class Logged:
    method: str
    path: str  # decoded, without the /api/v3 prefix or the query
    status: int
    at: float  # time.monotonic() on arrival
    query: dict = field(repr=False)
    headers: dict = field(repr=False)
    body: bytes = field(repr=False)

    @property
    def is_read(self):
        return _is_read(self.method, self.path, self.body)


class RequestLog(list):
    @property
    def reads(self):
        return [request for request in self[:] if request.is_read]

    @property
    def writes(self):
        return [r for r in self[:] if is_write(r.method, r.path, r.body)]


@dataclass
class Trigger:
    method: str
    path_regex: str
    effect: Any
    times: float = 1
    skip: int = 0
    after: bool = False

    def fires(self, method, path):
        """Count a request against the trigger, and say whether it takes effect on this one."""
        if self.times <= 0 or self.method.upper() not in (method, "*") or not re.search(self.path_regex, path):
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.times -= 1
        return True
