"""Notes on what a plan's structure lacks. They never count in the verdict."""

from planharden.plan.outline.completion import says_when_done
from planharden.plan.subject import Subject


def structure_notes(subject: Subject) -> tuple[str, ...]:
    plans = [document.plan for document in subject.documents]
    with_steps = [plan for plan in plans if plan.steps]
    lacking = {
        "No steps were found. Numbered steps give findings, and builders, something to point at.": not with_steps,
        "No files are named, so the plan cannot be checked against the repository.": not any(p.files for p in plans),
        "No acceptance criteria were found, so nothing says when the work is done.": not any(
            map(says_when_done, plans)
        ),
        "The steps are in no stated order.": any(len(plan.steps) > 1 and not plan.ordered for plan in with_steps),
    }
    return (*(note for note, is_lacking in lacking.items() if is_lacking), *(n for plan in plans for n in plan.notes))
