"""The check run of a pull request's head. Whatever happens, it is completed."""

from dataclasses import dataclass, replace

from planharden.flows.record import Record
from planharden.flows.scene import Scene
from planharden.ports import GitHub
from planharden.render.check_run import NO_PLAN, REVIEWING, check_state, unfinished
from planharden.render.shown import CheckRun
from planharden.render.summary import Summary

_SUPERSEDED = "A newer commit arrived, or the pull request was closed, before this review finished."


@dataclass
class HeadCheck:
    github: GitHub
    scene: Scene
    record: Record
    _run: CheckRun | None = None

    @property
    def _possible(self) -> bool:
        return bool(self.scene.head) and self.github.can_check

    async def close_abandoned(self, reviewing: bool) -> None:
        """Completes the run that an earlier job opened, unless this one is about to."""
        head = self.record.casefile.checking
        if head and not (reviewing and head == self.scene.head):
            run = await self.github.check_run(head)
            if run and run.state.conclusion is None:
                await self.github.write_check(head, run, unfinished(_SUPERSEDED, self.scene.config.fail_on))
            await self.record.save(replace(self.record.casefile, checking=""))

    async def open(self, in_progress: bool) -> None:
        if not self._possible:
            return
        self._run = await self.github.check_run(self.scene.head)
        if in_progress and not self._run:
            # Noted first, so that whoever comes next can complete it even if this process dies.
            await self.record.save(replace(self.record.casefile, checking=self.scene.head))
            self._run = await self.github.write_check(self.scene.head, None, REVIEWING)

    async def complete(self, summary: Summary) -> None:
        fail_on = self.scene.config.fail_on
        state = check_state(summary, fail_on)
        wanted = self._run is not None or state != NO_PLAN or fail_on != "never"
        if self._possible and wanted and not (self._run and self._run.state == state):
            await self.github.write_check(self.scene.head, self._run, state)
