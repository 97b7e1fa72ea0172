import json
from dataclasses import replace

import pytest

from planharden import limits
from planharden.plan.subject import Document, Subject, read_subject
from planharden.plan.types import Anchor, FileRef, Plan
from planharden.ports.repository import RepositoryError, Tree
from planharden.roster.codeowners import parse_codeowners
from planharden.roster.read import roster
from planharden.roster.render import roster_json, roster_markdown
from planharden.roster.table import TABLE_PATH
from planharden.text.decode import SavedAs

PYTHON = {"pyproject.toml": "", "app/main.py": ""}


class Files:
    def __init__(self, files):
        self.files = files

    async def tree(self):
        return Tree(frozenset(self.files))

    async def read(self, paths, limit):
        return {path: self.files[path].encode()[: limit + 1] for path in paths if path in self.files}


def document(*steps, path="plan.md"):
    """A step is its title, then the files that it modifies, with `;` between."""
    anchors, files = [], []
    for line, step in enumerate(steps, 1):
        title, *paths = step.split("; ")
        anchors.append(Anchor("step", f"S{line}", title, line, line, struck=title.startswith("~~")))
        files += [FileRef(each, "modify", line) for each in paths]
    return Document(path, "", Plan(steps=tuple(anchors), files=tuple(files)), (), SavedAs())


def plan(*steps):
    return Subject("plan", "plan.md", (document(*steps),))


def agents(*names, **described):
    return {
        f".claude/agents/{name}.md": f"---\nname: {name}\ndescription: {text}\n---\n"
        for name, text in (dict.fromkeys(names, "Helps.") | described).items()
    }


async def made(files, *steps):
    return await roster(plan(*steps), Files(files), Files(files))


@pytest.mark.parametrize(
    ("step", "row", "signal", "stack"),
    [
        ("Add a webhook; a.go; b.go; c.py; README.md", "go", "extension", "go"),
        ("Port the Django view; a.rs", "rust", "extension", "rust"),
        ("Add a React hook; use.ts", "react", "framework", "node"),
        ("Add a FastAPI webhook", "python", "framework", "python"),
        ("Migrating the orders", "database", "concept", "python"),
        ("Receive webhooks", "api", "concept", "python"),
        ("Describe the schema; docs/a.md", "docs", "extension", "python"),
        ("React to feedback and express thanks", "python", "primary-stack", "python"),
    ],
)
async def test_the_order_of_signals(step, row, signal, stack):
    (task,) = (await made(PYTHON, step)).tasks
    assert (task.row, task.matched_by, task.stack) == (row, signal, stack)


async def test_a_declared_framework_narrows_the_row():
    assert (await made({"requirements.txt": "django"}, "Edit; a.py")).tasks[0].row == "django"


async def test_without_a_repository_the_plan_alone_decides():
    result = await roster(plan("Tidy up", "Edit; a.py"), None, None)
    assert [(task.row, task.stack) for task in result.tasks] == [("generic", None), ("python", "python")]
    assert result.lead
    assert "plan alone" in result.notes[0]


async def test_an_unreadable_repository_is_a_note():
    class Gone(Files):
        async def tree(self):
            raise RepositoryError("it is gone")

    result = await roster(plan("Tidy up"), Gone({}), Gone({}))
    assert result.tasks[0].implementer == "general-purpose"
    assert "it is gone" in result.notes[0]


async def test_roles_go_to_the_agents_that_suit_them():
    names = ("code-reviewer", "go-reviewer", "python-pro", "security-auditor", "tech-lead", "test-engineer")
    files = PYTHON | agents(*names, ferris="Writes Rust services. Examples: Context: a Go port")
    result = await made(files, "Add login; a.py", "Edit; a.go", "Edit; a.rs")
    assert [(task.implementer, task.tester, task.reviewer, task.specialists) for task in result.tasks] == [
        ("python-pro", "test-engineer", "code-reviewer", ("security-auditor",)),
        ("general-purpose", "test-engineer", "go-reviewer", ()),
        ("ferris", "test-engineer", "code-reviewer", ()),
    ]
    assert result.lead == "tech-lead"


async def test_an_agent_for_something_else_is_not_used():
    files = PYTHON | agents("security-reviewer", "seo-expert", reviewer="Reviews Ruby code.")
    (task,) = (await made(files, "Edit; a.py")).tasks
    assert (task.implementer, task.reviewer) == ("general-purpose", "Python reviewer")


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("Encrypt tokens", ["security"]),
        ("Check authorization", ["security"]),
        ("Edit; src/authMiddleware.ts", ["security"]),
        ("添加用户认证", ["security"]),
        ("Edit; db/migrations/0002.py", ["database"]),
        ("Migrate the passwords", ["security", "database"]),
        ("Show the author and count tokens", []),
        ("No DB migration is needed", []),
    ],
)
async def test_specialists(step, expected):
    assert (await made(PYTHON, step)).tasks[0].specialists == tuple(f"{name} specialist" for name in expected)


async def test_a_stack_without_a_row_is_unmatched_until_one_is_added():
    result = await made(PYTHON, "Add a migration; db/add.rb")
    assert (result.tasks[0].stack, result.tasks[0].implementer, result.unmatched) == ("ruby", None, ("S1",))
    assert TABLE_PATH in result.notes[0]

    result = await made(PYTHON | {TABLE_PATH: "rows:\n  ruby:\n    implementer: Rails developer"}, "Edit; db/add.rb")
    assert (result.tasks[0].implementer, result.unmatched) == ("Rails developer", ())


async def test_an_override_keeps_what_it_does_not_give():
    table = "lead: ada\nrows:\n  python: {implementer: ada}\n  billing: {concepts: invoice, tester: accountant}"
    result = await made(PYTHON | agents("ada", "python-pro") | {TABLE_PATH: table}, "Edit; a.py", "Send invoices")
    assert result.lead == "ada"
    assert [(task.row, task.implementer, task.tester, task.reviewer) for task in result.tasks] == [
        ("python", "ada", "general-purpose", "Python reviewer"),
        ("billing", "ada", "accountant", "Python reviewer"),
    ]


async def test_broken_files_are_notes_with_lines():
    broken = {TABLE_PATH: "rows:\n  python:\n    implementor: x", ".claude/agents/x.md": "No front matter"}
    result = await made(PYTHON | agents("python-pro") | broken, "Edit; a.py")
    assert result.tasks[0].implementer == "python-pro"
    assert f"{TABLE_PATH}:3: unknown key" in result.notes[0]
    assert ".claude/agents/x.md:1:" in result.notes[1]


async def test_names_come_from_the_trusted_revision_only():
    head = PYTHON | agents("python-pro") | {TABLE_PATH: "lead: me", "CODEOWNERS": "* @me"}
    result = await roster(plan("Edit; a.py"), Files(head), Files({}))
    assert (result.lead, result.agents, result.everyone.owners) == ("technical lead", {}, ())
    assert result.stacks[0].name == "python"


async def test_several_stacks_have_a_roster_each():
    result = await made({"pom.xml": "", "A.java": "", "web/package.json": "{}"}, "Edit; A.java")
    assert {stack: team.reviewers for stack, team in result.teams.items()} == {
        "maven": ("JVM reviewer",),
        "node": ("Node reviewer",),
    }
    assert "several stacks" in result.notes[0]


async def test_steps_of_all_documents_without_the_struck():
    documents = (document("One", path="s/plan.md"), document("Two", "~~Three~~", "Four", path="s/tasks.md"))
    result = await roster(replace(plan(), documents=documents), None, None)
    assert [task.id for task in result.tasks] == ["plan.md:S1", "tasks.md:S1", "S3"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("a.txt", ("@all",)),
        ("src/a.js", ("@org/js", "js@example.com")),
        ("src/a.JS", ("@all",)),
        ("docs/a.md", ("@docs",)),
        ("docs/deep/a.md", ("@all",)),
        ("apps/x/a.js", ("@apps",)),
        ("apps/free/a.js", ()),
        ("my files/a", ("@spaces",)),
    ],
)
def test_codeowners(path, expected):
    text = (
        "# Owners\n* @all\n*.js @org/js js@example.com # scripts\ndocs/* @docs\n/apps/ @apps\n/apps/free\n"
        "my\\ files/ @spaces\n!a.txt @no\n[a].txt @no\na.txt nobody\n"
    )
    owners = parse_codeowners("CODEOWNERS", text.encode())
    assert (owners.of(path), owners.skipped_lines) == (expected, (8, 9, 10))


async def test_owners_come_from_the_first_location_and_follow_a_short_path():
    files = PYTHON | {".github/CODEOWNERS": "/app/ @app", "CODEOWNERS": "* @unused"}
    assert (await made(files, "Edit; main.py; other.py")).tasks[0].owners == ("@app",)


async def test_json_from_a_written_plan():
    text = (
        "# Plan\n\n## Task 1: Sign in\n\n- Create: `app/auth.py`\n\n## Task 2: Add the app\n\n- Create: `App.swift`\n"
    )
    subject = read_subject("plan", "plan.md", text.encode())
    data = json.loads(roster_json(await roster(subject, Files(PYTHON), Files(PYTHON))))
    keys = ("id", "stack", "implementer", "tester", "reviewer", "specialist")
    assert [[task[key] for key in keys] for task in data["tasks"]] == [
        ["S1", "python", "general-purpose", "general-purpose", "Python reviewer", "security specialist"],
        ["S2", "swift", None, "general-purpose", "code reviewer", None],
    ]
    assert data["roster"].keys() >= {"lead", "implementers", "testers", "reviewers", "specialists"}
    assert data["unmatched"] == ["S2"]


async def test_markdown_notifies_nobody():
    text = roster_markdown(await made(PYTHON | {"CODEOWNERS": "* @org/team"}, "Ask @bob | <img> about #4; a.py"))
    assert (
        "| **S1** Ask `@bob` \\| &lt;img> about `#4` | python | general-purpose | general-purpose | Python reviewer "
        "| `@org/team` |\n"
    ) in text


async def test_markdown_fits_and_says_what_it_left_out():
    text = roster_markdown(await made(PYTHON, *["很长" * 60] * 1000))
    assert len(text.encode()) <= limits.POSTED_BYTES
    assert f"Left out here: {1000 - text.count('| **S')} steps." in text
