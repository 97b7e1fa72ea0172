"""Seats the panel, and runs the critics that have not yet answered on this text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from planharden.concurrently import all_of, together
from planharden.findings import holds
from planharden.findings.finding import DECISIONS
from planharden.findings.from_critics.validate import author_of
from planharden.findings.report import Hold, LedgerEntry
from planharden.model.budget import expected_cost
from planharden.panel import bundles
from planharden.panel.prompts import critic_request, editor_request, judge_request
from planharden.panel.selection import LEFT_OUT, Judgement, Seat, adjusted, judged, seat_critics, with_models
from planharden.ports.model import ModelError
from planharden.review.call_critics import Heard, hear
from planharden.review.decision_records.load import entry_of
from planharden.review.prepare import Sitting
from planharden.text.strings import shorten


@dataclass
class Hearing:
    """What the panel said in this round."""

    ledger: tuple[LedgerEntry, ...] = ()
    heard: list[Heard] = field(default_factory=list)
    hold: Hold | None = None
    notices: list[str] = field(default_factory=list)

    @property
    def answered(self) -> list[str]:
        return [name for heard in self.heard if heard.answer for name in heard.bundle.names]

    @property
    def stopped(self) -> bool:
        return any(heard.failure == "stopped" for heard in self.heard)

    @property
    def narrowed(self) -> bool:
        return any(entry.reason.startswith(LEFT_OUT) for entry in self.ledger)


async def hear_panel(sitting: Sitting) -> Hearing:
    bench, options = sitting.bench, sitting.bench.terms.options
    seats = seat_critics(sitting.subject, bench.setup, sitting.words, sitting.technologies, sitting.signals)
    seats, unmet = adjusted(seats, options)
    seats, about_records = _with_records(seats, sitting)
    seats, refused = with_models(seats, options.model, bench.policy)
    hearing = Hearing(notices=[*bench.setup.notices, *options.notes, *unmet, *about_records, *refused])
    standing = {} if options.fresh else _standing(seats, sitting)
    standing |= {s.critic.name: _unread(s, sitting) for s in seats if _lacks_records(s, sitting, standing)}
    due = [seat for seat in seats if seat.critic.name not in standing]
    judged_before = sitting.earlier.digest == sitting.subject.digest and bool(sitting.earlier.failures)
    if sitting.brief or (judged_before and not options.fresh and not sitting.earlier.narrowed):
        due = [_as_before(seat, sitting) for seat in due]

    if all(seat.chosen is False for seat in seats):
        hearing.hold = holds.EMPTY_PANEL
    elif not sitting.calls.promise(estimate := _estimate(due, sitting)):
        hearing.hold = holds.over_budget(estimate, sitting.calls.line.purse.unpromised, sitting.calls.line.purse.limit)
    elif bench.setup.config.confirm and not bench.terms.confirmed:
        due = await _judge(due, sitting, hearing)
        hearing.hold = holds.AWAITING_RUN if any(seat.chosen for seat in due) else None
    else:
        due = await _run(due, sitting, hearing)
    decided = {seat.critic.name: _remembering(_entry(seat, hearing, sitting), sitting) for seat in due}
    hearing.ledger = tuple((standing | decided)[seat.critic.name] for seat in seats)
    hearing.notices += dict.fromkeys(notice for heard in hearing.heard for notice in heard.notices)
    return hearing


def _with_records(seats: Sequence[Seat], sitting: Sitting) -> tuple[list[Seat], list[str]]:
    """Hands the critic of decisions its records. With none it has no seat, and so no line in the ledger."""
    docket, entry, options = sitting.docket, entry_of(sitting.earlier), sitting.bench.terms.options
    seat = next((seat for seat in seats if seat.critic.activation == "records"), None)
    if seat is None:
        return list(seats), []
    if not (docket.shown or docket.unreadable):
        was_named = any(name.removeprefix("+") == seat.critic.name for name in options.critics or ())
        unmet = [f"`{seat.critic.name}` did not run, as no decision record concerns this plan."] * was_named
        return [other for other in seats if other is not seat], [*docket.notices, *unmet]
    has_read_plan = entry is not None and entry.last_saw == sitting.subject.digest and not options.fresh
    shown = (docket.unseen(entry) if has_read_plan else ()) or docket.shown
    critic = replace(seat.critic, records=tuple((excerpt.record.name, excerpt.text) for excerpt in shown))
    seated = replace(seat, critic=critic, reason=docket.reason if seat.chosen else seat.reason)
    return [seated if other is seat else other for other in seats], list(docket.notices)


def _lacks_records(seat: Seat, sitting: Sitting, standing: Collection[str]) -> bool:
    is_due = bool(seat.chosen) and seat.critic.name not in standing
    return is_due and seat.critic.activation == "records" and sitting.docket.unreadable


def _unread(seat: Seat, sitting: Sitting) -> LedgerEntry:
    entry = LedgerEntry(seat.critic.name, "failed", seat.model, detail="the decision records could not be fetched")
    return _remembering(entry, sitting)


def _standing(seats: Sequence[Seat], sitting: Sitting) -> dict[str, LedgerEntry]:
    """The answers, and the judge's refusals, that were given on this very text."""
    entries = {entry.critic: entry for entry in sitting.earlier.ledger if entry.saw == sitting.subject.digest}

    def stands(seat: Seat, entry: LedgerEntry) -> bool:
        other_model = bool(sitting.bench.terms.options.model) and seat.chosen is not False and seat.model != entry.model
        still = (entry.answered and not other_model) or (entry.status == "not chosen" and not seat.chosen)
        return still and entry.asked_as == seat.critic.fingerprint

    return {s.critic.name: entry for s in seats if (entry := entries.get(s.critic.name)) and stands(s, entry)}


async def _run(due: list[Seat], sitting: Sitting, hearing: Hearing) -> list[Seat]:
    """Critics with a call of their own start beside the judge; the bundles wait for its choice."""
    setup = sitting.bench.setup
    in_one_call = sitting.brief or sitting.subject.setting.quiet or setup.config.panel == "single"
    first = bundles.own_calls([seat for seat in due if seat.chosen and not in_one_call])
    started = [name for bundle in first for name in bundle.names]

    async def judged_and_bundled() -> list[Heard]:
        due[:] = await _judge(due, sitting, hearing)
        rest = [seat for seat in due if seat.chosen and seat.critic.name not in started]
        packed = bundles.single_call(rest) if in_one_call else bundles.shared_calls(rest)
        packed = bundles.with_tool_skills(packed, setup.tool_skills, sitting.words, setup.critics)
        return await all_of(hear(bundle, sitting) for bundle in packed)

    own, shared = await together(all_of(hear(b, sitting) for b in first), judged_and_bundled())
    hearing.heard = [*own, *shared]
    sitting.calls.line.asked_critics |= bool(hearing.answered)
    return due


async def _judge(seats: list[Seat], sitting: Sitting, hearing: Hearing) -> list[Seat]:
    if all(seat.chosen is not None for seat in seats):
        return seats
    request = judge_request(sitting.subject, seats, sitting.bench.policy.judge_model)
    try:
        return judged(seats, await sitting.calls.ask("judge", request, Judgement), sitting.subject)
    except ModelError as error:
        if not sitting.calls.line.hopeless and error.kind != "stopped":
            hearing.notices.append(f"The judge failed ({error}), so every judged critic was chosen.")
        return judged(seats, None, sitting.subject)


def _estimate(due: Sequence[Seat], sitting: Sitting) -> float:
    """Counts the critics that are sure to run, one more call for the judge's choice, and the editor."""
    chosen = [seat for seat in due if seat.chosen]
    if sitting.brief or sitting.bench.setup.config.panel == "single":
        calls = bundles.single_call(chosen)
    else:
        calls = bundles.own_calls(chosen) + bundles.shared_calls(
            [s for s in chosen if s.critic.name not in bundles.OWN_CALL]
        )
        calls += calls[-1:] if any(seat.chosen is None for seat in due) else []
    models = [call.model for call in calls]
    critics = (
        expected_cost(critic_request(sitting.prefix, c), cached=c.model in models[:n]) for n, c in enumerate(calls)
    )
    editor = editor_request(sitting.subject, sitting.bench.setup, {}, (), "", False, sitting.bench.policy.model)
    return sum(critics) + expected_cost(editor, cached=False) if calls else 0.0


def _entry(seat: Seat, hearing: Hearing, sitting: Sitting) -> LedgerEntry:
    name = seat.critic.name
    seen: dict[str, Any] = {"saw": sitting.subject.digest, "asked_as": seat.critic.fingerprint}
    if seat.chosen is False:
        by_judge = seat.critic.activation == "judged" and not seat.reason.startswith((LEFT_OUT, "switched", "not for"))
        return LedgerEntry(name, "not chosen", reason=seat.reason, **(seen if by_judge else {}))
    entry = LedgerEntry(name, "not run", seat.model, seat.reason or "the judge has not been asked")
    heard = next((heard for heard in hearing.heard if name in heard.bundle.names), None)
    if heard is None or heard.failure == "stopped":
        return entry
    entry = replace(entry, model=heard.bundle.model)
    if heard.answer is None:
        return replace(entry, status="malformed" if heard.failure == "malformed" else "failed", detail=heard.why)
    if any(author_of(claim, heard.bundle.names) == name for claim in heard.answer.findings):
        return LedgerEntry(name, "ran", entry.model, entry.reason, **seen)
    said = " ".join(remark.text for remark in heard.answer.clean if remark.critic.strip().lower() == name)
    return LedgerEntry(name, "no findings", entry.model, entry.reason, shorten(said, 300), **seen)


def _as_before(seat: Seat, sitting: Sitting) -> Seat:
    """On a retry, or after a small change, the judge is not asked again: its last choice holds."""
    if seat.chosen is not None:
        return seat
    last = next((entry for entry in sitting.earlier.ledger if entry.critic == seat.critic.name), None)
    if last is None or last.reason.startswith(LEFT_OUT):
        return replace(seat, chosen=False, reason="the change is too small to ask the judge")
    return replace(seat, chosen=last.status != "not chosen", reason=last.reason)


def _remembering(entry: LedgerEntry, sitting: Sitting) -> LedgerEntry:
    if entry.answered:
        records = sitting.docket.keys if entry.critic == DECISIONS else ()
        return replace(entry, last_saw=sitting.subject.digest, records=records)
    before = next((last for last in sitting.earlier.ledger if last.critic == entry.critic), entry)
    return replace(entry, last_saw=before.last_saw, records=before.records)
