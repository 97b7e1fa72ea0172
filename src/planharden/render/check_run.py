"""What the check run says. `neutral` passes a required check, so a gate that cannot decide fails."""

from dataclasses import replace

from planharden import limits
from planharden.config.repository import CONFIG_PATH, FailOn
from planharden.findings.report import fails
from planharden.ports.github import CheckState, Conclusion
from planharden.render import phrases
from planharden.render.escape import fenced
from planharden.render.json_report import bounded_json
from planharden.render.summary import Summary, summary_text

_FOR_AGENTS = "The report as JSON, for coding agents:"
REVIEWING = CheckState(None, "Reviewing the plan", "The critics are reading.")
NO_PLAN = CheckState("success", "No plan to review", "This pull request adds or changes no plan.")


def check_state(summary: Summary) -> CheckState:
    summary = replace(summary, reports=[r for r in summary.reports if r.is_about_the_commit])
    if any(problem.path == CONFIG_PATH for problem in summary.problems):
        return CheckState("failure", f"{CONFIG_PATH} cannot be read", summary_text(summary))
    if summary.proposed:
        # Merged, a broken configuration would fail every pull request, this one's remedy included.
        return CheckState("failure", "This pull request would break planharden's configuration", summary_text(summary))
    if not summary.reports:
        return NO_PLAN
    holds = {report.hold.reason if report.hold else "" for report in summary.reports}
    if holds == {"skipped"}:
        return CheckState("neutral", "Review skipped", summary_text(summary))
    verdict = summary.verdict
    # Neither a narrowed panel nor one with a broken critic is the review that the repository asks for.
    short = bool(summary.problems) or any(report.narrowed for report in summary.reports)
    conclusion: Conclusion = "success" if verdict == "ready" and not short else "neutral"
    gated = [report for report in summary.reports if report.gate != "never"]
    if any(fails(report.verdict, report.gate) or report.narrowed or summary.problems for report in gated):
        conclusion = "failure"
    counts = phrases.tally(summary.reports) if "" in holds else "not reviewed"
    title = f"{phrases.VERDICT_NAMES[verdict]}: {counts}{' (not the full panel)' if short else ''}"
    data = bounded_json(summary.reports, limits.POSTED_BYTES - 5000)
    return CheckState(conclusion, title, summary_text(summary), f"{_FOR_AGENTS}\n\n{fenced([data], 'json')}")


def unfinished(why: str, fail_on: FailOn) -> CheckState:
    return CheckState("failure" if fails("incomplete", fail_on) else "neutral", "Incomplete: not reviewed", why)
