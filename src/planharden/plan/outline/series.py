"""Everything in a plan that is numbered or listed, and how strongly each series says that it is the steps."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from planharden.plan.outline.paths import spot_paths
from planharden.plan.outline.sections import OPENING, Number, Section, number_of, without_number
from planharden.plan.outline.vocabulary import SectionRole, normal, opens_with, role_of, says, without_markup
from planharden.plan.types import Block

# How strongly each form says "these are the steps", by the role of the section that it is in.
# A form that is not listed for a role is never steps there.
_STRENGTH: dict[str, dict[SectionRole, int]] = {
    "named headings": {"steps": 90, "approach": 85, "": 85, "summary": 60, "goal": 60, "reason": 45, "other": 35},
    "named lines": {"steps": 74, "approach": 66, "": 66, "summary": 45, "goal": 45},
    "numbered headings": {"steps": 78, "approach": 62, "": 44},
    "numbered chapters": {"": 64},
    "plain headings": {"steps": 52, "approach": 32},
    "numbered list": {"steps": 60, "approach": 46, "": 26},
    "checkboxes": {"steps": 60, "approach": 50, "": 42},
    "bold bullets": {"steps": 54, "approach": 36},
    "bullets": {"steps": 48, "approach": 28},
    "numbered rows": {"steps": 56, "approach": 40, "": 24},
    "rows": {"steps": 40},
    "headed files": {"other": 45},
    "numbered files": {"other": 30},
}
_LAST_RESORT = 20
_WORK = ("task", "step", "phase")
_UNORDERED = ("bold bullets", "bullets", "plain headings", "headed files")

Member = tuple[Block, int]
# By the word that they start with, their level and their role.
_Named = dict[tuple[str, int, SectionRole], list[Member]]


@dataclass(frozen=True)
class Series:
    form: str
    strength: int
    # Each block with the last line that belongs to it.
    members: list[Member]
    family: str = ""

    @property
    def ordered(self) -> bool:
        return self.form not in _UNORDERED

    def holding(self, other: "Series") -> int:
        """How many of its members hold one of the other's."""
        lines, count = iter(block.start_line for block, _ in other.members), 0
        line = next(lines, 0)
        for block, end in self.members:
            while 0 < line <= block.start_line:
                line = next(lines, 0)
            count += 0 < line <= end
        return count


def all_series(sections: list[Section]) -> list[Series]:
    tagged = [(section.heading, section.end_line) for section in sections if section.heading.is_task]
    if tagged:
        return [Series("tagged tasks", 100, tagged)]
    found = [*_heading_series(sections), *_line_series(sections), *_list_series(sections), *_file_series(sections)]
    return [series for series in found if series.strength] or list(_last_resorts(sections))


def _series(form: str, role: SectionRole, members: list[Member], family: str = "", less: int = 0) -> Series:
    strength = _STRENGTH[form].get(role, 0)
    lone = 0 if len(members) > 1 else 30 if form.startswith("named") else 12 if role == "steps" else 100
    return Series(form, max(0, strength - less - lone) if members else 0, members, family)


def _place(section: Section) -> SectionRole:
    """The role that counts for what is in a section. A test plan's "Steps" are not the plan's."""
    aside = any(above.own_role in ("criteria", "exclusions") or _is_aside(above) for above in section.ancestors())
    return "other" if aside or _is_aside(section) else section.role


def _is_aside(section: Section) -> bool:
    numbered_aside = section.number is not None and section.number.family == "other"
    return numbered_aside or (section.own_role == "other" and "test" in normal(section.heading.text))


def _heading_series(sections: list[Section]) -> Iterator[Series]:
    named: _Named = defaultdict(list)
    numbered: dict[tuple[int, SectionRole, Section | None], list[Section]] = defaultdict(list)
    for parent in sections:
        role = _place(parent)
        for child in parent.children:
            number = child.number
            if number and number.family != "other" and (len(number.word) > 1 or number.family):
                named[normal(number.word), child.heading.level, role].append((child.heading, child.end_line))
            elif number and number.family != "other":
                # "Backend changes" and "Frontend changes" hold one series between them.
                together = role in ("steps", "approach") and parent.parent is not None
                numbered[child.heading.level, role, parent.parent if together else parent].append(child)
        plain = [child for child in parent.children if _may_be_work(child)]
        if parent.own_role and not any(child.number for child in plain):
            yield _series("plain headings", role, [(child.heading, child.end_line) for child in plain])
    for (word, _, role), members in _joined(named).items():
        family = Number(word, "", "").family
        if family != "change" or len(members) > 1:
            yield _series("named headings", role, members, family, less={"": 42, "change": 8}.get(family, 0))
    for (_, role, parent_or_above), children in numbered.items():
        top = not role and parent_or_above is not None and not parent_or_above.number and parent_or_above.is_top
        # Numbered chapters called Overview, Design and Risks are a document's parts, not work.
        chapters = sum(bool(role_of(child.heading.text)) for child in children) * 2 > len(children)
        opens = any(child.own_role in OPENING for child in children)
        if not (chapters and opens):
            work = [c for c in children if c.own_role != "exclusions" and not (opens and c.own_role)]
            members = [(child.heading, child.end_line) for child in work]
            yield _series("numbered chapters" if top else "numbered headings", role, members, less=20 * opens)


def _may_be_work(section: Section) -> bool:
    """ "Store the billing plan" holds a word for steps by chance; "Plan" is that word."""
    by_chance = section.own_role in ("steps", "context") and not role_of(section.heading.text, exact=True)
    return by_chance or section.own_role in ("", "approach", "other")


def _joined(named: _Named) -> _Named:
    """Tasks 1 to 3 under "Backend" and 4 under "Tests" are one series, unless their numbers repeat."""
    joined: _Named = {}
    for key, members in sorted(named.items(), key=lambda entry: -_STRENGTH["named headings"].get(entry[0][2], 0)):
        host = next((k for role in _STRENGTH["named headings"] if (k := (key[0], key[1], role)) in joined), key)
        if host != key and key[2] != "exclusions" and _numbers(joined[host]).isdisjoint(_numbers(members)):
            joined[host] = sorted(joined[host] + members, key=lambda member: member[0].start_line)
        else:
            joined[key] = members
    return joined


def _numbers(members: list[Member]) -> set[str]:
    return {number.number for block, _ in members if (number := number_of(block.text))}


def _line_series(sections: list[Section]) -> Iterator[Series]:
    """Paragraphs, items and rows that start with "Step 1", "T001" or a bold number."""
    named: dict[tuple[str, SectionRole], list[Member]] = defaultdict(list)
    for section in sections:
        role = _place(section)
        lines = [
            (block, number)
            for block in section.blocks
            if block.kind != "code" and block.level <= (block.kind == "item") and (number := number_of(block.text))
            if number.family in _WORK or (not number.word and block.kind == "paragraph" and block.text[:2] == "**")
        ]
        ends = [*(block.start_line - 1 for block, _ in lines[1:]), section.blocks[-1].end_line if lines else 0]
        for (block, number), end in zip(lines, ends, strict=False):
            named[number.family, role].append((block, end if block.kind == "paragraph" else block.end_line))
    for (family, role), members in named.items():
        yield _series("named lines", role, members, family, less=0 if family else 14)


def _list_series(sections: list[Section]) -> Iterator[Series]:
    # Lists of one form in a section and its subsections, such as checkboxes grouped by area, are one series.
    gathered: dict[tuple[str, SectionRole, object], list[Member]] = defaultdict(list)
    for section in sections:
        role = _place(section)
        owner = next((s for s in (section, *section.ancestors()) if s.own_role), None)
        outermost = [b for b in section.blocks if (b.kind, b.level) in (("item", 1), ("row", 0)) and not b.quoted]
        for group, grouped in groupby(outermost, key=lambda block: block.group):
            blocks = list(grouped)
            form = _form(blocks)
            blocks = blocks[1:] if blocks[0].kind == "row" else blocks
            continues = form == "checkboxes" or (form == "numbered list" and bool(role))
            key = (form, role, owner if continues else group if form.endswith("rows") else section)
            gathered[key] += [(block, block.end_line) for block in blocks]
    for (form, role, holder), members in gathered.items():
        # Below subheadings, lists are the details of those headings.
        headed = holder.children if isinstance(holder, Section) and role and members else []
        below = any(child.heading.start_line < members[0][0].start_line for child in headed[:1])
        yield _series(form, role, members, less=10 * below + _doubt(form, role, holder, members))


def _doubt(form: str, role: SectionRole, holder: object, members: list[Member]) -> int:
    """Where no heading says "steps", a list of facts or of rules that are kept is not the work."""
    if role not in ("", "approach") or not members:
        return 0
    if form == "checkboxes":
        kept = all(block.ticked for block, _ in members) and not number_of(members[0][0].text)
        if not kept or 2 * _orders(members) >= len(members):
            return 0
        # "Progress" tells what was done, in any words.
        told = isinstance(holder, Section) and "progress" in normal(holder.heading.text)
        return 0 if told else 100 if _are_statements(members) else 20
    if form != "numbered list" or role or not isinstance(holder, Section) or holder.is_top:
        return 0
    proposed = any(says("proposing", s.heading.text) for s in (holder, *holder.ancestors()) if not s.is_top)
    return 0 if proposed or 3 * _orders(members) >= len(members) or not _are_statements(members) else 100


def _orders(members: list[Member]) -> int:
    """How many open with a verb such as "Add", perhaps after a label."""
    titles = [without_number(without_markup(block.text[:200])) for block, _ in members]
    return sum(opens_with("building", title) or opens_with("building", title.partition(": ")[2]) for title in titles)


def _are_statements(members: list[Member]) -> bool:
    return 2 * sum(says("stating", block.text[:200]) for block, _ in members) >= len(members)


def _last_resorts(sections: list[Section]) -> Iterator[Series]:
    """Work that stands only under Next steps or Design, or under Tests in a plan that is about tests."""
    about_tests = any(section.is_top and "test" in normal(section.heading.text) for section in sections)
    for section in sections:
        title = section.heading.text
        if section.own_role == "other" and (says("last_resort", title) or (about_tests and _is_aside(section))):
            items = [(b, b.end_line) for b in section.blocks if (b.kind, b.level) == ("item", 1) and not b.quoted]
            for members in ([(child.heading, child.end_line) for child in section.children], items):
                # The verbs are known in English only.
                is_work = 2 * _orders(members) > len(members) or not title.isascii()
                if len(members) > 1 and is_work:
                    first = members[0][0]
                    ordered = first.number or first.ticked is not None or number_of(first.text)
                    yield Series("numbered list" if ordered else "bullets", _LAST_RESORT, members)


def _file_series(sections: list[Section]) -> Iterator[Series]:
    """Under "Files to change", a heading or a numbered item for each file. Bullets there are only an inventory."""
    found: dict[str, list[Member]] = defaultdict(list)
    for section in sections:
        if section.own_role and says("by_file", section.heading.text) and not _is_aside(section):
            items = [(b, b.end_line) for b in section.blocks if b.level == 1 and b.number is not None]
            headings = [(child.heading, child.end_line) for child in section.children]
            for form, members in (("headed files", headings), ("numbered files", items)):
                counted = members is headings and "file" in normal(section.heading.text)
                if 2 * sum(_is_a_file(block, counted) for block, _ in members) > len(members):
                    found[form] += members
    for form, members in found.items():
        yield _series(form, "other", sorted(members, key=lambda member: member[0].start_line))


def _is_a_file(block: Block, if_numbered: bool) -> bool:
    return any(spot_paths(block.text)) or (if_numbered and number_of(block.text) is not None)


def _form(blocks: list[Block]) -> str:
    if blocks[0].kind == "row":
        first_cells = [block.text.split(" | ")[0].strip("* ") for block in blocks[1:]]
        return "numbered rows" if all(cell[:6].rstrip(".")[-1:].isdigit() for cell in first_cells) else "rows"
    if blocks[0].ticked is not None:
        return "checkboxes"
    if blocks[0].number is not None:
        return "numbered list"
    return "bold bullets" if all(block.text.startswith(("**", "~~**")) for block in blocks) else "bullets"
