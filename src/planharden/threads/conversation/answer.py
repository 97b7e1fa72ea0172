"""`/harden ask`: one conversation with the model, and the reply that code makes of it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from planharden.config.commands import own_lines
from planharden.errors import InputError
from planharden.findings.edits.triage import Guards
from planharden.findings.finding import Finding
from planharden.findings.from_critics.schema import read_answer
from planharden.findings.report import NotReviewed, Report
from planharden.findings.settling.states import with_finding
from planharden.findings.settling.talk import Answered, Response, as_it_was_left, outcome_of
from planharden.model.toolbox import Toolbox
from planharden.panel.prompts import Conversation, answer_request
from planharden.panel.tools import FOR_AN_ANSWER
from planharden.plan.subject import Subject
from planharden.ports.github import Comment
from planharden.ports.model import ModelError
from planharden.render import markers
from planharden.render.comments import reply_text
from planharden.render.links import Links
from planharden.review.looking import look_into
from planharden.state.thread import ThreadState
from planharden.text.masking import masked
from planharden.text.strings import shorten
from planharden.threads.commands.verb import CommandContext, Done, PendingCommand

MOST_UNASKED = 3
_MOST_SUBJECTS = 3
_MOST_REMARKS = 12
_LONGEST_REMARK = 4000


async def answer_question(pending: PendingCommand, state: ThreadState, context: CommandContext) -> Done:
    """The reply is posted before the state is saved, and its marker carries what it changed."""
    snapshot = context.snapshot
    if markers.has_reply(snapshot.everything_said, str(pending.comment.key)):
        changed = markers.changed_by_reply(snapshot.everything_said, pending.comment.key)
        return Done(_with_what_was_said(state, changed, context.subjects))
    if pending.manner == "reply" and isinstance(context.calls, NotReviewed):
        return Done(state)
    try:
        return await _answered(pending, state, context)
    except ModelError as error:
        if error.kind == "out-of-time" and context.may_continue:
            return Done(state)
        raise InputError(f"planharden could not answer: {error}. Ask again with `/harden ask TEXT`.") from None


async def _answered(pending: PendingCommand, state: ThreadState, context: CommandContext) -> Done:
    comment, snapshot = pending.comment, context.snapshot
    if snapshot.problems or not snapshot.config.replies:
        raise InputError("planharden answers no questions here: its configuration has a problem, or `replies: false`.")
    if isinstance(context.calls, NotReviewed):
        raise InputError("planharden cannot answer, as the operator has set no model key.")
    if pending.manner == "command" and not pending.command.text:
        raise InputError(f"Say what you want to know: `{pending.verb.usage}`.")
    named = [f"F{int(number)}" for number in re.findall(r"(?i)\bF(\d{1,6})\b", _words_of(comment))]
    known = {finding.id for report in state.reports for finding in report.findings}
    meant = [id_ for id_ in (*markers.findings_of_thread(comment, snapshot.inline), *named) if id_ in known]
    reports = [r for r in state.reports if any(f.id in meant for f in r.findings)] or list(state.reports)
    if not reports:
        raise InputError("There is no review here to ask about. `/harden` starts one.")
    reports = reports[:_MOST_SUBJECTS]
    subjects = [context.subjects[report.subject] for report in reports if report.subject in context.subjects]

    looking = await look_into(await context.repository(reports[0].about), subjects)
    findings = [finding for report in reports for finding in report.findings]
    remarks = await _remarks(comment, context)
    conversation = Conversation(findings, meant, remarks, is_asked=pending.manner != "reply")
    language = snapshot.config.for_plan(reports[0].plan_paths).language
    request = answer_request(subjects, conversation, looking.tools, language, context.model)
    tools = Toolbox(looking.use_tool, FOR_AN_ANSWER)
    response, _ = await context.calls.share().converse("answer", request, partial(read_answer, Response), tools)

    report, finding = _about(response, reports, meant)
    outcome = outcome_of(
        response,
        finding,
        await looking.verified(response.evidence),
        context.subjects.get(report.subject),
        Guards(snapshot.config.protected + state.locks),
        comment.key,
        [text for who, text in remarks if who == comment.author],
    )
    if outcome.finding:
        state = replace(state, reports=with_finding(state.reports, outcome.finding))
    return Done(state, _reply(outcome, pending, report, context))


def _about(response: Response, reports: list[Report], meant: list[str]) -> tuple[Report, Finding | None]:
    """Only a finding that the person may have meant. What is said of another must not be done to this one."""
    id_ = response.finding or next(iter(meant), "")
    found = ((r, f) for r in reports for f in r.findings if f.id == id_ and (id_ in meant or not meant))
    return next(found, (reports[0], None))


def _reply(outcome: Answered, pending: PendingCommand, report: Report, context: CommandContext) -> tuple[str, ...]:
    if outcome.kind == "silent" or (outcome.kind == "held-before" and pending.manner == "reply"):
        return ()
    is_last = pending.manner == "reply" and pending.number >= MOST_UNASKED
    return (
        reply_text("answer", outcome=outcome, report=report, links=Links(context.snapshot.thread), is_last=is_last),
    )


async def _remarks(question: Comment, context: CommandContext) -> list[tuple[str, str]]:
    """Who said what, ending with the question. Only people with write permission, and ourselves, are heard."""
    said = sorted(context.snapshot.everything_said, key=lambda comment: comment.order)
    if question.path:
        first = question.reply_to or question.id
        around = [comment for comment in said if comment.path and first in (comment.id, comment.reply_to)]
    else:
        around = [comment for comment in said if not comment.path]
    ours = {comment for comment, _ in markers.marked(around, "reply")}
    theirs = [c for c in around if c.order < question.order and not (c.by_bot or markers.is_marked(c.body))]
    heard = [c for c in theirs[-_MOST_REMARKS:] if await context.github.permission(c.author) == "write"]
    earlier = sorted([*(c for c in heard if c.id != question.id), *ours], key=lambda comment: comment.order)
    remarks = [*earlier[-_MOST_REMARKS:], question]
    return [("you" if c in ours else c.author, _place_of(c) + _words_of(c)) for c in remarks]


def _place_of(comment: Comment) -> str:
    """Of a comment that starts a thread on a file."""
    if comment.reply_to or not comment.path:
        return ""
    return f"(on {comment.path}" + (f", line {comment.lines[1]})\n" if comment.lines else ")\n")


def _words_of(comment: Comment) -> str:
    body = comment.body.partition("\n")[2] if markers.is_marked(comment.body) else comment.body
    return shorten(masked("\n".join(own_lines(body, with_quoted=True))), _LONGEST_REMARK)


def _with_what_was_said(
    state: ThreadState, changed: tuple[Report, ...], subjects: Mapping[str, Subject]
) -> ThreadState:
    for then in changed:
        for now in (report for report in state.reports if report.subject == then.subject):
            for finding in as_it_was_left(now, then, subjects.get(now.subject)):
                state = replace(state, reports=with_finding(state.reports, finding))
    return state
