"""Whether an edit may be suggested as it is, or is for a person to decide."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from planharden.errors import UnreadableError
from planharden.findings.edits.combine import revised_document
from planharden.findings.edits.locate import differing
from planharden.findings.edits.new_dependency import new_dependency
from planharden.findings.edits.new_markup import added_markup
from planharden.findings.finding import Edit
from planharden.findings.vocabulary import pattern
from planharden.plan.anchors import resolve
from planharden.plan.formats.fences import without_code
from planharden.plan.formats.visible_text import COMMENT, visible_lines
from planharden.plan.outline.vocabulary import normal, without_markup
from planharden.plan.subject import Document, Subject
from planharden.plan.types import Anchor, Span
from planharden.text.strings import shorten

MOST_LINES = 40
_LONGEST_QUOTE = 300
# The share of its words that a step must keep to be the same step.
_KEPT = 0.6
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\s\u2e80-\ud7ff]+")
_FENCE = re.compile(r"[ \t>]*(?:[-*+] |\d+[.)] )?(`{3,}|~{3,})([^`]*)")
_CODE_SPAN = re.compile(r"(?<![`\\])(`{1,16})(?!`)[^\n]*?(?<!`)\1(?!`)")
_QUOTED = re.compile(r"\"[^\"\n]{0,200}\"|“[^”\n]{0,200}”|「[^」\n]{0,200}」")
_QUESTION = re.compile(r"(?<=[\w)§])\?(?=[*_)]*(?:\s|$))|？")
_HTML_SOURCE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(head|style|script|template)\b.*?(?:</\1\s*>|\Z)|<[a-z/!?](?:\"[^\"]*\"|'[^']*'|[^>])*>?",
    re.DOTALL | re.IGNORECASE,
)
_MARKUP = {
    "a comment": COMMENT,
    "an image": re.compile(r"!\[[^\[\]]*\](?:\([^)]*|\[[^\]]*)?"),
    "a link": re.compile(
        r"\]\([^)]*|^[ >]*\[[^\]\n]+\]:.*|(?:\b(?:https?|ftp)://|\bmailto:|\bwww\.)\S*[\w/]", re.I | re.M
    ),
    "an HTML tag": re.compile(r"<[a-zA-Z/!?][^<>]*>|^[ >]*<[a-zA-Z/!?]\S*", re.MULTILINE),
}
# Unicode files these under letters, marks and symbols, but they show nothing. An emoji's selector is let through.
_BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180d\u2800\u3164\uffa0\ufe00-\ufe0e\U000e0100-\U000e01ef]"
    "|(?<![\u2100-\u2bff\U0001f000-\U0001faff])\ufe0f(?!\u20e3)"
)


@dataclass(frozen=True)
class _Change:
    old: Document
    new: Document
    # The lines that differ, as slices of each document's lines.
    removed: slice
    added: slice


def concern(edit: Edit, document: Document, protected: Collection[str], known: Collection[str] = ()) -> str:
    """Empty if the edit is safe; else what completes "This is your decision because ..."."""
    # Without even the line that an insertion hangs on, which may belong to the next section.
    removed, added = differing(edit.before, edit.after, edit.start_line - 1)
    if max(removed.stop - removed.start, added.stop - added.start) > MOST_LINES:
        return f"the edit touches more than {MOST_LINES} lines"
    try:
        change = _Change(document, revised_document(document, [edit]), removed, added)
    except UnreadableError:
        return "the plan could not be read after the edit"
    return (
        _open_fence(change)
        or _hidden_content(change)
        or _protected(change, protected)
        or _intent(change)
        or _steps(change)
        or _sections(change)
        or _dependency(change, known)
        or _open_question(change)
    )


def touched_exclusion(document: Document, start: int, end: int) -> str:
    """The exclusion that these lines touch, to be quoted; of a long one, only these lines."""
    for span in document.plan.exclusions:
        if span.start_line <= end and start <= span.end_line:
            lines = _shown(document)[max(start, span.start_line) - 1 : min(end, span.end_line)]
            own = without_markup(" ".join(re.sub(r"^\s*(?:[-*+]|#+|\d+[.)])\s", "", line) for line in lines))
            whole = span.text if 0 < len(span.text) <= _LONGEST_QUOTE else ""
            return shorten(whole or own or span.text, _LONGEST_QUOTE)
    return ""


def unknown_sections(subject: Subject, names: Iterable[str]) -> list[str]:
    return [name for name in names if not resolve(subject, name)]


def _shown(document: Document) -> list[str]:
    return visible_lines(document.text) if document.is_html else document.lines


def _prose(document: Document, lines: slice) -> str:
    if document.is_html:
        return "\n".join(_shown(document)[lines])
    return _CODE_SPAN.sub("§", "\n".join(without_code(document.lines)[lines]))


def _open_fence(change: _Change) -> str:
    old, new = change.old.lines, change.new.lines
    if change.old.is_html or _left_open(old[change.removed]) == _left_open(new[change.added]):
        return ""
    return "" if _left_open(old) and not _left_open(new) else "the edit leaves a code fence open"


def _left_open(lines: Sequence[str]) -> bool:
    marks = ""
    for fence in filter(None, map(_FENCE.fullmatch, lines)):
        if not marks:
            marks = fence[1]
        elif fence[1].startswith(marks) and not fence[2].strip():
            marks = ""
    return bool(marks)


def _hidden_content(change: _Change) -> str:
    """What a person would not see, or not see for what it is, before taking the suggestion."""
    if _invisible(change.new.lines[change.added]) - _invisible(change.old.lines[change.removed]):
        return "the edit adds an invisible character"
    if change.old.is_html:
        was, now = ([found[0] for found in _HTML_SOURCE.finditer(d.text)] for d in (change.old, change.new))
        return "" if was == now else "the edit changes more of the page than its visible text"
    # The whole text, since moving a fence turns code elsewhere into markup.
    before, after = _prose(change.old, slice(None)), _prose(change.new, slice(None))
    for name, markup in _MARKUP.items():
        if Counter(markup.findall(after)) - Counter(markup.findall(before)):
            return f"the edit adds {name}"
    name = added_markup(change.old.text, change.new.text)
    return name and f"the edit adds {name}"


def _invisible(lines: Sequence[str]) -> Counter[str]:
    text = html.unescape(" ".join(lines)).replace("\t", " ")
    controls = [char for char in text if unicodedata.category(char) in ("Cc", "Cf", "Co", "Zl", "Zp")]
    return Counter(controls + _BLANKS.findall(text))


def _wording(document: Document, places: Iterable[Span | Anchor | None]) -> list[str]:
    """What these places say, wherever they stand. A line of HTML may hold much else, so there a span's text counts."""
    lines, said = _shown(document), []
    for place in filter(None, places):
        if document.is_html and isinstance(place, Span):
            said.append(place.text)
        else:
            said += lines[place.start_line - 1 : place.end_line]
    return [line.strip() for line in said if line.strip() not in ("", "---")]


def _protected(change: _Change, names: Collection[str]) -> str:
    for name in names:
        was, now = _answering_to(change.old, name), _answering_to(change.new, name)
        if was and _wording(change.old, was) != _wording(change.new, now):
            return f'the edit changes the protected section "{shorten(was[0].title or name, 60)}"'
    return ""


def _answering_to(document: Document, name: str) -> list[Anchor]:
    return [anchor for _, anchor in resolve(Subject("plan", document.path, (document,)), name)]


def _intent(change: _Change) -> str:
    was, now = _stated(change.old), _stated(change.new)
    return next((f"the edit changes {name}" for name in was if was[name] != now[name]), "")


def _stated(document: Document) -> dict[str, list[str]]:
    plan = document.plan
    return {
        "what the plan leaves out of scope": _wording(document, plan.exclusions),
        "the acceptance criteria": _wording(document, [*plan.success, *plan.criteria]),
        "the goal": _wording(document, [plan.goal]),
    }


def _steps(change: _Change) -> str:
    was, now = change.old.plan.steps, change.new.plan.steps
    if len(now) < len(was):
        return "the edit removes a step"
    if len(now) > len(was) + 1:
        return "the edit adds more than one step"
    if any(old.struck != new.struck for old, new in zip(was, now, strict=False)):
        return "the edit strikes out a step or brings one back"
    if not all(_is_same_step(change, old, new) for old, new in zip(was, now, strict=False)):
        return (
            "the edit inserts a step among the others" if len(now) > len(was) else "the edit replaces or moves a step"
        )
    # A unit within another is no step, but others refer to it all the same.
    units = [(unit.key, unit.struck) for unit in change.old.plan.units]
    kept = [(unit.key, unit.struck) for unit in change.new.plan.units[: len(units)]]
    return "" if kept == units else "the edit replaces or moves a step"


def _is_same_step(change: _Change, old: Anchor, new: Anchor) -> bool:
    if old.aliases[:1] != new.aliases[:1]:
        return False
    if old.title == new.title:
        return True
    if any(section.start_line == old.start_line for section in change.old.plan.sections):
        return False
    was, now = ([step.title for step in document.plan.steps] for document in (change.old, change.new))
    if now.count(old.title) >= was.count(old.title):
        return False
    # Steps that are worded alike must not pass for amendments of each other.
    kept = _kept(old.title, new.title)
    return kept >= _KEPT and all(_kept(other, new.title) <= kept for other in set(was) - set(now))


def _kept(old: str, new: str) -> float:
    was, now = (_WORD.findall(normal(_CODE_SPAN.sub("code", text))) for text in (old, new))
    matches = SequenceMatcher(None, was, now, autojunk=False).get_matching_blocks()
    return sum(match.size for match in matches) / max(len(was), 1)


def _sections(change: _Change) -> str:
    lines = range(change.removed.start, change.removed.stop)
    touched = {change.old.section_at(n + 1) for n in lines if change.old.lines[n].strip() not in ("", "---")}
    if len(touched) > 1:
        return "the edit reaches into more than one section"
    return "the edit removes a section" if len(change.new.plan.sections) < len(change.old.plan.sections) else ""


def _dependency(change: _Change, known: Collection[str]) -> str:
    # To rule a thing out is not to have it.
    excluded = {n for span in change.old.plan.exclusions for n in range(span.start_line - 1, span.end_line)}
    excluded -= set(range(change.removed.start, change.removed.stop))
    existing = "\n".join(line for n, line in enumerate(_shown(change.old)) if n not in excluded)
    name = new_dependency("\n".join(_shown(change.new)[change.added]), existing, known)
    return f"the edit brings in a dependency or service ({shorten(name, 60)})" if name else ""


def _open_question(change: _Change) -> str:
    was, now = _questions(_prose(change.old, change.removed)), _questions(_prose(change.new, change.added))
    return "the edit writes an open question into the plan" if now - was else ""


def _questions(prose: str) -> Counter[str]:
    text = _QUOTED.sub("§", prose)
    marks = rf"(?<![/.-])(?:{pattern('questions', 'marks')}|(?i:{pattern('questions', 'phrases')}))(?![/-]\w|\.[a-z])"
    return Counter(re.findall(marks, text) + _QUESTION.findall(text))
