"""Rewrites what plans use beside Markdown as Markdown, line for line."""

import re

from planharden.plan.outline.vocabulary import role_of

_BARE_CHECKBOX = re.compile(r"\[[ xX]\] \S")
_OPENING_TAG = re.compile(r"\s*<([a-z_]{2,30})(?: [^<>]*)?>(.*)")
_CLOSING_TAG = re.compile(r"</[a-z_]{2,30}>$")


def as_markdown(lines: list[str]) -> list[str]:
    lines = [f"- {line}" if _BARE_CHECKBOX.match(line) else line for line in lines]
    return _untagged(lines) if "<tasks>" in lines else lines


def _untagged(lines: list[str]) -> list[str]:
    """<objective> and <tasks> become headings, as does each task's <name>. Its other tags become labels."""
    result, in_task = [], False
    for line in lines:
        bare = _CLOSING_TAG.sub("", line.rstrip())
        tag = _OPENING_TAG.fullmatch(bare)
        if line.strip() == "</task>" or (tag and tag[1] == "task"):
            in_task, bare = bool(tag), ""
        elif tag and in_task:
            bare = f"### {tag[2]}" if tag[1] == "name" else f"{tag[1]}: {tag[2]}"
        elif tag and not tag[2] and role_of(name := tag[1].replace("_", " ")):
            bare = f"## {name}"
        result.append(bare)
    return result
