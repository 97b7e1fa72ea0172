"""Which plans a pull request is to be compared with: those that commands and its description name."""

from dataclasses import replace

from planharden.config.repository import CONFIG_PATH
from planharden.errors import InputError
from planharden.plan.multi_file import subject_of
from planharden.plan.plan_line import PlanLine, plan_lines_in, read_plan_line, read_step_ranges
from planharden.reading.plan_changes import belongs_to_a_plan
from planharden.reading.plans import becomes_a_plan
from planharden.reading.snapshot import ThreadSnapshot
from planharden.state.thread import ThreadState
from planharden.verify.diff import diff_lines
from planharden.verify.plan_rewrites import rewritten_lines

SWITCHED_OFF = f"`verify` is switched off under `checks` in `{CONFIG_PATH}`."


def standing_plan_lines(snapshot: ThreadSnapshot, state: ThreadState) -> list[PlanLine]:
    """Earlier commands first. A pull request that holds nothing but plans builds none, whatever it says."""
    if not (snapshot.thread.pull and snapshot.config.checks.get("verify", True)):
        return []
    commanded = [r.comparison.claim for r in state.reports if r.comparison and r.comparison.claim.commanded]
    builds = any(not belongs_to_a_plan(file.path, snapshot.config) for file in snapshot.files)
    described = plan_lines_in(snapshot.thread.body, snapshot.thread.repository_url) if builds else []
    paths = {subject_of(file.path)[0] for file in snapshot.files}
    claims = [*commanded, *(claim for claim in described if paths != {claim.name})]
    if snapshot.thread.pull.fork:
        # Its author may not dismiss a finding, so deleting the line must not do that either.
        claims += [report.comparison.claim for report in state.reports if report.comparison and report.counting]
    return claims


def commanded_plan_line(snapshot: ThreadSnapshot, words: str, standing: list[PlanLine]) -> PlanLine | None:
    """None for a bare command, which asks for the standing claims. Raises InputError with what to tell the person."""
    if not snapshot.thread.pull:
        raise InputError("`/harden verify` compares a pull request with its plan. Give it on the pull request.")
    if not snapshot.config.checks.get("verify", True):
        raise InputError(SWITCHED_OFF)
    if not words and standing:
        return None
    if claim := read_plan_line(words, snapshot.thread.repository_url):
        return replace(claim, commanded=True)
    touched = {subject_of(file.path)[0] for file in snapshot.files if belongs_to_a_plan(file.path, snapshot.config)}
    targets = {PlanLine(each.target, repository=each.repository) for each in standing} or set(map(PlanLine, touched))
    steps = read_step_ranges(words)
    if len(targets) != 1 or (words and not steps):
        raise InputError("Say which plan, as in `/harden verify docs/plans/x.md steps S1-S3` or `/harden verify #12`.")
    return replace(targets.pop(), steps=steps, commanded=True)


def only_ticked(snapshot: ThreadSnapshot, plan: str) -> bool:
    """A draft that is moved in among the plans is new, however little its text changed."""
    files = [file for file in snapshot.files if subject_of(file.path)[0] == plan]
    if any(becomes_a_plan(file, snapshot.config) for file in files):
        return False
    return bool(files) and all(
        file.status in ("modified", "renamed") and file.patch and not rewritten_lines(diff_lines(file.patch))
        for file in files
    )
