"""The loop: apply the safe edits to a working copy, review what changed, stop, and put the result on the original."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from planharden.config.options import Options
from planharden.findings.across_pushes.match import OSCILLATING
from planharden.findings.edits.combine import Change, compose, gather, original_lines, revised
from planharden.findings.edits.locate import moved
from planharden.findings.edits.triage import triaged
from planharden.findings.finding import Finding, position, rank
from planharden.findings.report import Report, RoundLog, Run, Stop, Usage
from planharden.plan.subject import Subject
from planharden.review.context import ReviewContext
from planharden.review.review import review
from planharden.state.thread import number
from planharden.text.strings import shorten

_FAILURES_IN_A_ROW = 3
_RETURNS = 2


@dataclass(frozen=True)
class Hardened:
    # Anchored in the subject as it was given, with the loop's net changes as its findings' edits.
    report: Report
    changes: list[Change]
    next_id: int


async def harden(subject: Subject, first: Report, context: ReviewContext, next_id: int, label: str = "") -> Hardened:
    """`first` is the report of round one, with its ids."""
    loop = _Loop(subject, subject, first, context, next_id, _returns(first))
    while not (stop := await loop.edit()):
        await loop.review(label)
    return await asyncio.to_thread(loop.result, first, stop)


def _as_edited(finding: Finding) -> Finding:
    """A person's words fix a must-address finding only if the next round's editor says so."""
    state = finding.state if finding.is_answered and finding.must_address else "fixed"
    return replace(finding, state=state, applied=True, edit=None, proposed=None)


def _returns(report: Report) -> int:
    return sum(finding.returns for finding in report.findings)


@dataclass
class _Loop:
    original: Subject
    working: Subject
    report: Report
    context: ReviewContext
    next_id: int
    earlier_returns: int
    changes: list[Change] = field(default_factory=list)
    log: list[RoundLog] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    failures: int = 0
    # Findings as they were when their edit was applied.
    applied: dict[str, Finding] = field(default_factory=dict)

    async def edit(self) -> Stop | None:
        """Applies this round's safe edits, and says why to stop if there is a reason."""
        raised = tuple(f.id for f in self.report.counting if not self.log or f.round == self.report.round)
        self.log.append(RoundLog(raised))
        if stop := await self._reason_not_to_edit():
            return stop
        guards = self.context.guards
        findings = await asyncio.to_thread(triaged, self.report.findings, self.working, guards)
        wanted = [finding for finding in sorted(findings, key=rank) if finding.suggestible]
        _, failed = gather(self.working, wanted)
        for index, finding in enumerate(wanted):
            self.failures = self.failures + 1 if finding in failed else 0
            if self.failures == _FAILURES_IN_A_ROW:
                wanted = wanted[: index + 1]
                break
        changes, failed = gather(self.working, wanted)
        landed = {finding.id: finding for finding in wanted if finding not in failed}
        self.log[-1] = RoundLog(raised, tuple(landed), tuple(finding.id for finding in failed))
        self.applied |= landed
        self.changes = compose(self.original, self.changes, changes)
        self.working = await asyncio.to_thread(revised, self.working, changes)
        made = (_as_edited(f) if f.id in landed else f for f in findings)
        self.report = replace(self.report, findings=tuple(made))
        if self.failures == _FAILURES_IN_A_ROW:
            return "failed-edits"
        return "no-edits" if not changes else "cap" if len(self.log) >= self.context.request.options.rounds else None

    async def review(self, label: str) -> None:
        options = self.context.request.options
        later = Options(critics=options.critics, focus=options.focus, model=options.model)
        context = replace(
            self.context, request=replace(self.context.request, options=later, confirmed=True, in_loop=True)
        )
        report = (await review(self.working, context, self.report, f"{label}round {len(self.log) + 1}: ")).report
        returned = (replace(f, concern=OSCILLATING) if f.returns and f.counts else f for f in report.findings)
        (self.report,), self.next_id = number([replace(report, findings=tuple(returned))], self.next_id)
        self.usage += report.usage

    def result(self, first: Report, stop: Stop) -> Hardened:
        findings = on_the_original(self.original, first, self.report, self.applied, self.changes)
        findings = triaged(findings, self.original, self.context.guards)
        # A lock that came late, or a finding that came back, takes an edit out of the result.
        offered = {finding.id for finding in findings if finding.suggestible}
        changes = [change for change in self.changes if not offered.isdisjoint(change.findings)]
        length = sum(len(document.lines) for document in self.original.documents)
        run = Run(
            rounds=tuple(self.log),
            stopped=stop,
            lines_before=length,
            lines_after=length + sum(len(change.edit.after) - len(change.edit.before) for change in changes),
            locks=self.context.request.locks,
        )
        report = replace(first, findings=tuple(sorted(findings, key=rank)), run=run, usage=first.usage + self.usage)
        return Hardened(report, changes, self.next_id)

    async def _reason_not_to_edit(self) -> Stop | None:
        sent = await self.context.listen()
        locks = tuple(dict.fromkeys(self.context.request.locks + sent.locks))
        self.context = replace(self.context, request=replace(self.context.request, locks=locks))
        if sent.stop or self.report.held_for == "stopped":
            return "stop"
        if self.report.findings_verdict == "rethink":
            return "rethink"
        if _returns(self.report) - self.earlier_returns >= _RETURNS:
            return "oscillation"
        return "incomplete" if len(self.log) > 1 and not self.report.complete else None


def on_the_original(
    original: Subject, first: Report, last: Report, applied: Mapping[str, Finding], changes: Sequence[Change]
) -> list[Finding]:
    """Each finding that the loop mended is open again, with the net change that names it as its edit."""
    at_first = {finding.id: finding for finding in first.findings}
    findings: list[Finding] = []
    faulty: dict[str, str] = {}
    for latest in last.findings:
        start = at_first.get(latest.id)
        own = next((change for change in changes if latest.id in change.findings), None)
        if latest.by_check and start is None:
            faulty |= _blamed(latest, changes)
        elif latest.counts:
            findings.append(_still_open(latest, start, own, original, changes))
        elif own:
            findings.append(_mended(applied[latest.id], start, own, original))
        elif start:
            by_others = start.counts and not start.by_check
            findings.append(replace(start, mended_by=tuple(applied)) if by_others else start)
    return [
        replace(
            f,
            round=min(f.round, first.round),
            held_in=f.held_in if f.state == "fixed" else original.digest,
            applied=False,
            concern=faulty.get(f.id, f.concern),
        )
        for f in findings
    ]


def _blamed(found: Finding, changes: Sequence[Change]) -> dict[str, str]:
    """What a check finds only in the working copy is the fault of the edit that wrote it."""
    line = original_lines(changes, found.path, found.start_line, found.start_line)[0]
    at_fault = (c for c in changes if c.path == found.path and c.edit.start_line <= line <= c.edit.end_line)
    reason = f"its edit fails the {found.critics[0]} check: {found.title}"
    return {id_: reason for change in at_fault for id_ in change.findings if found.counts}


def _mended(finding: Finding, start: Finding | None, own: Change, original: Subject) -> Finding:
    placed = _at(finding, start) if start else _on_lines(finding, own.edit.start_line, own.edit.end_line, original)
    proposed = start.proposed if start else None
    if start and not (start.state == "accepted" and start.settled and start.settled.words):
        proposed = proposed or start.edit
    return replace(placed, edit=own.edit, proposed=proposed)


def _still_open(
    latest: Finding, start: Finding | None, own: Change | None, original: Subject, changes: Sequence[Change]
) -> Finding:
    document = original.document(latest.path) or original.documents[0]
    lines = original_lines(changes, latest.path, latest.start_line, latest.end_line)
    placed = _at(latest, start) if start else _on_lines(latest, *lines, original)
    edit = moved(latest.edit, document.lines) if latest.edit else None
    if own:
        return replace(placed, edit=own.edit)
    # An edit that is still waiting was found too late, or failed to land, and is no part of the loop's text.
    waiting = "the loop stopped before it could apply the edit" if latest.suggestible and changes else ""
    return replace(placed, edit=edit, concern=latest.concern or waiting)


def _at(finding: Finding, start: Finding) -> Finding:
    place = ("path", "anchor", "step", "section", "start_line", "end_line", "quote")
    return replace(finding, **{name: getattr(start, name) for name in place})


def _on_lines(finding: Finding, start: int, end: int, original: Subject) -> Finding:
    """A finding about text that only the working copy has points at the lines that became that text."""
    document = original.document(finding.path) or original.documents[0]
    places = document.find(finding.quote)
    if places:
        return replace(finding, **position(document, *min(places, key=lambda place: abs(place[0] - start))))
    start, end = min(start, len(document.lines)), min(end, len(document.lines))
    return replace(finding, **position(document, start, end), quote=shorten(document.lines[start - 1], 400))
