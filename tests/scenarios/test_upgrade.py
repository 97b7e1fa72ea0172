"""What an earlier release stored still opens. The files in tests/stored/ are never to be changed."""

import json
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from dbos import DBOSClient, DBOSPortableJSONSerializer

from planharden.store import tables
from planharden.store.sql import Sql
from tests.harness.app import check, shown, sticky
from tests.harness.plans import PATH, PLAN, usual_findings
from tests.harness.server import Server, eventually, finished

STORED = Path(__file__).parents[1] / "stored"


def queue_of(database_url, tmp_path):
    url = database_url if database_url.startswith("postgres") else f"sqlite:///{tmp_path}/data/jobs.sqlite"
    return DBOSClient(system_database_url=url, serializer=DBOSPortableJSONSerializer(), application_name="planharden")


def server_on(database_url, github, model, tmp_path):
    return Server(github, model, tmp_path, DATABASE_URL=database_url)


async def test_the_first_schema_opens_with_its_casefile_and_its_queued_job(
    github, model, script, repo, database_url, tmp_path
):
    # Only the queue's own tables are wanted from this start.
    with server_on(database_url, github, model, tmp_path):
        pass
    sql = Sql.open(database_url)
    await sql.transaction(tables.metadata.drop_all)
    await sql.transaction(lambda connection: connection.exec_driver_sql("DROP TABLE alembic_version").close())
    sql.close()

    pull, sql = repo.open_pull({PATH: PLAN}), Sql.open(database_url, "0001")
    casefile = {"content": (STORED / "casefile.json").read_text(), "saved_at": datetime.now(UTC)}
    await sql.run(sql.upsert(tables.casefiles, {"scope": str(repo.id), "number": pull.number}, **casefile))
    sql.close()
    job = json.loads((STORED / "job.json").read_text()) | {"repository_id": repo.id}
    queue = queue_of(database_url, tmp_path)
    queue.enqueue(
        {"workflow_name": "look", "queue_name": "look", "app_version": "1", "queue_partition_key": "1#1"}, job
    )
    queue.destroy()

    with server_on(database_url, github, model, tmp_path):
        eventually(lambda: finished(pull))
    assert (check(pull).title, model.calls) == ("Needs work: 2 blocking, 1 dismissed", [])


async def test_first_markers_keep_their_ids_and_their_dismissal(app, github, script, repo):
    usual_findings(script)
    pull = repo.open_pull({PATH: PLAN})
    pull.comment((STORED / "summary.md").read_text(), author=github.bot_login)
    await app.settle()
    assert (shown(pull)[0], "1 dismissed" in sticky(pull), len(pull.review_comments)) == (1, True, 2)


async def test_finished_jobs_expire_and_waiting_ones_do_not(github, model, script, repo, tmp_path):
    url = f"sqlite:///{tmp_path}/planharden.sqlite"
    pull = repo.open_pull({PATH: PLAN})
    with Server(github, model, tmp_path, DATABASE_URL=url, PLANHARDEN_DEBOUNCE_SECONDS=3600) as server:
        repo.open_issue(PLAN, labels=["wayfinder:task"])
        for delivery in github.take_deliveries():
            server.deliver(delivery)
        queue = queue_of(url, tmp_path)
        eventually(lambda: finished(pull) and len(queue.list_workflows(status="SUCCESS")) == 2)
        server.kill()
        long_ago = int((time.time() - 15 * 86400) * 1000)
        with closing(sqlite3.connect(tmp_path / "data/jobs.sqlite")) as jobs, jobs:
            jobs.execute("UPDATE workflow_status SET created_at = ?", [long_ago])
        await Sql.open(url).run(tables.chores.delete())
        server.start()
        eventually(lambda: [job.status for job in queue.list_workflows()] == ["DELAYED"])
        queue.destroy()
