"""From the critics' answers to findings: salvage, verify, edit, merge and gate."""

import asyncio
from dataclasses import dataclass, field, replace

from planharden import limits
from planharden.findings.across_pushes.match import awaits_recheck
from planharden.findings.edits.triage import triaged
from planharden.findings.finding import DECISIONS, Drop, Finding
from planharden.findings.from_critics.editor import Edited, EditorAnswer, apply_editor, labelled
from planharden.findings.from_critics.evidence import Cited, check_evidence, cited_path
from planharden.findings.from_critics.schema import Claim
from planharden.findings.from_critics.validate import author_of, tidy, validate, was_salvaged
from planharden.findings.report import Funnel, Praise
from planharden.panel.prompts import editor_request
from planharden.plan.quotes import QuoteIndex
from planharden.ports.model import ModelError
from planharden.ports.repository import RepositoryError
from planharden.review.decision_records.contradictions import contradiction
from planharden.review.prepare import RoundInput
from planharden.review.run_panel import PanelResult
from planharden.text.file_text import file_text
from planharden.text.secret_files import looks_secret

_MOST_CITED = 100
_MOST_PRAISE = 5


@dataclass
class EditorResult:
    edited: Edited = field(default_factory=Edited)
    funnel: Funnel = field(default_factory=Funnel)
    sound: tuple[Praise, ...] = ()


async def run_editor(panel: PanelResult, inputs: RoundInput) -> EditorResult:
    answers = [(result.bundle.names, result.answer) for result in panel.results if result.answer]
    claims = [(claim, names) for names, answer in answers for claim in answer.findings]
    cited = await _read_cited([cited_path(item) for claim, _ in claims for item in claim.evidence], inputs)
    records, subject = [excerpt.record for excerpt in inputs.decisions.shown], inputs.subject

    def validated(claim: Claim, critics: tuple[str, ...]) -> Finding | Drop:
        if records and author_of(claim, critics) == DECISIONS:
            return contradiction(claim, critics, subject, records, inputs.decisions.revision)
        return validate(claim, critics, subject, lambda claim, _: check_evidence(claim, subject, cited))

    verified = await asyncio.to_thread(lambda: [validated(*each) for each in claims])
    # Before the editor, so that it knows which findings need a decision written up.
    guards = replace(inputs.context.guards, known=inputs.technologies)
    placed = [item for item in verified if isinstance(item, Finding)]
    findings = labelled(await asyncio.to_thread(triaged, placed, inputs.subject, guards))
    edited = await _edit(findings, inputs, may_recheck=panel.hold is None and not panel.stopped)
    funnel = Funnel(
        raised=len(claims),
        salvaged=sum(was_salvaged(claim, names) for claim, names in claims),
        verified=len(findings),
        asked_again=sum(result.asked_again for result in panel.results),
        after_editor=len(findings) - len(edited.dropped),
        after_merging=len(edited.findings) + len(edited.suppressed),
        above_floor=len(edited.findings),
    )
    edited.dropped[:0] = [item for item in verified if isinstance(item, Drop)]
    sound = [
        Praise(remark.critic if remark.critic in names else names[0], tidy(remark.text, 300))
        for names, answer in answers
        for remark in answer.sound[:1]
        if remark.text
    ]
    return EditorResult(edited, funnel, tuple(sound[:_MOST_PRAISE]))


async def _edit(findings: dict[str, Finding], inputs: RoundInput, may_recheck: bool) -> Edited:
    """One call challenges the new findings and rechecks the earlier ones. With neither, there is none."""
    subject = inputs.subject
    earlier = [finding for finding in inputs.earlier.findings if not finding.by_check]
    if not findings and not (may_recheck and any(awaits_recheck(finding, subject.digest) for finding in earlier)):
        return Edited()
    if subject.wayfinder.quiet and not earlier:
        return apply_editor(findings, None, subject)
    changes = max((delta.diff for delta in inputs.since.values()), key=len, default="")
    request = editor_request(
        subject, inputs.context.setup, findings, earlier, changes, inputs.brief, inputs.context.policy.model
    )
    try:
        return apply_editor(findings, await inputs.calls.ask("editor", request, EditorAnswer), subject)
    except ModelError as error:
        edited = apply_editor(findings, None, subject)
        undone = ["findings were merged by anchor and quote, unchallenged"] if findings else []
        if earlier:
            undone.append("earlier findings were not rechecked")
        edited.notices.append(f"The editor failed ({error}), so {' and '.join(undone)}.")
        return edited


async def _read_cited(written: list[str], inputs: RoundInput) -> Cited:
    around = {name: (name, QuoteIndex(text.split("\n"))) for name, text in inputs.subject.wayfinder.evidence}
    if not (inputs.repository and inputs.repo_files):
        return Cited(around, readable=bool(around))
    # The plan is no evidence of what the repository holds.
    meant = {path: inputs.repo_files.resolve(path, "") for path in list(dict.fromkeys(written))[:_MOST_CITED] if path}
    paths = {
        p: m[0]
        for p, m in meant.items()
        if len(m) == 1 and not looks_secret(m[0]) and not inputs.subject.document(m[0])
    }
    try:
        contents = await inputs.repository.head.read(sorted(set(paths.values())), limits.PLAN_BYTES)
    except RepositoryError:
        return Cited(around)
    indexes = await asyncio.to_thread(lambda: {path: _index(data) for path, data in contents.items()})
    return Cited(
        around | {path: (real, indexes[real]) for path, real in paths.items() if real in indexes}, readable=True
    )


def _index(data: bytes) -> QuoteIndex:
    file = file_text(data, limits.PLAN_BYTES)
    return QuoteIndex(file.lines if file else [])
