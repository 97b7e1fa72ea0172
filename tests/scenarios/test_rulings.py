"""What a team has dismissed in one review bears on the next."""

import pytest

from planharden.config.repository import CONFIG_PATH
from tests.harness.app import check, sticky
from tests.harness.plans import PATH, PLAN
from tests.harness.script import calls_of, finding

REASON = "Our gateway limits the rate of every endpoint."
RATE = finding("The endpoint has no rate limit", "Add `POST /orders/{id}/cancel`", severity="medium")
AGAIN = RATE | {"title": "Nothing limits the rate of calls to the endpoint"}
OTHER = "docs/plans/returns.md"


@pytest.fixture
async def first(app, repo, script):
    repo.commit({CONFIG_PATH: "fail_on: partial\nchecks: {collision: false}\n"})
    script.finds("security", RATE)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    pull.comment(f"/harden dismiss F1 {REASON}")
    await app.settle()
    return pull


@pytest.fixture
def review(app, repo, script, first):
    async def reviewed(found=AGAIN, **lists):
        script.finds("security", found)
        script.editor = lambda call: {"ruled": [{"id": "N1", "ruling": "R1"}]} | lists if REASON in call.text else {}
        pull = repo.open_pull({OTHER: f"{PLAN}- Remark {len(repo.store.commits)}.\n"})
        await app.settle()
        return pull

    return reviewed


async def test_a_like_finding_is_folded_with_a_link(review, first, model):
    pull = await review()
    assert REASON in calls_of(model, "editor")[-1].text
    assert (check(pull).conclusion, check(pull).title, pull.review_comments) == (
        "success",
        "Ready: 1 ruled on before",
        [],
    )
    assert f"/issues/{first.number}) (F1) by `maintainer`: {REASON}" in sticky(pull)


@pytest.mark.parametrize("lowered", [[], [{"id": "N1", "severity": "medium", "reason": "It was ruled on."}]])
async def test_a_must_address_finding_is_shown_with_the_link(review, lowered):
    pull = await review(AGAIN | {"severity": "high"}, lower=lowered)
    assert (check(pull).conclusion, REASON in pull.review_comments[0].body) == ("failure", True)


async def test_a_folded_finding_absorbs_no_graver_one(app, review, script):
    pull = await review()
    script.finds("security", AGAIN | {"severity": "critical"})
    script.editor = {"same": [{"ids": ["N1", "F1"]}]}
    pull.comment("/harden review fresh")
    await app.settle()
    assert check(pull).title == "Needs work: 1 blocking, 1 ruled on before"


async def test_the_editor_sees_no_ruling_on_another_matter(review, model):
    pull = await review(finding("Refunds ignore vouchers", "refund(order.total)", severity="medium", explanation="So."))
    assert (REASON in calls_of(model, "editor")[-1].text, check(pull).conclusion) == (False, "failure")


@pytest.mark.parametrize("where", ["folded", "first"])
async def test_reopen_undoes_the_ruling_everywhere(app, review, first, where):
    folded, beside = await review(), await review()
    (folded if where == "folded" else first).comment("/harden reopen F1")
    await app.settle()
    later = await review()
    for pull in (folded, beside):
        pull.push({"README.md": "# The shop\n"})
    await app.settle()
    assert [check(pull).title for pull in (folded, beside, later)] == ["Partly ready: 1 blocking"] * 3


async def test_switching_it_off_unfolds_what_was_folded(app, review, repo):
    folded = await review()
    repo.commit({CONFIG_PATH: "fail_on: partial\nrulings: false\n"})
    await app.settle()
    assert [check(pull).conclusion for pull in (folded, await review())] == ["failure"] * 2


async def test_another_repository_learns_nothing(app, github, first, script, model):
    script.finds("security", AGAIN)
    github.create_repo("acme/blog", files={"app/orders.py": ""}).open_pull({PATH: PLAN})
    await app.settle()
    assert REASON not in calls_of(model, "editor")[-1].text and AGAIN["title"] in calls_of(model, "editor")[-1].text
