"""Plays random weeks, and prints what they reached and how any of them failed.

With --without it takes one fix out of the product, and succeeds only if the weeks find that fault.
"""

import argparse
import functools
import multiprocessing
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

import tests.shortcuts  # noqa: F401 - it must be loaded before planharden
from tests.isolation import isolated
from tests.weeks import odds
from tests.weeks.failures import replay, shortened
from tests.weeks.machine import Tally, play
from tests.weeks.without import FIXES

_BATCH = 20
_SHOWN_OF_A_KIND = 3


def _play(without, batch):
    with FIXES[without]() if without else nullcontext():
        tally = play(*batch)
    if without:
        tally.failures = [failure for failure in tally.failures if not replay(failure.opening, failure.steps)]
    return tally


def _play_all(options):
    starts = range(0, options.weeks, _BATCH)
    batches = [(min(_BATCH, options.weeks - start), f"{options.seed}.{start}") for start in starts]
    total = Tally()
    with multiprocessing.get_context("fork").Pool(options.processes) as pool:
        for tally in pool.imap(functools.partial(_play, options.without), batches):
            total.add(tally, tally.weeks, tally.failures)
            print(f"{total.weeks} weeks, {len(total.failures)} failed", file=sys.stderr, flush=True)
            if options.without and total.failures:
                break
    return total


def _print(tally, without):
    moves = {move.__name__: tally.moves[move.__name__] for move in odds.ANY}
    for heading, counts in ("Moves", moves), ("Weather", tally.weathers), ("Premises reached", tally.premises):
        print(f"\n{heading}")
        for name, count in sorted(counts.items()):
            print(f"{count:8} {name}")
    for kind in sorted({failure.kind for failure in tally.failures}):
        failures = sorted((each for each in tally.failures if each.kind == kind), key=lambda each: len(each.steps))
        print(f"\n{len(failures)} failed: {kind}")
        with FIXES[without]() if without else nullcontext():
            for failure in failures[:_SHOWN_OF_A_KIND]:
                print(f"\n{shortened(failure)}")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.weeks", description=__doc__)
    parser.add_argument("--weeks", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--without", choices=FIXES, help="stops once a week fails that passes with this fix")
    options, began = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder, isolated(Path(folder)):
        tally = _play_all(options)
        seconds = time.monotonic() - began
        _print(tally, options.without)
    played = f"Played {tally.weeks} weeks ({tally.moves.total()} steps) with seed {options.seed} in {seconds:.0f} s"
    print(f"\n{played}; {len(tally.failures)} failed{f' for want of {options.without}' if options.without else ''}.")
    return int(bool(tally.failures) != bool(options.without))


if __name__ == "__main__":
    sys.exit(main())
