"""What a comment calls each step: the name that its plan gives it."""

import re
from collections import Counter
from dataclasses import replace

from planharden.plan.outline.sections import Section, number_of
from planharden.plan.types import Anchor

_FIRST_CELL = re.compile(r"(\d{1,3}(?:\.\d{1,3})*)\.? \| ")


def with_names(steps: list[Anchor], sections: list[Section]) -> list[Anchor]:
    """Where numbers start again, the phase is a part of the name. A name that still fits two steps is not given."""
    names = [_own_name(step) for step in steps]
    if len(set(filter(None, names))) < len(list(filter(None, names))):
        phases = {
            line: section.number.written
            for section in reversed(sections)
            if section.number and section.number.word
            for line in range(section.heading.start_line + 1, section.end_line + 1)
        }
        names = [
            f"{phases[step.start_line]}, {name}" if name and step.start_line in phases else name
            for step, name in zip(steps, names, strict=True)
        ]
    uses = Counter(names)
    return [replace(step, name=name) if uses[name] == 1 else step for step, name in zip(steps, names, strict=True)]


def _own_name(step: Anchor) -> str:
    number = number_of(step.title)
    in_list = next((alias for alias in step.aliases if alias.isdigit()), "")
    # "Support 2 currencies" opens with a word and a number too, but nothing sets them off.
    if number and number.word and (number.family or (not in_list and _is_set_off(step.title, number.written))):
        return number.written
    cell = _FIRST_CELL.match(step.title)
    bare = cell[1] if cell else number.number if number and not number.word else in_list
    return f"Step {bare}" if bare else ""


def _is_set_off(title: str, written: str) -> bool:
    return not title.partition(written)[2].lstrip()[:1].isalnum()
