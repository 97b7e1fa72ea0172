"""One week in one repository, from two plans that collide to the code that one of them becomes."""

import pytest

from tests.fakes.model import Refusal
from tests.harness.actions import Runner
from tests.harness.app import check, ours, sticky
from tests.harness.neighbours import CENTS, FILES, RECEIPTS, plan, they_collide
from tests.harness.script import assessment, calls_of, finding, outcome, unplanned

PATH, ADR = "docs/plans/receipts.md", "docs/adr/0002-no-tracking.md"
RULE = "Mail to customers carries no tracking pixel."
RECORD = f"# 2. No tracking pixels in mail\n\n## Status\n\nAccepted\n\n## Decision\n\n{RULE}\n"
PIXEL = "Put a tracking pixel in each mail to customers."
CODE = {"app/receipts.py": "def receipt(order):\n    return order.total / 100\n\n\ndef coupon():\n    return 10\n"}
BUILT = assessment(
    unplanned("Coupons on receipts", "app/receipts.py", "def coupon():"),
    U1=outcome("done", "app/receipts.py", "def receipt(order):"),
    U2=outcome("missing", note="Nothing is sent.", plan_quote="Attach the receipt"),
)


async def test_the_week(app, github, model, repo, script):
    repo.commit(FILES | {ADR: RECORD})
    script.collision, script.verify = they_collide, BUILT

    # Monday: two plans collide.
    receipts, cents = repo.open_pull({PATH: RECEIPTS}), repo.open_pull({"docs/plans/cents.md": CENTS})
    await app.settle()
    assert ("Collides with pull request 2" in sticky(receipts), "with pull request 1" in sticky(cents)) == (True, True)

    # Tuesday: one gives way, and a third contradicts a record.
    cents.close()
    script.finds("decisions", finding("It tracks customers", PIXEL, evidence=[{"path": ADR, "quote": RULE}]))
    opens = repo.open_pull({"docs/plans/opens.md": plan("Count opens", ("Add it", ["Create: `app/pixel.py`"], PIXEL))})
    await app.settle()
    assert check(receipts).title == "Ready: 1 fixed"
    assert ("It tracks customers" in sticky(opens), RULE in opens.review_comments[0].body) == (True, True)
    assert "supersede the record" in opens.review_comments[0].body

    # Wednesday: the first is merged. Thursday: a rename makes it stale.
    receipts.merge()
    await app.settle()
    calls, posts = len(model.calls), sum(write.method == "POST" for write in github.writes)
    repo.commit({"app/mail.py": None, "app/post/mail.py": FILES["app/mail.py"]})
    await app.settle()
    assert "renamed it to `app/post/mail.py`" in sticky(receipts)
    assert (len(model.calls), sum(write.method == "POST" for write in github.writes)) == (calls, posts)

    # Friday: it is built, with a step missing and a feature that nobody planned.
    build = repo.open_pull(CODE, body=f"Plan: #{receipts.number}")
    await app.settle()
    rows = [line for line in sticky(build).split("\n") if line.startswith("| [U")]
    assert ["done" in rows[0], "missing" in rows[1], "Coupons on receipts" in sticky(build)] == [True] * 3
    assert (
        receipts.head[:7] in sticky(build),
        check(build).title.startswith("Needs work: 1 blocking, 1 to consider"),
    ) == (True, True)

    # Once that is merged the plan is finished, and hears of no more.
    build.merge()
    await app.settle()
    before = sticky(receipts)
    repo.commit({"app/orders.py": None})
    await app.settle()
    assert sticky(receipts) == before
    assert [len(ours(pull, "summary")) for pull in (receipts, cents, opens, build)] == [1] * 4
    assert (len(calls_of(model, "collision")), len(calls_of(model, "verify"))) == (1, 1)


@pytest.fixture
def planned(repo, script):
    repo.commit(FILES | {PATH: RECEIPTS, ".github/planharden.yml": "fail_on: needs-work\n"})
    script.verify = BUILT


async def test_a_comparison_that_the_budget_forbids_does_not_pass(app, model, repo, planned):
    app.settings["planharden_review_budget_usd"] = 0.001
    app.lose_database()
    build = repo.open_pull(CODE, body=f"Plan: {PATH}")
    await app.settle()
    assert (check(build).conclusion, "budget" in sticky(build).lower(), model.calls) == ("failure", True, [])


async def test_a_recheck_keeps_a_failed_comparison_and_does_not_repeat_it(app, model, repo, script, planned):
    script.verify = Refusal()
    other = RECEIPTS.replace("receipts", "invoices")
    build = repo.open_pull(CODE | {"docs/plans/invoices.md": other}, body=f"Plan: {PATH}")
    await app.settle()
    calls = len(model.calls)
    repo.commit({"app/mail.py": None})
    await app.settle()
    assert ("no longer on main" in sticky(build), check(build).conclusion, len(model.calls)) == (True, "failure", calls)


def test_a_comparison_under_actions_is_paid_for_once(cli, github, model, repo, planned):
    runner, build = Runner(cli, github, repo), repo.open_pull(CODE, body=f"Plan: {PATH}")
    event = runner.queued()[-1]
    assert [runner.run(event).status for _ in range(2)] == [0, 0]
    assert ("Coupons on receipts" in sticky(build), check(build).conclusion, len(model.calls)) == (True, "failure", 1)
