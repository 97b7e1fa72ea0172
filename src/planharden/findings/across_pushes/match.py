"""Joins a round's findings with the earlier ones, so that each keeps its id, its thread and its state."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from planharden.findings.across_pushes.fixes import fixed_by_a_change
from planharden.findings.finding import SEVERITIES, Drop, Finding, dropped, position, rank
from planharden.findings.report import Report
from planharden.findings.same_problem import likeness
from planharden.plan.subject import Subject
from planharden.text.strings import shorten

OSCILLATING = "it came back after its edit was applied"


@dataclass(frozen=True)
class Joined:
    # The earlier findings, brought up to date by those that repeat them.
    carried: list[Finding]
    new: list[Finding]
    # The repeats whose own words are shown nowhere else.
    absorbed: list[Drop]
    # For those among them that would fail the check, and were taken for something slighter that is settled.
    announcements: list[str]


def join(earlier: Sequence[Finding], fresh: Sequence[Finding], digest: str, gone: Collection[str] = ()) -> Joined:
    joined = Joined(list(earlier), [], [], [])
    continued: set[int] = set()
    for finding in sorted(fresh, key=lambda f: -max((likeness(f, old, gone) for old in earlier), default=0)):
        # Code continues an open finding once a round. The editor, or a settled one, takes any number of repeats.
        free = (
            n for n, old in enumerate(earlier) if n not in continued or old.is_settled or finding.id == old.id != ""
        )
        score, best = max(((likeness(finding, earlier[n], gone), -n) for n in free), default=(0, 0))
        if not score:
            joined.new.append(replace(finding, id="", held_in=digest))
            continue
        continued.add(index := -best)
        kept = joined.carried[index] = replace(_continued(joined.carried[index], finding), held_in=digest, fix=None)
        if kept.is_settled or kept.title != finding.title:
            joined.absorbed.append(dropped(finding, "repeat", f"taken for “{kept.title}”, which is {kept.state}"))
        if (
            kept.is_settled
            and finding.must_address
            and SEVERITIES.index(finding.severity) < SEVERITIES.index(kept.severity)
        ):
            joined.announcements.append(
                f"The {finding.severity} finding “{finding.title}” was taken for “{kept.title}”, which is "
                f"{kept.state}. If that is wrong, reopen it."
            )
    return joined


def awaits_recheck(finding: Finding, digest: str) -> bool:
    return finding.counts and not finding.by_check and finding.held_in != digest


def rechecked(
    finding: Finding, fixed: Collection[str], still: Mapping[str, str], earlier: Report, subject: Subject
) -> Finding:
    """Fixed if the editor says so, or if its passage is gone and the editor does not say that it still holds."""
    if not awaits_recheck(finding, subject.digest):
        return finding
    document = subject.document(finding.path) or subject.documents[0]
    gone = bool(finding.quote) and not document.find(finding.quote)
    if finding.id not in still and (finding.id in fixed or gone or document.is_struck(finding.start_line)):
        return fixed_by_a_change(finding, earlier, subject)
    if places := document.find(still.get(finding.id, "")):
        finding = replace(finding, **position(document, *places[0]), quote=shorten(still[finding.id], 400))
    elif gone:
        finding = replace(finding, quote=shorten(document.lines[finding.start_line - 1], 400))
    return replace(finding, held_in=subject.digest, fix=None)


def _continued(old: Finding, new: Finding) -> Finding:
    """An open finding keeps its words, since people have read and answered them."""
    if old.is_settled:
        moved = replace(old, path=new.path, anchor=new.anchor, step=new.step, quote=new.quote)
        return replace(moved, start_line=new.start_line, end_line=new.end_line)
    if old.state == "fixed" or new.by_check or not old.explanation:
        state = "open" if old.state == "fixed" else old.state
        edit = old.edit if state == "accepted" else new.edit
        return replace(
            new,
            id=old.id,
            round=old.round,
            state=state,
            edit=edit,
            settled=None if state == "open" else old.settled,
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
    joined = join(earlier, [finding for result in results for finding in result.findings], report.digest)
    findings = [
        replace(f, state="fixed", edit=None) if f.counts and is_decided(f) and not f.held_in else f
        for f in joined.carried
    ]
    findings += [replace(finding, round=report.round) for finding in joined.new]
    return replace(report, findings=tuple(sorted(findings, key=rank)))
