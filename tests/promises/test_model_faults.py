"""A model that fails gives a clear `incomplete`, in our own words, and the repair calls only what is missing."""

import pytest

from tests.fakes.model import Cut, HttpError, Refusal, Stall, StreamError, Truncated
from tests.harness.app import check, sticky
from tests.harness.plans import CHANGED, OWNERSHIP, PATH, PLAN
from tests.harness.script import calls_to, critics_of, role_of

PRIVATE = "org-1234 has an unpaid invoice"
GATE = {".github/planharden.yml": "fail_on: needs-work\n"}
FAULTS = {
    "429": (HttpError(429, message=PRIVATE, retry_after=0), "rate limit"),
    "529": (HttpError(529, message=PRIVATE), "unavailable"),
    "error in mid-stream": (StreamError(), "unavailable"),
    "end in mid-stream": (Cut(), "unavailable"),
    "silence": (Stall(), "did not answer in time"),
    "refusal": (Refusal(), "declined"),
    "truncation": (Truncated(), "cut off"),
    "bad key": (HttpError(401, message=PRIVATE), "key was not accepted"),
    "forbidden": (HttpError(403, message=PRIVATE), "rejected the request"),
    "tier's limit": (HttpError(429, message=PRIVATE, error_code="enforced_spend_limit_reached"), "spend limit"),
    "own limit": (HttpError(400, message=f"You have reached your specified limits. {PRIVATE}"), "spend limit"),
    "billing": (HttpError(402, message=PRIVATE), "spend limit"),
}


def asked(model):
    return sorted(critic for call in model.calls for critic in critics_of(call))


def was_sent_to_github(github, text):
    return any(text.encode() in write.body for write in github.writes)


@pytest.mark.parametrize("fault", FAULTS)
async def test_re_run_calls_only_the_critics_that_failed(app, github, model, repo, script, fault):
    reply, said = FAULTS[fault]
    app.expect(reply, model)
    repo.commit(GATE)
    script.answers("simplicity", *[reply] * 10)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    run, text = check(pull), sticky(pull)
    assert (run.conclusion, run.title.startswith("Incomplete"), said in text) == ("failure", True, True)
    assert not was_sent_to_github(github, PRIVATE)
    # A bad key or a spend limit also ends the calls that had not started.
    failed = sorted(line.split("**")[1] for line in text.split("\n") if line.startswith("> - **"))

    script.answers("simplicity")
    model.calls.clear()
    pull.rerun_check()
    await app.settle()
    assert (asked(model), check(pull).conclusion, len(pull.comments)) == (failed, "success", 1)


@pytest.mark.parametrize("repair", [lambda pull: pull.comment("/harden"), lambda pull: pull.rerun_check()])
async def test_a_review_under_a_bad_key_is_repaired_once_the_key_is_good(app, model, repo, script, repair):
    script.finds("security", OWNERSHIP)
    key, model.api_key = model.api_key, "another-dummy-key"
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert (check(pull).conclusion, "key was not accepted" in sticky(pull)) == ("neutral", True)

    model.api_key = key
    repair(pull)
    await app.settle()
    assert ("needs work" in sticky(pull), "not accepted" in sticky(pull), len(pull.review_comments)) == (True, False, 1)


@pytest.mark.parametrize("role", ["judge", "editor"])
async def test_a_failed_judge_or_editor_loses_no_finding(app, github, model, repo, script, role):
    script.finds("security", OWNERSHIP)
    setattr(script, role, HttpError(529, message=PRIVATE))
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert role in map(role_of, model.calls)
    assert (f"The {role} failed" in sticky(pull), check(pull).title.startswith("Needs work")) == (True, True)
    assert not was_sent_to_github(github, PRIVATE)


async def test_a_failure_on_a_later_push_does_not_keep_the_earlier_pass(app, model, repo, script):
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    model.respond = lambda call: Refusal()
    pull.push({PATH: CHANGED})
    await app.settle()
    assert (check(pull).conclusion, "review: incomplete" in sticky(pull)) == ("neutral", True)

    model.respond = script
    pull.rerun_check()
    await app.settle()
    assert check(pull).conclusion == "success"


@pytest.mark.parametrize("held", [{"fork": True, "author": "stranger"}, {"draft": True}], ids=["fork", "draft"])
async def test_re_run_finishes_a_review_that_was_asked_for(app, model, repo, script, held):
    script.answers("simplicity", Refusal())
    pull = repo.open_pull({PATH: PLAN}, **held)
    pull.comment("/harden review")
    await app.deliver(app.github.take_deliveries()[-1])
    failed = sorted(critics_of(calls_to(model, "simplicity")[0]))
    model.calls.clear()
    pull.rerun_check()
    await app.settle()
    assert (asked(model), check(pull).conclusion) == (failed, "success")


async def test_re_run_gives_a_forks_later_text_to_no_critic(app, model, repo, script):
    script.answers("simplicity", Refusal())
    pull = repo.open_pull({PATH: PLAN}, fork=True, author="stranger")
    pull.comment("/harden review")
    await app.settle()
    model.calls.clear()
    pull.rerun_check()
    pull.push({PATH: CHANGED})
    await app.settle()
    assert (model.calls, check(pull).conclusion) == ([], "neutral")
