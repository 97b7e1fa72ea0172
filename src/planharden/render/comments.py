"""The sticky comment, and replies to commands."""

from planharden import limits
from planharden.findings.casefile import Casefile
from planharden.render import markers
from planharden.render.fitting import fitted
from planharden.render.summary import Summary, summary_text
from planharden.render.templates import render
from planharden.text.masking import masked


def sticky_body(casefile: Casefile, summary: Summary) -> str:
    marker = markers.summary_marker(casefile)
    return f"{marker}\n{summary_text(summary, limits.POSTED_BYTES - len(marker) - 1)}"


def reply_text(name: str, **values: object) -> str:
    return render(f"replies/{name}", **values)


def reply_body(key: str, text: str) -> str:
    return fitted(markers.marker("reply", key), masked(text))
