"""The reports of one pull request or issue: one for each subject on its agenda, and those that stand."""

import asyncio
from dataclasses import replace

from planharden.findings.casefile import Casefile
from planharden.findings.report import Hold, Report
from planharden.flows.agenda import Agenda
from planharden.flows.bench import Bench
from planharden.flows.review import review
from planharden.flows.scene import Scene
from planharden.flows.subjects import Candidate


async def review_candidates(scene: Scene, casefile: Casefile, agenda: Agenda, bench: Bench) -> list[Report]:
    async def report(candidate: Candidate) -> Report:
        earlier = casefile.report(candidate.name, candidate.former_name)
        if isinstance(candidate.subject, Hold):
            blank = earlier or Report(subject=candidate.name, kind=candidate.kind, revision=scene.head)
            return replace(blank, subject=candidate.name, hold=candidate.subject)
        return await review(candidate.subject, bench, earlier, f"{candidate.name}: " * (len(agenda.candidates) > 1))

    reports = await asyncio.gather(*map(report, agenda.candidates))
    skipped = agenda.hold and agenda.hold.reason == "skipped"
    return [replace(report, hold=agenda.hold) for report in reports] if skipped else reports


def standing_reports(scene: Scene, casefile: Casefile, agenda: Agenda) -> list[Report]:
    """A plan file leaves with its pull request's diff, and a pasted plan at the next /harden. The rest stay."""
    names = {candidate.name for candidate in agenda.candidates}
    leaving = {"plan"} if scene.thread.pull else set()
    leaving |= {"pasted"} if agenda.asked and names else set()
    return [report for report in casefile.reports if report.subject not in names and report.kind not in leaving]
