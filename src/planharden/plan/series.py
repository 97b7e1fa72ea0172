"""Which plans come before this one, going by their names and by what it says."""

import re
from collections.abc import Iterable
from posixpath import basename, dirname, splitext

from planharden.plan.subject import Subject

_DATE = re.compile(r"(?<!\d)(?:19|20)\d\d-?[01]\d-?[0-3]\d(?!\d)")
_NUMBER = re.compile(r"\d{1,9}")
# As in `03`, `01.1` or `2b`.
_NUMBERING = re.compile(r"\d+(?:\.\d+)?(?:[a-z](?![a-z]))?")
_PLACE = re.compile(
    r"^\W*(\d{1,3})(?!\d)|(?<![a-z])(?:plan|phase|part|stage|milestone|[pm])[ _-]?(\d{1,3})(?!\d)|-(\d{1,2})[a-z]?-"
)
_DEPENDS = re.compile(r"^depends[_ -]?on:(.*(?:\n[ \t]*-.*|\n[ \t]+\S.*)*)", re.IGNORECASE | re.MULTILINE)
_BEFORE = re.compile(
    r"\b(?:after|depends? on|builds? on|building on|follow(?:s|ing|-up to)|requires?|prerequisites?|assumes?|from|in)\b"
    r"[^\n]{0,200}",
    re.IGNORECASE,
)
# These say which plan comes first, however the names sort.
_NEEDS = re.compile(r"\b(?:depends? on|builds? on|building on|prerequisites?)\b(?:[^\n.]|\.\S){0,200}", re.IGNORECASE)
_NAMED_PLAN = re.compile(r"\bplans? #?(\d{1,3})(?:(?: ?[-–,&]| and| to) ?(\d{1,3}))?\b", re.IGNORECASE)
_WORD = re.compile(r"[\w.-]+")
_LONGEST_READ = 100_000


def plans_before(subject: Subject, names: Iterable[str]) -> dict[str, bool]:
    """Of the plans with these names, each with whether it names that one. Those come first, and then the nearest."""
    text = "\n".join(document.text[:_LONGEST_READ] for document in subject.documents)
    declared = {_stem(word) for match in _DEPENDS.findall(text) for word in _WORD.findall(match)}
    clauses = " ".join(_BEFORE.findall(text))
    mentioned = {_stem(word.rstrip(".")) for word in _WORD.findall(clauses)}
    needed = {_stem(word.rstrip(".")) for word in _WORD.findall(" ".join(_NEEDS.findall(text)))}
    last = max((int(n) for pair in _NAMED_PLAN.findall(clauses) for n in pair if n), default=0)
    own, stems = subject.name, {name: _stem(basename(name)) for name in names if name != subject.name}

    def is_named(name: str) -> bool:
        by_number = dirname(name) == dirname(own) and any(_is_its_number(word, stems[name]) for word in declared)
        is_earlier = stems[name] in needed or (stems[name] in mentioned and _order(name) < _order(own))
        is_mentioned = is_earlier and not stems[name].isalpha()
        by_number |= dirname(name) == dirname(own) and _order(name) < _order(own) and 0 < (_place(name) or 0) <= last
        return by_number or is_mentioned or (stems[name] in declared and stems[name] != _stem(basename(own)))

    def is_in_series(name: str) -> bool:
        if _order(name) >= _order(own) or _shape(dirname(name), whole=False) != _shape(dirname(own), whole=False):
            return False
        place, own_place = _place(name), _place(own)
        counted = place is not None and own_place is not None and place < own_place
        if dirname(name) == dirname(own):
            return counted or _shape(name, whole=True) == _shape(own, whole=True)
        return _shape(basename(name), whole=True) == _shape(basename(own), whole=True)

    nearest = sorted(stems, key=_order, reverse=True)
    return {name: is_named(name) for name in (*filter(is_named, nearest), *filter(is_in_series, nearest))}


def _stem(name: str) -> str:
    stem, ending = splitext(name)
    return (stem if ending[1:].isalpha() else name).casefold()


def _is_its_number(word: str, stem: str) -> bool:
    """`03-01`, or `1`, for `03-01-PLAN`."""
    given, own = ([int(n) for n in _NUMBER.findall(_DATE.sub("", each))] for each in (word, stem))
    return bool(given) and word[0].isdigit() and given in (own, own[-1:])


def _order(name: str) -> list[str]:
    return [part.zfill(9) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


def _place(name: str) -> int | None:
    """Its number in a series. A date is none."""
    match = _PLACE.search(_DATE.sub("", basename(name).casefold()))
    return int(next(filter(None, match.groups()))) if match else None


def _shape(path: str, whole: bool) -> str:
    """Without its numbers. Unless `whole`, folders such as `02-cart` and `03-pay` have one shape."""
    return _NUMBERING.sub("#", path.casefold()) if whole else re.sub(r"(^|/)\d[^/]*$", r"\1#", path)
