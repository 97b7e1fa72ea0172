"""The editor's answer, and what code makes of it. It may merge, lower or drop; it cannot invent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import BeforeValidator, model_validator

from planharden.findings.answer import Objects, Text, Wire, one_of
from planharden.findings.finding import SEVERITIES, Drop, Finding, Severity, dropped
from planharden.findings.merge import conflict_of, group_same, merge
from planharden.text import shorten

Ids = Annotated[
    list[str], BeforeValidator(lambda v: [str(i).strip().upper() for i in v] if isinstance(v, list) else [])
]


class Group(Wire):
    ids: Ids = []
    reason: Text = ""


class Ruling(Wire):
    id: Annotated[Text, BeforeValidator(lambda value: str(value).strip().upper())] = ""
    reason: Text = ""


class Lowering(Ruling):
    severity: Annotated[Severity, one_of(SEVERITIES, "critical")] = "critical"


class EditorAnswer(Wire):
    same: Annotated[list[Group], Objects] = []
    conflicts: Annotated[list[Group], Objects] = []
    lower: Annotated[list[Lowering], Objects] = []
    drop: Annotated[list[Ruling], Objects] = []
    rethink: Annotated[list[Ruling], Objects] = []

    @model_validator(mode="after")
    def _is_an_editors(self) -> "EditorAnswer":
        if not self.model_fields_set:
            raise ValueError("none of the editor's lists")
        return self


@dataclass
class Edited:
    findings: list[Finding] = field(default_factory=list)
    suppressed: list[Finding] = field(default_factory=list)
    dropped: list[Drop] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def labelled(findings: Sequence[Finding]) -> dict[str, Finding]:
    """The names by which the editor knows this round's findings."""
    return {f"N{number}": finding for number, finding in enumerate(findings, 1)}


def apply_editor(findings: Mapping[str, Finding], answer: EditorAnswer | None) -> Edited:
    """Edits, merges and gates. With no answer, findings are merged by anchor and quote."""
    edited = Edited()
    left = _challenged(findings, answer, edited) if answer else dict(findings)
    groups = group_same(left, [group.ids for group in answer.same] if answer else [], by_quote=answer is None)
    merged = {ids: merge([left[id_] for id_ in ids]) for ids in groups}
    edited.suppressed = [finding for finding in merged.values() if not finding.above_floor]
    shown = {ids: finding for ids, finding in merged.items() if finding.above_floor}
    for conflict in answer.conflicts if answer else []:
        sides = [ids for ids in shown if not set(ids).isdisjoint(conflict.ids)]
        if len(sides) > 1:
            joined = conflict_of([shown.pop(ids) for ids in sides], shorten(conflict.reason, 400))
            shown[tuple(id_ for ids in sides for id_ in ids)] = joined
    edited.findings = list(shown.values())
    return edited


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
