"""What a test can make the model do, besides answering with a JSON value."""

import threading
from dataclasses import dataclass

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


@dataclass
class Text:
    """Sent as it is, whatever the request's schema says."""

    text: str
    stop_reason: str = "end_turn"


class ToolUse:
    """One turn that calls each `(name, input)`."""

    def __init__(self, *uses):
        self.uses = uses


@dataclass
class Refusal:
    """A 200 with no text and the stop reason `refusal`."""

    category: str | None = None


class Truncated:
    """Unfinished JSON with the stop reason `max_tokens`."""


@dataclass
class HttpError:
    status: int
    type: str | None = None
    message: str = "The request failed."
    error_code: str | None = None
    retry_after: float | None = None

    def body(self):
        error = {"type": self.type or ERROR_TYPES.get(self.status, "api_error"), "message": self.message}
        if self.error_code:
            error["details"] = {"error_code": self.error_code}
        return {"type": "error", "error": error}


@dataclass
class StreamError:
    """An error event after the 200 and some text have been sent."""

    type: str = "overloaded_error"


class Stall:
    """Some text, then silence until the client leaves."""


class Cut:
    """Some text, then a clean end of the body with no stop reason."""


@dataclass
class Held:
    """Starts streaming `reply` and finishes once `event` is set. A held `HttpError` sends nothing before."""

    reply: object
    event: threading.Event
