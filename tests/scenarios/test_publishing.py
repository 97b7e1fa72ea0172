"""Where findings land, and what happens when GitHub refuses."""

import pytest

from tests.harness.app import check, ours, sticky
from tests.harness.plans import DOUBLE_REFUND, MENDED, OWNERSHIP, PATH, PLAN, usual_findings
from tests.harness.script import finding


async def test_suggestions_taken_together_give_the_intended_text(app, repo, script):
    script.finds("security", OWNERSHIP, DOUBLE_REFUND)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    pull.commit_suggestion(*pull.review_comments)
    assert pull.read(PATH) == MENDED


async def test_suggestions_never_overlap(app, repo, script):
    beside = finding("Shipped orders are cancelled", "mark it cancelled", new="check it")
    against = finding("Guests have no id", "by its id", new="by its token")
    script.finds("security", OWNERSHIP, beside, against | {"edit": {"old": "by its id, then", "new": "by token, then"}})
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    together, alone = pull.review_comments
    assert together.suggestion.endswith("the signed-in customer's id, then check it.\n")
    assert (beside["title"] in together.body, alone.suggestion, "```diff" in alone.body) == (True, None, True)


async def test_a_finding_outside_the_diff_stays_in_the_summary(app, repo, script):
    repo.commit({PATH: PLAN.replace("Move the page", "Port the page")})
    script.finds("security", OWNERSHIP, finding("Restyling is extra", "Move the page", "U3"))
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert [comment.line for comment in pull.review_comments] == [26]
    assert f"/blob/{pull.head}/{PATH}?plain=1#L14" in sticky(pull)
    assert "+Add `POST /orders/{id}/cancel`. Load the order by its id and the signed-in" in sticky(pull)


async def test_a_file_with_windows_line_ends_gets_a_diff_and_no_suggestion(app, repo, script):
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({PATH: PLAN.replace("\n", "\r\n")})
    await app.settle()
    [comment] = pull.review_comments
    assert (comment.line, comment.suggestion, "```diff" in comment.body) == (14, None, True)


async def test_after_a_422_every_finding_is_in_the_summary_and_the_review_is_not_resent(app, github, repo, script):
    usual_findings(script)
    github.fail("POST", r"/reviews$", status=422)
    pull = repo.open_pull({PATH: PLAN})
    await app.deliver(*await app.settle())
    assert pull.review_comments == []
    assert all(item["explanation"] in sticky(pull) for item in (OWNERSHIP, DOUBLE_REFUND))
    assert sticky(pull).count("```diff") == 2
    assert check(pull).conclusion == "neutral"


@pytest.mark.parametrize("after", [False, True], ids=["before it took effect", "after it took effect"])
@pytest.mark.parametrize(
    "write", [("POST", "/check-runs$"), ("POST", "/comments$"), ("POST", "/reviews$"), ("PATCH", "/check-runs/")]
)
async def test_a_failed_write_ends_in_the_same_comments(app, github, repo, script, write, after):
    usual_findings(script)
    github.fail(*write, status=502, after=after)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert (len(pull.comments), len(pull.reviews), len(pull.review_comments)) == (1, 1, 3)
    assert check(pull).title == "Needs work: 2 blocking, 1 to consider"


async def test_a_job_that_cannot_finish_leaves_no_check_pending(app, github, repo):
    repo.commit({".github/planharden.yml": "fail_on: needs-work\n"})
    await app.settle()
    github.fail("POST", "/comments$", status=403)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert (check(pull).conclusion, check(pull).title) == ("failure", "Incomplete: not reviewed")
    pull.rerun_check()
    await app.settle()
    assert check(pull).conclusion == "success"


async def test_an_expired_token_is_replaced(app, github, repo):
    github.on("POST", "/comments$", github.expire_tokens)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert "ready" in sticky(pull)


async def test_a_deleted_summary_comes_back_and_a_deleted_finding_does_not(app, repo, script):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    deliveries = await app.settle()
    ours(pull, "summary")[0].delete()
    pull.review_comments[0].delete()
    await app.deliver(*deliveries)
    assert OWNERSHIP["explanation"] in sticky(pull)
    assert len(pull.review_comments) == 2


async def test_a_persons_copy_of_our_marker_is_left_alone(app, repo):
    first = repo.open_pull({PATH: PLAN})
    await app.settle()
    second = repo.open_pull({PATH: PLAN + "- Exchanges.\n"})
    copy = second.comment(first.comments[0].body, author="stranger")
    await app.settle()
    assert (copy.body, len(second.comments)) == (first.comments[0].body, 2)


async def test_two_hundred_findings_fit_and_the_comment_says_what_is_left_out(app, repo, script):
    steps = "".join(f"{n}. Touch part number {n} of the shop.\n" for n in range(1, 201))
    long = {"explanation": "ü" * 1000, "suggestion": "é" * 500}
    script.finds("security", *(finding(f"Flaw {n}", f"part number {n} of", **long) for n in range(1, 201)))
    pull = repo.open_pull({PATH: f"# Big\n\n## Steps\n\n{steps}"})
    await app.settle()
    assert len(pull.comments[0].body.encode()) <= 60_000
    assert "200 blocking" in sticky(pull)
    assert "Left out for lack of space" in sticky(pull)
    assert len(pull.review_comments) == 8


async def test_a_secret_is_reported_but_reaches_neither_the_model_nor_a_comment(app, model, repo):
    secret = "Zq7" + "vK2pLw9xTe4"
    pull = repo.open_pull({PATH: PLAN.replace("Call the", f"With `API_KEY={secret}`, call the")})
    await app.settle()
    assert [comment.line for comment in pull.review_comments] == [18]
    shown = [sticky(pull), pull.review_comments[0].body, check(pull).summary, *(call.text for call in model.calls)]
    assert not any(secret in text for text in shown)


@pytest.mark.parametrize("write", ["/comments$", "/reviews$"])
async def test_a_review_that_was_asked_for_survives_a_failed_write(app, github, repo, script, write):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN}, draft=True)
    pull.comment("/harden review")
    github.fail("POST", write)
    await app.settle()
    assert (len(ours(pull, "summary")), len(pull.review_comments)) == (1, 3)


async def test_a_pull_request_closed_before_its_review_was_shown_does_not_pass(app, github, repo):
    repo.commit({".github/planharden.yml": "fail_on: needs-work\n"})
    pull = repo.open_pull({PATH: PLAN})
    github.fail("POST", "/comments$")
    github.on("POST", "/check-runs$", pull.close)
    await app.settle()
    assert check(pull).conclusion == "failure"


async def test_a_failure_before_anything_was_shown_is_reported(app, github, repo):
    repo.commit({".github/planharden.yml": "fail_on: needs-work\n"})
    github.fail("GET", "/files$", status=400, times=None)
    pull = repo.open_pull({PATH: PLAN})
    pull.comment("/harden")
    await app.settle()
    assert (check(pull).conclusion, "could not finish" in ours(pull, "reply")[0].body) == ("failure", True)


async def test_files_that_github_does_not_list_keep_a_gate_shut(app, repo):
    repo.commit({".github/planharden.yml": "fail_on: needs-work\n"})
    pull = repo.open_pull({f"app/{n}.py": "" for n in range(3001)} | {PATH: PLAN})
    await app.settle()
    assert (check(pull).conclusion, "only 3,000 files" in sticky(pull)) == ("failure", True)
