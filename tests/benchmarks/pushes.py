"""A push to a repository with 200 open plans, none of which it affects: python -m tests.benchmarks.pushes"""

import statistics
import time

from tests.benchmarks.load import wait_for, world
from tests.harness.neighbours import plan
from tests.harness.server import eventually

PLANS = 200
RUNS = 7


def main(w):
    files = {f"app/part_{n // 100}/module_{n}.py": f"VALUE = {n}\n" for n in range(4000)}
    repo, names = w.github.create_repo("acme/shop", files), list(files)
    with w.server() as server:
        pulls = []
        for n in range(PLANS):
            steps = [(f"Change part {k}", [f"Modify: `{names[5 * n + k]}`"], "Double the value.") for k in range(5)]
            pulls.append(repo.open_pull({f"docs/plans/{n}.md": plan(f"Plan {n}", *steps)}))
        for delivery in w.github.take_deliveries():
            server.deliver(delivery)
        wait_for(pulls)
        eventually(lambda: len(server.logged("looked")) == PLANS)
        calls, writes, seconds = len(w.model.calls), len(w.github.writes), []
        for run in range(1, RUNS + 1):
            w.github.take_deliveries()
            repo.commit({names[-run]: None})
            began = time.monotonic()
            assert server.deliver(*w.github.take_deliveries()) == 202
            eventually(lambda run=run: len(server.logged("pushed")) == run)
            seconds.append(time.monotonic() - began)
        print(
            f"From the delivery to the job's end: median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s"
        )
        print(f"Model calls: {len(w.model.calls) - calls}; GitHub writes: {len(w.github.writes) - writes}")


if __name__ == "__main__":
    with world() as fresh:
        main(fresh)
