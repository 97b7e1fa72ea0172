"""Plans in different pull requests that touch the same things."""

import asyncio

import pytest

from tests.fakes.model import Refusal
from tests.harness.app import check, ours, sticky
from tests.harness.neighbours import CENTS, FILES, RECEIPTS, plan, they_collide
from tests.harness.script import calls_of


@pytest.fixture
async def first(app, repo, script):
    repo.commit(FILES)
    script.collision = they_collide
    pull = repo.open_pull({"docs/plans/cents.md": CENTS})
    await app.settle()
    return pull


@pytest.fixture
async def second(app, repo, first):
    pull = repo.open_pull({"docs/plans/receipts.md": RECEIPTS})
    await app.settle()
    return pull


def tallies(*pulls):
    return [check(pull).title.partition(": ")[2] for pull in pulls]


async def test_both_summaries_show_it_for_one_call_with_a_link_to_the_other(app, model, first, second):
    assert "Collides with pull request 2: `docs/plans/receipts.md`" in sticky(first)
    assert f"/blob/{second.head}/docs/plans/receipts.md?plain=1#L15" in sticky(first)
    assert "Collides with pull request 1" in sticky(second)
    first.rerun_check()
    second.comment("/harden review")
    await app.settle()
    assert (len(calls_of(model, "collision")), [len(ours(pull, "summary")) for pull in (first, second)]) == (1, [1, 1])
    assert tallies(first, second) == ["1 to consider"] * 2


async def test_whitespace_has_no_pair_compared_again(app, model, first, second):
    for spaces in ("\n", "\n\n"):
        second.push({"docs/plans/receipts.md": RECEIPTS + spaces})
        await app.settle()
    assert (len(calls_of(model, "collision")), tallies(first, second)) == (1, ["1 to consider"] * 2)


async def test_it_clears_on_both_when_one_gives_way(app, first, second):
    second.push({"docs/plans/receipts.md": RECEIPTS.replace("as dollars", "after dividing it by 100")})
    await app.settle()
    assert tallies(first, second) == ["1 fixed"] * 2


@pytest.mark.parametrize(
    "end", [lambda p: p.close(), lambda p: p.merge(), lambda p: p.push({"docs/plans/receipts.md": None, "a": "b"})]
)
async def test_it_clears_with_no_call_when_the_other_is_gone(app, model, first, second, end):
    calls = len(model.calls)
    end(second)
    await app.settle()
    assert (tallies(first), len(model.calls)) == (["1 fixed"], calls)


async def test_a_dismissal_lasts_while_the_texts_change(app, first, second):
    first.comment("/harden dismiss F1 We have agreed on an order.")
    await app.settle()
    first.push({"docs/plans/cents.md": CENTS.replace("### U1.", "### U0. Warn\n\nTell support.\n\n### U1.")})
    await app.settle()
    assert tallies(first, second) == ["1 dismissed", "1 to consider"]


async def test_two_that_are_opened_together_see_each_other(app, github, repo, script):
    repo.commit(FILES)
    await app.settle()
    script.collision = they_collide
    pulls = [repo.open_pull({f"docs/plans/{name}.md": text}) for name, text in (("a", CENTS), ("b", RECEIPTS))]
    await asyncio.gather(*map(app.deliver, github.take_deliveries()))
    assert tallies(*pulls) == ["1 to consider"] * 2


async def test_a_readme_a_lock_file_or_a_mention_is_no_reason_to_ask(app, model, repo, first):
    others = []
    for name in "ab":
        step = ("Note it", ["Modify: `README.md`", "Modify: `uv.lock`"], "It is much like `app/orders.py`.")
        others.append(repo.open_pull({f"docs/plans/{name}.md": plan(f"Plan {name}", step)}))
    await app.settle()
    assert calls_of(model, "collision") == []
    assert tallies(first, *others) == ["no findings"] * 3


@pytest.mark.parametrize(
    "texts",
    [
        ("Add a column to the `orders` table.", "Run ALTER TABLE orders DROP total."),
        ("Add `GET /orders/{id}`.", "Remove GET /orders/:order_id."),
    ],
)
async def test_a_table_or_a_route_is(app, model, repo, texts):
    for name, text in zip("ab", texts, strict=True):
        repo.open_pull({f"docs/plans/{name}.md": plan(f"Plan {name}", ("Do it", [f"Create: `app/{name}.py`"], text))})
    await app.settle()
    assert len(calls_of(model, "collision")) == 1


@pytest.mark.parametrize(
    "ruling",
    [
        {"collide": False},
        {"collide": True, "first_quote": "return whole cents", "second_quote": "not there", "why": "So."},
    ],
)
async def test_it_is_silent_without_a_collision_that_both_plans_bear_out(app, repo, script, first, ruling):
    script.collision, before = ruling, sticky(first)
    second = repo.open_pull({"docs/plans/receipts.md": RECEIPTS})
    await app.settle()
    assert (sticky(first), check(second).conclusion) == (before, "success")


async def test_a_failed_comparison_is_said_and_harden_repairs_it(app, repo, script, first):
    script.collision = Refusal()
    second = repo.open_pull({"docs/plans/receipts.md": RECEIPTS})
    await app.settle()
    assert "was not compared: the model declined" in sticky(second)
    script.collision = they_collide
    second.comment("/harden review")
    await app.settle()
    assert (tallies(first, second), "not compared" in sticky(second)) == (["1 to consider"] * 2, False)


@pytest.mark.parametrize("held", [{"fork": True, "author": "stranger"}, {"draft": True}])
async def test_a_plan_that_no_critic_has_read_reaches_no_other(app, model, repo, first, held):
    repo.open_pull({"docs/plans/receipts.md": RECEIPTS}, **held)
    await app.settle()
    first.comment("/harden review")
    await app.settle()
    assert (calls_of(model, "collision"), check(first).conclusion) == ([], "success")


async def test_it_can_be_switched_off(app, model, repo, first):
    repo.commit({".github/planharden.yml": "checks: {collision: false}\n"})
    second = repo.open_pull({"docs/plans/receipts.md": RECEIPTS})
    await app.settle()
    assert calls_of(model, "collision") == []
    assert tallies(first, second) == ["no findings"] * 2


async def test_a_dismissal_lasts_when_the_other_plan_is_renamed(app, first, second):
    first.comment("/harden dismiss F1 We have agreed on an order.")
    await app.settle()
    second.push({"docs/plans/receipts.md": None, "docs/plans/mailed-receipts.md": RECEIPTS})
    await app.settle()
    assert tallies(first, second) == ["1 dismissed", "1 to consider"]


async def test_it_stays_while_one_plan_waits_to_be_read_again(app, model, repo, first, second):
    repo.commit({".github/planharden.yml": "max_auto_rounds: 1\n"})
    second.push({"docs/plans/receipts.md": RECEIPTS + "\nTell support first.\n"})
    await app.settle()
    first.rerun_check()
    await app.settle()
    assert (check(first).conclusion, len(calls_of(model, "collision"))) == ("neutral", 1)
    assert ["| **Collides with pull request" in sticky(pull) for pull in (first, second)] == [True, True]
    second.close()
    await app.settle()
    assert tallies(first) == ["1 fixed"]


async def test_a_recheck_keeps_the_notice_of_a_failed_comparison(app, repo, script, first):
    script.collision = Refusal()
    second = repo.open_pull({"docs/plans/receipts.md": RECEIPTS})
    await app.settle()
    repo.commit({"app/mail.py": None})
    await app.settle()
    assert ("no longer on main" in sticky(second), "was not compared" in sticky(second)) == (True, True)


async def test_it_outlasts_a_lost_database_and_still_clears(app, first, second):
    app.lose_database()
    first.rerun_check()
    await app.settle()
    assert tallies(first) == ["1 to consider"]
    second.close()
    await app.settle()
    assert tallies(first) == ["1 fixed"]
