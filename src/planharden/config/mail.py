"""Finds what a mail client has appended to a reply. GitHub posts the mail nearly whole."""

import re
from collections.abc import Collection, Sequence

# GitHub hides every address, so the line that introduces a quotation can be told in any language.
_SENDER = r"(?:\*\*\*@\*\*\*\.\*\*\*|notifications@github\.com|@(?:no)?reply\.github\.com)"
_QUOTED_MAIL = re.compile(
    rf".*{_SENDER}.*[:：>]|\W{{0,2}}\w+\W{{0,3}}[:：].*{_SENDER}.*|Reply to this email directly.*", re.IGNORECASE
)
# A plan may have such a line too.
_LIKELY = re.compile(
    r"--|On .*\d.* wrote:|-{2,} ?(?:Original|Forwarded) message ?-{2,}|(?:Sent from my|Get Outlook for) .{1,40}",
    re.IGNORECASE,
)
_LONGEST_LINE = 500
_SHORT_REPLY = 3


def appended_from(lines: Sequence[str], hidden: Collection[int]) -> int | None:
    """The index of the first line of a quoted mail or a signature, if there is one. `hidden` lines start none."""
    above = 0
    for index, line in enumerate(line.strip() for line in lines):
        if index in hidden or not line or len(line) > _LONGEST_LINE:
            continue
        if _QUOTED_MAIL.fullmatch(line) or (_LIKELY.fullmatch(line) and above <= _SHORT_REPLY):
            return index
        above += 1
    return None
