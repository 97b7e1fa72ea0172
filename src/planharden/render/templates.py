"""Renders comment templates. Every value is made inert unless a filter here vouches for it."""

import re
from functools import cache

from jinja2 import Environment
from markupsafe import Markup

from planharden.findings.edits.triage import write_up_of
from planharden.render import escape, loop_phrases, phrases
from planharden.render.mermaid import graph_lines
from planharden.resources import templates_in
from planharden.text.masking import masked
from planharden.text.strings import counted, shorten


def render(name: str, **values: object) -> str:
    return _environment().get_template(f"{name}.md.j2").render(values).strip()


def _finalize(value: object) -> Markup:
    return value if isinstance(value, Markup) else Markup(escape.inert(str(value)))


def _link(text: object, url: str) -> Markup:
    if not url:
        return _finalize(text)
    target = re.sub(r"[\s()<>|\\]", lambda match: f"%{ord(match[0]):02X}", url)
    return Markup(f"[{_finalize(text)}]({target})")


@cache
def _environment() -> Environment:
    environment = templates_in("comments", _finalize)
    environment.filters.update(
        cell=lambda text: Markup(escape.inert(str(text), in_table=True)),
        code=lambda text: Markup(escape.code(text)),
        code_cell=lambda text: Markup(escape.code(text, in_table=True)),
        fenced=lambda lines, info: Markup(escape.fenced(lines, info)),
        capitalize_first=lambda text: text[:1].upper() + text[1:],
        masked=masked,
        link=_link,
        counted=counted,
        shorten=shorten,
    )
    environment.globals.update(words=phrases, graph_lines=graph_lines, runs=loop_phrases, write_up_of=write_up_of)
    return environment
