"""What the Commit suggestion button does to the files of a pull request."""

import itertools
import re

from .records import Refused


def apply_suggestions(pull, comments):
    """The new content of each file. Suggested lines end in LF, whatever the file's other lines end in."""
    if not comments:
        raise Refused("No suggestion was given.")
    by_path = {}
    for comment in comments:
        by_path.setdefault(comment.path, []).append(_replacement(pull, comment))
    return {path: _rewrite(pull.repo.read(path, pull.head), edits) for path, edits in by_path.items()}


def _replacement(pull, comment):
    if comment not in pull.review_comments:
        raise Refused("The comment is not a submitted review comment of this pull request.")
    if len(comment.suggestions) != 1:
        raise Refused(f"The comment has {len(comment.suggestions)} suggestion blocks, not one.")
    if (anchor := comment.anchor) is None:
        raise Refused("Outdated suggestions cannot be applied.")
    rows = anchor.rows(pull.changes()[anchor.path])
    if "LEFT" in (anchor.side, anchor.start_side) or any(row.right is None for row in rows):
        raise Refused("Applying suggestions on deleted lines is not supported.")
    text = comment.suggestion
    # A fence that is never closed can end without a newline.
    text += "\n" if text and not text.endswith("\n") else ""
    if text == "".join(row.text[1:] + "\n" for row in rows):
        raise Refused("The suggestion makes no change to the file.")
    return anchor.start_line or anchor.line, anchor.line, text.encode()


def _rewrite(content, edits):
    edits = sorted(edits)
    if any(later[0] <= earlier[1] for earlier, later in itertools.pairwise(edits)):
        raise Refused("Suggestions in one batch cannot overlap.")
    lines = re.findall(rb"[^\n]*\n|[^\n]+", content)
    for start, end, text in reversed(edits):
        lines[start - 1 : end] = [text if lines[end - 1].endswith(b"\n") else text.removesuffix(b"\n")]
    return b"".join(lines)
