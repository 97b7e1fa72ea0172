"""A plan in a folder is found at any depth and read whole, wherever it is reviewed."""

import re

import pytest

from planharden.plan import multi_file
from tests.fakes.github import Symlink
from tests.harness.actions import Runner
from tests.harness.app import check, sticky
from tests.harness.script import finding

CHANGE = "packages/a/openspec/changes/cancel"
ORDERS, REFUNDS = f"{CHANGE}/specs/orders/spec.md", f"{CHANGE}/specs/refunds/spec.md"
FILES = {
    f"{CHANGE}/proposal.md": "## Why\n\nCustomers cancel orders.\n\n## What Changes\n\nOne endpoint.\n",
    f"{CHANGE}/tasks.md": "## 1. Endpoint\n\n- [ ] 1.1 Add it\n\n## 2. Refund\n\n- [ ] 2.1 Pay back\n",
    f"{CHANGE}/.openspec.yaml": "schema: spec-driven\n",
    ORDERS: "## ADDED Requirements\n\n### Requirement: Cancel\n\nAnyone SHALL cancel any order.\n",
    REFUNDS: "## ADDED Requirements\n\n### Requirement: Refund\n\nText.\n\nEach request SHALL pay the total.\n",
}
ANYONE = finding("No owner", "Anyone SHALL cancel any order", "Requirement: Cancel")
TWICE = finding("Paid twice", "Each request SHALL pay the total", "Requirement: Refund")
IMAGE = {f"{CHANGE}/flow.png": b"\x89PNG\0"}
NOT_READ = "(not among the files that such a plan consists of): `flow.png`."


def moved(files, old, new):
    return dict.fromkeys(files) | {path.replace(old, new): text for path, text in files.items()}


def open_ids(pull):
    return dict(re.findall(r"^\| \[?(F\d+)\S* \|[^|*]*\*\*(.+?)\*\*", sticky(pull), re.MULTILINE))


async def test_findings_stay_in_their_own_spec_across_pushes_and_a_rename(app, repo, script):
    script.finds("security", ANYONE, TWICE)
    pull = repo.open_pull(FILES | IMAGE)
    await app.settle()
    assert [(comment.path, comment.line) for comment in pull.review_comments] == [(ORDERS, 5), (REFUNDS, 7)]
    assert NOT_READ in sticky(pull)
    pull.comment("/harden dismiss F1 Orders are public.")
    await app.settle()
    script.findings.clear()
    pull.push(moved(FILES | IMAGE | {REFUNDS: "Intro.\n\n" + FILES[REFUNDS]}, "changes/cancel", "changes/undo"))
    await app.settle()
    assert (open_ids(pull), "Orders are public." in sticky(pull)) == ({"F2": "Paid twice"}, True)
    assert "changes/undo/specs/refunds/spec.md#L9" in sticky(pull).replace("?plain=1", "")


@pytest.mark.parametrize(
    "change",
    [
        {ORDERS: FILES[ORDERS] + "\nIt SHALL be logged.\n"},
        {ORDERS: None},
        {f"{CHANGE}/tasks.md": None},
        {f"{CHANGE}/specs/mail/spec.md": "Mail SHALL be sent.\n"},
        {"docs/mail.md": None, f"{CHANGE}/specs/mail/spec.md": "Mail SHALL be sent.\n"},
    ],
    ids=["edited", "deleted", "main deleted", "added", "moved in"],
)
async def test_a_change_to_any_part_gets_the_plan_reviewed(app, model, repo, change):
    repo.commit(FILES | {"docs/mail.md": "Mail SHALL be sent.\n"})
    pull = repo.open_pull(change)
    await app.settle()
    assert (CHANGE in sticky(pull), bool(model.calls)) == (True, True)


@pytest.mark.parametrize(
    "change",
    [
        moved(FILES, "changes/cancel", "changes/archive/2026-cancel") | {"packages/a/openspec/specs/a/spec.md": "A\n"},
        moved(FILES, "changes/cancel", "changes/undo"),
        dict.fromkeys(FILES),
        {"tests/specs/login/spec.md": "Log in.\n" * 20, "tests/specs/login/contracts/a.json": "{}"},
    ],
    ids=["archived", "renamed", "deleted", "tests"],
)
async def test_these_changes_hold_no_plan(app, github, model, repo, change):
    repo.commit(FILES | {".github/planharden.yml": "fail_on: partial\n"})
    github.git_down = True
    pull = repo.open_pull(change)
    await app.settle()
    assert (check(pull).title, pull.comments, model.calls) == ("No plan to review", [], [])


async def test_an_ignored_plan_is_not_reviewed_for_its_parts(app, repo):
    repo.commit(FILES | {".github/planharden.yml": "fail_on: partial\nignore: [packages/a/]\n"})
    pull = repo.open_pull({ORDERS: None})
    await app.settle()
    assert check(pull).title == "No plan to review"


async def test_a_folder_costs_one_listing_a_version_and_one_request_a_text(app, github, repo):
    repo.commit(FILES)
    repo.open_pull({ORDERS: FILES[ORDERS] + "\nIt SHALL be logged.\n"})
    await app.settle()
    paths = [request.path for request in github.requests]
    assert [sum(part in path for path in paths) for part in ("/git/trees/", "/git/blobs/", "contents/pack")] == [
        2,
        5,
        0,
    ]


async def test_a_part_that_is_a_link_or_too_large_is_named(app, repo):
    pull = repo.open_pull(FILES | {ORDERS: Symlink("../../tasks.md"), REFUNDS: "word\n" * 60_000})
    await app.settle()
    assert "(a link, or not there to be read): `specs/orders/spec.md`." in sticky(pull)
    assert "(larger than 256 KiB): `specs/refunds/spec.md`." in sticky(pull)


@pytest.mark.parametrize(
    ("others", "text"), [(0, "word\n" * 60_000), (40, FILES[ORDERS])], ids=["too large", "too many"]
)
async def test_a_change_to_a_part_that_is_left_out_does_not_pass(app, repo, others, text):
    specs = {f"{CHANGE}/specs/a{n}/spec.md": f"It SHALL do {n}.\n" for n in range(others)}
    repo.commit(FILES | specs | {".github/planharden.yml": "fail_on: partial\n"})
    last = f"{CHANGE}/specs/zones/spec.md"
    pull = repo.open_pull({last: text})
    await app.settle()
    assert (check(pull).conclusion, "This part of the plan is" in sticky(pull)) == ("failure", True)
    pull.push({last: None, f"{CHANGE}/tasks.md": FILES[f"{CHANGE}/tasks.md"] + "- [ ] 2.2 Tell them\n"})
    await app.settle()
    assert (check(pull).conclusion, "This part of the plan is" in sticky(pull)) == ("success", False)


@pytest.mark.parametrize("keeps_database", [True, False])
@pytest.mark.parametrize("folder", ["specs/001-cancel", "specs/shop/001-cancel"])
async def test_a_review_of_fewer_files_carries_on(app, monkeypatch, repo, script, folder, keeps_database):
    """As stored when a folder was its main files alone, and a deeper `plan.md` stood by itself."""
    text = "# Cancel\n\n" + "".join(f"## Part {n}\n\nText {n}.\n\n" for n in range(4)) + FILES[ORDERS] + FILES[REFUNDS]
    script.finds("security", ANYONE, TWICE)
    with monkeypatch.context() as older:
        layout = multi_file._Layout(r"specs/[^/.]+", ("spec.md", "plan.md", "tasks.md"), ())
        older.setattr(multi_file, "_LAYOUTS", (layout,))
        older.setattr(multi_file, "_layout_of", lambda name: layout if re.fullmatch(layout.folder, name) else None)
        pull = repo.open_pull({f"{folder}/plan.md": text, f"{folder}/research.md": "We tried queues.\n"})
        await app.settle()
        pull.comment("/harden dismiss F1 Orders are public.")
        await app.settle()
    if not keeps_database:
        app.lose_database()
    pull.push({"app/a.py": "A = 1\n"})
    await app.settle()
    assert (open_ids(pull), "Orders are public." in sticky(pull)) == ({"F2": "Paid twice"}, True)
    assert (len(pull.review_comments), "Not read" in sticky(pull)) == (2, False)


def test_under_actions(cli, github, repo, script):
    runner = Runner(cli, github, repo)
    script.finds("security", TWICE)
    pull = repo.open_pull(FILES | IMAGE)
    runner.last()
    assert ([comment.path for comment in pull.review_comments], NOT_READ in sticky(pull)) == ([REFUNDS], True)


@pytest.mark.parametrize("target", [[], [CHANGE], [ORDERS], [ORDERS, REFUNDS], ["--only-plans", ORDERS, "README.md"]])
def test_the_command_line_reads_the_whole_folder(cli, script, target):
    cli.commit(FILES | IMAGE)
    script.finds("security", TWICE)
    report = cli("review", "--format", "json", *target).report
    assert (report["subject"], [f["path"] for f in report["findings"]]) == (CHANGE, [REFUNDS])
    assert any(NOT_READ in notice for notice in report["notices"])


def test_the_hook_takes_a_deleted_part_and_passes_over_a_folder_of_tests(cli):
    cli.commit(FILES | {"tests/specs/login/spec.md": "Log in.\n" * 20})
    (cli.root / ORDERS).unlink()
    assert CHANGE in cli("review", "--checks-only", "--only-plans", ORDERS).out
    assert cli("review", "--checks-only", "--only-plans", "tests/specs/login/spec.md").out == ""
    assert "does not exist" in cli("review", "--checks-only", ORDERS).refusal


@pytest.mark.parametrize("command", ["outline", "roster"])
def test_other_commands_name_what_is_left_out(cli, command):
    cli.commit(FILES | IMAGE)
    assert NOT_READ in cli(command, REFUNDS).out


def test_harden_writes_to_the_part_that_a_finding_is_in(cli, script):
    cli.commit(FILES)
    old, new = "Each request SHALL pay the total.", "Only the first request SHALL pay the total."
    script.finds("security", finding("Paid twice", old, "Requirement: Refund", old=old, new=new))
    cli("harden", "--write", CHANGE)
    assert [(cli.root / path).read_text() for path in (ORDERS, REFUNDS)] == [
        FILES[ORDERS],
        FILES[REFUNDS].replace(old, new),
    ]


def test_verify_reads_every_part_from_the_base(cli, model):
    cli.commit(FILES | IMAGE)
    cli.commit({"app/a.py": "A = 1\n"})
    assert NOT_READ in " ".join(cli("verify", ORDERS, "--base", "HEAD~").out.split())
    assert "Each request SHALL pay the total." in str(model.calls[0].body)


def test_a_sparse_checkout_is_the_whole_repository(cli):
    tasks = "## 1. Endpoint\n\n- [ ] 1.1 Modify `app/orders.py`\n\n## 2. Refund\n\n- [ ] 2.1 Modify `app/odrers.py`\n"
    config = {".github/planharden.yml": "ignore: [PLAN.md]\n", "PLAN.md": "Another.\n"}
    cli.commit(FILES | config | {f"{CHANGE}/tasks.md": tasks, "app/orders.py": "", "web/a.js": ""})
    whole = cli("review", "--checks-only", "--format", "json").report
    cli.git("sparse-checkout", "set", "web")
    assert not (cli.root / CHANGE).exists()
    assert (cli("review", "--checks-only", "--format", "json").report, len(whole["findings"])) == (whole, 1)
