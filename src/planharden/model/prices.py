"""What calls cost, in US dollars per million tokens."""

import re
from dataclasses import replace
from typing import NamedTuple

from planharden.findings.report import Usage


class Price(NamedTuple):
    input: float
    output: float
    cache_read: float
    long_prompt_factor: int = 1


OwnPrices = tuple[tuple[str, Price], ...]
"""The operator's, each by a model's whole name or `*`. They outrank the list."""


# A model's name may have a date or a cloud's prefix around one of these, but not a further version number.
PRICES = {
    "claude-opus-5-6": Price(4, 20, 0.20),
    "claude-opus-5-5": Price(4, 20, 0.20),
    "claude-sonnet-5-6": Price(2, 10, 0.10),
    "claude-sonnet-5-5": Price(2, 10, 0.10),
    "claude-haiku-5-5": Price(0.10, 0.50, 0.01, long_prompt_factor=5),
    "claude-fable-5-2": Price(8, 40, 0.20),
    "claude-fable-5-1": Price(10, 50, 0.25),
    "claude-fable-5": Price(10, 50, 1),
    "claude-opus-5": Price(5, 25, 0.50),
    "claude-sonnet-5": Price(2, 10, 0.20),
    "claude-opus-4-8": Price(5, 25, 0.50),
    "claude-opus-4-7": Price(5, 25, 0.50),
    "claude-opus-4-6": Price(5, 25, 0.50),
    "claude-sonnet-4-6": Price(3, 15, 0.30),
    "claude-haiku-4-5": Price(1, 5, 0.10),
}
DEAREST = "claude-fable-5"
_CACHE_WRITE = 1.25
_SEARCH = 0.01
_LONG_PROMPT_TOKENS = 100_000
_AMOUNT = r"(\d{1,6}(?:\.\d+)?)"
_ENTRY = re.compile(rf"([^\s=]+) *= *{_AMOUNT}/{_AMOUNT}(?:/{_AMOUNT})?")


def read_prices(text: str) -> OwnPrices:
    """Reads `model=input/output/cached, ...`. Cached tokens cost as much as input unless they are given."""
    prices = []
    for entry in filter(None, map(str.strip, text.split(","))):
        if not (found := _ENTRY.fullmatch(entry)):
            raise ValueError("write each as MODEL=INPUT/OUTPUT in dollars per million tokens, such as *=0/0")
        prices.append((found[1], Price(float(found[2]), float(found[3]), float(found[4] or found[2]))))
    return tuple(prices)


def price_of(model: str, own: OwnPrices = ()) -> Price | None:
    given = dict(own)
    listed = (price for name, price in PRICES.items() if re.search(rf"{name}(?!-?\d\d?\b)", model))
    return given.get(model) or given.get("*") or next(listed, None)


def priced(usage: Usage, model: str, own: OwnPrices = ()) -> Usage:
    """The usage of one call with its cost, which is None for a model that has no price."""
    price = price_of(model, own)
    if price is None:
        return replace(usage, dollars=None if usage.prompt_tokens else 0.0)
    cost = (
        (usage.input_tokens + usage.cache_write_tokens * _CACHE_WRITE) * price.input
        + usage.cache_read_tokens * price.cache_read
        + usage.output_tokens * price.output
    )
    if usage.prompt_tokens > _LONG_PROMPT_TOKENS:
        cost *= price.long_prompt_factor
    return replace(usage, dollars=round(cost / 1_000_000 + usage.searches * _SEARCH, 6))
