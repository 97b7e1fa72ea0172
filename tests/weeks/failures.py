"""A week that went wrong, and the fewest of its steps that still go wrong in that way."""

import traceback
from dataclasses import dataclass

from tests.weeks.invariants import Breach
from tests.weeks.week import Step, Week


@dataclass(frozen=True)
class Failure:
    kind: str
    message: str
    opening: int
    steps: tuple[Step, ...]
    story: tuple[str, ...]

    @classmethod
    def of(cls, week, error):
        if isinstance(error, Breach):
            kind, message = error.invariant, str(error)
        else:
            kind, message = type(error).__name__, "".join(traceback.format_exception(error, limit=-4))
        return cls(kind, message, week.opening, tuple(week.steps), tuple(week.story))

    def __str__(self):
        again = f"replay({self.opening}, {[tuple(step) for step in self.steps]})"
        return "\n".join((self.message, *(f"    {line}" for line in self.story), f"    {again}"))


def replay(opening, steps):
    """Gives the week's failure, if it has one."""
    with Week(opening) as week:
        try:
            week.begin()
            for step in steps:
                week.play(Step(*step))
            week.end()
        except Exception as error:  # noqa: BLE001 - given back with the week's steps
            return Failure.of(week, error)
    return None


def shortened(failure):
    """Leaves out each step, and calms each step's weather, wherever the failure survives that."""
    for index in reversed(range(len(failure.steps))):
        if index >= len(failure.steps):
            continue
        before, step, after = failure.steps[:index], failure.steps[index], failure.steps[index + 1 :]
        calmed = [(*before, step._replace(weather="calm"), *after)] if step.weather != "calm" else []
        results = (replay(failure.opening, steps) for steps in [(*before, *after), *calmed])
        failure = next((result for result in results if result and result.kind == failure.kind), failure)
    return failure
