"""A plan's front matter. It is read line by line, so that YAML which does not parse still gives what it has."""

import re
from dataclasses import dataclass, field

from planharden.plan.outline.vocabulary import role_of
from planharden.plan.types import Anchor, Span

# For files whose front matter must be closed: the space above it, and its YAML.
FRONT_MATTER = re.compile(r"(\s*)---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"([^\W\d][\w -]{0,40}):(?:\s+(.*)|\s*)")
_ITEM = re.compile(r"(\s*)- (.*)")
_TITLE_KEYS = ("content", "title", "name", "description", "task", "text")


@dataclass
class FrontMatter:
    # The lines that it takes, its `---` lines included.
    length: int = 0
    title: str = ""
    goal: Span | None = None
    steps: list[Anchor] = field(default_factory=list)


def read_front_matter(lines: list[str]) -> FrontMatter:
    filled = [index for index, line in enumerate(lines[:5]) if line.strip()]
    if len(filled) < 2 or lines[filled[0]].strip() != "---" or not _KEY.fullmatch(lines[filled[1]]):
        return FrontMatter()
    end = _end(lines, filled[1])
    front = FrontMatter(end + (lines[end : end + 1] != [] and lines[end].strip() in ("---", "...")))
    keys = [(index, match) for index in range(filled[1], end) if (match := _KEY.fullmatch(lines[index]))]
    for (index, key), stop in zip(keys, [*(index for index, _ in keys[1:]), end], strict=True):
        role, value = role_of(key[1], exact=True), _scalar([key[2] or "", *lines[index + 1 : stop]])
        if key[1] in ("title", "name"):
            front.title = value
        elif value and (role == "goal" or (role == "summary" and not front.goal)):
            front.goal = Span(value, index + 1, stop)
        elif role == "steps":
            front.steps = _steps(lines, index + 1, stop)
    return front


def _end(lines: list[str], first: int) -> int:
    """The closing line; or, where that is missing, the first line that is not YAML."""
    unclosed = None
    for index in range(first, len(lines)):
        line = lines[index]
        if line.rstrip() in ("---", "..."):
            return index
        if line.startswith("#") and not lines[index - 1].strip():
            return index if unclosed is None else unclosed
        if unclosed is None and line.strip() and not (line[0] in " \t-" or _KEY.fullmatch(line)):
            unclosed = index
    return len(lines) if unclosed is None else unclosed


def _scalar(lines: list[str]) -> str:
    text = re.sub(r"^[|>][+-]?(?: |$)", "", " ".join(" ".join(lines).split()))
    if text[:1] == '"':
        return text[1:].removesuffix('"').replace('\\"', '"')
    return text[1:].removesuffix("'").replace("''", "'") if text[:1] == "'" else text


def _steps(lines: list[str], start: int, stop: int) -> list[Anchor]:
    items = [(index, match) for index in range(start, stop) if (match := _ITEM.fullmatch(lines[index]))]
    items = [(index, match) for index, match in items if match[1] == items[0][1][1]]
    steps = []
    for (index, item), end in zip(items, [*(index for index, _ in items[1:]), stop], strict=False):
        fields: dict[str, list[str]] = {"": []}
        current = fields[""]
        for line in (item[2], *lines[index + 1 : end]):
            if key := _KEY.fullmatch(line.strip()):
                current = fields.setdefault(key[1], [])
            current.append(key[2] or "" if key else line)
        values = {name: _scalar(parts) for name, parts in fields.items()}
        title = next((values[name] for name in _TITLE_KEYS if values.get(name)), _scalar([item[2]]))
        status = values.get("status", "")
        aliases = (values["id"],) if values.get("id") else ()
        steps.append(
            Anchor("step", "", title, index + 1, end, 0, status == "cancelled", status == "completed", aliases)
        )
    return steps
