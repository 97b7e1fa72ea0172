"""Joins a round's findings with the earlier ones, so that each keeps its id, its thread and its state."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from planharden.findings.finding import SEVERITIES, Finding, position, rank
from planharden.findings.from_critics.merge import alike
from planharden.findings.report import Report
from planharden.plan.quotes import fold
from planharden.plan.subject import Subject
from planharden.text.strings import shorten

OSCILLATING = "it came back after its edit was applied"
# Every fresh finding is compared with every earlier one.
_fold = lru_cache(maxsize=2048)(fold)


def join(earlier: Sequence[Finding], fresh: Sequence[Finding], digest: str) -> tuple[list[Finding], list[Finding]]:
    """The earlier findings, brought up to date by those that repeat them; and the ones that are really new.

    Quote and anchor decide first. For the rest, a fresh finding has the id that the editor matched it with.
    """
    carried, new = list(earlier), []
    continued: set[int] = set()
    for finding in sorted(fresh, key=lambda f: -max((_likeness(f, old) for old in earlier), default=0)):
        # A finding that is open is continued once a round; one that is settled takes any number of repeats.
        scores = {n: _likeness(finding, old) for n, old in enumerate(earlier) if n not in continued or old.is_settled}
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or not scores[best]:
            best = next((n for n, old in enumerate(earlier) if finding.id and old.id == finding.id), None)
        if best is None:
            new.append(replace(finding, id="", held_in=digest))
        else:
            continued.add(best)
            carried[best] = replace(_continued(carried[best], finding), held_in=digest)
    return carried, new


def awaits_recheck(finding: Finding, digest: str) -> bool:
    return finding.counts and not finding.by_check and finding.held_in != digest


def rechecked(finding: Finding, fixed: Collection[str], still: Mapping[str, str], subject: Subject) -> Finding:
    """Fixed if the editor says so, or if its passage is gone and the editor does not say that it still holds."""
    if not awaits_recheck(finding, subject.digest):
        return finding
    document = subject.document(finding.path) or subject.documents[0]
    gone = bool(finding.quote) and not document.find(finding.quote)
    if finding.id not in still and (finding.id in fixed or gone or document.is_struck(finding.start_line)):
        return replace(finding, state="fixed", edit=None, proposed=None)
    if places := document.find(still.get(finding.id, "")):
        finding = replace(finding, **position(document, *places[0]), quote=shorten(still[finding.id], 400))
    elif gone:
        finding = replace(finding, quote=shorten(document.lines[finding.start_line - 1], 400))
    return replace(finding, held_in=subject.digest)


def _likeness(new: Finding, old: Finding) -> int:
    """Zero for different findings. Two problems in one sentence stay two."""
    if new.by_check or old.by_check:
        return _likeness_by_key(new, old) if new.critics == old.critics else 0
    same_words = _fold(new.title) == _fold(old.title) or alike(new.title, old.title)
    shorter, longer = sorted((_fold(new.quote), _fold(old.quote)), key=len)
    same_quote = (
        bool(shorter) and shorter in longer and new.start_line <= old.end_line and old.start_line <= new.end_line
    )
    # A graver finding is not lost in a milder one that merely shares its sentence.
    no_graver = SEVERITIES.index(new.severity) >= SEVERITIES.index(old.severity)
    kin = (new.category == old.category) + (not set(new.critics).isdisjoint(old.critics))
    same_concern = same_quote and old.state != "fixed" and kin >= (1 if no_graver else 2)
    same_concern = same_concern and (old.must_address or not new.must_address)
    same_edit = new.edit is not None and new.edit == old.edit
    return 4 * same_edit + 3 * (same_words and (same_quote or new.anchor == old.anchor)) + kin * same_concern


def _likeness_by_key(new: Finding, old: Finding) -> int:
    """A key stands for one finding wherever it is placed. With none, the title and the place must both be the same."""
    same_quote = new.quote == old.quote
    if new.key or old.key:
        is_same = new.key == old.key
    else:
        is_same = new.title == old.title and (same_quote or (new.anchor == old.anchor and new.critics != ("secret",)))
    return 1 + same_quote if is_same else 0


def _continued(old: Finding, new: Finding) -> Finding:
    """An open finding keeps its words, since people have read and answered them."""
    if old.is_settled:
        return replace(
            old, path=new.path, anchor=new.anchor, start_line=new.start_line, end_line=new.end_line, quote=new.quote
        )
    if old.state == "fixed" or new.by_check or not old.explanation:
        state = "open" if old.state == "fixed" else old.state
        edit = old.edit if state == "accepted" else new.edit
        return replace(
            new,
            id=old.id,
            round=old.round,
            state=state,
            edit=edit,
            settled=old.settled,
            returns=old.returns + old.applied,
        )
    graver = SEVERITIES.index(new.severity) < SEVERITIES.index(old.severity)
    has_edit = old.edit is not None
    return (
        replace(
            old,
            path=old.path if has_edit else new.path,
            critics=tuple(dict.fromkeys(old.critics + new.critics)),
            severity=new.severity if graver else old.severity,
            rethink=old.rethink or new.rethink,
            edit=old.edit or new.edit,
            concern=old.concern or ("" if has_edit and not new.records else new.concern),
            records=tuple(dict.fromkeys(old.records + new.records)),
            evidence=old.evidence + tuple(e for e in new.evidence if e.path in set(new.records) - set(old.records)),
            vetted=old.vetted if has_edit else new.vetted,
            write_up=old.write_up or new.write_up,
            returns=old.returns + bool(old.returns),
        )
        if new.path == old.path
        else old
    )


@dataclass(frozen=True)
class CheckResult:
    """What a check found. One that could not run, or is switched off, has no result, and so fixes nothing."""

    check: str
    findings: Sequence[Finding]
    rule: str = ""
    # The keys of earlier findings about which it could tell nothing this time.
    undecided: Collection[str] = ()
    # It stopped at its limit, so it may not have reached an earlier finding.
    is_cut: bool = False

    def decides(self, finding: Finding) -> bool:
        is_own = finding.by_check and (finding.critics[0], finding.rule) == (self.check, self.rule)
        return is_own and not self.is_cut and finding.key not in self.undecided


def with_checked(report: Report, results: Sequence[CheckResult]) -> Report:
    """A check is exact, so what it decides and no longer reports is fixed."""

    def is_decided(finding: Finding) -> bool:
        return any(result.decides(finding) for result in results)

    earlier = [replace(finding, held_in="") if is_decided(finding) else finding for finding in report.findings]
    carried, new = join(earlier, [finding for result in results for finding in result.findings], report.digest)
    findings = [
        replace(f, state="fixed", edit=None) if f.counts and is_decided(f) and not f.held_in else f for f in carried
    ]
    findings += [replace(finding, round=report.round) for finding in new]
    return replace(report, findings=tuple(sorted(findings, key=rank)))
