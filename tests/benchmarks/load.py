"""The real server under load, on the fakes: python -m tests.benchmarks.load [PART ...]

Linux only, as memory and processor time are read from /proc. The part `burst` needs Postgres.
"""

import contextlib
import os
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

from tests.benchmarks.senders import flood
from tests.fakes.github import FakeGitHub
from tests.fakes.model import FakeModel, Held
from tests.harness.app import shown
from tests.harness.plans import PATH, PLAN, long_plan, usual_findings
from tests.harness.postgres import Postgres
from tests.harness.script import Script, calls_to, critics_of, finding
from tests.harness.server import Server, eventually, finished

INSTALLATIONS = 20


@contextlib.contextmanager
def world():
    with tempfile.TemporaryDirectory() as name:
        github, model, script = FakeGitHub(Path(name) / "github"), FakeModel(), Script()
        model.respond = script

        def server(folder="server", **more):
            return Server(github, model, Path(name) / folder, quiet=True, PLANHARDEN_DAILY_BUDGET_USD=1000, **more)

        with github.serve(), model.serve():
            files = {"README.md": "# Shop\n", "app/orders.py": "ORDERS = {}\n"}
            repos = [github.create_repo(f"team{n}/shop", files, installation=n + 1) for n in range(INSTALLATIONS)]
            yield SimpleNamespace(github=github, model=model, script=script, server=server, repos=repos)


def megabytes(server, field="VmRSS"):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return round(int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6)


def processor_seconds(server):
    """With that of the git processes that it has run."""
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def open_pulls(w, numbers, plan=PLAN):
    pulls = [w.repos[n % INSTALLATIONS].open_pull({PATH: f"{plan}- Item {n}.\n"}) for n in numbers]
    return pulls, [delivery for delivery in w.github.take_deliveries() if delivery.event == "pull_request"]


def review(w, server, numbers):
    pulls, deliveries = open_pulls(w, numbers, long_plan(16))
    assert {server.deliver(delivery) for delivery in deliveries} == {202}
    return pulls


def wait_for(pulls):
    for pull in pulls:
        eventually(lambda pull=pull: finished(pull), seconds=900)


def start(w):
    server, seconds = w.server(), []
    for _ in range(6):
        began = time.monotonic()
        with server:
            seconds.append(time.monotonic() - began)
    print(f"Start to ready: {statistics.median(seconds[1:]):.2f} s; {seconds[0]:.2f} s with a new database")


def events(w):
    usual_findings(w.script)
    w.model.delay = 1.0
    pulls, opened = open_pulls(w, range(200))
    for pull in pulls[:8]:
        pull.comment("Looks fine to me.")
    ignored = w.github.take_deliveries()
    with w.server() as server:
        wait_for(review(w, server, [200]))
        for title, deliveries in (("Ignored", ignored), ("Job-starting", opened)):
            seconds, results = flood(server.port, deliveries)
            p99 = statistics.quantiles([took for _, took in results], n=100)[-1]
            answers = dict(Counter(status for status, _ in results))
            print(f"{title} events: {len(results) / seconds:.0f} a second, p99 {p99 * 1000:.0f} ms, answers {answers}")


def memory(w):
    w.script.finds("security", finding("Anyone can set a price", "app/rules/region_2.py", "U2"))
    # The start that makes the database also loads the migration library.
    with w.server():
        pass
    with w.server() as server:
        wait_for(review(w, server, [0]))
        time.sleep(2)
        print(f"Memory, idle after one review: {megabytes(server)} MB")
        release = threading.Event()
        w.model.respond = lambda call: Held(w.script(call), release) if critics_of(call) else w.script(call)
        pulls = review(w, server, range(1, 21))
        eventually(lambda: len(calls_to(w.model, "lead")) == 21)
        time.sleep(2)
        release.set()
        wait_for(pulls)
        print(f"Memory, the peak with 20 running: {megabytes(server, 'VmHWM')} MB")


def soak(w):
    w.script.finds("security", finding("Anyone can set a price", "app/rules/region_2.py", "U2"))
    with w.server() as server:
        sizes = []
        for first in range(0, 1000, 100):
            wait_for(review(w, server, range(first, first + 100)))
            sizes.append(megabytes(server))
            w.model.calls.clear()
            w.github.requests.clear()
        print(f"Memory after each 100 of 1,000 reviews: {', '.join(map(str, sizes))} MB")
        print(f"Processor time for a review: {processor_seconds(server) / 1000:.2f} s")
        stored = sum(file.stat().st_size for file in (server.folder / "data").glob("*.sqlite"))
        print(f"Stored for a review: {stored / 1e6:.0f} kB")


def burst(w):
    usual_findings(w.script)
    with Postgres(durable=True) as postgres, contextlib.ExitStack() as stack:
        workers = [stack.enter_context(w.server(name, DATABASE_URL=postgres.url)) for name in "ab"]
        pulls, deliveries = open_pulls(w, range(500))
        began = time.monotonic()
        assert {workers[n % 2].deliver(delivery) for n, delivery in enumerate(deliveries)} == {202}
        eventually(lambda: len(workers[0].logged("looked")) >= 50, seconds=900)
        workers[0].kill()
        wait_for(pulls)
        outcomes = Counter(map(shown, pulls))
        repeated = len(calls_to(w.model, "security")) - len(pulls)
        print(f"500 pull requests, two workers, one killed: {time.monotonic() - began:.0f} s")
        print(f"  comments, reviews, inline comments and check: {dict(outcomes)}")
        print(f"  security critic calls made twice: {repeated}; taken over: {workers[1].logged('took over jobs')}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, events, memory, soak, burst)}
    for name in sys.argv[1:] or parts:
        with world() as fresh:
            parts[name](fresh)
