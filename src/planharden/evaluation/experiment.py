"""Runs every case in every mode, and has the results marked."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from planharden.concurrently import all_of
from planharden.evaluation.figures import CaseOutcome, serious_problems
from planharden.evaluation.marking import mark
from planharden.evaluation.prepare import Specimen
from planharden.evaluation.trials import Mode, modes_of, run_trial
from planharden.findings.report import NotReviewed, Usage
from planharden.model.budget import expected_cost
from planharden.model.prices import OwnPrices
from planharden.ports.model import Model, ModelError, Reply, ReplyFormat, Request, Unanswered
from planharden.review.services import Services
from planharden.store.memory import Memory

_CASES_AT_ONCE = 2


@dataclass
class Experiment:
    services: Services
    modes: Sequence[Mode]
    # Gives the model for one review in the run of that number.
    model_for: Callable[[int], Model]
    say: Callable[[str], None] = lambda line: None
    outcomes: list[CaseOutcome] = field(default_factory=list)
    # The reviews that do not count, each with its reason.
    failures: list[str] = field(default_factory=list)
    marking: Usage = field(default_factory=Usage)
    # The modes that the cases were run in, each of which has its own figures.
    columns: list[Mode] = field(default_factory=list)

    async def run(self, specimens: Sequence[Specimen], runs: int) -> None:
        used = dict.fromkeys(mode for specimen in specimens for mode in modes_of(specimen, self.modes))
        self.columns = sorted(used, key=lambda mode: mode not in self.modes)
        slots, work = asyncio.Semaphore(_CASES_AT_ONCE), [(s, run) for run in range(1, runs + 1) for s in specimens]
        done: list[Specimen] = []

        async def one(specimen: Specimen, run: int) -> list[CaseOutcome]:
            async with slots:
                try:
                    outcomes = await self._case(specimen, run)
                except Unanswered:
                    return []
            done.append(specimen)
            self.say(f"{len(done)} of {len(work)}: {specimen.case.name}, run {run}")
            return outcomes

        self.outcomes = [outcome for each in await all_of(one(*item) for item in work) for outcome in each]

    async def _case(self, specimen: Specimen, run: int) -> list[CaseOutcome]:
        trials = await all_of(run_trial(specimen, mode, self._afresh(run)) for mode in modes_of(specimen, self.modes))
        calls = self._afresh(run).calls(specimen.case.name, 1)
        assert not isinstance(calls, NotReviewed)
        calls, counting = calls.share(), [trial for trial in trials if not trial.failure]
        try:
            marked = await mark(specimen, counting, calls, self.services.policy.model)
        except ModelError as error:
            trials = [replace(trial, failure=trial.failure or f"it could not be marked: {error}") for trial in trials]
            counting, marked = [], []
        self.marking += calls.usage
        self.failures += [f"{specimen.case.name}, {t.mode}, run {run}: {t.failure}" for t in trials if t.failure]
        pooled = serious_problems(each for of_trial in marked for each in of_trial)
        return [CaseOutcome(specimen.case, run, *pair, pooled) for pair in zip(counting, marked, strict=True)]

    def _afresh(self, run: int) -> Services:
        """No stored reply is used, or a second run would repeat the first and cost nothing."""
        return replace(self.services, model=self.model_for(run), replies=Memory())


async def estimate(specimens: Sequence[Specimen], modes: Sequence[Mode], services: Services) -> float:
    """Dollars for one run, from a rehearsal in which no model is called and no critic finds anything."""
    total = 0.0
    for specimen, mode in ((each, mode) for each in specimens for mode in modes_of(each, modes)):
        rehearsal = _Rehearsal(services.policy.prices)
        await run_trial(specimen, mode, replace(services, model=rehearsal, replies=Memory()))
        # One more call stands for the editor's, and for this review's share of the marking.
        total += sum(rehearsal.costs) + max(rehearsal.costs, default=0)
    return total


@dataclass
class _Rehearsal:
    reply_format = ReplyFormat("rehearsal")
    prices: OwnPrices
    costs: list[float] = field(default_factory=list)
    _cached: set[str] = field(default_factory=set)

    async def send(self, request: Request, started: Callable[[], None]) -> Reply:
        self.costs.append(
            expected_cost(request, cached=request.system + request.shared in self._cached, prices=self.prices)
        )
        self._cached.add(request.system + request.shared)
        nothing: dict[str, list[object]] = {name: [] for name in (request.schema or {}).get("properties", ())}
        return Reply(json.dumps(nothing))
