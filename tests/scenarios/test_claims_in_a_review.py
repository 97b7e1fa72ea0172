"""The claim checks as a user meets them: in a checkout, and on a pull request."""

from tests.harness.app import sticky
from tests.harness.plans import PATH, PLAN
from tests.harness.script import critics_of

CODE = {"app/orders.py": "def load_order(id):\n    pass\n", "Makefile": "test:\n\tpytest\n"}
TRUE = PLAN.replace("Move the page", "Reuse `load_order()` and run `make test`. Move the page")
CLEAN = "The free checks found nothing: 1 file, 1 name and 1 command exist."


async def test_a_false_claim_is_found_at_a_commit_and_fixed_by_a_push(app, repo):
    repo.commit(CODE)
    pull = repo.open_pull({PATH: TRUE.replace("load_order", "fetch_basket")})
    await app.settle()
    assert "is not in the repository" in sticky(pull) and "unknown-name" in sticky(pull)
    pull.push({PATH: TRUE})
    await app.settle()
    assert "1 fixed" in sticky(pull)


async def test_a_false_claim_stays_one_open_finding_while_the_plan_changes_around_it(app, repo):
    repo.commit(CODE)
    false = TRUE.replace("load_order", "fetch_basket")
    pull = repo.open_pull({PATH: false})
    await app.settle()
    pull.push({PATH: false.replace("Reuse `", "First, reuse `"), "app/other.py": "pass\n"})
    await app.settle()
    assert "**1 to consider**" in sticky(pull)


async def test_a_doubt_goes_to_the_lead_and_not_to_the_author(app, model, repo):
    repo.commit(CODE)
    pull = repo.open_pull({PATH: TRUE.replace("`load_order()`", "`fetch_basket()` if it exists,")})
    await app.settle()
    [lead] = [call for call in model.calls if critics_of(call) == ["lead"]]
    assert "No file of the repository holds the name `fetch_basket`." in lead.text
    assert "unknown-name" not in sticky(pull)


def test_a_clean_run_says_what_it_checked_and_keeps_its_verdict(cli):
    cli.commit(CODE | {PATH: TRUE})
    for form in ("text", "markdown"):
        assert CLEAN in cli("review", PATH, "--checks-only", "--format", form).out
    result = cli("review", PATH, "--checks-only", "--auto")
    assert result.status == 0 and result.out.endswith("[AUTO-SCORE: error — not reviewed: checks-only]\n")
