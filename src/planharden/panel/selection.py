"""Which critics a plan gets, on which model, and why."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Annotated

from planharden.config.options import MOST_TOPICS, Options
from planharden.findings.from_critics.merge import alike
from planharden.findings.from_critics.schema import Objects, Text, Wire
from planharden.panel.critic import Critic, Signal, topic_critic
from planharden.panel.keywords import PlanWords, wakes
from planharden.panel.own_critics import Policy, Setup
from planharden.panel.signals import Sighting
from planharden.plan.quotes import fold
from planharden.plan.subject import Subject
from planharden.plan.wayfinder import NOT_ASKED
from planharden.text.strings import shorten

LEFT_OUT = "left out by the command"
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
class Seat:
    critic: Critic
    # None until the judge has spoken.
    chosen: bool | None
    reason: str
    model: str = ""


class Pick(Wire):
    critic: Text = ""
    quote: Text = ""
    worry: Text = ""


class Cover(Wire):
    critic: Text = ""
    by: Text = ""


class Judgement(Wire):
    picks: Annotated[list[Pick], Objects]
    covered: Annotated[list[Cover], Objects] = []


def seat_critics(
    subject: Subject, setup: Setup, words: PlanWords, technologies: Collection[str], signals: Mapping[Signal, Sighting]
) -> list[Seat]:
    suffixes = {PurePosixPath(file.path).suffix for document in subject.documents for file in document.plan.files}
    shown = {*technologies, *(name for name, endings in _EXTENSIONS.items() if suffixes & set(endings.split()))}

    kinds = {subject.kind, *(["resolution"] if subject.setting.has_resolution else [])}

    def seat(critic: Critic) -> Seat:
        switch = setup.config.critics.get(critic.name)
        if switch is False:
            return Seat(critic, False, "switched off in the configuration")
        if kinds.isdisjoint(critic.subjects or _ORDINARY):
            return Seat(critic, False, "not for this kind of subject")
        if subject.setting.quiet and critic.bundle != "wayfinder":
            return Seat(critic, False, NOT_ASKED)
        if critic.activation == "records":
            return Seat(critic, True, "")
        if switch or critic.activation == "always":
            return Seat(critic, True, "always on")
        if critic.always_when and critic.always_when in signals:
            return Seat(
                critic, True, f"the plan {_SIGNAL_NAMES[critic.always_when]} on line {signals[critic.always_when].line}"
            )
        if critic.activation == "judged":
            return Seat(critic, None, "")
        woken_by = wakes(critic, words, shown)
        return Seat(critic, bool(woken_by), woken_by or "none of its keywords applies")

    return [seat(critic) for critic in setup.critics]


def adjusted(seats: Sequence[Seat], options: Options) -> tuple[list[Seat], list[str]]:
    """The panel as a command changes it, and notes on what could not be done."""
    names = options.critics or ()
    known = {seat.critic.name for seat in seats}
    removed = {name[1:] for name in names if name[0] == "-"}
    added = [name.removeprefix("+") for name in names if name[0] != "-" and name.removeprefix("+") not in removed]
    only_these = options.critics == () or any(name[0] not in "+-" for name in names)

    def adjust(seat: Seat) -> Seat:
        if seat.critic.name in added:
            return replace(seat, chosen=True, reason="named in the command")
        left_out = (only_these or seat.critic.name in removed) and seat.chosen is not False
        return replace(seat, chosen=False, reason=LEFT_OUT) if left_out else seat

    topics = {
        critic.name: critic for critic in map(topic_critic, [*(n for n in added if n not in known), *options.focus])
    }
    added += [name for name in topics if name in known]
    own = [critic for name, critic in topics.items() if name not in known]
    notes = [f"There is no critic `{name}` to remove." for name in sorted(removed - known)]
    notes += [f"Only the first {MOST_TOPICS} topics were examined."] * (len(own) > MOST_TOPICS)
    return [*map(adjust, seats), *(Seat(c, True, "a topic named in the command") for c in own[:MOST_TOPICS])], notes


def with_models(seats: Sequence[Seat], wanted: str, policy: Policy) -> tuple[list[Seat], list[str]]:
    """A command's model outranks a critic's own, but nobody can move the security critic to a weaker one."""
    asked = dict.fromkeys([wanted, *(seat.critic.model for seat in seats if seat.chosen is not False)])
    refused = [model for model in asked if model and not policy.allows(model)]

    def with_model(seat: Seat) -> Seat:
        stays = seat.critic.name == "security" and bool(wanted)
        choices = ("" if stays else wanted, seat.critic.model, policy.model)
        model = next(model for model in choices if model and policy.allows(model))
        return replace(seat, model=model, reason=seat.reason + "; `model:` does not move it" * stays)

    return list(map(with_model, seats)), [
        f"The operator does not allow `{model}`, so it was not used." for model in refused
    ]


def judged(seats: Sequence[Seat], judgement: Judgement | None, subject: Subject) -> list[Seat]:
    """A pick counts only with a passage that is in the plan, and only the first for one worry."""
    if judgement is None:
        return [replace(s, chosen=True, reason="the judge failed, so it ran") if s.chosen is None else s for s in seats]
    open_ = {seat.critic.name for seat in seats if seat.chosen is None}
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
    sitting = {seat.critic.name for seat in seats if seat.chosen} | set(worries)
    for cover in judgement.covered:
        if cover.by.strip().lower() in sitting:
            decided.setdefault(cover.critic.strip().lower(), (False, f"covered by {cover.by.strip().lower()}"))

    def decide(seat: Seat) -> Seat:
        chosen, reason = decided.get(seat.critic.name, (False, "no passage needs it"))
        return replace(seat, chosen=chosen, reason=reason) if seat.chosen is None else seat

    return list(map(decide, seats))
