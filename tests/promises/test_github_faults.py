"""Whatever GitHub does, a thread ends as after a clean run, or says that it was not reviewed and can be repaired."""

import re
import time

import pytest

from tests.harness.app import assert_reviews_plans, check, ours, replies, sticky, thread_of
from tests.harness.plans import CHANGED, DOUBLE_REFUND, MENDED, OWNERSHIP, PATH, PLAN, RESTYLE, usual_findings

GATE = {".github/planharden.yml": "fail_on: needs-work\n"}
ONE_FIXED = PLAN.replace(OWNERSHIP["edit"]["old"], OWNERSHIP["edit"]["new"])
REVIEWED = "Needs work: 2 blocking, 1 to consider"
# What differs between two runs of one story: markers, addresses, commits, and which calls found the prompt cached.
INCIDENTAL = re.compile(
    r"<!-- planharden:.*? -->|\(http[^)]*\)|`[0-9a-f]{7}`|[Ii]ssue \d+|review-data-\w+|(?<=<summary>Critics).*"
)


@pytest.fixture(autouse=True)
def no_waits_between_attempts(monkeypatch):
    monkeypatch.setattr("planharden.github.api._WAITS", (0, 0, 0))


def seen(thread):
    def text(body):
        return INCIDENTAL.sub("", body or "")

    shown = {"comments": [(c.author, text(c.body), sorted(c.reactions)) for c in thread.comments]}
    if thread.is_pull:
        shown["inline"] = [(c.line, text(c.body), c.resolved, sorted(c.reactions)) for c in thread.review_comments]
        shown["reviews"] = [text(review.body) for review in thread.reviews]
        shown["checks"] = [(run.status, run.conclusion, run.title, text(run.summary)) for run in thread.check_runs]
        shown["plan"] = len(thread.commits), thread.read(PATH)
    return shown


async def reviewed(app, repo):
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    return pull


async def first_review(app, repo, start):
    start()
    return await reviewed(app, repo)


async def fixing_push(app, repo, start):
    pull = await reviewed(app, repo)
    start()
    pull.push({PATH: ONE_FIXED})
    return pull


async def commands(app, repo, start):
    pull = await reviewed(app, repo)
    start()
    pull.reply(thread_of(pull, RESTYLE["title"]), "/harden dismiss The grid ships with this release.\n/harden next")
    pull.comment("/harden accept F1")
    return pull


async def issue_review(app, repo, start):
    start()
    issue = repo.open_issue(PLAN, labels=["harden"])
    await app.settle()
    issue.comment("/harden skip F3\n/harden next")
    return issue


async def applying(app, repo, start):
    pull = await reviewed(app, repo)
    start()
    pull.comment("/harden accept F2\n/harden apply F1 F2")
    return pull


@pytest.mark.parametrize("story", [first_review, fixing_push, commands, issue_review, applying])
async def test_an_error_before_or_after_any_write_ends_as_a_clean_run(app, github, model, repo, script, story):
    github.permissions["contents"] = "write"
    repo.commit({".github/planharden.yml": "rulings: false\n"})
    usual_findings(script)
    starts = []

    async def run(*fault):
        def start():
            starts.append(len(github.writes))
            if fault:
                github.fail_write(starts[-1] + fault[0], after=fault[1])

        thread = await story(app, repo, start)
        await app.settle()
        return seen(thread), github.writes[starts[-1] :]

    # Later threads find the replies stored, and an issue's prompt holds its number.
    clean, writes = await run()
    paid = len(model.calls)
    assert len(writes) >= 4
    for number, write in enumerate(writes):
        for after in (False, True):
            model.calls.clear()
            shown, faulty = await run(number, after)
            assert faulty[number].status == 502
            assert shown == clean, f"{write.method} {write.path}, {after=}"
            assert len(model.calls) <= paid * (story is issue_review)


@pytest.mark.parametrize("request_", [("GET", "/files$"), ("POST", "/reviews$")])
@pytest.mark.parametrize("limit", ["primary", "secondary"])
async def test_a_rate_limit_is_waited_out(app, github, repo, script, limit, request_):
    usual_findings(script)
    used_up = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time())}
    github.fail(*request_, status=403, headers=used_up if limit == "primary" else {"retry-after": 0})
    pull = await reviewed(app, repo)
    assert (len(pull.comments), len(pull.review_comments), check(pull).title) == (1, 3, REVIEWED)


@pytest.mark.parametrize("cached", [False, True], ids=["from the start", "under a token in use"])
async def test_without_the_checks_permission_the_comments_still_come(app, github, repo, script, cached):
    usual_findings(script)
    if cached:
        await reviewed(app, repo)
    del github.permissions["checks"]
    pull = await reviewed(app, repo)
    assert (len(pull.comments), len(pull.review_comments), pull.check_runs) == (1, 3, [])

    github.permissions["checks"] = "write"
    pull.comment("/harden review")
    await app.settle()
    assert check(pull).title == REVIEWED


async def test_a_check_that_could_not_be_completed_is_once_the_permission_is_back(app, github, repo):
    github.on("PATCH", "/check-runs/", lambda: github.permissions.pop("checks"))
    pull = await reviewed(app, repo)
    pull.push({PATH: CHANGED})
    await app.settle()
    assert pull.head[:7] in sticky(pull)
    github.permissions["checks"] = "write"
    pull.comment("/harden review")
    await app.settle()
    assert [run.conclusion for run in pull.check_runs] == ["neutral", "success"]


@pytest.mark.parametrize(
    ("name", "left", "said"), [("pull_requests", "read", "may not comment"), ("contents", None, "permission to read")]
)
async def test_a_missing_permission_costs_nothing_and_is_named(app, github, model, repo, name, left, said):
    repo.commit(GATE)
    granted = dict(github.permissions)
    github.permissions = {key: level for key, level in (granted | {name: left}).items() if level}
    pull = await reviewed(app, repo)
    assert (check(pull).conclusion, said in check(pull).summary, model.calls) == ("failure", True, [])

    github.permissions = granted
    pull.rerun_check()
    await app.settle()
    assert (check(pull).conclusion, "review: ready" in sticky(pull)) == ("success", True)


async def test_an_issue_that_may_not_be_commented_on_costs_nothing(app, github, model, repo):
    github.permissions["issues"] = "read"
    repo.open_issue(PLAN, labels=["harden"])
    await app.settle()
    assert (model.calls, github.writes) == ([], [])
    await assert_reviews_plans(app, repo)


async def test_losing_sight_of_a_pull_request_in_mid_review_leaves_no_check_pending(app, github, repo):
    repo.commit(GATE)
    github.on("POST", "/comments$", lambda: github.permissions.pop("pull_requests"))
    pull = await reviewed(app, repo)
    assert (check(pull).conclusion, check(pull).title) == ("failure", "Incomplete: not reviewed")


async def test_a_failing_read_of_the_configuration_leaves_no_check_pending(app, github, repo):
    github.fail("POST", "/comments$")
    github.on("POST", "/comments$", lambda: github.fail("GET", "/planharden.yml$", status=422, times=None))
    pull = await reviewed(app, repo)
    assert (check(pull).conclusion, check(pull).title) == ("failure", "Incomplete: not reviewed")


async def test_findings_that_could_not_be_posted_take_a_green_check_back(app, github, repo, script):
    repo.commit(GATE)
    pull = await reviewed(app, repo)
    script.finds("security", OWNERSHIP)
    github.fail("PATCH", "/issues/comments/", status=422)
    pull.comment("/harden review fresh")
    await app.settle()
    assert (check(pull).conclusion, "could not finish" in replies(pull)[0]) == ("failure", True)


async def test_a_failure_that_changes_no_verdict_leaves_the_check_alone(app, github, repo):
    repo.commit(GATE)
    pull = await reviewed(app, repo)
    github.fail("GET", "/files$", status=400)
    pull.comment("/harden next")
    await app.settle()
    assert (check(pull).conclusion, "could not finish" in replies(pull)[0]) == ("success", True)


async def test_a_skipped_check_does_not_outlast_its_label_when_the_review_fails(app, github, repo):
    repo.commit(GATE)
    pull = repo.open_pull({PATH: PLAN}, labels=["no-harden"])
    await app.settle()
    github.fail("GET", "/files$", status=400)
    pull.unlabel("no-harden")
    await app.settle()
    assert check(pull).conclusion == "failure"


async def test_a_locked_pull_request_costs_nothing_until_it_is_unlocked(app, github, model, repo):
    repo.commit(GATE)
    pull = repo.open_pull({PATH: PLAN})
    pull.is_locked = True
    await app.settle()
    assert (check(pull).conclusion, "is locked" in check(pull).summary, model.calls) == ("failure", True, [])
    assert all(write.status < 400 for write in github.writes)

    pull.is_locked = False
    pull.rerun_check()
    await app.settle()
    assert (check(pull).conclusion, len(pull.comments)) == ("success", 1)


async def test_a_lock_keeps_the_verdict_on_reviewed_text_and_gives_none_on_new_text(app, model, repo):
    pull = await reviewed(app, repo)
    pull.is_locked = True
    model.calls.clear()
    pull.comment("/harden next")
    await app.settle()
    assert check(pull).conclusion == "success"
    pull.push({PATH: CHANGED})
    await app.settle()
    assert (check(pull).conclusion, "review: incomplete" in sticky(pull), model.calls) == ("neutral", True, [])


async def test_a_lock_in_mid_review_ends_it_and_what_was_paid_for_is_kept(app, github, model, repo, script):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    github.on("POST", "/comments$", lambda: setattr(pull, "is_locked", True))
    await app.settle()
    assert check(pull).title == "Incomplete: not reviewed"
    pull.is_locked = False
    model.calls.clear()
    pull.rerun_check()
    await app.settle()
    assert (check(pull).title, len(pull.review_comments), model.calls) == (REVIEWED, 3, [])


ENDINGS = {
    "locked": lambda issue: setattr(issue, "is_locked", True),
    "archived": lambda issue: setattr(issue.repo, "archived", True),
    "deleted": lambda issue: issue.delete(),
    "closed": lambda issue: issue.close(),
    "transferred": lambda issue: issue.transfer(issue.github.create_repo("acme/other", private=False)),
    "transferred out of sight": lambda issue: issue.transfer(issue.github.create_repo("acme/other")),
}


@pytest.mark.parametrize("ending", ENDINGS)
async def test_an_issue_that_ended_before_its_job_costs_nothing(app, github, model, repo, ending):
    ENDINGS[ending](repo.open_issue(PLAN, labels=["harden"]))
    await app.settle()
    assert (model.calls, github.writes) == ([], [])
    repo.archived = False
    await assert_reviews_plans(app, repo)


@pytest.mark.parametrize("ending", ENDINGS)
async def test_an_issue_that_ends_in_mid_review_is_not_written_to_again(app, github, repo, ending):
    issue = repo.open_issue(PLAN, labels=["harden"])
    github.on("POST", "/comments$", lambda: ENDINGS[ending](issue))
    await app.settle()
    assert len(github.writes) == 1


@pytest.mark.parametrize(("write", "status"), [("", 307), ("/comments$", 307), ("/comments$", 301), ("/reviews$", 301)])
async def test_a_renamed_repository_gets_one_review(app, github, repo, script, write, status):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    github.on("POST", write, lambda: repo.rename("store", status))
    await app.settle()
    assert (len(pull.comments), len(pull.review_comments), check(pull).title) == (1, 3, REVIEWED)


async def test_a_summary_that_is_deleted_in_mid_review_comes_back_once(app, github, repo):
    pull = await reviewed(app, repo)
    github.on("PATCH", "/issues/comments/", pull.comments[0].delete)
    pull.push({PATH: CHANGED})
    await app.settle()
    assert pull.head[:7] in sticky(pull)


async def test_a_command_under_a_deleted_comment_is_answered_in_the_conversation(app, repo, script):
    usual_findings(script)
    pull = await reviewed(app, repo)
    pull.reply(pull.review_comments[0], "/harden help")
    pull.review_comments[0].delete()
    await app.deliver(*await app.settle())
    assert ["/harden dismiss" in text for text in replies(pull)] == [True]


@pytest.mark.parametrize("refused", [("POST", "/graphql$"), ("PATCH", "/pulls/comments/")])
async def test_a_thread_that_cannot_be_tidied_does_not_hold_the_review_up(app, github, repo, script, refused):
    github.permissions["contents"] = "write"
    script.finds("security", OWNERSHIP, DOUBLE_REFUND)
    pull = await reviewed(app, repo)
    github.fail(*refused, status=403, times=None)
    pull.push({PATH: MENDED})
    await app.settle()
    assert (check(pull).conclusion, "2 fixed" in sticky(pull)) == ("success", True)


async def test_deliveries_twice_and_in_reverse_end_as_they_do_in_order(app, github, repo, script):
    usual_findings(script)
    shown = []
    for shuffled in (False, True):
        pull = await reviewed(app, repo)
        pull.push({PATH: CHANGED})
        pull.comment("/harden dismiss F3 The grid ships with this release.")
        pull.push({PATH: ONE_FIXED})
        pull.comment("/harden next")
        deliveries = github.take_deliveries()
        await app.deliver(*(deliveries[::-1] * 2 if shuffled else deliveries))
        await app.settle()
        shown.append(seen(pull))
    assert shown[0] == shown[1]
    assert ("1 fixed" in sticky(pull), "1 dismissed" in sticky(pull), len(replies(pull))) == (True, True, 1)


@pytest.mark.parametrize("write", ["/check-runs$", "/comments$", "/reviews$"])
async def test_a_push_at_any_point_of_a_review_ends_on_the_new_head(app, github, repo, script, write):
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({PATH: PLAN})
    github.on("POST", write, lambda: pull.push({PATH: ONE_FIXED}, force=True))
    await app.settle()
    assert (pull.head[:7] in sticky(pull), check(pull).conclusion) == (True, "success")
    assert [run.conclusion for run in pull.check_runs] == ["neutral", "success"]


async def test_a_head_is_not_passed_on_the_files_of_a_later_one(app, github, repo):
    repo.commit(GATE)
    pull = repo.open_pull({PATH: PLAN, "notes.txt": "Notes.\n"})
    github.on("GET", "/files$", lambda: pull.push({PATH: None}))
    await app.settle()
    assert [run.head_sha for run in pull.check_runs if run.conclusion == "success"] == [pull.head]


async def test_an_old_head_that_github_has_forgotten_does_not_hold_later_reviews_up(app, github, repo):
    pull = repo.open_pull({PATH: PLAN})

    def rewrite_history():
        github.fail("GET", f"/commits/{pull.head}/", status=422, times=None)
        pull.push({PATH: CHANGED}, force=True)

    github.on("POST", "/check-runs$", rewrite_history)
    await app.settle()
    assert check(pull).conclusion == "success"


async def test_two_pull_requests_on_one_head_share_its_check(app, repo):
    first, second = await reviewed(app, repo), repo.open_pull({PATH: PLAN})
    second.heads.append(first.head)
    await app.settle()
    first.comment("/harden review")
    await app.settle()
    assert [run.title[:4] for run in first.check_runs] == ["#1: "]


@pytest.mark.parametrize("story", [first_review, fixing_push, commands, issue_review, applying])
async def test_after_an_emptied_database_every_delivery_again_changes_nothing(app, github, model, repo, script, story):
    github.permissions["contents"] = "write"
    usual_findings(script)
    thread = await story(app, repo, lambda: None)
    await app.settle()
    assert (len(ours(thread, "summary")), bool(model.calls)) == (1, True)
    before = seen(thread)
    app.lose_database()
    model.calls.clear()
    await app.deliver(*github.sent)
    assert (seen(thread), model.calls) == (before, [])


async def test_a_dismissal_outlives_the_database_and_the_summary_together(app, repo, script):
    usual_findings(script)
    pull = await reviewed(app, repo)
    command = pull.comment("/harden dismiss F1 The gateway checks the owner.")
    await app.settle()
    command.delete()
    ours(pull, "summary")[0].delete()
    app.lose_database()
    pull.push({PATH: CHANGED})
    await app.settle()
    assert (len(pull.review_comments), "1 blocking, 1 to consider, 1 dismissed" in sticky(pull)) == (3, True)


async def test_a_summary_that_landed_twice_is_one_again_at_the_next_look(app, github, repo):
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    [first] = pull.comments
    pull.comment(first.body, author=github.bot_login)
    copied = pull.comment(first.body)
    pull.rerun_check()
    await app.settle()
    assert pull.comments == [first, copied]
