"""Where a document defines its numbered parts (U3, AC2, T014, Task 1.2), and where it refers to them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from planharden.checks.lines import covered, prose
from planharden.checks.vocabulary import END, START, WORDS, any_of
from planharden.plan.subject import Document
from planharden.plan.types import Block

_FAMILIES = {"u": "unit", "ac": "criterion", "t": "ticket"} | {
    word: family for family, words in WORDS["parts"].items() for word in words
}
_NUMBER = rf"\d{{1,4}}(?:\.\d{{1,3}}){{0,3}}[a-z]?{END}(?!\.\d|%)"
_WORD = any_of(word for words in WORDS["parts"].values() for word in words)
_ID = re.compile(rf"{START}(?<![./#-])(U|AC-?|T(?=\d{{3}})|(?i:{_WORD}) ?)({_NUMBER})")
_DEFINITION = re.compile(rf"[\W_]{{0,12}}(?:\[\w{{1,4}}\]\W{{0,4}})?{_ID.pattern}")
_BARE_NUMBER = re.compile(rf"[\W_]{{0,12}}({_NUMBER})")
_RANGE = re.compile(r" ?(?:[-–—~]|\.\.\.?|through|to) ?")
_JOIN = re.compile(r"[*_]*(?: ?\([^()]{0,80}\))?[ ,/&+、*_]*(?:(?:and|or|und|et|y|e|和|と) ?)?[*_]*")
_MORE = re.compile(rf"(?:{_RANGE.pattern}|, ?(?:and )?| and | & |/)({_NUMBER})(?! ?[a-z]{{4}})")
_CODE = re.compile(r"`(?!(?:U|AC-?|T)\d+`)[^`]*`|\"[^\"]{0,200}\"|“[^”]{0,200}”|\]\([^()]{0,300}\)|https?://\S+")
_REACH = 80
_LONGEST_RANGE = 50


class PlanId(NamedTuple):
    family: str
    number: str


@dataclass(slots=True)
class Definition:
    id: PlanId
    written: str
    block: Block
    end_line: int
    struck: bool
    title: str


@dataclass(slots=True)
class IdReference:
    # More than one for the end of a range, which stands for all that lies before it. The last is the one written.
    ids: list[PlanId]
    written: str
    line: int
    # The text on either side of the list that it is part of.
    before: str
    after: str
    quoted: bool


@dataclass(frozen=True)
class PlanIds:
    document: Document
    definitions: list[Definition]
    references: list[IdReference]
    # Of numbered items and headings, by which "step 3" may be meant.
    numbers: set[str]


def read_ids(document: Document) -> PlanIds:
    plan = document.plan
    ends = {section.start_line: section.end_line for section in plan.sections}
    struck = covered(document, (anchor for anchor in plan.anchors if anchor.struck))
    definitions, numbers = [], set()
    for block in plan.blocks:
        if block.kind == "code":
            continue
        if block.number is not None:
            numbers.add(str(block.number))
        if bare := _BARE_NUMBER.match(block.text):
            numbers.add(bare[1])
        if (match := _DEFINITION.match(block.text)) and _has_title(block, match):
            gone = struck[block.start_line] or "~~" in match[0]
            end = ends.get(block.start_line, block.end_line)
            written, title = match[1] + match[2], block.text[match.end() :]
            definitions.append(Definition(_id(match[1], match[2]), written, block, end, gone, title))
    defined = {(each.id, each.block.start_line) for each in definitions}
    # An HTML element may carry its id in an attribute alone.
    for anchor in plan.units + plan.criteria:
        if (match := _ID.fullmatch(anchor.key)) and (_id(match[1], match[2]), anchor.start_line) not in defined:
            block = Block("paragraph", anchor.title, anchor.start_line, anchor.end_line)
            key = _id(match[1], match[2])
            definitions.append(Definition(key, anchor.key, block, anchor.end_line, anchor.struck, anchor.title))
            defined.add((key, anchor.start_line))
    definitions.sort(key=lambda each: each.block.start_line)
    references = [each for each in _references(document) if (each.ids[-1], each.line) not in defined]
    return PlanIds(document, definitions, references, numbers)


def ids_in(text: str) -> list[PlanId]:
    return [_id(*match.groups()) for match in _ID.finditer(text)]


def _has_title(block: Block, match: re.Match[str]) -> bool:
    """An item that is only an id, as under "Depends on:", refers to it."""
    return block.kind != "item" or bool(block.text[match.end() :].strip("*_` .")) or block.end_line > block.start_line


def _id(word: str, number: str) -> PlanId:
    return PlanId(_FAMILIES.get(word.rstrip(" -").lower(), ""), number.lstrip("0") or "0")


def _references(document: Document) -> Iterator[IdReference]:
    earlier = ""
    for block, line, whole in prose(document):
        # A sentence may be wrapped between a part and the words that say whose it is.
        lead = f"{earlier[-_REACH:]}\n" if line > block.start_line else ""
        earlier = whole
        if not _ID.search(whole):
            continue
        following = document.lines[line][:_REACH].strip() if line < min(block.end_line, len(document.lines)) else ""
        text = _CODE.sub("§", whole).replace("`", "")
        position = 0
        while match := _ID.search(text, position):
            members, position = _list_from(text, match)
            before = (lead + text[max(0, match.start() - _REACH) : match.start()])[-_REACH:]
            after = f"{text[position : position + _REACH]}\n{following}"[:_REACH]
            for ids, written in members:
                yield IdReference(ids, written, line, before, after, block.quoted)


def _list_from(text: str, first: re.Match[str]) -> tuple[list[tuple[list[PlanId], str]], int]:
    """Reads on through "U1, U3-U5" or "steps 2 and 3", and says where that ends."""
    word, end = first[1], first.end()
    members = [([_id(word, first[2])], first[0])]
    while True:
        span, join = _RANGE.match(text, end), _JOIN.match(text, end)
        whole = (span and _ID.match(text, span.end())) or (join and _ID.match(text, join.end()))
        if whole:
            word, number, end = whole[1], whole[2], whole.end()
        elif (more := _MORE.match(text, end)) and (word.endswith("s ") or text[end] in "-–"):
            number, end = more[1], more.end()
        else:
            return members, end
        last, new = members[-1][0][-1], _id(word, number)
        ids = [new]
        if span and last.number.isdigit() and new.number.isdigit():
            between = range(int(last.number) + 1, int(new.number))[:_LONGEST_RANGE]
            ids[:0] = (PlanId(new.family, str(each)) for each in between)
        members.append((ids, word.replace("s ", " ") + number))
