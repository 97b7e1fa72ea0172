"""`planharden verify`."""

import asyncio
import os
from dataclasses import dataclass, replace
from pathlib import Path

from planharden.cli.context import open_context
from planharden.cli.local.memory import remembering
from planharden.cli.local_files import checkout_config
from planharden.cli.output import print_summary
from planharden.cli.progress import showing_progress
from planharden.cli.targets import Local, is_a_stream, resolve_local, root_of
from planharden.config.repository import FailOn
from planharden.errors import InputError
from planharden.findings.finding import Finding
from planharden.findings.report import Report, Usage, fails
from planharden.git.changes import changes
from planharden.git.checkout import at_commit, commit_of
from planharden.plan.multi_file import paths_of_plan, subject_of
from planharden.plan.plan_line import PlanLine, read_step_ranges
from planharden.ports.model import Progress
from planharden.ports.repository import RepositoryError
from planharden.reading.plan_changes import former_names
from planharden.reading.plans import read_in
from planharden.render.summary import Summary
from planharden.settings import process_environment
from planharden.text.secret_files import looks_secret
from planharden.verify.approved_plan import NEW_HERE
from planharden.verify.checklist import checklist
from planharden.verify.compare import Approved, CodeChange, Comparer
from planharden.verify.which_plans import SWITCHED_OFF


@dataclass(frozen=True, kw_only=True)
class VerifyArguments:
    plan: str
    base: str
    head: str
    steps: str
    repo: Path | None


def run_verify(arguments: VerifyArguments, format_: str, fail_on: FailOn) -> int:
    with showing_progress() as progress:
        summary = asyncio.run(compared(arguments, progress))
    print_summary([summary], format_)
    return 3 if summary.reports[0].failures else int(fails(summary.verdict, fail_on))


async def compared(arguments: VerifyArguments, progress: Progress) -> Summary:
    """Its findings are remembered with those of the plan's own review."""
    root = root_of(arguments.repo, Path.cwd())
    config, steps = checkout_config(root), read_step_ranges(f"steps {arguments.steps}")
    if not config.checks.get("verify", True):
        raise InputError(SWITCHED_OFF)
    if arguments.steps and not steps:
        raise InputError("--steps takes ids and ranges, such as S1-S3,U5.")
    base, head = await commits_of(arguments, root)
    try:
        files, unlisted = await changes(root, base, head, process_environment())
        approved = await _approved(arguments, root, base, head, former_names(files))
    except RepositoryError as error:
        raise InputError(f"The change cannot be read: {error}.") from None
    if not files:
        raise InputError(f"{arguments.head} changes nothing since {arguments.base}. Only commits are compared.")
    async with (
        open_context(progress) as cli,
        remembering(cli.plans, _as_remembered(arguments, approved, root)) as known,
    ):
        calls = cli.services.calls(str(root), config.concurrency)
        change = CodeChange(files=files, head=head, base=base, unlisted=unlisted)
        comparer = Comparer(
            calls, cli.services.policy.model, config.for_plan(paths_of_plan(approved.plan.name)).language
        )
        earlier = next((replace(each, usage=Usage()) for each in known.state.reports if each.comparison), None)
        report = (await comparer.compare(approved, PlanLine(approved.plan.name, steps), change, earlier)).report
        aside = _about_other_steps(earlier, report, approved, change) if earlier and steps else {}
        report = known.record(replace(report, findings=tuple(aside.get(f.id, f) for f in report.findings)))
        known.save()
    shown = tuple(finding for finding in report.findings if finding.id not in aside)
    return Summary(reports=[replace(report, findings=shown)], config=config)


def _about_other_steps(earlier: Report, report: Report, approved: Approved, change: CodeChange) -> dict[str, Finding]:
    """The earlier findings, by id, that `--steps` keeps this run from judging. They are remembered as they were."""
    assert report.comparison
    items = checklist(approved.plan, approved.before, approved.settled, report.comparison.claim.steps).items
    judged = {item.key for item in items if item.required}
    judged |= {row.key for row in report.comparison.rows if row.outcome != "not checkable"}
    changed = {file.path for file in change.files}

    def is_judged(finding: Finding) -> bool:
        if key := finding.about.partition(" ")[2]:
            return key in judged
        return not finding.evidence or any(place.path in changed for place in finding.evidence)

    return {finding.id: finding for finding in earlier.findings if not is_judged(finding)}


def _as_remembered(arguments: VerifyArguments, approved: Approved, root: Path) -> Local:
    if is_a_stream(arguments.plan):
        return Local(approved.plan, root, checkout_config(root))
    try:
        return resolve_local(arguments.plan, root)
    except InputError:
        # The change may have taken the plan off the disk.
        return Local(approved.plan, root, checkout_config(root), key=str(root / approved.plan.name))


def _name_in(root: Path, path: str) -> str:
    return subject_of(Path(os.path.relpath(path or ".", root)).as_posix())[0]


async def commits_of(arguments: VerifyArguments, root: Path) -> tuple[str, str]:
    return await _commit(root, "--base", arguments.base), await _commit(root, "--head", arguments.head)


async def _commit(root: Path, option: str, revision: str) -> str:
    try:
        return await commit_of(root, revision, process_environment())
    except RepositoryError:
        raise InputError(f"{option}: {root} has no commit {revision}.") from None


async def _approved(arguments: VerifyArguments, root: Path, base: str, head: str, moved: dict[str, str]) -> Approved:
    """As the base has it; else as the change adds it; else as it is on disk."""
    given = _name_in(root, arguments.plan)
    name = moved.get(given, given)
    if looks_secret(name):
        raise InputError(f"{name} may hold secrets, and is not read.")
    for revision in (base, head):
        if plan := await read_in(at_commit(root, revision, process_environment()), name, revision):
            if revision == base:
                return Approved(plan=plan, before=plan, source=f"as {arguments.base} has it")
            return Approved(plan=plan, source="as the change adds it", notices=(NEW_HERE,))
    return Approved(plan=resolve_local(arguments.plan, root).subject, source="as it is given, outside either commit")
