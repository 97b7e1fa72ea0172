"""The history that release 28a724d lived through, and the loading of what it left behind.

The files in tests/stored/28a724d/ hold this history's ids and commits, so nothing that people do in it may change.
"""

import itertools
import json
from datetime import UTC, date, datetime
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from sqlalchemy import Date, DateTime, MetaData

from planharden.store.sql import Sql
from tests.fakes.github import gitstore
from tests.fakes.github.records import Anchor, CheckRun, Comment, Review, ReviewComment
from tests.fakes.model import ToolUse
from tests.harness.script import assessment, finding, outcome, unplanned

STORED = Path(__file__).parents[1] / "stored" / "28a724d"
# It stands for the fake's address, whose port differs from run to run.
ADDRESS = "https://github.example"
_IDS_A_STEP = 1000
_NAMES = ["cancel", "links", "fork", "draft", "narrow", "orders", "mail", "wishes", "offline", "issue", "coupons"]
FILES = {f"app/{name}.py": f"def {name}():\n    return {name!r}\n" for name in _NAMES} | {"uv.lock": "1\n"}


def plan(title, *steps):
    """Each step is a file to modify and what to do in it."""
    units = "".join(
        f"### U{n}. Change {Path(path).stem}\n\n**Files:**\n- Modify: `{path}`\n\n{text}\n\n"
        for n, (path, text) in enumerate(steps, 1)
    )
    return f"# {title}\n\n## Goal\n\n{title}, for every customer.\n\n## Implementation units\n\n{units}"


CANCEL = plan("Cancel orders", ("app/cancel.py", "Load the order by its id.\n\nRefund the total.\n\nRestyle the page."))
LINKS = plan("Shorten links", ("app/links.py", "Follow [the design](design.md)."), ("app/lniks.py", "Count visits."))
NARROW = plan("Export addresses", ("app/narrow.py", "Serve the export to anyone."))
CENTS = plan("Keep totals in cents", ("app/orders.py", "Make `total` return whole cents."))
RECEIPTS = plan("Send receipts", ("app/orders.py", "Print `total` as dollars."), ("app/mail.py", "Attach the receipt."))
WISHES = plan("Keep wish lists", ("app/wishes.py", "Store each wish.\n\nShare lists by link.\n\nKeep them for ever."))
OFFLINE = plan("Import prices", ("app/offline.py", "Trust the supplier's file."))
ISSUE = plan("Reset passwords", ("app/issue.py", "Mail the old password."))
WISHES_PATH = "docs/plans/wishes.md"
BUILT = {"app/wishes.py": "def store(wish):\n    return [wish]\n" + "\n" * 9 + "def export_csv():\n    return ''\n"}

# A critic raises each of these for any plan that has its quote.
FINDINGS = {
    "security": [
        finding("Anyone can cancel an order", "Load the order by its id", "U1", "critical", new="Load one's own order"),
        finding("Addresses are public", "Serve the export to anyone", "U1"),
        finding("Links can be guessed", "Share lists by link", "U1"),
        finding("Prices are not checked", "Trust the supplier's file", "U1"),
        finding("Passwords are readable", "Mail the old password", "U1"),
    ],
    "edge-cases": [
        finding("A retry refunds twice", "Refund the total", "U1", category="edge-case"),
        finding("Lists grow without end", "Keep them for ever", "U1", "medium", category="edge-case"),
    ],
    "scope-creep": [finding("The restyling is not needed", "Restyle the page", "U1", "medium", category="scope")],
}


def script_the_model(model, script):
    """Makes each answer depend on the request alone."""

    def collision(call):
        quotes = sorted(("return whole cents", "as dollars"), key=call.text.find)
        ruling = {"first_quote": quotes[0], "second_quote": quotes[1], "why": "Cents are printed as dollars."}
        return {"collide": True, "remedy": "Divide by 100."} | ruling

    def respond(call):
        for critic, findings in FINDINGS.items():
            script.finds(critic, *(each for each in findings if each["quote"] in call.text))
        if "# Critic: codebase" in call.instruction and "Refund the total" in call.text and not call.turn:
            return ToolUse(("search", {"text": "def cancel"}))
        return script(call)

    script.collision, model.respond = collision, respond
    export = unplanned("A CSV export", "app/wishes.py", "def export_csv():")
    script.verify = assessment(export, U1=outcome("done", "app/wishes.py", "def store(wish):"))


def _fixed_commit_times():
    return mock.patch.object(gitstore, "time", SimpleNamespace(time=lambda: 1_790_000_000))


async def play(github, react):
    """Plays what people did. `react(ids)` gives the App its turn, in which what it makes gets ids from that range."""
    starts = itertools.count(6_000_000_000, _IDS_A_STEP)

    async def turn():
        start = next(starts)
        github.next_id = itertools.count(start).__next__
        await react(range(start, start + _IDS_A_STEP // 2))
        github.next_id = itertools.count(start + _IDS_A_STEP // 2).__next__

    with _fixed_commit_times():
        shop, old = github.create_repo("acme/shop", FILES), github.create_repo("acme/old", FILES)
        threads = {}

        async def opened(name, text, **more):
            threads[name] = shop.open_pull({f"docs/plans/{name}.md": text}, title=f"Plan {name}", **more)
            await turn()

        async def say(name, *commands):
            for command in commands:
                threads[name].comment(command)
                await turn()

        old.open_pull({"docs/plans/cents.md": CENTS})
        await opened("cancel", CANCEL)
        await say("cancel", "/harden dismiss F3 The page is restyled anyway.", "/harden stop", "/harden help")
        await opened("links", LINKS)
        await say("links", "/harden dismiss F1 Another branch adds the file.")
        await opened("fork", plan("Rate shops", ("app/fork.py", "Add stars.")), author="stranger", fork=True)
        await opened("draft", plan("Wrap gifts", ("app/draft.py", "Add paper.")), draft=True)
        await opened("narrow", NARROW, draft=True)
        await say("narrow", "/harden review critics:security")
        await opened("cents", CENTS)
        await opened("receipts", RECEIPTS)
        await say("cents", "/harden dismiss F1 We have agreed on an order.")
        shop.commit({"app/mail.py": None, "app/post/mail.py": FILES["app/mail.py"]})
        await turn()
        await opened("wishes", WISHES)
        await say("wishes", "/harden dismiss F1 The links are long and random.", "/harden accept F2")
        threads["wishes"].merge()
        await turn()
        body = f"Plan: #{threads['wishes'].number}"
        threads["build"] = shop.open_pull(BUILT | {"uv.lock": "2\n"}, title="Build wish lists", body=body)
        await turn()
        await say("build", "/harden dismiss F1 Support asked for the export.")
        github.git_down = True
        await opened("offline", OFFLINE)
        github.git_down = False
        threads["issue"] = shop.open_issue(ISSUE, title="Plan issue", labels=["harden"])
        await turn()
    return SimpleNamespace(shop=shop, old=old, threads=threads)


def play_the_last_minute(world):
    """Plays the events whose jobs were still waiting when the release was stopped."""
    with _fixed_commit_times():
        coupons = plan("Give coupons", ("app/coupons.py", "Serve the export to anyone."))
        world.threads["coupons"] = world.shop.open_pull({"docs/plans/coupons.md": coupons})
        world.threads["cancel"].comment("/harden dismiss F2 The provider ignores a retry.")
        world.shop.commit({"app/cancel.py": None})
        world.old.leave_installation()


def stored(name, address=ADDRESS):
    return json.loads((STORED / f"{name}.json").read_text(encoding="utf-8").replace(ADDRESS, address))


async def rebuild(github):
    """Plays the history with no App running, and puts what the release posted in its places."""
    posted, bot = stored("github", github.server_url), github.bot_login

    async def react(ids):
        for item in (each for each in posted if each["id"] in ids):
            fields = dict(item)
            kind, repo = fields.pop("kind"), github.find_repo(fields.pop("repository"))
            thread = repo.conversations.get(fields.pop("number", 0))
            if kind == "check":
                repo.check_runs.append(CheckRun(**fields))
            elif kind == "review":
                thread.all_reviews.append(Review(parent=thread, author=bot, **fields))
            elif kind == "comment":
                thread.all_comments.append(Comment(parent=thread, author=bot, **fields))
            elif kind == "reaction":
                [comment] = [each for each in thread.all_comments if each.id == item["comment"]]
                comment.reaction_ids[bot, item["content"]] = item["id"]
            else:
                [fields["review"]] = [each for each in thread.all_reviews if each.id == item["review"]]
                fields["original"], resolver = Anchor(**item["original"]), fields.pop("resolved_by")
                thread.all_comments.append(ReviewComment(parent=thread, author=bot, **fields))
                if resolver:
                    thread.resolvers[thread.all_comments[-1].thread_id] = resolver

    world = await play(github, react)
    github.take_deliveries()
    return world


async def restore(url, only=None):
    """Fills a database of the release's schema. Times move up to the present, since old rows would expire."""
    dump, now = stored("database"), datetime.now(UTC)
    recorded = datetime.fromisoformat(dump["recorded_at"])

    def value(column, text):
        if isinstance(column.type, DateTime):
            return datetime.fromisoformat(text).replace(tzinfo=UTC) + (now - recorded)
        if isinstance(column.type, Date):
            return date.fromisoformat(text) + (now.date() - recorded.date())
        return text

    def fill(connection):
        schema = MetaData()
        schema.reflect(connection)
        for name in dump["tables"] if only is None else only:
            table = schema.tables[name]
            for row in dump["tables"][name]:
                connection.execute(table.insert().values({key: value(table.c[key], row[key]) for key in row}))

    sql = Sql.open(url, dump["revision"])
    try:
        await sql.transaction(fill)
    finally:
        sql.close()
