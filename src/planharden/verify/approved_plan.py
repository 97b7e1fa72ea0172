"""Finds the version of a plan that was approved, which is not the pull request's own to choose."""

from collections.abc import Sequence
from dataclasses import replace

from planharden.errors import InputError
from planharden.findings.report import NotReviewed
from planharden.plan.multi_file import subject_of
from planharden.plan.plan_line import PlanLine
from planharden.ports.github import GitHubError, Thread, ThreadReader
from planharden.reading import plans
from planharden.reading.plan_changes import former_names
from planharden.reading.snapshot import ThreadSnapshot
from planharden.state.plans import PlanRecord
from planharden.text.secret_files import looks_secret
from planharden.verify.compare import Approved

NEW_HERE = "The plan is new in this change, so nobody has approved the text that it is compared with."
_NO_RECORD = "There is no record of this plan's approval, so findings that were accepted then are not checked."


async def approved_plans(
    github: ThreadReader, snapshot: ThreadSnapshot, records: Sequence[PlanRecord], claim: PlanLine
) -> list[Approved]:
    """Several where the claim is the number of a pull request with several plans. Raises InputError for none."""
    # What this pull request holds or merged is its own version.
    records = [record for record in records if record.number != snapshot.thread.number]
    if not claim.number:
        name = former_names(snapshot.files).get(claim.target, claim.target)
        return [await _by_name(github, snapshot, records, name)]
    if theirs := [record for record in records if record.number == claim.number]:
        return [await _by_name(github, snapshot, theirs, record.plan) for record in theirs]
    other = github.other(claim.number)
    thread = await thread_named(other, claim)
    if not thread.pull:
        return [plan_in_issue(thread, claim)]
    names = await plans.changed_names(github, await other.files(), snapshot.config, thread.pull.head)
    if not names:
        raise InputError(f"Pull request {claim.target} adds or changes no plan.")
    elsewhere = (thread.pull.head, claim.number) if claim.number != snapshot.thread.number else None
    return [await _by_name(github, snapshot, [], name, elsewhere) for name in names]


async def thread_named(github: ThreadReader, claim: PlanLine) -> Thread:
    """Raises InputError if there is none."""
    try:
        return await github.thread()
    except GitHubError as error:
        if error.status not in (404, 410):
            raise
        place = f"`{claim.repository}`" if claim.repository else "This repository"
        raise InputError(f"{place} has no pull request or issue {claim.target}.") from None


def plan_in_issue(issue: Thread, claim: PlanLine) -> Approved:
    body = plans.of_text("issue", claim.name, issue.body, issue.title).subject
    if isinstance(body, NotReviewed):
        raise InputError(body.message)
    return Approved(plan=body, before=body, source="as the issue has it now", issue=claim.number)


async def _by_name(
    github: ThreadReader,
    snapshot: ThreadSnapshot,
    records: Sequence[PlanRecord],
    name: str,
    head: tuple[str, int] | None = None,
) -> Approved:
    """`head` is that of another pull request that has the plan, and its number."""
    assert snapshot.thread.pull
    if looks_secret(name):
        raise InputError(f"`{name}` may hold secrets, and is not read.")
    known = [record for record in records if subject_of(record.plan)[0] == subject_of(name)[0]]
    merged = [record for record in known if record.state != "open"]
    before = await plans.read_at(github, name, snapshot.thread.pull.base)
    if merged and (plan := await plans.read_at(github, name, merged[-1].revision)):
        source = f"as approved in pull request {merged[-1].number}"
        return Approved(plan=plan, before=before or plan, source=source, settled=merged[-1].settled)
    if before:
        approved = Approved(plan=before, before=before, source="as the base branch has it", notices=(_NO_RECORD,))
        lost = ("The revision that was approved can no longer be read.",)
        return replace(approved, settled=merged[-1].settled, notices=lost) if merged else approved
    for revision, number in [*filter(None, [head]), *((record.revision, record.number) for record in reversed(known))]:
        if plan := await plans.read_at(github, name, revision):
            notice = "The base branch does not have this plan, so it may not be approved yet."
            return Approved(plan=plan, source=f"as pull request {number} has it", notices=(notice,))
    is_new = any(file.status in ("added", "copied") and subject_of(file.path)[0] == name for file in snapshot.files)
    if is_new and (plan := await plans.read_at(github, name, snapshot.head)):
        return Approved(plan=plan, source="as this pull request adds it", notices=(NEW_HERE,))
    raise InputError(f"No plan can be read at `{name}`. Give its path from the top of the repository.")
