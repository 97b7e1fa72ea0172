"""The handlers of commands that change no finding."""

from collections.abc import Sequence
from dataclasses import replace

from planharden.config.options import Options
from planharden.errors import InputError
from planharden.findings.edits.triage import open_decisions
from planharden.findings.report import Report
from planharden.plan.multi_file import paths_of_plan, subject_of
from planharden.plan.subject import Subject
from planharden.reading import plans
from planharden.render.comments import reply_text
from planharden.render.links import Links
from planharden.roster.read import roster
from planharden.roster.render import roster_markdown
from planharden.state.thread import ThreadState
from planharden.threads.commands.verb import CommandContext, Done, PendingCommand


async def carried_out(pending: PendingCommand, state: ThreadState, context: CommandContext) -> Done:
    """Adds nothing to a command that has had its effect on the review."""
    return Done(state)


async def review_gaps(pending: PendingCommand, state: ThreadState, context: CommandContext) -> Done:
    """Says what the review that was asked for could not find."""
    missing = [path for path in pending.command.paths if path not in state.named]
    if missing or not context.has_subject:
        return Done(state, (reply_text("no_plan", missing=missing, thread=context.snapshot.thread),))
    _require_done([report for report in state.reports if not report.comparison])
    own = replace(pending.command.options, locks=(), fresh=False)
    if own not in (Options(), replace(context.options, locks=(), fresh=False)):
        raise InputError("A later command's options were used in place of these. Send it again to have them.")
    return Done(state)


async def comparison_gaps(pending: PendingCommand, state: ThreadState, context: CommandContext) -> Done:
    _require_done([report for report in state.reports if report.comparison])
    return Done(state)


def _require_done(reports: Sequence[Report]) -> None:
    """A review that a person stopped, or that waits for their word, went as they asked."""
    for report in reports:
        if report.hold and report.held_for not in ("stopped", "awaiting-run"):
            raise InputError(f"{report.subject}: {report.hold.message}" if len(reports) > 1 else report.hold.message)
    if failed := [entry.critic for report in reports for entry in report.failures]:
        raise InputError(f"The review is incomplete: no answer from {', '.join(failed[:10])}. The summary says why.")


async def next_decision(pending: PendingCommand, state: ThreadState, context: CommandContext) -> Done:
    links = Links(context.snapshot.thread)
    return Done(state, (reply_text("next", decisions=open_decisions(state.reports), links=links),))


async def who_builds(pending: PendingCommand, state: ThreadState, context: CommandContext) -> Done:
    snapshot, paths = context.snapshot, pending.command.paths
    named = [subject_of(path)[0] for path in paths]
    found = await plans.plan_files(context.github, snapshot, paths or state.named)
    found = [candidate for candidate in found if candidate.name in named or not named]
    found = found if found or named or snapshot.thread.pull else [plans.issue_body(snapshot)]
    if not found:
        return Done(state, (reply_text("no_plan", missing=paths, thread=snapshot.thread),))
    if len(found) > 1:
        return Done(state, (reply_text("which_plan", verb="roster", names=[candidate.name for candidate in found]),))
    if not isinstance(subject := found[0].subject, Subject):
        raise InputError(subject.message)
    repository = await context.repository(snapshot.config.code_of(paths_of_plan(subject.name)))
    head, trusted = (None, None) if isinstance(repository, str) else (repository.head, repository.trusted)
    return Done(state, (roster_markdown(await roster(subject, head, trusted)),))
