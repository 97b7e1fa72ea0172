"""The state machine that chooses each week's steps."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random
from unittest.mock import patch

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, settings
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from tests.weeks import odds, pulls, weather
from tests.weeks.failures import Failure
from tests.weeks.week import Step, Week

STEPS = 10
_LUCK = st.integers(0, 2**32)


@dataclass
class Tally:
    weeks: int = 0
    moves: Counter = field(default_factory=Counter)
    weathers: Counter = field(default_factory=Counter)
    premises: Counter = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)

    def add(self, other, weeks, failures):
        self.weeks += weeks
        self.moves += other.moves
        self.weathers += other.weathers
        self.premises += other.premises
        self.failures += failures


def _rule_of(moves):
    @precondition(lambda machine: machine.week)
    @rule(luck=_LUCK)
    def take_turn(machine, luck):
        machine.turn(moves, luck)

    return take_turn


class Weeks(RuleBasedStateMachine):
    """A week checks the invariants after each of its steps. If it fails, the others are still played."""

    def __init__(self, seed, tally, wanted):
        super().__init__()
        self.seed, self.tally, self.wanted = seed, tally, wanted
        self.week, self.failure = None, None

    @initialize(luck=_LUCK)
    def open_pull(self, luck):
        self.week = Week(Random(f"{self.seed} {self.tally.weeks} {luck}").getrandbits(32))
        self._attempt(self.week.begin)

    write = _rule_of(odds.WRITING)
    move = _rule_of(odds.MOVING)
    branch = _rule_of(odds.BRANCHING)
    gate = _rule_of(odds.GATING)
    settle = _rule_of(odds.SETTLING)
    ask = _rule_of(odds.ASKING)
    anything = _rule_of(odds.ANY)

    def turn(self, moves, luck):
        """Makes one of these moves, and then perhaps its sequels."""
        dice = Random(f"{self.week.opening} {len(self.week.steps)} {luck}")
        number = None if self._is_over else dice.choice(self.week.repo.open_pulls()).number
        while moves and not self._is_over:
            move = self._attempt(self._one_of, moves, number, dice)
            number = len(self.week.repo.conversations) if move is pulls.stack else number
            moves = odds.SEQUELS.get(move) if dice.random() < odds.SEQUEL_CHANCE else None

    def teardown(self):
        if not self.week:
            return
        with self.week:
            # Hypothesis may cut an example short, and a week is counted only when it is whole.
            while not self._is_over:
                self.turn(odds.ANY, len(self.week.story))
            self._attempt(self.week.end)
        if self.tally.weeks < self.wanted:
            self.tally.add(self.week, 1, [self.failure] if self.failure else [])

    @property
    def _is_over(self):
        return bool(self.failure) or len(self.week.steps) >= STEPS or self.tally.weeks >= self.wanted

    def _attempt(self, action, *arguments):
        try:
            return None if self.failure or self.tally.weeks >= self.wanted else action(*arguments)
        except Exception as error:  # noqa: BLE001 - reported with the week's steps
            self.failure = Failure.of(self.week, error)
            return None

    def _one_of(self, moves, number, dice):
        [kind] = dice.choices(list(weather.ODDS), list(weather.ODDS.values()))
        in_turn = sorted(moves, key=lambda move: dice.expovariate(moves[move]))
        return next((m for m in in_turn if self.week.play(Step(m.__name__, number, kind, dice.getrandbits(32)))), None)


def play(weeks, seed):
    tally = Tally()
    options = settings(
        max_examples=weeks,
        stateful_step_count=STEPS,
        phases=[Phase.generate],
        derandomize=False,
        database=None,
        deadline=None,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )
    # Hypothesis also draws the constants of whichever modules are loaded, so a seed alone would not fix the weeks.
    with patch.object(providers, "_get_local_constants", providers.Constants):
        run_state_machine_as_test(hypothesis.seed(seed)(lambda: Weeks(seed, tally, weeks)), settings=options)
    return tally
