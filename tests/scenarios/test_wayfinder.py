"""Wayfinder: a whole map from charting to resolutions, and when planharden speaks."""

from collections import Counter

import pytest

from tests.fakes.model import Refusal
from tests.harness.app import ours, replies, sticky
from tests.harness.golden import assert_golden
from tests.harness.maps import ANSWER, MAP, QUESTION, heard_by, open_map, open_ticket, record, resolve, states
from tests.harness.script import critics_of, finding, role_of
from tests.harness.server import Server, eventually

TICKETS = {
    "Format": ("grilling", "Which file format does an export have?"),
    "Storage": ("research", "Where is a finished export kept?"),
    "Delivery": ("grilling", "How does the customer learn that an export is ready?"),
    "Columns": ("grilling", "Which columns does an export hold?"),
    "Sheets": ("prototype", "Does each year get its own sheet in the workbook?"),
    "Retention": ("grilling", "How long is a finished export kept?"),
    "Largest account": ("research", "How many orders does the largest account have?"),
    "Button": ("prototype", "Where on the account page does the button go?"),
    "Rate limit": ("grilling", "How many exports may one customer start in a day?"),
    "Currency": ("grilling", "In which currency are totals shown?"),
    "Test account": ("task", "Can we get a test account with ten years of orders?"),
    "Audit": ("research", "Must an export be recorded in the audit log?"),
}
VAGUE = finding("The question cannot be answered", "Where is a finished export kept?")
PREMISE = {"premise": "its own sheet in the workbook", "resolution": "One CSV file"}


def spent(model):
    """The calls since it was last asked: tickets' own, and the rest by role."""
    kinds = Counter("ticket" if "ticket" in critics_of(call) else role_of(call) for call in model.calls)
    model.calls.clear()
    return kinds


def breaks(script, ticket, **more):
    broken = {"ticket": f"#{ticket.number}"} | PREMISE | more
    script.answers("resolution", script.answer(["ticket", "resolution"]) | {"broken_premises": [broken]})


def against_the_map(title, quote, says, **more):
    return finding(title, quote, evidence=[{"path": "map", "quote": says}], **more)


async def test_a_map_is_charted_and_three_tickets_are_resolved(app, github, model, repo, script):
    map_ = open_map(repo)
    tickets = {
        title: open_ticket(repo, map_, f"## Question\n\n{question}\n", title, f"wayfinder:{kind}")
        for title, (kind, question) in TICKETS.items()
    }
    for blocked, blocker in (("Columns", "Format"), ("Retention", "Storage"), ("Rate limit", "Largest account")):
        tickets[blocked].block_on(tickets[blocker])
    await app.settle()
    assert spent(model) == {"ticket": 12, "critic": 4}
    assert [(write.method, write.path) for write in github.writes] == [("POST", "/repos/acme/shop/issues/1/comments")]
    assert Counter(states(sticky(map_)).values()) == {"ready to start": 9, "blocked": 3}

    breaks(script, tickets["Sheets"])
    resolve(tickets["Format"], "One CSV file, built on request and never stored, as every accounting tool reads CSV.")
    record(map_, tickets["Format"], "CSV, built on request and never stored.")
    await app.settle()
    assert spent(model) == {"ticket": 1, "critic": 1}

    stored = against_the_map("Storing exports contradicts the decision on the format", "in a bucket", "never stored")
    script.finds("resolution", stored)
    resolve(tickets["Storage"], "We keep each export in a bucket for a month, so that a second download is free.")
    record(map_, tickets["Storage"], "In a bucket, for a month.")
    await app.settle()
    assert spent(model) == {"ticket": 1, "critic": 1}

    weekly = against_the_map("A weekly export is out of scope", "every Monday", "Exports on a schedule")
    script.finds("resolution", weekly)
    resolve(tickets["Delivery"], "We mail a fresh export every Monday, so that nobody has to wait for one.")
    record(map_, tickets["Delivery"], "By mail, weekly.")
    await app.settle()
    assert spent(model) == {"ticket": 1, "critic": 1}

    spoken = {issue.title: len(ours(issue, "")) for issue in repo.conversations.values() if ours(issue, "")}
    assert spoken == {"Order exports": 1, "Storage": 1, "Delivery": 1}
    assert all("/comments" in write.path for write in github.writes)
    assert stored["title"] in sticky(tickets["Storage"])
    assert weekly["title"] in sticky(tickets["Delivery"])
    assert_golden("map.md", sticky(map_))
    assert_golden("ticket.md", sticky(tickets["Storage"]))


@pytest.mark.parametrize("label", ["wayfinder:map", "Wayfinder-Map", "wayfinder:ticket", "WAYFINDER-TICKET"])
async def test_these_labels_always_get_an_answer_and_one_review(app, github, model, repo, label):
    issue = repo.open_issue(QUESTION, labels=[label])
    await app.deliver(*await app.settle())
    assert "Nothing to address" in sticky(issue)
    assert len(heard_by(model, "map" if "map" in label.lower() else "ticket")) == 1
    assert [write.method for write in github.writes] == ["POST"]


@pytest.mark.parametrize("ask", [lambda t: t.label("harden"), lambda t: t.comment("/harden")], ids=["label", "command"])
async def test_a_typed_ticket_is_silent_until_asked(app, model, repo, ask):
    ticket = open_ticket(repo)
    await app.settle()
    assert (len(model.calls), ticket.comments) == (1, [])
    ask(ticket)
    await app.settle()
    assert "review: ready" in sticky(ticket)
    assert (len(heard_by(model, "security")), len(heard_by(model, "ticket"))) == (1, 1)


async def test_a_typed_ticket_speaks_when_something_is_found_and_an_edit_updates_it(app, model, repo, script):
    script.finds("ticket", VAGUE)
    ticket = open_ticket(repo)
    await app.settle()
    assert (VAGUE["title"] in sticky(ticket), len(model.calls)) == (True, 1)
    script.finds("ticket", finding("It asks two questions", "And who pays for it?"))
    ticket.edit(QUESTION + "\nAnd who pays for it?\n")
    await app.settle()
    assert "It asks two questions" in sticky(ticket)


async def test_a_failed_call_is_not_passed_off_as_silence(app, repo, script):
    script.answers("ticket", Refusal())
    ticket = open_ticket(repo)
    await app.settle()
    assert "This review is incomplete" in sticky(ticket)


@pytest.mark.parametrize(("reason", "comment"), [("completed", "Done."), ("not_planned", ANSWER)])
async def test_a_ticket_closed_without_a_resolution_only_updates_the_graph(app, model, repo, reason, comment):
    map_ = open_map(repo)
    ticket = open_ticket(repo, map_)
    await app.settle()
    model.calls.clear()
    ticket.comment(comment)
    ticket.close(reason=reason)
    await app.settle()
    assert (states(sticky(map_)), model.calls, ours(ticket, "")) == ({2: "done"}, [], [])
    ticket.reopen()
    await app.settle()
    assert states(sticky(map_)) == {2: "ready to start"}


@pytest.mark.parametrize("label", ["wayfinder:map", "wayfinder:ticket", "wayfinder:task"])
async def test_removing_the_label_stops_the_reviews(app, github, model, repo, label):
    issue = repo.open_issue(QUESTION, labels=[label, "bug"])
    await app.settle()
    assert model.calls
    before = len(model.calls), len(github.writes)
    issue.unlabel(label)
    issue.edit(QUESTION + "\nAnd for how long?\n")
    resolve(issue)
    await app.settle()
    assert (len(model.calls), len(github.writes)) == before


@pytest.mark.parametrize(("by", "calls"), [("triager", 1), ("charting[bot]", 1), ("reader", 0)])
async def test_whose_label_counts(app, model, repo, by, calls):
    repo.grant("triager", "triage")
    repo.grant("reader", "read")
    open_ticket(repo, author=by)
    await app.settle()
    assert len(model.calls) == calls
    open_ticket(repo, author="maintainer")
    await app.settle()
    assert len(model.calls) == calls + 1


async def test_a_strangers_template_adds_no_ticket_to_a_map_and_no_map_to_a_ticket(app, model, repo):
    map_ = open_map(repo)
    stray = open_ticket(repo, body="Part of #1\n\nCan I have a discount?", author="stranger")
    open_map(repo, "## Destination\n\nA discount.\n\n- [ ] #4\n", author="stranger")
    alone = open_ticket(repo, label="wayfinder:ticket")
    await app.settle()
    assert not any("discount" in call.text for call in model.calls)
    assert (states(sticky(map_)), "No map was found" in sticky(alone)) == ({}, True)
    stray.label("wayfinder:task")
    await app.settle()
    assert states(sticky(map_)) == {2: "ready to start"}


async def test_a_later_edit_without_permission_waits_for_the_command(app, model, repo):
    ticket = repo.open_issue(QUESTION, author="stranger")
    ticket.label("wayfinder:ticket")
    await app.settle()
    model.calls.clear()
    ticket.edit(QUESTION + "\nAnd for how long?\n", by="stranger")
    await app.settle()
    assert (model.calls, "changed since it was labelled" in sticky(ticket)) == ([], True)
    ticket.comment("/harden review")
    await app.settle()
    assert "And for how long?" in heard_by(model, "ticket")[0]
    ticket.edit(QUESTION + "\nAnd at what cost?\n", by="maintainer")
    await app.settle()
    assert "And at what cost?" in heard_by(model, "ticket")[1]


async def test_an_edit_between_the_label_and_its_job_is_not_reviewed(app, model, repo):
    ticket = repo.open_issue(QUESTION, author="stranger")
    ticket.label("wayfinder:ticket")
    ticket.edit("Something else entirely.", by="stranger")
    await app.settle()
    assert (model.calls, "changed since it was labelled" in sticky(ticket)) == ([], True)


async def test_labels_are_configurable(app, model, repo):
    repo.commit({".github/planharden.yml": "map_labels: epic\nticket_labels: [question]\n"})
    map_ = open_map(repo, label="Epic")
    ticket = open_ticket(repo, map_, label="question")
    open_ticket(repo)
    await app.settle()
    assert (states(sticky(map_)), ticket.comments, len(heard_by(model, "ticket"))) == ({2: "ready to start"}, [], 1)


@pytest.mark.parametrize("mend", [lambda t: t.close(), lambda t: t.edit("Which columns?")], ids=["closed", "reworded"])
async def test_a_broken_premise_is_listed_from_the_landing_until_it_is_dealt_with(app, repo, script, mend):
    map_ = open_map(repo)
    ticket, sibling = open_ticket(repo, map_), open_ticket(repo, map_, TICKETS["Sheets"][1], "Sheets")
    await app.settle()
    breaks(script, sibling)
    ticket.comment("/harden review\n\nOne CSV file, as every tool reads it.")
    await app.settle()
    assert (PREMISE["premise"] in sticky(ticket), PREMISE["premise"] in sticky(map_)) == (True, False)
    ticket.close()
    await app.settle()
    assert all(f"“{side}”" in sticky(map_) for side in PREMISE.values())
    mend(sibling)
    await app.settle()
    assert PREMISE["premise"] not in sticky(map_)


@pytest.mark.parametrize("side", ["premise", "resolution"])
async def test_a_broken_premise_needs_both_quotes(app, repo, script, side):
    map_ = open_map(repo)
    ticket, sibling = open_ticket(repo, map_), open_ticket(repo, map_, TICKETS["Sheets"][1], "Sheets")
    await app.settle()
    breaks(script, sibling, **{side: "words that nobody wrote"})
    resolve(ticket, "One CSV file, as every accounting tool can read it.")
    await app.settle()
    assert (script.replies["resolution"], "premise" in sticky(map_)) == ([], False)


async def test_a_title_cannot_break_out_of_the_graph(app, repo):
    map_ = open_map(repo)
    open_ticket(repo, map_, title='a"] --> b[<img> ``` @all #1; %%{é}')
    await app.settle()
    escaped = "a#34;#93; --#62; b#91;#60;img#62; #96;#96;#96; #64;all #35;1#59; #37;#37;#123;é#125;"
    assert f'  t0["#35;2 {escaped}<br>ready to start"]:::ready\n' in sticky(map_)


def test_the_server_reviews_a_burst_of_edits_once_and_then_updates_the_map(github, model, script, repo, tmp_path):
    map_ = open_map(repo)
    ticket = open_ticket(repo, map_)
    github.take_deliveries()
    with Server(github, model, tmp_path, PLANHARDEN_DEBOUNCE_SECONDS="1") as server:
        github.deliver_to(server.webhook)
        # Under the fake's lock no job can read the ticket half way, however slow the machine is.
        with github.lock:
            for days in range(3):
                ticket.edit(f"{QUESTION}\nIs it kept for {days} days?\n")
        eventually(lambda: map_.number in [entry["number"] for entry in server.logged("looked")])
    [heard] = heard_by(model, "ticket")
    assert "for 2 days" in heard
    assert (len(heard_by(model, "map")), states(sticky(map_))) == (1, {2: "ready to start"})


def test_a_job_that_waits_does_not_hold_up_a_command(github, model, script, repo, tmp_path):
    map_ = open_map(repo)
    github.take_deliveries()
    with Server(github, model, tmp_path, PLANHARDEN_DEBOUNCE_SECONDS="3600") as server:
        github.deliver_to(server.webhook)
        map_.edit(MAP + "- Invoices.\n")
        github.wait_for_deliveries()
        command = map_.comment("/harden review")
        eventually(lambda: server.logged("looked"))
        assert (len(server.logged("looked")), "rocket" in command.reactions, replies(map_)) == (1, True, [])
    assert "Nothing to address" in sticky(map_)
