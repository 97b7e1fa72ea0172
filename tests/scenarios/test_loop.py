"""/harden and `planharden harden`: every way that the loop stops, and what it leaves."""

import asyncio
import re
import subprocess
import threading

import pytest

from tests.fakes.model import Held, Refusal
from tests.harness.app import check, sticky
from tests.harness.golden import assert_golden
from tests.harness.plans import DOUBLE_REFUND, GUESTS, MENDED, OWNERSHIP, PATH, PLAN, RESTYLE
from tests.harness.script import calls_of, critics_of, finding, only_one_call_is_left, rounds

TOKENS = finding("Tokens never expire", "guest token", new="unexpired guest token", category="data")
MORE = finding("And another thing", "unexpired", new="fresh, unexpired", category="design")
TWICE_MENDED = MENDED.replace("customer's id", "customer's id or guest token")


@pytest.fixture
def harden(cli):
    cli.commit({PATH: PLAN, "app/orders.py": "ORDERS = {}\n"})
    cli.set(COLUMNS="100")
    return lambda *arguments, **more: cli("harden", PATH, *arguments, **more)


def test_it_stops_at_a_round_with_no_edit_and_prints_a_diff_that_applies(cli, harden, script):
    rounds(script, [OWNERSHIP, DOUBLE_REFUND, RESTYLE], [GUESTS], [])
    result = harden()
    assert_golden("harden.txt", result.err[result.err.index(PATH + "\n") :])
    assert (result.status, (cli.root / PATH).read_text()) == (0, PLAN)
    cli.git("apply", stdin=result.out.encode())
    assert (cli.root / PATH).read_text() == TWICE_MENDED


@pytest.mark.parametrize(("arguments", "count"), [((), 3), (("--rounds", "1"), 1)])
def test_it_stops_at_the_cap(harden, model, script, arguments, count):
    rounds(script, [OWNERSHIP], [GUESTS], [TOKENS], [MORE])
    result = harden(*arguments)
    assert ("reached its last round" in result.err, "unexpired" in result.out, "fresh" in result.out) == (
        True,
        count == 3,
        False,
    )
    assert sum("security" in critics_of(call) for call in model.calls) == count


def test_it_stops_on_rethink_and_applies_nothing_from_that_round(harden, script):
    rounds(script, [OWNERSHIP], [GUESTS, finding("Wrong system", "customer's id", objects_to_approach=True)])
    script.edits(rethink=[{"id": "Wrong system", "reason": "Orders live elsewhere."}])
    result = harden()
    assert ("needs a rethink" in result.err, "signed-in" in result.out, "guest" in result.out) == (True, True, False)


def test_it_stops_after_three_edits_in_a_row_that_fail_to_land(harden, script):
    rivals = [finding(title, "Load the order by its id", new=f"Find it by {title}") for title in ("one", "two", "six")]
    rounds(
        script,
        [OWNERSHIP | {"edit": {"old": "Load the order by its id", "new": "Fetch the customer's order"}}, *rivals],
    )
    result = harden()
    assert ("three edits in a row failed" in result.err, "Fetch the" in result.out) == (True, True)


@pytest.mark.parametrize(("returns", "stop"), [(1, "no safe edit"), (2, "kept coming back")])
def test_a_finding_that_returns_is_a_decision_and_a_second_return_stops_the_loop(harden, script, returns, stop):
    again = OWNERSHIP | {"quote": "signed-in customer's id", "edit": {"old": "signed-in", "new": "logged-in"}}
    other = finding("Keys collide", "key=order.id", new="key=refund.id")
    rounds(script, [OWNERSHIP, DOUBLE_REFUND], [again, other], [again] * (returns - 1))
    result = harden()
    assert (stop in result.err, "Came back after an edit: F1" in result.err) == (True, True)
    assert ("signed-in" in result.out, "logged-in" in result.out, "key=refund.id" in result.out) == (False, False, True)


def test_it_stops_when_a_later_round_fails_and_does_not_promise_ready(harden, script):
    script.answers("security", {"findings": [OWNERSHIP]}, Refusal())
    result = harden()
    assert (result.status, "the plan needs another review" in result.err) == (3, True)


def test_a_locked_section_is_left_alone(harden, script):
    rounds(script, [OWNERSHIP, DOUBLE_REFUND])
    result = harden("--lock", "u2. refund")
    assert ("signed-in" in result.out, "key=" in result.out) == (True, False)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-8-sig"])
def test_write_keeps_the_encoding_the_line_ends_and_a_secret(cli, harden, model, script, encoding):
    def saved(text):
        return (text.replace("money", "€") + "\nToken: " + "a1b2c3" * 3 + "\n").replace("\n", "\r\n").encode(encoding)

    cli.write({PATH: saved(PLAN)})
    rounds(script, [OWNERSHIP, DOUBLE_REFUND])
    harden("--write")
    assert (cli.root / PATH).read_bytes() == saved(MENDED)
    calls = len(model.calls)
    assert (harden("--write").out, len(model.calls)) == ("", calls)


def test_write_refuses_a_file_that_changed_meanwhile(cli, harden, script):
    rounds(script, [OWNERSHIP])
    script.editor = lambda call: cli.write({PATH: PLAN + "- Mine.\n"}) or {}
    result = harden("--write")
    assert (result.status, "changed while" in result.err, (cli.root / PATH).read_text()) == (
        2,
        True,
        PLAN + "- Mine.\n",
    )


def test_interactive_asks_worst_first_and_remembers(cli, harden, script):
    rounds(script, [RESTYLE, finding("Shipped orders", "mark it cancelled")])
    result = harden("--interactive", stdin="w\nRefuse shipped orders.\nd\nok\nd\nThe grid ships with this.\n")
    assert result.err.index("Decision 1 of 2: F1, high") < result.err.index("Decision 2 of 2: F2, medium")
    assert ("+**Decision:** Refuse shipped orders." in result.out, "is not dismissed" in result.err) == (True, True)
    again = harden("--interactive")
    assert (again.out, "Decision 1" in again.err) == (result.out, False)
    assert "dismissed" in [found["state"] for found in cli("review", "--format", "json").report["findings"]]


def test_interactive_offers_to_stop_after_three_skips(harden, script):
    quotes = ["mark it cancelled", "payment provider", "the new grid", "has not shipped"]
    rounds(script, [finding(f"About {quote}", quote) for quote in quotes])
    result = harden("--interactive", stdin="s\ns\ns\n\n")
    assert ("three skips in a row" in result.err, "Decision 4" in result.err) == (True, False)


def patch_in(text):
    return re.search(r"Patch for.*?\n(`{3,})diff\n(.*?)\1\n", text, re.DOTALL)[2]


async def test_on_a_pull_request_suggestions_and_the_patch_give_the_loops_text(app, cli, model, repo, script):
    repo.commit({".github/planharden.yml": "max_inline: 1\n"})
    rounds(script, [OWNERSHIP, DOUBLE_REFUND], [GUESTS], [])
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    command = pull.comment("/harden")
    deliveries = await app.settle()
    assert_golden("hardened.md", sticky(pull))
    [comment] = pull.review_comments
    assert (GUESTS["title"] in comment.body, command.reactions) == (True, ["eyes", "rocket"])
    calls = len(model.calls)
    pull.comment("/harden")
    await app.deliver(*deliveries)
    await app.settle()

    patch = patch_in(sticky(pull))
    pull.commit_suggestion(comment)
    cli.write({PATH: pull.read(PATH)})
    cli.git("apply", stdin=patch.encode())
    assert (cli.root / PATH).read_text() == TWICE_MENDED
    pull.push({PATH: TWICE_MENDED})
    await app.settle()
    assert (check(pull).conclusion, len(model.calls)) == ("success", calls)


async def test_a_superseded_suggestion_loses_its_block_first(app, github, repo, script):
    wider = finding(
        "Name the route",
        "Add `POST",
        old="orders.py`\n\nAdd `POST",
        new="orders.py`\n- Modify: `README.md`\n\nAdd a `POST",
    )
    rounds(script, [OWNERSHIP], [wider], [])
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    writes = len(github.writes)
    pull.comment("/harden")
    await app.settle()
    old, new = pull.review_comments
    assert (old.suggestion, "superseded" in old.body, "signed-in" in new.suggestion) == (None, True, True)
    paths = [write.path for write in github.writes[writes:]]
    assert paths.index(f"/repos/acme/shop/pulls/comments/{old.id}") < paths.index("/repos/acme/shop/pulls/1/reviews")


async def test_a_crlf_file_gets_a_patch_that_survives_copying(app, cli, repo, script):
    rounds(script, [OWNERSHIP, DOUBLE_REFUND])
    pull = repo.open_pull({PATH: PLAN.replace("\n", "\r\n")}, draft=True)
    pull.comment("/harden")
    await app.settle()
    cli.write({PATH: PLAN.replace("\n", "\r\n")})
    command = re.search(r"```sh\n(.*?)```", sticky(pull), re.DOTALL)[1]
    await asyncio.to_thread(subprocess.run, ["sh", "-c", command], cwd=cli.root, check=True)
    assert (cli.root / PATH).read_bytes() == MENDED.replace("\n", "\r\n").encode()


@pytest.mark.parametrize("pasted", [False, True])
async def test_an_issue_or_pasted_text_gets_the_diff_and_the_revised_text(app, repo, script, pasted):
    rounds(script, [OWNERSHIP, DOUBLE_REFUND, RESTYLE])
    issue = repo.open_issue("" if pasted else PLAN)
    issue.comment("/harden\n\n" + PLAN * pasted)
    await app.settle()
    assert (f"````markdown\n{MENDED}````" in sticky(issue), "+refund(order.total, key" in sticky(issue)) == (True, True)
    issue.comment("/harden answer F3 Keep it small.")
    await app.settle()
    assert "while we are there.\n\n**Decision:** Keep it small.\n\n## Acceptance" in sticky(issue)


@pytest.mark.parametrize(("command", "suggestions"), [("/harden stop", 0), ('/harden lock:"U2"', 1)])
async def test_stop_and_lock_reach_a_run_that_is_under_way(app, github, model, repo, script, command, suggestions):
    release = threading.Event()
    script.answers("security", Held({"findings": [OWNERSHIP, DOUBLE_REFUND]}, release))
    pull = repo.open_pull({PATH: PLAN}, draft=True)
    await app.settle()
    pull.comment("/harden")
    run = asyncio.create_task(app.deliver(*github.take_deliveries()))
    while not only_one_call_is_left(model):  # noqa: ASYNC110 - the fake runs in another thread
        await asyncio.sleep(0.02)
    pull.comment(command)
    [delivery] = github.take_deliveries()
    await app.client.post("/webhook", content=delivery.body, headers=delivery.headers)
    job = app.jobs.pop()
    await app.worker.acknowledge(job)
    release.set()
    await run
    await app.worker.look(job)
    if suggestions:
        assert [comment.line for comment in pull.review_comments if comment.suggestion] == [14]
    else:
        assert ("told to stop" in sticky(pull), calls_of(model, "editor")) == (True, [])
        assert not any("What has changed" in call.instruction for call in model.calls)
