"""Rewrites a plan that is written in tags, such as <objective> and <task>, as Markdown with the same lines."""

import re
from collections.abc import Iterator

from planharden.plan.outline.vocabulary import role_of

# The first of these that a plan uses holds its steps.
_STEP_TAGS = ("task", "step", "phase", "feature")
_TITLE_TAGS = ("name", "title")
_OPENING_TAG = re.compile(r"\s*<([a-z][a-z_-]{1,29})((?: [^<>]*)?)>(.*)")
_CLOSING_TAGS = re.compile(r"(?:</[a-z_-]{2,30}>){1,3}$")
_ATTRIBUTE = re.compile(r"""(?<![\w-])(name|title|type)=["']([^"']*)""")
_HEADING = re.compile(r"#{1,3}(?= )")
_ANY_TAG = re.compile(r"</?[a-z][^<>]*>")


def untagged(lines: list[str]) -> tuple[list[str], set[int]]:
    """The lines as Markdown, and the numbers of those that are a task's heading."""
    opened = {tag[1] for line in lines if "<" in line and (tag := _OPENING_TAG.match(line))}
    step_tag = next((tag for tag in _STEP_TAGS if tag in opened and any(f"</{tag}>" in line for line in lines)), "")
    if not step_tag and opened.isdisjoint(("tasks", "objective")):
        return lines, set()
    result: list[str] = []
    headings = set[int]()
    for start, stop in _tasks(lines, step_tag):
        result += [_outside(line, bool(headings)) for line in lines[len(result) : start]]
        task, heading = _task(lines[start:stop])
        headings.add(start + heading + 1)
        result += task
    return result + [_outside(line, bool(headings)) for line in lines[len(result) :]], headings


def _tasks(lines: list[str], name: str) -> Iterator[tuple[int, int]]:
    """The range of each task. One that is not closed ends where the next begins."""
    starts = [index for index, line in enumerate(lines) if (tag := _OPENING_TAG.match(line)) and tag[1] == name]
    closing = (f"</{name}>", f"</{name}s>")
    for start, limit in zip(starts, [*starts[1:], len(lines)], strict=False):
        yield start, next((n + 1 for n in range(start, limit) if lines[n].rstrip().endswith(closing)), limit)


def _outside(line: str, after_a_task: bool) -> str:
    """A tag with a role becomes a heading or a label. After a task any tag is a heading, so that the task ends."""
    bare = _CLOSING_TAGS.sub("", line.rstrip())
    tag = _OPENING_TAG.fullmatch(bare)
    if not tag:
        return bare
    name = re.sub("[_-]", " ", tag[1])
    if tag[3]:
        return f"{name}: {tag[3]}" if role_of(name) else bare
    return f"## {name}" if role_of(name) or after_a_task else bare


def _task(lines: list[str]) -> tuple[list[str], int]:
    """Its tags become labels, and its name a heading, whose index is returned too."""
    bare = [_CLOSING_TAGS.sub("", line.rstrip()) for line in lines]
    tags = [_OPENING_TAG.fullmatch(line) for line in bare]
    result, margin = [""], None
    for line, tag in zip(bare[1:], tags[1:], strict=True):
        if tag:
            result.append(f"{tag[1]}: {tag[3]}")
            margin = None
            continue
        # Text that is indented below its tag is not code, and a heading in it does not end the task.
        indent = len(line) - len(line.lstrip())
        margin = indent if margin is None and line else margin
        text = line[min(indent, margin or 0) :]
        result.append(_HEADING.sub("####", text, count=1) if _HEADING.match(text) else text)
    heading, title = _title(bare, tags)
    result[heading] = f"### {title}"
    return result, heading


def _title(lines: list[str], tags: list[re.Match[str] | None]) -> tuple[int, str]:
    """A checkpoint often has no name, and goes by its first words."""
    for index, tag in enumerate(tags[1:], 1):
        if tag and tag[1] in _TITLE_TAGS and tag[3]:
            return index, tag[3]
        if tag and tag[1].startswith("option"):
            # The names from here on are those of a decision's options.
            break
    attributes = dict(_ATTRIBUTE.findall(tags[0][2] if tags[0] else ""))
    words = (" ".join(_ANY_TAG.sub(" ", line).split()) for line in lines)
    first = next(filter(None, words), attributes.get("type", "Task"))
    return 0, attributes.get("name") or attributes.get("title") or first
