"""Wrote the files beside it, when pytest ran it against the source of 28a724d. It runs against no later source."""

import json
from dataclasses import asdict
from datetime import UTC, datetime

from planharden.server.journal import Journal
from sqlalchemy import select, text

from planharden.server.metrics import Metrics
from planharden.store import tables
from planharden.store.history import History
from planharden.store.housekeeping import Housekeeping
from tests.fakes.github.records import ReviewComment
from tests.harness import released


def picked(item, *names):
    return {name: getattr(item, name) for name in ("id", *names)}


def posts_on(thread, bot):
    for review in getattr(thread, "all_reviews", ()):
        yield {"kind": "review"} | picked(review, "body", "state", "commit_id", "implicit")
    for comment in thread.all_comments:
        for (_, content), id_ in comment.reaction_ids.items():
            yield {"kind": "reaction", "id": id_, "comment": comment.id, "content": content}
        if isinstance(comment, ReviewComment):
            place = {"kind": "inline", "review": comment.review.id, "original": asdict(comment.original)}
            yield place | picked(comment, "body", "original_commit_id", "in_reply_to", "resolved_by")
        elif comment.author == bot:
            yield {"kind": "comment"} | picked(comment, "body")


def posts(github):
    for name, repo in github.repos.items():
        for run in repo.check_runs:
            yield {"repository": name, "kind": "check"} | asdict(run)
        for number, thread in repo.conversations.items():
            yield from ({"repository": name, "number": number} | post for post in posts_on(thread, github.bot_login))


async def test_record(app, github, model, script):
    def write(name, value):
        dumped = json.dumps(value, indent=1, ensure_ascii=False, default=str)
        (released.STORED / f"{name}.json").write_text(dumped.replace(github.server_url, released.ADDRESS) + "\n")

    released.script_the_model(model, script)
    app.worker.journal = Journal(History(app.sql), Metrics(), keeps_details=True)
    world = await released.play(github, lambda _: app.settle())
    await Housekeeping(app.sql).claim("expire", 3600)
    write("github", sorted(posts(github), key=lambda post: post["id"]))
    rows = {t.name: [row._asdict() for row in await app.sql.rows(select(t))] for t in tables.metadata.sorted_tables}
    [[revision]] = await app.sql.rows(text("SELECT version_num FROM alembic_version"))
    write("database", {"revision": revision, "recorded_at": datetime.now(UTC), "tables": rows})

    released.play_the_last_minute(world)
    for delivery in github.take_deliveries():
        await app.client.post("/webhook", content=delivery.body, headers=delivery.headers)
    jobs = dict(zip(("plain", "command", "push", "uninstall"), app.jobs, strict=True))
    [jobs["acknowledged"]] = await app.worker.acknowledge(jobs["command"])
    rechecks = await app.worker.look(jobs["push"])
    [jobs["recheck"]] = [job for job in rechecks if job["number"] == world.threads["cancel"].number]
    write("jobs", jobs)
