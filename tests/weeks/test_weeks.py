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
# Each is an opening and its steps. The slice is too short to come upon them.
KEPT_WEEKS = {
    "a reopen is lost in an outage": (
        2361675303,
        [("dismiss", 1, "calm", 942807408), ("reopen", 1, "outage", 509505096)],
    ),
    "a reopen is lost in another outage": (
        358059361,
        [("dismiss", 1, "calm", 3555796964), ("reopen", 1, "outage", 1738602376)],
    ),
    "an open finding is reworded and moved": (
        1005159416,
        [("reword", 1, "late", 4200616725), ("split", 1, "calm", 3179495780)],
    ),
    "a reopened finding is reworded and moved": (
        4271029514,
        [
            ("dismiss", 1, "calm", 872184070),
            ("reword", 1, "calm", 1796684301),
            ("reopen", 1, "calm", 3187982886),
            ("split", 1, "calm", 349006350),
        ],
    ),
    "a merge group that is gone is announced again": (
        3613938292,
        [
            ("ask", 1, "duplicated", 3382619877),
            ("enqueue", 1, "calm", 1089305851),
            ("add_prose", 1, "calm", 2023478498),
            ("enqueue", 1, "duplicated", 3136518795),
        ],
    ),
    "a plan joins one with a reopened finding": (
        1376032352,
        [
            ("split", 1, "calm", 2612756299),
            ("dismiss", 1, "calm", 3737747063),
            ("move_out", 1, "calm", 34288416),
            ("split", 1, "calm", 2269993983),
            ("reopen", 1, "calm", 3643618566),
            ("move_draft_in", 1, "calm", 2704189423),
        ],
    ),
    "a plan that is only ticked is asked for": (
        3313664782,
        [("tick", 1, "calm", 2822697584), ("open_twin", 1, "calm", 1321884207), ("review", 2, "calm", 1033337073)],
    ),
    "a plan that is only ticked and renamed is asked for": (
        3313664782,
        [
            ("tick", 1, "calm", 2822697584),
            ("open_twin", 1, "calm", 1321884207),
            ("move_out", 2, "calm", 1721692488),
            ("move_back", 2, "calm", 1099135102),
            ("review", 2, "calm", 1033337073),
        ],
    ),
    "a draft is moved in and ticked, beside a comparison": (
        3359000883,
        [("ask", 1, "calm", 951247247), ("move_draft_in", 1, "calm", 4030245162), ("tick", 1, "calm", 249041030)],
    ),
    "a fixed passage is reworded, and then loses its safeguard": (
        3358547117,
        [
            ("switch_critic_on", 1, "calm", 557551316),
            ("fix_elsewhere", 1, "calm", 4129407652),
            ("reword", 1, "calm", 502555859),
            ("drop_fix", 1, "calm", 387428196),
        ],
    ),
    "the queue hears of a retarget first": (
        155363966,
        [("stack", 1, "calm", 3250371937), ("retarget_to_main", 2, "late", 2278967948), ("enqueue", 2, "calm", 1)],
    ),
    "a comparison is asked for under the skip label": (
        858980664,
        [
            ("stack", 1, "calm", 1015493619),
            ("label", 2, "calm", 2666587063),
            ("plant", 2, "calm", 1720040932),
            ("ask", 2, "calm", 3441481150),
        ],
    ),
    "a force-push shows flaws that the base has": (
        4082624202,
        [
            ("plant_lookalike", 1, "calm", 620385643),
            ("open_twin", 1, "calm", 1134203687),
            ("plant", 1, "calm", 1452711510),
        ],
    ),
    "the queue changes a plan that is ahead in it": (
        2303640994,
        [
            ("open_twin", 1, "calm", 1209437470),
            ("stack", 2, "calm", 2483901191),
            ("retarget_to_main", 3, "calm", 4249144666),
            ("enqueue", 1, "calm", 284257772),
            ("enqueue", 3, "calm", 57102737),
        ],
    ),
}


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


@pytest.mark.parametrize("opening, steps", KEPT_WEEKS.values(), ids=KEPT_WEEKS)
def test_a_rare_week_keeps_to_the_truth(opening, steps):
    assert replay(opening, steps) is None


def test_the_truth_owes_nothing_to_the_product(tmp_path):
    code = "import sys, tests.weeks.invariants, tests.weeks.truth; sys.exit('planharden' in sys.modules)"
    environment = child_environment(tmp_path, PYTHONPATH=Path(__file__).parents[2])

    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 0
