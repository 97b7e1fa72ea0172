"""Runs the free checks, against the repository where there is one."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace

from planharden.checks.paths.files import RepoFiles
from planharden.checks.registry import rests_on_the_repository, run_checks
from planharden.checks.structure import structure_notes
from planharden.findings.across_pushes.match import CheckResult
from planharden.findings.report import Confirmed, Report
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
    # What the claim checks found and could not judge, for the lead.
    facts: tuple[str, ...] = ()
    confirmed: Confirmed | None = None


async def check(subject: Subject, context: ReviewContext, earlier: Report) -> Checked:
    off, repository = context.setup.config.switched_off, context.repository
    # A plan with such a finding is about this repository, and only the repository can show that it is fixed.
    is_about_it = any(map(rests_on_the_repository, earlier.counting))
    unreadable = isinstance(repository, str)
    series: tuple[EarlierPlan, ...] = ()
    try:
        if not isinstance(home := context.home or repository, str):
            series = await unbuilt_before(subject, home.head, context.setup.config)
        files = repository if isinstance(repository, str) else await read_repo_files(subject, repository, is_about_it)
    except RepositoryError as error:
        files, unreadable = str(error), True
    files = files if isinstance(files, str) else replace(files, earlier=[each.plan for each in series])
    results = await asyncio.to_thread(run_checks, subject, None if isinstance(files, str) else files, off)
    notes = () if "structure" in off or subject.is_wayfinder or subject.is_design else structure_notes(subject)
    if not isinstance(files, str) and not isinstance(repository, str):
        # Imported here, as a run with no repository has no use for it.
        from planharden.reading.claimed_code import audit_claims

        # If a search fails, the claim checks give no result, and their earlier findings stay as they are.
        with suppress(RepositoryError):
            audit = await audit_claims(subject, repository, files, off)
            return Checked(results + audit.results, notes, files, unreadable, series, audit.facts, audit.confirmed)
    return Checked(results, notes, files, unreadable, series)
