"""Runs the free checks, against the repository where there is one."""

import asyncio
from dataclasses import dataclass

from planharden.checks.paths.files import RepoFiles
from planharden.checks.registry import CHECK_NAMES, run_checks
from planharden.checks.structure import structure_notes
from planharden.findings.finding import Finding
from planharden.plan.subject import Subject
from planharden.ports.repository import RepositoryError
from planharden.reading.repository_files import read_repo_files
from planharden.review.context import ReviewContext


@dataclass(frozen=True)
class Checked:
    findings: list[Finding]
    # The checks whose silence means that nothing is wrong.
    ran: list[str]
    notes: tuple[str, ...]
    # What the report says where it rests on the plan alone.
    grounding: str
    repo_files: RepoFiles | None


async def check(subject: Subject, context: ReviewContext) -> Checked:
    off = [name for name, on in context.setup.config.checks.items() if not on]
    unread = isinstance(context.repository, str)
    try:
        found = (
            context.repository
            if isinstance(context.repository, str)
            else await read_repo_files(subject, context.repository)
        )
    except RepositoryError as error:
        found, unread = str(error), True
    repo_files = None if isinstance(found, str) else found
    why = found[:1].lower() + found[1:].rstrip(".") if isinstance(found, str) else ""
    return Checked(
        findings=await asyncio.to_thread(run_checks, subject, repo_files, off),
        ran=[name for name in CHECK_NAMES if not (unread and name == "missing-file")],
        notes=() if "structure" in off or subject.is_wayfinder else structure_notes(subject),
        grounding=f"This review rests on the plan's text alone: {why}." if why else "",
        repo_files=repo_files,
    )
