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
from planharden.reading.related_issues import Family
from planharden.reading.snapshot import Scene, read_config, read_scene
from planharden.render import markers
from planharden.render.comments import reply_text
from planharden.render.links import Links
from planharden.render.summary import Summary
from planharden.review.request import Terms
from planharden.review.services import Services
from planharden.state.thread import Casefile
from planharden.threads.check_run import HeadCheck, close_failed
from planharden.threads.commands.pending import open_orders, react, reply, with_answered
from planharden.threads.comparisons import mark_built
from planharden.threads.decide import Agenda, draw_up
from planharden.threads.plan_records import conclude
from planharden.threads.proposed_config import proposed_problems
from planharden.threads.publish import publish_comments
from planharden.threads.save import Record
from planharden.threads.visit import work_through

_TRIES_AT_A_MOVING_HEAD = 5


async def look(github: GitHub, services: Services, terms: Terms | None = None) -> Summary:
    for _ in range(_TRIES_AT_A_MOVING_HEAD):
        if summary := await _visit(github, services, terms or Terms()):
            return summary
    raise InputError("The pull request kept changing while it was being reviewed.")


async def preview(github: GitHub, services: Services, terms: Terms) -> Summary:
    """The review that `look` would show, with nothing written to GitHub."""
    record = await Record.of(await read_scene(github), services.casefiles)
    agenda = await draw_up(github, record.scene, record.casefile, [], terms)
    return _summary(record, await work_through(github, services, record, agenda))


async def abandon(github: GitHub, services: Services, comment: int) -> None:
    """After a failure that retrying did not cure, says so wherever someone is waiting."""
    thread = await github.thread()
    try:
        config, problems = await read_config(github)
        fail_on = None if problems else config.fail_on
    except GitHubError:
        config, fail_on = RepoConfig(), None
    casefile = await services.casefiles.load(str(thread.repository_id), thread.number)
    await close_failed(github, thread, casefile or Casefile(), fail_on)
    if not thread.barrier and (comment or (not thread.pull and any(map(config.asks_for_review, thread.labels)))):
        await reply(github, await github.comments(), f"failed:{comment}", reply_text("failed"))


async def _visit(github: GitHub, services: Services, terms: Terms) -> Summary | None:
    """None if the head moved meanwhile, in which case no review was shown."""
    scene = await read_scene(github)
    record = await Record.of(scene, services.casefiles)
    # Where nothing can be posted, commands stay open and no critic is paid.
    barred = holds.BARRED.get(scene.thread.barrier)
    orders = [] if barred or terms.recheck else await open_orders(github, scene, record.casefile)
    agenda = await draw_up(github, scene, record.casefile, orders, terms)
    if terms.recheck and not _is_up_to_date(record, agenda):
        return _summary(record, ())
    if barred and not (agenda.hold and agenda.hold.reason in ("skipped", "config")):
        agenda.hold = barred
    check = HeadCheck(github, scene, record, frozen=terms.recheck and not scene.thread.is_open)
    try:
        return await _review_and_show(github, services, record, agenda, check)
    except GitHubError as error:
        if not error.transient:
            await check.give_up()
        raise


def _is_up_to_date(record: Record, agenda: Agenda) -> bool:
    """If not, the job for the push that changed it is still to come, and will look at everything."""
    reports = {report.subject: report.digest for report in record.casefile.reports}
    same = all(reports.get(name) == subject.digest for name, subject in agenda.subjects.items())
    return same and bool(agenda.subjects)


async def _review_and_show(
    github: GitHub, services: Services, record: Record, agenda: Agenda, check: HeadCheck
) -> Summary | None:
    scene, pull, active = record.scene, record.scene.thread.pull, agenda.active
    await check.close_abandoned(active)
    problems: Sequence[Problem] = ()
    if active:
        opening = check.open(in_progress=not agenda.hold and agenda.is_about_the_commit)
        _, problems = await together(opening, work_through(github, services, record, agenda))
    for comment, texts in agenda.replies.items():
        await reply(github, scene.comments + scene.inline, str(comment.id), "\n\n".join(texts), comment)
    if pull and pull.merged:
        await record.file_merged_plans()

    # Commands count as answered only once their result is shown, so that a retry still acts on them.
    answered = [] if agenda.terms.to_be_continued() else agenda.orders
    casefile, summary = with_answered(record.casefile, answered), _summary(record, problems)
    summary = replace(summary, proposed=await proposed_problems(github, scene) if active else ())
    # The list of files is that of the newest head, so even "no plan" may be about another commit.
    decides = active and bool(summary.reports or scene.config.fail_on != "never")
    if decides and pull and (now := (await github.thread()).pull) and now.head != pull.head:
        # A maintainer's word on a fork covers the commit that they saw, and no later one.
        await record.save(casefile if pull.fork else record.casefile)
        return None
    if active:
        casefile = await _publish(github, scene, agenda, casefile, summary)
        await check.complete(summary)
    await record.save(replace(casefile, checking=record.casefile.checking))
    for comment in {order.comment for order in answered} - set(agenda.replies):
        await react(github, comment, "rocket")
    others = await conclude(services, record)
    await mark_built(services, record)
    return replace(summary, map=await _map_to_update(github, scene, agenda), others=others)


async def _publish(github: GitHub, scene: Scene, agenda: Agenda, casefile: Casefile, summary: Summary) -> Casefile:
    has_sticky = markers.sticky_of(scene.comments) is not None
    if not scene.thread.barrier:
        is_due = has_sticky or (_has_news(summary, agenda) and not agenda.terms.recheck)
        return await publish_comments(github, scene, agenda, casefile, summary) if is_due else casefile
    if has_sticky and scene.thread.barrier == "locked":
        # A lock forbids new comments. An old one that may still be edited should not go on showing an old verdict.
        with unless_refused():
            return await publish_comments(github, scene, agenda, casefile, summary)
    return casefile


def _has_news(summary: Summary, agenda: Agenda) -> bool:
    """Whether a first comment is called for. Silence on a ticket means that nothing was found, so a failure speaks."""
    if agenda.is_quiet:
        return any(r.counting or (not r.complete and r.hold != holds.NO_KEY) for r in summary.reports)
    return bool(summary.reports or summary.proposed) and agenda.hold != holds.DRAFT


async def _map_to_update(github: GitHub, scene: Scene, agenda: Agenda) -> int:
    """A job writes to its own thread only, so a ticket's map gets a job of its own."""
    kind = None if scene.thread.pull else scene.config.wayfinder_kind(scene.thread.labels)
    found = [subject.setting.map for subject in agenda.subjects.values() if subject.kind == "ticket"]
    if kind and not found:
        found = [await Family(github, scene).find_map()]
    return next((m.number for m in found if m and m.repository == scene.thread.repository), 0)


def _summary(record: Record, problems: Sequence[Problem]) -> Summary:
    scene = record.scene
    return Summary(reports=record.casefile.reports, links=Links(scene.thread), problems=(*scene.problems, *problems))
