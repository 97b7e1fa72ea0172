"""Remembers which change fixed a finding, so that the finding is open again if that change is undone."""

import zlib
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from planharden.findings.across_pushes.changes import Texts, essence
from planharden.findings.finding import Edit, Finding, Fix
from planharden.findings.report import Report
from planharden.plan.subject import Subject
from planharden.text.strings import split_lines


def fixed_by_its_edit(finding: Finding, edit: Edit, subject: Subject) -> Finding:
    was, now = _marks(edit.before), _marks_of(subject)
    # The edit may have been made together with another in the same line.
    written = _marks(edit.after) - was
    fix = Fix(_packed(written if written <= now else now), _packed(was - now))
    return replace(finding, state="fixed", edit=None, proposed=edit, fix=fix)


def fixed_by_a_change(finding: Finding, earlier: Report, subject: Subject) -> Finding:
    """Nobody says which line did it, so every line counts that has changed since the finding last held."""
    now, old = _marks_of(subject), finding.fix
    before = earlier.texts.get(finding.held_in) or (earlier.texts.get(earlier.digest) if old else None)
    was = _marks_in(before or {})
    added, removed = (now - was, was - now)
    if old:
        added, removed = added | (now & set(old.added.split())), removed | (set(old.removed.split()) - now)
    return replace(finding, state="fixed", edit=None, proposed=None, fix=Fix(_packed(added), _packed(removed)))


def may_be_undone(finding: Finding, subject: Subject) -> bool:
    """Whether a line that fixed it has gone, or one that it lost is back."""
    now, fix = _marks_of(subject), finding.fix or Fix()
    return not (now.issuperset(fix.added.split()) and now.isdisjoint(fix.removed.split()))


def _marks_of(subject: Subject) -> frozenset[str]:
    return _marks_of_texts(tuple(document.text for document in subject.documents))


def _marks_in(texts: Texts) -> frozenset[str]:
    return _marks_of_texts(tuple(texts.values()))


@lru_cache(maxsize=8)
def _marks_of_texts(texts: tuple[str, ...]) -> frozenset[str]:
    return _marks(line for text in texts for line in split_lines(text))


def _marks(lines: Iterable[str]) -> frozenset[str]:
    return frozenset(f"{zlib.crc32(essence(line).encode(errors='replace')):x}" for line in lines if line.strip())


def _packed(marks: Iterable[str]) -> str:
    return " ".join(sorted(marks))
