"""The checks' vocabulary, from vocabulary.toml."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

WORDS: dict[str, dict[str, list[str]]] = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
# Unlike \b, these hold beside a script that has no spaces.
START = r"(?<![A-Za-z0-9_À-ÿ])"
END = r"(?![A-Za-z0-9_À-ÿ])"


def any_of(words: Iterable[str]) -> str:
    return "(?:" + "|".join(map(re.escape, sorted(words, key=len, reverse=True))) + ")"
