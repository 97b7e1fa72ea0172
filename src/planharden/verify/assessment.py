"""What the model says of an implementation, and what is left of that once code has checked it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import BeforeValidator

from planharden.findings.comparison import OUTCOMES, VERIFY, Outcome, Row, Unread
from planharden.findings.finding import Category, Drop, Evidence, Finding, Severity, position
from planharden.findings.from_critics.schema import CitedFile, MalformedError, ModelAnswer, Objects, Text, read_answer
from planharden.findings.from_critics.validate import tidy
from planharden.plan.outline.sections import without_number
from planharden.plan.subject import Document, Subject
from planharden.text.strings import counted, shorten
from planharden.verify.checklist import Item
from planharden.verify.diff import Diff

EXTRA, EXCLUDED, UNREAD = "extra", "excluded", "unread"
_MOST_PLACES = 3
_SHORTFALLS: dict[Outcome, tuple[Severity, str, str]] = {
    "missing": ("high", "is missing", "Build it, or say which steps this change covers."),
    "partly done": ("medium", "is only partly done", "Finish it, or dismiss this with the reason."),
    "different": ("medium", "is built differently", "Follow the plan, or dismiss this with the reason."),
}


class ItemVerdict(ModelAnswer):
    # Its name in the schema is part of the key of stored replies.
    __qualname__ = "Verdict"
    model_config = {"title": "Verdict"}

    key: Text
    note: Text = ""
    evidence: Annotated[list[CitedFile], Objects] = []
    plan_quote: Text = ""
    outcome: Annotated[Outcome, BeforeValidator(lambda v: str(v).strip().lower().replace("_", " ").replace("-", " "))]


class Addition(ModelAnswer):
    title: Text = ""
    explanation: Text = ""
    evidence: Annotated[list[CitedFile], Objects] = []
    excluded_by: Text = ""


class Assessment(ModelAnswer):
    items: list[ItemVerdict]
    unplanned: list[Addition]

    def on(self, item: Item) -> ItemVerdict | None:
        return next((each for each in self.items if each.key.strip("[] ").upper() == item.key.upper()), None)


def read_assessment(items: Sequence[Item], reply: str) -> Assessment:
    """An answer that passes over an item is no answer, or the item would pass with it."""
    answer = read_answer(Assessment, reply)
    if not all(map(answer.on, items)):
        raise MalformedError
    return answer


@dataclass
class Assessed:
    """Gathers the rows and findings of one comparison."""

    plan: Subject
    diff: Diff
    rows: list[Row] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    dropped: list[Drop] = field(default_factory=list)
    # What the earlier findings are about that this comparison could not decide, and so does not clear.
    undecided: set[str] = field(default_factory=set)
    # Likewise where the model says that no diff could tell, which is no sign that a shortfall was made good.
    uncheckable: set[str] = field(default_factory=set)

    def add_verdict(self, item: Item, verdict: ItemVerdict, saw_enough: bool) -> None:
        outcome, note, places = verdict.outcome, tidy(verdict.note, 400), self._places(verdict.evidence)
        if outcome in OUTCOMES[:3] and not places:
            self.add_doubt(item, f"The model called it {outcome}, but nothing that it quoted is in the diff.")
        elif outcome in ("missing", "partly done") and not item.required:
            self._row(item, "not checkable", "It may rest on steps that this change does not cover.", places)
        elif outcome == "missing" and not saw_enough:
            self.add_doubt(item, "It is not in the part of the diff that was read for it.")
        else:
            self._row(item, outcome, note, () if outcome == "missing" else places)
            if outcome == "not checkable" and item.required:
                self.uncheckable.add(f"item {item.key}")
            if outcome in _SHORTFALLS:
                severity, said, remedy = _SHORTFALLS[outcome]
                finding = self._at_item(item, verdict.plan_quote, severity, f"{_name(item)} {said}", note, remedy)
                self.findings.append(replace(finding, evidence=places))

    def add_doubt(self, item: Item, why: str) -> None:
        """A finding, so that the report is not clean, and so that a person who has looked can dismiss it."""
        self.add_unanswered(item, why)
        if item.required:
            remedy = "Check it by eye, then dismiss this."
            finding = self._at_item(item, "", "medium", f"{_name(item)} could not be confirmed", why, remedy)
            self.findings.append(replace(finding, about=f"doubt {item.key}", confidence=100))

    def add_unanswered(self, item: Item, why: str) -> None:
        self._row(item, "not checkable", why, ())
        self.undecided.add(f"item {item.key}")

    def add_addition(self, addition: Addition) -> None:
        title, places = tidy(addition.title or addition.explanation, 120), self._places(addition.evidence)
        quoted = [(d, at) for d in self.plan.documents for at in d.find(addition.excluded_by) if not d.is_struck(at[0])]
        if not (title and places):
            severity: Severity = "high" if quoted else "medium"
            self.dropped.append(Drop(VERIFY, title, "", severity, "evidence-not-found", "its quote is not in the diff"))
            return
        why = tidy(addition.explanation, 1200)
        if quoted:
            stated = [(d, at) for d, at in quoted if any(span.holds(at[0]) for span in d.plan.exclusions)]
            document, lines = (stated or quoted)[0]
            remedy = "Take it out, or have the plan changed first."
            found = _finding(EXCLUDED, document, lines, "high", "scope", f"Excluded by the plan: {title}", why, remedy)
            found = replace(found, quote=shorten(addition.excluded_by, 400))
        else:
            remedy = "Move it to a change of its own, or dismiss this with the reason."
            found = self._at_goal(EXTRA, f"No step asks for this: {title}", why, remedy)
        if not any(f.about == found.about and f.evidence[:1] == places[:1] for f in self.findings):
            self.findings.append(replace(found, evidence=places, key=title))

    def add_gaps(self, too_large: Sequence[Unread]) -> None:
        if too_large:
            names = shorten(", ".join(each.path for each in too_large), 600)
            why = f"Unplanned work in {counted(len(too_large), 'file')} would not have been seen: {names}."
            remedy = "Split the change, or read them by eye and dismiss this."
            self.findings.append(self._at_goal(UNREAD, "Part of the diff was not read", why, remedy))
        if not (self.findings or self.undecided) and all(row.outcome == "not checkable" for row in self.rows):
            why, remedy = "The diff shows none of the plan's items.", "Check it by eye, then dismiss this."
            self.findings.append(self._at_goal("nothing", "Nothing of the plan could be confirmed", why, remedy))

    def _places(self, cited: Sequence[CitedFile]) -> tuple[Evidence, ...]:
        found = filter(None, (self.diff.find(each.path, each.quote) for each in cited))
        return tuple({(place.path, place.line): place for place in found}.values())[:_MOST_PLACES]

    def _row(self, item: Item, outcome: Outcome, note: str, places: tuple[Evidence, ...]) -> None:
        path, line, title = item.document.path, item.start_line, _title(item, 120)
        self.rows.append(
            Row(
                key=item.key,
                kind=item.kind,
                title=title,
                path=path,
                line=line,
                outcome=outcome,
                note=note,
                places=places,
            )
        )

    def _at_item(self, item: Item, quote: str, severity: Severity, title: str, why: str, remedy: str) -> Finding:
        inside = [at for at in item.document.find(quote) if item.start_line <= at[0] <= item.end_line]
        lines = inside[0] if inside else (item.start_line, item.start_line)
        title = f"{title}: {_title(item, 90)}"
        finding = _finding(f"item {item.key}", item.document, lines, severity, "delivery", title, why, remedy)
        return replace(finding, quote=shorten(quote, 400)) if inside else finding

    def _at_goal(self, about: str, title: str, why: str, remedy: str) -> Finding:
        document = next((d for d in self.plan.documents if d.plan.goal), self.plan.documents[0])
        goal = document.plan.goal
        lines = (document.find(goal.text) or [(goal.start_line, goal.end_line)])[0] if goal else (1, 1)
        return _finding(about, document, lines, "medium", "scope", title, why, remedy)


def _finding(
    about: str,
    document: Document,
    lines: tuple[int, int],
    severity: Severity,
    category: Category,
    title: str,
    why: str,
    remedy: str,
) -> Finding:
    return Finding(
        critics=(VERIFY,),
        about=about,
        **position(document, *lines),
        quote=shorten(" ".join(document.lines[lines[0] - 1 : lines[1]]).lstrip("#-* "), 400),
        severity=severity,
        confidence=75,
        category=category,
        title=title,
        explanation=why or "The model gave no explanation.",
        suggestion=remedy,
    )


def _name(item: Item) -> str:
    return f"The fix for {item.key}" if item.kind == "accepted finding" else item.name or item.key


def _title(item: Item, length: int) -> str:
    rest = without_number(item.title) if item.name else item.title.removeprefix(item.key).lstrip(".:) ")
    return shorten(rest or item.title, length)
