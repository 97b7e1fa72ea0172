"""The default branch loses a file that a plan relies on."""

import pytest

from tests.fakes.model import Refusal
from tests.harness.app import check, sticky
from tests.harness.neighbours import FILES, ORDERS, RECEIPTS

PATH = "docs/plans/receipts.md"
RENAME = {"app/orders.py": None, "app/sales/order_book.py": ORDERS + "# Moved.\n", "app/other.py": "OTHER = 1\n"}


@pytest.fixture
async def pull(app, repo):
    repo.commit(FILES)
    opened = repo.open_pull({PATH: RECEIPTS})
    await app.settle()
    assert check(opened).conclusion == "success"
    return opened


async def writes_after(app, github, model, act):
    writes, calls = len(github.writes), len(model.calls)
    act()
    await app.settle()
    assert len(model.calls) == calls
    return [(write.method, write.path.split("/")[-2]) for write in github.writes[writes:]]


async def test_an_open_plan_is_told_of_a_rename_in_its_summary_and_of_the_files_return(app, github, model, repo, pull):
    writes = await writes_after(app, github, model, lambda: repo.commit(RENAME))
    assert (writes, check(pull).conclusion) == ([("PATCH", "comments"), ("PATCH", "check-runs")], "neutral")
    assert "`app/orders.py` is no longer on main" in sticky(pull)
    assert "renamed it to `app/sales/order_book.py`. Steps affected: U1 (" in sticky(pull)
    assert await writes_after(app, github, model, lambda: repo.commit({"app/more.py": "MORE = 1\n"})) == []
    await writes_after(app, github, model, pull.rerun_check)
    await writes_after(app, github, model, lambda: repo.commit({"app/orders.py": ORDERS}))
    assert (check(pull).title, pull.review_comments) == ("Ready: 1 fixed", [])


async def test_a_merged_plan_is_told_too_and_its_check_stays(app, github, model, repo, pull):
    await writes_after(app, github, model, pull.merge)
    assert await writes_after(app, github, model, lambda: repo.commit({"app/mail.py": None})) == [("PATCH", "comments")]
    assert ("has removed it. Steps affected: U2 (" in sticky(pull), check(pull).conclusion) == (True, "success")


@pytest.mark.parametrize(
    "finish",
    [
        {PATH: None, "docs/plans/completed/receipts.md": RECEIPTS},
        {"app/receipts.py": "RECEIPTS = []\n"},
        {PATH: RECEIPTS.replace("app/mail.py", "app/post.py"), "app/post.py": "POST = 1\n"},
        {".github/planharden.yml": "checks: {stale: false}\n"},
    ],
    ids=["filed away", "built", "corrected", "switched off"],
)
async def test_a_plan_that_needs_no_telling_gets_none(app, github, model, repo, pull, finish):
    await writes_after(app, github, model, pull.merge)
    assert await writes_after(app, github, model, lambda: repo.commit(finish | {"app/mail.py": None})) == []


async def test_nothing_is_said_of_a_closed_plan_a_file_that_it_deletes_or_another_branch(
    app, github, model, repo, pull
):
    repo.open_pull({"docs/plans/quiet.md": RECEIPTS.replace("Modify: `app/mail.py`", "Delete: `app/mail.py`")})
    pull.close()
    await app.settle()
    assert await writes_after(app, github, model, lambda: repo.commit(RENAME, branch="trial")) == []
    assert await writes_after(app, github, model, lambda: repo.commit({"app/mail.py": None})) == []


async def test_a_push_that_only_edits_files_starts_no_job(app, github, repo, pull):
    repo.commit({"app/mail.py": "SEND = 1\n"})
    assert await app.deliver(*github.take_deliveries()) == [200]


async def test_a_recheck_calls_no_critic_that_failed_and_answers_no_command(app, github, model, repo, script):
    repo.commit(FILES)
    script.answers("security", Refusal())
    pull = repo.open_pull({PATH: RECEIPTS})
    await app.settle()
    command = pull.comment("/harden")
    github.take_deliveries()
    await writes_after(app, github, model, lambda: repo.commit(RENAME))
    assert ("no longer on main" in sticky(pull), "incomplete" in sticky(pull), command.reactions) == (True, True, [])


async def test_filing_a_merged_plan_away_clears_what_it_was_told(app, github, model, repo, pull):
    await writes_after(app, github, model, pull.merge)
    await writes_after(app, github, model, lambda: repo.commit({"app/mail.py": None}))
    filing = {PATH: None, "docs/plans/completed/receipts.md": RECEIPTS}
    assert await writes_after(app, github, model, lambda: repo.commit(filing)) == [("PATCH", "comments")]
    assert "Steps affected" not in sticky(pull)


@pytest.mark.parametrize(
    ("dismissed", "tally"),
    [(False, "1 to consider"), (True, "1 dismissed")],
    ids=["open", "dismissed"],
)
async def test_it_stays_one_finding_when_the_pull_request_catches_up(app, repo, pull, dismissed, tally):
    repo.commit(RENAME)
    await app.settle()
    if dismissed:
        pull.comment("/harden dismiss F1 Whoever builds it will find the file.")
        await app.settle()
    for files in (RENAME, {"app/more.py": "MORE = 1\n"}):
        pull.push(files)
        await app.settle()
        assert check(pull).title.partition(": ")[2] == tally
    assert (len(pull.review_comments), "F2" in sticky(pull)) == (0 if dismissed else 1, False)
