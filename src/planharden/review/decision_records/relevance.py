"""Chooses the decision records that a plan may bear on, and the part of each to show, by the words they share."""

import math
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from planharden.panel.keywords import stem
from planharden.plan.subject import Subject
from planharden.review.decision_records.parse import DecisionRecord

MOST_SHOWN = 8
_RECORD_CHARACTERS = 2_400
# A constitution or a map holds many decisions.
_COLLECTION_CHARACTERS = 10_000
_FEWEST_SHARED = 4
_WORD = re.compile(r"[^\W\d_\u2e80-\uffff][^\W_\u2e80-\uffff]+|(?=([\u3040-\ud7af]{2}))")
# In backticks, or capitalised in the middle of a sentence.
_NAME = re.compile(r"`([^`\n]{2,60})`|(?<=[a-z,] )([A-Z]\w+)")
_CITATION = re.compile(r"\b(?:adr|decision record)[\s#-]*(\d{1,5})\b", re.IGNORECASE)
_HEADING = re.compile(r"[#=]{1,6} ")
_DECIDING = re.compile(r"[#=]{1,6} [\d. ]*(?:the )?(?:decision(?! drivers)|outcome|resolution|chosen)", re.IGNORECASE)


@dataclass(frozen=True)
class Excerpt:
    record: DecisionRecord
    text: str


def relevant(
    subject: Subject, records: Sequence[DecisionRecord], pinned: Collection[str] = ()
) -> tuple[list[Excerpt], int]:
    """The nearest few, and how many were related at all. `pinned` names those that are chosen in any case."""
    text = _asserted(subject)
    plan = Counter(_terms(text))
    cited = {int(number) for number in _CITATION.findall(text)}
    vocabularies = [set(_terms("\n".join(record.lines))) for record in records]
    spread = Counter(term for vocabulary in vocabularies for term in vocabulary)
    # What most of a large collection says is its template, or the product's name.
    weights = {
        term: math.log(1 + len(records) / spread[term]) * (1 + math.log(count))
        for term, count in plan.items()
        if 0 < spread[term] <= max(MOST_SHOWN, len(records) / 2)
    }
    ranked = []
    for record, vocabulary in zip(records, vocabularies, strict=True):
        is_named = record.number in cited or posixpath.basename(record.name) in text
        priority = (record.name in pinned, record.kind != "record", is_named)
        if (score := _score(record, vocabulary, weights)) or any(priority):
            ranked.append((priority, score, record.name, record))
    chosen = [entry[-1] for entry in sorted(ranked, key=lambda entry: entry[:-1], reverse=True)[:MOST_SHOWN]]
    return [Excerpt(record, _excerpt(record, weights)) for record in sorted(chosen, key=lambda r: r.name)], len(ranked)


def _score(record: DecisionRecord, vocabulary: set[str], weights: dict[str, float]) -> float:
    """Zero unless the plan has a word of its title, a name from its decision, or several other words of that."""
    decision = "\n".join(text for text, decides in _passages(record) if decides) or "\n".join(record.lines)
    title = set(_terms(f"{record.title} {posixpath.splitext(posixpath.basename(record.name))[0]}"))
    names = set(_terms(" ".join(code or name for code, name in _NAME.findall(decision))))
    parts = (title, names, set(_terms(decision)), vocabulary)
    shared = [part & weights.keys() for part in parts]
    if not (shared[0] or shared[1] or len(shared[2]) >= _FEWEST_SHARED):
        return 0.0
    # A long text shares many words by chance.
    return math.fsum(
        math.fsum(weights[term] for term in terms) / math.sqrt(len(part) + 3)
        for part, terms in zip(parts, shared, strict=True)
    )


def _excerpt(record: DecisionRecord, weights: dict[str, float]) -> str:
    """Of a long record: its opening, its decision, then the passages nearest the plan."""
    room = _RECORD_CHARACTERS if record.kind == "record" else _COLLECTION_CHARACTERS
    whole = "\n".join(record.lines).strip()
    if len(whole) <= room:
        return whole
    passages = _passages(record)

    def worth(at: int) -> tuple[bool, bool, float]:
        text, decides = passages[at]
        return at == 0, decides, math.fsum(weights.get(term, 0) for term in set(_terms(text)))

    kept, longest = {}, room // 2
    for at in sorted(range(len(passages)), key=worth, reverse=True):
        text = passages[at][0]
        text = text if len(text) <= longest else f"{text[:longest]} […]"
        if len(text) + 6 <= room:
            kept[at], room = text, room - len(text) - 6
    return "\n".join(kept.get(at, "[…]") for at in range(len(passages)) if at in kept or at - 1 in kept)


def _passages(record: DecisionRecord) -> list[tuple[str, bool]]:
    """Paragraphs and list items, each with the heading above it, and whether it is in the section that decides."""
    passages, heading, depth = [], "", 0
    for part in re.split(r"\n\s*\n|\n(?=[-*+] |[#=]{1,6} )", "\n".join(record.lines).strip()):
        if opening := _HEADING.match(part):
            depth = opening.end() if _DECIDING.match(part) else depth if opening.end() > depth else 0
        if opening and "\n" not in part:
            heading += f"{part}\n"
        else:
            passages.append((heading + part, bool(depth)))
            heading = ""
    return passages


def _asserted(subject: Subject) -> str:
    """The plan, less what it has struck out. An exclusion stays, as leaving something out can break a decision."""
    blocks = (b.text for d in subject.documents for b in d.plan.blocks if not d.is_struck(b.start_line))
    files = (file.path for document in subject.documents for file in document.plan.files)
    return "\n".join((subject.title, *blocks, *files))


def _terms(text: str) -> list[str]:
    return [term for match in _WORD.finditer(text) if (term := stem(match[1] or match[0])) not in _empty_words()]


@cache
def _empty_words() -> frozenset[str]:
    return frozenset(map(stem, Path(__file__).with_name("empty_words.txt").read_text(encoding="utf-8").split()))
