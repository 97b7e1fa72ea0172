"""A thread's casefile, stored whenever it changes."""

from dataclasses import dataclass

from planharden.findings.casefile import Casefile
from planharden.flows.scene import Scene
from planharden.ports import Casefiles
from planharden.render import markers


@dataclass
class Record:
    casefile: Casefile
    _store: Casefiles
    _scene: Scene

    @classmethod
    async def of(cls, scene: Scene, store: Casefiles) -> "Record":
        stored = await store.load(scene.scope, scene.thread.number)
        return cls(stored or markers.recover(scene.comments, scene.inline), store, scene)

    async def save(self, casefile: Casefile) -> None:
        if casefile != self.casefile:
            await self._store.save(self._scene.scope, self._scene.thread.number, casefile)
            self.casefile = casefile
