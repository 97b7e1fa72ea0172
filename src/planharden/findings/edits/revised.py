"""A document as it would be after an edit."""

from dataclasses import replace

from planharden.errors import UnreadableError
from planharden.findings.edits.locate import apply_edits
from planharden.findings.finding import Edit
from planharden.plan.outline.read import read_plan
from planharden.plan.subject import Document


def revised(document: Document, edit: Edit) -> Document | None:
    """None if it would no longer read as a plan."""
    text = "\n".join(apply_edits(document.lines, [edit])) + "\n"
    try:
        plan = read_plan(document.path, text)
    except UnreadableError:
        return None
    # In a plan of several files, only the tasks file keeps its steps.
    if plan.steps and not document.plan.steps and read_plan(document.path, document.text).steps:
        plan = replace(plan, steps=())
    return replace(document, text=text, plan=plan)
