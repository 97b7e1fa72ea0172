"""Makes text from plans, file names and the model inert: it can be read, and does nothing else."""

import json
import re
from collections.abc import Iterable

# Control characters, and the invisible ones that reorder or hide text.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb"
    r"\ud800-\udfff\U000e0000-\U000e007f]"
)
_PIECES = re.compile(r"(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)|[!-_a-~]+|`+|[^!-~]+")
# GitHub links these after Markdown is parsed, so a backslash does not stop it; only a code span does.
_ACTIVE = re.compile(r"@[\w.-]|#\d|GH-\d|://|www\.|mailto:|xmpp:", re.IGNORECASE)
_SPECIAL = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_BLOCK_START = re.compile(r"^(\d*)([#>+=-]|(?<=\d)[.)](?= |$))")
# GitHub's parser sees no code span between more than 80 backticks, and lets 255 close a fence of any length.
_LONG_TICKS = re.compile(r"(`{40})`+")
_LONGEST_FENCE = 255
_CLOSES_ANY_FENCE = re.compile(rf"(?<![^\r\n])( {{0,3}}`{{{_LONGEST_FENCE - 1}}})`++(?=[ \t]*[\r\n])")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def revealed(text: str) -> str:
    """For an edit that a person must judge, where to drop what cannot be seen would hide it."""
    return _UNPRINTABLE.sub(lambda match: f"<U+{ord(match[0]):04X}>", text)


def printable_json(text: str) -> str:
    """The same JSON value, with escapes for what a terminal or a CI runner would act on."""
    return _UNPRINTABLE.sub(lambda match: json.dumps(match[0])[1:-1], text).replace("##[", "#\\u0023[")


def inert(text: str, in_table: bool = False) -> str:
    """One line of Markdown that shows the text. Code spans survive; nothing else is markup."""
    parts: list[str] = []
    after_code = False
    for piece in _PIECES.finditer(" ".join(printable(text).split())):
        before, spanned, after = piece[0], "", ""
        if piece[2] and piece[2].strip():
            before, spanned = "", piece[2].strip()
        elif _ACTIVE.search(before) or (not parts and before.startswith("/")):
            before, spanned, after = _without_punctuation(before)
        # Two code spans that touch would run their backticks together.
        gap = " " if after_code and spanned and not before else ""
        parts.append(_plain(before) + gap + (code(spanned, in_table) if spanned else "") + _plain(after))
        after_code = bool(spanned) and not after
    return _BLOCK_START.sub(lambda m: m[0] if m[1] and m[2] not in ".)" else f"{m[1]}\\{m[2]}", "".join(parts))


def code(text: str, in_table: bool = False) -> str:
    text = _LONG_TICKS.sub(r"\1…", " ".join(printable(text).split())) or " "
    ticks = "`" * (_longest_backticks(text) + 1)
    pad = " " if "`" in text else ""
    return ticks + pad + (text.replace("|", "\\|") if in_table else text) + pad + ticks


def fenced(lines: Iterable[str], info: str) -> str:
    """The lines exactly as given, but for a row of backticks that no fence could hold, which is shortened."""
    body = _CLOSES_ANY_FENCE.sub(r"\1", "".join(f"{line}\n" for line in lines))
    fence = "`" * min(max(3, _longest_backticks(body) + 1), _LONGEST_FENCE)
    return f"{fence}{info}\n{body}{fence}"


def _without_punctuation(word: str) -> tuple[str, str, str]:
    rest = word.lstrip("(\"'")
    core = rest.rstrip(")\"'.,;:!?")
    return word[: len(word) - len(rest)], core, rest[len(core) :]


def _plain(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text).replace("<", "&lt;")


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall(r"`+", text)), default=0)
