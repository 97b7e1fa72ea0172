"""Tells a design from a plan."""

from planharden.config.repository import RepoConfig
from planharden.plan.designs import as_design, reads_like_a_design
from planharden.plan.subject import Subject


def as_it_is_meant(subject: Subject, config: RepoConfig) -> Subject:
    """The repository's patterns decide. A file that they do not match was named by someone, and goes by its text."""
    first = subject.documents[0]
    if subject.kind != "plan" or subject.is_design:
        return subject
    # A folder's design.md does not make a design of the tasks beside it.
    if all(config.is_design(d.path) for d in subject.documents if d is first or not d.supporting):
        return as_design(subject)
    is_named = first.path == subject.name and not config.is_plan(first.path)
    return as_design(subject) if is_named and reads_like_a_design(first) else subject
