"""From "replace this text" to whole lines, which is all that a suggested change can replace."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

from planharden.findings.finding import Edit
from planharden.plan.subject import Document
from planharden.text.masking import MASK

# Set off by spaces, so that `row[x]` is not a box.
_TICKED = re.compile(r"(?<!\S)\[[xX]\](?!\S)")


def resolve_edit(document: Document, old: str, new: str) -> Edit | None:
    """None unless `old` stands in exactly one place, the edit changes something, and no secret is near."""
    return _resolve(document.lines, old.replace("\r\n", "\n"), new.replace("\r\n", "\n").replace("\r", "\n"))


def trimmed(edit: Edit, keep: int = 1) -> Edit:
    """Without the lines that it leaves as they are, but for `keep` to hang an insertion on."""
    spare = max(0, len(edit.before) - keep)
    tail = min(spare, _in_common(reversed(edit.before), reversed(edit.after)))
    before, after = edit.before[: len(edit.before) - tail], edit.after[: len(edit.after) - tail]
    head = min(spare - tail, _in_common(before, after))
    return replace(edit, start_line=edit.start_line + head, before=before[head:], after=after[head:])


def differing(before: Sequence[str], after: Sequence[str], offset: int = 0) -> tuple[slice, slice]:
    """The lines of each that differ. Unlike `trimmed`, it matches from the top first, and may leave no line."""
    head = _in_common(before, after)
    tail = _in_common(reversed(before[head:]), reversed(after[head:]))
    return slice(offset + head, offset + len(before) - tail), slice(offset + head, offset + len(after) - tail)


def _in_common(one: Iterable[str], other: Iterable[str]) -> int:
    """How many lines they start with alike."""
    return sum(takewhile(bool, map(eq, one, other)))


def fits(edit: Edit, lines: Sequence[str]) -> bool:
    return edit.start_line > 0 and bool(edit.before) and _stands_at(edit.before, lines, edit.start_line - 1)


def shows_secret(edit: Edit) -> bool:
    return any(MASK in line for line in edit.before + edit.after)


def growth(edit: Edit) -> int:
    return len(edit.after) - len(edit.before)


def appended(edit: Edit) -> tuple[str, ...]:
    """The lines that it puts under its own, if that is all it does."""
    return edit.after[len(edit.before) :] if _stands_at(edit.before, edit.after, 0) else ()


def moved(edit: Edit, lines: Sequence[str]) -> Edit | None:
    """The same edit in a later revision, if its lines or its words are still there, unambiguous and not yet edited."""
    starts = [start for start in range(len(lines)) if _stands_at(edit.before, lines, start)]
    if not starts:
        found = by_words(edit, lines)
        return None if found is None or _may_be_taken(edit, lines) else found
    if len(starts) > 1:
        starts = [start for start in starts if start == edit.start_line - 1]
    if not starts:
        return None
    grown = growth(edit)
    if grown > 0 and any(_stands_at(edit.after, lines, s) for s in range(max(0, starts[0] - grown), starts[0] + 1)):
        return None
    return replace(edit, start_line=starts[0] + 1)


def by_words(edit: Edit, lines: Sequence[str]) -> Edit | None:
    """The edit's replacement of `old` by `new`, made in lines that something else has changed."""
    found = _resolve(lines, edit.old, edit.new)
    # Deleting a line that has since gained words would leave them behind as a fragment.
    if found is None or (found.after and not edit.after):
        return None
    if appended(edit) and not appended(found):
        # Likewise the gained words must not end up at the tail of the inserted lines.
        return replace(found, after=found.before + appended(edit)) if len(found.before) == 1 else None
    return found


def apply_edits(lines: Sequence[str], edits: Iterable[Edit]) -> list[str]:
    """The edits must not overlap."""
    result = list(lines)
    for edit in sorted(edits, key=lambda edit: edit.start_line, reverse=True):
        result[edit.start_line - 1 : edit.end_line] = edit.after
    return result


def is_taken(edit: Edit, before: Sequence[str], now: Sequence[str]) -> bool:
    """Whether an edit to `before` has been made in `now`, perhaps among other changes. In doubt it has not."""
    if not fits(edit, before) or list(before) == list(now):
        return False
    if apply_edits(before, [edit]) == list(now):
        return True
    above, below, found = _surroundings(edit, before, now)
    was, wanted = [*above, *edit.before, *below], [*above, *edit.after, *below]
    if _squeezed(was) == _squeezed(wanted):
        return found == wanted
    return (
        _squeezed(found) == _squeezed(wanted) or _has_lines(was, wanted, found) or _has_words(edit, was, wanted, found)
    )


def only_takes(before: Sequence[str], now: Sequence[str], edits: Sequence[Edit]) -> list[Edit] | None:
    """The edits that turn `before` into `now`, whitespace and ticked boxes aside; None if anything else changed."""
    target = _squeezed(now)
    starting: dict[int, list[Edit]] = defaultdict(list)
    for edit in edits:
        if fits(edit, before) and (_is_visible(edit) or is_taken(edit, before, now)):
            starting[edit.start_line - 1].append(edit)
    # For each line, how far into the target the lines above it can reach. Keeping one way there bounds the work.
    reached: dict[int, dict[int, tuple[Edit, ...]]] = defaultdict(dict, {0: {0: ()}})
    for index, line in enumerate(before):
        steps: list[tuple[int, str, tuple[Edit, ...]]] = [(index + 1, _squeezed([line]), ())]
        steps += [(edit.end_line, _squeezed(edit.after), (edit,)) for edit in starting[index]]
        for offset, taken in reached.pop(index, {}).items():
            for stop, text, more in steps:
                if target.startswith(text, offset):
                    ways, way = reached[stop], taken + more
                    ways[offset + len(text)] = min(ways.get(offset + len(text), way), way, key=_doubt)
    result = reached[len(before)].get(len(target))
    return None if result is None else list(result)


def _resolve(lines: Sequence[str], old: str, new: str) -> Edit | None:
    text = "\n".join(lines) + "\n"
    places, put = _places(re.escape(old), text) if old.strip() else [], new
    if not places and old.strip():
        places, put = _places(r"\s+".join(map(re.escape, old.split())), text), new.strip()
    if len(places) != 1:
        return None
    start, end = places[0]
    deletes = not put
    if text[end - 1] == "\n" and (put.endswith("\n") or (deletes and text[start - 1 : start] in ("", "\n"))):
        end, put = end - 1, put.removesuffix("\n")
    line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", min(end, len(text) - 1))
    replaced = text[line_start:start] + put + text[end:line_end]
    before, after = text[line_start:line_end].split("\n"), [] if deletes and not replaced else replaced.split("\n")
    edit = trimmed(Edit(text.count("\n", 0, start) + 1, tuple(before), tuple(after), old, new))
    return None if before == after or shows_secret(edit) else edit


def _places(pattern: str, text: str) -> list[tuple[int, int]]:
    """The first two matches, overlapping ones included: enough to tell one from many."""
    expression = re.compile(pattern)
    first = expression.search(text)
    second = expression.search(text, first.start() + 1) if first else None
    return [match.span() for match in (first, second) if match]


def _stands_at(block: tuple[str, ...], lines: Sequence[str], start: int) -> bool:
    return tuple(lines[start : start + len(block)]) == block


def _squeezed(lines: Iterable[str]) -> str:
    """Whitespace is dropped, not evened out, as Chinese is wrapped where there was no space."""
    return "".join(_TICKED.sub("[]", "\n".join(lines)).split())


def _is_visible(edit: Edit) -> bool:
    return _squeezed(edit.before) != _squeezed(edit.after)


def _doubt(edits: Sequence[Edit]) -> int:
    """Claim few edits, but keep those to whitespace alone, which are candidates only once seen to be taken."""
    return sum(1 if _is_visible(edit) else -1 for edit in edits)


def _tally(lines: Iterable[str]) -> Counter[str]:
    return Counter(filter(None, (_squeezed([line]) for line in lines)))


def _may_be_taken(edit: Edit, lines: Sequence[str]) -> bool:
    """`old` outlives its edit when `new` repeats it, or when it has since been written somewhere else."""
    added = _tally(edit.after) - _tally(edit.before)
    if added and added <= _tally(lines):
        return True
    old, new = _squeezed([edit.old]), _squeezed([edit.new])
    return old != new and old in new and new in _squeezed(lines)


def _surroundings(edit: Edit, before: Sequence[str], now: Sequence[str]) -> tuple[list[str], list[str], list[str]]:
    """Up to the nearest unchanged text: the lines above the edit, those below it, and all that stands there now."""
    blocks = SequenceMatcher(None, before, now).get_matching_blocks()
    kept = [(a + n, b + n) for a, b, size in blocks for n in range(size) if before[a + n].strip()]
    top, now_top = max((pair for pair in kept if pair[0] < edit.start_line - 1), default=(-1, -1))
    end, now_end = min((pair for pair in kept if pair[0] >= edit.end_line), default=(len(before), len(now)))
    above, below = before[top + 1 : edit.start_line - 1], before[edit.end_line : end]
    return list(above), list(below), list(now[now_top + 1 : now_end])


def _has_lines(was: Sequence[str], wanted: Sequence[str], found: Sequence[str]) -> bool:
    old, new, seen = _tally(was), _tally(wanted), _tally(found)
    added, removed = new - old, old - new
    if any(seen[line] < new[line] for line in added) or any(seen[line] > new[line] for line in removed):
        return False
    # A line that is gone may only have been reworded, unless nothing new stands near.
    return bool(added) or (bool(removed) and seen <= old)


def _has_words(edit: Edit, was: Sequence[str], wanted: Sequence[str], found: Sequence[str]) -> bool:
    def count(words: str, lines: Sequence[str]) -> int:
        pattern = r"(?<!\w)" + r"\s+".join(map(re.escape, words.split())) + r"(?!\w)"
        return len(re.findall(pattern, "\n".join(lines), re.ASCII))

    return (
        bool(edit.new.strip())
        and count(edit.new, was) < count(edit.new, wanted) <= count(edit.new, found)
        and count(edit.old, found) <= count(edit.old, wanted)
    )
