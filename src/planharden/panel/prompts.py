"""Builds requests. They hold no clock, random value or commit id, so that a stored reply can be found again."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from planharden import resources
from planharden.findings.answer import CriticAnswer, Wire
from planharden.findings.finding import CATEGORIES
from planharden.panel.critic import Critic
from planharden.panel.request import Request
from planharden.plan.subject import Subject
from planharden.text import shorten


def critic_request(subject: Subject, critics: Sequence[Critic], model: str) -> Request:
    return Request(
        model=model,
        system=render_prompt("critic_system", categories=CATEGORIES),
        shared=render_prompt("subject", subject=subject),
        instruction=render_prompt("critic_instruction", critics=critics),
        schema=_schema(CriticAnswer),
    )


def as_data(text: str, label: str) -> str:
    """Wraps text in a tag named after its own hash, which the text therefore cannot contain."""
    tag = f"{label}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    return f"<{tag}>\n{text.rstrip()}\n</{tag}>"


@cache
def _schema(shape: type[Wire]) -> dict[str, Any]:
    return shape.model_json_schema()


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(resources.TEMPLATES / "prompts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(as_data=as_data, shorten=shorten)
    return environment


def render_prompt(name: str, **values: object) -> str:
    return _environment().get_template(f"{name}.md.j2").render(values).strip()
