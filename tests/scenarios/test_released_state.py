"""What release 28a724d stored, queued and posted carries on. The tests know nothing of the source's modules."""

import html
import re
from contextlib import closing

import httpx
import pytest
from sqlalchemy import select, update

from planharden.store import tables
from planharden.store.history import History, Search
from planharden.store.sql import Sql
from tests.harness import released
from tests.harness.app import check, ours, sticky
from tests.harness.script import calls_of, critics_of, role_of
from tests.harness.server import Server

# By thread: the start of each finding's title, by its id.
OPEN = {
    "cancel": {"F1": "Anyone can cancel an order", "F2": "A retry refunds twice"},
    "links": {"F2": "The link to `design.md` leads nowhere"},
    "narrow": {"F1": "Addresses are public"},
    "receipts": {"F1": "Collides with pull request 6", "F2": "`app/mail.py` is no longer on main"},
    "wishes": {"F2": "Lists grow without end"},
    "offline": {"F1": "Prices are not checked"},
    "issue": {"F1": "Passwords are readable"},
}
DISMISSED = {
    "cancel": {"F3": ("The restyling is not needed", "The page is restyled anyway.")},
    "links": {"F1": ("`app/lniks.py` is not in the repository", "Another branch adds the file.")},
    "cents": {"F1": ("Collides with pull request 7: `docs/plans/receipts.md`", "We have agreed on an order.")},
    "wishes": {"F1": ("Links can be guessed", "The links are long and random.")},
    "build": {"F1": ("No step asks for this: A CSV export", "Support asked for the export.")},
}
NOTICES = {
    "fork": "**Not reviewed.** This pull request comes from a fork",
    "narrow": "The panel was narrowed",
    "build": "**Not read:** `uv.lock` (generated).",
}


@pytest.fixture
def start(app, model, script, tmp_path):
    """Starts the App on the release's database, or on only some of its tables."""

    async def start(only=None, url=f"sqlite:///{tmp_path / 'released.sqlite'}"):
        released.script_the_model(model, script)
        await released.restore(url, only)
        app.settings["database_url"] = url
        app.lose_database()

    return start


@pytest.fixture
async def world(github):
    return await released.rebuild(github)


def open_in(thread):
    return dict(re.findall(r"^\| \[?(F\d+)\S* \|[^|*]*\*\*(.+?)\*\*", sticky(thread), re.MULTILINE))


def dismissed_in(thread):
    found = re.findall(r"^- (F\d+) · (.+): dismissed by `maintainer`: (.+)$", sticky(thread), re.MULTILINE)
    return {id_: (title, reason) for id_, title, reason in found}


def assert_as_released(threads):
    for name, thread in threads.items():
        if name == "draft":
            assert (thread.comments, check(thread).title) == ([], "Incomplete: not reviewed")
            continue
        expected, shown = OPEN.get(name, {}), open_in(thread)
        assert {id_: title[: len(expected.get(id_, title))] for id_, title in shown.items()} == expected, name
        assert dismissed_in(thread) == DISMISSED.get(name, {}), name
        assert name not in NOTICES or NOTICES[name] in sticky(thread)


def posts(world):
    return {
        name: [(c.id, c.reactions) for c in thread.all_comments] + [r.id for r in getattr(thread, "all_reviews", ())]
        for name, thread in world.threads.items()
    }


async def stir(app, name, thread):
    """Has the App look at a thread again, with its plan and its diff unchanged, and shows that it did."""
    reads = len(app.github.reads)
    if name == "wishes":
        # A merged pull request has no events, but hears of the default branch.
        app.jobs.append(released.stored("jobs")["recheck"] | {"number": thread.number})
        await app.deliver()
    elif name == "issue":
        thread.close()
        thread.reopen()
    elif name == "build":
        thread.push({"uv.lock": "2\n"})
    else:
        thread.push({f"notes/{name}.txt": "Unrelated.\n"})
    await app.settle()
    assert any(read.path.endswith(f"/issues/{thread.number}/comments") for read in app.github.reads[reads:]), name
    if name not in ("wishes", "issue"):
        assert check(thread).conclusion in ("success", "neutral")
        assert name == "draft" or f"at `{thread.head[:7]}`" in sticky(thread)


async def stir_all(app, model, world):
    """Gives the roles of the model calls that each thread needed."""
    before, asked = posts(world), {}
    for name, thread in world.threads.items():
        calls = len(model.calls)
        await stir(app, name, thread)
        if model.calls[calls:]:
            asked[name] = sorted({role_of(call) for call in model.calls[calls:]})
    assert posts(world) == before
    assert_as_released(world.threads)
    return asked


async def test_every_thread_carries_on_with_the_database(app, model, world, start, database_url):
    await start(url=database_url)
    assert await stir_all(app, model, world) == {}


async def test_every_thread_carries_on_from_its_markers_alone(app, model, world, start):
    """No plan is reviewed again. A marker holds no comparison's steps, nor the other plan of a collision."""
    await start(only=[])
    assert await stir_all(app, model, world) == {"build": ["verify"], "receipts": ["collision"]}


async def test_the_stored_replies_still_answer_what_is_asked_as_it_was(app, github, model, start):
    """The judge, the collisions and the comparison are. The critics and the editor have other prompts."""
    await start(only=["replies"])
    world = await released.play(github, lambda _: app.settle())
    assert_as_released(world.threads)
    assert {role_of(call) for call in model.calls} == {"critic", "editor"}


@pytest.mark.parametrize("only", [None, []], ids=["database", "markers"])
async def test_the_lead_reads_a_released_plan_only_when_it_changes_or_on_request(app, model, world, start, only):
    await start(only)
    links, issue = world.threads["links"], world.threads["issue"]
    for thread in (links, issue):
        thread.comment("/harden review")
    await app.settle()
    assert model.calls == [] and "reviewed before there was a lead" in sticky(issue)
    issue.comment("/harden review critics:+lead")
    await app.settle()
    assert list(map(critics_of, calls_of(model, "critic"))) == [["lead"]]


async def test_after_a_push_to_a_released_plan_the_lead_is_shown_the_change(app, model, world, start):
    await start()
    world.threads["cancel"].push({"docs/plans/cancel.md": released.CANCEL + "Mail a receipt.\n"})
    await app.settle()
    lead = calls_of(model, "critic")[0]
    assert (critics_of(lead), "+Mail a receipt." in lead.instruction) == (["lead"], True)


@pytest.mark.parametrize("only", [None, []], ids=["database", "markers"])
async def test_findings_are_settled_fixed_and_numbered_onwards(app, world, start, only):
    await start(only)
    cancel, receipts = world.threads["cancel"], world.threads["receipts"]
    [retry] = [comment for comment in cancel.review_comments if "A retry refunds twice" in comment.body]
    cancel.reply(retry, "/harden dismiss The provider ignores a retry.")
    await app.settle()
    cancel.push({"docs/plans/cancel.md": released.CANCEL + "Mail the old password.\n"})
    receipts.push({"docs/plans/receipts.md": released.RECEIPTS.replace("app/mail.py", "app/post/mail.py")})
    world.threads["cents"].close()
    await app.settle()
    assert open_in(cancel) == {"F1": "Anyone can cancel an order", "F4": "Passwords are readable"}
    assert sorted(dismissed_in(cancel)) == ["F2", "F3"]
    assert check(receipts).title == "Ready: 2 fixed"


async def test_what_was_settled_at_a_merge_holds_in_a_later_pull_request(app, world, start):
    await start()
    later = world.shop.open_pull({released.WISHES_PATH: released.WISHES.replace("by link.", "by link or code.")})
    await app.settle()
    assert "Lists grow without end" in sticky(later)
    assert dismissed_in(later) == DISMISSED["wishes"]


async def test_the_plan_records_serve_new_work(app, model, world, start):
    await start()
    build = world.shop.open_pull(
        {"app/wishes.py": "def store(wish):\n    pass\n"}, body=f"Plan: {released.WISHES_PATH}"
    )
    await app.settle()
    assert "as approved in pull request 8" in sticky(build)
    assert "_Accepted finding:_ Lists grow without end" in sticky(build)
    assert len(calls_of(model, "verify")) == 1
    world.shop.commit({"app/wishes.py": None})
    await app.settle()
    assert open_in(world.threads["wishes"])["F3"] == "`app/wishes.py` is no longer on main"


async def test_held_threads_are_reviewed_once_they_are_let_go(app, world, start):
    await start()
    fork, draft = world.threads["fork"], world.threads["draft"]
    fork.comment("/harden review")
    draft.mark_ready()
    await app.settle()
    assert [(check(pull).conclusion, len(ours(pull, "summary"))) for pull in (fork, draft)] == [("success", 1)] * 2


async def test_the_days_spending_still_counts(app, model, world, start):
    [spent] = released.stored("database")["tables"]["spending"]
    app.settings["planharden_daily_budget_usd"] = 1000
    await start()
    world.threads["draft"].mark_ready()
    await app.settle()
    assert sum(row.dollars for row in await app.sql.rows(select(tables.spending))) > spent["dollars"] > 0


@pytest.fixture
def run_job(app, github, world, start):
    async def run_job(kind):
        await start()
        released.play_the_last_minute(world)
        github.take_deliveries()
        app.jobs.append(released.stored("jobs")[kind])
        await app.deliver()

    return run_job


async def test_a_queued_plain_job_reviews_its_pull_request(world, run_job):
    await run_job("plain")
    assert open_in(world.threads["coupons"]) == {"F1": "Addresses are public"}


@pytest.mark.parametrize("kind", ["command", "acknowledged"])
async def test_a_queued_command_is_carried_out(model, world, run_job, kind):
    """Before it is acknowledged, the job also reads the thread's stored interruptions."""
    await run_job(kind)
    cancel = world.threads["cancel"]
    assert dismissed_in(cancel) == DISMISSED["cancel"] | {
        "F2": ("A retry refunds twice", "The provider ignores a retry.")
    }
    assert (len(ours(cancel, "reply")), model.calls) == (1, [])


@pytest.mark.parametrize("kind", ["push", "recheck"])
async def test_a_queued_push_or_recheck_tells_the_plan_of_its_lost_file(model, world, run_job, kind):
    await run_job(kind)
    assert open_in(world.threads["cancel"]) == OPEN["cancel"] | {"F4": "`app/cancel.py` is no longer on main"}
    assert model.calls == []


async def test_a_queued_uninstall_deletes_that_repository_alone(app, world, run_job):
    await run_job("uninstall")
    dump = released.stored("database")["tables"]
    assert str(world.old.id) in {row["scope"] for row in dump["casefiles"]}
    for table in tables.SCOPED:
        kept = [row["scope"] for row in dump.get(table.name, ()) if row["scope"].startswith(str(world.shop.id))]
        assert sorted(row.scope for row in await app.sql.rows(select(table.c.scope))) == sorted(kept), table.name


async def test_a_new_interruption_joins_the_stored_one(app, world, start):
    await start()
    cancel = world.threads["cancel"]
    stop = cancel.comment("/harden stop")
    await app.settle()
    [row] = await app.sql.rows(select(tables.interruptions))
    stops = [comment.id for comment in cancel.comments if comment.body == stop.body]
    assert [str(id_) in row.content for id_ in stops] == [True, True]


async def test_a_job_that_failed_under_the_release_needs_attention_unless_one_has_followed_it(database_url):
    await released.restore(database_url)
    runs = released.stored("database")["tables"]["runs"]
    followed, last = (run["id"] for run in runs if (run["repository"], run["number"]) == ("acme/shop", 2))
    with closing(Sql.open(database_url, released.stored("database")["revision"])) as sql:
        await sql.run(
            *(update(tables.runs).filter_by(id=id_).values(verdict="", failure="No.") for id_ in (followed, last))
        )
    with closing(Sql.open(database_url)) as sql:
        assert [run.id for run in await History(sql).needing_attention("")] == [last]
        assert len(await History(sql).threads(Search(), 99)) == len({(run["scope"], run["number"]) for run in runs})


async def test_the_dashboard_opens_every_past_job(github, model, world, database_url, tmp_path):
    await released.restore(database_url)
    runs, password = released.stored("database")["tables"]["runs"], "a dummy password"
    with Server(github, model, tmp_path, DATABASE_URL=database_url, PLANHARDEN_DASHBOARD_PASSWORD=password) as server:
        async with httpx.AsyncClient(base_url=server.url, auth=("", password)) as client:
            front = (await client.get("/dashboard")).raise_for_status().text
            pages = [(await client.get(f"/dashboard/reviews/{run['id']}")).raise_for_status().text for run in runs]
    assert [text in front for text in (runs[-1]["id"], "Plan issue", "scope-creep")] == [True] * 3
    assert [run["title"] in page for run, page in zip(runs, pages, strict=True)] == [True] * len(runs)
    everything = html.unescape("".join(pages))
    for text in ("Anyone can cancel an order", "Restyle the page.", "Collides with pull request 6", "A CSV export"):
        assert text in everything
