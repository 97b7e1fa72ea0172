"""The parts of a file that bear on a plan."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from planharden.panel.repository_view.definitions import body_of, defined_by
from planharden.plan.subject import Subject

_CODE_SPAN = re.compile(r"`([^`\n]{1,200})`")
_NAME = re.compile(r"[^\W\d]\w{3,}")
_LINE_CHARACTERS = 400
_HEAD_LINES = 30
_PLACES_PER_NAME = 3
# What the line that heads each run of lines takes.
_MARKER_CHARACTERS = 24


def names_in_code(subject: Subject) -> frozenset[str]:
    """From code spans other than paths, whose words would match every import."""
    paths = {file.path for document in subject.documents for file in document.plan.files}
    blocks = (block for document in subject.documents for block in document.plan.blocks if block.kind != "code")
    spans = (span for block in blocks for span in _CODE_SPAN.findall(block.text))
    return frozenset(name for span in spans if span.partition(":")[0] not in paths for name in _NAME.findall(span))


def excerpt(lines: Sequence[str], room: int, cited: Sequence[int] = (), names: Collection[str] = ()) -> str:
    """Runs of lines under their numbers. The lines themselves carry none, so that a quote can be copied."""
    if sum(len(line) + 1 for line in lines) <= room:
        return "\n".join(["[whole file]", *lines])
    kept: dict[int, str] = {}
    for wanted, most in _wanted(lines, room, cited, names):
        for index in wanted:
            if 0 <= index < len(lines) and index not in kept:
                line = lines[index][:_LINE_CHARACTERS] + (" [line cut]" if lines[index][_LINE_CHARACTERS:] else "")
                cost = len(line) + 1 + _MARKER_CHARACTERS * (index - 1 not in kept and index + 1 not in kept)
                if cost > min(room, most):
                    break
                kept[index] = line
                room, most = room - cost, most - cost
    shown: list[str] = []
    for _, pairs in groupby(enumerate(sorted(kept)), key=lambda pair: pair[1] - pair[0]):
        run = [index for _, index in pairs]
        shown += [f"[lines {run[0] + 1}-{run[-1] + 1}]", *(kept[index] for index in run)]
    return "\n".join(shown)


def _wanted(
    lines: Sequence[str], room: int, cited: Sequence[int], names: Collection[str]
) -> Iterator[tuple[Sequence[int], int]]:
    """Line indexes, the most telling first, with the most room that each group may take."""
    # A cited range is known by its last line only, so most of the window lies before it.
    for line in cited:
        yield [*range(line - 1, line + 2), *range(line - 2, line - 26, -1)], room // 2 // len(cited)
    places = _places(lines, names)
    for index in (index for index in places if defined_by(lines[index]) in names):
        yield range(index, body_of(lines, index).stop), room // 3
    yield range(_HEAD_LINES), room // 4
    for index in places:
        yield [*range(index, index + 12), index - 1, index - 2], room // 4
    yield range(len(lines)), room


def _places(lines: Sequence[str], names: Collection[str]) -> list[int]:
    """Each name's likeliest definition, rare names first; then their other places."""
    found: dict[str, list[int]] = defaultdict(list)
    for index, line in enumerate(lines if names else ()):
        for name in dict.fromkeys(_NAME.findall(line[:_LINE_CHARACTERS])):
            if name in names:
                found[name].append(index)
    ranked = [
        (turn, len(indexes), index)
        for name, indexes in found.items()
        for turn, index in enumerate(sorted(indexes, key=lambda at: defined_by(lines[at]) != name)[:_PLACES_PER_NAME])
    ]
    return [index for _, _, index in sorted(ranked)]
