"""Holds plans against the default branch as it moves. No model is called."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from posixpath import basename

from planharden import limits
from planharden.checks.lines import finding
from planharden.checks.paths.files import RepoFiles, bare_path
from planharden.checks.registry import MOST_FINDINGS
from planharden.errors import UnreadableError
from planharden.findings.finding import STALE, Evidence, Finding
from planharden.open_plans.touches import Reliance, created_by, reliances_of
from planharden.plan.multi_file import subject_of
from planharden.plan.outline.sections import without_number
from planharden.plan.subject import Subject
from planharden.plan.types import Anchor
from planharden.ports.github import ThreadReader
from planharden.ports.repository import Revisions
from planharden.reading.plans import read_in
from planharden.reading.snapshot import ThreadSnapshot, read_config
from planharden.review.services import Services
from planharden.state.plans import PlanRecord
from planharden.text.strings import shorten

_COMPARED_BYTES = 64 * limits.KIB
_MOST_COMPARED = 100
_SAME_FILE = 0.5


@dataclass(frozen=True)
class Staleness:
    relies_on: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    findings: Sequence[Finding] = field(default_factory=list)
    finished: bool = False


async def affected_by_a_push(github: ThreadReader, services: Services, scope: str) -> list[int]:
    """The pull requests whose plans lack other files than when they were last looked at. Raises RepositoryError."""
    records = await services.records.records(scope, "open", "merged") if services.records else []
    if not any(record.relies_on for record in records) or not (await read_config(github))[0].checks.get(STALE, True):
        return []
    async with services.repositories.open(await github.origin()) as revisions:
        present = (await revisions.trusted.tree()).paths
    return sorted({record.number for record in records if _is_affected(record, present)})


def _is_affected(record: PlanRecord, present: Set[str]) -> bool:
    # Filing a plan away withdraws what it was told.
    is_filed = record.state == "merged" and bool(record.missing) and present.isdisjoint(subject_of(record.plan)[1])
    return is_filed or set(record.relies_on) - present != set(record.missing)


async def staleness_of(
    subject: Subject, snapshot: ThreadSnapshot, revisions: Revisions, repo_files: RepoFiles
) -> Staleness:
    """Raises RepositoryError."""
    pull, branch = snapshot.thread.pull, snapshot.thread.default_branch
    if pull is None or pull.base_branch != branch:
        return Staleness()
    own = {file.path for file in snapshot.files if file.status != "modified"}
    uses = [use for use in reliances_of(subject, repo_files) if use.path not in own]
    tree = await revisions.trusted.tree()
    if pull.merged:
        present = await _as_it_stands(subject, revisions)
        if present is None or _is_built(present, uses, snapshot, RepoFiles(tree)):
            return Staleness(finished=True)
        # What has been ticked off or corrected on the branch since is no longer relied on.
        still = {use.path for use in reliances_of(present, repo_files)}
        uses = [use for use in uses if use.path in still]
    relies_on = tuple(sorted({use.path for use in uses}))
    missing = tuple(path for path in relies_on if path not in tree.paths)
    findings, added = [], sorted(tree.paths - repo_files.head.paths) if missing else []
    for path in missing[:MOST_FINDINGS]:
        renamed = await _renamed(path, revisions, added)
        was, now = Evidence(path, "", revision=pull.head), Evidence(renamed, "", revision=branch) if renamed else None
        findings.append(stale_finding([use for use in uses if use.path == path], was, now, branch))
    return Staleness(relies_on, missing, findings)


async def _as_it_stands(subject: Subject, revisions: Revisions) -> Subject | None:
    """None once the plan has been deleted or filed away."""
    try:
        return await read_in(revisions.trusted, subject.name)
    except UnreadableError:
        return None


def _is_built(plan: Subject, uses: Sequence[Reliance], snapshot: ThreadSnapshot, branch: RepoFiles) -> bool:
    """Most plans are built without a word to us: their steps are ticked, their files appear, or code came with them."""
    steps = [step for document in plan.documents for step in document.plan.steps]
    created = [(path, document) for path, document in created_by(plan) if "/" in bare_path(path)]
    relied, changed = {use.path for use in uses}, {file.path for file in snapshot.files}
    return (
        (bool(steps) and all(step.done or step.struck for step in steps))
        or (bool(created) and all(branch.resolve(path, document) for path, document in created))
        or (not created and 2 * len(relied & changed) > len(relied))
    )


async def _renamed(path: str, revisions: Revisions, added: Sequence[str]) -> str:
    old = PurePosixPath(path)
    near = sorted(
        added,
        key=lambda new: ((p := PurePosixPath(new)).stem != old.stem, p.parent != old.parent, p.suffix != old.suffix),
    )
    text = (await revisions.head.read([path], _COMPARED_BYTES)).get(path, b"")
    return successor(path, text, await revisions.trusted.read(near[:_MOST_COMPARED], _COMPARED_BYTES))


def successor(path: str, text: bytes, candidates: Mapping[str, bytes]) -> str:
    """The new file that has most of the old one's lines, as git judges a rename; empty if there is none."""
    old = _lines(text)

    def likeness(candidate: str) -> float:
        new = _lines(candidates[candidate])
        for_its_name = _SAME_FILE / 2 if basename(candidate) == basename(path) else 0
        return len(old & new) / max(1, len(old), len(new)) + for_its_name

    best = max(sorted(candidates), key=likeness, default="")
    return best if best and likeness(best) >= _SAME_FILE else ""


def stale_finding(uses: Sequence[Reliance], was: Evidence, now: Evidence | None, branch: str) -> Finding:
    """`uses` are all of one file."""
    first = uses[0]
    steps = [step for use in uses if (step := _step_of(use))]
    affected = "; ".join(dict.fromkeys(_named(step) for step in steps))
    fate = f"renamed it to `{now.path}`" if now else "removed it"
    found = finding(
        STALE,
        first.document,
        first.line,
        f"`{first.path}` is no longer on {branch}",
        f"Since this plan was written, {branch} has {fate}." + (f" Steps affected: {affected}." if affected else ""),
        (f"Write `{now.path}`" if now else "Say what takes its place")
        + (f" in {', '.join(dict.fromkeys(step.name or step.key for step in steps))}." if steps else "."),
    )
    return replace(found, key=first.path, evidence=(was, now) if now else (was,))


def handed_over(findings: Sequence[Finding], still: Sequence[Finding]) -> tuple[Finding, ...]:
    """Once the pull request catches up with the branch, `missing-file` reports the same file. It is one finding."""
    kept, standing = list(findings), {found.key for found in still}
    for old in findings:
        if old.critics != (STALE,) or old.state == "fixed" or old.key in standing:
            continue
        if new := next((found for found in kept if found.counts and _misses(found, old)), None):
            kept = [found for found in kept if found not in (old, new)]
            kept.append(replace(new, id=old.id, round=old.round, state=old.state, settled=old.settled))
    return tuple(kept)


def _misses(found: Finding, stale: Finding) -> bool:
    return found.critics == ("missing-file",) and f"/{stale.key}".endswith(f"/{bare_path(found.key)}")


def _step_of(use: Reliance) -> Anchor | None:
    """A unit goes by its own id, which is the one that the plan's readers know."""
    plan = use.document.plan
    return next((step for step in (*plan.units, *plan.steps) if step.holds(use.line)), None)


def _named(step: Anchor) -> str:
    title = without_number(step.title) if step.name else step.title.removeprefix(step.key).lstrip(".: ")
    return f"{step.name or step.key} ({shorten(title, 60)})"


def _lines(text: bytes) -> set[bytes]:
    return {line.strip() for line in text.split(b"\n")} - {b""}
