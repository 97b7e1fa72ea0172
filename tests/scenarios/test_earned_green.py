"""A pass rests on a review of this text, against this base, under this configuration."""

import pytest

from planharden.config.repository import CONFIG_PATH
from tests.harness.app import check, ours, replies, sticky, thread_of
from tests.harness.plans import CHANGED, PATH, PLAN, RESTYLE, SHIPPED
from tests.harness.script import calls_of, calls_to, finding

GATE = "fail_on: needs-work\n"
WIPE = "Run `DELETE FROM users` with no WHERE clause."
WIPING = PLAN.replace("### U3", f"{WIPE}\n\n### U3")
WIPED = finding("Every user is deleted", WIPE, "U2", "critical", category="data")
GUARD = "- Cancelling an order that has shipped: it is refused."
OTHER = "docs/plans/refunds.md"
OTHER_PLAN = "# Refunds\n\n## Goal\n\nPay back.\n\n## Steps\n\n" + "".join(f"{n}. Do part {n}.\n" for n in range(1, 9))
REASON = "The table is a scratch copy."


@pytest.fixture
def repo(repo):
    repo.commit({CONFIG_PATH: GATE})
    return repo


async def after(app, pull, *_):
    await app.settle()
    return check(pull).conclusion


async def failing(app, repo, script, found=WIPED, text=WIPING):
    """Gives a pull request whose finding the critics will not raise again."""
    script.finds("security", found)
    pull = repo.open_pull({PATH: text})
    await app.settle()
    assert found["title"] in sticky(pull)
    script.findings.clear()
    return pull


def says_fixed(script, found):
    script.edits(fixed=[{"id": found["title"], "reason": "The plan handles it."}])


@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize("fixes", [False, True])
async def test_an_answer_is_rechecked_before_it_fixes_a_grave_finding(app, repo, script, model, fixes, loop):
    pull = await failing(app, repo, script)
    pull.comment("/harden answer F1 Why is this a problem?" + "\n/harden" * loop)
    await app.settle()
    if fixes:
        says_fixed(script, WIPED)
    pull.commit_suggestion(*(comment for comment in pull.review_comments if comment.suggestion))

    assert await after(app, pull) == ("success" if fixes else "failure")
    assert "what will be built: Why is this a problem?" in calls_of(model, "editor")[-1].instruction
    assert ("does not settle this" in thread_of(pull, WIPED["title"]).body) is not fixes


async def test_the_words_that_answer_a_slight_finding_are_reviewed(app, repo, script):
    pull = await failing(app, repo, script, RESTYLE, PLAN)
    pull.comment(f"/harden answer F1 {WIPE}")
    await app.settle()
    script.finds("security", WIPED)
    pull.commit_suggestion(*(comment for comment in pull.review_comments if comment.suggestion))
    assert await after(app, pull) == "failure"


@pytest.mark.parametrize("forget", [False, True])
@pytest.mark.parametrize("besides", ["", "- Gift cards.\n"])
@pytest.mark.parametrize(
    ("found", "flawed", "mended"),
    [
        (WIPED, WIPING, PLAN),
        (WIPED, WIPING, WIPING.replace("no WHERE", "a WHERE")),
        (SHIPPED, PLAN, f"{PLAN}{GUARD}\n"),
        (SHIPPED, PLAN + "- Looking at parcels.\n", PLAN),
        (SHIPPED, PLAN + "- Pay.\n- Check.\n", PLAN + "- Check.\n- Pay.\n"),
    ],
    ids=["deleted", "reworded", "added elsewhere", "deleted elsewhere", "reordered"],
)
async def test_a_fix_that_is_undone_reopens_its_finding(app, repo, script, found, flawed, mended, besides, forget):
    pull = await failing(app, repo, script, found, flawed)
    says_fixed(script, found)
    assert await after(app, pull, pull.push({PATH: mended})) == "success"
    script.edits()
    assert await after(app, pull, pull.push({PATH: "Intro.\n\n" + mended})) == "success"
    if forget:
        app.lose_database()

    assert await after(app, pull, pull.push({PATH: flawed + besides})) == "failure"
    assert ("1 blocking" in sticky(pull), len(pull.review_comments)) == (True, 1)
    assert "✅" not in pull.review_comments[0].body


async def test_a_deleted_flaw_that_comes_back_in_other_words_is_rechecked(app, repo, script):
    pull = await failing(app, repo, script)
    assert await after(app, pull, pull.push({PATH: PLAN})) == "success"
    assert await after(app, pull, pull.push({PATH: WIPING.replace("with no", "without any")})) == "failure"


async def test_a_second_pull_request_that_cannot_be_reviewed_inherits_no_pass(app, github, repo, script):
    stacked = repo.open_pull({PATH: WIPING + "- Gift cards.\n"}, base=(await failing(app, repo, script)).branch)
    assert await after(app, stacked) == "success"
    github.fail("GET", r"/pulls/\d+/files", times=None)
    assert await after(app, stacked.open_twin("main")) == "failure"


async def test_an_answer_does_not_mend_what_the_loop_saw_another_edit_mend(app, repo, script):
    script.finds("security", WIPED, finding("U3 is vague", "the new grid", "U3", "medium", new="the 12-column grid"))
    pull = repo.open_pull({PATH: WIPING})
    await app.settle()
    script.findings.clear()
    says_fixed(script, WIPED)
    await after(app, pull, pull.comment("/harden"))
    script.edits()
    await after(app, pull, pull.comment("/harden answer F2 Why is this a problem?"))
    assert (
        await after(app, pull, pull.commit_suggestion([c for c in pull.review_comments if c.suggestion][-1]))
        == "failure"
    )


async def test_the_same_words_about_a_new_line_are_not_covered_by_a_dismissal(app, repo, script):
    pull = await failing(app, repo, script)
    await after(app, pull, pull.comment(f"/harden dismiss F1 {REASON}"))
    script.finds("security", WIPED | {"quote": "Then do so in production."})
    text = WIPING.replace(WIPE, f"{WIPE}\n\nThen do so in production.")
    assert await after(app, pull, pull.push({PATH: text})) == "failure"


async def test_a_thread_that_was_resolved_before_does_not_undo_a_reopening(app, github, repo, script):
    pull = await failing(app, repo, script, RESTYLE, PLAN)
    await after(app, pull, pull.comment(f"/harden dismiss F1 {REASON}"))
    pull.resolve(pull.review_comments[0])
    github.take_deliveries()
    for command in ("reopen F1", "next"):
        assert await after(app, pull, pull.comment(f"/harden {command}")) == "neutral"


async def test_a_new_configuration_reaches_the_check_in_spite_of_a_failed_write(app, github, repo, script):
    pull = await failing(app, repo, script)
    github.fail("PATCH", "/check-runs/", times=4)
    assert await after(app, pull, repo.commit({CONFIG_PATH: "fail_on: never\n"})) == "neutral"


async def test_a_dismissed_finding_of_a_check_follows_its_passage(app, repo):
    step = "\n## Clean up\n\n- Modify: `app/ordres.py`\n"
    pull = repo.open_pull({PATH: PLAN + step})
    await after(app, pull)
    await after(app, pull, pull.comment("/harden dismiss F1 Another team adds that file."))
    assert await after(app, pull, pull.push({PATH: PLAN, OTHER: OTHER_PLAN + step})) == "success"
    assert (len(pull.review_comments), "1 dismissed" in sticky(pull)) == (1, True)


async def test_a_fix_that_is_reworded_is_rechecked_and_stays(app, repo, script):
    pull = await failing(app, repo, script, SHIPPED, PLAN)
    says_fixed(script, SHIPPED)
    for text in (f"{PLAN}{GUARD}\n", f"{PLAN}{GUARD} We answer 409.\n"):
        assert await after(app, pull, pull.push({PATH: text})) == "success"
    script.edits()
    assert await after(app, pull, pull.push({PATH: PLAN + "- Gift cards.\n"})) == "failure"


@pytest.mark.parametrize("severity", ["medium", "high"])
@pytest.mark.parametrize("same_line", [False, True])
@pytest.mark.parametrize("dismissed", [False, True])
async def test_another_problem_is_not_taken_for_an_earlier_one(app, repo, script, severity, same_line, dismissed):
    first = finding("Export downloads lack compression", "Call the payment provider", "U2", severity)
    pull = await failing(app, repo, script, first, PLAN)
    if dismissed:
        pull.comment("/harden dismiss F1 The files are a few lines long.")
        await app.settle()
    quote = "Call the payment provider" if same_line else "Serve the export to all."
    script.finds("security", finding("Export downloads lack authentication", quote, "U2"))
    pull.push(
        {
            PATH: PLAN.replace(
                "order's total.", f"order's total.{' ' if same_line else chr(10) * 2}Serve the export to all."
            )
        }
    )

    assert await after(app, pull) == "failure"
    assert "F2 · Export downloads lack authentication" in pull.review_comments[-1].body


@pytest.mark.parametrize(
    ("severity", "conclusion"), [("medium", "success"), ("high", "success"), ("critical", "failure")]
)
async def test_what_the_editor_takes_for_a_dismissed_finding_is_listed_or_shown(
    app, repo, script, severity, conclusion
):
    pull = await failing(app, repo, script, RESTYLE, PLAN)
    pull.comment("/harden dismiss F1 The grid must ship in this release.")
    await app.settle()
    script.finds("security", finding("The mail is unrelated", "Email the customer.", "U2", severity))
    script.edits(same=[{"ids": ["The mail is", RESTYLE["title"]]}])

    assert await after(app, pull, pull.push({PATH: CHANGED})) == conclusion
    listed = f"The mail is unrelated ({severity}; security): taken for “{RESTYLE['title']}”, which is dismissed"
    assert (listed in sticky(pull), "If that is wrong" in sticky(pull)) == (conclusion == "success", severity == "high")


@pytest.mark.parametrize("by", ["its event", "a command", "a lost database"])
async def test_a_retargeted_pull_request_is_reviewed_for_what_its_old_base_held(app, github, repo, script, by):
    first = await failing(app, repo, script)
    second = repo.open_pull({PATH: WIPING + "- Gift cards.\n"}, base=first.branch)
    assert await after(app, second) == "success"
    first.close()
    await app.settle()
    script.finds("security", WIPED)
    second.retarget("main")
    if by == "a command":
        github.take_deliveries()
        second.comment("/harden next")
    elif by == "a lost database":
        app.lose_database()
    assert (await after(app, second), WIPED["title"] in sticky(second)) == ("failure", True)


async def test_a_retarget_onto_a_base_with_the_same_plan_costs_nothing(app, repo, model):
    first = repo.open_pull({PATH: PLAN})
    second = repo.open_pull({PATH: CHANGED}, base=first.branch)
    await app.settle()
    calls = len(model.calls)
    first.merge()
    assert (await after(app, second, second.retarget("main")), len(model.calls)) == ("success", calls)


@pytest.mark.parametrize("was", ["docs/drafts/x.md", "docs/plans/done/x.md"])
@pytest.mark.parametrize("edit", ["", "- Gift cards.\n"])
async def test_a_file_that_is_moved_in_among_the_plans_is_reviewed_whole(app, repo, script, was, edit):
    repo.commit({was: WIPING})
    script.finds("security", WIPED | {"severity": "high"})
    assert await after(app, repo.open_pull({was: None, PATH: WIPING + edit})) == "failure"


@pytest.mark.parametrize("event", ["retarget", "unlabel", "re-run", "command", "critic"])
async def test_no_pass_is_shown_while_it_is_reviewed_again(app, repo, script, model, event):
    base = repo.open_pull({PATH: PLAN})
    pull = repo.open_pull({PATH: CHANGED}, base=base.branch, labels=["no-harden"] * (event == "unlabel"))
    repo.github.git_down = event == "re-run"
    assert await after(app, pull) != "failure"
    repo.github.git_down, seen = False, []
    base.close()

    def watching(call):
        seen.append([run for run in pull.check_runs if run.head_sha == pull.head][-1].status)
        return script(call)

    model.respond = watching
    {
        "retarget": lambda: pull.retarget("main"),
        "unlabel": lambda: pull.unlabel("no-harden"),
        "re-run": pull.rerun_check,
        "command": lambda: pull.comment("/harden review fresh"),
        "critic": lambda: repo.commit({CONFIG_PATH: GATE + "critics: {postgres: true}\n"}),
    }[event]()
    assert (await after(app, pull), set(seen)) == ("success", {"in_progress"})


async def test_a_retarget_that_cannot_be_reviewed_leaves_no_pass(app, github, repo):
    base = repo.open_pull({PATH: PLAN})
    pull = repo.open_pull({PATH: CHANGED}, base=base.branch)
    await app.settle()
    github.fail("GET", r"/pulls/\d+/files", times=None)
    assert await after(app, pull, pull.retarget("main")) == "failure"


async def test_open_pull_requests_follow_the_configuration_with_no_call(app, github, repo, script, model):
    repo.commit({CONFIG_PATH: "max_inline: 8\n"})
    await app.settle()
    unseen = repo.open_pull({OTHER: OTHER_PLAN})
    github.take_deliveries()
    pull, plain = await failing(app, repo, script), repo.open_pull({"app/x.py": "x = 1\n"})
    assert (await after(app, pull), plain.check_runs) == ("neutral", [])
    calls = len(model.calls)

    assert await after(app, pull, repo.commit({CONFIG_PATH: GATE})) == "failure"
    assert (check(plain).conclusion, unseen.check_runs, unseen.comments) == ("success", [], [])
    assert (await after(app, pull, repo.commit({CONFIG_PATH: None})), len(model.calls)) == ("neutral", calls)


async def test_a_critic_that_the_repository_adds_reads_the_open_plans_alone(app, repo, script, model):
    pull = repo.open_pull({PATH: WIPING})
    assert await after(app, pull) == "success"
    script.finds("ours", WIPED)
    critic = "---\nname: ours\ndescription: Ours.\nactivation: always\n---\nGuard the users.\n"
    repo.commit({".github/planharden/critics/ours.md": critic})
    assert (await after(app, pull), len(calls_to(model, "security"))) == ("failure", 1)


@pytest.mark.parametrize("end", ["dismiss", "close"])
async def test_a_commit_passes_only_if_it_does_in_all_its_pull_requests(app, repo, script, end):
    first = await failing(app, repo, script)
    repo.advance("copy", [first.head], {}, "maintainer")
    second = first.open_twin("copy")
    assert (await after(app, second), check(second).title[:14]) == ("failure", "#1: Needs work")
    assert await after(app, second, first.push({"app/x.py": "x = 1\n"})) == "failure"

    first.close() if end == "close" else first.comment(f"/harden dismiss F1 {REASON}")
    assert await after(app, second) == "success"
    first.reopen() if end == "close" else first.comment("/harden reopen F1")
    assert await after(app, second) == "failure"
    assert len([run for run in second.check_runs if run.head_sha == second.head]) <= 2


@pytest.mark.parametrize("forget", [False, True])
@pytest.mark.parametrize(
    "pushes",
    [
        [{PATH: None, "docs/drafts/x.md": WIPING}, {"docs/drafts/x.md": None, OTHER: WIPING}],
        [{PATH: PLAN, OTHER: f"{OTHER_PLAN}\n## Clean up\n\n{WIPE}\n"}],
        [{OTHER: OTHER_PLAN}, {PATH: PLAN}, {OTHER: f"{OTHER_PLAN}\n{WIPE}\n"}],
        [{OTHER: f"{OTHER_PLAN}\n{WIPE}\n"}, {PATH: PLAN}],
    ],
    ids=["away and back", "split", "in two pushes", "copied first"],
)
async def test_a_dismissal_follows_its_passage(app, repo, script, model, pushes, forget):
    pull = await failing(app, repo, script)
    pull.comment(f"/harden dismiss F1 {REASON}")
    await app.settle()
    script.finds("security", WIPED | {"anchor": ""})
    for files in pushes:
        if forget:
            app.lose_database()
        assert await after(app, pull, pull.push(files)) == "success"
    assert (len(pull.review_comments), REASON in sticky(pull)) == (1, True)


async def test_an_open_finding_follows_its_passage(app, repo, script):
    pull = await failing(app, repo, script)
    assert await after(app, pull, pull.push({PATH: PLAN, OTHER: f"{OTHER_PLAN}\n{WIPE}\n"})) == "failure"
    assert (len(pull.review_comments), sticky(pull).count(f"**{WIPED['title']}**")) == (1, 1)


async def test_a_plan_that_is_renamed_and_reworded_is_known_without_the_database(app, repo, script):
    pull = await failing(app, repo, script)
    app.lose_database()
    script.finds("security", WIPED | {"quote": "with no WHERE at all"})
    pull.push({PATH: None, OTHER: WIPING.replace("WHERE clause", "WHERE at all")})
    assert (await after(app, pull), len(pull.review_comments)) == ("failure", 1)


@pytest.mark.parametrize("verb", ["skip F1", "answer F1 Take a backup first.", "accept F1"])
async def test_only_reopen_revives_a_dismissed_finding(app, repo, script, verb):
    pull = await failing(app, repo, script)
    assert await after(app, pull, pull.comment(f"/harden dismiss F1 {REASON}\n/harden {verb}")) == "success"
    assert "`/harden reopen F1` brings it back" in replies(pull)[-1]
    command = pull.reply(pull.review_comments[0], "/harden reopen")
    assert (await after(app, pull), command.reactions) == ("failure", ["eyes", "rocket"])
    assert (REASON in sticky(pull), len(ours(pull, "reply"))) == (False, 1)
