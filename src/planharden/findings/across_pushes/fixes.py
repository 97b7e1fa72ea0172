"""Remembers which change fixed a finding, so that the finding is open again if that change is undone."""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from planharden.findings.across_pushes.changes import Texts, essence
from planharden.findings.finding import Edit, Finding, Fix
from planharden.findings.report import Report
from planharden.plan.subject import Subject
from planharden.text.strings import split_lines


def fixed_by_its_edit(finding: Finding, edit: Edit, before: Texts, subject: Subject) -> Finding:
    was, now, own = _marks_in(before), _marks_of(subject), set(map(essence, (*edit.before, *edit.after)))
    # Where it was made together with another in the same line, its own lines are not there.
    added = {mark for mark in now.keys() - was if now[mark] in own} or now.keys() - was
    fix = Fix(_packed(added), _packed(mark for mark in was.keys() - now if was[mark] in own))
    return replace(finding, state="fixed", edit=None, proposed=edit, fix=fix)


def fixed_by_a_change(finding: Finding, earlier: Report, subject: Subject) -> Finding:
    """Nobody says which line did it, so every line counts that has changed since the finding last held."""
    now, old = set(_marks_of(subject)), finding.fix
    before = earlier.texts.get(finding.held_in) or (earlier.texts.get(earlier.digest) if old else None)
    was = set(_marks_in(before or {}))
    added, removed = (now - was, was - now)
    if old:
        added, removed = added | (now & set(old.added.split())), removed | (set(old.removed.split()) - now)
    return replace(finding, state="fixed", edit=None, proposed=None, fix=Fix(_packed(added), _packed(removed)))


def after_our_edits(finding: Finding, before: Texts, subject: Subject) -> Finding:
    """Another of our edits has rewritten a line of its fix, or the one above. The fix is now in what that wrote."""
    now, old = set(_marks_of(subject)), finding.fix or Fix()
    added = (now & set(old.added.split())) | (now - set(_marks_in(before)))
    return replace(finding, fix=Fix(_packed(added), _packed(set(old.removed.split()) - now)))


def may_be_undone(finding: Finding, subject: Subject) -> bool:
    """Whether a line that fixed it has gone or moved, or one that it lost is back."""
    now, fix = set(_marks_of(subject)), finding.fix or Fix()
    return not (now.issuperset(fix.added.split()) and now.isdisjoint(fix.removed.split()))


def _marks_of(subject: Subject) -> Mapping[str, str]:
    return _marks(tuple(document.text for document in subject.documents))


def _marks_in(texts: Texts) -> Mapping[str, str]:
    return _marks(tuple(texts.values()))


@lru_cache(maxsize=8)
def _marks(texts: tuple[str, ...]) -> Mapping[str, str]:
    """Each line, by a checksum of it and the one above, as a fix may lie in the order of lines alone."""
    lines = ["", *filter(None, (essence(line) for text in texts for line in split_lines(text)))]
    return {f"{zlib.crc32(f'{above} {line}'.encode(errors='replace')):x}": line for above, line in pairwise(lines)}


def _packed(marks: Iterable[str]) -> str:
    return " ".join(sorted(marks))
