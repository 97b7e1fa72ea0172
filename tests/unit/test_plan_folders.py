"""Which files make up a plan in a folder, and what is said of the others."""

import pytest

from planharden import limits
from planharden.config.repository import RepoConfig
from planharden.errors import UnreadableError
from planharden.findings.across_pushes.changes import delta_since, texts_of
from planharden.plan.folder import plan_folder
from planharden.plan.multi_file import subject_of
from planharden.plan.plan_line import PlanLine, plan_lines_in

PLAN = "# Cancel\n\n## Summary\n\nCustomers cancel orders.\n"


def assembled(files, name="specs/a"):
    contents = {f"{name}/{part}": text if isinstance(text, bytes) else text.encode() for part, text in files.items()}
    return plan_folder(name, contents).assembled(contents)


@pytest.mark.parametrize(
    ("folder", "part"),
    [
        ("packages/a/openspec/changes/x", "proposal.md"),
        ("openspec/changes/x", "specs/auth/spec.md"),
        ("openspec/changes/x", "specs/team/auth/spec.md"),
        ("openspec/changes/archive/2026-x", "specs/auth/spec.md"),
        ("apps/web/.kiro/specs/x", "requirements.md"),
        (".kiro/specs/done/x", "research.md"),
        (".kiro/specs/x", "contracts/api.md"),
        ("specs/001-next.js", "PLAN.md"),
        ("specs/001-x", "contracts/plan.md"),
        ("specs/001-x", "contracts/v1/api.yaml"),
        ("docs/specs/billing/001-x", "checklists/requirements.md"),
    ],
)
def test_a_part_and_its_folder_name_one_subject(folder, part):
    assert subject_of(f"{folder}/{part}") == subject_of(folder) == subject_of(f"{folder}/")
    assert subject_of(folder)[0] == folder


@pytest.mark.parametrize(
    "path", ["specs/auth-plan.md", "specs/a/auth-plan.md", "openspec/specs/auth/spec.md", "openspec/changes/ORDER.md"]
)
def test_other_files_stand_alone(path):
    assert subject_of(path) == (path, [path])


@pytest.mark.parametrize(
    ("path", "is_plan"),
    [
        ("packages/a/openspec/changes/x/proposal.md", True),
        ("apps/web/.kiro/specs/x/design.md", True),
        ("services/pay/specs/001-x/tasks.md", True),
        ("specs/billing/001-x/tasks.md", True),
        ("docs/plans/x.mdx", True),
        ("docs/plans/x.adoc", True),
        ("PLAN.rst", True),
        ("packages/commands/openspec/changes/x/tasks.md", True),
        (".kiro/specs/skills/tasks.md", True),
        ("packages/skills/specs/001-x/plan.md", True),
        ("skills/planning/specs/example/plan.md", False),
        ("openspec/specs/plans/spec.md", False),
        ("openspec/specs/auth/tasks.md", False),
        ("openspec/changes/archive/2026-x/tasks.md", False),
        ("tests/specs/login/login.spec.ts", False),
        ("node_modules/x/openspec/changes/x/tasks.md", False),
    ],
)
def test_folders_are_plans_at_any_depth(path, is_plan):
    assert RepoConfig().is_plan(path) is is_plan


def test_a_plan_line_may_name_any_part():
    assert plan_lines_in("Plan: a/openspec/changes/x/specs/auth/spec.md") == [PlanLine("a/openspec/changes/x")]


def test_parts_come_in_reading_order_and_only_main_files_have_steps():
    parts = [
        "spec.md",
        "plan.md",
        "research.md",
        "data-model.md",
        "contracts/a.yaml",
        "quickstart.md",
        "checklists/a.md",
    ]
    listed = "# Steps\n\n## Steps\n\n1. Modify `a/b.py`\n2. Run it\n\n## Acceptance criteria\n\n- It works\n"
    subject = assembled(dict.fromkeys(reversed(parts), listed) | {"spec.md": PLAN})
    plans = dict(zip(texts_of(subject), (document.plan for document in subject.documents), strict=True))
    assert (list(plans), subject.left_out) == (parts, ())
    assert [part for part, plan in plans.items() if plan.steps] == ["plan.md"]
    assert [file.action for file in plans["research.md"].files] == ["mention"]
    assert (plans["checklists/a.md"].success, plans["contracts/a.yaml"].sections) == ((), ())
    assert all(document.outline_of(document.text) == document.plan for document in subject.documents)


def test_what_is_left_out_is_named_with_its_reason():
    large = "word\n" * (limits.PART_BYTES // 5)
    files = {"plan.md": PLAN, "notes.md": PLAN, "old/research.md": PLAN, ".DS_Store": "x", "002-b/plan.md": PLAN}
    files |= {
        "contracts/flow.png": b"\x89PNG\0\1\2",
        "contracts/credentials.json": "{}",
        "research.md": large + "and more",
    }
    files |= {f"checklists/{n}.txt": large for n in range(4)}
    assert assembled(files).left_out == (
        "Not read in `specs/a` (past the limit of 1 MiB for the whole plan): `checklists/3.txt`.",
        "Not read in `specs/a` (may hold secrets): `contracts/credentials.json`.",
        "Not read in `specs/a` (not readable as text): `contracts/flow.png`.",
        "Not read in `specs/a` (not among the files that such a plan consists of): `notes.md`, `old/research.md`.",
        "Not read in `specs/a` (larger than 256 KiB): `research.md`.",
    )


def test_main_files_are_never_those_past_the_limit():
    subject = assembled({f"contracts/{n:02}.md": "A call.\n" for n in range(40)} | {"tasks.md": PLAN})
    assert subject.documents[0].path == "specs/a/tasks.md"
    assert subject.left_out == ("Not read in `specs/a` (past the limit of 40 files): `contracts/39.md`.",)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"plan.md": b"\0\1\2", "research.md": PLAN}, "binary file"),
        ({"plan.md": ""}, "is empty"),
        ({"contracts/a.png": b"\0\1\2"}, "holds no plan that can be read"),
    ],
)
def test_a_plan_whose_main_files_cannot_be_read_is_refused(files, message):
    with pytest.raises(UnreadableError, match=message):
        assembled(files)


def test_a_part_that_gives_way_to_another_counts_as_removed():
    name = "openspec/changes/x"
    was = assembled({"proposal.md": PLAN, "specs/a/spec.md": "Old rule\n", "specs/b/spec.md": "Kept\n"}, name)
    now = assembled({"proposal.md": PLAN, "specs/b/spec.md": "Kept\n", "specs/c/spec.md": "New rule\n"}, name)
    delta = delta_since(texts_of(was), now)
    assert (delta.removed, delta.added) == ("Old rule", "New rule")


@pytest.mark.parametrize("part", ["IMPLEMENTATION_PLAN.md", "rollout-plan.md", "plans/1-db.md"])
def test_a_part_that_is_named_a_plan_keeps_its_steps_and_files(part):
    name = "openspec/changes/x"
    files = {f"{name}/proposal.md": b"## Why\n\nA.\n", f"{name}/{part}": b"### Task 1: A\n\n- Modify: `app/a.py`\n"}
    plan = plan_folder(name, files).assembled(files).document(f"{name}/{part}").plan
    assert ([step.title for step in plan.steps], [file.action for file in plan.files]) == (["Task 1: A"], ["modify"])
