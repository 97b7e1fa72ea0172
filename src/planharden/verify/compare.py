"""One comparison of a change with its plan."""

import asyncio
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from planharden.concurrently import all_of
from planharden.findings import holds
from planharden.findings.comparison import VERIFY, Comparison, Unread, report_name
from planharden.findings.finding import Finding
from planharden.findings.report import LedgerEntry, NotReviewed, Report, Round, Status
from planharden.model.calls import ModelCalls
from planharden.plan.multi_file import subject_of
from planharden.plan.plan_line import PlanLine
from planharden.plan.subject import Subject
from planharden.ports.github import ChangedFile
from planharden.ports.model import ModelError, Request
from planharden.text.file_text import sendable
from planharden.text.secret_files import looks_secret
from planharden.text.strings import counted
from planharden.verify.across_pushes import carried_over
from planharden.verify.assessment import Assessed, Assessment, read_assessment
from planharden.verify.checklist import Checklist, checklist
from planharden.verify.diff import Diff, FileDiff, diff_lines
from planharden.verify.diff_chunks import ChunkReading, Piece, divide, named_by, named_paths, pieces_of, reading_request
from planharden.verify.plan_rewrites import REWRITTEN, rewriting

_TOO_LARGE, _NO_PATCH = "too large", "binary or too large"
_DIVIDED = "The diff is too large to read whole, so each step was read with the files nearest to it."
_GENERATED = re.compile(r"(?:\.lock|-lock\.(?:json|yaml)|(?:^|/)go\.sum|\.min\.(?:js|css)|\.(?:js|css)\.map)$")
_BINARY = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|ico|pdf|woff2?|[ot]tf|mp[34]|wav|zip|gz|jar|wasm)$", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Approved:
    """The version of a plan that a change is measured against."""

    plan: Subject
    # Completes "Compared with the plan …".
    source: str
    # The plan as the change found it, for the boxes that were ticked already. None if it was not there.
    before: Subject | None = None
    settled: tuple[Finding, ...] = ()
    issue: int = 0
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class CodeChange:
    files: Sequence[ChangedFile]
    head: str
    base: str
    # How many more files it has than are given.
    unlisted: int = 0


@dataclass(frozen=True)
class Comparer:
    calls: ModelCalls | NotReviewed
    model: str
    language: str = ""
    # Whether a comparison that failed is tried again on the same diff.
    retries: bool = True

    async def compare(
        self, approved: Approved, claim: PlanLine, change: CodeChange, earlier: Report | None = None
    ) -> Round:
        """Raises InputError if the claim names a step that the plan lacks."""
        plan = approved.plan
        earlier = earlier or Report(subject=report_name(plan.name), round=0)
        wanted = checklist(plan, approved.before, approved.settled, claim.steps)
        diff, own, unread = await asyncio.to_thread(_read, change, plan)
        pieces = await asyncio.to_thread(pieces_of, diff)
        digest = _digest(plan, wanted, pieces, unread)
        comparison = Comparison(
            plan=plan.name,
            claim=claim,
            source=approved.source,
            revision=plan.revision,
            issue=approved.issue,
            plan_digest=plan.digest,
            left=wanted.left,
            ticked=wanted.ticked,
            names=wanted.names,
            unread=tuple(unread),
        )
        was, same, called = earlier.comparison, earlier.digest == digest, False
        if was and was.plan_digest not in ("", plan.digest):
            # Code that has not changed keeps a finding open only against the same plan.
            earlier = replace(
                earlier, findings=tuple(replace(f, evidence=()) if f.counts else f for f in earlier.findings)
            )
        if was and same and not (earlier.failures and self.retries and isinstance(self.calls, ModelCalls)):
            rows = tuple(replace(row, places=diff.again(row.places)) for row in was.rows)
            report = replace(earlier, comparison=replace(comparison, rows=rows, unread=was.unread), hold=None)
        else:
            report = replace(earlier.next_round(not same), comparison=comparison)
            if isinstance(self.calls, NotReviewed):
                report = replace(report, hold=self.calls)
            else:
                report = await self._ask(replace(report, digest=digest), approved, wanted, diff, pieces, self.calls)
                called = report.usage.calls > 0
        # A plan that is new in the change has no earlier text to depart from, and a finished one may be deleted.
        rewritten = rewriting(plan, [f for f in own if f.status not in ("added", "removed")], change.base)
        report = replace(
            report,
            subject=report_name(plan.name),
            kind="implementation",
            revision=change.head,
            findings=carried_over(report.findings, rewritten, diff, report.round, lambda about: about != REWRITTEN),
            notices=(
                *plan.reading_notices,
                *approved.notices,
                *(f"The change deletes `{f.path}`." for f in own if f.status == "removed"),
            ),
        )
        return Round(report, called)

    async def _ask(
        self, report: Report, approved: Approved, wanted: Checklist, diff: Diff, pieces: list[Piece], calls: ModelCalls
    ) -> Report:
        assert report.comparison
        readings, unread = await asyncio.to_thread(divide, wanted.items, pieces), report.comparison.unread
        dismissed, calls = [finding for finding in approved.settled if finding.is_settled], calls.share()
        requests = [
            reading_request(r, approved.plan, _unseen([r], pieces, unread), dismissed, self.model, self.language)
            for r in readings
        ]
        estimate = sum(calls.budget.expected(request, cached=False) for request in requests)
        if not calls.promise(estimate):
            return replace(report, digest="", hold=holds.diff_over_budget(estimate, calls.budget.unpromised))
        answers = await all_of(
            _answer(calls, f"{VERIFY} {n}" if len(readings) > 1 else VERIFY, reading, request)
            for n, (reading, request) in enumerate(zip(readings, requests, strict=True), 1)
        )
        calls.finish()

        unread += tuple(Unread(sendable(path), _TOO_LARGE) for path in _unseen(readings, pieces, ()))
        answered = list(zip(readings, answers, strict=True))
        assessed = await asyncio.to_thread(_assess, approved.plan, diff, wanted, answered, pieces, unread)
        failure = next((answer for answer in answers if isinstance(answer, LedgerEntry)), None)
        standing = {REWRITTEN} | assessed.undecided | assessed.uncheckable
        findings = carried_over(
            report.findings,
            assessed.findings,
            diff,
            report.round,
            lambda about: about in standing or failure is not None,
        )
        entry = LedgerEntry(VERIFY, "ran" if assessed.findings else "no findings", self.model)
        return replace(
            report,
            comparison=replace(report.comparison, rows=tuple(assessed.rows), unread=unread),
            findings=findings,
            dropped=tuple(assessed.dropped),
            ledger=(failure or entry,),
            usage=calls.usage,
            announcements=(_DIVIDED,) if any(len(reading.pieces) < len(pieces) for reading in readings) else (),
        )


async def _answer(calls: ModelCalls, name: str, reading: ChunkReading, request: Request) -> Assessment | LedgerEntry:
    try:
        return (await calls.converse(name, request, partial(read_assessment, reading.items)))[0]
    except ModelError as error:
        status: Status = "malformed" if error.kind == "malformed" else "failed"
        return LedgerEntry(VERIFY, status, request.model, detail=str(error), failure=error.kind)


def _assess(
    plan: Subject,
    diff: Diff,
    wanted: Checklist,
    answered: Sequence[tuple[ChunkReading, Assessment | LedgerEntry]],
    pieces: Sequence[Piece],
    unread: Sequence[Unread],
) -> Assessed:
    too_large = [each for each in unread if each.why in (_TOO_LARGE, _NO_PATCH)]
    assessed = Assessed(plan, diff)
    asked = {item.key: (reading, answer) for reading, answer in answered for item in reading.items}
    for item in wanted.items:
        reading, answer = asked.get(item.key, (None, None))
        if reading is None:
            assessed.add_doubt(item, "The diff is too large for every item to be compared.")
        elif isinstance(answer, Assessment) and (verdict := answer.on(item)):
            hidden = too_large or named_paths(item, (each.path for each in unread))
            assessed.add_verdict(item, verdict, not hidden and set(named_by(item, pieces)) <= set(reading.pieces))
        else:
            assessed.add_unanswered(item, "The model gave no valid answer.")
    for addition in (each for _, answer in answered if isinstance(answer, Assessment) for each in answer.unplanned):
        assessed.add_addition(addition)
    assessed.add_gaps(too_large)
    return assessed


def _read(change: CodeChange, plan: Subject) -> tuple[Diff, list[FileDiff], list[Unread]]:
    """The diff that a model may see; the plan's own files, which prove nothing; and what is left out."""
    files: list[FileDiff] = []
    own: list[FileDiff] = []
    unread = []
    for file in sorted(change.files, key=lambda file: file.path):
        names = [name for name in (file.path, file.previous_path) if name]
        is_own = any(subject_of(name)[0] == plan.name for name in names)
        if any(map(looks_secret, names)):
            unread.append(Unread(sendable(file.path), "may hold secrets"))
        elif _GENERATED.search(file.path):
            unread.append(Unread(sendable(file.path), "generated"))
        elif not file.patch and _BINARY.search(file.path) and file.status != "removed":
            unread.append(Unread(sendable(file.path), "binary"))
        elif not (is_own or file.patch) and file.edited and file.status != "removed":
            unread.append(Unread(sendable(file.path), _NO_PATCH))
        else:
            read = FileDiff(sendable(file.path), file.status, file.previous_path, diff_lines(file.patch))
            (own if is_own else files).append(read)
    if change.unlisted:
        unread.append(Unread(f"{counted(change.unlisted, 'file')} past the end of the list", _TOO_LARGE))
    return Diff(files, change.base), own, unread


def _unseen(readings: Sequence[ChunkReading], pieces: Sequence[Piece], unread: Sequence[Unread]) -> list[str]:
    seen = {piece for reading in readings for piece in reading.pieces}
    return list(dict.fromkeys([*(each.path for each in unread), *(p.path for p in pieces if p not in seen)]))


def _digest(plan: Subject, wanted: Checklist, pieces: Sequence[Piece], unread: Sequence[Unread]) -> str:
    asked = [(item.key, item.title, item.asks, item.required) for item in wanted.items]
    return hashlib.sha256(ascii((plan.digest, asked, [p.text for p in pieces], unread)).encode()).hexdigest()[:16]
