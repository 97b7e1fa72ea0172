"""The last resort for a text that GitHub would refuse as too long."""

import re

from planharden import limits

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
