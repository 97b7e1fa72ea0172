"""Labelled issues, and /harden."""

import pytest

from tests.harness.app import check, ours, replies, sticky
from tests.harness.golden import assert_golden
from tests.harness.plans import OWNERSHIP, PATH, PLAN


@pytest.mark.parametrize("label", ["harden", "Harden"])
async def test_a_labelled_issue_is_reviewed_and_its_body_left_alone(app, github, repo, script, label):
    script.finds("security", OWNERSHIP)
    issue = repo.open_issue(PLAN.replace("\n", "\r\n"), labels=[label])
    await app.settle()
    assert_golden("issue.md", sticky(issue))
    assert [write.method for write in github.writes] == ["POST"]


async def test_another_label_does_nothing(app, github, model, repo):
    issue = repo.open_issue(PLAN, labels=["bug"])
    await app.settle()
    assert (github.writes, model.calls) == ([], [])
    issue.label("harden")
    await app.settle()
    assert len(ours(issue, "summary")) == 1


async def test_a_labelled_issue_with_no_text_is_told_so(app, model, repo):
    issue = repo.open_issue("", labels=["harden"])
    await app.settle()
    assert ("is empty" in sticky(issue), model.calls) == (True, [])


async def test_a_stranger_is_refused_once_and_costs_nothing(app, model, repo):
    issue = repo.open_issue(PLAN)
    repo.grant("reader", "read")
    commands = [issue.comment("/harden", author="reader") for _ in range(3)]
    await app.settle()
    assert replies(issue) == ["Only people with write permission on this repository can run `/harden`."]
    assert (model.calls, [command.reactions for command in commands]) == ([], [[], [], []])


@pytest.mark.parametrize("body", ["> /harden", "<!-- planharden:reply v1 1 -->\n\n/harden"])
async def test_what_is_no_command_is_dropped_without_asking_github(app, github, repo, body):
    issue = repo.open_issue(PLAN)
    issue.comment(body)
    await app.settle()
    assert list(github.requests) == []
    issue.comment("/harden review")
    await app.settle()
    assert len(ours(issue, "summary")) == 1


async def test_with_no_plan_the_reply_says_how_to_name_one(app, model, repo):
    pull = repo.open_pull({"app/a.py": "A = 1\n"})
    pull.comment("/harden")
    await app.deliver(*await app.settle())
    [text] = replies(pull)
    assert "no plan to review" in text
    assert "`/harden docs/design.md`" in text
    assert (ours(pull, "summary"), model.calls) == ([], [])


async def test_a_named_file_is_reviewed_now_and_on_later_pushes(app, repo, script):
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({"docs/my design#2.md": PLAN})
    pull.comment('/HARDEN review "docs/my design#2.md"')
    await app.settle()
    assert len(pull.review_comments) == 1
    pull.push({"app/a.py": "A = 1\n"})
    await app.settle()
    assert check(pull).title.startswith("Needs work")


@pytest.mark.parametrize("path", ["docs/nowhere.md", "../../other/contents/secret.md"])
async def test_a_path_that_names_no_file_is_answered(app, repo, path):
    issue = repo.open_issue(PLAN)
    issue.comment(f"/harden {path}")
    await app.settle()
    assert f"There is no file `{path}`" in replies(issue)[0]


async def test_a_pasted_plan_is_reviewed_and_does_not_move_the_gate(app, repo, script):
    repo.commit({".github/planharden.yml": "fail_on: needs-work\n"})
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({"app/a.py": "A = 1\n"})
    pull.comment(f"/harden review\n\n{PLAN}\n/harden help\n")
    await app.settle()
    assert OWNERSHIP["title"] in sticky(pull)
    [reply] = replies(pull)
    assert (reply.startswith("A command below the pasted plan"), check(pull).conclusion) == (True, "success")


async def test_help_and_a_mistyped_command(app, model, repo):
    pull = repo.open_pull({PATH: PLAN}, draft=True)
    pull.comment("/harden help")
    pull.comment("/harden reviw")
    await app.settle()
    usage, hint = replies(pull)
    assert "| `/harden help` |" in usage
    assert "Did you mean `/harden review" in hint
    assert model.calls == []


async def test_a_strangers_label_or_later_edit_costs_nothing(app, model, repo):
    repo.open_issue(PLAN, author="stranger", labels=["harden"])
    await app.settle()
    assert model.calls == []
    issue = repo.open_issue(PLAN, author="stranger")
    issue.label("harden")
    await app.settle()
    calls = len(model.calls)
    issue.edit(PLAN + "- More.\n", by="stranger")
    issue.label("bug")
    await app.settle()
    assert (len(model.calls), "changed since it was labelled" in sticky(issue)) == (calls, True)


async def test_a_remark_below_the_command_is_not_a_plan(app, repo, script):
    script.finds("security", OWNERSHIP)
    issue = repo.open_issue(PLAN)
    issue.comment("/harden review\n\nThanks!")
    await app.settle()
    assert OWNERSHIP["title"] in sticky(issue)


@pytest.mark.parametrize("argument", ["{}", "https://user:{}@git.example/plan.md"])
async def test_a_reply_does_not_repeat_a_secret(app, repo, argument):
    token = "ghp_" + "q7Zr2Lx9" * 5
    issue = repo.open_issue(PLAN)
    issue.comment("/harden " + argument.format(token))
    await app.settle()
    assert token[:12] not in replies(issue)[0]
