"""Runs the free checks, against the repository where there is one."""

import asyncio
from dataclasses import dataclass, replace

from planharden.checks.paths.files import RepoFiles
from planharden.checks.registry import rests_on_the_repository, run_checks
from planharden.checks.structure import structure_notes
from planharden.findings.across_pushes.match import CheckResult
from planharden.findings.report import Report
from planharden.plan.subject import Subject
from planharden.ports.repository import RepositoryError
from planharden.reading.repository_files import read_repo_files
from planharden.reading.series import EarlierPlan, unbuilt_before
from planharden.review.context import ReviewContext


@dataclass(frozen=True)
class Checked:
    results: list[CheckResult]
    notes: tuple[str, ...]
    # A string says why the checks had the plan alone.
    repo_files: RepoFiles | str
    # That is because the repository could not be read, and not because the plan is about another.
    unreadable: bool
    series: tuple[EarlierPlan, ...] = ()


async def check(subject: Subject, context: ReviewContext, earlier: Report) -> Checked:
    off, repository = context.setup.config.switched_off, context.repository
    # A plan with such a finding is about this repository, and only the repository can show that it is fixed.
    is_about_it = any(map(rests_on_the_repository, earlier.counting))
    unreadable = isinstance(repository, str)
    series: tuple[EarlierPlan, ...] = ()
    try:
        series = (
            () if isinstance(repository, str) else await unbuilt_before(subject, repository.head, context.setup.config)
        )
        files = repository if isinstance(repository, str) else await read_repo_files(subject, repository, is_about_it)
    except RepositoryError as error:
        files, unreadable = str(error), True
    files = files if isinstance(files, str) else replace(files, earlier=[each.plan for each in series])
    results = await asyncio.to_thread(run_checks, subject, None if isinstance(files, str) else files, off)
    notes = () if "structure" in off or subject.is_wayfinder or subject.is_design else structure_notes(subject)
    return Checked(results, notes, files, unreadable, series)
