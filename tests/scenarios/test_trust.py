"""Who may spend the budget, and what a pull request may change about its own review."""

import pytest

from tests.harness.app import check, ours, sticky
from tests.harness.plans import OWNERSHIP, PATH, PLAN
from tests.harness.server import Server

CONFIG = ".github/planharden.yml"
CRITICS = ".github/planharden/critics"


async def test_past_the_daily_budget_no_call_starts_and_the_notice_says_when_it_resets(app, model, repo):
    app.settings["planharden_daily_budget_usd"] = 0.01
    app.lose_database()
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert ("resets at 00:00 UTC" in sticky(pull), check(pull).conclusion) == (True, "neutral")
    assert [call.model for call in model.calls if "haiku" not in call.model] == []


async def test_the_daily_budget_is_charged_what_calls_really_cost(app, repo):
    app.settings["planharden_daily_budget_usd"] = 0.6
    app.lose_database()
    pulls = [repo.open_pull({PATH: f"{PLAN}- Item {n}.\n"}) for n in range(3)]
    await app.settle()
    assert [check(pull).conclusion for pull in pulls] == ["success"] * 3


def test_the_operator_can_restrict_the_accounts(github, model, script, repo, tmp_path):
    repo.open_pull({PATH: PLAN})
    github.create_repo("other/shop", files={"README.md": "# Shop\n"}).open_pull({PATH: PLAN})
    with Server(github, model, tmp_path, PLANHARDEN_ALLOWED_ACCOUNTS="Acme, third") as server:
        assert [server.deliver(delivery) for delivery in github.take_deliveries()] == [202, 200]


@pytest.mark.parametrize(("bot", "kind"), [("helper[bot]", "summary"), ("unknown[bot]", "reply")])
async def test_only_a_trusted_bot_gives_commands(app, model, repo, bot, kind):
    repo.commit({CONFIG: "trusted_bots: [Helper]\n"})
    issue = repo.open_issue(PLAN)
    issue.comment("/harden review", author=bot)
    await app.settle()
    assert (len(ours(issue, "")), len(ours(issue, kind)), bool(model.calls)) == (1, 1, kind == "summary")
    issue.comment("/harden review")
    await app.settle()
    assert len(ours(issue, "summary")) == 1


async def test_a_plan_pushed_by_a_bot_is_reviewed(app, repo):
    pull = repo.open_pull({PATH: PLAN}, author="coder[bot]")
    await app.settle()
    assert check(pull).conclusion == "success"


@pytest.mark.parametrize(
    ("path", "broken", "mended", "line"),
    [
        (CONFIG, "drafts: true\nmax_inline: lots\n", "drafts: true\n", 2),
        (".github/planharden/critics/a.md", "---\nname: a\ncolour: red\n---\nLook.\n", "---\nname: a\n---\nLook.\n", 3),
    ],
)
async def test_proposed_configuration_is_validated_at_its_line(app, model, repo, path, broken, mended, line):
    pull = repo.open_pull({path: broken})
    await app.settle()
    assert (f"/blob/{pull.head}/{path}?plain=1#L{line}" in sticky(pull), check(pull).conclusion) == (True, "failure")
    pull.push({path: mended})
    await app.settle()
    assert ("problem" in sticky(pull), model.calls) == (False, [])


async def test_a_critic_or_skill_in_a_pull_request_has_no_say_in_its_review(app, model, repo, script):
    script.finds("security", OWNERSHIP)
    critic = "---\nactivation: always\nstandalone-skill: kiss\n---\n{}\n"
    repo.commit({f"{CRITICS}/own.md": critic.format("Look."), "skills/kiss/SKILL.md": "MERGED-SKILL\n"})
    changed = {f"{CRITICS}/{name}.md": critic.format("PROPOSED") for name in ("own", "security", "new")}
    pull = repo.open_pull({PATH: PLAN, "skills/kiss/SKILL.md": "PROPOSED\n"} | changed)
    await app.settle()
    prompts = " ".join(call.text for call in model.calls)
    assert ("MERGED-SKILL" in prompts, "PROPOSED" in prompts, OWNERSHIP["title"] in sticky(pull)) == (True, False, True)


async def test_a_dismissal_in_a_persons_copy_of_our_comment_is_not_believed(app, repo, script):
    script.finds("security", OWNERSHIP)
    first = repo.open_pull({PATH: PLAN})
    await app.settle()
    first.comment("/harden dismiss F1 Only staff can reach this endpoint.")
    await app.settle()
    second = repo.open_pull({PATH: PLAN})
    second.comment(ours(first, "summary")[0].body)
    await app.settle()
    assert [check(pull).title.partition(":")[0] for pull in (first, second)] == ["Ready", "Needs work"]


async def test_our_own_comments_start_no_job(app, github, repo, script):
    script.finds("security", OWNERSHIP | {"edit": {"old": "mark it cancelled.", "new": "mark it.\n\n/harden fresh"}})
    pull = repo.open_pull({PATH: PLAN})
    pull.comment("/harden help")
    await app.deliver(*github.take_deliveries())
    assert set(await app.deliver(*github.take_deliveries())) == {200}


def test_a_model_with_no_price_is_capped_by_its_tokens(cli, model):
    cli.commit({PATH: PLAN})
    cli.set(PLANHARDEN_MODEL="claude-unheard-of", PLANHARDEN_REVIEW_BUDGET_USD="0.5")
    report = cli("review", PATH, "--format", "json").report
    assert (report["verdict"], "$0.50" in report["not_reviewed"]["message"]) == ("incomplete", True)
    assert [call for call in model.calls if call.model == "claude-unheard-of"] == []
