"""Sorts the ways in which a call can fail by whether, and when, to try again."""

from dataclasses import replace

import anthropic
import httpx2
from anthropic.types import Message

from planharden.model.failures import OFTEN, Failure, of_connection, of_status, provider_words

# An error in mid-stream has status 200, so its type decides where the status cannot. Those in camel case are Bedrock's.
_STATUS_OF_TYPE = {
    **dict.fromkeys(("overloaded_error", "api_error", "timeout_error"), 500),
    **dict.fromkeys(("rate_limit_error", "throttlingException"), 429),
    **dict.fromkeys(("internalServerException", "modelStreamErrorException"), 500),
    **dict.fromkeys(("modelTimeoutException", "serviceUnavailableException"), 500),
}
# Bedrock answers 403 both to bad credentials and to a model that they may not use.
_BAD_KEY_WORDS = ("security token", "signature", "api key")
_SPEND_WORDS = ("spend_limit_reached", "you have reached your specified", "credit balance")


def of_stop_reason(message: Message, request_id: str | None) -> Failure | None:
    """A stream that ends early but cleanly has no stop reason, and raises nothing."""
    if message.stop_reason in ("end_turn", "tool_use", "pause_turn"):
        return None
    failure = {
        None: Failure("unavailable", OFTEN),
        "max_tokens": Failure("truncated", 1, 0),
        "schema_enforcement_failed": Failure("malformed", 1, 0),
        "refusal": Failure("refusal"),
        "model_context_window_exceeded": Failure("too-long"),
    }.get(message.stop_reason, Failure("malformed"))
    why = (message.stop_details.category, message.stop_details.explanation) if message.stop_details else ()
    said = ", ".join(filter(None, (f"stop reason {message.stop_reason}", *why)))
    return replace(failure, detail=provider_words(200, request_id, said))


def of_error(error: Exception) -> Failure:
    if not isinstance(error, anthropic.APIStatusError):
        return of_connection(error, isinstance(error, anthropic.APITimeoutError | httpx2.TimeoutException))
    request_id = error.request_id or error.response.headers.get("x-amzn-requestid")
    return replace(_sorted(error), detail=provider_words(error.status_code, request_id, error.body))


def _sorted(error: anthropic.APIStatusError) -> Failure:
    status, said = error.status_code, str(error.body).lower()
    if any(words in said for words in _SPEND_WORDS):
        return Failure("spend-limit")
    if "anthropic-workspace-id" in said or (status == 404 and "workspace" in said):
        return Failure("needs-workspace")
    if status == 403 and any(words in said for words in _BAD_KEY_WORDS):
        return Failure("bad-key")
    if "prompt is too long" in said or "input is too long" in said:
        return Failure("too-long")
    if "model identifier is invalid" in said:
        return Failure("unknown-model")
    return of_status(_STATUS_OF_TYPE.get(error.type or "", status) if status == 200 else status, error.response.headers)
