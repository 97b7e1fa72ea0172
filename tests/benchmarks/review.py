"""One review of a 200-line plan by the real server, on the fakes: python -m tests.benchmarks.review

The fake model answers at once with little, so the dollars are the prompts' share of a real review and no more.
"""

import statistics
import tempfile
import time
from pathlib import Path

from planharden.findings.report import Usage
from planharden.model.prices import priced
from tests.fakes.github import FakeGitHub
from tests.fakes.model import FakeModel
from tests.harness.app import sticky
from tests.harness.plans import long_plan
from tests.harness.script import Script, finding, role_of
from tests.harness.server import Server, eventually

RUNS = 7
PATH = "docs/plans/pricing.md"
MODULE = "def price_{n}(basket):\n" + "    total = sum(item.price * item.count for item in basket.items)\n" * 20


def idle_seconds(start, end, calls):
    """Time between start and end in which no model call was open."""
    idle, covered = 0.0, start
    for call in sorted(calls, key=lambda call: call.started):
        idle += max(0.0, call.started - covered)
        covered = max(covered, call.ended)
    return idle + end - covered


def dollars(call):
    tokens = (call.usage[f"{name}_tokens"] for name in ("input", "cache_creation_input", "cache_read_input", "output"))
    return priced(Usage(1, 0, *tokens), call.model).dollars


def longest_chain(calls):
    chain, free = 0, 0.0
    for call in sorted(calls, key=lambda call: call.ended):
        if call.started >= free:
            chain, free = chain + 1, call.ended
    return chain


def measure(github, model, server, act):
    calls, requests, looks = len(model.calls), len(github.requests), len(server.logged("looked"))
    pull = act()
    [delivery] = [d for d in github.take_deliveries() if d.event == "pull_request"]
    start = time.monotonic()
    server.deliver(delivery)
    eventually(lambda: len(server.logged("looked")) > looks)
    made, calls = list(github.requests)[requests:], model.calls[calls:]
    reads, writes = [r for r in made if r in github.reads], [r for r in made if r in github.writes]
    critics = [call for call in calls if role_of(call) == "critic"]
    return pull, {
        "seconds with no model call open": idle_seconds(start, writes[-1].at, calls),
        "model calls": len(calls),
        "calls one after another": longest_chain(calls),
        "critic calls that write the cache": sum(bool(c.usage["cache_creation_input_tokens"]) for c in critics),
        "critic calls that read it": sum(bool(c.usage["cache_read_input_tokens"]) for c in critics),
        "dollars": sum(map(dollars, calls)),
        "GitHub reads": len(reads),
        "GitHub writes": len(writes),
    }


def report(title, runs, pull):
    print(title)
    for name in runs[0]:
        values = [run[name] for run in runs]
        print(f"  {name}: median {statistics.median(values):.3g}, most {max(values):.3g}")
    print("  " + next(line for line in sticky(pull).split("\n") if "model call" in line).split("· ")[1].split("<")[0])


def main(folder):
    github, model, script = FakeGitHub(folder / "github"), FakeModel(), Script()
    model.respond, model.delay = script, 1.0
    script.judge = {"picks": [{"critic": "architecture", "quote": "Lift the rule", "worry": "placement"}]}
    script.finds("security", finding("Anyone can set a price", "app/rules/region_2.py", "U2"))
    script.finds("edge-cases", finding("Regions overlap", "app/rules/region_5.py", "U5"))
    with github.serve(), model.serve(), Server(github, model, folder, quiet=True) as server:
        files = {f"app/part_{n // 100}/module_{n}.py": MODULE.format(n=n) for n in range(300)}
        repo = github.create_repo("acme/shop", files=files | {"pyproject.toml": "[project]\n"})
        first = []
        for run in range(RUNS + 1):
            plan = long_plan(16).replace("# Move", f"# Run {run}: move")
            pull, figures = measure(github, model, server, lambda plan=plan: repo.open_pull({PATH: plan}))
            first.append(figures)
        report("A first round, on a warm server", first[1:], pull)
        later = plan.replace("### U9.", "- Log the region of each rule that is missing.\n\n### U9.")
        _, figures = measure(github, model, server, lambda: (pull.push({PATH: later}), pull)[1])
        report("A push that adds one line", [figures], pull)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
