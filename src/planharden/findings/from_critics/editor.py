"""The editor's answer, and what code makes of it. It may merge, lower or drop; it cannot invent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator, model_validator

from planharden.findings.edits.locate import resolve_edit
from planharden.findings.finding import SEVERITIES, Drop, Finding, Precedent, Recommendation, Severity, WriteUp, dropped
from planharden.findings.from_critics.merge import conflict_of, group_same, merge
from planharden.findings.from_critics.schema import Flag, Id, ModelAnswer, Object, Objects, Replacement, Text, one_of
from planharden.plan.subject import Subject
from planharden.text.strings import shorten

Ids = Annotated[
    list[str], BeforeValidator(lambda v: [str(i).strip().upper() for i in v] if isinstance(v, list) else [])
]
TextList = Annotated[list[Text], BeforeValidator(lambda value: value if isinstance(value, list) else [])]


class Group(ModelAnswer):
    ids: Ids = []
    reason: Text = ""


class Same(ModelAnswer):
    ids: Ids = []
    # The one whose advice settles them all, and those that state no failure which it does not.
    fix: Id = ""
    repeats: Ids = []


class Ruling(ModelAnswer):
    id: Id = ""
    reason: Text = ""


class Lowering(Ruling):
    severity: Annotated[Severity, one_of(SEVERITIES, "critical")] = "critical"


class Standing(ModelAnswer):
    id: Id = ""
    quote: Text = ""


class Decision(ModelAnswer):
    id: Id = ""
    about: Annotated[
        Literal["scope", "behaviour", "dependency", "other"], one_of(("scope", "behaviour", "dependency"), "other")
    ] = "other"
    why: Text = ""
    exclusion: Text = ""
    before: Text = ""
    after: Text = ""
    users: Text = ""
    pros: TextList = []
    cons: TextList = []
    next_action: Text = ""
    recommendation: Annotated[Recommendation, one_of(get_args(Recommendation), "no-opinion")] = "no-opinion"
    condition: Text = ""
    confidence: Annotated[Literal["high", "medium"], one_of(("high",), "medium")] = "medium"
    edit: Annotated[Replacement, Object] = Replacement()


class Confirmation(ModelAnswer):
    """Whether the place that a dismissal names really handles the finding."""

    handled: Flag
    quote: Text = ""


class EditorAnswer(ModelAnswer):
    same: Annotated[list[Same], Objects] = []
    conflicts: Annotated[list[Group], Objects] = []
    lower: Annotated[list[Lowering], Objects] = []
    drop: Annotated[list[Ruling], Objects] = []
    rethink: Annotated[list[Ruling], Objects] = []
    decisions: Annotated[list[Decision], Objects] = []
    fixed: Annotated[list[Ruling], Objects] = []
    still: Annotated[list[Standing], Objects] = []

    @model_validator(mode="after")
    def _is_an_editors(self) -> "EditorAnswer":
        if not self.model_fields_set:
            raise ValueError("none of the editor's lists")
        return self


class RuledOn(ModelAnswer):
    id: Id = ""
    ruling: Id = ""


class EditorAnswerOnRulings(EditorAnswer):
    """Asked for only where there are rulings to show."""

    ruled: Annotated[list[RuledOn], Objects] = []


@dataclass
class Edited:
    findings: list[Finding] = field(default_factory=list)
    suppressed: list[Finding] = field(default_factory=list)
    dropped: list[Drop] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    # Of the earlier findings: None if they were not rechecked.
    fixed: list[str] | None = None
    still: dict[str, str] = field(default_factory=dict)


def labelled(findings: Sequence[Finding]) -> dict[str, Finding]:
    """The names by which the editor knows this round's findings."""
    return {f"N{number}": finding for number, finding in enumerate(findings, 1)}


def apply_editor(
    findings: Mapping[str, Finding],
    answer: EditorAnswer | None,
    subject: Subject,
    precedents: Mapping[str, Precedent] | None = None,
) -> Edited:
    """Edits, merges and gates. With no answer, findings are merged by anchor and quote."""
    edited = Edited()
    left = _challenged(findings, answer, edited) if answer else dict(findings)
    if answer:
        edited.fixed = [ruling.id for ruling in answer.fixed if ruling.reason.strip()]
        edited.still = {standing.id: standing.quote for standing in answer.still}
        for decision in (decision for decision in answer.decisions if decision.id in left):
            left[decision.id] = _decided(left[decision.id], decision, subject)
        for group in answer.same:
            earlier = next((id_ for id_ in group.ids if id_.startswith("F")), "")
            left |= {id_: replace(left[id_], id=earlier) for id_ in group.ids if id_ in left and earlier}
    same, conflicts = (answer.same, answer.conflicts) if answer else ([], [])
    groups = group_same(left, [g.ids for g in same], [g.ids for g in conflicts], by_quote=answer is None)
    merged = {ids: _merged({id_: left[id_] for id_ in ids}, same) for ids in groups}
    if precedents and isinstance(answer, EditorAnswerOnRulings):
        ruled = {each.id: precedents.get(each.ruling) for each in answer.ruled}
        merged = {ids: replace(f, precedent=next(filter(None, map(ruled.get, ids)), None)) for ids, f in merged.items()}
    edited.suppressed = [finding for finding in merged.values() if not finding.above_floor]
    shown = {ids: finding for ids, finding in merged.items() if finding.above_floor}
    for conflict in conflicts:
        sides = [ids for ids in shown if not set(ids).isdisjoint(conflict.ids)]
        if len(sides) > 1 or any(vote.disputes for ids in sides for vote in shown[ids].votes):
            joined = conflict_of([shown.pop(ids) for ids in sides], shorten(conflict.reason, 400))
            shown[tuple(id_ for ids in sides for id_ in ids)] = joined
    edited.findings = list(shown.values())
    return edited


def _merged(group: Mapping[str, Finding], same: Sequence[Same]) -> Finding:
    """The editor's word that one fix settles a group counts only if it spoke of the whole group."""
    told = next((each for each in same if each.fix in group and set(each.ids).issuperset(group)), None)
    if told is None:
        return merge(list(group.values()))
    return merge(list(group.values()), group[told.fix], [group[id_] for id_ in told.repeats if id_ in group])


def _challenged(findings: Mapping[str, Finding], answer: EditorAnswer, edited: Edited) -> dict[str, Finding]:
    """A ruling counts only on a finding that exists, and only with a reason."""
    left = dict(findings)
    for ruling in answer.drop:
        if ruling.id in left and ruling.reason.strip():
            finding = left.pop(ruling.id)
            edited.dropped.append(dropped(finding, "editor", shorten(ruling.reason, 300)))
            edited.notices += _announced(finding, "dropped a critical finding", ruling.reason)
    for lowering in answer.lower:
        current = left.get(lowering.id)
        if (
            current
            and lowering.reason.strip()
            and SEVERITIES.index(lowering.severity) > SEVERITIES.index(current.severity)
        ):
            left[lowering.id] = replace(current, severity=lowering.severity, lowered=shorten(lowering.reason, 300))
            edited.notices += _announced(current, f"lowered a critical finding to {lowering.severity}", lowering.reason)
    confirmed = {ruling.id: ruling.reason for ruling in answer.rethink}
    return {
        id_: replace(finding, rethink=shorten(confirmed.get(id_, ""), 400))
        if finding.objects and finding.must_address
        else finding
        for id_, finding in left.items()
    }


def _announced(finding: Finding, what: str, reason: str) -> list[str]:
    return [f'The editor {what}, "{finding.title}": {shorten(reason, 300)}'] if finding.severity == "critical" else []


def _decided(finding: Finding, decision: Decision, subject: Subject) -> Finding:
    """The editor can make a decision of an edit, and has no way to do the reverse."""
    document = subject.document(finding.path) or subject.documents[0]
    needs_condition = decision.recommendation in ("apply-if", "no-opinion")
    write_up = WriteUp(
        before=shorten(decision.before or finding.quote, 600),
        after=shorten(decision.after or finding.suggestion, 600),
        users=shorten(decision.users, 400),
        pros=tuple(shorten(pro, 300) for pro in decision.pros[:3]),
        cons=tuple(shorten(con, 300) for con in decision.cons[:3]),
        next_action=shorten(decision.next_action, 300),
        recommendation="no-opinion" if needs_condition and not decision.condition else decision.recommendation,
        condition=shorten(decision.condition, 300),
        confidence=decision.confidence,
    )
    return replace(
        finding,
        write_up=write_up,
        concern=finding.concern or shorten(decision.why, 200) or "it is a matter of judgement",
        weighty=decision.about in ("scope", "behaviour"),
        exclusion=finding.exclusion or (shorten(decision.exclusion, 300) if document.find(decision.exclusion) else ""),
        edit=(resolve_edit(document, decision.edit.old, decision.edit.new) if subject.is_editable(document) else None)
        or finding.edit,
    )
