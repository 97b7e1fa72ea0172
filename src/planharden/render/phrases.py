"""Phrases that the terminal, the comments and the check run share."""

import json
from collections.abc import Sequence
from dataclasses import astuple

from planharden.config.repository import RepoConfig
from planharden.findings.across_pushes.match import awaits_recheck
from planharden.findings.comparison import OUTCOMES, Comparison, Row
from planharden.findings.edits.triage import open_decisions, write_up_of
from planharden.findings.finding import Evidence, Finding, rank
from planharden.findings.report import Report, RoundLog, Run, Status, Stop, Usage, Verdict
from planharden.render.escape import revealed
from planharden.text.strings import counted, shorten

VERDICT_NAMES: dict[Verdict, str] = {
    "rethink": "Rethink",
    "needs-work": "Needs work",
    "incomplete": "Incomplete",
    "partial": "Partly ready",
    "ready": "Ready",
}
_STATUSES: dict[Status, str] = {
    "ran": "with findings",
    "no findings": "with none",
    "failed": "failed",
    "malformed": "malformed",
    "not run": "not run",
    "not chosen": "not chosen",
}
_UNVERIFIED = (
    "record-not-quoted",
    "not-found",
    "quote-not-found",
    "evidence-not-found",
    "no-evidence",
    "protected-file",
)
_ONLY_CHANGES = "The base branch has this plan, so only its changes are reviewed. `/harden fresh` reviews all of it."
# Findings that were stored with this question never had one from the editor.
_STOCK_QUESTION = "is the change worth making?"
_CLOSED = ("fixed", "dismissed", "withdrawn", "ruled on before")
# With these holds, the free checks are all that was asked for or could be run.
_CHECKS_ALONE = ("checks-only", "no-key")
GROUP_NAMES = {
    "conflict": "Conflict: the critics disagree",
    "critical": "Must address: critical",
    "high": "Must address: high",
    "medium": "Consider: medium",
    "low": "Consider: low",
}


def grouped(findings: Sequence[Finding]) -> list[tuple[str, list[Finding]]]:
    ordered = sorted(findings, key=rank)
    groups = [(name, [finding for finding in ordered if finding.group == name]) for name in GROUP_NAMES]
    return [(name, members) for name, members in groups if members]


def tally(reports: Sequence[Report]) -> str:
    """Each finding is counted once, by what it asks of the author."""
    findings = [finding for report in reports for finding in report.findings]
    blocking = [finding for report in reports for finding in report.findings if report.is_blocked_by(finding)]
    rest = [finding for report in reports for finding in report.counting if not report.is_blocked_by(finding)]
    minor = sum(finding.is_minor for finding in rest)
    states = ["ruled on before" if finding.is_ruled_on else finding.state for finding in findings]
    premises = sum(len(report.breaks) for report in reports)
    parts = [
        f"{len(blocking)} blocking{_awaited(blocking)}" if blocking else "",
        counted(premises, "broken premise") if premises else "",
        f"{len(rest) - minor} to consider" if len(rest) > minor else "",
        f"{minor} minor" if minor else "",
        *(f"{states.count(state)} {state}" for state in _CLOSED if state in states),
    ]
    return ", ".join(filter(None, parts)) or "no findings"


def _awaited(blocking: Sequence[Finding]) -> str:
    accepted = sum(finding.state == "accepted" for finding in blocking)
    if accepted == len(blocking):
        return " (its fix is not committed yet)" if accepted == 1 else " (their fixes are not committed yet)"
    return f" ({accepted} with a fix that is not committed yet)" if accepted else ""


def setting_origins(config: RepoConfig) -> list[tuple[str, str]]:
    """Each setting as it holds, and each inherited critic, with where it came from."""
    values, lines = config.model_dump(mode="json"), []
    for name, origin in config.inherited.origins.items():
        key, _, entry = name.partition(".")
        value = "" if key not in values else f": {json.dumps(values[key][entry] if entry else values[key])}"
        lines.append((name + value, origin))
    critics = (path.partition(":") for path in config.inherited.critics)
    return lines + [(f"critic {path.rpartition('/')[2]}", repository) for repository, _, path in critics]


def overridden(config: RepoConfig, report: Report) -> list[tuple[str, str]]:
    """What each override sets for this plan, with its patterns."""
    return [
        (", ".join(f"{key}: {json.dumps(value)}" for key, value in values.items()), ", ".join(each.paths))
        for each in config.overrides_of(report.plan_paths)
        if (values := each.model_dump(exclude={"paths"}, exclude_defaults=True))
    ]


def tag(finding: Finding, report: Report) -> str:
    """What a reader who comes back should know of an open finding."""
    if finding.state == "accepted":
        return f"accepted{f' by `{finding.settled.by}`' if finding.settled else ''}, not yet in the plan"
    return "put off" if finding.state == "skipped" else "new" if finding.round == report.round > 1 else ""


def staleness(finding: Finding, report: Report) -> str:
    is_old = not report.complete and not report.comparison and awaits_recheck(finding, report.digest)
    return (
        "It was found in an earlier text, and no critic has rechecked it. It may be mended already." if is_old else ""
    )


def notices(report: Report) -> list[str]:
    """A report's own notices, and what must not be missed in the folded lists."""
    unverified = sum(drop.severity in ("critical", "high") and drop.reason in _UNVERIFIED for drop in report.dropped)
    said = [
        *report.announcements,
        *(
            f'A {f.severity} finding was suppressed for low confidence: "{f.title}".'
            for f in report.suppressed
            if f.must_address
        ),
        f"{counted(unverified, 'must-address finding')} did not pass verification; see Dropped." if unverified else "",
        "The panel was narrowed, so this is not a full review." if report.narrowed and not report.hold else "",
        *(
            f"This review was answered by {agent}, on this machine. It does not count for the check on a pull request."
            for agent in report.agents
        ),
        *report.assembly,
        *(
            f"The `{name}` check is switched off, so what it found before stays open until it is dismissed."
            for name in report.switched_off
            if any(finding.by_check and name in finding.critics for finding in report.counting)
        ),
        *report.notices,
        _ONLY_CHANGES if report.baseline and not report.hold else "",
        report.grounding,
    ]
    return [notice for notice in said if notice]


def warnings(report: Report) -> list[str]:
    """Why it is not a whole review, if it is not; and then its notices."""
    failures = [f"{entry.critic} gave no valid answer: {entry.detail}." for entry in report.failures[:3]]
    return [*([report.hold.message] if report.hold else []), *failures, *notices(report)]


def clean_checks(report: Report) -> str:
    """Says what the free checks confirmed, if they alone ran, had the repository and found nothing. Otherwise empty."""
    found = report.confirmed
    if report.held_for not in _CHECKS_ALONE or not found or report.counting or report.failures or report.breaks:
        return ""
    parts = [
        counted(found.files, "file") if found.files else "",
        counted(found.names, "name") if found.names else "",
        f"{found.dependencies} {'dependency' if found.dependencies == 1 else 'dependencies'}"
        if found.dependencies
        else "",
        counted(found.commands, "command") if found.commands else "",
    ]
    *others, last = [part for part in parts if part] or [""]
    if not last:
        return "The free checks found nothing, and confirmed no file, name or command."
    listed = f"{', '.join(others)} and {last}" if others else last
    return f"The free checks found nothing: {listed} {'exists' if sum(astuple(found)) == 1 else 'exist'}."


def compared_with(comparison: Comparison) -> str:
    outcomes = [row.outcome for row in comparison.rows]
    counts = ", ".join(f"{outcomes.count(outcome)} {outcome}" for outcome in OUTCOMES if outcome in outcomes)
    revision = f" (`{comparison.revision[:7]}`)" if comparison.revision else ""
    apart = {"Left to other changes": comparison.left, "Ticked before this change": comparison.ticked}
    named = {label: ", ".join(map(comparison.name_of, keys)) for label, keys in apart.items() if keys}
    lists = "".join(f" {label}: {shorten(names, 300)}." for label, names in named.items())
    return f"Compared with the plan {comparison.source}{revision}: {counts}.{lists}"


def rows_to_show(comparison: Comparison, room: int) -> list[Row]:
    """In the plan's order. Those that are done are the first to be left out."""
    kept = {row.key for row in sorted(comparison.rows, key=lambda row: row.outcome == "done")[:room]}
    return [row for row in comparison.rows if row.key in kept]


def place(item: Evidence) -> str:
    return item.path + (f":{item.line}" if item.line else "") + (" (removed)" if item.revision else "")


def funnel(report: Report) -> str:
    counts = report.funnel
    asked = f" {counted(counts.asked_again, 'critic')} had to be asked again." if counts.asked_again else ""
    return (
        f"{counted(counts.raised, 'finding')} raised, {counts.verified} verified, "
        f"{counts.after_editor} after the editor, {counts.after_merging} after merging, "
        f"{counts.above_floor} above the confidence floor.{asked}"
    )


def passed_over(report: Report) -> dict[str, list[str]]:
    """The critics that were not chosen, by reason."""
    by_reason: dict[str, list[str]] = {}
    for entry in report.ledger:
        if entry.status == "not chosen":
            by_reason.setdefault(entry.reason, []).append(entry.critic)
    return by_reason


def coverage(report: Report) -> str:
    statuses = [entry.status for entry in report.ledger]
    return ", ".join(f"{statuses.count(status)} {said}" for status, said in _STATUSES.items() if status in statuses)


def cost_line(usage: Usage) -> str:
    parts = [counted(usage.calls, "model call")]
    if usage.stored_replies:
        parts.append(f"{usage.stored_replies} answered from the store")
    if usage.calls:
        parts.append(f"{usage.prompt_tokens:,} tokens in ({usage.cache_read_tokens:,} cached)")
        parts.append(f"{usage.output_tokens:,} out")
        parts.append("cost unknown" if usage.dollars is None else dollars(usage.dollars))
    return ", ".join(parts)


def dollars(amount: float) -> str:
    return "under $0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


def lines(finding: Finding) -> str:
    if finding.start_line == finding.end_line:
        return f"line {finding.start_line}"
    return f"lines {finding.start_line}–{finding.end_line}"


def edit_as_diff(finding: Finding) -> list[str]:
    if not finding.edit:
        return []
    before, after = list(map(revealed, finding.edit.before)), list(map(revealed, finding.edit.after))
    above = [f" {before.pop(0)}"] if before[:1] == after[:1] else []
    after = after[len(above) :]
    below = [f" {after.pop()}"] if before and before[-1:] == after[-1:] else []
    return above + [f"-{line}" for line in before[: len(before) - len(below)]] + [f"+{line}" for line in after] + below


_STOPS: dict[Stop, str] = {
    "no-edits": "the last round had no safe edit to make",
    "cap": "it reached its last round, whose edits were not reviewed again",
    "rethink": "the approach needs a rethink",
    "failed-edits": "three edits in a row failed to land",
    "oscillation": "findings kept coming back after their edits",
    "stop": "it was told to stop",
    "incomplete": "a later round could not be completed",
}


def headline(run: Run) -> str:
    return f"Ran {counted(len(run.rounds), 'round')} and stopped because {_STOPS[run.stopped]}."


def outlook(report: Report) -> str:
    """Where a run of the loop leaves the plan."""
    if report.verdict == "rethink" or not any(finding.suggestible for finding in report.counting):
        return "Hardening found no edit that is safe to make."
    outcomes = {"ready": "is ready", "partial": "is partly ready", "incomplete": "needs another review"}
    return f"With the hardening edits taken, the plan {outcomes.get(report.verdict_once_edited, 'still needs work')}."


def run_facts(report: Report, run: Run) -> list[str]:
    """What each round did, and whatever went amiss."""
    failed = {id_ for log in run.rounds for id_ in log.failed}
    amiss = {
        "Came back after an edit": [finding.id for finding in report.counting if finding.returns],
        "Edits that could not be made": [f.id for f in report.counting if f.id in failed and not f.suggestible],
    }
    length = f"The edits take the plan from {run.lines_before} to {run.lines_after} lines"
    return [
        *(f"Round {number}: {round_line(log)}" for number, log in enumerate(run.rounds, 1)),
        *(f"{what}: {', '.join(ids)}" for what, ids in amiss.items() if ids),
        *([length] if run.lines_before != run.lines_after else []),
    ]


def next_step(report: Report, take: str, decide: str) -> str:
    """`take` and `decide` say how each is done where this is shown."""
    if report.verdict == "rethink":
        return "Rework the approach; edits to this plan will not get there."
    steps = [
        (take, any(finding.suggestible for finding in report.findings)),
        (decide, bool(open_decisions([report]))),
        ("mend what the checks found", any(f.triage == "note" and f.severity != "low" for f in report.counting)),
        ("run it again to finish the review", report.verdict_once_edited == "incomplete"),
    ]
    text = ", then ".join(step for step, is_due in steps if is_due) or "build it"
    return f"{text[0].upper()}{text[1:]}."


def round_line(log: RoundLog) -> str:
    parts = {"raised": log.raised, "applied": log.applied, "failed to land": log.failed}
    return "; ".join(f"{what} {', '.join(ids)}" for what, ids in parts.items() if ids) or "nothing new"


def recommendation(finding: Finding) -> str:
    """Empty unless the editor gave one, or a question to decide by."""
    write_up = write_up_of(finding)
    if write_up.recommendation == "no-opinion":
        question = "" if write_up.condition == _STOCK_QUESTION else write_up.condition
        return question and f"it depends on this: {question}"
    if write_up.recommendation == "apply-if":
        return f"make the change if {write_up.condition.rstrip('.')}; otherwise leave the plan as it is."
    return "make the change." if write_up.recommendation == "apply" else "leave the plan as it is."


def what_accept_does(finding: Finding) -> str:
    """Empty if it would be refused."""
    write_up = write_up_of(finding)
    if write_up.recommendation == "skip":
        return "agrees: it closes this finding, and changes nothing"
    if finding.edit:
        return "takes the edit above"
    return "adds the proposal to the plan, in those words" if write_up.after and not finding.by_check else ""


def why_a_decision(finding: Finding) -> str:
    if finding.concern:
        return finding.concern.rstrip(".")
    if finding.rethink:
        return "it questions the whole approach"
    return "the critics disagree" if finding.conflict else "no small, exact edit fixes it"


def settlement(finding: Finding) -> str:
    settled = finding.settled
    if settled is None or finding.state == "open":
        return finding.state
    said = f": {settled.words}" if settled.words else ""
    return f"{finding.state} by `{settled.by}`{said}" + (f" ({settled.note})" if settled.note else "")
