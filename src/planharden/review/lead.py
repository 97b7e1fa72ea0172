"""Where the lead differs from the critics: they start from its work, and may answer its findings."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from planharden.findings.finding import LEAD, Finding, Vote
from planharden.findings.from_critics.schema import Claim, CriticAnswer
from planharden.findings.from_critics.validate import author_of, tidy
from planharden.findings.report import LedgerEntry, Report

_BEFORE_LEAD = "this text was reviewed before there was a lead; `/harden fresh` has it read"
_NUMBER = re.compile(r"^[\WL]*(\d+)\W*$")


def numbered(answer: CriticAnswer) -> dict[str, Claim]:
    """The names by which the critics know the lead's findings."""
    return {f"L{number}": claim for number, claim in enumerate(answer.findings, 1)}


def with_known_stances(answer: CriticAnswer, names: Collection[str]) -> CriticAnswer:
    """Only the stances on findings that the call was shown, under those findings' names: "1" means "L1"."""
    named = (stance.model_copy(update={"id": _NUMBER.sub(r"L\1", stance.id)}) for stance in answer.on_lead)
    return answer.model_copy(update={"on_lead": [stance for stance in named if stance.id in names]})


def with_stances(finding: Finding, name: str, answers: Sequence[tuple[tuple[str, ...], CriticAnswer]]) -> Finding:
    """A critic that seconds a finding has read it, so its vote is no independent one, and goes with the lead's call."""
    for critics, answer in answers:
        for stance in (stance for stance in answer.on_lead if stance.id == name and LEAD not in critics):
            critic, reason = author_of(stance, critics), tidy(stance.reason, 600)
            if stance.stance == "second" and critic not in finding.critics:
                vote = Vote(critic, LEAD, finding.severity, finding.confidence, "Seconded", reason, "")
                finding = replace(finding, critics=(*finding.critics, critic), votes=(*finding.votes, vote))
            elif stance.stance == "dispute" and reason:
                vote = Vote(critic, critics[0], finding.severity, 0, "Disputed", "", reason, disputes=True)
                finding = replace(finding, votes=(*finding.votes, vote))
    return finding


def with_lead_entry(earlier: Report) -> Report:
    """A review from a release that had no lead counts as the lead's too, so that an upgrade has nothing read again."""
    seen = [entry.last_saw for entry in earlier.ledger if entry.last_saw]
    if not seen or any(entry.critic == LEAD for entry in earlier.ledger):
        return earlier
    text = max(seen, key=seen.count)
    entry = LedgerEntry(LEAD, "not chosen", reason=_BEFORE_LEAD, saw=text, last_saw=text, code="before-lead")
    return replace(earlier, ledger=(*earlier.ledger, entry))
