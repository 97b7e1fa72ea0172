"""The reasons for which a pull request or issue is not given to the critics."""

from planharden.config.repository import CONFIG_PATH, SKIP_LABEL
from planharden.findings.report import Hold
from planharden.flows.scene import Scene
from planharden.ports import ThreadReader

DRAFT = Hold("draft", "This pull request is a draft. Mark it ready for review, or comment `/harden`.")
FORK = Hold(
    "fork",
    "This pull request comes from a fork, so only the free checks ran. "
    "Someone with write permission can comment `/harden` to call the critics.",
)
BAD_CONFIG = Hold("config", f"Mend `{CONFIG_PATH}` on the default branch, then comment `/harden`.")
NO_KEY = Hold("no-key", "The critics did not run, as there is no model key. Set `ANTHROPIC_API_KEY` to enable them.")


async def hold_for(github: ThreadReader, scene: Scene, asked: bool) -> Hold | None:
    """`asked` means that someone with write permission asked for this review."""
    pull = scene.thread.pull
    if any(problem.path == CONFIG_PATH for problem in scene.setup.problems):
        return BAD_CONFIG
    if asked:
        return None
    if label := next((label for label in scene.thread.labels if label.casefold() == SKIP_LABEL), None):
        person = await github.labelled_by(label)
        if person and await github.permission(person) == "write":
            return Hold("skipped", f"`{person}` skipped this review with the label `{label}`. Remove it to get one.")
    if pull and pull.draft and not scene.setup.config.drafts:
        return DRAFT
    return FORK if pull and pull.fork else None
