"""A failed attempt, and what an HTTP status says of trying again with any provider."""

from collections.abc import Mapping
from dataclasses import dataclass

from planharden.network import why_unreachable

OFTEN = 99


@dataclass(frozen=True)
class Failure:
    kind: str
    retries: int = 0
    # None leaves the wait to the backoff.
    wait: float | None = None
    # In the provider's words, and not yet masked.
    detail: str = ""


def of_status(status: int, headers: Mapping[str, str]) -> Failure:
    if status == 429:
        return Failure("rate-limit", OFTEN, _retry_after(headers))
    if status >= 500 or status in (408, 409):
        return Failure("unavailable", OFTEN, _retry_after(headers))
    return Failure({401: "bad-key", 402: "spend-limit", 404: "unknown-model", 413: "too-long"}.get(status, "rejected"))


def of_connection(error: Exception, timed_out: bool) -> Failure:
    cause = error.__cause__ or error
    detail = "; ".join(filter(None, (f"{type(cause).__name__}: {cause}".removesuffix(": "), why_unreachable(error))))
    return Failure("timeout", 1, detail=detail) if timed_out else Failure("unavailable", OFTEN, detail=detail)


def provider_words(status: int, request_id: str | None, body: object) -> str:
    """Takes an error's body as JSON or as text."""
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return f"status {status}{f', request {request_id}' if request_id else ''}: {body or 'no message'}"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    try:
        return max(0.0, float(headers["retry-after"]))
    except (KeyError, ValueError):
        return None
