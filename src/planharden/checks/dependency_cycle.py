"""Parts of a plan that wait for each other."""

import re
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from planharden.checks.ids import Definition, IdReference, PlanId, PlanIds, ids_in
from planharden.checks.lines import finding, settled
from planharden.checks.wording import DEPENDS, is_dependency, is_foreign
from planharden.findings.finding import Finding

_CLAUSE_START = re.compile(r"[.;,(（|—–\n]\s|[(（\n]| - ")
_SUBJECT = re.compile(r"\W*(?:(?:this(?: \w+)?|it)\W*)?", re.IGNORECASE)
# Each circle costs a pass over the whole graph.
_MOST_CIRCLES = 5


def circles(ids: PlanIds) -> Iterator[Finding]:
    needs: dict[PlanId, dict[PlanId, IdReference]] = {}
    for part, reference in _dependencies(ids):
        needs.setdefault(part, {}).update((other, reference) for other in reference.ids if other != part)
    names = {each.id: each.written for each in reversed(ids.definitions)}
    order = {each.id: each.block.start_line for each in reversed(ids.definitions)}
    for _ in range(_MOST_CIRCLES):
        try:
            TopologicalSorter(needs).prepare()
            return
        except CycleError as error:
            circle: list[PlanId] = error.args[1][:0:-1]
        start = circle.index(min(circle, key=order.__getitem__))
        circle = circle[start:] + circle[:start]
        yield finding(
            "broken-reference",
            ids.document,
            needs[circle[0]][circle[1]].line,
            "These depend on each other in a circle: " + " → ".join(names[part] for part in [*circle, circle[0]]),
            "None of them can be started first.",
            "Remove one of the dependencies, or move what they share into a step of its own.",
            severity="high",
        )
        for part in circle:
            del needs[part]


def _dependencies(ids: PlanIds) -> Iterator[tuple[PlanId, IdReference]]:
    quiet = settled(ids.document)
    counts = Counter(each.id for each in ids.definitions)
    waiting = ids.definitions[::-1]
    around: dict[str, list[Definition]] = {}
    for reference in ids.references:
        while waiting and waiting[-1].block.start_line <= reference.line:
            around.setdefault(waiting[-1].id.family, []).append(waiting.pop())
        family = reference.ids[-1].family
        owners = around.get(family, [])
        while owners and owners[-1].end_line < reference.line:
            owners.pop()
        if quiet[reference.line] or not is_dependency(reference) or is_foreign(reference):
            continue
        clause = _CLAUSE_START.split(DEPENDS.sub("", reference.before))[-1]
        # "U2 depends on U1" may stand in any unit; "the cache depends on U1" says nothing of the unit it is in.
        named = ids_in(clause)
        part = named[0] if len(named) == 1 else owners[-1].id if owners and _SUBJECT.fullmatch(clause) else None
        # Steps are often numbered afresh in each task.
        if part and part.family == family and counts[part] and (family != "step" or counts[part] == 1):
            yield part, reference
