"""A reference to a part of the plan that is not there, and ids that do not add up."""

import re
from collections.abc import Iterator, Sequence

from planharden.checks.broken_link import broken_links
from planharden.checks.check import Check
from planharden.checks.dependency_cycle import circles
from planharden.checks.ids import Definition, IdReference, PlanId, PlanIds, ids_in, read_ids
from planharden.checks.lines import covered, finding, settled
from planharden.checks.wording import is_dependency, is_foreign, is_known_gone, is_pointer
from planharden.findings.finding import Finding
from planharden.plan.quotes import fold
from planharden.plan.subject import Subject

_NAME = "broken-reference"
_ALL_CRITERIA = re.compile(r"\b(?:all|every|each) (?:the )?(?:ACs?|acceptance|criteri)", re.IGNORECASE)


def broken_references(subject: Subject) -> Iterator[Finding]:
    documents = [read_ids(document) for document in subject.documents]
    yield from _dangling(documents)
    for ids in documents:
        yield from _duplicates(ids)
        yield from circles(ids)
    yield from _uncovered(documents)


class _Parts:
    """What the documents of a subject define between them."""

    def __init__(self, documents: Sequence[PlanIds]) -> None:
        definitions = [each for ids in documents for each in ids.definitions]
        self.defined = {each.id for each in definitions}
        anchors = {(ids.document.path, a.start_line) for ids in documents for a in ids.document.plan.anchors}
        # A note that begins with a struck unit's id does not bring the unit back.
        standing = {
            each.id
            for ids in documents
            for each in ids.definitions
            if not each.struck and (ids.document.path, each.block.start_line) in anchors
        }
        self.struck = {each.id for each in definitions if each.struck} - standing
        self._numbers = {number for ids in documents for number in ids.numbers}
        self._steps = max(len(ids.document.plan.steps) for ids in documents)
        self._first: dict[str, int] = {}
        for family, number in self.defined:
            self._first[family] = min(_whole(number), self._first.get(family, _whole(number)))
        self._wholes = {PlanId(family, str(_whole(number))) for family, number in self.defined}
        # Kinds of part that the plan also uses for something else, such as the steps of a document that it edits.
        self.shared = {r.ids[-1].family for ids in documents for r in ids.references if is_foreign(r)} | {
            each.family
            for ids in documents
            for block in ids.document.plan.blocks
            if block.kind == "code"
            for each in ids_in(block.text)
        }

    def lacks(self, part: PlanId) -> bool:
        family, whole = part.family, _whole(part.number)
        # 2.3 and 2b may be the third item or second half of part 2.
        if PlanId(family, str(whole)) in self._wholes:
            return False
        if family in self._first:
            # What comes before the first part was in an earlier plan.
            return whole > self._first[family] and not (family == "step" and part.number in self._numbers)
        return family in ("step", "task") and 1 < self._steps < whole and str(whole) not in self._numbers


def _dangling(documents: Sequence[PlanIds]) -> Iterator[Finding]:
    parts = _Parts(documents)
    # What is explained once need not be explained at each mention.
    passed = {r.ids[-1] for ids in documents for r in ids.references if is_foreign(r) and r.ids[-1] not in parts.struck}
    for ids in documents:
        quiet = settled(ids.document)
        for reference in ids.references:
            part = reference.ids[-1]
            struck = part in parts.struck
            if part in passed or quiet[reference.line] or not (struck or parts.lacks(part)):
                continue
            if _is_meant(reference, parts):
                passed.add(part)
                yield finding(
                    _NAME,
                    ids.document,
                    reference.line,
                    f"{reference.written} is referred to but {'struck' if struck else 'does not exist'}",
                    "Whoever builds the plan cannot tell what this relies on.",
                    "Refer to the part that is meant, or remove the reference.",
                    certain=is_dependency(reference) or " " not in reference.written,
                )


def _is_meant(reference: IdReference, parts: _Parts) -> bool:
    """Whether it can only be meant as a standing part of this plan."""
    if reference.quoted or is_foreign(reference):
        return False
    if is_dependency(reference):
        return True
    family = reference.ids[-1].family
    if is_known_gone(reference):
        return False
    if family in ("unit", "criterion", "ticket"):
        return " " not in reference.written or is_pointer(reference)
    # A phase past the last one is usually later work.
    return family != "phase" and family not in parts.shared and is_pointer(reference)


def _duplicates(ids: PlanIds) -> Iterator[Finding]:
    plan, quiet = ids.document.plan, settled(ids.document)
    starts = {anchor.start_line for anchor in plan.units + plan.criteria + plan.steps}
    parents = _parent_headings(ids)
    runs: dict[tuple[str, str, int], dict[PlanId, Definition]] = {}
    reported: set[PlanId] = set()
    for each in ids.definitions:
        block = each.block
        if each.struck or (block.start_line not in starts and each.id.family != "ticket"):
            continue
        run = runs.setdefault((each.id.family, block.kind, block.level), {})
        if first := run.get(each.id):
            last = next(reversed(run.values()))
            apart = (parents[last.block.start_line], last.block.group) != (parents[block.start_line], block.group)
            if apart and (first is not last or len(run) == 1):
                # The numbering starts again, or a second list goes over the same parts.
                run.clear()
            elif each.id not in reported and not quiet[block.start_line] and _differ(first, each):
                reported.add(each.id)
                yield finding(
                    _NAME,
                    ids.document,
                    block.start_line,
                    f"{each.written} is defined twice",
                    "A reference to it could mean either one.",
                    "Give this one an id that is not in use.",
                )
        run[each.id] = each


def _differ(first: Definition, second: Definition) -> bool:
    """Not "Phase 2: Import" and "Phase 2 (continued)" or "Phase 2 tests"."""
    one, other = fold(first.title), fold(second.title)
    return not (one.startswith(other) or other.startswith(one)) and (
        " " not in second.written or (one[:1] == other[:1] and not one[:1].isalnum())
    )


def _parent_headings(ids: PlanIds) -> dict[int, int]:
    """For each line that defines a part, the line of the heading above it."""
    parents = dict.fromkeys((each.block.start_line for each in ids.definitions), 0)
    above: list[tuple[int, int]] = []
    for block in ids.document.plan.blocks:
        while block.kind == "heading" and above and above[-1][0] >= block.level:
            above.pop()
        parents[block.start_line] = above[-1][1] if above else 0
        if block.kind == "heading":
            above.append((block.level, block.start_line))
    return parents


def _uncovered(documents: Sequence[PlanIds]) -> Iterator[Finding]:
    cited: set[PlanId] = set()
    paired: set[PlanId] = set()
    for ids in documents:
        document = ids.document
        in_unit = covered(document, (unit for unit in document.plan.units if not unit.struck))
        if any(in_unit[line] and _ALL_CRITERIA.search(text) for line, text in enumerate(document.lines, 1)):
            return
        # A criterion may name its unit, or a table may pair the two.
        with_unit = {r.line for r in ids.references if r.ids[-1].family == "unit"}
        with_unit.update(d.block.start_line for d in ids.definitions if d.id.family == "unit" and not d.struck)
        cited.update(part for r in ids.references if in_unit[r.line] for part in r.ids)
        paired.update(part for r in ids.references if r.line in with_unit for part in r.ids)
        paired.update(d.id for d in ids.definitions if in_unit[d.block.start_line] or d.block.start_line in with_unit)
    criteria = {part for ids in documents for each in ids.document.plan.criteria for part in ids_in(each.key)}
    # A passing mention of one criterion among many is not a habit of citing them.
    if not criteria & cited or 3 * len(criteria & (cited | paired)) < len(criteria):
        return
    wanting = criteria - cited - paired
    for ids in documents:
        quiet = settled(ids.document)
        for criterion in ids.document.plan.criteria:
            if not quiet[criterion.start_line] and not wanting.isdisjoint(ids_in(criterion.key)):
                wanting.difference_update(ids_in(criterion.key))
                yield finding(
                    _NAME,
                    ids.document,
                    criterion.start_line,
                    f"No unit covers {criterion.key}",
                    "Units cite the criteria that they meet, and none cites this one.",
                    "Cite it in the unit that meets it, or add that unit.",
                    certain=False,
                )


def _whole(number: str) -> int:
    return int(re.split(r"\D", number)[0] or 0)


CHECKS = [
    Check(lambda subject, _: broken_references(subject)),
    Check(broken_links, needs_repository=True, subjects=["plan"], rule="link"),
]
