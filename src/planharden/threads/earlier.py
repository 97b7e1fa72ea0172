"""Finds what is known of each plan already: under this name or another, in a neighbouring plan, or from the base."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from planharden import limits
from planharden.concurrently import all_of
from planharden.findings.across_pushes.changes import texts_of
from planharden.findings.across_pushes.moves import renamed, with_moved_findings
from planharden.findings.finding import Finding
from planharden.findings.report import Report
from planharden.plan.multi_file import is_plan_folder, subject_of
from planharden.plan.subject import Subject
from planharden.ports.github import ChangedFile, ThreadReader
from planharden.ports.store import ThreadStates
from planharden.reading import plans
from planharden.reading.plans import Candidate
from planharden.reading.snapshot import ThreadSnapshot
from planharden.review.standing import on_base
from planharden.state.thread import ThreadState
from planharden.threads.decide import Work
from planharden.threads.save import settled_before_merge


async def earlier_reports(
    github: ThreadReader, store: ThreadStates, snapshot: ThreadSnapshot, state: ThreadState, work: Work
) -> Mapping[str, Report]:
    """By the name of each candidate that has one."""
    found, known = work.candidates.found, [r for r in state.reports + state.shelved if r.kind == "plan"]
    own = {c.name: report for c in found if (report := state.report(c.name, c.former_name))}
    in_files = {name: subject for name, subject in work.subjects.items() if subject.kind == "plan"}
    left = [report for report in known if report not in own.values()]
    if newcomers := {name: subject for name, subject in in_files.items() if name not in own}:
        left = await all_of(_with_text(github, report) for report in left[: limits.PLANS_PER_PULL * 2])
        own |= renamed(left, newcomers)
    gone = [report for report in left if report not in own.values()]

    async def one(candidate: Candidate) -> tuple[str, Report]:
        subject, earlier = in_files[candidate.name], own.get(candidate.name)
        if earlier and earlier.digest:
            earlier = await _with_text(github, earlier, subject)
            in_base = await _in_base(github, snapshot, candidate) if earlier.baseline else None
            if earlier.baseline and earlier.digest != subject.digest:
                # The change may have come from another pull request, and what was settled there comes with it.
                ahead = [f for r in work.request.ahead if r.subject == candidate.name for f in r.findings]
                earlier = _inheriting(earlier, [*await settled_before_merge(store, snapshot, candidate.name), *ahead])
            return candidate.name, on_base(earlier, subject, in_base)
        blank = earlier or Report(subject=candidate.name, round=0)
        if (was := await _in_base(github, snapshot, candidate)) is None:
            return candidate.name, blank
        # A plan that was merged before counts as reviewed as it stands in the base, with what was settled then.
        settled = await settled_before_merge(store, snapshot, candidate.former_name or candidate.name)
        if not settled and is_plan_folder(was.name):
            # An older record may be of the folder's one file that was a plan by itself.
            settled = await settled_before_merge(store, snapshot, f"{was.name}/plan.md")
        texts, findings = {was.digest: texts_of(was)}, blank.findings or settled
        return candidate.name, replace(blank, digest=was.digest, baseline=was.digest, texts=texts, findings=findings)

    reports = dict(await all_of(one(candidate) for candidate in found if candidate.name in in_files))
    return own | with_moved_findings(reports, gone, in_files)


def _inheriting(earlier: Report, others: Sequence[Finding]) -> Report:
    known = {(finding.title, finding.category) for finding in earlier.findings}
    new = {(f.title, f.category): f for f in others if f.is_settled and (f.title, f.category) not in known}
    return replace(earlier, findings=(*earlier.findings, *(replace(f, id="", round=0) for f in new.values())))


async def _with_text(github: ThreadReader, earlier: Report, subject: Subject | None = None) -> Report:
    """Markers hold no plan text, so a report that was recovered from them fetches the text that it was about."""
    if earlier.digest in ("", *earlier.texts):
        return earlier
    was = subject if subject and earlier.digest == subject.digest else None
    if was is None and earlier.revision:
        was = await plans.read_at(github, earlier.subject, earlier.revision)
    if was is None:
        return earlier
    # An older report may be about the main files alone, or about just one of them.
    choices = [tuple(d for d in was.documents if not d.supporting), *((document,) for document in was.documents)]
    was = next((part for each in choices if (part := replace(was, documents=each)).digest == earlier.digest), was)
    return replace(earlier, texts={was.digest: texts_of(was)})


async def _in_base(github: ThreadReader, snapshot: ThreadSnapshot, candidate: Candidate) -> Subject | None:
    """The plan as the base has it. A file that was no plan there was never reviewed, and does not count."""
    pull = snapshot.thread.pull
    files = [file for file in snapshot.files if subject_of(file.path)[0] == candidate.name]
    if not pull or not _was_there(candidate, files):
        return None
    if any(plans.becomes_a_plan(file, snapshot.config) for file in files):
        return None
    was = await plans.read_at(github, candidate.former_name or candidate.name, pull.base)
    if was is None or was.is_too_short:
        return None
    is_plan = snapshot.config.is_plan
    return None if any(is_plan(f.path) for f in files) and not any(is_plan(d.path) for d in was.documents) else was


def _was_there(candidate: Candidate, files: Sequence[ChangedFile]) -> bool:
    """Whether the change is to a plan that the base has. One in a folder may only have gained or lost a part."""
    if any(file.status in ("modified", "renamed") for file in files):
        return True
    if not (files and is_plan_folder(candidate.name) and isinstance(candidate.subject, Subject)):
        return False
    return not {file.path for file in files}.issuperset(document.path for document in candidate.subject.documents)
