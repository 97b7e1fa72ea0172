"""The App in this process: signed webhooks go in, and their jobs run before `settle` returns.

Only the durable queue is left out; tests.harness.server runs that.
"""

from contextlib import asynccontextmanager
from dataclasses import replace

import httpx
from starlette.applications import Starlette
from starlette.routing import Route

from planharden import wiring
from planharden.claude.client import Claude, Patience
from planharden.server.jobs.worker import Worker
from planharden.server.webhook import Webhook
from planharden.settings import Settings
from planharden.store.housekeeping import Housekeeping
from tests.fakes.model import Stall

QUICK = Patience(first_wait=0.01, silence=60, deadline=120)
IMPATIENT = replace(QUICK, silence=2.0)


class App:
    def __init__(self, github, claude, folder):
        self.github = github
        self.claude = claude
        self.folder = folder
        self.jobs = []
        self.restarts = 0
        self.settings = {}
        routes = [Route("/webhook", Webhook(github.webhook_secret, self._enqueue).receive, methods=["POST"])]
        self.client = httpx.AsyncClient(transport=httpx.ASGITransport(Starlette(routes=routes)), base_url="http://app")
        self.sql = None
        self.lose_database()

    def lose_database(self):
        if self.sql:
            self.sql.close()
        self.restarts += 1
        settings = Settings(
            github_app_id=str(self.github.app_id),
            github_private_key=self.github.private_key,
            github_api_url=self.github.api_url,
            github_server_url=self.github.server_url,
            planharden_data_dir=self.folder / str(self.restarts),
            planharden_writes_per_minute=1e6,
            **self.settings,
        )
        self.sql = wiring.server_database(settings)
        services = replace(wiring.server_services(settings, self.sql), model=self.claude)
        self.database = services.states
        self.worker = Worker(
            wiring.github_app(settings), services, Housekeeping(self.sql), 0, waits=(0, 0, 0), settling_seconds=0
        )

    def expect(self, reply, model):
        """Only a test of silence waits briefly, since a busy machine is silent too."""
        if isinstance(reply, Stall):
            self.claude = Claude(model.api_key, model.url, IMPATIENT)
            self.lose_database()

    async def _enqueue(self, job):
        self.jobs.append(job)

    async def deliver(self, *deliveries):
        statuses = [
            (await self.client.post("/webhook", content=d.body, headers=d.headers)).status_code for d in deliveries
        ]
        while self.jobs:
            job = self.jobs.pop(0)
            if job["comment"] and not job.get("acknowledged"):
                self.jobs[:0] = await self.worker.acknowledge(job)
            else:
                following = await self.worker.look(job)
                queued = [each["number"] for each in self.jobs]
                self.jobs += [each for each in following if each.get("recheck") or each["number"] not in queued]
        return statuses

    async def settle(self):
        """Delivers everything that has happened, the echoes of the App's own writes included."""
        delivered = []
        while deliveries := self.github.take_deliveries():
            assert set(await self.deliver(*deliveries)) <= {200, 202}
            delivered += deliveries
        return delivered


@asynccontextmanager
async def running_app(github, model, folder):
    claude = Claude(model.api_key, model.url, QUICK)
    app = App(github, claude, folder)
    try:
        yield app
    finally:
        await claude.close()
        await app.claude.close()
        app.sql.close()


def ours(thread, kind):
    return [comment for comment in thread.comments if comment.body.startswith(f"<!-- planharden:{kind}")]


def visible(comment):
    return comment.body.split("\n", 1)[1]


def sticky(thread):
    [comment] = ours(thread, "summary")
    return visible(comment)


def replies(thread):
    return [visible(comment) for comment in ours(thread, "reply")]


def check(pull):
    [run] = [run for run in pull.check_runs if run.head_sha == pull.head]
    assert run.status == "completed"
    return run


def shown(pull):
    return len(pull.comments), len(pull.reviews), len(pull.review_comments), check(pull).title


def thread_of(pull, title):
    return next(comment for comment in pull.review_comments if title in comment.body and not comment.in_reply_to)
