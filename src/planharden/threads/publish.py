"""Writes the difference between what GitHub should show and what it shows."""

from dataclasses import replace

from planharden import limits
from planharden.ports.github import Comment, GitHub, GitHubError, unless_refused
from planharden.reading.snapshot import ThreadSnapshot
from planharden.render import markers
from planharden.render.comments import sticky_body
from planharden.render.inline import review_body
from planharden.render.patch_comment import offers_for
from planharden.render.placement import Destination, Layout, lay_out
from planharden.render.summary import Summary
from planharden.state.thread import ThreadState
from planharden.threads.decide import Work


async def publish(
    github: GitHub, snapshot: ThreadSnapshot, work: Work, state: ThreadState, summary: Summary
) -> ThreadState:
    has_sticky = markers.sticky_of(snapshot.comments) is not None
    if not snapshot.thread.barrier:
        is_due = has_sticky or (_has_news(summary, work) and not work.request.recheck)
        return await _write_comments(github, snapshot, work, state, summary) if is_due else state
    if has_sticky and snapshot.thread.barrier == "locked":
        # A lock forbids new comments. An old one that may still be edited should not go on showing an old verdict.
        with unless_refused():
            return await _write_comments(github, snapshot, work, state, summary)
    return state


def _has_news(summary: Summary, work: Work) -> bool:
    """Whether a first comment is called for. Silence on a ticket means that nothing was found, so a failure speaks."""
    if work.subjects and all(subject.wayfinder.quiet for subject in work.subjects.values()):
        return any(r.counting or (not r.complete and r.held_for != "no-key") for r in summary.reports)
    return bool(summary.reports or summary.proposed) and work.held_for != "draft"


async def _write_comments(
    github: GitHub, snapshot: ThreadSnapshot, work: Work, state: ThreadState, summary: Summary
) -> ThreadState:
    """Old suggestions go first, so that two never overlap; then the sticky comment, which holds every finding."""
    quiet = not work.commands and work.held_for in ("draft", "skipped")
    quiet |= bool(snapshot.thread.barrier) or work.request.recheck
    page = Destination(
        work.subjects, snapshot.files, snapshot.inline, summary.links, snapshot.config, bool(work.commands)
    )
    layout = lay_out(state, page, may_post=not quiet)
    await _update_inline(github, layout)
    sticky = await _write_sticky(
        github, markers.sticky_of(snapshot.comments), await _body(github, state, summary, page, layout)
    )
    # GitHub can complete a write long after it answered with an error, and after the write was made again.
    for surplus, _ in list(markers.marked(snapshot.comments, "summary"))[1:]:
        with unless_refused():
            await github.delete_comment(surplus)
    if layout.new:
        with unless_refused():
            await github.post_review(snapshot.head, review_body(layout.new, sticky.url), layout.new)
        # Now the summary can link to the new comments, or hold what GitHub refused.
        page = replace(page, inline=await github.inline_comments())
        await _write_sticky(github, sticky, await _body(github, state, summary, page, lay_out(state, page, False)))
    return replace(state, offered=layout.offered)


async def _body(github: GitHub, state: ThreadState, summary: Summary, page: Destination, layout: Layout) -> str:
    # A patch must match the file byte for byte, and a document is decoded and masked.
    saved = {
        change.path: await github.file(change.path, report.revision, limits.PLAN_BYTES)
        for report in state.reports
        for change in {c.path: c for c in layout.patched.get(report.subject, [])}.values()
        if report.kind == "plan"
    }
    offers = offers_for(page.subjects, layout.patched, layout.suggested, saved)
    suggested = {id_: layout.hosts.get(c, "") for each in layout.suggested.values() for c in each for id_ in c.findings}
    return sticky_body(state, replace(summary, threads=layout.threads, suggested=suggested, offers=offers))


async def _update_inline(github: GitHub, layout: Layout) -> None:
    """A thread is resolved before its comment says fixed, since that is how a retry knows that both are done.

    A refusal would come again on every later look, so it must not keep the summary from being written.
    """
    if layout.newly_fixed and github.can_commit:
        with unless_refused():
            for thread in await github.review_threads():
                if thread.comment in layout.newly_fixed and thread.resolved_by is None:
                    await github.resolve(thread)
    for comment, body in layout.updates:
        with unless_refused():
            await github.edit_comment(comment, body)


async def _write_sticky(github: GitHub, sticky: Comment | None, body: str) -> Comment:
    if sticky is None:
        return await github.post_comment(body)
    try:
        if sticky.body != body:
            await github.edit_comment(sticky, body)
    except GitHubError as error:
        if error.status != 404:
            raise
        return await github.post_comment(body)
    return replace(sticky, body=body)
