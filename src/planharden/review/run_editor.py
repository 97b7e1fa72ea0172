"""From the critics' answers to findings: salvage, verify, edit, merge and gate."""

import asyncio
from dataclasses import dataclass, field, replace

from planharden.concurrently import all_of
from planharden.findings.across_pushes.match import awaits_recheck
from planharden.findings.edits.triage import triaged
from planharden.findings.finding import Drop, Finding
from planharden.findings.from_critics.editor import Edited, EditorAnswerOnRulings, apply_editor, labelled
from planharden.findings.from_critics.validate import tidy, was_salvaged
from planharden.findings.report import Funnel, Praise
from planharden.findings.settling.rulings import resembling
from planharden.panel.prompts import editor_request
from planharden.ports.model import ModelError
from planharden.review.lead import numbered, with_stances
from planharden.review.place_claims import place_claims
from planharden.review.prepare import RoundInput
from planharden.review.run_panel import PanelResult

_MOST_PRAISE = 5


@dataclass
class EditorResult:
    edited: Edited = field(default_factory=Edited)
    funnel: Funnel = field(default_factory=Funnel)
    sound: tuple[Praise, ...] = ()


async def run_editor(panel: PanelResult, inputs: RoundInput) -> EditorResult:
    answers = [(result.bundle.names, result.answer) for result in panel.results if result.answer]
    claims = [(claim, names) for names, answer in answers for claim in answer.findings]
    placed_by_call = await all_of(place_claims(result, inputs) for result in panel.results)
    verified: list[Finding | Drop] = []
    for result, items in zip(panel.results, placed_by_call, strict=True):
        if result.bundle.is_lead and result.answer:
            named = zip(numbered(result.answer), items, strict=True)
            items = [with_stances(item, name, answers) if isinstance(item, Finding) else item for name, item in named]
        verified += items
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
    context = inputs.context
    rulings = await asyncio.to_thread(resembling, context.rulings or (), findings.values())
    request = editor_request(
        subject, context.setup, findings, earlier, changes, inputs.brief, context.policy.model, rulings
    )
    try:
        answer = await inputs.calls.ask("editor", request, EditorAnswerOnRulings)
        return apply_editor(findings, answer, subject, {name: each.precedent for name, each in rulings.items()})
    except ModelError as error:
        edited = apply_editor(findings, None, subject)
        undone = ["findings were merged by anchor and quote, unchallenged"] if findings else []
        if earlier:
            undone.append("earlier findings were not rechecked")
        edited.notices.append(f"The editor failed ({error}), so {' and '.join(undone)}.")
        return edited
