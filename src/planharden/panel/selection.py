"""Which critics a plan gets, on which model, and why."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Annotated

from planharden.config.options import MOST_TOPICS, Options
from planharden.findings.finding import LEAD
from planharden.findings.from_critics.schema import ModelAnswer, Objects, Text
from planharden.findings.report import Exclusion
from planharden.findings.same_problem import alike
from planharden.panel.critic import Critic, Signal, topic_critic
from planharden.panel.keywords import PlanWords, wakes
from planharden.panel.own_critics import Policy, Setup
from planharden.panel.signals import Sighting
from planharden.plan.quotes import fold
from planharden.plan.subject import Subject
from planharden.text.strings import shorten

_ORDINARY = ("plan", "issue", "pasted")
_SIGNAL_NAMES: dict[Signal, str] = {"writes-data": "writes data", "stores-field": "stores a field"}
_EXTENSIONS = {
    "python": ".py",
    "node": ".js .mjs .cjs .ts .mts .jsx .tsx",
    "typescript": ".ts .tsx .mts",
    "react": ".jsx .tsx",
    "jvm": ".java .kt .scala",
    "go": ".go",
    "rust": ".rs",
    "terraform": ".tf",
}


@dataclass(frozen=True)
class Selection:
    critic: Critic
    # None until the judge has spoken.
    chosen: bool | None
    reason: str
    model: str = ""
    code: Exclusion = ""


class Pick(ModelAnswer):
    critic: Text = ""
    quote: Text = ""
    worry: Text = ""


class Cover(ModelAnswer):
    critic: Text = ""
    by: Text = ""


class Judgement(ModelAnswer):
    picks: Annotated[list[Pick], Objects]
    covered: Annotated[list[Cover], Objects] = []


def select_critics(
    subject: Subject, setup: Setup, words: PlanWords, technologies: Collection[str], signals: Mapping[Signal, Sighting]
) -> list[Selection]:
    suffixes = {PurePosixPath(file.path).suffix for document in subject.documents for file in document.plan.files}
    shown = {*technologies, *(name for name, endings in _EXTENSIONS.items() if suffixes & set(endings.split()))}

    kinds = {subject.kind, *(["resolution"] if subject.wayfinder.has_resolution else [])}
    kinds |= {"design"} if subject.is_design else set()

    def choice(critic: Critic) -> Selection:
        switch = setup.config.critics.get(critic.name)
        if switch is False:
            return Selection(critic, False, "switched off in the configuration", code="switched-off")
        if kinds.isdisjoint(critic.subjects or _ORDINARY):
            return Selection(critic, False, "not for this kind of subject", code="other-subject")
        if critic.name == LEAD and setup.config.panel == "single":
            return Selection(critic, False, "`panel: single` has no lead", code="switched-off")
        if subject.wayfinder.quiet and critic.bundle != "wayfinder":
            return Selection(critic, False, "not for a typed ticket, unless asked", code="not-asked")
        if critic.activation == "records":
            return Selection(critic, True, "")
        if switch or critic.activation == "always":
            return Selection(critic, True, "always on")
        if critic.always_when and critic.always_when in signals:
            return Selection(
                critic, True, f"the plan {_SIGNAL_NAMES[critic.always_when]} on line {signals[critic.always_when].line}"
            )
        if critic.activation == "judged":
            return Selection(critic, None, "")
        woken_by = wakes(critic, words, shown)
        return Selection(critic, bool(woken_by), woken_by or "none of its keywords applies")

    return [choice(critic) for critic in setup.critics]


def adjusted(choices: Sequence[Selection], options: Options) -> tuple[list[Selection], list[str]]:
    """The panel as a command changes it, and notes on what could not be done."""
    names = options.critics or ()
    known = {choice.critic.name for choice in choices}
    removed = {name[1:] for name in names if name[0] == "-"}
    added = [name.removeprefix("+") for name in names if name[0] != "-" and name.removeprefix("+") not in removed]
    only_these = options.critics == () or any(name[0] not in "+-" for name in names)

    def adjust(choice: Selection) -> Selection:
        if choice.critic.name in added:
            return replace(choice, chosen=True, reason="named in the command", code="")
        left_out = (only_these or choice.critic.name in removed) and choice.chosen is not False
        return replace(choice, chosen=False, reason="left out by the command", code="left-out") if left_out else choice

    topics = {
        critic.name: critic for critic in map(topic_critic, [*(n for n in added if n not in known), *options.focus])
    }
    added += [name for name in topics if name in known]
    own = [critic for name, critic in topics.items() if name not in known]
    notes = [f"There is no critic `{name}` to remove." for name in sorted(removed - known)]
    if len(own) > MOST_TOPICS:
        notes.append(f"Only the first {MOST_TOPICS} topics were examined.")
    return [
        *map(adjust, choices),
        *(Selection(c, True, "a topic named in the command") for c in own[:MOST_TOPICS]),
    ], notes


def with_models(choices: Sequence[Selection], wanted: str, policy: Policy) -> tuple[list[Selection], list[str]]:
    """A command's model outranks a critic's own, but nobody can move the security critic to a weaker one."""
    asked = dict.fromkeys([wanted, *(choice.critic.model for choice in choices if choice.chosen is not False)])
    refused = [model for model in asked if model and not policy.allows(model)]

    def with_model(choice: Selection) -> Selection:
        stays = choice.critic.name == "security" and bool(wanted)
        models = ("" if stays else wanted, choice.critic.model, policy.model)
        model = next(model for model in models if model and policy.allows(model))
        reason = f"{choice.reason}; `model:` does not move it" if stays else choice.reason
        return replace(choice, model=model, reason=reason)

    return list(map(with_model, choices)), [
        f"The operator does not allow `{model}`, so it was not used." for model in refused
    ]


def judged(choices: Sequence[Selection], judgement: Judgement | None, subject: Subject) -> list[Selection]:
    """A pick counts only with a passage that is in the plan, and only the first for one worry."""
    if judgement is None:
        return [
            replace(s, chosen=True, reason="the judge failed, so it ran") if s.chosen is None else s for s in choices
        ]
    open_ = {choice.critic.name for choice in choices if choice.chosen is None}
    worries: dict[str, str] = {}
    decided: dict[str, tuple[bool, str]] = {}
    for pick in judgement.picks:
        name = pick.critic.strip().lower()
        lines = [place for document in subject.documents for place in document.find(pick.quote)]
        if name in open_ and name not in worries and lines:
            same = [
                n
                for n, worry in worries.items()
                if worry and (fold(worry) == fold(pick.worry) or alike(worry, pick.worry))
            ]
            decided[name] = (
                not same,
                f"covered by {same[0]}" if same else f'"{shorten(pick.quote, 80)}" on line {lines[0][0]}',
            )
            worries |= {} if same else {name: pick.worry}
    running = {choice.critic.name for choice in choices if choice.chosen} | set(worries)
    for cover in judgement.covered:
        if cover.by.strip().lower() in running:
            decided.setdefault(cover.critic.strip().lower(), (False, f"covered by {cover.by.strip().lower()}"))

    def decide(choice: Selection) -> Selection:
        chosen, reason = decided.get(choice.critic.name, (False, "no passage needs it"))
        return replace(choice, chosen=chosen, reason=reason) if choice.chosen is None else choice

    return list(map(decide, choices))
