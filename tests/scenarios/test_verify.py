"""A pull request, or a local branch, is compared with the plan that it builds."""

import hashlib
import os
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from planharden import limits, resources
from planharden.findings.finding import Finding
from planharden.plan.plan_line import PlanLine, plan_lines_in
from planharden.state.plans import PlanRecord
from tests.harness.app import check, ours, replies, sticky
from tests.harness.plans import PATH, PLAN
from tests.harness.script import assessment, calls_of, items_of, outcome, unplanned

ORDERS = "app/orders.py"
CODE = """\
ORDERS = {}


def cancel(order_id):
    ORDERS[order_id].cancelled = True
    refund(ORDERS[order_id].total)
"""
BEYOND = (
    CODE + "\n\ndef export_csv():\n    return ORDERS\n" + "\n" * 9 + "def refund_part(amount):\n    refund(amount)\n"
)
CANCELS, REFUNDS = outcome("done", ORDERS, "def cancel(order_id):"), outcome("done", ORDERS, "refund(ORDERS[order_id]")
FAITHFUL = assessment(U1=CANCELS, U2=REFUNDS, U3=CANCELS, AC1=REFUNDS)
ASTRAY = assessment(
    unplanned("A CSV export", ORDERS, "def export_csv():"),
    unplanned("Refunding part of an order", ORDERS, "def refund_part(amount):", "Partial refunds."),
    U1=CANCELS,
    U2=REFUNDS,
    U3=outcome("missing", note="No page is changed.", plan_quote="Move the page to the new grid"),
)
SAYS = f"Lets customers cancel.\n\nPlan: {PATH}"


@pytest.fixture
def planned(repo, script):
    repo.commit({PATH: PLAN})
    script.verify = FAITHFUL
    return repo


async def opened(app, repo, files=None, body=SAYS, **more):
    pull = repo.open_pull(files or {ORDERS: CODE}, body=body, **more)
    await app.settle()
    return pull


async def after(app, _action=None):
    await app.settle()


def row(pull, key):
    return next(line for line in sticky(pull).split("\n") if line.startswith((f"| [{key}]", f"| {key} ")))


async def approve(app, repo, **more):
    """Files the plan as the default branch has it now."""
    record = PlanRecord(plan=PATH, number=90, state="merged", revision=repo.resolve("HEAD"), base="", digest="", **more)
    await app.database.keep_records(str(repo.id), 90, [record, replace(record, plan="docs/plans/other.md")])


async def test_a_faithful_change_is_ready_and_links_into_its_diff(app, planned, model):
    pull = await opened(app, planned)

    assert check(pull).conclusion == "success"
    assert f"/files#diff-{hashlib.sha256(ORDERS.encode()).hexdigest()}R4)" in row(pull, "U1")
    assert "as the base branch has it" in sticky(pull)
    assert "no record of this plan's approval" in sticky(pull)
    assert len(model.calls) == 1


async def test_what_is_missing_extra_or_excluded_is_a_finding_with_both_quotes(app, planned, script):
    script.verify = ASTRAY
    pull = await opened(app, planned, {ORDERS: BEYOND})

    assert check(pull).title == "Needs work: 2 blocking, 1 to consider"
    for words in ("U3 is missing", "> Move the page to the new grid", "No step asks for this: A CSV export"):
        assert words in sticky(pull)
    for words in ("Excluded by the plan", "> Partial refunds.", "`def refund_part(amount):`"):
        assert words in sticky(pull)


@pytest.mark.parametrize(
    ("path", "quote"), [(ORDERS, "def restyle():"), (ORDERS, "ORDERS = {}"), (ORDERS, ""), (PATH, "Restyle it all")]
)
async def test_done_is_believed_only_for_a_changed_line_of_code(app, planned, script, path, quote):
    script.verify = assessment(U1=CANCELS, U2=REFUNDS, U3=outcome("done", path, quote))
    pull = await opened(app, planned, {ORDERS: CODE, PATH: PLAN + "\nRestyle it all\n"})

    assert "not checkable" in row(pull, "U3")
    assert "U3 could not be confirmed" in sticky(pull)


@pytest.mark.parametrize(
    ("reply", "said"),
    [({"items": [], "unplanned": []}, "This review is incomplete"), (assessment(), "Nothing of the plan could be")],
)
async def test_an_answer_that_shows_nothing_is_not_green(app, planned, script, reply, said):
    script.verify = reply
    pull = await opened(app, planned)

    assert check(pull).conclusion == "neutral"
    assert said in sticky(pull)


async def test_ids_and_dismissals_last_and_each_diff_is_paid_for_once(app, planned, script, model):
    script.verify = ASTRAY
    pull = await opened(app, planned, {ORDERS: BEYOND})
    await after(app, pull.comment("/harden dismiss F3 Support asked for the export last week"))
    app.lose_database()
    await after(app, pull.comment("/harden verify"))
    assert len(model.calls) == 1

    script.verify = assessment(unplanned("Orders can be downloaded", ORDERS, "return ORDERS"), U3=CANCELS)
    await after(app, pull.push({ORDERS: "import csv\n" + BEYOND}))
    assert check(pull).title == "Needs work: 1 blocking, 1 fixed, 1 dismissed"

    await after(app, pull.push({ORDERS: BEYOND.partition("def refund_part")[0]}))
    assert check(pull).title == "Ready: 2 fixed, 1 dismissed"
    assert (len(model.calls), len(pull.reviews), len(ours(pull, "summary"))) == (3, 0, 1)


async def test_a_plan_that_comes_to_allow_the_work_clears_its_finding(app, repo, script):
    script.verify = ASTRAY
    issue = repo.open_issue(PLAN)
    pull = await opened(app, repo, {ORDERS: BEYOND}, body=f"Plan: #{issue.number}")
    script.verify = FAITHFUL
    issue.edit(PLAN.replace("Partial refunds", "Gift cards"))
    await after(app, pull.comment("/harden verify"))

    assert check(pull).title == "Ready: 3 fixed"


async def test_an_edit_adds_the_line_and_another_takes_it_away(app, planned, model):
    pull = await opened(app, planned, body="Plan: ship on Friday")
    assert (pull.comments, model.calls) == ([], [])

    await after(app, pull.edit(SAYS))
    assert "4 done" in sticky(pull)

    await after(app, pull.edit("Nothing."))
    assert "4 done" not in sticky(pull)


async def test_the_approved_revision_and_its_accepted_findings_count(app, planned, script, model):
    place = {"path": PATH, "anchor": "U2", "start_line": 1, "end_line": 1, "severity": "high", "confidence": 75}
    accepted = Finding(critics=("security",), category="other", title="Refunds twice", state="accepted", **place)
    await approve(app, planned, settled=(accepted, replace(accepted, title="Add an audit log", state="dismissed")))
    planned.commit({PATH: PLAN.replace("Partial refunds", "Gift cards")})
    script.verify = assessment(U1=CANCELS, A1=outcome("missing"))
    pull = await opened(app, planned)

    assert "as approved in pull request 90" in sticky(pull)
    assert "The fix for A1 is missing: Refunds twice" in sticky(pull)
    assert items_of(model.calls[0]) == ["U1", "U2", "U3", "AC1", "A1"]


@pytest.mark.parametrize(("steps", "state"), [("", "built"), (" steps U1-U3", "built"), (" steps U1, U2", "merged")])
async def test_a_merge_that_covers_every_step_finishes_the_plan(app, planned, steps, state):
    await approve(app, planned)
    pull = await opened(app, planned, body=SAYS + steps)
    await after(app, pull.merge())

    records = await app.database.records(str(planned.id), "merged", "built")
    assert {record.plan: record.state for record in records} == {PATH: state, "docs/plans/other.md": "merged"}
    assert check(pull).conclusion == "success"


async def test_a_plan_that_is_merged_with_its_code_is_built(app, repo, script):
    script.verify = FAITHFUL
    pull = await opened(app, repo, {PATH: PLAN, ORDERS: CODE})
    await after(app, pull.merge())

    assert [record.plan for record in await app.database.records(str(repo.id), "built")] == [PATH]


async def test_a_plan_that_was_reviewed_and_merged_is_found_by_its_number(app, repo, script):
    script.verify = FAITHFUL
    planning = await opened(app, repo, {PATH: PLAN}, body="")
    await after(app, planning.merge())
    pull = await opened(app, repo, body=f"Plan: #{planning.number}")

    assert f"as approved in pull request {planning.number}" in sticky(pull)


async def test_some_steps_only(app, planned, script, model):
    script.verify = assessment(U1=CANCELS, U2=REFUNDS, AC1=outcome("missing"))
    pull = await opened(app, planned, body=f"{SAYS} steps 1-2")
    assert items_of(model.calls[0]) == ["U1", "U2", "AC1"]
    assert "Left to other changes: U3" in sticky(pull)
    assert check(pull).conclusion == "success"

    await after(app, pull.edit(f"{SAYS} steps U7"))
    assert "The plan has no step U7. Its steps are U1, U2, U3." in sticky(pull)
    assert check(pull).conclusion == "neutral"


async def test_ticking_boxes_is_free_and_rewriting_the_plan_is_a_finding(app, planned, model):
    boxed = PLAN.replace("- Modify", "- [ ] Modify")
    planned.commit({PATH: boxed})
    pull = await opened(app, planned, {ORDERS: CODE, PATH: boxed.replace("[ ]", "[x]")})
    assert (check(pull).conclusion, len(model.calls)) == ("success", 1)

    await after(app, pull.push({PATH: boxed.replace("- Partial refunds.", "- Gift cards.")}))
    assert "The change rewrites its own plan" in sticky(pull)
    assert (check(pull).conclusion, len(calls_of(model, "verify"))) == ("neutral", 1)


async def test_a_new_plan_is_its_own_measure_and_a_plan_alone_builds_nothing(app, repo, script, model):
    script.verify = FAITHFUL
    pull = await opened(app, repo, {PATH: PLAN})
    assert calls_of(model, "verify") == []

    await after(app, pull.push({ORDERS: CODE}))
    assert "The plan is new in this change" in sticky(pull)


async def test_a_number_is_an_issue_or_a_pull_request(app, repo, script):
    script.verify = FAITHFUL
    issue, planning = repo.open_issue(PLAN), repo.open_pull({PATH: PLAN})

    assert "as the issue has it now" in sticky(await opened(app, repo, body=f"Plan: #{issue.number}"))
    assert f"as pull request {planning.number} has it" in sticky(
        await opened(app, repo, body=f"Plan: #{planning.number}")
    )
    assert "has no pull request or issue" in sticky(await opened(app, repo, body="Plan: #404"))


async def test_a_command_names_the_plan_for_later_pushes_too(app, planned, model):
    pull = await opened(app, planned, body="")
    for words in ("", "docs/plans/typo.md", PATH):
        await after(app, pull.comment(f"/harden verify {words}"))
    await after(app, pull.push({"app/page.py": "GRID = 12\n"}))

    assert [reply[:14] for reply in replies(pull)] == ["Say which plan", "No plan can be"]
    assert (check(pull).conclusion, len(model.calls)) == ("success", 2)


async def test_a_fork_spends_only_when_a_maintainer_asks(app, planned, model):
    pull = await opened(app, planned, author="stranger", fork=True)
    await after(app, pull.comment("/harden verify", author="stranger"))
    assert (check(pull).conclusion, model.calls) == ("neutral", [])

    await after(app, pull.comment("/harden verify"))
    assert check(pull).conclusion == "success"

    await after(app, pull.push({ORDERS: BEYOND}))
    assert (check(pull).conclusion, len(model.calls)) == ("neutral", 1)
    assert "4 done" not in sticky(pull)


@pytest.mark.parametrize(
    ("config", "more"),
    [("", {"draft": True}), ("", {"labels": ["no-harden"]}), ("max_auto_rounds: 0", {}), ("confirm: true", {})],
)
async def test_holds_are_never_green(app, planned, model, config, more):
    planned.commit({".github/planharden.yml": config + "\n"})
    pull = await opened(app, planned, **more)

    assert (check(pull).conclusion, model.calls) == ("neutral", [])
    assert f"Implementation of [`{PATH}`]" in check(pull).summary


async def test_it_can_be_switched_off(app, planned, model):
    planned.commit({".github/planharden.yml": "checks: {verify: false}\n"})
    pull = await opened(app, planned)
    await after(app, pull.comment("/harden verify"))

    assert (ours(pull, "summary"), model.calls) == ([], [])
    assert "switched off" in replies(pull)[0]


async def test_secrets_stay_out_and_model_text_is_inert(app, planned, script, model):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    script.verify = assessment(U1=outcome("missing", note="Ask @maintainer <img src=x>"))
    pull = await opened(app, planned, {ORDERS: f'{CODE}TOKEN = "{token}"\n', ".env": "COLOUR=ultramarine\n"})

    assert token not in model.calls[0].instruction
    assert "ultramarine" not in model.calls[0].instruction
    assert "`.env` (may hold secrets)" in sticky(pull)
    assert "Ask `@maintainer` &lt;img" in sticky(pull)


async def test_a_large_diff_is_read_step_by_step_and_the_rest_is_named(app, planned, model, monkeypatch):
    monkeypatch.setattr(limits, "DIFF_CHARACTERS", 1000)
    monkeypatch.setattr(limits, "DIFF_CALLS", 2)
    pull = await opened(app, planned, {f"a/{n}.py": f"x{n} = 1\n" * 80 for n in range(4)} | {ORDERS: CODE})

    assert len(model.calls) == 2
    assert "done" in row(pull, "U1")
    assert "**Not read:** `a/2.py` (too large), `a/3.py` (too large)." in sticky(pull)
    assert check(pull).conclusion == "neutral"


async def test_a_missing_step_is_not_fixed_by_a_model_that_can_no_longer_tell(app, planned, script):
    script.verify = assessment(U1=CANCELS, U2=REFUNDS, U3=outcome("missing"))
    pull = await opened(app, planned)
    script.verify = assessment(U1=CANCELS, U2=REFUNDS)
    await after(app, pull.push({ORDERS: CODE + "# Tidied.\n"}))
    assert check(pull).title == "Needs work: 1 blocking"

    script.verify = FAITHFUL
    await after(app, pull.push({ORDERS: CODE + "GRID = 12\n"}))
    assert check(pull).conclusion == "success"


async def test_a_fork_does_not_shed_its_findings_with_the_line(app, planned, script, model):
    script.verify = assessment(U1=CANCELS, U2=REFUNDS, U3=outcome("missing"))
    pull = await opened(app, planned, author="stranger", fork=True)
    await after(app, pull.comment("/harden verify"))
    await after(app, pull.edit("Nothing."))
    assert (check(pull).conclusion, len(model.calls)) == ("neutral", 1)
    assert "U3 is missing" in sticky(pull)

    await after(app, pull.comment("/harden dismiss F1 The page was restyled last week"))
    assert check(pull).conclusion == "success"


async def test_a_dismissal_outlasts_the_line_and_the_database(app, planned, script):
    script.verify = assessment(U1=CANCELS, U2=REFUNDS, U3=outcome("missing"))
    pull = await opened(app, planned)
    await after(app, pull.comment("/harden dismiss F1 The page was restyled last week"))
    await after(app, pull.edit("Nothing."))
    app.lose_database()
    await after(app, pull.edit(SAYS))

    assert check(pull).title == "Ready: 1 dismissed"


async def test_a_new_file_with_no_diff_is_named_unless_it_is_empty(app, planned):
    pull = await opened(app, planned, {ORDERS: CODE, "app/__init__.py": ""})
    assert check(pull).conclusion == "success"

    await after(app, pull.push({"app/export.py": "\0def export_csv(): ...\n"}))
    assert "**Not read:** `app/export.py` (binary or too large)." in sticky(pull)
    assert check(pull).conclusion == "neutral"


async def test_a_step_whose_file_was_not_read_is_not_called_missing(app, planned, script):
    planned.commit({PATH: PLAN.replace("Move the page to", "- Create: `web/grid.min.css`\n\nMove the page to")})
    script.verify = assessment(U1=CANCELS, U2=REFUNDS, U3=outcome("missing"))
    pull = await opened(app, planned, {ORDERS: CODE, "web/grid.min.css": "main{display:grid}\n"})

    assert "U3 could not be confirmed" in sticky(pull)


async def test_the_name_of_a_plan_and_its_text_are_inert_and_masked(app, planned):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    planned.commit({PATH: PLAN.replace("U2. Refund", f"U2. Refund | <img src=x> with {token}")})
    pull = await opened(app, planned, body=f'{SAYS}\nPlan: "a` <img src=y> [here](//x) `b.md"')

    shown = MarkdownIt().enable("table").render(sticky(pull) + "\n\n" + check(pull).summary)
    assert "No plan can be read" in shown
    assert [text for text in ("<img", 'href="//x', token) if text in shown] == []


@pytest.mark.parametrize(
    ("description", "claims"),
    [
        (
            "**Plan:** [the plan](docs/x.md) (steps S1-S3, and U5)",
            [PlanLine("docs/x.md", (("S1", "S3"), ("U5", "U5")))],
        ),
        ("- plan: `./docs/x.md`, 2 of them remain", [PlanLine("docs/x.md")]),
        ("**Plan: docs/x.md**\r\n_Plan: #7_", [PlanLine("docs/x.md"), PlanLine("#7")]),
        ("Plan: [part two](docs/x.md#part-two)", [PlanLine("docs/x.md")]),
        ("Plan: https://host/a/b/pull/7.", [PlanLine("#7")]),
        (
            "Plan: a.md, b.md steps U1, and #7; see c.md",
            [PlanLine("a.md"), PlanLine("b.md", (("U1", "U1"),)), PlanLine("#7")],
        ),
        ("Plan: specs/001-x/tasks.md T001..T004", [PlanLine("specs/001-x", (("T001", "T004"),))]),
        ("Plan: n/a\n\n> Plan: a.md\n\n<!--\nPlan: b.md\n-->\nPlan: https://other/c.md", []),
    ],
)
def test_ways_to_name_a_plan(description, claims):
    assert plan_lines_in(description, "https://host/a/b") == claims


@pytest.fixture
def branch(cli, script):
    cli.commit({PATH: PLAN, ORDERS: "ORDERS = {}\n"})
    cli.git("switch", "-qc", "cancel")
    cli.commit({ORDERS: BEYOND})
    script.verify = ASTRAY
    return cli


def test_the_command_line_compares_two_commits(branch):
    result = branch("verify", PATH, "--base", "main", "--format", "json", "--fail-on", "needs-work")

    assert result.status == 1
    assert [r["outcome"] for r in result.report["comparison"]["rows"]] == ["done", "done", "missing", "not checkable"]
    assert "app/orders.py:4" in branch("verify", PATH, "--base", "main").out
    assert "Left to other changes" in branch("verify", PATH, "--base", "main", "--steps", "U1", "--format=markdown").out


def test_the_command_line_refuses_bad_input_and_reports_failure(branch, script):
    assert "has no commit nowhere" in branch("verify", PATH, "--base", "nowhere").refusal
    assert "does not exist" in branch("verify", "docs/typo.md", "--base", "main").refusal
    assert "changes nothing" in branch("verify", PATH, "--base", "HEAD").refusal
    script.verify = {"items": [], "unplanned": []}
    assert branch("verify", PATH, "--base", "main").status == 3


def test_the_command_line_reads_a_moved_plan_from_the_base_and_needs_a_key(branch, model):
    branch.git("mv", PATH, "docs/done.md")
    branch.commit({"logo.png": b"\0\1", ".env": "COLOUR=ultramarine\n"})
    comparison = branch("verify", "docs/done.md", "--base", "main", "--format", "json").report["comparison"]
    assert (comparison["plan"], [file["why"] for file in comparison["unread"]]) == (
        PATH,
        ["may hold secrets", "binary"],
    )

    branch.set(ANTHROPIC_API_KEY="")
    result = branch("verify", PATH, "--base", "main", "--format", "json")
    assert (result.status, result.report["verdict"], len(model.calls)) == (0, "incomplete", 1)


def test_the_command_line_names_a_file_whose_name_is_not_utf8_as_unread(branch):
    branch.commit({os.fsdecode(b"caf\xe9.py"): "def export_csv(): ...\n"})
    comparison = branch("verify", PATH, "--base", "main", "--format", "json").report["comparison"]

    assert [file["why"] for file in comparison["unread"]] == ["binary or too large"]


def test_cases_with_a_change_are_evaluated_apart(cli, script, model):
    def respond(call):
        marks = [{"id": "R1", "defects": ["D1"], "problem": "reservations", "rating": "serious"}]
        verdicts = assessment(S1=outcome("done", "library/loans.py", "renewals: int"), S3=outcome("missing"))
        return {"marks": marks} if "marks" in call.schema["properties"] else verdicts(call)

    model.respond = respond
    result = cli("eval", str(resources.CASES / "loan-renewals-built"), "--yes", "--format", "json")

    assert [(each["mode"], each["recall"]) for each in result.json["modes"]] == [("verify", {"count": 1, "of": 3})]
