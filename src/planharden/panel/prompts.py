"""Builds requests. They hold no clock, random value or commit id, so that a stored reply can be found again."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

from jinja2 import Environment

from planharden.findings.across_pushes.changes import Delta
from planharden.findings.finding import CATEGORIES, LEAD, Finding
from planharden.findings.from_critics.editor import Confirmation, EditorAnswer, EditorAnswerOnRulings
from planharden.findings.from_critics.schema import Claim, CriticAnswer, ModelAnswer
from planharden.findings.settling.rulings import TeamRuling
from planharden.findings.settling.talk import Response
from planharden.model.toolbox import Allowance
from planharden.panel.bundles import Bundle
from planharden.panel.own_critics import Setup
from planharden.panel.selection import Judgement, Selection
from planharden.panel.signals import Sighting
from planharden.panel.tools import AFTER_THE_LEAD, FOR_THE_LEAD, REPOSITORY_TOOLS, WITHOUT_A_LEAD
from planharden.plan.subject import Subject
from planharden.ports.model import Request, Tool
from planharden.resources import templates_in
from planharden.text.strings import counted, shorten

_SHOWN_WHOLE = 80


@dataclass(frozen=True)
class Prefix:
    """What every critic call of a round starts with. Any difference in it, or in the schema, misses the cache."""

    system: str
    shared: str
    tools: tuple[Tool, ...]
    # From the free checks. They go into the lead's instruction, and so are no part of what is cached.
    facts: tuple[str, ...] = ()


def critic_prefix(
    subject: Subject, setup: Setup, context: str, tools: tuple[Tool, ...], series: str = "", facts: tuple[str, ...] = ()
) -> Prefix:
    system = render_prompt("critic_system", categories=CATEGORIES, language=setup.config.language)
    shared = render_prompt(
        "critic_material", subject=subject, context=context, house_rules=setup.house_rules, series=series
    )
    return Prefix(system, shared, tools, facts)


@dataclass(frozen=True)
class Handover:
    """What the lead leaves the critics."""

    # Its last request, which holds all that it read.
    conversation: Request
    claims: Mapping[str, Claim]

    def is_for(self, bundle: Bundle) -> bool:
        """Whether that call gets the reading. One model's turns cannot be replayed to another."""
        return bundle.model == self.conversation.model


def allowance_of(bundle: Bundle, handover: Handover | None) -> Allowance:
    return (
        FOR_THE_LEAD if bundle.is_lead else AFTER_THE_LEAD if handover and handover.is_for(bundle) else WITHOUT_A_LEAD
    )


def critic_request(
    prefix: Prefix,
    bundle: Bundle,
    handover: Handover | None = None,
    gap: tuple[Sighting, str] | None = None,
    since: Mapping[str, Delta] | None = None,
    brief: bool = False,
) -> Request:
    """A `brief` call gives a built-in critic that has seen the plan only its description."""
    changes = {name: since[name].diff for name in bundle.names if since and name in since}
    allowance = allowance_of(bundle, handover) if prefix.tools else None
    instruction = render_prompt(
        "critic_instruction",
        bundle=bundle,
        handover=handover,
        gap=gap,
        changes=changes,
        brief=brief,
        allowance=allowance,
        facts=prefix.facts if bundle.is_lead else (),
    )
    found = (render_prompt("handover", claims=handover.claims),) if handover else ()
    if handover and handover.is_for(bundle):
        return handover.conversation.continued(*found, instruction=instruction)
    return Request(
        model=bundle.model,
        system=prefix.system,
        shared=prefix.shared,
        instruction="\n\n".join([*found, instruction]),
        schema=_schema(CriticAnswer),
        tools=prefix.tools,
        cache=bundle.is_lead or not brief,
    )


def place_again_request(conversation: Request, unplaced: Sequence[tuple[Claim, str]]) -> Request:
    return conversation.continued(instruction=render_prompt("place_again", unplaced=unplaced))


def judge_request(subject: Subject, choices: Sequence[Selection], model: str) -> Request:
    return Request(
        model=model,
        system=render_prompt("judge_system"),
        shared=render_prompt("subject", subject=subject),
        instruction=render_prompt("judge_instruction", choices=[c for c in choices if c.critic.name != LEAD]),
        schema=_schema(Judgement),
        effort="low",
    )


def editor_request(
    subject: Subject,
    setup: Setup,
    findings: Mapping[str, Finding],
    earlier: Sequence[Finding],
    changes: str,
    brief: bool,
    model: str,
    rulings: Mapping[str, TeamRuling] | None = None,
) -> Request:
    return Request(
        model=model,
        system=render_prompt("editor_system", language=setup.config.language),
        shared=_passages(subject, [*findings.values(), *earlier])
        if brief and not subject.is_wayfinder
        else render_prompt("subject", subject=subject),
        instruction=render_prompt(
            "editor_instruction",
            findings=findings,
            earlier=earlier,
            changes=changes,
            digest=subject.digest,
            rulings=rulings,
        ),
        schema=_schema(EditorAnswerOnRulings if rulings else EditorAnswer),
    )


def _passages(subject: Subject, findings: Sequence[Finding]) -> str:
    """After a small change the critics have just read the whole plan, and the editor gets the parts at issue."""
    parts = []
    for document in subject.documents:
        anchors = (document.anchor_at(f.start_line) for f in findings if f.path == document.path and not f.is_settled)
        spans = filter(None, (document.plan.goal, *document.plan.exclusions, *document.plan.success, *anchors))
        numbers = {number for span in spans for number in range(span.start_line, span.end_line + 1)}
        shown = (
            line if n in numbers or len(document.lines) <= _SHOWN_WHOLE else None
            for n, line in enumerate(document.lines, 1)
        )
        parts.append(
            "\n".join(
                "[…]" if left_out else "\n".join(map(str, lines))
                for left_out, lines in groupby(shown, lambda line: line is None)
            )
        )
    return "# The parts of the plan at issue\n\n" + "\n\n".join(as_data(part, "plan") for part in parts)


def confirmation_request(finding: Finding, material: Mapping[str, str], model: str) -> Request:
    return Request(
        model=model,
        system=render_prompt("confirmation_system"),
        shared="\n\n".join(as_data(f"{name}\n\n{text}", "place") for name, text in material.items()),
        instruction=as_data(f"{finding.title}\nAbout: {finding.quote}\n{finding.explanation}", "finding"),
        schema=_schema(Confirmation),
        effort="low",
    )


@dataclass(frozen=True)
class Conversation:
    """What a person has said about a review."""

    findings: Sequence[Finding]
    # The ids of those that the thread or the words point to.
    meant: Sequence[str]
    # Who said what. The last is to be answered.
    remarks: Sequence[tuple[str, str]]
    is_asked: bool


def answer_request(
    subjects: Sequence[Subject], conversation: Conversation, tools: tuple[Tool, ...], language: str, model: str
) -> Request:
    return Request(
        model=model,
        system=render_prompt("answer_system", language=language),
        shared="\n\n".join(render_prompt("subject", subject=subject) for subject in subjects) or "# No plan is shown",
        instruction=render_prompt("answer_instruction", conversation=conversation, has_tools=bool(tools)),
        schema=_schema(Response),
        tools=tools,
    )


def look_up_request(topic: str, model: str) -> Request:
    """It holds the topic and nothing of the plan."""
    return Request(
        model=model,
        system=render_prompt("look_up_system"),
        shared=as_data(topic, "topic"),
        instruction="Look this topic up.",
        schema=None,
        effort="low",
        web_search=True,
    )


def trial_request(model: str, as_judge: bool) -> Request:
    """For `doctor`: a review's schema and tools, which a service may refuse, with next to no text."""
    return Request(
        model=model,
        system="This is a test of the connection.",
        shared="There is no plan.",
        instruction="Use no tool, and leave every list in your answer empty.",
        schema=_schema(Judgement if as_judge else CriticAnswer),
        effort="low",
        tools=() if as_judge else REPOSITORY_TOOLS,
    )


def as_data(text: str, label: str) -> str:
    """Wraps text in a tag named after its own hash, which the text therefore cannot contain."""
    tag = f"{label}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    return f"<{tag}>\n{text.rstrip()}\n</{tag}>"


@cache
def _schema(shape: type[ModelAnswer]) -> dict[str, Any]:
    return shape.model_json_schema()


@cache
def _environment() -> Environment:
    environment = templates_in("prompts")
    environment.filters.update(as_data=as_data, shorten=shorten, counted=counted)
    return environment


def render_prompt(name: str, **values: object) -> str:
    return _environment().get_template(f"{name}.md.j2").render(values).strip()
