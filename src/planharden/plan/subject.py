"""What is reviewed: one or more documents, masked and outlined on entry."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from planharden import limits
from planharden.errors import UnreadableError
from planharden.plan.formats.visible_text import is_html, visible_lines, without_styles
from planharden.plan.multi_file import STEPS_FILE, is_main, is_prose, part_name
from planharden.plan.outline.read import read_plan
from planharden.plan.outline.vocabulary import spelling
from planharden.plan.quotes import Lines, Passage, QuoteIndex
from planharden.plan.types import Anchor, Block, Plan
from planharden.plan.wayfinder import WayfinderContext
from planharden.text.decode import SavedAs, decode
from planharden.text.masking import Secret, mask
from planharden.text.strings import split_lines

_LFS_POINTER = "version https://git-lfs.github.com/spec/"
_BLOCK_TAG = re.compile(r"(?=</?(?!(?:a|b|i|u|s|em|strong|code|mark|sub|sup|wbr)[\s/>])[a-z])", re.IGNORECASE)

SubjectKind = Literal["plan", "issue", "pasted", "map", "ticket"]


@dataclass(frozen=True)
class Document:
    path: str
    text: str
    plan: Plan
    secrets: tuple[Secret, ...]
    saved_as: SavedAs
    # Whether its lists are not taken for steps: it is a design, or they give way to those of a tasks file.
    steps_dropped: bool = False
    # A part that backs up a plan's main files, such as its research or a contract.
    supporting: bool = False

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @property
    def is_html(self) -> bool:
        return is_html(self.path, self.text)

    @property
    def for_critics(self) -> str:
        return without_styles(self.text) if self.is_html else self.text

    def outline_of(self, text: str) -> Plan:
        """How another text would be read in this document's place."""
        plan = _supporting_outline(self.path, text) if self.supporting else read_plan(self.path, text)
        return replace(plan, steps=()) if self.steps_dropped else plan

    def find(self, quote: str) -> list[Lines]:
        """In HTML a quote may be of the source or of what the page shows."""
        return self._quotes.find(quote) or (self._quotes.find(" ".join(visible_lines(quote))) if self.is_html else [])

    def passages(self, quote: str) -> list[Passage]:
        """Like `find`, for a quote that a model has retyped."""
        return self._quotes.passages(quote) or (self._quotes.passages(" ".join(_shown(quote))) if self.is_html else [])

    def anchor_at(self, line: int) -> Anchor | None:
        """The most specific anchor that holds a line."""
        return self._innermost.get(line)

    def section_at(self, line: int) -> Anchor | None:
        return self._innermost_section.get(line)

    def is_struck(self, line: int) -> bool:
        return line in self._struck

    @cached_property
    def by_spelling(self) -> dict[str, list[Anchor]]:
        found: dict[str, list[Anchor]] = {}
        for anchor in self.plan.anchors:
            names = [anchor.key, anchor.title, anchor.title.partition(":")[0], *anchor.aliases]
            names += [anchor.title.partition(alias)[2] for alias in anchor.aliases[:1] if alias in anchor.title[:40]]
            names += [f"step {anchor.key[1:]}"] if anchor.kind == "step" else []
            for spelt in set(map(spelling, names)):
                found.setdefault(spelt, []).append(anchor)
        return found

    @cached_property
    def _quotes(self) -> QuoteIndex:
        return QuoteIndex(_shown(self.text) if self.is_html else self.lines)

    @cached_property
    def _innermost(self) -> dict[int, Anchor]:
        plan = self.plan
        return _by_line(plan.sections + plan.steps + plan.criteria + plan.units)

    @cached_property
    def _innermost_section(self) -> dict[int, Anchor]:
        return _by_line(self.plan.sections)

    @cached_property
    def _struck(self) -> dict[int, Anchor]:
        # A title such as "Plan (superseded)" does not put the whole plan beyond review.
        return _by_line([anchor for anchor in self.plan.anchors if anchor.struck and anchor.level != 1])


def _shown(html: str) -> list[str]:
    """With a space between cells and blocks, whose words would otherwise run together."""
    return visible_lines(_BLOCK_TAG.sub(" ", html))


def _by_line(anchors: Sequence[Anchor]) -> dict[int, Anchor]:
    """Later anchors win."""
    return {line: anchor for anchor in anchors for line in range(anchor.start_line, anchor.end_line + 1)}


@dataclass(frozen=True)
class Subject:
    kind: SubjectKind
    name: str
    documents: tuple[Document, ...]
    revision: str = ""
    title: str = ""
    wayfinder: WayfinderContext = field(default_factory=WayfinderContext)
    is_design: bool = False
    # Sentences that name the files of its folder that were not read.
    left_out: tuple[str, ...] = ()
    # Those of them that are the plan's own prose, by path, each with the reason.
    unread_parts: tuple[tuple[str, str], ...] = ()

    @cached_property
    def digest(self) -> str:
        """Of the text and its frame alone, so that a plan keeps it when its file is renamed."""
        return hashlib.sha256(
            "\0".join([*(d.text for d in self.documents), *filter(None, [self.frame])]).encode(errors="replace")
        ).hexdigest()[:16]

    @property
    def is_too_short(self) -> bool:
        """Blocks count too, as a whole HTML page may stand on one line."""
        length = sum(max(len(split_lines(d.text.strip())), len(d.plan.blocks)) for d in self.documents)
        return self.kind in ("plan", "pasted") and length < limits.FEWEST_LINES

    @property
    def reading_notices(self) -> list[str]:
        encodings = (notice for document in self.documents for notice in document.saved_as.notices(document.path))
        return [*encodings, *self.left_out]

    @property
    def is_wayfinder(self) -> bool:
        return self.kind in ("map", "ticket")

    @property
    def frame(self) -> str:
        """The same words are another ticket under another title or map."""
        if not self.is_wayfinder:
            return ""
        map_ = self.wayfinder.map.reference if self.wayfinder.map else None
        return hashlib.sha256(repr((self.kind, self.title, map_)).encode()).hexdigest()[:8]

    def is_editable(self, document: Document) -> bool:
        """A map's list of tickets is our own writing, which nobody could paste anywhere."""
        return self.kind != "map" or document is self.documents[0]

    def document(self, path: str) -> Document | None:
        return next((document for document in self.documents if document.path == path), None)


def read_document(path: str, data: bytes, supporting: bool = False) -> Document:
    text, saved_as = decode(data, path, limits.PLAN_BYTES)
    if not text.strip():
        raise UnreadableError(f"{path} is empty.")
    if text.startswith(_LFS_POINTER):
        raise UnreadableError(f"{path} is a Git LFS pointer, not the plan. Keep plans as ordinary files.")
    text, secrets = mask(text)
    plan = _supporting_outline(path, text) if supporting else read_plan(path, text)
    return Document(path, text, plan, secrets, saved_as, supporting=supporting)


def _supporting_outline(path: str, text: str) -> Plan:
    """Such a part describes the product, so its lists are no steps and its verbs change no file of the repository."""
    if not is_prose(path):
        return Plan(blocks=(Block("code", text, 1, len(split_lines(text))),))
    plan = read_plan(path, text)
    files = tuple(replace(file, action="mention") for file in plan.files)
    plan = replace(plan, goal=None, steps=(), units=(), files=files)
    # A checklist is about the writing of the plan, and asks nothing of the code.
    is_checklist = path.lower().split("/")[-2:-1] == ["checklists"]
    return replace(plan, criteria=(), success=(), exclusions=()) if is_checklist else plan


def of_files(name: str, files: Sequence[tuple[str, bytes]], revision: str = "") -> Subject:
    """One plan in one file or several."""
    # A scaffold leaves the files that are not written yet empty.
    written = [file for file in files if file[1].strip()] or files[:1]
    documents = [
        read_document(path, data, path != name and not is_main(part_name(name, path))) for path, data in written
    ]
    return Subject("plan", name, as_one_plan(documents), revision)


def as_one_plan(documents: Sequence[Document]) -> tuple[Document, ...]:
    """Where a tasks file has steps, they are the plan's only ones."""
    tasks = next((d for d in documents if d.path.lower().endswith(STEPS_FILE) and d.plan.steps), None)
    return tuple(without_steps(d) if tasks and d is not tasks and d.plan.steps else d for d in documents)


def without_steps(document: Document) -> Document:
    return replace(document, plan=replace(document.plan, steps=()), steps_dropped=True)


def read_subject(kind: SubjectKind, name: str, data: bytes, revision: str = "", title: str = "") -> Subject:
    return Subject(kind, name, (read_document(name, data),), revision, mask(title)[0])
