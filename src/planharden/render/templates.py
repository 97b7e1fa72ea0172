"""Renders comment templates. Every value is made inert unless a filter here vouches for it."""

import re
from collections.abc import Sequence
from functools import cache

from jinja2 import Environment
from markupsafe import Markup

from planharden.findings.edits.triage import write_up_of
from planharden.findings.report import Break, Node
from planharden.render import escape, phrases
from planharden.render.escape import printable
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
    environment.globals.update(words=phrases, graph_lines=graph_lines, write_up_of=write_up_of)
    return environment


_STATES = {"done": "done", "ready": "ready to start", "blocked": "blocked"}
# Each has its own text colour, so that it reads in a dark theme too.
_STYLES = (
    "classDef done fill:#e6e6e6,stroke:#8c8c8c,color:#444",
    "classDef ready fill:#d5f5dc,stroke:#1a7f37,color:#111",
    "classDef blocked fill:#fff3cd,stroke:#9a6700,color:#111",
    "classDef findings stroke:#cf222e,stroke-width:3px",
)


def graph_lines(nodes: Sequence[Node], breaks: Sequence[Break] = ()) -> list[str]:
    broken = {each.ticket for each in breaks}
    ids = {node.name: f"t{index}" for index, node in enumerate(nodes)}
    lines = []
    for node in nodes:
        state = "premise broken" if node.name in broken else _STATES[node.status]
        state += f", {counted(node.findings, 'finding')}" if node.findings else ""
        lines.append(f'{ids[node.name]}["{_escaped(node.name)} {_escaped(node.title)}<br>{state}"]:::{node.status}')
    lines += [f"{ids[blocker]} --> {ids[node.name]}" for node in nodes for blocker in node.blockers]
    lines += [f"class {ids[node.name]} findings" for node in nodes if node.findings]
    return ["flowchart LR", *(f"  {line}" for line in (*lines, *_STYLES))]


def _escaped(text: str) -> str:
    """Anything but letters, digits and a little punctuation becomes one of Mermaid's entity codes."""
    return "".join(c if c.isalnum() or c in " ,?-" else f"#{ord(c)};" for c in printable(text))
