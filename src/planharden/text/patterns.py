"""Regular expressions that a model wrote. RE2 runs them, so none can take more than linear time."""

from collections.abc import Callable
from typing import Any

import re2

Finder = Callable[[str | bytes], Any]
"""Gives the first match in a text, or None."""


def literal(text: str) -> str:
    return str(re2.escape(text))


def finder(pattern: str | bytes, any_case: bool = True) -> Finder:
    """No match spans lines. Raises ValueError."""
    options = re2.Options()
    options.case_sensitive, options.never_nl, options.log_errors = not any_case, True, False
    try:
        search: Finder = re2.compile(pattern, options).search
    except re2.error:
        raise ValueError("not a regular expression") from None
    return search
