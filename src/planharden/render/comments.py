"""The sticky comment, and replies to commands."""

import re

from planharden import limits
from planharden.render import markers
from planharden.render.summary import Summary, summary_text
from planharden.render.templates import render
from planharden.state.thread import ThreadState
from planharden.text.masking import masked


def sticky_body(state: ThreadState, summary: Summary) -> str:
    marker = markers.summary_marker(state)
    return f"{marker}\n{summary_text(summary, limits.POSTED_BYTES - len(marker) - 1)}"


def reply_text(name: str, **values: object) -> str:
    return render(f"replies/{name}", **values)


def reply_body(key: str, text: str, state: ThreadState | None = None) -> str:
    return fitted(markers.reply_marker(key, state.reports if state else ()), masked(text))


# At the top, where a fold that was left open cannot hide it.
_NOTE = "_The end of this comment is left out for lack of space._"
_FENCE = re.compile(r"`{3,}")


def fitted(marker: str, text: str) -> str:
    """Cut between lines and never inside a fence, since half a suggestion would damage the plan."""
    whole = f"{marker}\n{text}"
    if len(whole.encode()) <= limits.POSTED_BYTES:
        return whole
    lines = [marker, _NOTE, "", *text.split("\n")]
    size, end, fence = 0, 2, ""
    for number, line in enumerate(lines, 1):
        size += len(line.encode()) + 1
        if size > limits.POSTED_BYTES:
            break
        if (found := _FENCE.match(line)) and (not fence or line == fence):
            fence = "" if fence else found[0]
        end = end if fence else number
    return "\n".join(lines[:end])
