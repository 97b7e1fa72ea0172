"""Packs the chosen critics into calls. None is ever left out to make them fit."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from planharden.findings.finding import DECISIONS, LEAD
from planharden.panel.critic import Critic
from planharden.panel.keywords import PlanWords, stems
from planharden.panel.selection import Selection

OWN_CALL = ("security", "codebase", "edge-cases", "scope-creep", "simplicity", DECISIONS)
# What fails first, then how the plan fits its repository and its goal; any other bundle stands between the two.
_FIRST = ("security", "edge-cases", "correctness", "abuse")
_LAST = ("delivery", "codebase", "design", "simplicity", "scope-creep")
_MOST_AFTER_THE_LEAD = 8
_MOST_IN_A_CALL = 5
_SHARED_CALLS = 3


@dataclass(frozen=True)
class Bundle:
    critics: tuple[Critic, ...]
    model: str
    # Checklists for tools that have no critic, by the tool's name.
    skills: tuple[tuple[str, str], ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(critic.name for critic in self.critics)

    @property
    def is_lead(self) -> bool:
        return self.names == (LEAD,)


def own_calls(choices: Sequence[Selection]) -> list[Bundle]:
    by_name = {choice.critic.name: choice for choice in choices}
    return [Bundle((by_name[name].critic,), by_name[name].model) for name in OWN_CALL if name in by_name]


def shared_calls(choices: Sequence[Selection]) -> list[Bundle]:
    themes: dict[tuple[str, str], list[Critic]] = defaultdict(list)
    for choice in choices:
        themes[choice.critic.bundle, choice.model].append(choice.critic)
    bundles = [
        Bundle(tuple(critics[start : start + _MOST_IN_A_CALL]), model)
        for (_, model), critics in sorted(themes.items())
        for start in range(0, len(critics), _MOST_IN_A_CALL)
    ]
    while len(bundles) > _SHARED_CALLS:
        pairs = [(a, b) for a, b in combinations(bundles, 2) if a.model == b.model]
        pair = min(pairs, key=lambda pair: len(pair[0].critics + pair[1].critics), default=None)
        if pair is None or len(pair[0].critics + pair[1].critics) > _MOST_IN_A_CALL:
            break
        bundles = [b for b in bundles if b not in pair] + [Bundle(pair[0].critics + pair[1].critics, pair[0].model)]
    return bundles


def calls_after_lead(choices: Sequence[Selection]) -> list[Bundle]:
    """Two calls of like critics, or more if those would be too full. The critic of decisions keeps its own."""

    def order(choice: Selection) -> tuple[int, str]:
        theme = choice.critic.bundle or choice.critic.name
        return (*_FIRST, "", *_LAST).index(theme if theme in (*_FIRST, *_LAST) else ""), theme

    calls = own_calls([choice for choice in choices if choice.critic.name == DECISIONS])
    others = sorted((choice for choice in choices if choice.critic.name != DECISIONS), key=order)
    most = math.ceil(len(others) / max(2, math.ceil(len(others) / _MOST_AFTER_THE_LEAD)))
    for whole in single_call(others):
        starts = range(0, len(whole.critics), most)
        calls += [replace(whole, critics=whole.critics[start : start + most]) for start in starts]
    return calls


def single_call(choices: Sequence[Selection]) -> list[Bundle]:
    """One call, or one for each model where they differ."""
    models = dict.fromkeys(choice.model for choice in choices)
    return [Bundle(tuple(choice.critic for choice in choices if choice.model == model), model) for model in models]


def with_tool_skills(
    bundles: Sequence[Bundle], skills: Mapping[str, str], words: PlanWords, critics: Sequence[Critic]
) -> list[Bundle]:
    """Each tool that the plan uses and no critic is named for goes to the bundle that shares most words with it."""
    result = list(bundles)
    for tool, text in skills.items():
        if result and text and words.find(tool) and all(critic.name != tool for critic in critics):
            about = set(stems(text))
            nearest = max(result, key=lambda bundle: max(len(about & _topic(critic)) for critic in bundle.critics))
            result[result.index(nearest)] = replace(nearest, skills=(*nearest.skills, (tool, text)))
    return result


def _topic(critic: Critic) -> set[str]:
    return {word for word in stems(" ".join((critic.description, *critic.keywords))) if len(word) > 4}
