"""Loads and stores a thread's state, and what outlasts its merge."""

from dataclasses import dataclass, replace

from planharden.findings.finding import Finding
from planharden.findings.report import Report
from planharden.ports.store import ThreadStates
from planharden.reading.snapshot import ThreadSnapshot
from planharden.render import markers
from planharden.state.thread import ThreadState


@dataclass
class StateSaver:
    """Only update.py saves with one."""

    store: ThreadStates
    snapshot: ThreadSnapshot
    read_only: bool = False
    _last: ThreadState | None = None

    async def load(self) -> ThreadState:
        """Where the database has nothing, the comments' markers tell it."""
        stored = await self.store.load(self.snapshot.scope, self.snapshot.thread.number)
        self._last = stored or markers.recover(self.snapshot.comments, self.snapshot.inline)
        return self._last

    async def save(self, state: ThreadState) -> ThreadState:
        if state != self._last and not self.read_only:
            await self.store.save(self.snapshot.scope, self.snapshot.thread.number, state)
            self._last = state
        return state

    async def file_merged_plans(self, state: ThreadState) -> None:
        """Keeps what was settled under each plan's path, for the pull requests that change it later."""
        for report in (report for report in state.reports if report.kind == "plan"):
            before = await settled_before_merge(self.store, self.snapshot, report.subject)
            # What was inherited belongs to no round.
            reopened = {(finding.title, finding.category) for finding in report.counting if not finding.round}
            before = tuple(finding for finding in before if (finding.title, finding.category) not in reopened)
            known = (
                *before,
                *(finding for finding in report.findings if finding.is_settled and not finding.is_ruled_on),
            )
            settled = Report(subject=report.subject, findings=tuple({(f.title, f.category): f for f in known}.values()))
            await self.store.save(f"{self.snapshot.scope}:{report.subject}", 0, ThreadState(reports=(settled,)))


async def settled_before_merge(store: ThreadStates, snapshot: ThreadSnapshot, plan: str) -> tuple[Finding, ...]:
    """Gives them without ids, which belong to the pull request that gave them."""
    filed = await store.load(f"{snapshot.scope}:{plan}", 0) or ThreadState()
    return tuple(replace(finding, id="", round=0) for report in filed.reports for finding in report.findings)
