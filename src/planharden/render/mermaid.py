"""A map's tickets as a Mermaid graph."""

from collections.abc import Sequence

from planharden.findings.report import Node
from planharden.render.escape import printable
from planharden.text.strings import counted

_STATES = {"done": "done", "ready": "ready to start", "blocked": "blocked"}
# Each has its own text colour, so that it reads in a dark theme too.
_STYLES = (
    "classDef done fill:#e6e6e6,stroke:#8c8c8c,color:#444",
    "classDef ready fill:#d5f5dc,stroke:#1a7f37,color:#111",
    "classDef blocked fill:#fff3cd,stroke:#9a6700,color:#111",
    "classDef findings stroke:#cf222e,stroke-width:3px",
)


def graph_lines(nodes: Sequence[Node]) -> list[str]:
    ids = {node.name: f"t{index}" for index, node in enumerate(nodes)}
    lines = []
    for node in nodes:
        state = _STATES[node.status] + f", {counted(node.findings, 'finding')}" * bool(node.findings)
        lines.append(f'{ids[node.name]}["{_escaped(node.name)} {_escaped(node.title)}<br>{state}"]:::{node.status}')
    lines += [f"{ids[blocker]} --> {ids[node.name]}" for node in nodes for blocker in node.blockers]
    lines += [f"class {ids[node.name]} findings" for node in nodes if node.findings]
    return ["flowchart LR", *(f"  {line}" for line in (*lines, *_STYLES))]


def _escaped(text: str) -> str:
    """Anything but letters, digits and a little punctuation becomes one of Mermaid's entity codes."""
    return "".join(c if c.isalnum() or c in " ,?-" else f"#{ord(c)};" for c in printable(text))
