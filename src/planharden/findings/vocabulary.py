"""Reads vocabulary.toml."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path


@cache
def listed(table: str, name: str) -> tuple[str, ...]:
    return tuple(" ".join(entry.split()) for entry in _tables()[table][name].split(","))


def any_phrase(phrases: Iterable[str]) -> str:
    """A pattern for any of the phrases as whole words, the longest first."""
    ordered = sorted(phrases, key=len, reverse=True)
    # Chinese, Japanese and Korean have no word boundaries to ask for, and may touch a Latin word.
    spaced = "|".join(re.escape(phrase) for phrase in ordered if phrase[0] < "\u1100")
    unspaced = [re.escape(phrase) for phrase in ordered if phrase[0] >= "\u1100"]
    letter = "[0-9A-Za-z\u00c0-\u024f]"
    return "(?:" + "|".join([f"(?<!{letter})(?:{spaced or '(?!)'})(?!{letter})", *unspaced]) + ")"


@cache
def pattern(table: str, name: str) -> str:
    return any_phrase(listed(table, name))


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
