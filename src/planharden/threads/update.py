"""Looks at one pull request or issue: reviews what has changed, stores the result, then shows it.

Every step reads before it writes, so the whole can run again from the top after any failure.
"""

from collections.abc import Sequence
from dataclasses import replace

from planharden.concurrently import together
from planharden.config.repository import RepoConfig
from planharden.config.yamlfile import Problem
from planharden.errors import InputError
from planharden.findings import holds
from planharden.ports.github import GitHub, GitHubError, unless_refused
from planharden.reading.related_issues import RelatedIssues
from planharden.reading.snapshot import ThreadSnapshot, read_config, read_snapshot
from planharden.render import markers
from planharden.render.comments import reply_text
from planharden.render.links import Links
from planharden.render.summary import Summary
from planharden.review.request import ReviewRequest
from planharden.review.services import Services
from planharden.state.thread import ThreadState
from planharden.threads.check_run import HeadCheck, close_failed
from planharden.threads.commands.pending import pending_commands, react, reply, with_answered
from planharden.threads.comparisons import mark_built
from planharden.threads.decide import Work, decide
from planharden.threads.plan_records import conclude
from planharden.threads.proposed_config import proposed_problems
from planharden.threads.publish import publish_comments
from planharden.threads.save import StateSaver
from planharden.threads.visit import work_through

_TRIES_AT_A_MOVING_HEAD = 5


async def update_thread(github: GitHub, services: Services, terms: ReviewRequest | None = None) -> Summary:
    for _ in range(_TRIES_AT_A_MOVING_HEAD):
        if summary := await _visit(github, services, terms or ReviewRequest()):
            return summary
    raise InputError("The pull request kept changing while it was being reviewed.")


async def preview(github: GitHub, services: Services, terms: ReviewRequest) -> Summary:
    """The review that `look` would show, with nothing written to GitHub."""
    record = await StateSaver.of(await read_snapshot(github), services.states)
    work = await decide(github, record.snapshot, record.state, [], terms)
    return _summary(record, await work_through(github, services, record, work))


async def abandon(github: GitHub, services: Services, comment: int) -> None:
    """After a failure that retrying did not cure, says so wherever someone is waiting."""
    thread = await github.thread()
    try:
        config, problems = await read_config(github)
        fail_on = None if problems else config.fail_on
    except GitHubError:
        config, fail_on = RepoConfig(), None
    state = await services.states.load(str(thread.repository_id), thread.number)
    await close_failed(github, thread, state or ThreadState(), fail_on)
    if not thread.barrier and (comment or (not thread.pull and any(map(config.asks_for_review, thread.labels)))):
        await reply(github, await github.comments(), f"failed:{comment}", reply_text("failed"))


async def _visit(github: GitHub, services: Services, terms: ReviewRequest) -> Summary | None:
    """None if the head moved meanwhile, in which case no review was shown."""
    snapshot = await read_snapshot(github)
    record = await StateSaver.of(snapshot, services.states)
    # Where nothing can be posted, commands stay open and no critic is paid.
    barred = holds.BARRED.get(snapshot.thread.barrier)
    orders = [] if barred or terms.recheck else await pending_commands(github, snapshot, record.state)
    work = await decide(github, snapshot, record.state, orders, terms)
    if terms.recheck and not _is_up_to_date(record, work):
        return _summary(record, ())
    if barred and not (work.hold and work.hold.reason in ("skipped", "config")):
        work.hold = barred
    check = HeadCheck(github, snapshot, record, frozen=terms.recheck and not snapshot.thread.is_open)
    try:
        return await _review_and_show(github, services, record, work, check)
    except GitHubError as error:
        if not error.transient:
            await check.give_up()
        raise


def _is_up_to_date(record: StateSaver, work: Work) -> bool:
    """If not, the job for the push that changed it is still to come, and will look at everything."""
    reports = {report.subject: report.digest for report in record.state.reports}
    same = all(reports.get(name) == subject.digest for name, subject in work.subjects.items())
    return same and bool(work.subjects)


async def _review_and_show(
    github: GitHub, services: Services, record: StateSaver, work: Work, check: HeadCheck
) -> Summary | None:
    snapshot, pull, active = record.snapshot, record.snapshot.thread.pull, work.active
    await check.close_abandoned(active)
    problems: Sequence[Problem] = ()
    if active:
        opening = check.open(in_progress=not work.hold and work.is_about_the_commit)
        _, problems = await together(opening, work_through(github, services, record, work))
    for comment, texts in work.replies.items():
        await reply(github, snapshot.comments + snapshot.inline, str(comment.id), "\n\n".join(texts), comment)
    if pull and pull.merged:
        await record.file_merged_plans()

    # Commands count as answered only once their result is shown, so that a retry still acts on them.
    answered = [] if work.terms.to_be_continued() else work.orders
    state, summary = with_answered(record.state, answered), _summary(record, problems)
    summary = replace(summary, proposed=await proposed_problems(github, snapshot) if active else ())
    # The list of files is that of the newest head, so even "no plan" may be about another commit.
    decides = active and bool(summary.reports or snapshot.config.fail_on != "never")
    if decides and pull and (now := (await github.thread()).pull) and now.head != pull.head:
        # A maintainer's word on a fork covers the commit that they saw, and no later one.
        await record.save(state if pull.fork else record.state)
        return None
    if active:
        state = await _publish(github, snapshot, work, state, summary)
        await check.complete(summary)
    await record.save(replace(state, checking=record.state.checking))
    for comment in {order.comment for order in answered} - set(work.replies):
        await react(github, comment, "rocket")
    others = await conclude(services, record)
    await mark_built(services, record)
    return replace(summary, map=await _map_to_update(github, snapshot, work), others=others)


async def _publish(
    github: GitHub, snapshot: ThreadSnapshot, work: Work, state: ThreadState, summary: Summary
) -> ThreadState:
    has_sticky = markers.sticky_of(snapshot.comments) is not None
    if not snapshot.thread.barrier:
        is_due = has_sticky or (_has_news(summary, work) and not work.terms.recheck)
        return await publish_comments(github, snapshot, work, state, summary) if is_due else state
    if has_sticky and snapshot.thread.barrier == "locked":
        # A lock forbids new comments. An old one that may still be edited should not go on showing an old verdict.
        with unless_refused():
            return await publish_comments(github, snapshot, work, state, summary)
    return state


def _has_news(summary: Summary, work: Work) -> bool:
    """Whether a first comment is called for. Silence on a ticket means that nothing was found, so a failure speaks."""
    if work.is_quiet:
        return any(r.counting or (not r.complete and r.hold != holds.NO_KEY) for r in summary.reports)
    return bool(summary.reports or summary.proposed) and work.hold != holds.DRAFT


async def _map_to_update(github: GitHub, snapshot: ThreadSnapshot, work: Work) -> int:
    """A job writes to its own thread only, so a ticket's map gets a job of its own."""
    kind = None if snapshot.thread.pull else snapshot.config.wayfinder_kind(snapshot.thread.labels)
    found = [subject.wayfinder.map for subject in work.subjects.values() if subject.kind == "ticket"]
    if kind and not found:
        found = [await RelatedIssues(github, snapshot).find_map()]
    return next((m.number for m in found if m and m.repository == snapshot.thread.repository), 0)


def _summary(record: StateSaver, problems: Sequence[Problem]) -> Summary:
    snapshot = record.snapshot
    return Summary(reports=record.state.reports, links=Links(snapshot.thread), problems=(*snapshot.problems, *problems))
