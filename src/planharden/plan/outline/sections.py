"""Blocks arranged under their headings, and the numbers and labels that they start with."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from planharden.plan.outline.vocabulary import CHECKBOX, SectionRole, family_of, normal, role_of, says, without_markup
from planharden.plan.types import Anchor, AnchorKind, Block

# The roles that a document starts with.
OPENING = ("goal", "summary", "context", "reason")
# Tasks often have no heading of their own above them, and so fall under the part before. That part ends there.
_NO_PLACE_FOR = {
    "task": (*OPENING, "criteria", "exclusions", "other"),
    "phase": (*OPENING, "criteria", "exclusions"),
    "step": (*OPENING, "criteria", "exclusions"),
}

_CJK_NUMBER = "[一二三四五六七八九十]{1,3}"
_NUMBER = r"\d{1,4}[a-zA-Z]?(?:\.\d{1,3}){0,3}"
_ENDS = r"(?=$|[\s:：.)、—–(（-])"
_NUMBERED = tuple(
    re.compile(rf"[^\w(\[]*[(\[]?(?P<written>{form})")
    for form in (
        rf"第\s*(?P<number>\d+|{_CJK_NUMBER})\s*(?P<word>阶段|階段|段階|步|フェーズ|部分)",
        r"(?P<number>\d+)\s*(?P<word>단계)",
        rf"(?P<word>[^\W\d_]{{1,14}}(?: [^\W\d_]{{4,7}})??)[ #-]{{0,2}}(?P<number>{_NUMBER}|{_CJK_NUMBER}){_ENDS}",
        rf"(?P<word>[^\W\d_]{{2,14}}) (?P<number>[IVX]{{1,4}}|[A-H]|One|Two|Three|Four|Five|Six){_ENDS}",
        rf"(?P<word>)(?P<number>\d{{1,2}}[a-z]?(?:\.\d{{1,3}}){{0,3}}(?=\.(?!\d)|[):：、]|\s[—–-])|\d{{1,2}}(?:\.\d{{1,3}})+[a-z]?(?![!-~])|\d(?=\s|\ufe0f)|(?:[A-H]|{_CJK_NUMBER})(?=[.)、]))",
    )
)
_CHECKBOX = re.compile(f"^{CHECKBOX}")
_LABEL = re.compile(r"\s*(?:(?:\*\*|__)([^*_\n]{1,60})(?:\*\*|__)\s*[:：]?|([^\W\d][^:：*\n]{0,40})[:：])\s*")
_BRACKETED = re.compile(r"[(\[（]([^()\[\]（）]{2,60})[)\]）]|[—–] ?(\w+)$")
_STRIKE = re.compile(r"[\W_]*(?:\w+[ -]?\d*[.:)]?[\s*_]*)?(?:~~|<(?:del|s|strike)>)")
_STRIKE_ENDS = re.compile(r"~~|</(?:del|s|strike)>")


@dataclass(frozen=True)
class Number:
    """The "Task 3", "U2" or "1.1" that a title starts with."""

    word: str
    number: str
    written: str

    @property
    def family(self) -> str:
        return family_of(self.word)


@dataclass(eq=False)
class Section:
    heading: Block
    end_line: int
    parent: "Section | None" = None
    own_role: SectionRole = ""
    number: Number | None = None
    blocks: list[Block] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)

    @property
    def is_top(self) -> bool:
        """Whether it is the whole document, or the one heading that holds all of it."""
        return self.parent is None or (self.parent.parent is None and len(self.parent.children) == 1)

    @property
    def role(self) -> SectionRole:
        """Its heading's role, or else that of the nearest heading above it that has one."""
        return self.own_role or (self.parent.role if self.parent else "")

    def ancestors(self) -> Iterator["Section"]:
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()


@dataclass(frozen=True)
class Label:
    """A line such as "**Goal:** ...", with the lines that belong to it."""

    name: str
    text: str
    start_line: int
    end_line: int


def arrange(blocks: list[Block], last_line: int) -> list[Section]:
    """The first section is the whole document, and holds what comes before any heading."""
    sections = [Section(Block("heading", "", 1, 1), last_line)]
    headings = [block for block in blocks if block.kind == "heading"]
    title = headings[0] if headings and all(other.level > headings[0].level for other in headings[1:]) else None
    path = list(sections)
    numbers = [number_of(heading.text) for heading in headings]
    first_work = _first_work(headings, numbers)
    numbered = iter(numbers)
    for block in blocks:
        if block.kind != "heading":
            path[-1].blocks.append(block)
            continue
        number = next(numbered)
        leaves = _NO_PLACE_FOR.get(number.family, ()) if number and block is first_work else ()
        while path[-1].heading.level >= block.level or path[-1].role in leaves:
            closed = path.pop()
            closed.end_line = max(closed.heading.start_line, min(closed.end_line, block.start_line - 1))
        # A heading that carries its container's id ends where the container does.
        section = Section(block, block.end_line if block.contained else last_line, path[-1])
        if block is not title or not _is_title(block):
            section.number = number
            is_work = block.is_task or (number and number.family not in ("", "other"))
            section.own_role = "" if is_work else role_of(block.text, exact=section.number is not None)
            if normal(block.text) == "out" and "scope" in normal(path[-1].heading.text):
                section.own_role = "exclusions"
        path[-1].children.append(section)
        path.append(section)
        sections.append(section)
    for section in sections:
        if not section.role:
            _name_chapters(section.children)
    return sections


def _first_work(headings: list[Block], numbers: list[Number | None]) -> Block | None:
    """The "Task 1" or "Phase 1" with which the work begins, if no other heading could be its beginning."""
    work = [(h, n) for h, n in zip(headings, numbers, strict=True) if n and n.family in _NO_PLACE_FOR]
    if not work:
        return None
    heading, first = work[0]
    repeated = any((n.family, n.number) == (first.family, first.number) for _, n in work[1:])
    if repeated or first.number.strip("0.") not in ("", "1", "1.1", "A", "I", "一"):
        return None
    # Under "Success criteria", phases may as well be the criteria of a plan whose steps are elsewhere.
    has_home = first.family != "task" and any(
        not n and role_of(h.text) in ("steps", "approach") for h, n in zip(headings[1:], numbers[1:], strict=True)
    )
    return None if has_home else heading


def _is_title(top: Block) -> bool:
    """Below the first level, a short heading such as "Implementation steps" names a part, not the plan."""
    return top.level == 1 or (len(top.text.split()) > 3 and not number_of(top.text))


def _name_chapters(siblings: list[Section]) -> None:
    """A numbered "Add tests" is work, but after "1. Overview" a "5. Implementation plan" is named for its role."""
    chapters = [section for section in siblings if section.number and not section.number.word]
    if any(chapter.own_role in OPENING for chapter in chapters[:2]):
        for chapter in chapters:
            chapter.own_role = chapter.own_role or role_of(chapter.heading.text)


def number_of(title: str) -> Number | None:
    title = _CHECKBOX.sub("", without_markup(title[:80].split("\n")[0]))
    for pattern in _NUMBERED:
        if match := pattern.match(title):
            return Number(match["word"], match["number"], match["written"])
    return None


def without_number(title: str) -> str:
    number = number_of(title)
    return title.partition(number.written)[2].lstrip(" .:：)]、—–-") if number else title


def labels(section: Section) -> Iterator[Label]:
    for index, block in enumerate(section.blocks):
        if block.kind not in ("paragraph", "item"):
            continue
        lines = block.text.split("\n")
        found = [(n, match) for n, line in enumerate(lines) if (match := _LABEL.match(line))]
        for (n, match), stop in zip(found, [*(n for n, _ in found[1:]), len(lines)], strict=False):
            text = [lines[n][match.end() :], *lines[n + 1 : stop]]
            end = block.end_line if stop == len(lines) else block.start_line + stop - 1
            introduces = stop == len(lines) and not without_markup(" ".join(text))
            for below in _introduced(section.blocks, index) if introduces else []:
                text.append(below.text)
                end = max(end, below.end_line)
            start = min(block.start_line + n, block.end_line)
            yield Label((match[1] or match[2]).strip(" :："), without_markup(" ".join(text)), start, max(start, end))


def _introduced(blocks: list[Block], index: int) -> Iterator[Block]:
    """The list, or the one paragraph, below a label that has no text of its own."""
    for position in range(index + 1, len(blocks)):
        below = blocks[position]
        if below.level > blocks[index].level or (position == index + 1 and not _LABEL.match(below.text)):
            yield below
        if below.level <= blocks[index].level:
            return


def anchor_of(kind: AnchorKind, key: str, block: Block, end_line: int) -> Anchor:
    line = block.text.split("\n")[0] if block.kind != "heading" else block.text
    line = line[:500]
    title, number = without_markup(line), number_of(line)
    remarks = [bracket or dash for bracket, dash in _BRACKETED.findall(title)]
    struck = _is_struck_through(line) or any(says("struck", remark.split()[0]) for remark in remarks if remark.strip())
    ticked = block.ticked or "✅" in line or title.startswith(("[x]", "[X]"))
    done = bool(ticked) or any(says("done", r) and len(r.split()) == 1 for r in remarks)
    aliases = (number.written if number else "", str(block.number or ""), block.html_id)
    level = block.level if kind == "heading" else 0
    end_line = max(end_line, block.start_line)
    return Anchor(
        kind, key or title, title, block.start_line, end_line, level, struck, done, tuple(filter(None, aliases))
    )


def _is_struck_through(line: str) -> bool:
    """A title that is struck, not one in which a word was replaced."""
    opening = _STRIKE.match(line)
    if not opening:
        return False
    closing = _STRIKE_ENDS.search(line, opening.end())
    after = without_markup(line[closing.end() :]) if closing else ""
    from_start = not without_markup(opening[0])
    return not after or not after[0].isalnum() or (from_start and number_of(line) is not None)
