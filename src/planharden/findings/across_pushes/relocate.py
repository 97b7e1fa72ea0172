"""Brings an earlier report up to a new text, as far as code can without a model."""

from dataclasses import replace
from difflib import Match, SequenceMatcher, get_close_matches
from functools import lru_cache

from planharden.findings.across_pushes.changes import Texts, lines_before
from planharden.findings.across_pushes.fixes import after_our_edits, fixed_by_a_change, fixed_by_its_edit, may_be_undone
from planharden.findings.edits.combine import gather
from planharden.findings.edits.locate import is_taken, moved, only_takes
from planharden.findings.finding import Edit, Finding, position
from planharden.findings.report import Report
from planharden.plan.multi_file import part_name
from planharden.plan.subject import Document, Subject
from planharden.text.strings import shorten

_LIKENESS = 0.6


def catch_up(earlier: Report, subject: Subject, excuse: bool) -> Report:
    """Moves findings to their new lines and marks those whose edit was taken as fixed.

    With `excuse`, a text that only takes our edits, or changes whitespace and ticks, counts as the one reviewed.
    """
    renamed = [_in_its_document(finding, subject) for finding in earlier.findings]
    if earlier.digest == subject.digest:
        return replace(earlier, findings=tuple(renamed))
    before = earlier.texts.get(earlier.digest, {})
    old = tuple(replace(d, text="\n".join(lines_before(before, subject, d)) + "\n") for d in subject.documents)
    taken, only_edits = _taken(renamed, replace(subject, documents=old), subject) if before else (set(), False)
    # A person's words have been read by no critic.
    is_unread = any(f.is_answered or f.has_requested_edit for f in renamed if f.id in taken)
    nothing_else = only_edits and len(before) == len(old) and not is_unread
    was = {document.path: document for document in old} if before else {}
    findings = [
        _with_edit_made(f, before, subject) if f.id in taken else _followed(f, subject, before) for f in renamed
    ]
    findings = [
        _still_fixed(f, subject, before, was.get(f.path), nothing_else)
        if f.state == "fixed" and f.id not in taken
        else relocate(f, subject, before)
        for f in findings
    ]
    findings = [f if has_its_ground(f, subject) else replace(f, state="open", settled=None) for f in findings]
    made = {finding.id for finding in findings if finding.state == "fixed" and finding.proposed}
    findings = [
        fixed_by_a_change(f, earlier, subject) if f.counts and f.mended_by and made.issuperset(f.mended_by) else f
        for f in findings
    ]
    report = replace(earlier, findings=tuple(findings), run=None)
    nothing_else = nothing_else and all(f.counts >= g.counts for f, g in zip(renamed, findings, strict=True))
    if not (excuse and nothing_else and earlier.frame == subject.frame):
        return report
    # While part of the loop's result is still to be taken, its run and its patch stay on show.
    run = earlier.run if any(finding.suggestible for finding in findings) else None
    return replace(_as_if_reviewed(report, subject.digest), run=run)


def has_its_ground(finding: Finding, subject: Subject) -> bool:
    """One that was withdrawn for a passage of the plan is rechecked once that passage is gone."""
    passage = finding.talk.rests_on if finding.talk and finding.state == "withdrawn" else ""
    return not passage or any(document.find(passage) for document in subject.documents)


def _with_edit_made(finding: Finding, before: Texts, subject: Subject) -> Finding:
    """A person's words may be a question or a remark, so they fix no must-address finding until it is rechecked."""
    assert finding.edit
    if finding.is_answered and finding.must_address and finding.settled:
        own = finding.proposed and moved(
            finding.proposed, (subject.document(finding.path) or subject.documents[0]).lines
        )
        return replace(finding, state="open", edit=own, proposed=None, settled=None, answer=finding.settled.words)
    if finding.has_requested_edit and finding.must_address:
        return replace(finding, state="open", edit=None, proposed=None, settled=None)
    return fixed_by_its_edit(finding, finding.edit, before, subject)


def _still_fixed(finding: Finding, subject: Subject, before: Texts, was: Document | None, only_ours: bool) -> Finding:
    """Open again if its passage is there and the fix may not be. The editor then rechecks it like any other."""
    document = subject.document(finding.path) or subject.documents[0]
    was_there = was is None or bool(was.find(finding.quote))
    if was and not (was_there or finding.by_check or document.find(finding.quote)):
        # It may have come back in other words.
        for line in get_close_matches(finding.quote, set(document.lines) - set(was.lines), 1, _LIKENESS):
            finding = replace(finding, quote=shorten(line, 400))
    # A passage that outlived the fix may be rewritten, and its new words may rest on that fix just as much.
    placed = relocate(finding, subject, before if was_there else {}, loosely=True)
    if finding.by_check or finding.lapsed or not document.find(placed.quote) or document.is_struck(placed.start_line):
        return placed
    is_back = not was_there or (was is not None and was.is_struck(finding.start_line))
    if finding.held_in == subject.digest or is_back or (may_be_undone(finding, subject) and not only_ours):
        return replace(placed, state="open", proposed=None, settled=None, vetted="", mended_by=())
    return after_our_edits(placed, before, subject) if may_be_undone(finding, subject) else placed


def _followed(finding: Finding, subject: Subject, before: Texts) -> Finding:
    """With its edits at their new lines. One whose edit was taken and has been undone is open again."""
    document = subject.document(finding.path) or subject.documents[0]
    if finding.edit is None and finding.proposed is None:
        return finding
    blocks = _matching_blocks(tuple(lines_before(before, subject, document)), tuple(document.lines))

    def follow(edit: Edit | None) -> Edit | None:
        if edit is None:
            return None
        shift = next((new - old for old, new, size in blocks if old < edit.start_line <= old + size), 0)
        return moved(replace(edit, start_line=edit.start_line + shift), document.lines)

    proposed = follow(finding.proposed)
    if finding.state != "fixed":
        return replace(finding, edit=follow(finding.edit), proposed=proposed)
    undone = proposed and finding.proposed and proposed.before == finding.proposed.before and not finding.by_check
    return replace(finding, state="open", edit=proposed, proposed=None, settled=None, vetted="") if undone else finding


@lru_cache(maxsize=4)
def _matching_blocks(before: tuple[str, ...], now: tuple[str, ...]) -> list[Match]:
    return SequenceMatcher(None, before, now).get_matching_blocks()


def relocate(finding: Finding, subject: Subject, before: Texts, loosely: bool = False) -> Finding:
    """Where its quote stands now; else at the changed line most like the one that it quoted; else at its anchor.

    With `loosely`, a changed line under its anchor will do, however unlike.
    """
    document = subject.document(finding.path) or subject.documents[0]
    places, quote = document.find(finding.quote), finding.quote
    old_lines = lines_before(before, subject, document)
    if not places and finding.quote and not finding.by_check and finding.start_line <= len(old_lines):
        known = set(old_lines)
        changed = {line: number for number, line in enumerate(document.lines, 1) if line.strip() and line not in known}
        near = [line for line, number in changed.items() if loosely and _is_at(document, number, finding)]
        old = old_lines[finding.start_line - 1]
        for line in get_close_matches(old, changed, 1, _LIKENESS) or get_close_matches(old, near, 1, 0):
            places, quote = [(changed[line], changed[line])], shorten(line, 400)
    places = places or [(a.start_line, a.start_line) for a in document.plan.anchors if a.key == finding.anchor]
    nearest = min(finding.start_line, len(document.lines))
    start, end = min(
        places,
        key=lambda place: (not _is_at(document, place[0], finding), abs(place[0] - nearest)),
        default=(nearest, nearest),
    )
    return replace(finding, **position(document, start, end), quote=quote)


def _is_at(document: Document, line: int, finding: Finding) -> bool:
    anchor = document.anchor_at(line)
    return anchor is not None and anchor.key == finding.anchor


def _in_its_document(finding: Finding, subject: Subject) -> Finding:
    """The same part, though the plan's folder was renamed; else the part that its passage has moved to."""
    if subject.document(finding.path):
        return finding
    same = [d for d in subject.documents if f"/{finding.path}".endswith(f"/{part_name(subject.name, d.path)}")]
    same.sort(key=lambda document: -len(document.path))
    quoting = (document for document in subject.documents if document.find(finding.quote))
    return replace(finding, path=(same[0] if same else next(quoting, subject.documents[0])).path)


def _taken(findings: list[Finding], old: Subject, subject: Subject) -> tuple[set[str], bool]:
    """The ids of the findings whose edits were made, and whether nothing else was."""
    with_edits = [finding for finding in findings if finding.counts and finding.edit]
    # An edit after which a finding came back does not fix it, unless a person has accepted it.
    with_edits = [finding for finding in with_edits if not finding.returns or finding.state == "accepted"]
    offered, _ = gather(old, [f for f in with_edits if f.suggestible])
    taken: set[str] = set()
    nothing_else = True
    for was, document in zip(old.documents, subject.documents, strict=True):
        owners: dict[Edit, set[str]] = {}
        for path, edit, ids in [
            *((change.path, change.edit, change.findings) for change in offered),
            *((finding.path, finding.edit, (finding.id,)) for finding in with_edits if finding.edit),
        ]:
            if path == document.path:
                owners.setdefault(edit, set()).update(ids)
        made = only_takes(was.lines, document.lines, list(owners))
        nothing_else = nothing_else and made is not None
        made = [edit for edit in owners if is_taken(edit, was.lines, document.lines)] if made is None else made
        taken.update(id_ for edit in made for id_ in owners[edit])
    return taken, nothing_else


def _as_if_reviewed(report: Report, digest: str) -> Report:
    def now(seen: str) -> str:
        return digest if seen == report.digest else seen

    return replace(
        report,
        digest=digest,
        baseline=now(report.baseline),
        base=report.base or report.baseline,
        round=report.round + 1,
        ledger=tuple(replace(entry, saw=now(entry.saw), last_saw=now(entry.last_saw)) for entry in report.ledger),
        findings=tuple(f if f.state == "fixed" else replace(f, held_in=now(f.held_in)) for f in report.findings),
    )
