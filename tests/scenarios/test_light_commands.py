"""A command that needs no review fetches nothing and runs no check, and is carried out on any thread."""

import pytest

from planharden.git.cache import Cache
from planharden.review import run_checks
from tests.harness.app import check, replies, sticky
from tests.harness.plans import CHANGED, EXTRA, PATH, PLAN, usual_findings
from tests.harness.script import calls_of

REASON = "the gateway in front of this service checks ownership for every route"


@pytest.fixture
def heavy(monkeypatch):
    """Lists each fetch and each run of the checks."""
    done = []

    def noting(name, real):
        return lambda *arguments: done.append(name) or real(*arguments)

    monkeypatch.setattr(Cache, "open", noting("fetch", Cache.open))
    monkeypatch.setattr(run_checks, "run_checks", noting("checks", run_checks.run_checks))
    return done


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("/harden help", "Show this table"),
        ("/harden next", "U3 is not needed"),
        ("/harden reviw", "Did you mean"),
        ("/harden skip F3", "_put off_"),
        (f"/harden dismiss F1 {REASON}", "1 dismissed"),
        ("/harden apply all", "The edits for F1"),
    ],
)
async def test_a_command_that_needs_no_review_fetches_nothing(app, model, script, repo, heavy, command, said):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    paid = len(model.calls)
    assert heavy == ["fetch", "checks"]
    pull.comment(command)
    await app.settle()
    assert said in "".join([sticky(pull), *replies(pull)])
    assert (heavy, len(model.calls)) == (["fetch", "checks"], paid)


async def test_a_command_reviews_a_text_whose_event_was_lost(app, github, model, repo):
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    pull.push({PATH: CHANGED})
    github.take_deliveries()
    pull.comment("/harden help")
    await app.settle()
    assert EXTRA in calls_of(model, "critic")[-1].text and check(pull).conclusion == "success"


@pytest.mark.parametrize("lose_database", [False, True])
async def test_a_command_does_not_hide_a_broken_critic(app, repo, lose_database):
    repo.commit(
        {".github/planharden.yml": "fail_on: needs-work\n", ".github/planharden/critics/ours.md": "No front.\n"}
    )
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    if lose_database:
        app.lose_database()
    pull.comment("/harden help")
    await app.settle()
    assert (len(replies(pull)), check(pull).conclusion, "ours.md" in sticky(pull)) == (1, "failure", True)


@pytest.mark.parametrize("end", ["merge", "close"])
async def test_the_roster_is_given_after_a_pull_request_has_ended(app, repo, heavy, end):
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    getattr(pull, end)()
    await app.settle()
    heavy.clear()
    pull.comment("/harden roster")
    await app.settle()
    [roster] = replies(pull)
    assert ("U1" in roster, heavy) == (True, ["fetch"])
