"""Processor time of reviewing a 2,000-line plan in which the critics offer edits: python -m tests.benchmarks.edits"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.fakes.model import FakeModel
from tests.harness.plans import long_plan
from tests.harness.script import ALWAYS_ON, Script, finding
from tests.isolation import child_environment

EDITS = 9


def edit_of(unit):
    quote = f"app/rules/region_{unit}.py`"
    return finding(f"Region {unit} has no owner", quote, f"U{unit}", new=f"{quote}, owned by the pricing team")


def processor_seconds(folder, stride):
    """Each critic starts `stride` units below the one before it."""
    model, script = FakeModel(), Script()
    model.respond = script
    for n, critic in enumerate(ALWAYS_ON):
        script.finds(critic, *(edit_of(n * stride + unit + 1) for unit in range(EDITS)))
    folder.mkdir()
    (folder / "plan.md").write_text(long_plan(166))
    with model.serve():
        environment = child_environment(folder, ANTHROPIC_API_KEY=model.api_key, ANTHROPIC_BASE_URL=model.url)
        command = [sys.executable, "-m", "planharden", "review", "plan.md"]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert "has no owner" in done.stdout, done
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print(f"the same {EDITS} edits from {len(ALWAYS_ON)} critics: {processor_seconds(Path(name, 'same'), 0):.1f} s")
        print(f"{EDITS * len(ALWAYS_ON)} distinct edits: {processor_seconds(Path(name, 'distinct'), EDITS):.1f} s")
