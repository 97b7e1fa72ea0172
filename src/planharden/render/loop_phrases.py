"""Words for a run of the loop and for a decision, shared by comments and the terminal."""

from planharden.findings.edits.triage import open_decisions
from planharden.findings.finding import Finding, WriteUp
from planharden.findings.report import Report, RoundLog, Run, Stop
from planharden.render.phrases import VERDICT_NAMES
from planharden.text.strings import counted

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


def facts(report: Report, run: Run) -> dict[str, str]:
    def listed(ids: list[str]) -> str:
        return ", ".join(sorted(ids, key=lambda id_: (len(id_), id_))) or "none"

    growth = run.lines_after - run.lines_before
    failed = {id_ for log in run.rounds for id_ in log.failed}
    return {
        "Verdict now": VERDICT_NAMES[report.verdict],
        "With the edits taken": VERDICT_NAMES[report.verdict_once_edited],
        "Edits": listed([f.id for f in report.counting if f.suggestible and report.verdict != "rethink"]),
        "Decisions": listed([finding.id for _, finding in open_decisions([report])]),
        "Oscillating": listed([finding.id for finding in report.counting if finding.returns]),
        "Failed edits": listed([f.id for f in report.counting if f.id in failed and not f.suggestible]),
        "Length": f"{run.lines_before} → {run.lines_after} lines ({growth / run.lines_before:+.0%})",
    }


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


def recommendation(write_up: WriteUp) -> str:
    if write_up.recommendation == "no-opinion":
        return f"no strong opinion. The open question: {write_up.condition}"
    verdict = (
        f"apply if {write_up.condition.rstrip('.')}, else skip"
        if write_up.recommendation == "apply-if"
        else write_up.recommendation
    )
    return f"{verdict} ({write_up.confidence} confidence)."


def why_a_decision(finding: Finding) -> str:
    if finding.concern:
        return finding.concern.rstrip(".")
    if finding.rethink:
        return "it questions the whole approach"
    return "the critics disagree" if finding.conflict else "no small, exact edit fixes it"


def settlement(finding: Finding) -> str:
    settled = finding.settled
    if settled is None:
        return finding.state
    said = f": {settled.words}" if settled.words else ""
    return f"{finding.state} by `{settled.by}`{said}" + (f" ({settled.note})" if settled.note else "")
