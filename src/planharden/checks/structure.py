"""Notes on what a plan's structure lacks. They never count in the verdict."""

import re

from planharden.plan.subject import Subject


def structure_notes(subject: Subject) -> list[str]:
    plans = [document.plan for document in subject.documents]
    notes = []
    if not any(plan.steps for plan in plans):
        notes.append("No steps were found. Numbered steps let findings, and builders, point at one.")
    if not any(re.search(r"\w/\w+\.\w|`\w+\.\w{1,4}`", document.text) for document in subject.documents):
        notes.append("No files are named, so the plan cannot be checked against the repository.")
    if not any(plan.criteria or any("criteria" in s.title.lower() for s in plan.sections) for plan in plans):
        notes.append("No acceptance criteria were found, so nothing says when the work is done.")
    return notes
