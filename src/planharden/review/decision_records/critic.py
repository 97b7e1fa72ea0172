"""Where the decisions critic differs from the others: it reads records as well as the plan."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from planharden.config.options import Options
from planharden.findings.across_pushes.changes import Delta
from planharden.findings.finding import DECISIONS, Finding
from planharden.findings.report import LedgerEntry, Report
from planharden.panel.selection import Selection
from planharden.review.decision_records.load import RelevantRecords, entry_of


def with_records(
    choices: Sequence[Selection], decisions: RelevantRecords, earlier: Report, digest: str, options: Options
) -> tuple[list[Selection], list[str]]:
    """Hands the critic its records, and gives notices. With no record it is left off the panel and the ledger."""
    own = next((choice for choice in choices if choice.critic.activation == "records"), None)
    if own is None:
        return list(choices), []
    notices, entry = list(decisions.notices), entry_of(earlier)
    if not (decisions.shown or decisions.unreadable):
        if any(name.removeprefix("+") == own.critic.name for name in options.critics or ()):
            notices.append(f"`{own.critic.name}` did not run, as no decision record concerns this plan.")
        return [choice for choice in choices if choice is not own], notices
    has_read_plan = entry is not None and entry.last_saw == digest and not options.fresh
    shown = (decisions.unseen(entry) if has_read_plan else ()) or decisions.shown
    critic = replace(own.critic, records=tuple((excerpt.record.name, excerpt.text) for excerpt in shown))
    informed = replace(own, critic=critic, reason=decisions.reason if own.chosen else own.reason)
    return [informed if choice is own else choice for choice in choices], notices


def lacking_records(choices: Sequence[Selection], decisions: RelevantRecords) -> list[LedgerEntry]:
    """Gives the critic's failure, where its records could not be fetched."""
    detail = "the decision records could not be fetched"
    return [
        LedgerEntry(choice.critic.name, "failed", choice.model, detail=detail, failure="git")
        for choice in choices
        if choice.chosen and choice.critic.activation == "records" and decisions.unreadable
    ]


def records_read(critic: str, decisions: RelevantRecords) -> tuple[str, ...]:
    return decisions.keys if critic == DECISIONS else ()


def changes_to_read(
    since: Mapping[str, Delta], decisions: RelevantRecords, earlier: Report
) -> tuple[dict[str, Delta], Delta | None]:
    """A record that is new to the critic may be contradicted by text that it has passed, so it then reads it all.

    Also gives what changed since it answered, which still limits what it may say of the records that it knew.
    """
    entry = entry_of(earlier)
    reads_all = entry and entry.last_saw and decisions.unseen(entry)
    return {name: delta for name, delta in since.items() if not (reads_all and name == DECISIONS)}, since.get(DECISIONS)


def cites_only_known_records(finding: Finding, decisions: RelevantRecords, earlier: Report) -> bool:
    unseen = {excerpt.record.name for excerpt in decisions.unseen(entry_of(earlier))}
    return finding.critics == (DECISIONS,) and unseen.isdisjoint(finding.records)
