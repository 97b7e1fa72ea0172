"""What GitHub leaves out of an event, or answers 422 to."""

import pytest

from planharden.server.events import jobs_for
from tests.fakes.model import Refusal
from tests.harness.app import check, sticky
from tests.harness.maps import MAP, open_map, open_ticket
from tests.harness.plans import PATH, PLAN, usual_findings

GATE = {".github/planharden.yml": "fail_on: needs-work\n"}
TOO_LARGE = "Server Error: Sorry, this diff is taking too long to generate."


@pytest.mark.parametrize("fork", [False, True])
async def test_rerunning_all_checks_shows_as_running_and_calls_what_failed(app, github, repo, script, fork):
    script.answers("security", Refusal())
    pull = repo.open_pull({PATH: PLAN}, fork=fork)
    pull.comment("/harden review")
    await app.deliver(github.take_deliveries()[-1])
    assert check(pull).title.startswith("Incomplete")
    meanwhile = []
    github.on("PATCH", "/issues/comments/", lambda: meanwhile.append(pull.check_runs[-1].status))
    pull.rerun_check(suite=True)
    assert bool(github.outbox[-1].payload["check_suite"]["pull_requests"]) != fork
    await app.settle()
    assert (meanwhile, check(pull).conclusion) == (["in_progress"], "success")


async def test_deleting_the_skip_label_brings_the_gate_back(app, repo, script):
    usual_findings(script)
    repo.commit(GATE)
    pull = repo.open_pull({PATH: PLAN})
    pull.label("no-harden")
    await app.settle()
    assert check(pull).conclusion == "neutral"
    pull.lose_label("no-harden")
    await app.settle()
    assert check(pull).conclusion == "failure"


@pytest.mark.parametrize("part", ["label", "sender"])
def test_a_labelling_that_lacks_a_part_vouches_for_nothing(github, repo, part):
    repo.open_issue(PLAN).label("harden")
    payload = github.take_deliveries()[-1].payload
    assert jobs_for("issues", "", payload)[0]["voucher"] == "maintainer"
    del payload[part]
    assert ["voucher" in job for job in jobs_for("issues", "", payload)] == [False]


async def test_a_resolved_thread_with_no_sender_is_looked_at(app, github, repo, script):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    pull.resolve(next(comment for comment in pull.review_comments if " v1 F3 " in comment.body))
    delivery = github.take_deliveries()[-1]
    del delivery.payload["sender"]
    github.webhooks.emit(delivery.event, delivery.payload)
    await app.settle()
    assert "1 dismissed" in check(pull).title


@pytest.mark.parametrize("builds_a_plan", [False, True])
async def test_files_that_github_cannot_list_hold_the_gate_until_it_is_lifted(app, github, repo, model, builds_a_plan):
    repo.commit(GATE | {PATH: PLAN})
    github.fail("GET", "/files$", 422, times=None, message=TOO_LARGE)
    pull = repo.open_pull({"vendor/all.js": "x\n"}, body=f"Plan: {PATH}" if builds_a_plan else "")
    await app.settle()
    assert (check(pull).conclusion, model.calls) == ("failure", [])
    assert "could not list the files" in sticky(pull)
    pull.label("no-harden")
    await app.settle()
    assert (check(pull).conclusion, check(pull).title) == ("neutral", "Review skipped")


async def test_findings_outlast_a_list_of_files_that_fails_once(app, github, repo, script, model):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    before = check(pull).title, len(model.calls), [comment.body for comment in pull.review_comments]
    github.fail("GET", "/files$", 422, message=TOO_LARGE)
    pull.push({"vendor/all.js": "x\n"})
    await app.settle()
    assert "could not list the files" in sticky(pull)
    pull.rerun_check()
    await app.settle()
    assert (check(pull).title, len(model.calls), [comment.body for comment in pull.review_comments]) == before
    assert "could not list the files" not in sticky(pull)


async def test_a_review_that_was_submitted_too_quickly_is_posted_later(app, github, repo, script):
    usual_findings(script)
    github.fail("POST", "/reviews$", 422, message="Validation Failed: was submitted too quickly")
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert (len(pull.reviews), len(pull.review_comments), check(pull).title[:10]) == (1, 3, "Needs work")


@pytest.mark.parametrize("link", ["sub-issue", "task"])
@pytest.mark.parametrize("private", [False, True])
async def test_a_map_says_that_it_has_tickets_out_of_sight(app, github, repo, link, private):
    far = open_ticket(github.create_repo("acme/site", files={"README.md": "# Site\n"}, private=private))
    github.take_deliveries()
    map_ = open_map(repo, MAP + ("\n## Tickets\n\n- [ ] acme/site#1\n" if link == "task" else ""))
    if link == "sub-issue":
        await app.settle()
        map_.add_sub_issue(far)
    await app.settle()
    assert ("this review cannot read" in sticky(map_)) == private
