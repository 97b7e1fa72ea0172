"""The reasons for which a pull request or issue is not given to the critics."""

from planharden import limits
from planharden.config.repository import CONFIG_PATH
from planharden.findings.report import NotReviewed

DRAFT = NotReviewed("draft", "This pull request is a draft. Mark it ready for review, or comment `/harden`.")
FORK = NotReviewed(
    "fork",
    "This pull request comes from a fork, so only the free checks ran. "
    "Someone with write permission can comment `/harden` to call the critics.",
)
EDITED = NotReviewed(
    "edited",
    "The text has changed since it was labelled or reviewed, or since `/harden`. "
    "Someone with write permission can comment `/harden`.",
)
PUSHED = NotReviewed(
    "edited",
    "The fork was pushed to after the command, so the critics have not read its present commit. "
    "Someone with write permission can send the command again.",
)
TOO_SHORT = NotReviewed("too-short", f"There is too little to review: a plan has at least {limits.FEWEST_LINES} lines.")
EMPTY_PANEL = NotReviewed(
    "empty-panel",
    "The panel is empty. Choose some, as in `critics:security,simplicity`; `planharden critics` lists them.",
)
STOPPED = NotReviewed(
    "stopped", "The run was stopped before every critic had answered. Comment `/harden` to finish it."
)
AWAITING_RUN = NotReviewed("awaiting-run", "The panel below is waiting. Comment `/harden run` to start it.")
AWAITING_VERIFY = NotReviewed("awaiting-run", "The comparison is waiting. Comment `/harden verify` to start it.")
BAD_CONFIG = NotReviewed("config", f"Mend `{CONFIG_PATH}` on the default branch, then comment `/harden`.")
TEXT_ALONE = "This review rests on the plan's text alone"
BARRED = {
    "locked": NotReviewed(
        "locked", "The conversation is locked, so no review can be posted. Unlock it and comment `/harden`."
    ),
    "archived": NotReviewed("archived", "The repository is archived, so no review can be posted."),
    "permission": NotReviewed(
        "permission",
        "planharden may not comment here. Let it write to issues and pull requests, then comment `/harden`.",
    ),
}


def no_key(variable: str) -> NotReviewed:
    return NotReviewed("no-key", f"The critics did not run, as there is no model key. Set `{variable}` to enable them.")


def over_budget(estimate: float, unpromised: float, limit: float) -> NotReviewed:
    left = f"${limit:.2f}" if unpromised == limit else f"${unpromised:.2f} of ${limit:.2f}"
    return NotReviewed(
        "budget",
        f"This review would cost about ${estimate:.2f}, and the run has {left} to spend. Shorten the plan, choose "
        "fewer critics, review one plan at a time, or have the operator raise `PLANHARDEN_REVIEW_BUDGET_USD`.",
    )


def diff_over_budget(estimate: float, unpromised: float) -> NotReviewed:
    return NotReviewed(
        "budget",
        f"This comparison would cost about ${estimate:.2f}, and the run has ${unpromised:.2f} to spend. "
        "Split the change, or have the operator raise `PLANHARDEN_REVIEW_BUDGET_USD`.",
    )


def without_repository(lead: str, why: str) -> str:
    return f"{lead}: {why[:1].lower()}{why[1:].rstrip('.')}."
