from dataclasses import replace

import pytest

from planharden.plan.subject import read_document
from tests.harness.checking import PLAN, Files, check, plan, titles, written

TASKS = "## Tasks\n\n### Task 1: Read\n\n{}\n\n### Task 2: Write\n\n{}\n"
CRITERIA = "## Acceptance criteria\n\n- AC1: It adds.\n- AC2: It removes.\n- AC3: It sums.{}\n"
DOCS = Files({PLAN: "", "docs/design.md": "", "src/cart.py": ""})


@pytest.mark.parametrize("text", ["**Depends on:** U1, U7", "Reuse the parser from U7.", "依赖U7的结果"])
def test_a_unit_that_does_not_exist_is_reported_once(text: str) -> None:
    assert titles(plan("Read.", text, text)) == ["U7 is referred to but does not exist"]


def test_a_step_that_does_not_exist() -> None:
    assert titles(written(TASKS.format("Read.", "Depends on Task 5."))) == ["Task 5 is referred to but does not exist"]
    steps = "## Steps\n\n1. Read it.\n2. Write what comes from step 6.\n"
    assert titles(written(steps)) == ["step 6 is referred to but does not exist"]


@pytest.mark.parametrize(
    "text",
    [
        "Depends on Task 1.",
        "See Task 9 of the roadmap.",
        "Retry in step 3 of the OAuth flow.",
        "Retry in step 3\nof the OAuth flow.",
        "Depends on the billing plan's Task 9.",
        "Caching comes in Phase 4.",
        "Print `see Task 9` and Task 1.2.",
        "It was in Task 9, which was dropped.",
        "- [x] Depends on Task 9",
        "Runs on a U2 instance.",
    ],
)
def test_what_is_not_a_broken_reference(text: str) -> None:
    assert titles(written(TASKS.format("Read.", text))) == []


def test_a_struck_unit() -> None:
    units = "## Units\n\n### U1. Read\n\n### ~~U2. Cache~~\n\n### U3. Write\n\n{}\n"
    assert titles(written(units.format("Depends on: U2"))) == ["U2 is referred to but struck"]
    assert titles(written(units.format("This replaces U2. Covers U1-U3."))) == []


def test_sibling_documents_share_their_ids() -> None:
    subject = written(TASKS.format("Read.", "Depends on Task 3."))
    sibling = read_document("docs/plans/more.md", b"# More\n\n## Task 3: Sum\n\n## Task 4: Show\n")
    assert titles(replace(subject, documents=(*subject.documents, sibling))) == []


def test_an_id_given_twice() -> None:
    assert titles(plan("Read.", "Write.", rest="### U2. Sum\n")) == ["U2 is defined twice"]
    assert titles(written(TASKS.format("", "### Task 2: Sum"))) == ["Task 2 is defined twice"]
    assert titles(plan("Read.", "Write.", rest=CRITERIA.format("\n- AC2: It rounds."))) == ["AC2 is defined twice"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("**U1 sign-off:** ask the owner.", []),
        ("**U1's tests:** one for each format.", []),
        ("U1. **Sum**", ["U1 is defined twice"]),
    ],
)
def test_a_bullet_that_speaks_of_its_unit_defines_nothing(line, expected):
    assert titles(written(f"## Implementation units\n\n- U1. **Read**\n- {line}\n- U2. **Write**\n")) == expected


def test_numbering_that_starts_again_is_no_duplicate() -> None:
    story = "## Story {0}\n\n- AC1: {0} adds.\n- AC2: {0} removes.\n\n"
    assert titles(written(story.format("A") + story.format("B"))) == []
    assert titles(plan("Read.", "Write.", rest="## Order\n\n- U1: first\n- U2: second\n")) == []


def test_a_circle() -> None:
    subject = plan("**Dependencies:** U3", "**Dependencies:** U1", "Depends on U2.")
    assert titles(subject) == ["These depend on each other in a circle: U1 → U3 → U2 → U1"]


@pytest.mark.parametrize("text", ["U2 depends on U1.", "The release depends on U2.", "No dependency: U2", "Blocks: U2"])
def test_what_is_not_a_circle(text: str) -> None:
    assert titles(plan(text, "Depends on: U1")) == []


def test_a_criterion_that_no_unit_covers() -> None:
    assert titles(plan("Covers AC1.", "Covers AC3.", rest=CRITERIA.format(""))) == ["No unit covers AC2"]
    assert titles(plan("Covers AC1–AC3.", "Write.", rest=CRITERIA.format(""))) == []
    assert titles(plan("Covers AC1, AC2.", "Write.", rest=CRITERIA.format(" (U2)"))) == []
    assert titles(plan("Read.", "Write.", rest=CRITERIA.format(""))) == []


def test_a_link_that_leads_nowhere() -> None:
    subject = plan("See [the design](../desing.md#totals).")
    (finding,) = check(subject, DOCS)
    assert finding.edit and finding.edit.after == ("See [the design](../design.md#totals).",)
    assert titles(subject) == titles(replace(subject, kind="issue"), DOCS) == []


@pytest.mark.parametrize("target", ["../design.md", "src/cart.py", "../../src/", "#top", "url", "https://a.test/b.md"])
def test_a_link_that_is_fine(target: str) -> None:
    assert titles(plan(f"See [this]({target}), not `[that](gone.md)`."), DOCS) == []
