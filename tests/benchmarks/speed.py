"""Wall time of the commands that call no model, start-up included: python -m tests.benchmarks.speed"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.harness.plans import long_plan
from tests.isolation import child_environment

RUNS = 5


def seconds(folder, *arguments):
    times = []
    for _ in range(RUNS):
        started = time.perf_counter()
        command = [sys.executable, "-m", "planharden", *arguments]
        subprocess.run(command, cwd=folder, env=child_environment(folder.parent), check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return f"{statistics.median(times):.2f} s"


def checkout(folder, files):
    for n in range(files):
        path = folder / "app" / f"part_{n // 100}" / f"module_{n}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    identity = ["-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com", "-c", "gc.auto=0"]
    for command in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "Start"]):
        subprocess.run(["git", *command], cwd=folder, env=child_environment(folder.parent), check=True)
    (folder / "plan.md").write_text(long_plan(units=16))
    return folder


def main(scratch):
    small = checkout(scratch / "small", 4000)
    print("outline, 200 lines:", seconds(small, "outline", "plan.md"))
    print("review --checks-only, 200 lines:", seconds(small, "review", "plan.md", "--checks-only"))
    for units in (500, 1000, 1800):
        size = (small / "plan.md").write_text(long_plan(units)) // 1024
        print(f"review --checks-only, {size} KiB:", seconds(small, "review", "plan.md", "--checks-only"))
    large = checkout(scratch / "large", 100_000)
    print("review --checks-only, 200 lines, 100,000 files:", seconds(large, "review", "plan.md", "--checks-only"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
