"""Why a job or a review failed, and what the operator can do about it."""

from collections.abc import Sequence
from typing import NamedTuple

from planharden.findings.report import Report
from planharden.ports.model import MODEL_FAILURES


class Cause(NamedTuple):
    title: str
    remedy: str


# By the kind of a ModelError, the reason for a hold, or the worker's code. Those that stop every review come first.
_CAUSES = {
    "bad-key": Cause(
        "The model key was not accepted",
        "Set a valid key, such as `ANTHROPIC_API_KEY`, and restart the server. `planharden doctor` tries it.",
    ),
    "no-key": Cause(
        "There is no model key", "Only the free checks ran. Set `ANTHROPIC_API_KEY` and restart the server."
    ),
    "needs-workspace": Cause(
        "The model key needs a valid workspace id", "Set `ANTHROPIC_WORKSPACE_ID` and restart the server."
    ),
    "spend-limit": Cause(
        "The model account has no credit left", "Add credit, or raise the account's spend limit, with the provider."
    ),
    "daily-budget": Cause(
        "The daily budget is used up",
        "Wait until 00:00 UTC, or raise `PLANHARDEN_DAILY_BUDGET_USD` and restart the server.",
    ),
    "unknown-model": Cause(
        "The model service does not offer that model",
        "Set `PLANHARDEN_MODEL` to one that it offers, and restart the server. `planharden doctor` tries it.",
    ),
    "github-access": Cause(
        "GitHub denied the App access", "`planharden doctor` checks the App's key and its permissions."
    ),
    "permission": Cause(
        "The App may not comment", "Have the installation's owner let it write to issues and pull requests."
    ),
    "database": Cause("The database failed", "See that it is running, can be reached, and has room on its disk."),
    "git": Cause(
        "The repository could not be fetched",
        "See that the server can reach GitHub with git, and that its data folder has room.",
    ),
    "crash": Cause("The job kept stopping the process", "Look for a lack of memory in the machine's own log."),
    "internal": Cause("planharden itself failed", "The server's log has the traceback. Please report it."),
    "budget": Cause(
        "A review costs more than its budget",
        "Raise `PLANHARDEN_REVIEW_BUDGET_USD` and restart the server, or have the plan or the change split.",
    ),
    "github-down": Cause("GitHub did not answer", "Look at GitHub's status and the server's network."),
    "github-limit": Cause("GitHub's rate limit was reached", "Wait, or lower `PLANHARDEN_WRITES_PER_MINUTE`."),
    "github-refused": Cause(
        "GitHub refused a request", "Its answer says why. If what the job was for is gone, clear it."
    ),
    "unavailable": Cause("The model service was unavailable", "Look at its status and the server's network."),
    "timeout": Cause("The model did not answer in time", "Run it again. If it recurs, look at the service's status."),
    "rate-limit": Cause(
        "The model service's rate limit was reached", "Run it again later, or ask the provider for a higher limit."
    ),
    "too-long": Cause("The plan does not fit the model's context", "Have its author split it."),
    "out-of-time": Cause("The job's time was up", "Run it again. It goes on from the replies that it has."),
}
_GENERAL = "Run it again. If it fails again, `planharden doctor` and the server's log may say why."
# Other holds, such as a draft's, are as they should be, or are for the author to lift.
_FAILED_HOLDS = ("no-key", "budget", "permission")


def explained(code: str) -> Cause:
    said = MODEL_FAILURES.get(code, "something else failed")
    return _CAUSES.get(code) or Cause(said[:1].upper() + said[1:], _GENERAL)


def urgency(code: str) -> int:
    """Sorts the most urgent first."""
    return list(_CAUSES).index(code) if code in _CAUSES else len(_CAUSES)


def cause_of(reports: Sequence[Report]) -> tuple[str, str]:
    """Gives the code and the words of the most urgent failure. With none, gives the code of any hold, and no words."""
    holds = [report.hold for report in reports if report.hold]
    failures: list[tuple[str, str]] = [(hold.reason, hold.message) for hold in holds if hold.reason in _FAILED_HOLDS]
    # Under a hold, such as the label that skips the review, no critic would be asked again.
    entries = [entry for report in reports if not report.hold for entry in report.failures]
    for entry in entries:
        names = dict.fromkeys(each.critic for each in entries if each.failure == entry.failure)
        who = entry.critic if len(names) == 1 else f"{len(names)} critics"
        why = "" if entry.failure in MODEL_FAILURES else f": {entry.detail}"
        failures.append((entry.failure, f"No answer from {who}{why}."))
    return min(failures, key=lambda each: urgency(each[0]), default=(holds[0].reason if holds else "", ""))
