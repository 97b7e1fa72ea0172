"""The check run of a pull request's head. Whatever happens, it is completed."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from planharden.config.repository import RepoConfig
from planharden.findings.report import fails
from planharden.ports.github import CheckRun, CheckState, GitHub, GitHubError, Thread, unless_refused
from planharden.ports.store import ThreadStates
from planharden.reading.snapshot import ThreadSnapshot
from planharden.render.check_run import NO_PLAN, REVIEWING, check_state, unfinished
from planharden.render.comments import reply_text
from planharden.render.links import Links
from planharden.render.summary import Summary
from planharden.review.standing import has_moved_on
from planharden.state.thread import ThreadState
from planharden.threads.decide import Work
from planharden.threads.verdicts import standing_verdict, worst_of

_SUPERSEDED = "A newer commit arrived, or the pull request was closed, before this review finished."
_TRIES_AT_A_SHARED_COMMIT = 3


@dataclass
class HeadCheck:
    """The permission for checks can be taken away at any moment, and the comments must come without it."""

    github: GitHub
    store: ThreadStates
    snapshot: ThreadSnapshot
    # The check of a merged pull request says what was known when it was merged.
    frozen: bool = False
    # Other pull requests with the same head, for whose review the check waits.
    awaited: tuple[int, ...] = ()
    _runs: list[CheckRun] = field(default_factory=list)

    @property
    def _possible(self) -> bool:
        return bool(self.snapshot.head) and self.github.can_check and not self.frozen

    async def leave_old_heads(self, state: ThreadState, work: Work) -> ThreadState:
        """Leaves no run pending on a commit that it has left, and none failing there on its account."""
        fail_on = self.snapshot.config.strictest_gate
        reports = Summary(reports=state.reports, config=self.snapshot.config).reports
        failed = {r.revision for r in reports if r.is_about_the_commit and fails(r.verdict, r.gate)}
        closed = {self.snapshot.head} if state.reports and not self.snapshot.thread.is_open else set()
        left = ({state.checking} | failed | closed) - {"", self.snapshot.head if work.active else ""}
        if not (self._possible and left):
            return state
        with unless_refused(403):
            for head in sorted(left):
                # GitHub may have forgotten a commit that a force push left behind.
                with unless_refused(404, 422):
                    runs = await self.github.check_runs(head)
                    if not await self._show_shared(head, runs, None) and _is_pending(runs):
                        await show_check(self.github, head, runs, unfinished(_SUPERSEDED, fail_on))
            return replace(state, checking="") if state.checking in left else state
        return state

    def noted(self, state: ThreadState, work: Work) -> ThreadState:
        """Saved before a run is opened, this lets whoever comes next complete it even if this process dies."""
        return replace(state, checking=self.snapshot.head) if self._possible and _may_open_a_run(work) else state

    async def open(self, work: Work) -> None:
        """GitHub cannot reopen a run, so a new one covers a pass that is now in doubt, and answers Re-run."""
        if not (self._possible and work.active):
            return
        with unless_refused(403):
            self._runs = runs = await self.github.check_runs(self.snapshot.head)
            passes = bool(runs) and runs[0].state.conclusion in ("success", "neutral")
            in_doubt = passes and self.snapshot.config.strictest_gate != "never" and work.may_change_the_verdict
            asked_again = work.request.rerun and not _is_pending(runs)
            if _may_open_a_run(work) and (in_doubt or asked_again or not runs):
                runs.insert(0, await self.github.write_check(self.snapshot.head, None, REVIEWING))

    async def complete(self, state: ThreadState, summary: Summary) -> ThreadState:
        if not self._possible:
            return state
        head, fail_on = self.snapshot.head, self.snapshot.config.strictest_gate
        own = check_state(summary)
        with unless_refused(403):
            wanted = self._runs or own is not NO_PLAN or fail_on != "never"
            if wanted and not await self._show_shared(head, self._runs, own if self.snapshot.thread.is_open else None):
                self._runs = await show_check(self.github, head, self._runs, own)
            if state.checking == head:
                state = replace(state, checking="")
        return state

    async def _show_shared(self, head: str, runs: list[CheckRun], own: CheckState | None) -> bool:
        """False if no other open pull request has this head. Their jobs write too, so it looks again after a write."""
        number, shown = self.snapshot.thread.number, None
        others = [other for other in await self.github.pulls_at(head) if other != number]
        for _ in range(_TRIES_AT_A_SHARED_COMMIT if others else 0):
            verdicts = {other: await standing_verdict(self.github.other(other), self.store) for other in others}
            self.awaited = tuple(other for other in others if verdicts[other] is None)
            worst = worst_of(verdicts | ({number: own} if own else {}), self.snapshot.config.strictest_gate)
            if worst == shown:
                break
            runs[:], shown = await show_check(self.github, head, await self.github.check_runs(head), worst), worst
        return bool(others)

    @asynccontextmanager
    async def given_up_on_refusal(self) -> AsyncIterator[None]:
        """Completes the run at once, since whoever comes next may no longer be able to read the pull request."""
        try:
            yield
        except GitHubError as error:
            if not error.transient and _is_pending(self._runs):
                shown = unfinished(reply_text("failed"), self.snapshot.config.strictest_gate)
                with unless_refused():
                    await show_check(self.github, self.snapshot.head, self._runs, shown)
            raise


async def show_check(github: GitHub, head: str, runs: Sequence[CheckRun], state: CheckState) -> list[CheckRun]:
    """Writes to the newest run, which is the one that counts, and to any other that is pending. Gives them all."""
    if not runs:
        return [await github.write_check(head, None, state)]
    due = [run for run in runs if run.state != state and (run is runs[0] or run.state.conclusion is None)]
    return [await github.write_check(head, run, state) if run in due else run for run in runs]


async def close_failed(
    github: GitHub, thread: Thread, state: ThreadState, config: RepoConfig | None, in_doubt: bool
) -> None:
    """Leaves no run pending, and none that passes without grounds.

    `config` is None if it could not be read. `in_doubt` means that a command which might have failed it was not done.
    """
    if not (thread.pull and github.can_check):
        return
    # A gate that may exist must not be passed.
    shown = unfinished(reply_text("failed"), config.strictest_gate if config else "partial")
    for head in sorted({state.checking, thread.pull.head} - {""}):
        with unless_refused():
            runs, present = await github.check_runs(head), head == thread.pull.head
            if runs:
                is_doubted = in_doubt and runs[0].state.conclusion != "failure" and not thread.skip_label
                due = _is_pending(runs) or (present and (is_doubted or _is_outdated(runs[0], thread, state, config)))
            else:
                due = head == state.checking or bool(config and config.strictest_gate != "never")
            if due:
                await show_check(github, head, runs, shown)


def _may_open_a_run(work: Work) -> bool:
    return work.reviews and (work.shows_progress or (work.request.rerun and work.has_subject))


def _is_pending(runs: Sequence[CheckRun]) -> bool:
    return any(run.state.conclusion is None for run in runs)


def _is_outdated(run: CheckRun, thread: Thread, state: ThreadState, config: RepoConfig | None) -> bool:
    """Whether it passes, though what has been stored or changed since would not let it."""
    if not state.basis and run.opened_for != str(thread.number):
        # It speaks for another pull request with this head.
        return run.state.conclusion != "failure"
    if run.state.conclusion == "neutral" and (thread.skip_label or all(r.held_for == "skipped" for r in state.reports)):
        return not thread.skip_label
    if run.state.conclusion != "failure" and has_moved_on(state, thread, config):
        return run.state.conclusion == "success" or config is None or config.strictest_gate != "never"
    known = check_state(Summary(reports=state.reports, links=Links(thread), config=config or RepoConfig()))
    order = ("failure", "neutral", "success")
    return run.state.conclusion in order[order.index(known.conclusion or "failure") + 1 :]
