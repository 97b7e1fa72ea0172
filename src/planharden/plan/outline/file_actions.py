"""Reads what a label, or the words around a path, say is to happen to a file."""

import re
from functools import lru_cache
from typing import NamedTuple

from planharden.plan.outline.file_words import NUMBERING, file_words
from planharden.plan.types import Action


class FileIntent(NamedTuple):
    action: Action
    # Whether the wording takes for granted that the file exists. "Modify:" does; "Files:" may list a new one.
    firm: bool = False
    # The next path is where this one, or a part or a copy of it, goes.
    moves: bool = False


MENTION = FileIntent("mention")
CREATE = FileIntent("create")
LISTED = FileIntent("modify")
_COPIED = FileIntent("mention", moves=True)
_INTENTS = {
    "create": CREATE,
    "add": CREATE,
    "created": CREATE,
    "move": FileIntent("delete", firm=True, moves=True),
    "modify": FileIntent("modify", firm=True),
    "modified": LISTED,
    "delete": FileIntent("delete", firm=True),
    "deleted": FileIntent("delete"),
}
_CLAUSE_END = re.compile(r"[.;!?:](?<!e\.g\.)[*_]*\s|[。；：]|\s[—–|-]\s|\n(?=\*\*)")
_LABEL_START = re.compile(r"[\n;。；|]|[.:]\s")
_ASIDE = re.compile(r"\([^()]*\)|（[^（）]*）")
_QUOTED = re.compile(r'"[^"]*"')
_MARKER = re.compile(r"[\s*_]*(?:[(\[（【#—–:：←-]|//|<-)+([^()\[\]（）【】,;:：，—\n]{1,40})")
_LETTER = re.compile(r"[^\W\d_]")
_LONGEST_LABEL = 60


@lru_cache(maxsize=1024)
def label_intent(label: str) -> FileIntent | None:
    """For text that says nothing but what happens to files, such as "Files to create" or "Modify"."""
    if len(label) > _LONGEST_LABEL:
        return None
    words = file_words()
    tokens = words.split(_ASIDE.sub(" ", label))
    kinds = {words.kinds[token] for token in tokens if token in words.kinds}
    others = set(tokens) - words.kinds.keys() - words.plain
    if not kinds and words.files.isdisjoint(tokens):
        return None
    if others:
        return MENTION if others <= words.negations else None
    intents = {_INTENTS[kind] for kind in kinds}
    if len({intent.action for intent in intents}) > 1:
        # "New or changed files": either may hold for each one.
        return LISTED
    intent = max(intents, default=LISTED)
    remarks = [label_intent(aside[1:-1]) for aside in _ASIDE.findall(label)]
    if remarks and remarks[0] and intent == LISTED:
        return remarks[0]
    return intent._replace(firm=False) if is_hedged(label) else intent


def marked_intent(after: str) -> FileIntent | None:
    """For a remark right after a path, such as "(new)" or "# MODIFY"."""
    match = _MARKER.match(after)
    if not match:
        return None
    words = file_words()
    tokens = words.split(match[1])
    intent = label_intent(match[1].partition(" - ")[0])
    if intent and not words.kinds.keys().isdisjoint(tokens):
        return intent
    if tokens and tokens[0] in words.negations and len(tokens) <= 3:
        return MENTION
    # "(create if missing)", "(new test file)"
    opens = bool(tokens) and words.kinds.get(tokens[0]) in ("create", "created")
    return CREATE if opens and (is_hedged(match[1]) or not words.files.isdisjoint(tokens)) else None


def may_be_new(remark: str) -> bool:
    """Whether a file's description opens as "New hook for ..." does, which may be said of the file or of a part."""
    words = file_words()
    return any(token in words.newness for token in words.split(remark[:_LONGEST_LABEL].strip().partition("\n")[0])[:1])


def is_hedged(text: str) -> bool:
    return not file_words().hedges.isdisjoint(file_words().split(text))


def is_join(gap: str) -> bool:
    """Whether no more than a comma, an "and" or an aside stands between two paths."""
    gap = _ASIDE.sub(" ", gap)
    return not _CLAUSE_END.search(gap) and "(" not in gap and set(file_words().split(gap)) <= file_words().joins


def is_onward(gap: str) -> bool:
    """Whether the gap between two paths says that the first becomes the second."""
    tokens = file_words().split(gap)
    return gap.strip() in ("→", "->", "=>") or (len(tokens) == 1 and tokens[0] in file_words().to)


def is_destination(gap: str) -> bool:
    """Whether the gap after a source leads to where its part goes, as "into a component in" does."""
    words = file_words()
    tokens = words.split(_ASIDE.sub(" ", gap))
    if not tokens or len(tokens) > 6 or _CLAUSE_END.search(gap):
        return False
    ends = words.to | words.within | words.fillers
    return tokens[0] in words.to | words.within - words.sources and tokens[-1] in ends - words.sources


def is_labelled(before: str) -> bool:
    """Whether a label such as "Modify:" is all that comes before a path."""
    head = before.rstrip(" \t\n*_")
    return head.endswith((":", "：", "]")) and label_intent(head.rpartition("\n")[2]) is not None


def is_bare(before: str) -> bool:
    """Whether nothing but numbering and emphasis comes before a path."""
    return not _LETTER.search(NUMBERING.sub("", before.lower()))


def worded_intent(before: str, after: str) -> FileIntent | None:
    """From the label or the verb that governs the path between these two texts."""
    head = before.rstrip(" \t\n*_")
    if head.endswith((":", "：", "]")):
        label = head[head.rfind("[") + 1 : -1] if head[-1] == "]" else _LABEL_START.split(head[:-1])[-1]
        if intent := label_intent(label):
            return intent
    words = file_words()
    left = words.split(_CLAUSE_END.split(before)[-1])
    right = words.split(_QUOTED.sub(" ", _CLAUSE_END.split(after, maxsplit=1)[0]))
    intent = _source(left, right) or _verb_before(left, right) or _verb_after(left, right)
    if intent and not words.negations.isdisjoint(left):
        return MENTION
    return intent._replace(firm=False) if intent and not words.hedges.isdisjoint(left) else intent


def _source(left: list[str], right: list[str]) -> FileIntent | None:
    """For the file that a new one is made from: "extract the form from x", "split x", "copy x to y"."""
    words = file_words()
    verbs = [index for index, token in enumerate(left) if token in words.kinds and token != "new"]
    if not verbs or words.kinds[verb := left[verbs[-1]]] != "create":
        return None
    between = left[verbs[-1] + 1 :]
    while between and between[-1] in words.fillers - words.sources - words.to - words.newness:
        between.pop()
    goes_on = not (words.to - {"as", "at"}).isdisjoint(right[:1])
    if between:
        is_source = between[-1] in words.sources or (between[-1] in words.within and goes_on and verb in words.divides)
    else:
        # "Extract x" alone names the new file.
        is_source = verb in words.copies or verb == "split" or (verb in words.divides and goes_on)
    if not is_source:
        return None
    if verb in words.divides:
        return FileIntent("modify", firm=len(between) <= 5 and set(left[: verbs[-1]]) <= words.leads, moves=True)
    return _COPIED if verb in words.copies else MENTION


def _verb_before(left: list[str], right: list[str]) -> FileIntent | None:
    words = file_words()
    # "Remove the `a.css` import" keeps the file, and "a new `a.md` section" does not make one.
    names_part = not words.parts.isdisjoint(right[:1])
    end = len(left)
    while end and left[end - 1] in words.fillers and left[end - 1] not in words.to - {"a"}:
        end -= 1
        if left[end] in words.kinds:
            return MENTION if names_part else CREATE
    if not end:
        return None
    if kind := words.kinds.get(left[end - 1]):
        intent = _INTENTS[kind]
        if right and right[0] in words.inside and intent.action != "modify":
            return LISTED
        if (kind == "delete" and not words.within.isdisjoint(right[:1])) or (names_part and kind != "modify"):
            return MENTION
        return intent if set(left[: end - 1]) <= words.leads else intent._replace(firm=False)
    if left[end - 1] in words.to or left[end - 1] in words.within:
        return _verb_at_a_distance(left[: end - 1], right, left[end - 1] in words.to)
    return None


def _verb_at_a_distance(left: list[str], right: list[str], towards: bool) -> FileIntent | None:
    """As in "add a test to x", "remove a flag from x", "in x, change the default"."""
    words = file_words()
    clause = [token for token in left if token not in words.leads] or ([] if towards else right)
    kind = words.kinds.get(clause[0]) if clause else None
    if kind == "create" or (kind == "move" and towards):
        return CREATE if left else LISTED
    if kind == "add" or (kind in ("modify", "delete", "move") and not towards):
        # The longer the way from the verb, the likelier it is that the path belongs to something else.
        return FileIntent("modify", firm=kind != "add" and len(clause) <= 5)
    return None


def _verb_after(left: list[str], right: list[str]) -> FileIntent | None:
    words = file_words()
    rest = right[:]
    while rest and rest[0] in words.particles:
        del rest[0]
    if not rest:
        return None
    if rest[0] in words.last:
        intent = _INTENTS[words.kinds[rest[0]]]
        if left and left[-1] in words.within:
            intent = LISTED
    elif rest[0] in words.inside and not words.kinds.keys().isdisjoint(rest):
        intent = LISTED
    else:
        return None
    return intent if words.negations.isdisjoint(rest) else MENTION
