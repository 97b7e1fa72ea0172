"""Spots a dependency or service that new text brings in. One that is unlisted and merely mentioned is missed."""

import re
from collections.abc import Collection, Iterator

from planharden.findings.vocabulary import any_phrase, listed, pattern

_PACKAGE = re.compile(r"@?[A-Za-z][\w./-]*")
_COMMAND_END = re.compile(r"[`;&|#)]|[.,:](?:\s|$)")
_FILE_OPTIONS = ("-r", "-e", "-c", "--requirement", "--editable", "--filter", "--group", "--prefix")


def new_dependency(added: str, existing: str, known: Collection[str]) -> str:
    """The first name in `added` that is in neither `existing` nor `known`, or ""."""
    familiar = "\n".join([existing, *known])
    for spellings in _named(added):
        if not re.search(any_phrase(spellings), familiar, re.IGNORECASE):
            return spellings[0]
    return ""


def _named(text: str) -> Iterator[list[str]]:
    """Each name as it is written, followed by its other spellings."""
    yield from _well_known(text)
    for name in (*_installed(text), *_called_a_library(text)):
        yield [name]


def _well_known(text: str) -> Iterator[list[str]]:
    lowered = text.lower()
    for entry in listed("technologies", "distinct"):
        spellings = entry.split("|")
        if any(name in lowered for name in spellings) and (
            found := re.search(any_phrase(spellings), text, re.IGNORECASE)
        ):
            yield [found[0], *spellings]
    for name in listed("technologies", "capitalised"):
        if f"`{name.lower()}`" in text or (name in text and re.search(any_phrase([name]), text)):
            yield [name]


def _installed(text: str) -> Iterator[str]:
    for command in re.finditer(rf"{pattern('dependencies', 'installers')}(?=[ \t]([^\n]*))", text):
        words = _COMMAND_END.split(command[1])[0].split()
        for previous, word in zip(["", *words], words, strict=False):
            if word.lower() in listed("dependencies", "unnamed"):
                break
            if previous not in _FILE_OPTIONS and (package := _PACKAGE.match(word.lstrip("\"'"))):
                yield package[0]


def _called_a_library(text: str) -> Iterator[str]:
    verbs, kinds = pattern("dependencies", "verbs"), pattern("dependencies", "kinds")
    name = r"(@?[A-Za-z][\w./-]{0,80})"
    between = r"(?:(?:npm|python|go|rust|client) |as an? (?:\w+ )?)?"
    forms = (
        rf"{verbs} (?:(?:the|an?) )?[`*]*{name}[`*]* {between}{kinds}(?![.-]\w)",
        rf"{verbs} (?:(?:the|an?) )?(?:\w+ )?{kinds} (?:on |called |named )?`{name}`",
    )
    for found in (found for form in forms for found in re.finditer(form, text, re.IGNORECASE)):
        if found[1].lower() in listed("dependencies", "unspecified"):
            yield found[0][found.start(1) - found.start() :]
        elif found[1].lower() not in listed("dependencies", "unnamed"):
            yield found[1]
