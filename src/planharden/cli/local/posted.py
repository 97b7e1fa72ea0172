"""The review that stands on a pull request or issue, read from the markers of whoever posted it."""

from dataclasses import replace

from planharden.errors import InputError
from planharden.findings.report import NotReviewed, Report
from planharden.ports.github import Comment, ThreadReader
from planharden.reading.snapshot import ThreadSnapshot, read_snapshot
from planharden.render import markers
from planharden.render.summary import Summary
from planharden.threads.verdicts import summary_of

_WORKFLOWS = "github-actions[bot]"
_BEHIND = NotReviewed("not-yet", "This review is of an earlier commit. The newest has not been reviewed yet.")


async def posted_review(github: ThreadReader, by: str = "") -> Summary:
    snapshot = await read_snapshot(github)
    by = by or _reviewer(snapshot)

    def theirs(comments: list[Comment]) -> list[Comment]:
        return [replace(comment, by_us=comment.author == by) for comment in comments]

    state = markers.recover(theirs(snapshot.comments), theirs(snapshot.inline))
    if not state.reports:
        raise InputError(f"{snapshot.thread.name} has no review by {by or 'planharden'}. `/harden` there starts one.")
    # A summary that is short of room keeps less of a finding than its own comment does.
    whole = {f.id: f for report in markers.recover([], theirs(snapshot.inline)).reports for f in report.findings}

    def restored(report: Report) -> Report:
        findings = (
            replace(f, explanation=own.explanation, suggestion=own.suggestion, evidence=own.evidence)
            if not f.explanation and (own := whole.get(f.id))
            else f
            for f in report.findings
        )
        is_behind = snapshot.head and report.is_about_the_commit and report.revision != snapshot.head
        # A marker with no digest has left out the findings that count.
        hold = _BEHIND if is_behind else report.hold
        if not (hold or report.digest):
            hold = NotReviewed("limit", "The review is too large to be read whole from here. See its summary.")
        return replace(report, findings=tuple(findings), hold=hold)

    return summary_of(snapshot, replace(state, reports=tuple(map(restored, state.reports))))


def _reviewer(snapshot: ThreadSnapshot) -> str:
    """Anyone can write a marker, but only what the repository has installed can write as a bot."""
    anyones = [replace(c, by_us=True) for c in snapshot.comments if c.by_bot or c.by_us]
    authors = {comment.author: comment.by_bot for comment, _ in markers.marked(anyones, "summary")}
    apps = [author for author, is_bot in authors.items() if is_bot and author != _WORKFLOWS]
    if len(apps) > 1:
        raise InputError(f"{' and '.join(apps)} have each posted a review. Name one with --by.")
    return next(iter(apps), _WORKFLOWS if _WORKFLOWS in authors else next(iter(authors), ""))
