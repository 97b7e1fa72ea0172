"""The verdict that stands for a pull request, and that of a commit which several of them share."""

from collections.abc import Mapping
from dataclasses import replace

from planharden.config.repository import FailOn
from planharden.ports.github import CheckState, ThreadReader
from planharden.ports.store import ThreadStates
from planharden.reading.snapshot import ThreadSnapshot, read_snapshot
from planharden.render.check_run import NO_PLAN, check_state, unfinished
from planharden.render.links import Links
from planharden.render.summary import Summary
from planharden.review.request import ReviewRequest
from planharden.state.thread import ThreadState
from planharden.threads.decide import decide
from planharden.threads.proposed_config import proposed_problems
from planharden.threads.save import StateSaver

_WORST_FIRST = ("failure", "neutral", "success")
_UNREVIEWED = "It has this commit too, and has not been reviewed yet. If no result follows, comment `/harden` there."


def summary_of(snapshot: ThreadSnapshot, state: ThreadState) -> Summary:
    problems = (*snapshot.problems, *(state.problems or ()))
    return Summary(reports=state.reports, links=Links(snapshot.thread), problems=problems, config=snapshot.config)


async def standing_verdict(github: ThreadReader, store: ThreadStates) -> CheckState | None:
    """None if its review is still to come. Nothing is fetched, called or written."""
    snapshot = await read_snapshot(github)
    state = await StateSaver(store, snapshot).load()
    work = await decide(github, snapshot, state, [], ReviewRequest())
    if work.has_subject and not work.is_reviewed:
        return None
    summary = summary_of(snapshot, state if work.has_subject else ThreadState())
    return check_state(replace(summary, proposed=await proposed_problems(github, snapshot)))


def worst_of(verdicts: Mapping[int, CheckState | None], fail_on: FailOn) -> CheckState:
    """GitHub shows a commit's check on every pull request that has it, so it passes only if all of them do."""
    known = {number: verdict or unfinished(_UNREVIEWED, fail_on) for number, verdict in verdicts.items()}
    number = min(known, key=lambda n: (_WORST_FIRST.index(known[n].conclusion or "failure"), known[n] == NO_PLAN, n))
    return replace(known[number], title=f"#{number}: {known[number].title}") if len(known) > 1 else known[number]
