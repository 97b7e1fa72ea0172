"""Whom a comment that is no command speaks to, and whether it says anything."""

import re

from planharden.config.commands import own_lines
from planharden.findings.vocabulary import listed

_MENTION = re.compile(r"(?<![\w/@.-])@([A-Za-z0-9][\w-]*(?:/[\w-]+)?)")
_CODE = re.compile(r"`[^`]*`")
_COMMIT = re.compile(r"\b[0-9a-f]{7,40}\b|https?://\S+|:[\w+-]+:")


def mentions_in(body: str) -> set[str]:
    """In lower case. One in a quotation or in code calls nobody."""
    return {name.lower() for name in _MENTION.findall(_words_of(body))} if "@" in body else set()


def mentions_us(body: str, app_name: str) -> bool:
    return not mentions_in(body).isdisjoint({"planharden", app_name.lower()})


def is_a_courtesy(body: str) -> bool:
    """Such as "Thanks!" or "Fixed in 3f2a1bc". A name alone is a call, and "Fix it" is a request."""
    if _MENTION.fullmatch(_words_of(body).strip()):
        return False
    if "`" in body and _COMMIT.sub("", "".join(_CODE.findall(body))).strip("`"):
        return False
    said = _COMMIT.sub(" ", _MENTION.sub(" ", _words_of(body)))
    words = re.findall(r"[^\W\d_]+", said.lower())
    is_asking = re.search("[?？]", said) or (words and words[0] in listed("conversation", "orders"))
    return not is_asking and set(words).issubset(listed("conversation", "courtesies"))


def _words_of(body: str) -> str:
    return _CODE.sub(" ", "\n".join(own_lines(body)))
