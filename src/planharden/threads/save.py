"""A thread's casefile, stored whenever it changes."""

import asyncio
from dataclasses import dataclass, field, replace

from planharden.findings.finding import Finding
from planharden.findings.report import Report
from planharden.ports.store import Casefiles
from planharden.reading.snapshot import Scene
from planharden.render import markers
from planharden.state.thread import Casefile


@dataclass
class Record:
    casefile: Casefile
    scene: Scene
    _store: Casefiles
    _saving: asyncio.Lock = field(default_factory=asyncio.Lock)

    @classmethod
    async def of(cls, scene: Scene, store: Casefiles) -> "Record":
        stored = await store.load(scene.scope, scene.thread.number)
        return cls(stored or markers.recover(scene.comments, scene.inline), scene, store)

    async def save(self, casefile: Casefile) -> None:
        # The check run is opened beside the review, and both save.
        if casefile != self.casefile:
            self.casefile = casefile
            async with self._saving:
                await self._store.save(self.scene.scope, self.scene.thread.number, self.casefile)

    async def file_merged_plans(self) -> None:
        """Keeps what was settled under each plan's path, for the pull requests that change it later."""
        for report in (report for report in self.casefile.reports if report.kind == "plan"):
            known = (*await self.settled_before_merge(report.subject), *(f for f in report.findings if f.is_settled))
            settled = Report(subject=report.subject, findings=tuple({(f.title, f.category): f for f in known}.values()))
            await self._store.save(self._scope_of(report.subject), 0, Casefile(reports=(settled,)))

    async def settled_before_merge(self, plan: str) -> tuple[Finding, ...]:
        """Without ids, which belong to the pull request that gave them."""
        filed = await self._store.load(self._scope_of(plan), 0) or Casefile()
        return tuple(replace(finding, id="", round=0) for report in filed.reports for finding in report.findings)

    def _scope_of(self, plan: str) -> str:
        return f"{self.scene.scope}:{plan}"
