"""Brings one pull request or issue up to date: read, decide, work, save, publish.

Every stage reads before it writes, so the whole can run again from the top after any failure.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from planharden.concurrently import together
from planharden.config.repository import RepoConfig
from planharden.errors import InputError
from planharden.findings.report import Report
from planharden.findings.settling.rulings import rulings_in
from planharden.open_plans.check import check_open_plans
from planharden.open_plans.records import conclude
from planharden.ports.github import GitHub, GitHubError
from planharden.reading.related_issues import RelatedIssues
from planharden.reading.repository import on_demand
from planharden.reading.snapshot import ThreadSnapshot, read_config, read_snapshot
from planharden.render.comments import reply_text
from planharden.render.summary import Summary
from planharden.review.request import ReviewRequest
from planharden.review.services import Services
from planharden.state.thread import ThreadState
from planharden.threads.check_run import HeadCheck, close_failed
from planharden.threads.commands.apply import commit_edits, find_lost_commit
from planharden.threads.commands.pending import (
    applaud,
    call_off,
    listener,
    may_have_blocked,
    pending_commands,
    post_replies,
    reply,
    with_answered,
    with_first_command,
)
from planharden.threads.commands.run import run_commands
from planharden.threads.commands.settle import dismiss_resolved
from planharden.threads.commands.table import GRAMMAR
from planharden.threads.commands.verb import CommandContext, CommandReplies
from planharden.threads.comparisons import compare_with_plans
from planharden.threads.decide import Work, decide, has_same_texts
from planharden.threads.proposed_config import proposed_problems
from planharden.threads.publish import publish
from planharden.threads.reviews import (
    harden_candidates,
    review_candidates,
    review_context,
    with_nothing_to_review,
    with_rounds,
)
from planharden.threads.save import StateSaver
from planharden.threads.verdicts import summary_of

_TRIES_AT_A_MOVING_HEAD = 5


@dataclass(frozen=True)
class Updated:
    """What the thread now shows, and the jobs that should follow."""

    summary: Summary
    # The number of the map whose own summary now needs an update, or 0.
    map: int = 0
    # The pull requests whose summaries must be rechecked, as a collision with this one has begun or ended.
    others: tuple[int, ...] = ()
    # The job ran out of time, and left its commands open for another.
    unfinished: bool = False
    # The pull requests with the same head, whose review its check waits for.
    awaited: tuple[int, ...] = ()
    # The reports of plans that have left the pull request, whose findings still count in their critics' records.
    shelved: tuple[Report, ...] = ()


async def update_thread(github: GitHub, services: Services, request: ReviewRequest) -> Updated:
    for _ in range(_TRIES_AT_A_MOVING_HEAD):
        if updated := await _update(github, services, request):
            return updated
    raise InputError("The pull request kept changing while it was being reviewed.")


async def _update(github: GitHub, services: Services, request: ReviewRequest) -> Updated | None:
    """Gives None if the head moved meanwhile, in which case no review was shown."""
    snapshot = await read_snapshot(github)
    thread, pull, saver = snapshot.thread, snapshot.thread.pull, StateSaver(services.states, snapshot)
    state = with_first_command(await saver.load(), snapshot)

    # Where nothing can be posted, commands stay open.
    commands = [] if thread.barrier or request.recheck else await pending_commands(github, snapshot, state)
    work = await decide(github, snapshot, state, commands, request)
    if request.recheck and not (work.subjects and has_same_texts(state, work)):
        # The job for the push that changed them is still to come, and will look at everything.
        return Updated(summary_of(snapshot, state), shelved=state.shelved)
    if request.reconfigured and await _was_never_seen(github, snapshot, state, work):
        return Updated(summary_of(snapshot, state))

    check = HeadCheck(github, services.states, snapshot, frozen=request.recheck and not thread.is_open)
    async with check.given_up_on_refusal():
        state = await saver.save(check.noted(await check.leave_old_heads(state, work), work))
        state, replies = await _work(github, services, snapshot, state, work, saver.save, check)
        await post_replies(github, snapshot, replies, state)
        if pull and pull.merged:
            await saver.file_merged_plans(state)

        # Commands count as answered only once their result is shown, so that a retry still acts on them.
        unfinished = request.may_continue and services.is_out_of_time
        answered = [] if unfinished else commands
        summary = summary_of(snapshot, state)
        if work.active:
            summary = replace(summary, proposed=await proposed_problems(github, snapshot))
            if await _head_has_moved(github, snapshot, summary):
                # A maintainer's word on a fork covers the commit that they saw, and no later one.
                over = answered if pull and pull.fork else []
                await call_off(github, snapshot, over, replies, state)
                await saver.save(with_answered(state, over))
                return None
            state = await publish(github, snapshot, work, with_answered(state, answered), summary)
            state = await check.complete(state, summary)
        state = await saver.save(with_answered(state, answered))
        await applaud(github, answered, replies)
        if services.rulings:
            rulings = rulings_in(state.reports + state.shelved, thread.number)
            await services.rulings.keep_rulings(snapshot.scope, thread.number, rulings)

        others = await conclude(services.records, snapshot, state)
        map_number = await _map_to_update(github, snapshot, work)
        return Updated(summary, map_number, others, unfinished, check.awaited, state.shelved)


async def _work(
    github: GitHub,
    services: Services,
    snapshot: ThreadSnapshot,
    state: ThreadState,
    work: Work,
    save: Callable[[ThreadState], Awaitable[ThreadState]],
    check: HeadCheck,
) -> tuple[ThreadState, CommandReplies]:
    """Reviews, and carries out the commands. Only a stage that asks for the repository has it fetched."""
    listen = listener(services.interruptions, snapshot, state, work.commands)
    calls = services.calls(snapshot.scope, snapshot.config.concurrency, work.request.generation, listen)
    async with on_demand(github, snapshot, services.repositories) as repository:
        # The check is opened while the repository is fetched.
        await (together(check.open(work), repository("")) if work.reviews and work.has_subject else check.open(work))
        tools = CommandContext(
            github=github,
            snapshot=snapshot,
            subjects=work.subjects,
            has_subject=work.has_subject,
            options=work.request.options,
            repository=repository,
            calls=calls,
            model=services.policy.model,
            may_continue=work.request.may_continue,
        )
        context, replies = None, work.replies
        were_open = {finding.id for report in state.reports + state.shelved for finding in report.counting}
        if work.reviews and work.has_subject:
            context = await review_context(github, services, work, tools, listen)
            reviews = await review_candidates(github, services.states, snapshot, state, work, context)
            comparisons, refusals = await compare_with_plans(services, state, work, tools)
            state = await save(with_rounds(snapshot, state, work, reviews + comparisons, context))
            if not snapshot.queued_as:
                state = await check_open_plans(services, snapshot, state, work.subjects, context)
            replies += refusals
        elif work.reviews:
            state = with_nothing_to_review(snapshot, state, work)

        settled = await run_commands("settle", work.commands, await find_lost_commit(github, snapshot, state), tools)
        state = settled.state
        if work.active:
            state = await dismiss_resolved(github, snapshot, state, work.request.thread_resolved, were_open)
        if context and work.loops:
            state = await harden_candidates(await save(state), work, context)
        applied = await run_commands("apply", work.commands, state, tools)
        state, replies = applied.state, replies + settled.replies + applied.replies
        if applied.edits:
            state, said = await commit_edits(github, applied.edits, state, tools, note=save)
            replies += ((applied.edits[-1][0], said),)
        answered = await run_commands("answer", work.commands, await save(state), tools)
        # Not saved until the replies are posted, so that a job which runs again asks the model just what it asked.
        return answered.state, replies + answered.replies


async def preview(github: GitHub, services: Services, request: ReviewRequest, at: str = "") -> Summary:
    """Gives the review that `update_thread` would show, with nothing written to GitHub.

    `at` is a merge queue's commit. What is found there is not the thread's own state, and is not stored.
    """
    snapshot = replace(await read_snapshot(github), queued_as=at)
    saver = StateSaver(services.states, snapshot, read_only=bool(at))
    state = await saver.load()
    # A dismissal that the thread's own job has yet to carry out counts already.
    settling = [c for c in await pending_commands(github, snapshot, state) if c.verb.phase == "settle"] if at else []
    unbarred = replace(snapshot, thread=replace(snapshot.thread, barrier=""))
    work = await decide(github, unbarred, state, settling, request)
    check = HeadCheck(github, services.states, snapshot, frozen=True)
    state, _ = await _work(github, services, snapshot, state, work, saver.save, check)
    return replace(summary_of(snapshot, state), proposed=await proposed_problems(github, snapshot) if at else ())


async def abandon(github: GitHub, services: Services, comment: int) -> None:
    """After a failure that retrying did not cure, says so wherever someone is waiting."""
    thread = await github.thread()
    try:
        config, problems = await read_config(github)
        gate = None if problems else config
    except GitHubError:
        config, gate = RepoConfig(), None
    state = await services.states.load(str(thread.repository_id), thread.number)
    in_doubt = bool(comment and thread.pull) and await may_have_blocked(github, comment)
    await close_failed(github, thread, state or ThreadState(), gate, in_doubt)
    if not thread.barrier and (comment or (not thread.pull and any(map(config.asks_for_review, thread.labels)))):
        await reply(github, await github.comments(), f"failed:{comment}", reply_text("failed"))


async def _was_never_seen(github: GitHub, snapshot: ThreadSnapshot, state: ThreadState, work: Work) -> bool:
    """A change of configuration corrects old results. It does not review every plan that was open before the App."""
    is_known = state.reports or state.basis or work.commands
    return work.has_subject and not is_known and not (github.can_check and await github.check_runs(snapshot.head))


async def _head_has_moved(github: GitHub, snapshot: ThreadSnapshot, summary: Summary) -> bool:
    """The list of files is that of the newest head, so even "no plan" may be about another commit."""
    if not (snapshot.thread.pull and (summary.reports or snapshot.config.strictest_gate != "never")):
        return False
    now = (await github.thread()).pull
    return now is not None and now.head != snapshot.head


async def _map_to_update(github: GitHub, snapshot: ThreadSnapshot, work: Work) -> int:
    """A job writes to its own thread only, so a ticket's map gets a job of its own."""
    found = [subject.wayfinder.map for subject in work.subjects.values() if subject.kind == "ticket"]
    if snapshot.kind in ("map", "ticket") and not found:
        found = [await RelatedIssues(github, snapshot, GRAMMAR).find_map()]
    return next((m.number for m in found if m and m.repository == snapshot.thread.repository), 0)
