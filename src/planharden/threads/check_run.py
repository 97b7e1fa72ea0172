"""The check run of a pull request's head. Whatever happens, it is completed."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from planharden.config.repository import SKIP_LABEL, FailOn
from planharden.ports.github import CheckRun, GitHub, GitHubError, Thread, unless_refused
from planharden.reading.snapshot import ThreadSnapshot
from planharden.render.check_run import NO_PLAN, REVIEWING, check_state, unfinished
from planharden.render.comments import reply_text
from planharden.render.links import Links
from planharden.render.summary import Summary
from planharden.state.thread import ThreadState
from planharden.threads.decide import Work

_SUPERSEDED = "A newer commit arrived, or the pull request was closed, before this review finished."


@dataclass
class HeadCheck:
    """The permission for checks can be taken away at any moment, and the comments must come without it."""

    github: GitHub
    snapshot: ThreadSnapshot
    # The check of a merged pull request says what was known when it was merged.
    frozen: bool = False
    _run: CheckRun | None = None

    @property
    def _possible(self) -> bool:
        return bool(self.snapshot.head) and self.github.can_check and not self.frozen

    async def close_abandoned(self, state: ThreadState, work: Work) -> ThreadState:
        """Completes the run that an earlier job opened, unless this one is about to."""
        head = state.checking
        if not (self._possible and head) or (work.active and head == self.snapshot.head):
            return state
        with unless_refused(403):
            # GitHub may have forgotten a commit that a force push left behind.
            with unless_refused(404, 422):
                run = await self.github.check_run(head)
                if run and run.state.conclusion is None:
                    await self.github.write_check(head, run, unfinished(_SUPERSEDED, self.snapshot.config.fail_on))
            return replace(state, checking="")
        return state

    def noted(self, state: ThreadState, work: Work) -> ThreadState:
        """Saved before a run is opened, this lets whoever comes next complete it even if this process dies."""
        return (
            replace(state, checking=self.snapshot.head)
            if self._possible and work.reviews and work.shows_progress
            else state
        )

    async def open(self, work: Work) -> None:
        if not (self._possible and work.active):
            return
        with unless_refused(403):
            self._run = await self.github.check_run(self.snapshot.head)
            if work.reviews and work.shows_progress and not self._run:
                self._run = await self.github.write_check(self.snapshot.head, None, REVIEWING)

    async def complete(self, state: ThreadState, summary: Summary) -> ThreadState:
        if not self._possible:
            return state
        fail_on = self.snapshot.config.fail_on
        shown = check_state(summary, fail_on)
        wanted = self._run is not None or shown is not NO_PLAN or fail_on != "never"
        with unless_refused(403):
            if wanted and not (self._run and self._run.state == shown):
                self._run = await self.github.write_check(self.snapshot.head, self._run, shown)
            if state.checking == self.snapshot.head:
                state = replace(state, checking="")
        return state

    @asynccontextmanager
    async def given_up_on_refusal(self) -> AsyncIterator[None]:
        """Completes the run at once, since whoever comes next may no longer be able to read the pull request."""
        try:
            yield
        except GitHubError as error:
            if not error.transient and self._run and self._run.state.conclusion is None:
                shown = unfinished(reply_text("failed"), self.snapshot.config.fail_on)
                with unless_refused():
                    await self.github.write_check(self.snapshot.head, self._run, shown)
            raise


async def close_failed(github: GitHub, thread: Thread, state: ThreadState, fail_on: FailOn | None) -> None:
    """Leaves no run pending, and none that passes without grounds. `fail_on` is None if it could not be read."""
    if not (thread.pull and github.can_check):
        return
    # A gate that may exist must not be passed.
    shown = unfinished(reply_text("failed"), fail_on or "partial")
    for head in sorted({state.checking, thread.pull.head} - {""}):
        with unless_refused():
            run, present = await github.check_run(head), head == thread.pull.head
            if run is None:
                due = head == state.checking or fail_on not in (None, "never")
            else:
                due = run.state.conclusion is None or (present and _is_outdated(run, thread, state, fail_on))
            if due:
                await github.write_check(head, run, shown)


def _is_outdated(run: CheckRun, thread: Thread, state: ThreadState, fail_on: FailOn | None) -> bool:
    """Whether it passes, though what has been stored or changed since would not let it."""
    has_label = SKIP_LABEL in map(str.casefold, thread.labels)
    if run.state.conclusion == "neutral" and (has_label or all(r.held_for == "skipped" for r in state.reports)):
        return not has_label
    known = check_state(Summary(reports=state.reports, links=Links(thread)), fail_on or "never")
    order = ("failure", "neutral", "success")
    return run.state.conclusion in order[order.index(known.conclusion or "failure") + 1 :]
