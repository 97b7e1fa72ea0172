"""Shows once what several critics found."""

import re
from collections.abc import Sequence
from dataclasses import replace

from planharden.findings.finding import SEVERITIES, Finding, worst
from planharden.plan.quotes import fold

_WORD = re.compile(r"[^\W\d_\u3000-\ud7af]{4,}|[\u3040-\ud7af]{2}")


def merge_by_place(findings: Sequence[Finding]) -> list[Finding]:
    groups: list[list[Finding]] = []
    for finding in findings:
        group = next((group for group in groups if any(is_same(finding, other) for other in group)), None)
        if group is None:
            groups.append([finding])
        else:
            group.append(finding)
    return [merge(group) for group in groups]


def is_same(one: Finding, other: Finding) -> bool:
    """Same place and same problem. Two problems in one sentence stay two."""
    if (one.path, one.anchor) != (other.path, other.anchor) or one.by_check or other.by_check:
        return False
    if fold(one.title) == fold(other.title):
        return True
    quotes = sorted((fold(one.quote), fold(other.quote)), key=len)
    if quotes[0] not in quotes[1] or one.start_line > other.end_line or other.start_line > one.end_line:
        return False
    # A critic that quotes one sentence twice has two things to say about it.
    apart = set(one.critics).isdisjoint(other.critics)
    return (
        alike(one.title, other.title)
        or (one.edit is not None and one.edit == other.edit)
        or (apart and bool(quotes[0]) and one.category == other.category)
    )


def alike(title: str, other: str) -> bool:
    ours, theirs = ({word[:5] for word in _WORD.findall(text.casefold())} for text in (title, other))
    return len(ours & theirs) * 2 > len(ours | theirs)


def merge(group: Sequence[Finding]) -> Finding:
    """The gravest, surest finding speaks for the group; every critic's own words stay in its votes."""
    ordered = sorted(group, key=lambda f: (SEVERITIES.index(f.severity), -f.confidence, f.edit is None))
    lead = ordered[0]
    votes = tuple(dict.fromkeys(vote for finding in ordered for vote in finding.votes))
    agreeing_calls = len({vote.call for vote in votes if vote.confidence})
    return replace(
        lead,
        critics=tuple(dict.fromkeys(critic for finding in ordered for critic in finding.critics)),
        severity=worst([finding.severity for finding in group]),
        confidence=min(100, max(v.confidence for v in votes) + 25 * max(0, agreeing_calls - 1)),
        evidence=tuple(dict.fromkeys(item for finding in ordered for item in finding.evidence)),
        edit=next((f.edit for f in ordered if f.edit and f.path == lead.path), None),
        votes=votes,
    )
