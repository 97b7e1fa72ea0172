"""Carries findings from one round to the next, so that each keeps its id and its thread."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from planharden.findings.edits import moved
from planharden.findings.finding import Finding, position
from planharden.findings.merge import alike, merge
from planharden.plan.quotes import fold
from planharden.plan.subject import Subject


def carry(
    earlier: Sequence[Finding],
    fresh: Sequence[Finding],
    subject: Subject,
    answered: Collection[str],
    round_: int,
) -> list[Finding]:
    """Joins this round's findings with the earlier ones. `answered` names who has looked at this text."""
    unmatched = [replace(finding, held_in=subject.digest) for finding in fresh]
    carried = []
    for old in earlier:
        here = relocate(old, subject)
        new = min((f for f in unmatched if _continues(f, here)), key=lambda f: f.title != old.title, default=None)
        rechecked = set(old.critics) <= set(answered) and (old.by_check or old.held_in != subject.digest)
        if new is not None:
            unmatched.remove(new)
            state = "open" if old.state == "fixed" else old.state
            carried.append(
                replace(
                    new if rechecked or new.by_check else merge([here, new]),
                    held_in=subject.digest,
                    id=old.id,
                    state=state,
                    round=old.round,
                )
            )
        else:
            carried.append(replace(here, state="fixed", edit=None) if rechecked and old.counts else here)
    return carried + [replace(finding, round=round_) for finding in unmatched]


def relocate(finding: Finding, subject: Subject) -> Finding:
    """The finding at the lines where its quote stands now, else at its anchor."""
    document = subject.document(finding.path) or subject.documents[0]
    places = document.find(finding.quote) or [
        (anchor.start_line, anchor.start_line) for anchor in document.plan.anchors if anchor.key == finding.anchor
    ]
    nearest = min(finding.start_line, len(document.lines))
    start, end = min(places, key=lambda place: abs(place[0] - nearest), default=(nearest, nearest))
    return replace(
        finding,
        **position(document, start, end),
        edit=moved(finding.edit, document.lines) if finding.edit else None,
    )


def _continues(new: Finding, old: Finding) -> bool:
    if new.by_check or old.by_check:
        return (new.critics, new.title, new.quote) == (old.critics, old.title, old.quote)
    if new.edit and new.edit == old.edit:
        return True
    shorter, longer = sorted((fold(new.quote), fold(old.quote)), key=len)
    if shorter and shorter in longer:
        return new.category == old.category or alike(new.title, old.title)
    return new.anchor == old.anchor and alike(new.title, old.title)
