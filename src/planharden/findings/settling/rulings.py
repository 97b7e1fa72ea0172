"""What a team has dismissed before, and what that means for a new finding that is like it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from planharden.findings.finding import MUST_ADDRESS, Finding, Precedent, Settlement
from planharden.findings.report import Report
from planharden.findings.settling.states import WITHOUT_A_REASON
from planharden.findings.vocabulary import listed
from planharden.text.strings import shorten

_WORD = re.compile(r"[^\W\d_\u3000-\ud7af]{4,}|[\u3040-\ud7af]{2}")
_LEAST_LIKENESS = 0.2
_FOR_A_FINDING = 2
_MOST_SHOWN = 6


@dataclass(frozen=True)
class TeamRuling:
    precedent: Precedent
    title: str = ""
    explanation: str = ""


def rulings_in(reports: Iterable[Report], number: int) -> list[TeamRuling]:
    """What one thread has to say: its dismissals with a reason, and the rulings of others that it has undone."""
    rulings = []
    for finding in (finding for report in reports for finding in report.findings):
        by, reason = (finding.settled.by, finding.settled.words) if finding.settled else ("", "")
        if finding.precedent and finding.precedent.is_undone:
            rulings.append(TeamRuling(finding.precedent))
        # What was inherited belongs to no round, and is its own thread's to say.
        is_own = finding.round and not (finding.is_ruled_on or finding.by_check or finding.about)
        if finding.state == "dismissed" and is_own and reason not in ("", *WITHOUT_A_REASON):
            precedent = Precedent(number, finding.id, by, reason)
            rulings.append(TeamRuling(precedent, finding.title, shorten(finding.explanation, 400)))
    return rulings


def in_force(rulings: Sequence[TeamRuling], apart_from: int) -> list[TeamRuling]:
    """A thread's own dismissals are known to its editor already."""
    undone = {each.precedent.key for each in rulings if each.precedent.is_undone}
    return [each for each in rulings if each.precedent.key not in undone and each.precedent.number != apart_from]


def resembling(rulings: Sequence[TeamRuling], findings: Iterable[Finding]) -> dict[str, TeamRuling]:
    """The few that share most of their words with a finding, by the names that the editor knows them by."""
    known = [(ruling, _words(ruling.title), _words(f"{ruling.title} {ruling.explanation}")) for ruling in rulings]
    scored: list[tuple[float, int]] = []
    for finding in findings if known else ():
        title, whole = _words(finding.title), _words(f"{finding.title} {finding.explanation}")
        scores = [(max(_shared(title, a), _shared(whole, b)), n) for n, (_, a, b) in enumerate(known)]
        scored += sorted(each for each in scores if each[0] >= _LEAST_LIKENESS)[-_FOR_A_FINDING:]
    best = list(dict.fromkeys(index for _, index in sorted(scored, reverse=True)))[:_MOST_SHOWN]
    return {f"R{number}": rulings[index] for number, index in enumerate(best, 1)}


def folded(finding: Finding) -> Finding:
    """What any critic rated must-address is shown, whatever was ruled."""
    is_grave = finding.must_address or any(vote.severity in MUST_ADDRESS for vote in finding.votes)
    if not finding.precedent or is_grave or finding.conflict:
        return finding
    settled = Settlement(finding.precedent.by, finding.precedent.reason)
    return replace(finding, state="dismissed", settled=settled, precedent=replace(finding.precedent, folds=True))


def under_rulings(report: Report, rulings: Sequence[TeamRuling]) -> Report:
    """A finding is open again once the ruling that folded it no longer stands."""
    keys = {ruling.precedent.key for ruling in rulings}

    def checked(finding: Finding) -> Finding:
        if not finding.precedent or finding.precedent.is_undone or finding.precedent.key in keys:
            return finding
        return replace(replace(finding, state="open", settled=None) if finding.is_ruled_on else finding, precedent=None)

    return replace(report, findings=tuple(map(checked, report.findings)))


def _words(text: str) -> frozenset[str]:
    return frozenset(word[:6] for word in _WORD.findall(text.casefold()) if word not in listed("rulings", "common"))


def _shared(ours: frozenset[str], theirs: frozenset[str]) -> float:
    return len(ours & theirs) / (len(ours | theirs) or 1)
