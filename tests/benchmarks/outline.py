"""How often the outline agrees with a labelled corpus: python -m tests.benchmarks.outline CORPUS

CORPUS/labels.json maps each plan's path to `goal_line` (a line inside the goal), `step_lines` (the first line of
each outermost step; `alt_step_lines` is a second fair reading) and `out_of_scope_line`. null means that there is none.
"""

import json
import sys
from pathlib import Path

from planharden.plan.subject import read_document


def agrees(span, line):
    return span is None if line is None else span is not None and span.holds(line)


def main(corpus):
    labels = json.loads((corpus / "labels.json").read_text())
    right = dict.fromkeys(("goal", "steps", "exclusions"), 0)
    for name, label in labels.items():
        plan = read_document(name, (corpus / name).read_bytes()).plan
        steps = [step.start_line for step in plan.steps]
        exclusion = plan.exclusions[0] if plan.exclusions else None
        results = {
            "goal": (agrees(plan.goal, label["goal_line"]), plan.goal, label["goal_line"]),
            "steps": (steps in (label["step_lines"], label.get("alt_step_lines")), steps, label["step_lines"]),
            "exclusions": (agrees(exclusion, label["out_of_scope_line"]), exclusion, label["out_of_scope_line"]),
        }
        for part, (is_right, found, wanted) in results.items():
            right[part] += is_right
            if not is_right:
                print(f"{name}: {part}: labelled {wanted}, read as {str(found)[:200]}")
    for part, count in right.items():
        print(f"{part}: {count} of {len(labels)} ({count / len(labels):.0%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
