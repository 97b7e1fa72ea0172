"""The check on a merge queue's commit, in the App and under Actions."""

import pytest

from planharden.config.repository import CONFIG_PATH
from tests.harness.actions import Runner
from tests.harness.app import check, sticky
from tests.harness.plans import CHANGED, EXTRA, PATH, PLAN, SHIPPED
from tests.harness.script import finding


@pytest.fixture
def repo(repo):
    repo.commit({CONFIG_PATH: "fail_on: needs-work\n"})
    return repo


def shown(repo, group):
    [run] = [run for run in repo.check_runs if run.head_sha == group.head]
    return run.conclusion, run.title.partition(": ")[0]


@pytest.mark.parametrize("forget", [False, True])
async def test_a_group_has_the_worst_verdict_of_its_pull_requests_with_no_call(
    app, github, repo, script, model, forget
):
    script.finds("edge-cases", SHIPPED)
    before, planned, behind = (repo.open_pull(files) for files in ({"a.py": "1"}, {PATH: PLAN}, {"b.py": "2"}))
    await app.settle()
    if forget:
        app.lose_database()
    spent = len(model.calls), len(github.git_requests)
    groups = [pull.enqueue() for pull in (before, planned, behind)]
    await app.settle()
    assert [shown(repo, g) for g in groups] == [("success", "No plan to review"), ("failure", "#2"), ("failure", "#2")]

    repo.queue.clear()
    planned.comment("/harden dismiss F1 The warehouse rejects these itself.")
    group = planned.enqueue()
    await app.deliver(*reversed(github.take_deliveries()))
    assert (shown(repo, group), (len(model.calls), len(github.git_requests))) == (("success", "Ready"), spent)


async def test_a_plan_that_the_merge_changes_is_reviewed_for_that_change(app, repo, script):
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    before = sticky(pull), await app.database.load(str(repo.id), pull.number)
    script.finds("edge-cases", finding("The mail goes out before the refund", EXTRA))
    group = pull.enqueue({PATH: CHANGED})
    await app.settle()
    assert shown(repo, group) == ("failure", "Needs work")
    assert (sticky(pull), await app.database.load(str(repo.id), pull.number)) == before


@pytest.mark.parametrize("merged", [False, True])
async def test_what_was_dismissed_in_another_pull_request_stays_so_in_the_group(app, repo, script, merged):
    repo.commit({PATH: PLAN})
    behind = repo.open_pull({PATH: PLAN + "- Gift cards.\n"})
    await app.settle()
    script.finds("edge-cases", finding("The mail goes out before the refund", EXTRA))
    ahead = repo.open_pull({PATH: CHANGED})
    await app.settle()
    ahead.comment("/harden dismiss F1 Support wants it to go at once.")
    await app.settle()
    ahead.merge() if merged else ahead.enqueue()
    await app.settle()
    group = behind.enqueue({PATH: CHANGED + "- Gift cards.\n"})
    await app.settle()
    assert shown(repo, group)[0] == "success"


async def test_without_sight_of_the_queue_the_branch_names_the_pull_request(app, github, repo):
    del github.permissions["merge_queues"]
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    group = pull.enqueue()
    await app.settle()
    assert (check(pull).conclusion, shown(repo, group)) == ("success", ("success", "Ready"))


async def test_a_group_that_cannot_be_checked_fails_at_once(app, github, repo):
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    github.fail("GET", r"/pulls/\d+/files", times=None)
    group = pull.enqueue()
    await app.settle()
    assert shown(repo, group) == ("failure", "Incomplete")


def test_under_actions_a_group_and_a_new_configuration_reach_the_check(cli, github, repo, script, model):
    runner = Runner(cli, github, repo)
    script.finds("edge-cases", SHIPPED)
    pull = repo.open_pull({PATH: PLAN})
    runner.last()
    calls, group = len(model.calls), pull.enqueue()
    assert (runner.last().status, shown(repo, group)) == (0, ("failure", "Needs work"))

    repo.commit({CONFIG_PATH: "fail_on: never\n"})
    assert (runner.last().status, check(pull).conclusion) == (0, "neutral")
    repo.commit({CONFIG_PATH: "fail_on: partial\n"})
    assert (runner.last().status, check(pull).conclusion) == (0, "failure")

    repo.queue.clear()
    pull.review("/harden dismiss F1 The warehouse rejects these itself.")
    runner.last()
    group = pull.enqueue()
    assert (runner.last().status, shown(repo, group), len(model.calls)) == (0, ("success", "Ready"), calls)


async def test_a_skip_whose_label_has_gone_does_not_pass_the_queue(app, github, repo, script):
    script.finds("edge-cases", SHIPPED)
    pull = repo.open_pull({PATH: PLAN}, labels=["no-harden"])
    await app.settle()
    pull.unlabel("no-harden")
    github.take_deliveries()
    group = pull.enqueue()
    await app.settle()
    assert shown(repo, group) == ("failure", "Needs work")
