"""The reports of one pull request or issue: one for each subject on its work, and those that stand."""

from dataclasses import replace

from planharden.concurrently import all_of
from planharden.findings.across_pushes.changes import texts_of
from planharden.findings.report import NotReviewed, Report
from planharden.plan.multi_file import subject_of
from planharden.plan.subject import Subject
from planharden.ports.github import ThreadReader
from planharden.reading import plans
from planharden.reading.plans import Candidate
from planharden.review.context import ReviewContext
from planharden.review.loop import harden
from planharden.review.review import review
from planharden.state.thread import ThreadState
from planharden.threads.decide import Work
from planharden.threads.save import StateSaver


async def review_candidates(
    github: ThreadReader, record: StateSaver, work: Work, context: ReviewContext
) -> list[Report]:
    renamed = _renamed(record.state, work)

    async def report(candidate: Candidate) -> Report:
        earlier = record.state.report(candidate.name, candidate.former_name) or renamed.get(candidate.name)
        if isinstance(candidate.subject, NotReviewed):
            blank = earlier or Report(subject=candidate.name, kind=candidate.kind, revision=record.snapshot.head)
            return replace(blank, subject=candidate.name, hold=candidate.subject)
        if candidate.kind == "plan":
            earlier = (
                await _with_text(github, earlier, candidate.subject)
                if earlier
                else await _from_base(github, record, candidate)
            )
        return await review(candidate.subject, context, earlier, work.label(candidate))

    return await all_of(map(report, work.candidates))


async def harden_candidates(state: ThreadState, work: Work, context: ReviewContext) -> ThreadState:
    """One plan after another, so that ids are given in a fixed order."""
    reports = {report.subject: report for report in state.reports}
    for candidate in work.candidates:
        first = reports[candidate.name]
        if isinstance(candidate.subject, Subject) and _wants_loop(first, context):
            hardened = await harden(candidate.subject, first, context, state.next_id, work.label(candidate))
            reports[candidate.name] = hardened.report
            state = replace(state, next_id=hardened.next_id)
    return replace(state, reports=tuple(reports.values()))


def standing_reports(record: StateSaver, work: Work) -> list[Report]:
    """A plan file leaves with the diff, a comparison with its claim, and a pasted plan at the next /harden."""
    names = {candidate.name for candidate in work.candidates}
    leaving = {"plan"} if record.snapshot.thread.pull else set()
    leaving |= {"implementation"} if work.active else set()
    leaving |= {"pasted"} if work.asked and names else set()
    return [report for report in record.state.reports if report.subject not in names and report.kind not in leaving]


def _renamed(state: ThreadState, work: Work) -> dict[str, Report]:
    """GitHub shows a file that was added and then renamed as simply added, so it is known by its text."""
    present = {name for candidate in work.candidates for name in (candidate.name, candidate.former_name)}
    left = [report for report in state.reports if report.kind == "plan" and report.subject not in present]
    matches: dict[str, Report] = {}
    for name, subject in work.subjects.items():
        if left and subject.kind == "plan" and not state.report(name):
            likeness, index = max((_likeness(report, subject), index) for index, report in enumerate(left))
            matches |= {name: left.pop(index)} if likeness >= 0.5 else {}
    return matches


def _likeness(report: Report, subject: Subject) -> float:
    """The share of its lines, or failing those of its findings' quotes, that the subject has."""
    text = "\n".join(document.text for document in subject.documents)
    lines = {line for was in report.texts.get(report.digest, {}).values() for line in was.split("\n") if line.strip()}
    if lines or report.digest == subject.digest:
        return len(lines.intersection(text.split("\n"))) / len(lines) if lines else 1.0
    quoted = [any(document.find(finding.quote) for document in subject.documents) for finding in report.findings]
    return sum(quoted) / max(1, len(quoted))


def _wants_loop(first: Report, context: ReviewContext) -> bool:
    """A finished run stands until the text, the findings or the locks change."""
    finished = first.run and first.run.stopped not in ("stop", "incomplete") and first.run.locks == context.terms.locks
    return first.hold is None and not finished


async def _with_text(github: ThreadReader, earlier: Report, subject: Subject) -> Report:
    """Markers hold no plan text, so a report that was recovered from them fetches the text that it was about."""
    if earlier.digest in (subject.digest, "", *earlier.texts) or not earlier.revision:
        return earlier
    was = await plans.read_at(github, earlier.subject, earlier.revision)
    return replace(earlier, texts={was.digest: texts_of(was)}) if was else earlier


async def _from_base(github: ThreadReader, record: StateSaver, candidate: Candidate) -> Report | None:
    """A plan that was merged before counts as reviewed as it stands in the base, with what was settled then."""
    pull = record.snapshot.thread.pull
    files = [file for file in record.snapshot.files if subject_of(file.path)[0] == candidate.name]
    if not pull or not any(file.status in ("modified", "renamed") for file in files):
        return None
    name = candidate.former_name or candidate.name
    was = await plans.read_at(github, name, pull.base)
    if was is None or was.is_too_short:
        return None
    return Report(
        subject=candidate.name,
        digest=was.digest,
        baseline=was.digest,
        round=0,
        texts={was.digest: texts_of(was)},
        findings=await record.settled_before_merge(name),
    )
