"""A slice of the random weeks. `python -m tests.weeks` plays thousands."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.isolation import child_environment
from tests.weeks.failures import replay
from tests.weeks.machine import play

WEEKS = 20
PREMISES = (
    "never green over a flaw",
    "never a thread twice",
    "never a dismissal lost",
    "never a check left pending",
    "never paid again",
    "green when due",
)


@pytest.mark.timeout(200)
def test_random_weeks_keep_to_the_truth():
    tally = play(WEEKS, "slice")

    assert not tally.failures, "\n\n".join(map(str, tally.failures))
    assert tally.weeks == WEEKS
    assert [premise for premise in PREMISES if not tally.premises[premise]] == []


def test_the_loop_does_not_make_a_fixed_finding_hold_in_the_text_that_fixed_it():
    moves = {"answer": 3725977207, "commit_suggestion": 2947672428, "harden": 3868620043, "delete": 382590173}
    steps = [(move, 1, "calm", dice) for move, dice in (moves | {"revert": 3462144374}).items()]

    assert replay(1448282520, steps) is None


def test_the_truth_owes_nothing_to_the_product(tmp_path):
    code = "import sys, tests.weeks.invariants, tests.weeks.truth; sys.exit('planharden' in sys.modules)"
    environment = child_environment(tmp_path, PYTHONPATH=Path(__file__).parents[2])

    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 0
