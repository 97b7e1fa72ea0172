"""Sorts these servers' errors, which differ in shape, by their words."""

import re
from dataclasses import replace

import httpx2

from planharden.model.failures import Failure, of_status, provider_words

_BY_WORDS = {
    "spend-limit": r"insufficient_quota|billing_hard_limit|spend_limit",
    "too-long": r"context_length_exceeded|exceed_context_size|maximum (context|model) length|context (size|window)",
    "refusal": r"content_filter|invalid_prompt|_policy\b",
    "unknown-model": r"model_not_found",
}


def of_answer(response: httpx2.Response, body: object) -> Failure:
    """`body` is the error that came as this response, or in its stream."""
    status, said = response.status_code, str(body).lower()
    if kind := next((kind for kind, words in _BY_WORDS.items() if re.search(words, said)), None):
        failure = Failure(kind)
    else:
        in_stream = 429 if "rate_limit" in said else 500
        failure = of_status(in_stream if status == 200 else status, response.headers)
    return told_by(response, failure, "a redirect, which is not followed" if 300 <= status < 400 else body)


def told_by(response: httpx2.Response, failure: Failure, body: object) -> Failure:
    request_id = response.headers.get("x-request-id") or response.headers.get("apim-request-id")
    return replace(failure, detail=provider_words(response.status_code, request_id, body))
