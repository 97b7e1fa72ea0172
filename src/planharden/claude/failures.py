"""Sorts the ways in which a call can fail by whether, and when, to try again."""

from dataclasses import dataclass

import anthropic
import httpx2

_OFTEN = 99
_TRANSIENT_TYPES = (
    *("overloaded_error", "api_error", "timeout_error"),
    # Bedrock's, in mid-stream.
    *("internalServerException", "modelStreamErrorException", "modelTimeoutException", "serviceUnavailableException"),
)
_RATE_LIMIT_TYPES = ("rate_limit_error", "throttlingException")
# Bedrock answers 403 both to bad credentials and to a model that they may not use.
_BAD_KEY_WORDS = ("security token", "signature", "api key")
_SPEND_WORDS = ("you have reached your specified", "credit balance")


@dataclass(frozen=True)
class Failure:
    kind: str
    retries: int = 0
    # None leaves the wait to the backoff.
    wait: float | None = None


def of_stop_reason(reason: str | None) -> Failure | None:
    """A stream that ends early but cleanly has no stop reason, and raises nothing."""
    if reason in ("end_turn", "tool_use", "pause_turn"):
        return None
    return {
        None: Failure("unavailable", _OFTEN),
        "max_tokens": Failure("truncated", 1, 0),
        "schema_enforcement_failed": Failure("malformed", 1, 0),
        "refusal": Failure("refusal"),
        "model_context_window_exceeded": Failure("too-long"),
    }.get(reason, Failure("malformed"))


def of_error(error: Exception) -> Failure:
    if isinstance(error, anthropic.APITimeoutError | httpx2.TimeoutException):
        return Failure("timeout", 1)
    if not isinstance(error, anthropic.APIStatusError):
        return Failure("unavailable", _OFTEN)
    # An error in mid-stream has status 200, so its type decides where the status cannot.
    status, said = error.status_code, str(error.body).lower()
    if status == 402 or "spend_limit_reached" in said or any(words in said for words in _SPEND_WORDS):
        return Failure("spend-limit")
    if status == 401 or (status == 403 and any(words in said for words in _BAD_KEY_WORDS)):
        return Failure("bad-key")
    if "anthropic-workspace-id" in said or (status == 404 and "workspace" in said):
        return Failure("needs-workspace")
    if status == 429 or error.type in _RATE_LIMIT_TYPES:
        return Failure("rate-limit", _OFTEN, _retry_after(error))
    if status >= 500 or status in (408, 409) or error.type in _TRANSIENT_TYPES:
        return Failure("unavailable", _OFTEN, _retry_after(error))
    if status == 413 or "prompt is too long" in said or "input is too long" in said:
        return Failure("too-long")
    return Failure("unknown-model" if status == 404 or "model identifier is invalid" in said else "rejected")


def _retry_after(error: anthropic.APIStatusError) -> float | None:
    try:
        return max(0.0, float(error.response.headers["retry-after"]))
    except (KeyError, ValueError):
        return None
