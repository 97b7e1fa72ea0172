"""Decides whether two findings are one. In doubt they are two: a repeat annoys, but a lost finding gets built."""

import re
from collections.abc import Collection
from functools import lru_cache

from planharden.findings.finding import LEAD, SEVERITIES, Finding
from planharden.plan.quotes import fold

_LONG_WORD = re.compile(r"[^\W\d_\u3000-\ud7af]{4,}|[\u3040-\ud7af]{2}")
_WORD = re.compile(r"[^\W\u3000-\ud7af]+|[\u3040-\ud7af]")
_FILLERS = frozenset({"a", "an", "the", "is", "are", "be"})
_NEAR_LINES = 5
# Every fresh finding is compared with every earlier one.
_fold = lru_cache(maxsize=2048)(fold)


def same_in_a_round(one: Finding, other: Finding, by_quote: bool) -> bool:
    """A merged finding states every failure of its group, so with no editor a shared quote may do."""
    if (one.path, one.anchor) != (other.path, other.anchor):
        return False
    if _fold(one.title) == _fold(other.title):
        return True
    # A critic that quotes one sentence twice has two things to say about it.
    apart = set(one.critics).isdisjoint(other.critics)
    return _same_quote(one, other) and (
        _same_edit(one, other) or (by_quote and (apart or alike(one.title, other.title)))
    )


def likeness(new: Finding, old: Finding, gone: Collection[str] = ()) -> int:
    """How surely a fresh finding repeats an earlier one, or zero. A fresh one has the id that the editor gave it.

    `gone` has the quotes that are no longer in the text.
    """
    if new.by_check or old.by_check:
        return 2 * _likeness_by_key(new, old) if new.critics == old.critics else 0
    if old.is_ruled_on and new.must_address:
        return 0
    same_quote, restated = _same_quote(new, old), _restates(new.title, old.title)
    far_graver = SEVERITIES.index(old.severity) - SEVERITIES.index(new.severity) > 1
    if old.is_settled and far_graver and not (same_quote and restated):
        # The reason that set a slight matter aside was not given for a grave one, whatever the editor says.
        return 0
    # While a settled finding's own passage stands, the same words about another line are a second case.
    is_second = old.is_settled and new.must_address and bool(old.quote) and old.quote not in gone
    same_words = restated and (same_quote or (new.anchor == old.anchor and not is_second))
    by_editor = bool(new.id) and new.id == old.id
    return 8 * _same_edit(new, old) + 6 * same_words + 2 * (same_quote and _same_concern(new, old)) + by_editor


def same_work(new: Finding, old: Finding) -> bool:
    """For code that no step asks for. An open finding takes the newer words, so like words will do for it."""
    near = any(a.path == b.path and abs(a.line - b.line) <= _NEAR_LINES for a in new.evidence for b in old.evidence)
    return near or _restates(new.key, old.key) or (not old.is_settled and alike(new.key, old.key))


def alike(title: str, other: str) -> bool:
    """They share most of their long words. So do "Exports lack compression" and "Exports lack authentication"."""
    ours, theirs = ({word[:5] for word in _LONG_WORD.findall(text.casefold())} for text in (title, other))
    return len(ours & theirs) * 2 > len(ours | theirs)


def _restates(title: str, earlier: str) -> bool:
    """It has most of the earlier one's words, and none besides."""
    ours, theirs = _words(title), _words(earlier)
    # A marker that is short of room keeps only the start of a title.
    cut = earlier.endswith("…") and title.startswith(earlier[:-1])
    return cut or _fold(title) == _fold(earlier) or (ours <= theirs and len(ours) * 2 > len(theirs))


@lru_cache(maxsize=2048)
def _words(title: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in _WORD.findall(title.casefold()) if word not in _FILLERS)


def _same_concern(new: Finding, old: Finding) -> bool:
    """A guess, of two findings on one sentence. For one that would fail the check, only the title may be another."""
    ours, theirs = _words(new.title), _words(old.title)
    if old.state == "fixed" or (ours - theirs and theirs - ours and len(ours & theirs) * 2 >= len(ours | theirs)):
        # Titles that are built alike and differ in a point name two things.
        return False
    if new.must_address:
        return all(getattr(new, part) == getattr(old, part) for part in ("severity", "category", "explanation"))
    kin = (new.category == old.category) + bool(set(new.critics).intersection(old.critics) - {LEAD})
    return kin >= (2 if old.is_minor or SEVERITIES.index(new.severity) < SEVERITIES.index(old.severity) else 1)


def _same_quote(one: Finding, other: Finding) -> bool:
    shorter, longer = sorted((_fold(one.quote), _fold(other.quote)), key=len)
    overlap = one.path == other.path and one.start_line <= other.end_line and other.start_line <= one.end_line
    return bool(shorter) and shorter in longer and overlap


def _same_edit(one: Finding, other: Finding) -> bool:
    return one.edit is not None and one.edit == other.edit


def _likeness_by_key(new: Finding, old: Finding) -> int:
    """A key stands for one finding wherever it is placed. With none, the title and the place must both be the same."""
    same_quote = new.quote == old.quote
    if new.key or old.key:
        is_same = new.key == old.key
    else:
        is_same = new.title == old.title and (same_quote or (new.anchor == old.anchor and new.critics != ("secret",)))
    return 1 + same_quote if is_same else 0
