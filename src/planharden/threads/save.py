"""A thread's state, stored whenever it changes."""

import asyncio
from dataclasses import dataclass, field, replace

from planharden.findings.finding import Finding
from planharden.findings.report import Report
from planharden.ports.store import ThreadStates
from planharden.reading.snapshot import ThreadSnapshot
from planharden.render import markers
from planharden.state.thread import ThreadState


@dataclass
class StateSaver:
    state: ThreadState
    snapshot: ThreadSnapshot
    _store: ThreadStates
    _saving: asyncio.Lock = field(default_factory=asyncio.Lock)

    @classmethod
    async def of(cls, snapshot: ThreadSnapshot, store: ThreadStates) -> "StateSaver":
        stored = await store.load(snapshot.scope, snapshot.thread.number)
        return cls(stored or markers.recover(snapshot.comments, snapshot.inline), snapshot, store)

    async def save(self, state: ThreadState) -> None:
        # The check run is opened beside the review, and both save.
        if state != self.state:
            self.state = state
            async with self._saving:
                await self._store.save(self.snapshot.scope, self.snapshot.thread.number, self.state)

    async def file_merged_plans(self) -> None:
        """Keeps what was settled under each plan's path, for the pull requests that change it later."""
        for report in (report for report in self.state.reports if report.kind == "plan"):
            known = (*await self.settled_before_merge(report.subject), *(f for f in report.findings if f.is_settled))
            settled = Report(subject=report.subject, findings=tuple({(f.title, f.category): f for f in known}.values()))
            await self._store.save(self._scope_of(report.subject), 0, ThreadState(reports=(settled,)))

    async def settled_before_merge(self, plan: str) -> tuple[Finding, ...]:
        """Without ids, which belong to the pull request that gave them."""
        filed = await self._store.load(self._scope_of(plan), 0) or ThreadState()
        return tuple(replace(finding, id="", round=0) for report in filed.reports for finding in report.findings)

    def _scope_of(self, plan: str) -> str:
        return f"{self.snapshot.scope}:{plan}"
