"""Whether a plan says, in any form, how to tell that the work is done."""

import re

from planharden.plan.outline.sections import without_number
from planharden.plan.outline.vocabulary import is_phrased, role_of, says, without_markup
from planharden.plan.types import Anchor, Block, Plan

_LABEL = re.compile(r"^\W{0,6}([^\W\d][^:：\n]{1,40})[:：]", re.MULTILINE)
# Gherkin and OpenSpec, in prose or in a fence; and EARS, as Kiro writes it.
_SCENARIO = re.compile(
    r"(?i:^\W{0,12}(?:given|when)\b.{1,300}\n(?:\W{0,12}(?:and|but|when)\b.{1,300}\n){0,9}\W{0,12}then\b)"
    r"|(?i:(?:^|:)\W{0,12}given\b.{1,300}?\bwhen\b.{1,300}?\bthen\b)"
    r"|^\W{0,12}(?:WHEN|IF|WHILE|THE)\b.{1,300}?\bSHALL\b",
    re.MULTILINE,
)


def says_when_done(plan: Plan) -> bool:
    """Criteria count, and so do scenarios, a part or a step that checks the result, and a step's own checks."""
    if plan.criteria or plan.success:
        return True
    starts = {step.start_line for step in plan.steps}
    filled = [part for part in plan.sections if part.end_line > part.start_line and part.start_line not in starts]
    parts = [without_number(part.title) for part in filled if not part.struck]
    steps = [without_number(step.title) for step in plan.steps if not step.struck]
    last = [without_markup(b.text) for step in plan.steps[-1:] for b in plan.blocks if _is_item_of(step, b)]
    return (
        any(is_phrased("checking", title) or is_phrased("testing", title) for title in parts)
        or any(is_phrased("checking", title) or says("accepting", title) for title in steps)
        or any(is_phrased("confirming", title) for title in steps[-2:] + last)
        or any(map(_states_a_check, plan.blocks))
        or bool(_SCENARIO.search("\n".join(block.text for block in plan.blocks)))
    )


def _is_item_of(step: Anchor, block: Block) -> bool:
    return block.kind == "item" and step.holds(block.start_line)


def _states_a_check(block: Block) -> bool:
    if block.kind in ("code", "heading"):
        return False
    if block.kind == "row":
        names = block.text.split(" | ") if block.start_line == block.group else []
    else:
        names = [without_markup(name) for name in _LABEL.findall(block.text)]
    labelled = any(is_phrased("checking", name) or role_of(name, exact=True) == "criteria" for name in names)
    return labelled or says("finishing", block.text)
