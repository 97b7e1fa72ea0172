"""Wayfinder: how maps and tickets are assembled and checked, in the App and on the command line."""

import pytest

from tests.harness.app import sticky
from tests.harness.maps import (
    ANSWER,
    DESTINATION,
    MAP,
    OWN_SERVERS,
    QUESTION,
    heard_by,
    open_map,
    open_ticket,
    record,
    resolve,
    states,
)
from tests.harness.script import finding


@pytest.fixture
def review(cli, github):
    cli.sign_in(github)
    return lambda issue, *options: cli("review", issue.url, "--format", "json", *options).report


@pytest.fixture
def checked(review):
    return lambda map_: [found["title"] for found in review(map_, "--checks-only")["findings"]]


def test_a_map_is_read_with_its_tickets_and_the_resolutions_behind_its_decisions(model, repo, review):
    map_ = open_map(repo)
    done, ready, blocked = (open_ticket(repo, map_, title=title) for title in ("Storage", "Format", "Columns"))
    blocked.block_on(ready)
    resolve(done, ANSWER + " More." * 400 + " The end.")
    record(map_, done, "On disk.")
    report = review(map_)
    [heard] = heard_by(model, "map")
    assert all(text in heard for text in (DESTINATION, "Ticket #3: Format", "#4: blocked by #3", ANSWER))
    assert ("The end." in heard, "first 2,000 characters of 1 long resolution" in str(report)) == (False, True)
    assert [(node["status"], node["blockers"]) for node in report["graph"]] == [
        ("done", []),
        ("ready", []),
        ("blocked", ["#3"]),
    ]
    assert (report["kind"], report["verdict"], report["notes"], report["broken_premises"]) == ("map", "ready", [], [])


def test_a_large_map_says_what_was_left_out(model, repo, review):
    map_ = open_map(repo)
    tickets = [open_ticket(repo, body="Part of #1", title=f"Question {n}") for n in range(101)]
    for ticket in tickets[:21]:
        resolve(ticket, f"{ticket.title}: {ANSWER}")
        record(map_, ticket, "On disk.")
    report = review(map_)
    assert (len(report["graph"]), heard_by(model, "map")[0].count(ANSWER)) == (100, 20)
    assert all(said in str(report["notices"]) for said in ("first 100 of 101 tickets", "last 20 of 21 resolutions"))


def test_a_ticket_is_read_with_its_map_which_is_only_evidence(model, repo, review, script):
    cited = [{"path": "map", "quote": OWN_SERVERS}]
    script.finds("ticket", finding("Decided", "a finished export", evidence=cited), finding("In the map", OWN_SERVERS))
    report = review(open_ticket(repo, open_map(repo)))
    [heard] = heard_by(model, "ticket")
    assert all(text in heard for text in (DESTINATION, OWN_SERVERS, "Exports on a schedule"))
    assert ("very large accounts" in heard, heard_by(model, "resolution")) == (False, [])
    assert [(found["title"], found["path"]) for found in report["findings"]] == [("Decided", "issue 2")]
    assert [drop["title"] for drop in report["dropped"]] == ["In the map"]


@pytest.mark.parametrize(
    ("comments", "draft", "said"),
    [
        ([ANSWER, "/harden review\n\nIn memory."], "In memory.", "the text below `/harden`"),
        (["An earlier thought, long enough to be taken for one.", ANSWER, "Thanks!"], ANSWER, "the latest comment"),
        (["Thanks!"], "In the database.", "the answer in the body"),
    ],
)
async def test_the_three_sources_of_a_draft(app, model, repo, script, comments, draft, said):
    script.finds("resolution", finding("It gives no reason", draft))
    ticket = open_ticket(repo, body=QUESTION + "\n## Answer\n\nIn the database.\n", label="wayfinder:ticket")
    for comment in comments:
        ticket.comment(comment)
    ticket.comment("A passer-by would keep every export on a tape, for ever.", author="stranger")
    await app.settle()
    assert f"The resolution reviewed is {said}" in sticky(ticket)
    assert "It gives no reason" in sticky(ticket)
    assert not any("tape" in call.text.split() or "earlier thought" in call.text for call in model.calls)


@pytest.mark.parametrize(
    ("rest", "answered"),
    [
        ("## Resolution\n\nOn disk.", True),
        ("**Answer:** on disk.", True),
        ("## Answer\n\n<!-- Fill in when closing. -->", False),
        ("## Answer\n\n### Where\n\nOn disk.", True),
        ("## Answer\n\n## Notes\n\nAsk support.", False),
        ("## Decision criteria\n\nCost.", False),
    ],
)
def test_what_is_an_answer_in_the_body(model, repo, review, rest, answered):
    review(open_ticket(repo, body=f"{QUESTION}\n{rest}\n"))
    assert bool(heard_by(model, "resolution")) == answered


@pytest.mark.parametrize("native", [True, False], ids=["github.com", "older server"])
@pytest.mark.parametrize("line", ["Part of #1", "**Parent map:** #1", "{url}", "Map: [Exports]({url})", "task list"])
async def test_a_map_is_found_without_the_native_link(app, github, model, repo, line, native):
    github.has_sub_issues = native
    map_ = open_map(repo, MAP + "\n## Tickets\n\n- [ ] #2\n" * (line == "task list"))
    open_ticket(repo, body=f"{line.format(url=map_.url)}\n\n{QUESTION}")
    await app.settle()
    assert (DESTINATION in heard_by(model, "ticket")[0], states(sticky(map_))) == (True, {2: "ready to start"})


def test_the_native_link_comes_first(model, repo, review):
    open_map(repo, "## Destination\n\nSomewhere else.\n")
    review(open_ticket(repo, open_map(repo), f"Part of #1\n\n{QUESTION}"))
    [heard] = heard_by(model, "ticket")
    assert (DESTINATION in heard, "Somewhere else" in heard) == (True, False)


def test_a_parent_that_is_no_map_is_not_taken_for_one(model, repo, review):
    report = review(open_ticket(repo, open_map(repo, label="bug"), f"Part of #1\nPart of #99\n\n{QUESTION}"))
    assert ("No map was found" in str(report["notices"]), DESTINATION in heard_by(model, "ticket")[0]) == (True, False)


async def test_a_link_that_arrives_after_the_review_brings_the_map_in(app, model, repo):
    map_, ticket = open_map(repo), open_ticket(repo, label="wayfinder:ticket")
    await app.settle()
    assert "No map was found" in sticky(ticket)
    map_.add_sub_issue(ticket)
    await app.settle()
    assert ("No map was found" in sticky(ticket), DESTINATION in heard_by(model, "ticket")[-1]) == (False, True)


async def test_a_link_that_arrives_a_moment_late_is_waited_for(app, github, model, repo):
    app.worker.debounce = 0.01
    map_, ticket = open_map(repo), open_ticket(repo, label="wayfinder:ticket")
    github.on("GET", "/issues/2/parent", lambda: map_.add_sub_issue(ticket), skip=1)
    await app.settle()
    assert [DESTINATION in heard for heard in heard_by(model, "ticket")] == [True]


@pytest.mark.parametrize(("private", "copied"), [(False, False), (True, True)])
def test_private_text_goes_only_into_a_private_repository(github, model, repo, review, private, copied):
    other = github.create_repo("acme/site", files={"README.md": "# Site\n"}, private=private)
    ticket, map_ = open_ticket(other, open_map(repo)), open_map(other, "## Destination\n\nA new site.\n")
    open_ticket(repo, map_, "Do we buy the rival?", "Takeover")
    reports = [review(ticket), review(map_)]
    seen = str(reports) + "".join(call.text for call in model.calls)
    assert [text in seen for text in (DESTINATION, "Takeover", "buy the rival")] == [copied] * 3
    assert ["private repository were left out" in str(report) for report in reports] == [not copied] * 2


@pytest.mark.parametrize(
    "written",
    [
        lambda body: body.replace("Not yet specified", "Fog"),
        lambda body: body.replace("Decisions so far", "Decisions-so-far"),
        lambda body: body.replace(f"## Destination\n\n{DESTINATION}\n\n", ""),
        lambda body: body.replace("so far\n", "so far\n<!-- One line each:\n- [title](#99): gist\n-->\n"),
        lambda body: body.replace("\n", "\r\n"),
    ],
    ids=["fog", "hyphens", "no destination", "template comments", "crlf"],
)
def test_maps_as_people_write_them(model, repo, review, written):
    map_ = open_map(repo)
    done, ticket = open_ticket(repo, map_), open_ticket(repo, map_, title="Format")
    resolve(done)
    record(map_, done, "On disk.")
    map_.edit(written(map_.body))
    report = review(map_)
    assert (report["verdict"], report["findings"], report["notes"]) == ("ready", [], [])
    assert ANSWER in heard_by(model, "map")[0]
    review(ticket)
    [heard] = heard_by(model, "ticket")
    assert [text in heard for text in ("On disk.", "very large accounts", "#99")] == [True, False, False]


@pytest.mark.parametrize("body", ["", None, "<!-- Ask one question. -->"])
@pytest.mark.parametrize("kind", ["map", "ticket"])
async def test_with_an_empty_body_the_title_is_reviewed(app, model, repo, kind, body):
    issue = repo.open_issue(body, title="Which format?", labels=[f"wayfinder:{kind}"])
    await app.settle()
    assert ("Which format?" in heard_by(model, kind)[0], "Nothing to address" in sticky(issue)) == (True, True)


async def test_a_map_under_another_is_a_map_and_a_ticket_of_the_outer_one(app, model, repo):
    outer, inner = open_map(repo, "## Destination\n\nSelf-service for everything.\n"), open_map(repo)
    outer.add_sub_issue(inner)
    open_ticket(repo, inner)
    await app.settle()
    assert (states(sticky(outer)), states(sticky(inner))) == ({2: "ready to start"}, {3: "ready to start"})
    assert [DESTINATION in heard for heard in heard_by(model, "ticket")] == [True]


async def test_closing_an_inner_map_updates_the_outer_one(app, repo):
    outer, inner = open_map(repo), open_map(repo)
    outer.add_sub_issue(inner)
    await app.settle()
    inner.close()
    await app.settle()
    assert states(sticky(outer)) == {2: "done"}


async def test_maps_that_name_each_other_as_parents_come_to_rest(app, repo):
    first, second = open_map(repo, f"Part of #2\n\n{MAP}"), open_map(repo, f"Part of #1\n\n{MAP}")
    await app.settle()
    assert (list(states(sticky(first))), list(states(sticky(second)))) == ([2], [1])


async def test_a_closed_ticket_is_missing_from_the_map_until_its_line_is_added(app, repo):
    map_ = open_map(repo)
    ticket, abandoned = open_ticket(repo, map_), open_ticket(repo, map_, title="Format")
    resolve(ticket)
    abandoned.close(reason="not_planned")
    await app.settle()
    assert ("`#2` is closed but missing" in sticky(map_), "`#3` is closed" in sticky(map_)) == (True, False)
    record(map_, ticket, "On disk.")
    await app.settle()
    assert "Nothing to address" in sticky(map_)


def test_a_decision_links_to_an_open_or_missing_ticket(repo, checked):
    map_ = open_map(repo, MAP.replace("so far\n", "so far\n\n- #99: CSV.\n"))
    record(map_, open_ticket(repo, map_), "On disk.")
    assert sorted(checked(map_)) == [
        "A decision links to #2, which is still open",
        "A decision links to #99, which does not exist",
    ]
    repo.commit({".github/planharden.yml": "checks:\n  wayfinder: false\n"})
    assert checked(map_) == []


@pytest.mark.parametrize("line", ["Blocked by: #4", "## Blocked by\n\n- #4", ""])
def test_blockers_in_a_circle(repo, checked, line):
    map_ = open_map(repo)
    first, second, third = open_ticket(repo, map_, f"{QUESTION}\n{line}\n"), *(open_ticket(repo, map_) for _ in "ab")
    second.block_on(first)
    third.block_on(second)
    if not line:
        assert checked(map_) == []
        first.block_on(third)
    assert checked(map_) == ["Tickets block each other in a circle: #2, #3, #4"]


def test_no_open_ticket_can_start(repo, checked):
    map_, outside = open_map(repo), repo.open_issue("Sign the contract.")
    open_ticket(repo, map_).block_on(outside)
    assert checked(map_) == ["No open ticket can start"]
    outside.close()
    assert checked(map_) == []


def test_two_circles_are_two_findings(repo, checked):
    map_ = open_map(repo)
    for blocker in (3, 2, 5, 4):
        open_ticket(repo, map_, f"Blocked by: #{blocker}")
    assert sorted(title[-6:] for title in checked(map_)) == ["#2, #3", "#4, #5"]


@pytest.mark.parametrize("origin", ["git@github.example:acme/shop.git", "https://github.example/acme/shop"])
def test_the_command_line_takes_a_number(cli, github, repo, origin):
    cli.sign_in(github)
    open_ticket(repo, open_map(repo))
    assert "no origin" in cli("review", "1").refusal
    cli.git("remote", "add", "origin", origin)
    assert "#2 Storage: ready" in cli("review", "1").out
    assert (cli("review", "#2", "--format", "json").report["kind"], github.writes) == ("ticket", [])


def test_a_draft_from_a_file_comes_before_the_comments(cli, model, repo, review, script):
    script.finds("resolution", finding("It gives no reason", "In memory."))
    cli.write({"draft.md": "In memory.\n"})
    ticket = open_ticket(repo, open_map(repo))
    ticket.comment(ANSWER)
    report = review(ticket, "--draft", "draft.md")
    assert [(found["title"], found["path"]) for found in report["findings"]] == [("It gives no reason", "resolution")]
    assert ("the draft that was given" in str(report), ANSWER in heard_by(model, "resolution")[0]) == (True, False)


@pytest.mark.parametrize(
    ("target", "draft", "message"),
    [
        ("acme/shop#1", "draft.md", "is not a ticket"),
        ("acme/shop#2", "empty.md", "is empty"),
        ("acme/shop#2", "nowhere.md", "does not exist"),
        ("draft.md", "draft.md", "--draft needs one ticket"),
    ],
)
def test_a_draft_that_cannot_be_used_costs_nothing(cli, github, model, repo, target, draft, message):
    cli.sign_in(github)
    cli.write({"draft.md": ANSWER, "empty.md": "\n"})
    open_ticket(repo, open_map(repo))
    assert message in cli("review", target, "--draft", draft).refusal
    assert model.calls == []


@pytest.mark.parametrize("path", ["/issues/2$", "/issues/2/parent", "/issues/1/sub_issues"])
def test_a_failed_fetch_shows_githubs_message_and_calls_no_model(cli, github, model, repo, path):
    cli.sign_in(github)
    ticket = open_ticket(repo, open_map(repo))
    github.fail("GET", path, 403, times=None, message="Resource protected by organization SAML enforcement")
    assert "SAML enforcement" in cli("review", ticket.url).refusal
    assert model.calls == []
