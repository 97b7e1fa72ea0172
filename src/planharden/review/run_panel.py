"""Chooses the panel, and runs the lead and the critics that have not yet answered on this text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from planharden.concurrently import all_of, together
from planharden.findings import holds
from planharden.findings.finding import LEAD
from planharden.findings.from_critics.schema import Claim, Stance
from planharden.findings.from_critics.validate import author_of
from planharden.findings.report import LedgerEntry, NotReviewed
from planharden.panel import bundles
from planharden.panel.bundles import Bundle
from planharden.panel.prompts import Handover, critic_request, editor_request, judge_request
from planharden.panel.selection import Judgement, Selection, adjusted, judged, select_critics, with_models
from planharden.ports.model import ModelError
from planharden.review.call_critics import CallResult, call_critics
from planharden.review.decision_records.critic import lacking_records, records_read, with_records
from planharden.review.lead import numbered
from planharden.review.prepare import RoundInput
from planharden.text.strings import shorten


@dataclass
class PanelResult:
    """What the panel said in this round."""

    ledger: tuple[LedgerEntry, ...] = ()
    results: list[CallResult] = field(default_factory=list)
    hold: NotReviewed | None = None
    notices: list[str] = field(default_factory=list)

    @property
    def answered(self) -> list[str]:
        return [name for result in self.results if result.answer for name in result.bundle.names]

    @property
    def stopped(self) -> bool:
        return any(result.failure == "stopped" for result in self.results)

    @property
    def narrowed(self) -> bool:
        return any(entry.code == "left-out" for entry in self.ledger)


async def run_panel(inputs: RoundInput) -> PanelResult:
    context, options = inputs.context, inputs.context.request.options
    choices = select_critics(inputs.subject, context.setup, inputs.words, inputs.technologies, inputs.signals)
    choices, unmet = adjusted(choices, options)
    choices, about_records = with_records(choices, inputs.decisions, inputs.earlier, inputs.subject.digest, options)
    choices, refused = with_models(choices, options.model, context.policy)
    panel = PanelResult(notices=[*context.setup.notices, *options.notes, *unmet, *about_records, *refused])
    standing = {} if options.fresh else _standing(choices, inputs)
    standing = {e.critic: _remembering(e, inputs) for e in lacking_records(choices, inputs.decisions)} | standing
    due = [choice for choice in choices if choice.critic.name not in standing]
    judged_before = inputs.earlier.digest == inputs.subject.digest and bool(inputs.earlier.failures)
    if inputs.brief or (judged_before and not options.fresh and not inputs.earlier.narrowed):
        due = [_as_before(choice, inputs) for choice in due]

    if all(choice.chosen is False for choice in choices):
        panel.hold = holds.EMPTY_PANEL
    elif not inputs.calls.promise(estimate := _estimate(due, inputs)):
        panel.hold = holds.over_budget(estimate, inputs.calls.budget.unpromised, inputs.calls.budget.limit)
    elif context.setup.config.confirm and not context.request.confirmed:
        due = await _judge(due, inputs, panel)
        panel.hold = holds.AWAITING_RUN if any(choice.chosen for choice in due) else None
    else:
        due = await _run(due, inputs, panel)
    decided = {choice.critic.name: _remembering(_entry(choice, panel, inputs), inputs) for choice in due}
    panel.ledger = tuple((standing | decided)[choice.critic.name] for choice in choices)
    panel.notices += dict.fromkeys(notice for result in panel.results for notice in result.notices)
    return panel


def _standing(choices: Sequence[Selection], inputs: RoundInput) -> dict[str, LedgerEntry]:
    """The answers, and the judge's refusals, that were given on this very text."""
    entries = {entry.critic: entry for entry in inputs.earlier.ledger if entry.saw == inputs.subject.digest}

    def stands(choice: Selection, entry: LedgerEntry) -> bool:
        other_model = (
            bool(inputs.context.request.options.model) and choice.chosen is not False and choice.model != entry.model
        )
        if entry.code == "before-lead":
            return LEAD not in {name.lstrip("+") for name in inputs.context.request.options.critics or ()}
        still = (entry.answered and not other_model) or (entry.status == "not chosen" and not choice.chosen)
        return still and entry.asked_as == choice.critic.fingerprint

    return {s.critic.name: entry for s in choices if (entry := entries.get(s.critic.name)) and stands(s, entry)}


async def _run(due: list[Selection], inputs: RoundInput, panel: PanelResult) -> list[Selection]:
    """The lead reads beside the judge. If it has no part in this round, or fails, the critics read for themselves."""
    handover = None
    if lead := bundles.single_call([choice for choice in due if choice.chosen and choice.critic.name == LEAD]):
        led, due = await together(call_critics(lead[0], inputs), _judge(due, inputs, panel))
        panel.results.append(led)
        handover = Handover(led.conversation, numbered(led.answer)) if led.answer and led.conversation else None
    return await _run_critics(due, inputs, panel, handover)


async def _run_critics(
    due: list[Selection], inputs: RoundInput, panel: PanelResult, handover: Handover | None
) -> list[Selection]:
    """Critics that are sure of a call of their own start beside the judge; the bundles wait for its choice."""
    setup, pack = inputs.context.setup, _packing(inputs, after_lead=handover is not None or _lead_stands(due, inputs))
    first = bundles.own_calls([choice for choice in due if choice.chosen]) if pack is bundles.shared_calls else []
    started = [LEAD, *(name for bundle in first for name in bundle.names)]

    async def judged_and_bundled() -> list[CallResult]:
        due[:] = await _judge(due, inputs, panel)
        packed = pack([choice for choice in due if choice.chosen and choice.critic.name not in started])
        packed = bundles.with_tool_skills(packed, setup.tool_skills, inputs.words, setup.critics)
        return await all_of(call_critics(bundle, inputs, handover) for bundle in packed)

    own, shared = await together(all_of(call_critics(b, inputs) for b in first), judged_and_bundled())
    panel.results += [*own, *shared]
    return due


def _lead_stands(due: Sequence[Selection], inputs: RoundInput) -> bool:
    """It read this text in an earlier round. What it read is gone, but the critics are still only adding to it."""
    is_due = any(choice.critic.name == LEAD for choice in due)
    return not is_due and any(entry.critic == LEAD and entry.answered for entry in inputs.earlier.ledger)


def _packing(inputs: RoundInput, after_lead: bool) -> Callable[[Sequence[Selection]], list[Bundle]]:
    if inputs.brief or inputs.subject.wayfinder.quiet or inputs.context.setup.config.panel == "single":
        return bundles.single_call
    return bundles.calls_after_lead if after_lead else bundles.shared_calls


async def _judge(choices: list[Selection], inputs: RoundInput, panel: PanelResult) -> list[Selection]:
    if all(choice.chosen is not None for choice in choices):
        return choices
    request = judge_request(inputs.subject, choices, inputs.context.policy.judge_model)
    try:
        return judged(choices, await inputs.calls.ask("judge", request, Judgement), inputs.subject)
    except ModelError as error:
        if not inputs.calls.budget.ended_by and error.kind != "stopped":
            panel.notices.append(f"The judge failed ({error}), so every judged critic was chosen.")
        return judged(choices, None, inputs.subject)


def _estimate(due: Sequence[Selection], inputs: RoundInput) -> float:
    """Counts the lead, the critics that are sure to run, any further call for the judge's choice, and the editor."""
    lead = bundles.single_call([choice for choice in due if choice.chosen and choice.critic.name == LEAD])
    chosen = [choice for choice in due if choice.chosen and choice.critic.name != LEAD]
    if (pack := _packing(inputs, after_lead=bool(lead) or _lead_stands(due, inputs))) is bundles.shared_calls:
        calls = bundles.own_calls(chosen) + pack([s for s in chosen if s.critic.name not in bundles.OWN_CALL])
        calls += calls[-1:] if any(choice.chosen is None for choice in due) else []
    else:
        calls = pack(chosen)
    calls = lead + calls
    models, expected = [call.model for call in calls], inputs.calls.budget.expected
    critics = (expected(critic_request(inputs.prefix, c), cached=c.model in models[:n]) for n, c in enumerate(calls))
    editor = editor_request(inputs.subject, inputs.context.setup, {}, (), "", False, inputs.context.policy.model)
    return sum(critics) + expected(editor, cached=False) if calls else 0.0


def _entry(choice: Selection, panel: PanelResult, inputs: RoundInput) -> LedgerEntry:
    name = choice.critic.name
    seen: dict[str, Any] = {"saw": inputs.subject.digest, "asked_as": choice.critic.fingerprint}
    if choice.chosen is False:
        by_judge = choice.critic.activation == "judged" and not choice.code
        return LedgerEntry(name, "not chosen", reason=choice.reason, code=choice.code, **(seen if by_judge else {}))
    entry = LedgerEntry(name, "not run", choice.model, choice.reason or "the judge has not been asked")
    result = next((result for result in panel.results if name in result.bundle.names), None)
    if result is None or result.failure == "stopped":
        return entry
    entry = replace(entry, model=result.bundle.model)
    if result.answer is None:
        entry = replace(entry, detail=result.why, failure=result.failure)
        return replace(entry, status="malformed" if result.failure == "malformed" else "failed")
    raised: list[Claim | Stance] = [*result.answer.findings, *result.answer.seconded]
    if any(author_of(each, result.bundle.names) == name for each in raised):
        return LedgerEntry(name, "ran", entry.model, entry.reason, **seen)
    said = " ".join(remark.text for remark in result.answer.clean if remark.critic.strip().lower() == name)
    return LedgerEntry(name, "no findings", entry.model, entry.reason, shorten(said, 300), **seen)


def _as_before(choice: Selection, inputs: RoundInput) -> Selection:
    """On a retry, or after a small change, the judge is not asked again: its last choice holds."""
    if choice.chosen is not None:
        return choice
    last = next((entry for entry in inputs.earlier.ledger if entry.critic == choice.critic.name), None)
    if last is None or last.code == "left-out":
        return replace(choice, chosen=False, reason="the change is too small to ask the judge")
    return replace(choice, chosen=last.status != "not chosen", reason=last.reason, code=last.code)


def _remembering(entry: LedgerEntry, inputs: RoundInput) -> LedgerEntry:
    if entry.answered:
        records = records_read(entry.critic, inputs.decisions)
        return replace(entry, last_saw=inputs.subject.digest, records=records)
    before = next((last for last in inputs.earlier.ledger if last.critic == entry.critic), entry)
    return replace(entry, last_saw=before.last_saw, records=before.records)
