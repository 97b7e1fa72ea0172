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
    r"--|On .*(?:\d{4}|\d:\d\d).* wrote:"
    r"|-{2,} ?(?:Original|Forwarded) message ?-{2,}|(?:Sent from my|Get Outlook for) .{1,40}",
    re.IGNORECASE,
)
_LONGEST_LINE = 500
_SHORT_REPLY = 3


def without_mail(lines: Sequence[str], hidden: Collection[int]) -> list[str] | None:
    """The sender's own lines, at their places; or None if no line but a `hidden` one shows it to be a mail."""
    own, above, is_mail = list(lines), 0, False
    for index, line in enumerate(line.strip() for line in lines):
        if index in hidden or not own[index].strip() or len(line) > _LONGEST_LINE:
            continue
        if not (_QUOTED_MAIL.fullmatch(line) or (_LIKELY.fullmatch(line) and above <= _SHORT_REPLY)):
            above += 1
            continue
        quote = next((n for n in range(index + 1, min(index + 4, len(lines))) if lines[n].startswith(">")), None)
        if quote is None:
            return own[:index]
        # A mail that is quoted with marks has an end, and the sender may go on below it.
        own[index:quote], is_mail = [""] * (quote - index), True
    return own if is_mail else None
