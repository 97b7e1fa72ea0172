"""Looks headings and sentences up in vocabulary.toml and phrasings.toml."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

SectionRole = Literal[
    "goal", "summary", "reason", "context", "exclusions", "criteria", "steps", "approach", "other", ""
]

# For a heading that merely contains a role's word: "Testing plan" is about testing, not the plan.
_BY_PRECEDENCE: tuple[SectionRole, ...] = (
    "exclusions",
    "criteria",
    "other",
    "context",
    "steps",
    "approach",
    "goal",
    "summary",
)
# These mean something else inside a longer heading.
_ONLY_ALONE = {
    *("what", "how", "brief", "description", "fix", "work", "excluded", "deferred"),
    *("understanding", "rules", "standards", "gates"),
    *("abgrenzung", "but", "meta", "不做"),
}
_PHRASED: tuple[SectionRole, ...] = ("exclusions", "criteria", "goal", "summary", "reason", "steps")
_LONGEST_HEADING = 120
CHECKBOX = r"\[[ xX]\] "
_ACCENTS = re.compile(r"[\u0300-\u036f'’]")
_NOT_WORDS = re.compile(r"[\W_]+")
_NUMBERING = re.compile(r"^\W*(?:\d+(?:\.\d+)*[.)、]?\s|\d+[.、]|[IVX]+\.\s|[一二三四五六七八九十]+[、.])")
_PARTS = re.compile(r"[/&:：—–(（,与與]| - | and ")
_LINK = re.compile(r"!?\[([^\[\]]{0,500})\]\([^()]{0,500}\)")
_MARKUP = re.compile(
    r"\*+|~~|`+|(?<!\w)_+|(?<!_)_++(?!\w)|</?(?:del|s|strike|b|i|em|strong|a|span|code)\b[^<>]{0,200}>|\{#[\w-]+\}"
)
_MAY_BE_MARKUP = re.compile(r"[*~`_<{\[]")


def without_markup(text: str) -> str:
    """Inline Markdown as it reads."""
    if not _MAY_BE_MARKUP.search(text):
        return " ".join(text.split())
    return " ".join(_MARKUP.sub("", _LINK.sub(r"\1", text)).split())


def normal(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return _NOT_WORDS.sub(" ", text.replace("'", "").casefold()).strip()


def spelling(name: str) -> str:
    """What the ways of writing one anchor's name have in common."""
    spelt = normal(re.sub(r"(?<=\d)\.(?=\d)", "dot", without_markup(name))).replace(" ", "")
    return re.sub(r"^unit(?=\d)", "u", spelt)


@lru_cache(maxsize=4096)
def role_of(heading: str, exact: bool = False) -> SectionRole:
    """With `exact`, the heading or its first part must be one of the words, not just contain one."""
    heading = _NUMBERING.sub("", without_markup(heading[:_LONGEST_HEADING]))
    whole, parts = normal(heading), [normal(part) for part in _PARTS.split(heading)]
    exactly = _exact_roles()
    found = [exactly[part] for part in (whole, *parts[: 1 if exact else 3]) if part in exactly]
    if whole not in exactly and (phrased := _phrased_role(whole, parts[0])):
        return phrased
    if found or exact:
        # "Background and goals" has the goal; "Goals / Non-goals" does too, and its labels say the rest.
        return "goal" if "goal" in found and whole not in exactly else found[0] if found else ""
    role: SectionRole = next((role for role in _BY_PRECEDENCE if _holds(whole, "roles", role)), "")
    return "" if role in ("goal", "summary") and len(whole.split()) > 3 else role


def _phrased_role(whole: str, first_part: str) -> SectionRole:
    match = _phrased_roles().match(whole) or (first_part != whole and _phrased_roles().match(first_part))
    return next(role for role in _PHRASED if match[role] is not None) if match else ""


def is_phrased(kind: str, title: str) -> bool:
    """Whether a title, or its first part, is one of the ways to say this kind of thing."""
    title = title[:_LONGEST_HEADING]
    return any(_phrasing(kind).match(normal(text)) for text in {title, _PARTS.split(title)[0]})


@lru_cache(maxsize=1024)
def family_of(word: str) -> str:
    """What a numbered thing is: unit, task, step, phase, change or other. Empty for an unknown word."""
    return _families().get(normal(word), "")


def says(phrases: str, text: str) -> bool:
    return _holds(normal(text), "phrases", phrases)


def opens_with(phrases: str, text: str) -> bool:
    return f"{normal(text[:_LONGEST_HEADING])} ".startswith(_openings(phrases))


@cache
def _openings(phrases: str) -> tuple[str, ...]:
    return tuple(word.lstrip() for word in _sought("phrases", phrases))


@cache
def _expressions() -> dict[str, str]:
    data = tomllib.loads(Path(__file__).with_name("phrasings.toml").read_text(encoding="utf-8"))
    return {kind: "".join("|".join(each.values()).split()).replace("_", " ") for kind, each in data.items()}


@cache
def _phrasing(kind: str) -> re.Pattern[str]:
    return re.compile(_expressions()[kind])


@cache
def _phrased_roles() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{role}>{_expressions()[role]})" for role in _PHRASED))


@cache
def _words() -> dict[str, dict[str, list[str]]]:
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        table: {name: [normal(word) for word in ",".join(lists.values()).split(",")] for name, lists in entries.items()}
        for table, entries in data.items()
    }


@cache
def _exact_roles() -> dict[str, SectionRole]:
    roles: tuple[SectionRole, ...] = (*_BY_PRECEDENCE, "reason")
    return {word: role for role in roles for word in _words()["roles"][role]}


@cache
def _families() -> dict[str, str]:
    return {word: family for family, words in _words()["numbered"].items() for word in words}


def _holds(text: str, table: str, name: str) -> bool:
    """Not one expression for each list: compiling them would take longer than reading a plan."""
    return any(map(f" {text} ".__contains__, _sought(table, name)))


@cache
def _sought(table: str, name: str) -> list[str]:
    # Chinese, Japanese and Korean have no word boundaries to ask for.
    return [f" {word} " if word[0] < "\u1100" else word for word in _words()[table][name] if word not in _ONLY_ALONE]
