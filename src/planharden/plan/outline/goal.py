"""What a plan says it is for, what it leaves out, and when it is done."""

import re
from collections.abc import Iterator, Sequence

from planharden.plan.outline.sections import OPENING, Label, Section, labels
from planharden.plan.outline.tables import table_labels
from planharden.plan.outline.vocabulary import SectionRole, normal, role_of, says, without_markup
from planharden.plan.types import Anchor, Block, Span

_SHORTEST_LEAD = 30
_SHORTEST_ACCOUNT = 80
# The document, its title and its first two parts.
_OPENING_SECTIONS = 4
_CODE_OR_LINK = re.compile(r"`[^`]*`|\[[^\[\]]*\]\([^()]*\)")
_METADATA = re.compile(r"[^:：.]{1,30}[:：]")


class Intent:
    def __init__(self, sections: list[Section], steps: Sequence[Anchor]) -> None:
        # A step's own "Goal" or "Success criteria" is not the plan's.
        self._in_steps = {line for step in steps for line in range(step.start_line, step.end_line + 1)}
        in_body = [
            step.start_line for step in steps if sections[1:] and step.start_line > sections[1].heading.start_line
        ]
        self._first_step = min(in_body, default=sections[0].end_line + 1)
        self._sections = sections
        self._labels = [(section, label) for section in sections for label in labels(section)]
        # Further down, a table with a row for "Purpose" describes some part of the design.
        self._labels += [
            (section, label)
            for index, section in enumerate(sections)
            for label in table_labels(section)
            if index < _OPENING_SECTIONS or section.role in OPENING or role_of(label.name) not in OPENING
        ]

    def goal(self, in_front_matter: Span | None) -> Span | None:
        return (
            next(self._stated("goal"), None)
            or in_front_matter
            or next(self._stated("summary"), None)
            or self._lead()
            or next(self._stated("reason"), None)
            or self._in_context()
            or self._in_opening("overview")
            or self._in_opening("scope")
        )

    def exclusions(self) -> list[Span]:
        headed = self._headed("exclusions")
        labelled = [
            _span(label)
            for section, label in self._labels
            if label.text and (role_of(label.name) == "exclusions" or _is_out(section, label))
        ]
        stated = headed + labelled
        stated.sort(key=lambda span: span.start_line in self._in_steps)
        return _disjoint([*stated, *self._excluding_lines()])

    def success(self) -> list[Span]:
        labelled = [_span(label) for _, label in self._labels if role_of(label.name, exact=True) == "criteria"]
        return _disjoint(self._headed("criteria") + labelled)

    def outside_steps(self, spans: list[Span]) -> list[Span]:
        return [span for span in spans if span.start_line not in self._in_steps]

    def _stated(self, role: SectionRole) -> Iterator[Span]:
        """Sections and labelled lines with this role, in the order of the plan."""
        # Labels first: in a section of labelled lines, such as "Goal capsule", one line is the goal itself.
        spans: list[Span | None] = [
            _span(label)
            for section, label in self._labels
            if label.text and role_of(label.name, exact=True) == role and not _is_detail(section)
            if role == "goal" or not section.role
        ]
        spans += [_body(s) for s in self._sections if s.own_role == role and not _is_detail(s.parent)]
        found = [span for span in spans if span and span.start_line not in self._in_steps]
        # A summary after the steps sums them up; it does not say what they are for.
        found = [span for span in found if role == "goal" or span.start_line < self._first_step]
        return iter(sorted(found, key=lambda span: span.start_line))

    def _lead(self) -> Span | None:
        """A paragraph of prose right below the title."""
        top = [s for s in self._sections[:2] if not s.role and not s.number and (s.heading.level <= 1 or s.is_top)]
        for block in (block for section in top for block in section.blocks):
            text = without_markup(block.text)
            is_prose = block.kind == "paragraph" and not block.level and not _METADATA.match(text)
            long_enough = len(text.encode()) >= _SHORTEST_LEAD and not text.endswith((":", "：")) and text[0] != "<"
            if is_prose and long_enough and block.start_line not in self._in_steps and not says("boilerplate", text):
                return Span(text, block.start_line, block.end_line)
        return None

    def _in_context(self) -> Span | None:
        """Context is often a list of files. It has the goal where it opens with prose, or a sentence says so."""
        contexts = [s for s in self._sections if s.own_role == "context" and s.blocks and not _is_detail(s.parent)]
        contexts = [s for s in contexts if s.heading.start_line not in self._in_steps]
        if contexts and _is_account(contexts[0].blocks[0]):
            return _body(contexts[0])
        blocks = [block for section in contexts for block in section.blocks if block.kind == "paragraph"]
        return _joined([block for block in blocks if says("aiming", block.text)][:1])

    def _in_opening(self, phrases: str) -> Span | None:
        """The prose that opens a part such as Scope or "Implementation overview", before the steps."""
        for section in self._sections:
            named = section.own_role not in ("", "exclusions") and says(phrases, section.heading.text)
            if named and section.heading.start_line < self._first_step and not _is_detail(section.parent):
                first = [block for block in section.blocks[:1] if block.kind == "paragraph"]
                span = _joined(first)
                if span and len(span.text.encode()) >= _SHORTEST_LEAD and not _METADATA.match(span.text):
                    return span
        return None

    def _headed(self, role: SectionRole) -> list[Span]:
        return [
            Span(
                without_markup(" ".join(block.text for block in _all_blocks(section))),
                section.heading.start_line,
                section.end_line,
            )
            for section in self._sections
            if section.own_role == role
        ]

    def _excluding_lines(self) -> Iterator[Span]:
        for section in self._sections:
            for block in section.blocks:
                is_table_head = block.kind == "row" and block.start_line == block.group
                if block.kind != "code" and not is_table_head and says("excluding", block.text):
                    own_end = min(block.start_line + block.text.count("\n"), block.end_line)
                    yield Span(without_markup(block.text), block.start_line, own_end)


def _is_detail(section: Section | None) -> bool:
    return section is not None and section.role in ("other", "criteria", "exclusions")


def _is_account(block: Block) -> bool:
    words = _CODE_OR_LINK.sub("", block.text)
    return (
        block.kind == "paragraph"
        and len(words.encode()) >= _SHORTEST_ACCOUNT
        and not _METADATA.match(without_markup(words))
    )


def _is_out(section: Section, label: Label) -> bool:
    return normal(label.name) == "out" and says("scope", section.heading.text)


def _span(label: Label) -> Span:
    return Span(label.text, label.start_line, label.end_line)


def _all_blocks(section: Section) -> list[Block]:
    return section.blocks + [block for child in section.children for block in _all_blocks(child)]


def _body(section: Section) -> Span | None:
    own = section.blocks or [b for child in section.children[:1] if not child.own_role for b in _all_blocks(child)]
    return _joined([b for b in own if b.kind != "code" and not says("boilerplate", b.text[:400])])


def _joined(blocks: list[Block]) -> Span | None:
    text = without_markup(" ".join(block.text for block in blocks))
    return Span(text, blocks[0].start_line, max(block.end_line for block in blocks)) if text else None


def _disjoint(spans: list[Span]) -> list[Span]:
    """Leaves out each span that starts inside an earlier one."""
    kept, taken = [], set[int]()
    for span in spans:
        if span.start_line not in taken:
            kept.append(span)
            taken.update(range(span.start_line, span.end_line + 1))
    return kept
