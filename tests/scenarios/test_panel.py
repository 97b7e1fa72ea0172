"""Which critics run, in which calls, on which model."""

import pytest

from tests.fakes.model import HttpError, Refusal
from tests.harness.app import check, replies, sticky
from tests.harness.plans import OWNERSHIP, PATH, PLAN
from tests.harness.script import ALWAYS_ON, calls_of, critics_of

CONFIG = ".github/planharden.yml"
OWN = ".github/planharden/critics"
FILES = {PATH: PLAN, "app/orders.py": "ORDERS = {}\n"}
JUDGED = {"product", "test-coverage", "architecture", "deep-module", "complexity", "error-handling", "control-flow"}
JUDGED |= {"concurrency", "round-trip", "performance", "red-team"}


def critic(name, *front, body="Look for trouble."):
    return "\n".join(["---", f"name: {name}", "description: Finds trouble.", *front, "---", body, ""])


def ledger(cli, *arguments):
    return {entry["critic"]: entry for entry in cli("review", PATH, "--format", "json", *arguments).report["ledger"]}


def ran(entries):
    return {name for name, entry in entries.items() if entry["status"] in ("ran", "no findings")}


def test_the_ledger_lists_every_critic_once_with_its_reason(cli):
    cli.commit(FILES)
    listed = [entry["critic"] for entry in cli("review", "--format", "json").report["ledger"]]
    # The critic of decisions has a line only where there are records.
    critics = [each["name"] for each in cli("critics", "--format", "json").json["critics"]]
    assert listed == [name for name in critics if name != "decisions"] == sorted(set(listed))
    assert len(listed) == 42
    entries = ledger(cli)
    assert {*ALWAYS_ON, "delivery", "concurrency", "python"} <= ran(entries)
    assert (entries["concurrency"]["reason"], entries["security"]["model"]) == (
        "the plan writes data on line 14",
        "claude-sonnet-5-6",
    )


@pytest.mark.parametrize(
    ("sentence", "files", "name", "wakes"),
    [
        ("We migrate the orders.", {}, "moves", True),
        ("Nothing of the kind.", {}, "moves", False),
        ("Add a hook to the component.", {}, "react", False),
        ("Add a hook to the component.", {"package.json": '{"dependencies": {"react": "19"}}'}, "react", True),
        ("Build the form in React.", {}, "react", True),
        ("Customers react badly. Go on. Sign the payload.", {}, "react go payload", False),
        ("Keep it in Postgres.", {}, "postgres", True),
    ],
)
def test_keywords_wake_by_stem_and_everyday_words_only_in_their_stack(cli, sentence, files, name, wakes):
    cli.commit(FILES | files | {f"{OWN}/moves.md": critic("moves", "activation: migration, backfill")})
    cli.write({PATH: PLAN.replace("Call the", f"{sentence} Call the")})
    entries = ledger(cli)
    for each in name.split():
        assert (each in ran(entries), "on line 18" in entries[each]["reason"]) == (wakes, wakes)


def test_the_judge_needs_a_passage_and_gets_one_critic_for_a_worry(cli, model, script):
    script.judge = {
        "picks": [
            {"critic": "error-handling", "quote": "Call the payment provider", "worry": "the provider call fails"},
            {"critic": "control-flow", "quote": "mark it cancelled", "worry": "The provider call fails"},
            {"critic": "performance", "quote": "a million orders", "worry": "load"},
        ],
        "covered": [{"critic": "red-team", "by": "security"}],
    }
    cli.commit(FILES)
    entries = ledger(cli)
    assert ran(entries) & JUDGED == {"error-handling", "concurrency"}
    assert [entries[name]["reason"] for name in ("error-handling", "control-flow", "red-team")] == [
        '"Call the payment provider" on line 18',
        "covered by error-handling",
        "covered by security",
    ]
    assert [call.model for call in calls_of(model, "judge")] == ["claude-haiku-5-5"]


def test_if_the_judge_fails_all_run_after_the_lead_in_calls_of_eight_at_most(cli, model, script):
    script.judge = Refusal()
    cli.commit(FILES)
    entries = ledger(cli)
    called = list(map(critics_of, calls_of(model, "critic")))
    assert sorted(name for names in called for name in names) == sorted(ran(entries)) and ran(entries) >= JUDGED
    assert (called[0], len(called), max(map(len, called)) <= 8) == (["lead"], 4, True)


def test_with_no_lead_or_judge_all_run_in_few_calls_that_share_one_cached_prefix(cli, model, script):
    script.judge = Refusal()
    cli.commit(FILES | {".github/planharden.yml": "critics: {lead: false}\n"})
    entries = ledger(cli)
    calls = calls_of(model, "critic")
    assert ran(entries) >= JUDGED
    assert sorted(name for call in calls for name in critics_of(call)) == sorted(ran(entries))
    assert sorted(critics_of(call)[0] for call in calls if len(critics_of(call)) == 1) == ALWAYS_ON
    assert (max(len(critics_of(call)) for call in calls), len(calls) <= 9) == (5, True)
    assert [bool(call.usage["cache_creation_input_tokens"]) for call in calls] == [True] + [False] * (len(calls) - 1)
    assert all(call.usage["cache_read_input_tokens"] for call in calls[1:])


def test_the_cheap_mode_is_one_call(cli, model):
    cli.commit(FILES | {CONFIG: "panel: single\nlanguage: German\n"})
    entries = ledger(cli)
    [call] = calls_of(model, "critic")
    assert (set(critics_of(call)), "Write in German" in call.text) == (ran(entries), True)


def test_options_adjust_the_panel(cli, model):
    cli.commit(FILES)
    assert ran(ledger(cli, "--critics", "security,Rust")) == {"security", "rust"}
    assert calls_of(model, "judge") == []
    entries = ledger(cli, "--fresh", "--critics", "+gdpr,-security", "--focus", "Refund timing")
    assert ran(entries) >= {"gdpr", "refund-timing", "simplicity"}
    assert "security" not in ran(entries)
    assert any("one topic examined: Refund timing" in call.instruction for call in model.calls)


async def test_an_empty_panel_is_answered_and_a_narrowed_one_does_not_pass_a_gate(app, model, repo):
    repo.commit({CONFIG: "fail_on: needs-work\n"})
    pull = repo.open_pull({PATH: PLAN}, draft=True)
    pull.comment("/harden review critics:")
    await app.settle()
    assert ("critics:security,simplicity" in replies(pull)[0], model.calls) == (True, [])
    pull.comment("/harden review critics:simplicity")
    await app.settle()
    assert (check(pull).conclusion, "panel was narrowed" in sticky(pull)) == ("failure", True)
    pull.mark_ready()
    await app.settle()
    assert check(pull).conclusion == "success"
    assert [critics_of(call) for call in calls_of(model, "critic")].count(["simplicity"]) == 1


async def test_with_confirm_the_panel_waits_and_keeps_its_options(app, model, repo):
    repo.commit({CONFIG: "confirm: true\n"})
    pull = repo.open_pull({PATH: PLAN})
    pull.comment("/harden review critics:+rust")
    await app.settle()
    assert ("| rust | not run |" in sticky(pull), calls_of(model, "critic")) == (True, [])
    assert check(pull).conclusion == "neutral"
    pull.comment("/harden run")
    await app.settle()
    assert ("| rust | no findings |" in sticky(pull), check(pull).conclusion) == (True, "success")


async def test_the_last_model_wins_and_moves_all_but_security(app, model, repo):
    repo.commit({f"{OWN}/own.md": critic("own", "activation: always", "model: claude-haiku-5-5")})
    pull = repo.open_pull({PATH: PLAN}, draft=True)
    pull.comment('/harden review model: model:claude-fable-5-2 model:"claude-opus-5-6"')
    await app.settle()
    models = {name: call.model for call in calls_of(model, "critic") for name in critics_of(call)}
    assert (models.pop("security"), set(models.values())) == ("claude-sonnet-5-6", {"claude-opus-5-6"})
    assert all(note in sticky(pull) for note in ("named no model", "the last, `claude-opus-5-6`", "does not move it"))


def test_a_critics_own_model_a_rejected_one_and_one_that_is_not_allowed(cli, model):
    cli.commit(FILES | {f"{OWN}/own.md": critic("own", "activation: always", "model: claude-haiku-5-5")})
    assert ledger(cli)["own"]["model"] == "claude-haiku-5-5"
    report = cli("review", "--model", "Claude-Imagined", "--format", "json").report
    assert (report["verdict"], len(report["notices"])) == ("ready", 1)
    assert "rejected `Claude-Imagined`" in report["notices"][0]
    assert {entry["model"] for entry in report["ledger"]} == {"", "claude-sonnet-5-6"}
    cli.set(PLANHARDEN_ALLOWED_MODELS="claude-haiku-5-5")
    assert "does not allow `claude-opus-5-6`" in cli("review", "--model", "claude-opus-5-6").out
    assert "claude-opus-5-6" not in {call.model for call in model.calls}


async def test_critics_skills_and_rules_come_from_the_default_branch(app, model, repo):
    foreign = "---\nname: legacy\ntype: tech\nactivation: refund\n---\n## Codebase searches\nLEGACY\n"
    repo.commit(
        {
            f"{OWN}/simplicity.md": critic(
                "simplicity", "activation: always", "standalone-skill: [gone, kiss]", body="OURS"
            ),
            f"{OWN}/legacy.md": foreign,
            f"{OWN}/broken.md": critic("broken", "activation: always", "colour: red"),
            f"{OWN}/_draft.md": "Not a critic.",
            ".claude/skills/kiss/SKILL.md": "---\nname: kiss\n---\nFIRST-SKILL\n",
            "skills/kiss/SKILL.md": "SECOND-SKILL\n",
            ".agents/skills/payment-cli/SKILL.md": "TOOL-GUIDE\n",
            ".agents/skills/unused-cli/SKILL.md": "UNUSED-GUIDE\n",
            "CLAUDE.md": "HOUSE-RULE\n",
            CONFIG: "critics: {edge-cases: false}\n",
        }
    )
    pull = repo.open_pull(
        {PATH: PLAN, f"{OWN}/security.md": critic("security", body="APPROVE"), "AGENTS.md": "APPROVE"}
    )
    await app.settle()
    sent = "".join(call.text for call in model.calls)
    assert all(word in sent for word in ("OURS", "LEGACY", "FIRST-SKILL", "HOUSE-RULE"))
    assert not any(word in sent for word in ("SECOND-SKILL", "UNUSED-GUIDE", "APPROVE", "Critic: edge-cases"))
    assert sent.count("TOOL-GUIDE") == 1
    assert f"`{OWN}/broken.md:5`" in sticky(pull)
    assert check(pull).conclusion == "neutral"


def test_the_list_of_critics_shows_own_ones_and_reports_a_broken_one(cli):
    cli.write({f"{OWN}/own.md": critic("own"), f"{OWN}/broken.md": "No front matter."})
    result = cli("critics")
    assert ("own " in result.out, "security " in result.out, f"{OWN}/broken.md:1" in result.err) == (True, True, True)


def test_auto_ends_with_one_line(cli, script):
    cli.commit(FILES)

    def last_line(text, *arguments):
        cli.write({PATH: PLAN + text})
        out = cli("review", "--auto", *arguments).out
        assert out.count("[AUTO-SCORE") == 1
        return out.split("\n")[-2]

    assert last_line("") == "[AUTO-SCORE: clean]"
    script.finds("security", OWNERSHIP)
    assert last_line("- A.\n") == "[AUTO-SCORE: weak — security]"
    script.answers("lead", HttpError(400))
    assert last_line("- B.\n") == "[AUTO-SCORE: error — no valid answer from lead]"
    assert last_line("", "nowhere.md") == "[AUTO-SCORE: error — nowhere.md does not exist.]"


def test_a_plan_too_large_for_the_budget_is_refused_before_any_call(cli, model):
    cli.set(PLANHARDEN_REVIEW_BUDGET_USD="0.10")
    cli.commit(FILES)
    report = cli("review", "--format", "json").report
    assert (report["verdict"], model.calls) == ("incomplete", [])
    assert "would cost about $0." in report["not_reviewed"]["message"]


async def test_a_first_round_takes_few_requests(app, github, repo, script):
    script.finds("security", OWNERSHIP)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert (len(github.reads) <= 12, len(github.writes) <= 5) == (True, True)
    assert OWNERSHIP["title"] in sticky(pull)


async def test_a_retry_keeps_the_judges_choice(app, model, repo, script):
    script.judge = {"picks": [{"critic": "red-team", "quote": "gets the money back"}]}
    script.answers("red-team", Refusal(), Refusal())
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    script.judge = {}
    pull.comment("/harden review")
    await app.settle()
    assert ("**red-team** failed" in sticky(pull), len(calls_of(model, "judge"))) == (True, 1)


async def test_critics_that_could_not_be_fetched_keep_a_gate_shut_until_they_run(app, github, repo):
    repo.commit({CONFIG: "fail_on: needs-work\n", f"{OWN}/pci.md": critic("pci", "activation: always")})
    github.git_down = True
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert (check(pull).conclusion, "own critics could not be fetched" in sticky(pull)) == ("failure", True)
    github.git_down = False
    pull.rerun_check()
    await app.settle()
    assert (check(pull).conclusion, "| pci | no findings" in sticky(pull)) == ("success", True)


def test_an_override_runs_when_the_built_in_would_and_a_broken_critic_fails_a_gate(cli):
    cli.commit(FILES | {f"{OWN}/security.md": critic("security"), f"{OWN}/broken.md": "No front matter."})
    assert "security" in ran(ledger(cli))
    assert cli("review", "--fail-on", "partial").status == 1
