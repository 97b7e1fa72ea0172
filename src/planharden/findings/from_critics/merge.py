"""Shows once what several critics found."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, permutations

from planharden.findings.finding import SEVERITIES, Edit, Finding
from planharden.findings.same_problem import same_in_a_round
from planharden.plan.quotes import fold


def group_same(
    findings: Mapping[str, Finding], told: Iterable[Sequence[str]], opposed: Iterable[Sequence[str]], by_quote: bool
) -> list[tuple[str, ...]]:
    """Groups what the editor `told` us is the same, and what plainly is."""
    group_of = {id_: {id_} for id_ in findings}
    plain = [
        pair for pair in combinations(findings, 2) if same_in_a_round(findings[pair[0]], findings[pair[1]], by_quote)
    ]
    apart = {pair for ids in opposed for pair in permutations(ids, 2)}
    for ids in (*told, *(pair for pair in plain if pair not in apart)):
        joined = {member for id_ in ids for member in group_of.get(id_, ())}
        group_of.update(dict.fromkeys(joined, joined))
    order = {id_: position for position, id_ in enumerate(findings)}
    return list(dict.fromkeys(tuple(sorted(group, key=order.__getitem__)) for group in group_of.values()))


def merge(group: Sequence[Finding], fix: Finding | None = None, repeats: Sequence[Finding] = ()) -> Finding:
    """One finding that states every failure of the group. Every critic's own words also stay in its votes.

    `fix` is the one whose advice settles them all, and `repeats` are those that say nothing which it does not. With no
    `fix`, all their advice is given, and an edit only if it is the only one and none of them advises otherwise.
    """
    ordered = sorted(group, key=lambda f: (SEVERITIES.index(f.severity), -f.confidence, f.edit is None))
    gravest, shown = ordered[0], fix or ordered[0]
    ordered.sort(key=lambda finding: finding is not shown)
    adding = [
        finding for finding in ordered if finding is shown or finding not in repeats or _is_graver(finding, shown)
    ]
    advising = [shown] if fix else ordered
    votes = tuple(dict.fromkeys(vote for finding in ordered for vote in finding.votes))
    agreeing_calls = len({vote.call for vote in votes if vote.confidence})
    surest = max((vote.confidence for vote in votes), default=shown.confidence)
    return replace(
        shown,
        severity=gravest.severity,
        # A grave failure is not headed by the words of a slight one.
        title=gravest.title if _is_graver(gravest, shown) else shown.title,
        explanation=_joined(finding.explanation for finding in adding),
        suggestion=_joined(finding.suggestion for finding in advising),
        critics=tuple(dict.fromkeys(critic for finding in ordered for critic in finding.critics)),
        confidence=min(100, surest + 25 * max(0, agreeing_calls - 1)),
        evidence=tuple(dict.fromkeys(item for finding in ordered for item in finding.evidence)),
        edit=_edit_for(ordered, advising),
        rethink=next((finding.rethink for finding in ordered if finding.rethink), ""),
        votes=votes,
        records=tuple(dict.fromkeys(name for finding in ordered for name in finding.records)),
        concern=next((finding.concern for finding in ordered if finding.concern), ""),
        exclusion=next((finding.exclusion for finding in ordered if finding.exclusion), ""),
        write_up=next((finding.write_up for finding in ordered if finding.write_up), None),
        cause=next((finding.cause for finding in ordered if finding.cause), ""),
        weighty=any(finding.weighty for finding in ordered),
        id=next((finding.id for finding in ordered if finding.id), ""),
    )


def _is_graver(finding: Finding, shown: Finding) -> bool:
    return finding.must_address and not shown.must_address


def _joined(texts: Iterable[str]) -> str:
    return " ".join({fold(text): text for text in texts if text}.values())


def _edit_for(group: Sequence[Finding], advising: Sequence[Finding]) -> Edit | None:
    # The edit that a write-up proposes is the one that accepting it must give.
    if decided := next((f.edit for f in group if f.write_up and f.edit and f.path == group[0].path), None):
        return decided
    edits = [f.edit for f in advising if f.edit and f.path == group[0].path]
    agree = len({fold(f.suggestion) for f in advising}) == 1 or (len(edits) == len(advising) and len(set(edits)) == 1)
    return edits[0] if edits and agree else None


def conflict_of(sides: Sequence[Finding], reason: str) -> Finding:
    """Advice that cannot all be taken. Disagreeing adds no confidence, and only the editor's proposal is kept."""
    joined = merge(sides)
    return replace(
        joined,
        critics=tuple(dict.fromkeys([*joined.critics, *(vote.critic for vote in joined.votes)])),
        conflict=reason or "Their advice cannot both be followed.",
        confidence=max(side.confidence for side in sides),
        edit=next((side.edit for side in sides if side.write_up and side.path == joined.path), None),
    )
