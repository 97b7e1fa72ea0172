"""What the check run says. `neutral` passes a required check, so a gate that cannot decide fails."""

from dataclasses import replace

from planharden.config.repository import CONFIG_PATH, FailOn
from planharden.findings.report import fails
from planharden.render import words
from planharden.render.shown import CheckState, Conclusion
from planharden.render.summary import Summary, summary_text

REVIEWING = CheckState(None, "Reviewing the plan", "The critics are reading.")
NO_PLAN = CheckState("success", "No plan to review", "This pull request adds or changes no plan.")


def check_state(summary: Summary, fail_on: FailOn) -> CheckState:
    # A plan pasted into a comment is not part of the commit.
    summary = replace(summary, reports=[report for report in summary.reports if report.kind == "plan"])
    if any(problem.path == CONFIG_PATH for problem in summary.problems):
        return CheckState("failure", f"{CONFIG_PATH} cannot be read", summary_text(summary))
    if not summary.reports:
        return NO_PLAN
    holds = {report.hold.reason if report.hold else "" for report in summary.reports}
    if holds == {"skipped"}:
        return CheckState("neutral", "Review skipped", summary_text(summary))
    verdict = summary.verdict
    conclusion: Conclusion = "success" if verdict == "ready" else "neutral"
    title = f"{words.VERDICT_NAMES[verdict]}: {'not reviewed' if '' not in holds else words.tally(summary.reports)}"
    return CheckState("failure" if fails(verdict, fail_on) else conclusion, title, summary_text(summary))


def unfinished(why: str, fail_on: FailOn) -> CheckState:
    return CheckState("failure" if fails("incomplete", fail_on) else "neutral", "Incomplete: not reviewed", why)
