"""Looks at one pull request or issue: reviews what has changed, stores the result, then shows it.

Every step reads before it writes, so the whole can run again from the top after any failure.
"""

from collections.abc import Sequence
from dataclasses import replace

from planharden.errors import InputError
from planharden.findings.report import Report
from planharden.flows import holds, subjects
from planharden.flows.agenda import Agenda, draw_up
from planharden.flows.bench import Terms, open_repository, set_up
from planharden.flows.check_run import HeadCheck
from planharden.flows.commands import open_orders, reply
from planharden.flows.publish import publish_comments
from planharden.flows.record import Record
from planharden.flows.reports import review_candidates, standing_reports
from planharden.flows.roster import roster
from planharden.flows.scene import Scene, read_config, read_scene
from planharden.flows.services import Services
from planharden.flows.together import together
from planharden.plan.siblings import subject_of
from planharden.plan.subject import Subject
from planharden.ports import GitHub
from planharden.render import markers
from planharden.render.check_run import unfinished
from planharden.render.comments import reply_text
from planharden.render.links import Links
from planharden.render.roster import roster_markdown
from planharden.render.summary import Summary

_TRIES_AT_A_MOVING_HEAD = 5


async def look(github: GitHub, services: Services, terms: Terms | None = None) -> Summary:
    for _ in range(_TRIES_AT_A_MOVING_HEAD):
        if summary := await _visit(github, services, terms or Terms()):
            return summary
    raise InputError("The pull request kept changing while it was being reviewed.")


async def preview(github: GitHub, services: Services, terms: Terms) -> Summary:
    """The review that `look` would show, with nothing written to GitHub."""
    scene = await read_scene(github)
    record = await Record.of(scene, services.casefiles)
    agenda = await draw_up(github, scene, record.casefile, [], terms)
    found = await _review(github, services, scene, record, agenda)
    return replace(found, reports=record.casefile.recorded(found.reports).reports)


async def abandon(github: GitHub, services: Services, comment: int) -> None:
    """After a failure that retrying did not cure, says so wherever someone is waiting."""
    thread = await github.thread()
    config, _ = await read_config(github)
    casefile = await services.casefiles.load(str(thread.repository_id), thread.number)
    checking = casefile.checking if casefile else ""
    gated = thread.pull.head if thread.pull and config.fail_on != "never" else ""
    for head in sorted({checking, gated} - {""}) if github.can_check else []:
        run = await github.check_run(head)
        if run is None or run.state.conclusion is None:
            await github.write_check(head, run, unfinished(reply_text("failed"), config.fail_on))
    if comment or (not thread.pull and any(map(config.asks_for_review, thread.labels))):
        await reply(github, await github.comments(), f"failed:{comment}", reply_text("failed"))


async def _visit(github: GitHub, services: Services, terms: Terms) -> Summary | None:
    """None if the head moved meanwhile, in which case no review was shown."""
    scene = await read_scene(github)
    record = await Record.of(scene, services.casefiles)
    orders = await open_orders(github, scene.comments, record.casefile.answered)
    answered = max((order.comment.id for order in orders), default=record.casefile.answered)
    agenda = await draw_up(github, scene, record.casefile, orders, terms)
    await _answer_rosters(github, services, scene, agenda)
    for comment_id, texts in agenda.replies.items():
        await reply(github, scene.comments, str(comment_id), "\n\n".join(texts))

    check, reviewing = HeadCheck(github, scene, record), scene.thread.is_open or agenda.asked
    await check.close_abandoned(reviewing)
    if not reviewing:
        await record.save(replace(record.casefile, answered=answered))
        return _summary(scene, record.casefile.reports)
    opening = check.open(in_progress=not agenda.hold and any(c.kind == "plan" for c in agenda.candidates))
    _, found = await together(opening, _review(github, services, scene, record, agenda))
    reports = found.reports
    awaiting = agenda.terms.options if any(report.hold == holds.AWAITING_RUN for report in reports) else None
    recorded = record.casefile.recorded(reports)
    await record.save(replace(recorded, named=agenda.named, labelled=agenda.labelled, awaiting=awaiting))
    if agenda.orders and any(report.hold == holds.EMPTY_PANEL for report in reports):
        await reply(github, scene.comments, f"empty:{answered}", reply_text("error", message=holds.EMPTY_PANEL.message))
    pull = scene.thread.pull
    if pull and reports and (now := (await github.thread()).pull) and now.head != pull.head:
        # A maintainer's word on a fork covers the commit that they saw, and no later one.
        await record.save(replace(record.casefile, answered=answered if pull.fork else record.casefile.answered))
        return None

    # Commands count as answered only once their result is shown, so that a retry still acts on them.
    casefile, summary = replace(record.casefile, answered=answered), replace(found, reports=record.casefile.reports)
    if markers.sticky_of(scene.comments) or (summary.reports and agenda.hold != holds.DRAFT):
        quiet = agenda.hold is not None and agenda.hold.reason in ("draft", "skipped")
        readable = [c.subject for c in agenda.candidates if isinstance(c.subject, Subject) and not quiet]
        documents = {document.path: document for subject in readable for document in subject.documents}
        casefile = await publish_comments(github, scene, casefile, summary, documents)
    await check.complete(summary)
    await record.save(replace(casefile, checking=""))
    return summary


async def _review(github: GitHub, services: Services, scene: Scene, record: Record, agenda: Agenda) -> Summary:
    standing = standing_reports(scene, record.casefile, agenda)
    if not agenda.candidates:
        return _summary(scene, standing)
    async with open_repository(github, scene, services) as repository:
        line = agenda.hold or services.line(scene.scope, scene.config.concurrency)
        bench = await set_up(scene.config, services.policy, agenda.terms, repository, line)
        reports = await review_candidates(scene, record.casefile, agenda, bench)
    return replace(_summary(scene, reports + standing), problems=scene.problems + bench.setup.problems)


async def _answer_rosters(github: GitHub, services: Services, scene: Scene, agenda: Agenda) -> None:
    for order in agenda.given("roster"):
        named = [subject_of(path)[0] for path in order.command.paths]
        found = await subjects.plan_files(github, scene, order.command.paths or agenda.named)
        found = [c for c in found if c.name in named or not named]
        found = found if found or named or scene.thread.pull else [subjects.issue_body(scene)]
        if not found:
            agenda.answer(order, "no_plan", missing=order.command.paths, thread=scene.thread)
        elif len(found) > 1:
            agenda.answer(order, "which_plan", verb="roster", names=[candidate.name for candidate in found])
        elif isinstance(found[0].subject, Subject):
            async with open_repository(github, scene, services) as repository:
                read = None if isinstance(repository, str) else repository
                built_by = await roster(found[0].subject, read.head if read else None, read.trusted if read else None)
            agenda.say(order, roster_markdown(built_by))
        else:
            agenda.answer(order, "error", message=found[0].subject.message)


def _summary(scene: Scene, reports: Sequence[Report]) -> Summary:
    return Summary(reports=reports, links=Links(scene.thread), problems=scene.problems)
