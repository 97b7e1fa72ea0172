"""Tells a revision of a plan from another plan that was saved under its name."""

import re

_WORD = re.compile(r"[^\W\u3000-\ud7af]+|[\u3040-\ud7af]")
_TITLE = re.compile(r"(?m)^(?:# |= |title: ?|name: ?)(.+)|<title>(.+?)</title>")
_SAYS_NOTHING = {"plan", "implementation", "the", "a", "tasks", "design", "proposal", "document", "context", "why"}
# Two plans made from one template share much of their text, and so their titles count too.
_UNDER_ONE_TITLE, _UNDER_LIKE_TITLES, _UNDER_TWO_TITLES = 0.05, 0.2, 0.6


def is_a_revision(before: str, now: str) -> bool:
    ours, theirs = _phrases(before), _phrases(now)
    shared = len(ours & theirs) / (min(len(ours), len(theirs)) or 1)
    one, other = _title(before), _title(now)
    if one and one == other:
        return shared >= _UNDER_ONE_TITLE
    # A missing title is like any other.
    are_alike = 2 * len(one & other) >= min(len(one), len(other))
    return shared >= (_UNDER_LIKE_TITLES if are_alike else _UNDER_TWO_TITLES)


def _phrases(text: str) -> set[tuple[str, ...]]:
    """Each run of three words outside the headings."""
    words = _WORD.findall(re.sub(r"(?m)^#.*", "", text).casefold())
    return set(zip(words, words[1:], words[2:], strict=False))


def _title(text: str) -> set[str]:
    found = _TITLE.search(text)
    return set(_WORD.findall((found[1] or found[2]).casefold())) - _SAYS_NOTHING if found else set()
