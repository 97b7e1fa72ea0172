"""One subject before the panel: what all its calls share."""

import asyncio
from dataclasses import dataclass
from typing import Any

from planharden import limits
from planharden.checks.grounds import Grounds
from planharden.flows.bench import Bench
from planharden.flows.calls import Calls
from planharden.flows.context import repository_context
from planharden.flows.tools import use_tool
from planharden.panel.critic import Signal
from planharden.panel.keywords import PlanWords
from planharden.panel.lookup import LOOK_UP, is_general
from planharden.panel.prompts import Prefix, as_data, critic_prefix, look_up_request
from planharden.panel.signals import Sighting, find_signals
from planharden.panel.stacks import marker_files, technologies
from planharden.panel.tools import REPOSITORY_TOOLS
from planharden.plan.masking import masked
from planharden.plan.subject import Subject
from planharden.ports import ModelError, RepositoryError, Revisions
from planharden.text import shorten

_MOST_LOOK_UPS = 4


@dataclass
class Sitting:
    subject: Subject
    bench: Bench
    calls: Calls
    # None where the review rests on the plan's text alone.
    repository: Revisions | None
    grounds: Grounds | None
    prefix: Prefix
    words: PlanWords
    signals: dict[Signal, Sighting]
    technologies: frozenset[str]
    _look_ups: int = 0

    async def use_tool(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        if name == LOOK_UP["name"] and self.bench.policy.web_search:
            return await self._look_up(str(arguments.get("topic", "")))
        if self.repository is None:
            return "There is no such tool.", True
        return await use_tool(self.repository.head, name, arguments)

    async def _look_up(self, topic: str) -> tuple[str, bool]:
        if not is_general(topic, self.subject):
            return (
                "Refused: the topic repeats the plan. Ask about the general matter, briefly and in other words.",
                True,
            )
        self._look_ups += 1
        if self._look_ups > _MOST_LOOK_UPS:
            return "This review has used up its look-ups.", True
        try:
            found = await self.calls.converse("web search", look_up_request(topic, self.bench.policy.model), str)
        except ModelError:
            return "The look-up failed.", True
        return as_data(shorten(masked(found), 3000), "web"), False


async def convene(subject: Subject, bench: Bench, calls: Calls, grounds: Grounds | None) -> Sitting:
    repository = bench.repository if grounds and not isinstance(bench.repository, str) else None
    context, shown = "", frozenset[str]()
    try:
        if repository and grounds:
            context, shown = await asyncio.gather(
                repository_context(subject, repository, grounds), _technologies(repository, grounds)
            )
    except RepositoryError:
        repository = None
    tools = (*(REPOSITORY_TOOLS if repository else ()), *([LOOK_UP] if bench.policy.web_search else []))
    prefix = critic_prefix(subject, bench.setup, context, tools)
    words, signals = await asyncio.to_thread(lambda: (PlanWords(subject), find_signals(subject)))
    return Sitting(subject, bench, calls, repository, grounds, prefix, words, signals, shown)


async def _technologies(repository: Revisions, grounds: Grounds) -> frozenset[str]:
    markers = await repository.head.read(await asyncio.to_thread(marker_files, grounds.head), limits.CONFIG_BYTES)
    return await asyncio.to_thread(technologies, grounds.head, markers)
