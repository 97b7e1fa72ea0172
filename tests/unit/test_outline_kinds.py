"""The less tidy ways in which agents write steps, goals, exclusions and checks."""

import time

import pytest

from planharden.checks.structure import structure_notes
from planharden.findings.finding import position
from planharden.plan.subject import of_files, read_document


def read(text):
    return read_document("plan.md", text.encode()).plan


TAGGED = """<objective>Let customers cancel.</objective>

<tasks>
<task type="auto">
  <name>Task 1: Add the endpoint</name> @
  <files>bin/serve, app/cancel.py</files>
  <action>
    ## Details

    Edit `app/orders.py`.
  </action>
</task>

<task type="checkpoint:decision" gate="blocking"> @
  <decision>Choose the provider</decision>
  <options>
    <option id="a">
      <name>Acme</name>
    </option>
  </options>
</task>

<task type="checkpoint:human-verify">
  <name>Checkpoint: look at the page</name> @
</task>
<task type="tdd" name="Refund once"> @
  <behavior>One refund.</behavior>
</task>
<task>Tell the team</task> @
</tasks>

<output>
Write a summary.
</output>
"""

# An @ marks the first line of each step.
STEPS = {
    "tasks under criteria": "# T\n## Success Criteria\n- Fast\n### Task 1: A @\n- a\n### Task 2: B @\n",
    "tasks under exclusions": "# T\n## Out of scope\n- Email\n### Task 1: A @\n### Task 2: B @\n",
    "tasks under files": "# T\n## Approach\n1. x\n2. y\n## File structure\n### Task 1: A @\n### Task 2: B @\n",
    "phases under context": "# T\n## Context\nText\n### Phase 1: A @\n### Phase 2: B @\n",
    "criteria by phase": "# T\n## Success criteria\n### Phase 1\n- a\n### Phase 2\n- b\n## Steps\n1. A @\n2. B @\n",
    "criteria by task": "# T\n## Acceptance\n### Task 1\n### Task 2\n## Tasks\n### Task 1: A @\n### Task 2: B @\n",
    "a phase that is left out": "# T\n## Work\n### Phase 1 @\n### Phase 2 @\n## Out of scope\n### Phase 3\n",
    "numbered exclusions": "# T\n## Changes\n### 1. A @\n### 2. B @\n### 3. Out of scope\n",
    "every kind of tagged task": TAGGED,
    "tags with no wrapper": '<task id="1">\n<title>A</title> @\n</task>\n<task id="2"> @\nB\n</task>\n',
    "a tagged feature": "<objective>\nShip.\n</objective>\n<feature>\n  <name>A</name> @\n</feature>\n",
    "tags in a fence": "# T\n## Task 1 @\n```xml\n<task>\n<name>x</name>\n</task>\n```\n## Task 2 @\n",
    "flat sub-tasks": "# T\n- [ ] 1. A @\n- [ ] 2. B @\n- [ ] 2.1 a\n- [ ]* 2.2 b\n- [ ] 3. C @\n",
    "sub-tasks of 1.0": "# T\n## Tasks\n- [ ] 1.0 A @\n- [ ] 1.1 a\n- [ ] 2.0 B @\n- [ ] 2.1 b\n",
    "sub-tasks as headings": "# T\n### Task 1: A @\n### Task 1.1: a\n### Task 2: B @\n",
    "sub-tasks in another form": "# T\n## Tasks\n1. A @\n- [ ] 1.1 a\n- [ ] 1.2 b\n2. B @\n- [ ] 2.1 c\n",
    "sub-tasks in a table": "# T\n## Tasks\n| # | What |\n|-|-|\n| 1 | A @ |\n| 1.1 | a |\n| 2 | B @ |\n",
    "sub-units": "# T\n## U1. A @\n## U1.1. a\n## U2. B @\n",
    "dotted with no parent": "# T\n## Tasks\n- [ ] 1.1 A @\n- [ ] 1.2 B @\n- [ ] 2.1 C @\n",
    "ticked conventions": "# T\n## Conventions checklist\n- [x] Strict types\n- [x] Tabs\n## Approach\n- A @\n- B @\n",
    "ticked rules": "# T\n## Checklist\n- [x] No new packages\n- [x] Follows the style\n## Fix\n1. A @\n2. B @\n",
    "only ticked rules": "# T\n## House style\n- [x] All names are plain\n- [x] Uses the logger\n",
    "ticked work": "# T\n## Backend\n- [x] Add the column @\n- [x] Update the form @\n",
    "progress": "# T\n## Progress\n- [x] The column is there @\n- [x] The form is done @\n",
    "numbered facts": "# T\n## What goes wrong\n1. The page is slow\n2. The cache has no limit\n",
    "a change told as facts": "# T\n## Proposed change\n1. The page is cached @\n2. The cache has a limit @\n",
    "numbered orders": "# T\n## Backend\n1. Add the column @\n2. Drop the index @\n",
    "only next steps": "# T\n## Analysis\nSlow.\n## Next steps\n1. Add an index @\n2. Remove the scan @\n",
    "next steps after the steps": "# T\n## Fix\n- A @\n- B @\n## Next steps\n1. Add an index\n2. Remove the scan\n",
    "only a design": "# T\n## Design\n### 1. Add a cache @\n### 2. Wire it in @\n",
    "a plan about tests": "# Test the cart\n## Tests\n1. Add a test of totals @\n2. Cover refunds @\n",
    "tests of another plan": "# Cart\n## Tests\n1. Add a test of totals\n2. Cover refunds\n",
    "numbered files by name": "# T\n## Files to modify\n### 1. The prompt @\n### 2. The template @\n",
}


@pytest.mark.parametrize("form", STEPS)
def test_steps(form):
    marked = [n for n, line in enumerate(STEPS[form].split("\n"), 1) if " @" in line]
    assert [step.start_line for step in read(STEPS[form].replace(" @", "")).steps] == marked


def test_a_part_ends_where_the_tasks_below_it_begin():
    assert [criterion.title for criterion in read(STEPS["tasks under criteria"]).criteria] == ["Fast"]
    assert read(STEPS["tasks under exclusions"]).exclusions[0].end_line == 3


def test_a_task_holds_its_sub_tasks():
    assert [step.end_line for step in read(STEPS["flat sub-tasks"]).steps] == [2, 5, 6]


def test_a_tagged_plan():
    plan = read(TAGGED.replace(" @", ""))
    assert plan.goal.text == "Let customers cancel."
    assert [step.title for step in plan.steps[1::2]] == ["Choose the provider", "Refund once"]
    assert plan.steps[0].holds(10)
    assert not plan.steps[-1].holds(33)
    assert [file.path for file in plan.files] == ["bin/serve", "app/cancel.py", "app/orders.py"]


AIM = "Customers cancel what has not shipped."


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        (f"| Field | Value |\n|-|-|\n| Owner | Ana |\n| **Goal** | {AIM} |", AIM),
        (f"| Goal | {AIM} |\n|-|-|\n| Owner | Ana |", AIM),
        (f"| Owner | Objective | Due |\n|-|-|-|\n| Ana | {AIM} | May |", AIM),
        ("| Goal | Metric |\n|-|-|\n| Speed | p95 |\n| Cost | Euros |", None),
        (f"## A\n## B\n## Cache\n| Field | Value |\n|-|-|\n| Purpose | {AIM} |", None),
        (f"## Scope\n{AIM}\n## Steps\n1. a\n2. b", AIM),
        (f"## Implementation overview\n{AIM}\n## Steps\n1. a\n2. b", AIM),
        (f"## What we want to achieve\n{AIM}", AIM),
        (f"## The purpose of this change\n{AIM}", AIM),
        (f"## Why we are doing this\n{AIM}", AIM),
    ],
)
def test_the_goal(text, goal):
    found = read(f"# T\n\n{text}\n").goal
    assert (found and found.text) == goal


@pytest.mark.parametrize(
    ("heading", "excludes"),
    [
        ("What this plan does not do", True),
        ("7. What this PR doesn't cover (yet)", True),
        ("Things we will NOT touch", True),
        ("What this is not", True),
        ("What stays the same", True),
        ("What we're leaving out", True),
        ("Not in this phase", True),
        ("Must NOT have (guardrails)", True),
        ("Beyond the current scope", True),
        ("Was dieser Plan nicht macht", True),
        ("Ce que ce plan ne fait pas", True),
        ("Lo que este plan no hace", True),
        ("今回やらないこと", True),
        ("What the parser does not do today", False),
        ("What is not working", False),
        ("Do not change the order on retry", False),
        ("Why not a queue", False),
    ],
)
def test_headings_exclude_by_meaning(heading, excludes):
    assert bool(read(f"# T\n## {heading}\n- x\n").exclusions) == excludes


@pytest.mark.parametrize(
    "table", ["| In scope | Out of scope |\n|-|-|\n| Refunds | Email |", "| A | B |\n|-|-|\n| Non-goals | Email |"]
)
def test_exclusions_in_a_table(table):
    assert [span.text for span in read(f"# T\n## Scope\n{table}\n").exclusions] == ["Email"]


@pytest.mark.parametrize(
    ("ending", "says"),
    [
        ("### Task 2: Verify acceptance criteria\n- [ ] a", True),
        ("### Task 2: Final verification", True),
        ("### Task 2: Testing", True),
        ("### Task 2: Run the full test suite", True),
        ("### Task 2: Wrap up\n- [ ] Confirm that a refund arrives", True),
        ("Run: `pytest`\nExpected: PASS", True),
        ("**Verification:** the page loads", True),
        ("## Test plan\n- Cancel an order", True),
        ("## How we'll know it works\n- Refunds arrive", True),
        ("#### Scenario: Paid order\n- a refund follows", True),
        ("- **WHEN** it is paid\n- **THEN** it is refunded", True),
        ("1. **Given** an order, **When** I cancel, **Then** I am refunded", True),
        ("```gherkin\nGiven an order\nWhen I cancel\nThen I am refunded\n```", True),
        ("WHEN an order is paid THE system SHALL refund it", True),
        ("| Part | Done when |\n|-|-|\n| a | b |", True),
        ("The work is done when refunds arrive.", True),
        ("## 動作確認\n- 返金される", True),
        ("## Merge readiness checks\n- Imports still resume", True),
        ("## Pre-merge checklist\n- Imports still resume", True),
        ("### Task 2: Build & smoke", True),
        ("## Test coverage\n- A refund arrives", True),
        ("", False),
        ("## Verification", False),
        ("### Task 2: Add tests", False),
        ("### Task 2: Validate the address", False),
        ("### Task 2: Verify the webhook's signature", False),
        ("```sql\nSELECT CASE WHEN a THEN b\nELSE c END\n```", False),
        ("When it is paid, we wait and then refund it.", False),
    ],
)
def test_criteria_are_missed_only_when_nothing_says_when_it_is_done(ending, says):
    subject = of_files("plan.md", [("plan.md", f"# T\n### Task 1: Add refunds\nText.\n\n{ending}\n".encode())])
    assert any("acceptance criteria" in note for note in structure_notes(subject)) != says


@pytest.mark.parametrize("piece", ["given when ", "WHEN THE ", "when a\nand b\n", "<task>\n", "`a/b` ", "a: b\n"])
def test_repetitive_text_is_read_quickly(piece):
    started = time.process_time()
    text = f"# T\n{piece * (60_000 // len(piece))}</task>"
    structure_notes(of_files("plan.md", [("plan.md", text.encode())]))
    assert time.process_time() - started < 3


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("### Task 0: A\n### Task 1: B", ["Task 0", "Task 1"]),
        ("## Phase A — x\n## Phase B — y", ["Phase A", "Phase B"]),
        ("- [ ] T001 a\n- [ ] T002 b", ["T001", "T002"]),
        ("## 第1阶段：甲\n## 第2阶段：乙", ["第1阶段", "第2阶段"]),
        ("## Steps\n1. Support 2 currencies\n2. B", ["Step 1", "Step 2"]),
        ("## Tasks\n- [ ] 1.1 A\n- [ ] 1.2 B", ["Step 1.1", "Step 1.2"]),
        ("## Phase 1\n### Task 1\n## Phase 2\n### Task 1", ["Phase 1, Task 1", "Phase 2, Task 1"]),
        ("## Steps\n1. Add it\n1. Ship it", ["Add it", "Ship it"]),
        ("## Steps\n### Add the column\n### Backfill", ["Add the column", "Backfill"]),
    ],
)
def test_a_place_has_the_name_that_the_plan_gives_its_step(text, names):
    document = read_document("plan.md", f"# T\n{text}\n".encode())
    places = [position(document, step.start_line, step.start_line) for step in document.plan.steps]
    assert [(place["anchor"], place["step"]) for place in places] == [("S1", names[0]), ("S2", names[1])]
