"""What calls cost, in US dollars per million tokens."""

from dataclasses import replace
from typing import NamedTuple

from planharden.findings.report import Usage


class Price(NamedTuple):
    input: float
    output: float
    cache_read: float


# The first id that a model's name contains decides, so that dated and cloud-prefixed names match too.
PRICES = {
    "claude-opus-5-6": Price(4, 20, 0.20),
    "claude-opus-5-5": Price(4, 20, 0.20),
    "claude-sonnet-5-6": Price(2, 10, 0.10),
    "claude-sonnet-5-5": Price(2, 10, 0.10),
    "claude-haiku-5-5": Price(0.10, 0.50, 0.01),
    "claude-fable-5-2": Price(8, 40, 0.20),
    "claude-opus-4-8": Price(5, 25, 0.50),
    "claude-opus-4-7": Price(5, 25, 0.50),
    "claude-opus-4-6": Price(5, 25, 0.50),
    "claude-sonnet-4-6": Price(3, 15, 0.30),
    "claude-haiku-4-5": Price(1, 5, 0.10),
}
DEAREST = "claude-fable-5-2"
_CACHE_WRITE = 1.25
_SEARCH = 0.01
_LONG_PROMPT_TOKENS = 100_000
_LONG_PROMPT_FACTOR = {"claude-haiku-5-5": 5}


def priced(usage: Usage, model: str) -> Usage:
    """The usage of one call with its cost, which is None for a model that has no price here."""
    known = next((name for name in PRICES if name in model), None)
    if known is None:
        return replace(usage, dollars=None if usage.prompt_tokens else 0.0)
    price = PRICES[known]
    cost = (
        (usage.input_tokens + usage.cache_write_tokens * _CACHE_WRITE) * price.input
        + usage.cache_read_tokens * price.cache_read
        + usage.output_tokens * price.output
    )
    if usage.prompt_tokens > _LONG_PROMPT_TOKENS:
        cost *= _LONG_PROMPT_FACTOR.get(known, 1)
    return replace(usage, dollars=round(cost / 1_000_000 + usage.searches * _SEARCH, 6))
