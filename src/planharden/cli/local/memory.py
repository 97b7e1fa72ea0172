"""What is remembered of a local plan between runs."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from planharden.cli.output import notify
from planharden.cli.targets import Local
from planharden.errors import StoreError
from planharden.findings.report import Report, Usage
from planharden.plan.likeness import is_a_revision
from planharden.state.local import LocalPlan
from planharden.state.thread import ThreadState
from planharden.store.local_plans import PlanFiles


@dataclass
class Remembered:
    plan: LocalPlan
    _target: Local
    # None for standard input, and while another run is working on the plan.
    _files: PlanFiles | None
    # Another plan that had this name. It may come back, as on a change of branch.
    _displaced: LocalPlan | None = None

    @property
    def state(self) -> ThreadState:
        return self.plan.state

    @property
    def review(self) -> Report | None:
        """With nothing spent, so that a report gives the cost of its own run."""
        found = (
            replace(r, subject=self._target.subject.name, usage=Usage()) for r in self.state.reports if not r.comparison
        )
        return next(found, None)

    def record(self, report: Report) -> Report:
        """Gives the report with an id on each finding. It takes the place of the earlier one of its kind."""
        others = [each for each in self.state.reports if bool(each.comparison) != bool(report.comparison)]
        state = replace(self.state.recorded([report, *others]), shelved=())
        self.plan = replace(self.plan, state=state)
        return state.reports[0]

    def start_over(self, generation: int) -> None:
        """Only what a person has dismissed is kept, and that is numbered again too."""
        earlier = self.review or Report(subject=self._target.subject.name)
        kept = tuple(replace(finding, id="", round=0) for finding in earlier.findings if finding.is_settled)
        comparisons = tuple(report for report in self.state.reports if report.comparison)
        blank = Report(subject=earlier.subject, round=0, findings=kept)
        next_id = self.state.next_id if comparisons else 1
        self.plan = LocalPlan(state=ThreadState(reports=(blank, *comparisons), next_id=next_id, generation=generation))

    def save(self, is_needed: bool = False) -> None:
        """A review that cannot be remembered is still shown. With `is_needed`, that is an error."""
        try:
            if self._files and self._displaced:
                self._files.save(_shelf_of(self._target), self._displaced)
            if self._files:
                state = replace(self.state, basis=str(self._target.root))
                self._files.save(self._target.key, replace(self.plan, state=state, text=_text_of(self._target)))
        except StoreError as error:
            if is_needed:
                raise
            notify(str(error))


@asynccontextmanager
async def remembering(files: PlanFiles, target: Local, wait: bool = True) -> AsyncIterator[Remembered]:
    if not target.key:
        yield Remembered(LocalPlan(), target, None)
        return
    async with files.turn(target.key, wait) as is_ours:
        plan = files.load(target.key, str(target.root / target.subject.name))
        displaced = None
        if not _is_of(plan, target):
            displaced = plan if any(report.was_read or report.findings for report in plan.state.reports) else None
            plan = shelved if _is_of(shelved := files.load(_shelf_of(target)), target) else LocalPlan()
        yield Remembered(_against(plan, target.root), target, files if is_ours else None, displaced)


def _is_of(plan: LocalPlan, target: Local) -> bool:
    return plan.text in ("", text := _text_of(target)) or is_a_revision(plan.text, text)


def _shelf_of(target: Local) -> str:
    return f"formerly {target.key}"


def _against(plan: LocalPlan, root: Path) -> LocalPlan:
    """A reading against another repository counts for nothing here. Its findings stay, with their ids."""
    state = plan.state
    if state.basis in ("", str(root)):
        return plan
    reports = tuple(
        replace(report, ledger=(), hold=None, run=None) for report in state.reports if not report.comparison
    )
    return LocalPlan(text=plan.text, state=replace(state, reports=reports))


def _text_of(target: Local) -> str:
    return "\n".join(document.text for document in target.subject.documents)
