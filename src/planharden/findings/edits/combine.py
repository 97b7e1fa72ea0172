"""Many findings' edits as one set of disjoint changes, and the text that they lead to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from planharden.errors import UnreadableError
from planharden.findings.edits.locate import appended, apply_edits, by_words, fits, growth, shows_secret, trimmed
from planharden.findings.finding import Edit, Finding
from planharden.plan.subject import Document, Subject, as_one_plan


@dataclass(frozen=True)
class Change:
    path: str
    edit: Edit
    findings: tuple[str, ...]


def gather(subject: Subject, findings: Sequence[Finding]) -> tuple[list[Change], list[Finding]]:
    """The changes, and the findings whose edit could not land. Earlier findings win; one with no edit is in neither."""
    changes: list[Change] = []
    failed: list[Finding] = []
    landed: set[tuple[str, Edit]] = set()
    for finding in findings:
        path, edit, document = finding.path, finding.edit, subject.document(finding.path)
        if edit is None:
            continue
        met = [change for change in _within(changes, path) if _overlap(change.edit, edit)]
        if (path, edit) in landed:
            combined: Edit | None = met[0].edit
        else:
            combined = _landed(document.lines, [change.edit for change in met], edit) if document else None
        if combined is None:
            failed.append(finding)
            continue
        landed.add((path, edit))
        changes = [change for change in changes if change not in met]
        changes.append(Change(path, combined, _ids([*met, Change(path, edit, (finding.id,))])))
    return sorted(changes, key=_place), failed


def revised(subject: Subject, changes: Sequence[Change]) -> Subject:
    """Raises UnreadableError if the changes leave a document that is no longer a plan."""
    documents = [revised_document(document, _edits(changes, document.path)) for document in subject.documents]
    return replace(subject, documents=as_one_plan(documents))


def revised_document(document: Document, edits: Sequence[Edit]) -> Document:
    """Raises UnreadableError if it is no longer a plan."""
    if not edits:
        return document
    lines = apply_edits(document.lines, edits)
    if not any(line.strip() for line in lines):
        raise UnreadableError(f"{document.path} would be empty.")
    # An empty last line exists only by its line end.
    text = "\n".join(lines) + ("\n" if document.text.endswith("\n") or not lines[-1] else "")
    return replace(document, text=text, plan=document.outline_of(text), secrets=())


def compose(subject: Subject, first: Sequence[Change], then: Sequence[Change]) -> list[Change]:
    """Both sets as one, in the lines of the subject. `then` is in the lines that `first` leads to."""
    changes: list[Change] = []
    for document in subject.documents:
        composed = _composed(document, _within(first, document.path), _within(then, document.path))
        changes += _without_undone(document.lines, composed)
    return sorted(changes, key=_place)


def original_lines(changes: Sequence[Change], path: str, start: int, end: int) -> tuple[int, int]:
    """Where lines of the revised text are in the original. A changed line stands for its whole change."""
    edits = _edits(changes, path)
    return _origin(edits, start)[0], _origin(edits, end)[1]


def _place(change: Change) -> tuple[str, int]:
    return change.path, change.edit.start_line


def _within(changes: Iterable[Change], path: str) -> list[Change]:
    return sorted((change for change in changes if change.path == path), key=_place)


def _edits(changes: Iterable[Change], path: str) -> list[Edit]:
    return [change.edit for change in _within(changes, path)]


def _ids(changes: Iterable[Change]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for change in changes for name in change.findings))


def _overlap(one: Edit, other: Edit) -> bool:
    return one.start_line <= other.end_line and other.start_line <= one.end_line


def _spanning(lines: Sequence[str], start: int, end: int, edits: Iterable[Edit]) -> Edit:
    """One edit of the lines from `start` to `end` that does what the edits among them do."""
    before = tuple(lines[start - 1 : end])
    after = apply_edits(before, [replace(edit, start_line=edit.start_line - start + 1) for edit in edits])
    return Edit(start, before, tuple(after))


def _landed(lines: Sequence[str], met: Sequence[Edit], edit: Edit) -> Edit | None:
    """The edit, combined with the earlier ones that it overlaps."""
    if not fits(edit, lines) or edit.before == edit.after or shows_secret(edit):
        return None
    if not met:
        return edit
    whole = _spanning(lines, min(edit.start_line, met[0].start_line), max(edit.end_line, met[-1].end_line), met)
    if added := appended(edit):
        index = _index_below(whole, edit.end_line)
        after = whole.after[:index] + added + whole.after[index:]
    elif found := by_words(edit, whole.after):
        after = tuple(apply_edits(whole.after, [found]))
    else:
        return None
    return None if after == whole.before else replace(whole, after=after)


def _index_below(edit: Edit, line: int) -> int:
    """The place in `after` that is below what became of a line, and below anything already inserted there."""
    following = line - edit.start_line + 1
    for tag, start, stop, new_start, new_stop in SequenceMatcher(None, edit.before, edit.after).get_opcodes():
        if start <= following < stop:
            return min(new_start + following - start, new_stop) if tag == "equal" or following == start else new_stop
    return len(edit.after)


@dataclass
class _Cluster:
    """Changes that meet in the text between two rounds, with the slice of its lines that they cover."""

    start: int
    stop: int
    first: list[Change]
    then: list[Change]


def _clusters(first: Sequence[Change], then: Sequence[Change]) -> list[_Cluster]:
    singles = [_Cluster(change.edit.start_line - 1, change.edit.end_line, [], [change]) for change in then]
    shift = 0
    for change in first:
        start = change.edit.start_line - 1 + shift
        singles.append(_Cluster(start, start + len(change.edit.after), [change], []))
        shift += growth(change.edit)
    clusters: list[_Cluster] = []
    for single in sorted(singles, key=lambda single: (single.start, single.stop)):
        if clusters and single.start < clusters[-1].stop:
            last = clusters.pop()
            single = _Cluster(
                last.start, max(last.stop, single.stop), last.first + single.first, last.then + single.then
            )
        clusters.append(single)
    return clusters


def _composed(document: Document, first: Sequence[Change], then: Sequence[Change]) -> list[Change]:
    between = apply_edits(document.lines, [change.edit for change in first])
    changes: list[Change] = []
    shift = 0
    for cluster in _clusters(first, then):
        members = cluster.first + cluster.then
        start = cluster.start - shift
        shift += sum(growth(change.edit) for change in cluster.first)
        after = _spanning(between, cluster.start + 1, cluster.stop, [change.edit for change in cluster.then]).after
        edit = Edit(start + 1, tuple(document.lines[start : cluster.stop - shift]), after)
        if len(members) == 1:
            edit = replace(edit, old=members[0].edit.old, new=members[0].edit.new)
        changes.append(Change(document.path, trimmed(edit), _ids(members)))
    return changes


def _without_undone(lines: Sequence[str], changes: Sequence[Change]) -> list[Change]:
    """A line that is deleted and later put back is two changes side by side, which cancel only together."""
    kept: list[Change] = []
    for change in changes:
        kept.append(change)
        grown = 0
        for index in reversed(range(len(kept))):
            grown += growth(kept[index].edit)
            if grown == 0 and _changes_nothing(lines, [change.edit for change in kept[index:]]):
                del kept[index:]
                break
    return kept


def _changes_nothing(lines: Sequence[str], edits: Sequence[Edit]) -> bool:
    whole = _spanning(lines, edits[0].start_line, edits[-1].end_line, edits)
    return whole.before == whole.after


def _origin(edits: Sequence[Edit], line: int) -> tuple[int, int]:
    for edit in edits:
        if line < edit.start_line:
            break
        if line < edit.start_line + len(edit.after):
            return edit.start_line, edit.end_line
        line -= growth(edit)
    return line, line
