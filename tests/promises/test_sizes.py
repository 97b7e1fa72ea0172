"""However large a pull request is, all that is posted fits its limit and says what was left out."""

import hashlib
import json

import pytest

from planharden.render.comments import fitted
from tests.harness.app import check, replies, sticky
from tests.harness.plans import CHANGED, OWNERSHIP, PATH, PLAN, usual_findings
from tests.harness.script import finding

LEFT_OUT = "for lack of space"


@pytest.fixture(autouse=True)
def all_that_is_posted_fits(github):
    yield
    for write in github.writes:
        sent = json.loads(write.body)
        texts = [sent.get("body", ""), *sent.get("output", {}).values(), *(c["body"] for c in sent.get("comments", []))]
        assert write.status < 400
        assert max(len(text.encode()) for text in texts) <= 60_000


def noise(seed, length):
    """Words that do not compress, as markers are deflated."""
    digits = hashlib.shake_128(str(seed).encode()).hexdigest(length)
    return " ".join(digits[n : n + 7] for n in range(0, length, 8))


def two_hundred_findings(script):
    steps = [noise(n, 200) for n in range(200)]
    script.finds("security", *(finding(noise(f"title {n}", 130), step) for n, step in enumerate(steps)))
    return "# Big\n\n## Steps\n\n" + "".join(f"{n}. {step}\n" for n, step in enumerate(steps, 1))


async def test_the_last_of_three_thousand_files_is_reviewed(app, repo, script):
    usual_findings(script)
    pull = repo.open_pull({f"app/{n}.py": "" for n in range(2999)} | {PATH: PLAN})
    await app.settle()
    assert (check(pull).title, "3,000 files" in sticky(pull)) == ("Needs work: 2 blocking, 1 to consider", False)


async def test_thousands_of_plans_are_counted_and_crowd_out_no_dismissal(app, repo, script):
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({PATH: PLAN})
    command = pull.comment("/harden review\n/harden dismiss F1 The gateway checks the owner.")
    await app.settle()
    command.delete()
    for comment in pull.review_comments:
        comment.delete()
    plans = [f"docs/plans/z{noise(n, 40).replace(' ', '-')}.md" for n in range(3005)]
    pull.push(dict.fromkeys(plans, "# Later\n"))
    await app.settle()
    assert ("2,961 plans" in sticky(pull), LEFT_OUT in sticky(pull), check(pull).conclusion) == (True, True, "neutral")

    app.lose_database()
    pull.push(dict.fromkeys(plans))
    await app.settle()
    assert (pull.review_comments, check(pull).conclusion) == ([], "success")


async def test_a_plan_with_no_patch_has_its_findings_in_the_summary(app, repo, script):
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({PATH: PLAN})
    pull.no_patch.add(PATH)
    await app.settle()
    assert (pull.reviews, OWNERSHIP["explanation"] in sticky(pull), "```diff" in sticky(pull)) == ([], True, True)


async def test_our_comments_and_a_command_are_found_among_three_hundred(app, github, repo, script):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    opened = github.take_deliveries()
    for n in range(300):
        pull.comment(f"Remark {n}.", author="reader")
    github.take_deliveries()
    await app.deliver(*opened)
    pull.comment("/harden dismiss F1 The gateway checks the owner.\n/harden next")
    await app.settle()
    app.lose_database()
    pull.push({PATH: CHANGED})
    await app.settle()
    assert (
        len(pull.comments),
        len(pull.review_comments),
        "1 blocking, 1 to consider, 1 dismissed" in sticky(pull),
    ) == (303, 3, True)


async def test_two_hundred_findings_keep_their_threads_when_the_database_is_lost(app, repo, script):
    pull = repo.open_pull({PATH: two_hundred_findings(script)})
    await app.settle()
    assert (LEFT_OUT in sticky(pull), LEFT_OUT in check(pull).summary) == (True, True)
    assert "findings_left_out" in check(pull).text
    app.lose_database()
    pull.rerun_check()
    await app.settle()
    lines = [comment.line for comment in pull.review_comments]
    assert (len(lines), "200 blocking" in sticky(pull)) == (len(set(lines)), True)


async def test_two_hundred_dismissals_outlive_the_database(app, repo, script):
    pull = repo.open_pull({PATH: two_hundred_findings(script)})
    await app.settle()
    commands = [
        pull.comment("\n".join(f"/harden dismiss F{n} {noise(f'no {n}', 250)}" for n in range(first, first + 10)))
        for first in range(1, 201, 10)
    ]
    await app.deliver(app.github.take_deliveries()[-1])
    app.github.take_deliveries()
    assert check(pull).conclusion == "success"
    for command in commands:
        command.delete()
    app.lose_database()
    pull.rerun_check()
    await app.settle()
    assert (check(pull).conclusion, len(pull.review_comments)) == ("success", 8)


async def test_a_reply_to_hundreds_of_mistakes_is_shortened(app, repo, script):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    pull.comment("/harden accept " + " ".join(f"F{n}" for n in range(1000, 2500)))
    await app.settle()
    assert [("no finding F1000" in text, LEFT_OUT in text) for text in replies(pull)] == [(True, True)]


def test_a_text_that_is_too_long_is_never_cut_inside_a_suggestion():
    suggestion = "````suggestion\n" + "```\nA line of the plan.\n" * 3000 + "````"
    body = fitted("<!-- marker -->", f"**F1 · A title**\n\n{suggestion}")
    assert (LEFT_OUT in body, body.strip().endswith("A title**")) == (True, True)
