"""Finds the approved plan in another repository."""

from dataclasses import replace

from planharden.errors import InputError
from planharden.plan.plan_line import PlanLine
from planharden.plan.subject import Subject
from planharden.ports.github import ThreadReader
from planharden.ports.store import PlanRecords
from planharden.reading import plans
from planharden.reading.neighbours import neighbour
from planharden.reading.snapshot import ThreadSnapshot, read_config
from planharden.text.secret_files import looks_secret
from planharden.verify.approved_plan import plan_in_issue, thread_named
from planharden.verify.compare import Approved

_NOT_MERGED = "That pull request is not merged, so the plan may not be approved yet."


async def approved_elsewhere(
    github: ThreadReader, snapshot: ThreadSnapshot, store: PlanRecords | None, claim: PlanLine
) -> list[Approved]:
    """Raises InputError for none."""
    other, place = await neighbour(github, snapshot.thread, claim.repository), claim.repository
    if not claim.number:
        # A link may name any branch, and only the default one is approved.
        found = [await _read(other, claim, claim.target, "", f"as the default branch of {place} has it")]
    else:
        thread = await thread_named(other.other(claim.number), claim)
        if not thread.pull:
            return [plan_in_issue(thread, claim)]
        files, config = await other.other(claim.number).files(), (await read_config(other))[0]
        if not (names := await plans.changed_names(other, files, config, thread.pull.head)):
            raise InputError(f"Pull request `{claim.name}` adds or changes no plan.")
        source = f"as pull request {claim.number} of {place} has it"
        found = [await _read(other, claim, name, thread.pull.head, source) for name in names]
        found = [replace(each, notices=() if thread.pull.merged else (_NOT_MERGED,)) for each in found]
    records = await store.records(str((await other.about()).id), "merged", "built") if store else []
    settled = {f"{place}:{record.plan}": record.settled for record in records}
    return [replace(each, settled=settled.get(each.plan.name, ())) for each in found]


async def _read(other: ThreadReader, claim: PlanLine, name: str, revision: str, source: str) -> Approved:
    if looks_secret(name) or not (plan := await plans.read_at(other, name, revision)):
        raise InputError(f"No plan can be read at `{name}` in `{claim.repository}`.")
    # So that it is not taken for a file of the same path in this repository.
    named: Subject = replace(plan, name=f"{claim.repository}:{plan.name}", revision=revision or "HEAD")
    return Approved(plan=named, source=source)
