"""Runs the free checks, against the repository where there is one."""

import asyncio
from dataclasses import dataclass

from planharden.checks.paths.files import Grounds
from planharden.checks.registry import CHECK_NAMES, run_checks
from planharden.checks.structure import structure_notes
from planharden.findings.finding import Finding
from planharden.plan.subject import Subject
from planharden.ports.repository import RepositoryError
from planharden.reading.repository_files import ground
from planharden.review.context import Bench


@dataclass(frozen=True)
class Checked:
    findings: list[Finding]
    # The checks whose silence means that nothing is wrong.
    ran: list[str]
    notes: tuple[str, ...]
    # What the report says where it rests on the plan alone.
    grounding: str
    grounds: Grounds | None


async def check(subject: Subject, bench: Bench) -> Checked:
    off = [name for name, on in bench.setup.config.checks.items() if not on]
    unread = isinstance(bench.repository, str)
    try:
        found = bench.repository if isinstance(bench.repository, str) else await ground(subject, bench.repository)
    except RepositoryError as error:
        found, unread = str(error), True
    grounds = None if isinstance(found, str) else found
    why = found[:1].lower() + found[1:].rstrip(".") if isinstance(found, str) else ""
    return Checked(
        findings=await asyncio.to_thread(run_checks, subject, grounds, off),
        ran=[name for name in CHECK_NAMES if not (unread and name == "missing-file")],
        notes=() if "structure" in off or subject.is_wayfinder else structure_notes(subject),
        grounding=f"This review rests on the plan's text alone: {why}." if why else "",
        grounds=grounds,
    )
