"""Reports on a merge queue's commit, from the verdicts of the pull requests that it holds."""

import re
from dataclasses import dataclass, replace

from planharden.config.repository import FailOn
from planharden.ports.github import CheckState, GitHub, GitHubError, unless_refused
from planharden.reading.snapshot import read_config
from planharden.render.check_run import check_state, unfinished
from planharden.review.request import ReviewRequest
from planharden.review.services import Services
from planharden.threads.check_run import show_check
from planharden.threads.update import preview
from planharden.threads.verdicts import worst_of

_LAST_PULL = re.compile(r"/pr-(\d+)-[0-9a-f]+$")
_UNKNOWN = "planharden cannot tell which pull requests this commit holds. Let it read merge queues."
_FAILED = "planharden could not finish. Add the pull request to the queue again."


@dataclass(frozen=True)
class MergeGroup:
    head: str
    ref: str
    # The branch that it is to be merged into.
    branch: str

    @property
    def last_pull(self) -> int:
        """The number that its ref names, or 0."""
        return int(found[1]) if (found := _LAST_PULL.search(self.ref)) else 0


async def check_group(github: GitHub, services: Services, group: MergeGroup) -> CheckState:
    """A plan that is in the group as it was reviewed costs no call. One that the merge changed is reviewed for that."""
    fail_on, verdicts = await _strictest_gate(github), {}
    request, queued = ReviewRequest(has_commands=True), await _queued(github, group)
    if not queued and (reported := await _reported(github, group, fail_on)):
        # The event has come again, and the pull requests may have moved on since.
        return reported
    # Where the queue cannot be read, the branch's name gives the last. Those before it have commits of their own.
    for number in queued or filter(None, [group.last_pull]):
        summary = await preview(github.other(number), services, request, at=group.head)
        request = replace(request, ahead=(*request.ahead, *summary.reports))
        verdicts[number] = check_state(summary)
    verdict = worst_of(verdicts, fail_on) if verdicts else unfinished(_UNKNOWN, fail_on)
    await _report(github, group, verdict)
    return verdict


async def abandon_group(github: GitHub, group: MergeGroup) -> None:
    """So that the queue need not wait for its time-out."""
    try:
        fail_on = await _strictest_gate(github)
    except GitHubError:
        fail_on = "partial"
    await _report(github, group, unfinished(_FAILED, fail_on))


async def _queued(github: GitHub, group: MergeGroup) -> list[int]:
    with unless_refused():
        return await github.queued_pulls(group.branch, group.head)
    return []


async def _reported(github: GitHub, group: MergeGroup, fail_on: FailOn) -> CheckState | None:
    with unless_refused():
        for run in (await github.check_runs(group.head))[:1] if github.can_check else ():
            if run.opened_for == "0" and run.state.conclusion and run.state.title != unfinished("", fail_on).title:
                return run.state
    return None


async def _strictest_gate(github: GitHub) -> FailOn:
    config, problems = await read_config(github)
    return "partial" if problems else config.strictest_gate


async def _report(github: GitHub, group: MergeGroup, verdict: CheckState) -> None:
    # The group may be gone by now, and its commit with it.
    with unless_refused(404, 422):
        if github.can_check:
            await show_check(github, group.head, await github.check_runs(group.head), verdict)
