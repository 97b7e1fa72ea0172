"""What the model's answer to a person does to a finding. Only a passage that code has found can withdraw one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self, get_args

from pydantic import model_validator

from planharden.findings.across_pushes.relocate import has_its_ground
from planharden.findings.edits.locate import resolve_edit
from planharden.findings.edits.triage import Guards, triaged
from planharden.findings.finding import Evidence, Finding, Settlement, Talk
from planharden.findings.from_critics.schema import (
    CitedFile,
    Id,
    ModelAnswer,
    Object,
    Objects,
    Replacement,
    Text,
    one_of,
)
from planharden.findings.from_critics.validate import tidy
from planharden.findings.report import Report
from planharden.findings.settling.reasons import refusal_of
from planharden.plan.quotes import fold
from planharden.plan.subject import Subject
from planharden.text.strings import shorten

Move = Literal["explain", "edit", "withdraw", "hold", "silent"]
_LONGEST_ANSWER = 1200
_LONGEST_EDIT = 8000
_SHORTEST_PROOF = 12


class Response(ModelAnswer):
    finding: Id = ""
    evidence: Annotated[list[CitedFile], Objects] = []
    move: Annotated[Move, one_of(get_args(Move), "explain")]
    text: Text = ""
    edit: Annotated[Replacement, Object] = Replacement()
    their_reason: Text = ""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.move != "silent" and not self.text.strip():
            raise ValueError("an answer with no words")
        return self


@dataclass(frozen=True)
class Answered:
    kind: Literal["explained", "edited", "no-edit", "withdrawn", "held", "unproved", "held-before", "which", "silent"]
    text: str = ""
    evidence: tuple[Evidence, ...] = ()
    # Some of the passages that the text rests on were not found.
    is_unverified: bool = False
    # As the answer leaves it, if that is otherwise than it was.
    finding: Finding | None = None
    # The person's own reason, for a dismissal.
    reason: str = ""


def outcome_of(
    response: Response,
    finding: Finding | None,
    found: Sequence[Evidence | None],
    subject: Subject | None,
    guards: Guards,
    comment: int,
    their_words: Sequence[str],
) -> Answered:
    """`found` has an entry for each passage that was cited, and `comment` is the key of the one that is answered."""
    if response.move == "silent":
        return Answered("silent")
    evidence = tuple(dict.fromkeys(filter(None, found)))[:3]
    said = Answered("explained", tidy(response.text, _LONGEST_ANSWER), evidence, None in found)
    if response.move in ("withdraw", "edit") and finding is None:
        return replace(said, kind="which")
    if response.move == "explain" or not (finding and finding.counts):
        return replace(said, kind="no-edit") if response.move == "edit" else said
    talk = replace(finding.talk or Talk(), comment=comment)
    if response.move == "edit":
        edited = _with_edit(replace(finding, talk=replace(talk, edits=talk.edits + 1)), response.edit, subject, guards)
        return replace(said, kind="edited" if edited else "no-edit", finding=edited)
    proof = next((item for item in evidence if _is_news(item, finding)), None)
    if response.move == "withdraw" and proof:
        in_plan = bool(subject and subject.document(proof.path))
        settled = Settlement("planharden", shorten(said.text, 300), shorten(f"{proof.path}: {proof.quote}", 200))
        talk = replace(talk, rests_on=proof.quote.rstrip("…") if in_plan else "")
        return replace(said, kind="withdrawn", finding=replace(finding, state="withdrawn", settled=settled, talk=talk))
    held = replace(said, finding=replace(finding, talk=replace(talk, is_held=True)))
    held = replace(held, reason=_their_reason(response.their_reason, their_words))
    if talk.is_held:
        return replace(held, kind="held-before", text="", evidence=())
    return (
        replace(held, kind="held") if response.move == "hold" else replace(held, kind="unproved", text="", evidence=())
    )


def as_it_was_left(now: Report, then: Report, subject: Subject | None) -> Iterator[Finding]:
    """The findings that a reply changed, where the state was lost before it could say so."""
    for said in then.findings:
        finding = next((each for each in now.counting if each.id == said.id and each.talk != said.talk), None)
        if finding and now.digest == then.digest and said.explanation:
            yield replace(said, votes=finding.votes)
        elif finding and said.is_settled and (subject is None or has_its_ground(said, subject)):
            yield replace(finding, state=said.state, settled=said.settled, talk=said.talk)


def _is_news(item: Evidence, finding: Finding) -> bool:
    """What the finding itself quotes cannot show it to be wrong."""
    passage = fold(item.quote)
    known = [fold(quote) for quote in (finding.quote, *(each.quote for each in finding.evidence))]
    return not any(passage in quote or len(passage.replace(quote, "")) < _SHORTEST_PROOF for quote in known)


def _with_edit(finding: Finding, wanted: Replacement, subject: Subject | None, guards: Guards) -> Finding | None:
    document = subject.document(finding.path) if subject else None
    if not (subject and document and subject.is_editable(document)) or len(wanted.new) > _LONGEST_EDIT:
        return None
    if not (edit := resolve_edit(document, wanted.old, wanted.new)):
        return None
    # The write-up and any acceptance were of the other edit.
    changed = replace(finding, edit=edit, proposed=None, vetted="", write_up=None, state="open", settled=None)
    return triaged([changed], subject, guards)[0]


def _their_reason(picked: str, their_words: Sequence[str]) -> str:
    """Only words that the person wrote are put in their mouth."""
    picked = " ".join(picked.split())
    is_theirs = any(fold(picked) in fold(words) for words in their_words)
    return shorten(picked, 280) if is_theirs and not refusal_of(picked) else ""
