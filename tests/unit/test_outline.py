"""Each way of writing a plan, read by its kind."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planharden.errors import UnreadableError
from planharden.plan.anchors import Place, locate
from planharden.plan.subject import of_files, read_document, read_subject
from tests.harness.plans import PLAN


def read(text, name="plan.md"):
    return read_document(name, text if isinstance(text, bytes) else text.encode()).plan


def step_lines(text):
    return [step.start_line for step in read(text).steps]


STEPS = {
    "named headings": "# T\n## Risks\n1. Slow\n2. Down\n## Phase 1: A @\n### Step 1\n### Step 2\n## Phase 2: B @\n",
    "tasks under chunks": "# T\n## Chunk 1: A\n### Task 1: a @\n### Task 2: b @\n## Chunk 2: B\n### Task 3: c @\n",
    "phases of checkboxes": "# T\n## Phase 1: A @\n- [ ] T001 a\n- [ ] T002 b\n## Phase 2: B @\n- [ ] T003 c\n",
    "units at any level": "# T\n## Work\n#### U1. A @\n#### U2. B @\n## Risks\n- U1: may be slow\n",
    "units as bullets": "# T\n## Implementation\n- [ ] **Unit 1: A** @\n\n**Goal:** x\n\n- [ ] **Unit 2: B** @\n",
    "numbered list": "# T\n## Current state\n1. Old\n2. Older\n## Steps\n1. A @\n   1. inner\n2. B @\n",
    "checkboxes": "# T\n- [x] 1. A @\n  - [ ] 1.1 a\n\n- [ ] 2. B @\n",
    "bold bullets": "# T\n## Approach\n- **Schema**: a @\n- **API**: b @\n## Notes\n- **One**\n- **Two**\n",
    "bold paragraphs": "# T\n\n**Step 1: A** @\n\ntext\n\n**Step 2: B** @\n",
    "table rows": "# T\n## Tasks\n| # | What |\n|---|---|\n| 1 | A @ |\n| 2 | B @ |\n",
    "front matter": "---\nname: t\ntodos:\n  - id: a @\n    content: A\n  - id: b @\n    content: B\n---\n# T\nText\n",
    "numbered chapters": "# T\n## 1. Parser @\n## 2. Printer @\n",
    "plain headings": "# T\n## Implementation steps\n### Add the column @\n1. a\n2. b\n### Backfill @\n1. c\n",
    "a design has none": "# T\n## 1. Overview\n## 2. Design\n1. a\n2. b\n## 3. Risks\n### Risk 1\n### Risk 2\n",
    "not the test plan": "# T\n## Changes\n1. A @\n2. B @\n## Testing\n### Steps\n1. Open\n2. Look\n3. Close\n",
    "an unknown language": "# T\n## Tło\n## Krok 1: A @\n## Krok 2: B @\n## Uwagi\n1. a\n2. b\n",
    "a heading for each file": "# T\n## Files to change\n### `a.py` @\n- x\n### `b.py` @\n## Verify\n1. a\n2. b\n",
    "a design by file": "# T\n## Design\n1. In `a.py`, trim. @\n2. In `b.py`, pad. @\n",
    "not an inventory": "# T\n## Files to modify\n- `a.py`\n- `b.py`\n## How it works\n1. Click\n2. Wait\n",
    "one change's own steps": "# T\n## Changes\n### 1. A @\n### 2. B @\n**Step 1** x\n\n**Step 2** y\n",
    "a chapter of steps": "# T\n## 1. Goals\n## 2. Cache\n## 3. Keys\n## 4. Implementation plan\n1. A @\n2. B @\n",
    "captions for headings": "# T\n**Checks before release**\n1. x\n2. y\n3. z\n\nSteps\n- A @\n- B @\n\nRisks:\n- r\n",
    "captions inside steps": "# T\n**Step 1** @\n\nFiles:\n- a\n\nTests:\n- b\n\n**Step 2** @\n",
    "a role's word by chance": "# T\n## Steps\n### Store the billing plan @\n### Add a background job @\n",
    "ticked headings": "# T\n## [x] Phase 1: A @\n## [ ] Phase 2: B @\n",
    "checkboxes with no bullet": "# T\n## Action items\n[ ] A @\n[x] B @\n",
    "numbered fixes": "# T\n## Fix 1: A @\n### Solution\n1. a\n2. b\n## Fix 2: B @\n## Rollout\n1. c\n2. d\n",
    "one fix is a sentence": "# T\n## Fix 3 bugs\n- [ ] A @\n- [ ] B @\n",
    "tags": "<tasks>\n<task>\n  <name>Task 1: A @</name>\n</task>\n<task>\n  <name>Task 2: B @</name>\n</task>\n",
    "setext headings": "T\n===\n\nStep 1: A @\n---\n\nStep 2: B @\n---\n",
    "headings in a fence": "# T\n## Task 1 @\n```sh\n## Task 9\n```\n## Task 2 @\n",
    "a fence in a fence": "# T\n## Task 1 @\n```markdown\n## Task 8\n```sh\nls\n```\n## Task 9\n```\n\n## Task 2 @\n",
    "an unclosed fence": "# T\n## Task 1 @\n```py\nx = 1\n\n## Task 2 @\n\n```py\ny = 2\n```\n\n## Task 3 @\n",
    "unclosed front matter": "---\ntitle: [oops\n\n# T\n## Task 1 @\n\n---\n\n## Task 2 @\n",
}


@pytest.mark.parametrize("form", STEPS)
def test_steps(form):
    """An @ marks the first line of each step."""
    marked = [n for n, line in enumerate(STEPS[form].split("\n"), 1) if " @" in line]
    assert step_lines(STEPS[form].replace(" @", "")) == marked


@pytest.mark.parametrize(
    ("goal", "steps", "excluded"),
    [
        ("Ziel", "Umsetzung", "Nicht-Ziele"),
        ("Objectif", "Étapes", "Hors périmètre"),
        ("Objetivo", "Pasos", "Fuera de alcance"),
        ("Visão geral", "Tarefas", "Fora de escopo"),
        ("一、目标", "实施步骤", "非目标"),
        ("概要", "実装手順", "対象外"),
        ("🎯 목표", "구현 단계", "제외 범위"),
    ],
)
def test_heading_words_in_each_language(goal, steps, excluded):
    plan = read(f"# T\n## {excluded}\n- x\n- y\n## {goal}\nWhy.\n## {steps}\n- a\n- b\n")
    assert (plan.goal.start_line, plan.exclusions[0].start_line) == (6, 2)
    assert [(step.key, step.start_line) for step in plan.steps] == [("S1", 8), ("S2", 9)]


ACCOUNT = "A basket is lost when its owner signs in, because it hangs on the session. It should move to the account."


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("# T\n> For Claude: follow this.\n\n**Goal:** Ship it.\n**Stack:** Go\n", "Ship it."),
        ("# T\n## Context\n- `a.py`\n## Summary\nShip it.\n", "Ship it."),
        ('---\noverview: "Ship: it"\nbroken: [\n---\n# T\n', "Ship: it"),
        ("# T\n\nCustomers can cancel what has not shipped.\n## Steps\n", "Customers can cancel what has not shipped."),
        (f"# T\n## Context\n{ACCOUNT}\n## Changes\n", ACCOUNT),
        (f"# T\n## Phase 1\n### Context\n{ACCOUNT}\n## Phase 2\n", None),
        (f"## Plan: keep the basket\n{ACCOUNT}\n### Steps\n", ACCOUNT),
        ("# T\n\n目的\n- 速くする\n\n手順\n1) 測る\n", "速くする"),
        ("<objective>\nShip it.\n</objective>\n<tasks>\n</tasks>\n", "Ship it."),
        ("# T\n## Context\nSee `a.py` and `b.py`.\n", None),
        ("# T\n## Phase 1\n**Goal:** Only this phase.\n## Phase 2\n## Summary\nTwo phases.\n", None),
        ("# T\n## Work\n- [ ] **Unit 1: A**\n\n**Goal:** Only this unit.\n", None),
    ],
)
def test_the_goal_or_none(text, goal):
    found = read(text).goal
    assert (found and found.text) == goal


def test_criteria_in_each_form_and_exclusions_in_a_sentence():
    plan = read(
        "# T\n## Acceptance\n- AC1: a\n- [ ] AC-2 b\n- **AC3.** c\n## Notes\nEmail is deferred to a follow-up.\n"
    )
    assert [(criterion.key, criterion.start_line) for criterion in plan.criteria] == [
        ("AC1", 3),
        ("AC2", 4),
        ("AC3", 5),
    ]
    assert [span.start_line for span in plan.exclusions] == [7]


@pytest.mark.parametrize(
    ("heading", "excludes"),
    [
        ("What is not changing", True),
        ("Deferred to follow-up work", True),
        ("不做与风险", True),
        ("Deferred to implementation", False),
        ("Add deferred loading", False),
    ],
)
def test_headings_that_exclude(heading, excludes):
    assert bool(read(f"# T\n## {heading}\n- x\n").exclusions) == excludes


def test_out_under_a_scope_heading_excludes():
    assert read("# T\n## Scope\n### In\n- a\n### Out\n- b\n").exclusions[0].text == "b"


def test_only_the_last_of_several_empty_labels_introduces_the_list_below():
    assert read("# T\nNon-goals:\nReviewers:\n- Ana\n").exclusions == ()


@pytest.mark.parametrize(("text", "encoding"), [("# 让用户登录\n", "gbk"), ("# Корзина\n", "cp1251")])
def test_another_encoding_is_not_misread(text, encoding):
    assert [section.title for section in read(text.encode(encoding)).sections] == [text[2:-1]]


SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "tabs": lambda text: text.replace("# ", "#\t").replace("- ", "-\t").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(form):
    text = PLAN.replace("money", "€ café")
    clean, saved = read(text), read(SAVED[form](text))
    assert (saved.goal, saved.anchors, saved.exclusions) == (clean.goal, clean.anchors, clean.exclusions)
    assert saved.files == clean.files != ()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "LFS pointer"),
        (b"x" * (2**20 + 1), "limit of 1 MiB"),
        (b">" * 65 + b" deep", "limit of 64"),
        (b"<html>" + b"<div>" * 70, "limit of 64"),
        (b"<html><h1>Shop</h1><h2>Overview</h2><ol><li>Buy<li>Pay</ol>", "does not look like a plan"),
    ],
    ids=range(7),
)
def test_what_cannot_be_a_plan_is_refused(data, message):
    with pytest.raises(UnreadableError, match=message):
        read(data)


PAGE = """<!doctype html>
<style>h2 { color: red }</style>
<h1>Cancel orders</h1>
<h2 id="why">Goal</h2>
<p>Customers cancel
their <b>own</b> orders &amp; get a refund.
<h2>Work</h2>
<article id="u1">
  <h3>Add the endpoint</h3>
  <dl><dt>Modify</dt><dd><code>app/orders.py</code></dd></dl>
</article>
<p>Between units.</p>
<article id="u2"><h3><del>U2. Restyle</del></h3></article>
<ul><li id="ac1">Refunded once</ul>
"""


def test_an_html_plan_keeps_its_source_lines():
    plan = read(PAGE, "plan.html")
    assert (plan.goal.start_line, plan.goal.end_line) == (5, 6)
    assert [(u.key, u.start_line, u.end_line, u.struck) for u in plan.units] == [
        ("U1", 9, 11, False),
        ("U2", 13, 13, True),
    ]
    assert [(criterion.key, criterion.start_line) for criterion in plan.criteria] == [("AC1", 14)]
    assert [(file.path, file.action, file.line) for file in plan.files] == [("app/orders.py", "modify", 10)]
    assert [("header" in note, "footer" in note) for note in plan.notes] == [(True, False), (False, True)]
    place = locate(read_subject("plan", "plan.html", PAGE.encode()), "#why", "their own orders & get")
    assert place.start_line == 6


ANCHORED = """# T
## U1. Add the **endpoint**
### Tests
Check it.
## U2. Refund
### Tests
Check it. Twice.
## ~~U3. Restyle~~
Use the grid.
## U4. Email (superseded by U2)
## U5. Replace ~~cron~~ with a queue
"""


@pytest.mark.parametrize(
    ("anchor", "quote", "outcome"),
    [
        ("u 2", "", 5),
        ("Unit 2", "Check it.", 7),
        ("S1", "", 2),
        ("`add the ENDPOINT`", "", 2),
        ("U1: in other words", "check it", 4),
        ("Tests", "Twice", 7),
        ("U5", "", 11),
        ("U3", "", "struck"),
        ("U4", "", "struck"),
        ("U1", "Use the grid", "struck"),
        ("U9", "Check it", 4),
        ("U9", "", "not-found"),
        ("U1", "Never said", "quote-not-found"),
    ],
)
def test_anchors_resolve(anchor, quote, outcome):
    place = locate(read_subject("plan", "plan.md", ANCHORED.encode()), anchor, quote)
    assert (place.start_line if isinstance(place, Place) else place) == outcome


def test_among_sibling_files_the_tasks_are_the_steps_and_a_quote_finds_its_file():
    files = [
        ("specs/a/plan.md", b"# P\n## Phase 0: Research\n## Phase 1: Design\n"),
        ("specs/a/tasks.md", b"- [ ] T001 a\n- [ ] T002 b\n"),
    ]
    subject = of_files("specs/a", files)
    assert [len(document.plan.steps) for document in subject.documents] == [0, 2]
    assert locate(subject, "S2", "Phase 1: Design").document.path == "specs/a/plan.md"


PIECES = [
    *(
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        "\t",
        "  ",
        "# ",
        "## ",
        "### ",
        "- ",
        "1. ",
        "- [ ] ",
        "> ",
        "---",
        "===",
        "|",
        "|---|",
    ),
    *("```", "```md", "~~~", "~~", "**", "`a/b.py`", "Goal", "Goal:", "Steps", "Out of scope", "Acceptance", "todos:"),
    *(
        "U1.",
        "AC1:",
        "Task 2",
        "第一阶段",
        "text ",
        "<!--",
        "-->",
        "<h2>",
        "</h2>",
        '<li id="u1">',
        "<tr><td>",
        "<dt>",
        "\x0c",
    ),
]


@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), max_size=25),
    st.sampled_from(["a.md", "a.html"]),
)
def test_any_text_is_read_or_refused_and_every_range_lies_inside_it(lines, name):
    try:
        document = read_document(name, "\n".join(lines).encode())
    except UnreadableError as error:
        assert str(error).startswith(name)
        return
    plan = document.plan
    for part in (*plan.anchors, *plan.exclusions, *plan.success, *filter(None, [plan.goal])):
        assert 1 <= part.start_line <= part.end_line <= len(document.lines)
    assert all(1 <= file.line <= len(document.lines) for file in plan.files)


@given(st.binary(max_size=60))
def test_any_bytes_are_read_or_refused(data):
    try:
        assert read_document("a.md", data).lines
    except UnreadableError as error:
        assert str(error).startswith("a.md")
