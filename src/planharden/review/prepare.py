"""What all the critic calls of one round share."""

import asyncio
from dataclasses import dataclass, field, replace
from typing import Any

from planharden import limits
from planharden.checks.paths.files import RepoFiles
from planharden.findings.across_pushes.changes import Delta, delta_since
from planharden.findings.report import Report
from planharden.model.calls import ModelCalls
from planharden.panel.critic import Signal
from planharden.panel.keywords import PlanWords
from planharden.panel.lookup import LOOK_UP, is_general
from planharden.panel.prompts import Prefix, as_data, critic_prefix, look_up_request, render_prompt
from planharden.panel.signals import Sighting, find_signals
from planharden.panel.stacks import marker_files, technologies
from planharden.panel.tools import REPOSITORY_TOOLS
from planharden.plan.subject import Subject
from planharden.ports.model import ModelError, Request
from planharden.ports.repository import RepositoryError, Revisions
from planharden.reading.repository_excerpts import repository_context
from planharden.review.context import ReviewContext
from planharden.review.decision_records.critic import changes_to_read
from planharden.review.decision_records.load import RelevantRecords
from planharden.review.lead import with_lead_entry
from planharden.review.run_checks import Checked
from planharden.review.tools.use import use_tool
from planharden.text.masking import masked
from planharden.text.strings import shorten

_MOST_LOOK_UPS = 4
_USE_TOOLS = "Use the tools for whatever you need of the repository."


@dataclass
class RoundInput:
    subject: Subject
    context: ReviewContext
    calls: ModelCalls
    # None where the review rests on the plan's text alone.
    repository: Revisions | None
    repo_files: RepoFiles | None
    # Why the repository could not be read, if it could not.
    unread: str
    prefix: Prefix
    words: PlanWords
    signals: dict[Signal, Sighting]
    technologies: frozenset[str]
    earlier: Report
    # What changed since each critic's last valid answer. One that has not seen the plan is not here.
    since: dict[str, Delta]
    # The change is small enough for one combined call.
    brief: bool
    decisions: RelevantRecords
    # What changed since the critic of decisions answered, even where a new record has it read the whole plan again.
    since_records: Delta | None
    _look_ups: dict[str, asyncio.Task[tuple[str, Request]]] = field(default_factory=dict)

    async def use_tool(self, name: str, arguments: dict[str, Any], room: int) -> tuple[str, bool]:
        if name == LOOK_UP.name and self.context.policy.web_search:
            return await self._look_up(str(arguments.get("topic", "")))
        if self.repository is None or self.repo_files is None:
            return "There is no such tool.", True
        return await use_tool(self.repository.head, self.repo_files, name, arguments, room)

    async def _look_up(self, topic: str) -> tuple[str, bool]:
        if not is_general(topic, self.subject):
            return (
                "Refused: the topic repeats the plan. Ask about the general matter, briefly and in other words.",
                True,
            )
        if topic not in self._look_ups:
            if len(self._look_ups) == _MOST_LOOK_UPS:
                return "This review has used up its look-ups.", True
            request = look_up_request(topic, self.context.policy.model)
            self._look_ups[topic] = asyncio.create_task(self.calls.converse("web search", request, str))
        try:
            found, _ = await self._look_ups[topic]
        except ModelError:
            return "The look-up failed.", True
        return as_data(shorten(masked(found), 3000), "web"), False


async def prepare(
    subject: Subject,
    context: ReviewContext,
    calls: ModelCalls,
    checked: Checked,
    earlier: Report,
    decisions: RelevantRecords,
) -> RoundInput:
    if earlier.text_only and not checked.unreadable:
        # What was said without the code does not count as a reading of any version.
        earlier = replace(earlier, ledger=(), text_only=False)
    earlier = with_lead_entry(earlier)
    changes = await asyncio.to_thread(_changes, subject, context, earlier)
    options, is_quiet = context.request.options, subject.wayfinder.quiet
    has_wishes = not context.request.in_loop and (options.critics is not None or bool(options.focus))
    brief = bool(changes) and all(delta.is_small for delta in changes.values()) and not has_wishes
    since, since_records = changes_to_read(changes, decisions, earlier)

    repo_files = None if isinstance(checked.repo_files, str) else checked.repo_files
    repository = None if is_quiet or not repo_files or isinstance(context.repository, str) else context.repository
    unread = str(checked.repo_files) if checked.unreadable and not is_quiet else ""
    excerpts, shown = "", frozenset[str]()
    try:
        if repository and repo_files and brief:
            excerpts, shown = _USE_TOOLS, await _technologies(repository, repo_files)
        elif repository and repo_files:
            reading = repository_context(subject, repository, repo_files)
            excerpts, shown = await asyncio.gather(reading, _technologies(repository, repo_files))
    except RepositoryError as error:
        repository, unread = None, str(error)
    tools = (
        *(REPOSITORY_TOOLS if repository and not context.policy.has_own_tools else ()),
        *([LOOK_UP] if context.policy.web_search else []),
    )
    words, signals = await asyncio.to_thread(
        lambda: (PlanWords(subject), {} if subject.is_wayfinder else find_signals(subject))
    )
    series = render_prompt("series", plans=checked.series) if checked.series else ""
    prefix = critic_prefix(subject, context.setup, excerpts, () if is_quiet else tools, series, checked.facts)
    return RoundInput(
        subject, context, calls, repository, repo_files, unread, prefix, words, signals, shown, earlier, since, brief,
        decisions, since_records,
    )  # fmt: skip


async def _technologies(repository: Revisions, repo_files: RepoFiles) -> frozenset[str]:
    markers = await repository.head.read(await asyncio.to_thread(marker_files, repo_files.head), limits.CONFIG_BYTES)
    return await asyncio.to_thread(technologies, repo_files.head, markers)


def _changes(subject: Subject, context: ReviewContext, earlier: Report) -> dict[str, Delta]:
    options = context.request.options
    named = {name.lstrip("+") for name in options.critics or ()}
    seen = {critic.name: earlier.baseline for critic in context.setup.critics if critic.name not in named}
    seen |= {entry.critic: entry.last_saw for entry in earlier.ledger if entry.last_saw}
    versions = (
        set()
        if options.fresh or earlier.frame != subject.frame
        else set(seen.values()).intersection(earlier.texts) - {subject.digest}
    )
    deltas = {digest: delta_since(earlier.texts[digest], subject) for digest in versions}
    return {critic: deltas[digest] for critic, digest in seen.items() if digest in deltas}
