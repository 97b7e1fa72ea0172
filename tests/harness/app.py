"""The App in this process: signed webhooks go in, and their jobs run before `settle` returns.

Jobs wait and give way by the server's own rules. Only the durable queue is left out; tests.harness.server runs that.
"""

import functools
import tempfile
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import httpx
from starlette.applications import Starlette
from starlette.routing import Route

from planharden import wiring
from planharden.claude.client import Claude
from planharden.model.attempts import Patience
from planharden.server.events import needs_acknowledging
from planharden.server.jobs import debounce
from planharden.server.jobs.worker import Worker
from planharden.server.webhook import Webhook
from planharden.settings import Settings
from planharden.store.housekeeping import Housekeeping
from tests.fakes.model import Stall
from tests.harness.plans import PATH, PLAN

QUICK = Patience(first_wait=0.01, silence=60, deadline=120)
IMPATIENT = replace(QUICK, silence=2.0)
WINDOW = Settings.model_fields["planharden_debounce_seconds"].default
DATABASE = "planharden.sqlite"


@dataclass
class Waiting:
    job: dict
    # When the burst that it belongs to began.
    began: float
    due: float

    def heir(self, newer):
        """Finds the first of the newer jobs that is for the same thread and stands for this one."""
        for each in newer:
            same_thread = all(each.job[key] == self.job[key] for key in ("repository_id", "number"))
            if same_thread and not needs_acknowledging(each.job) and debounce.stands_for(each.job, self.job):
                return each
        return None


@functools.cache
def migrated_database():
    """Gives the bytes of an empty database, as copying one is far quicker than migrating."""
    with tempfile.TemporaryDirectory() as folder:
        wiring.server_database(Settings(planharden_data_dir=folder)).close()
        return Path(folder, DATABASE).read_bytes()


class App:
    def __init__(self, github, claude, folder):
        self.github = github
        self.claude = claude
        self.folder = folder
        self.jobs = []
        self.restarts = 0
        self.settings = {}
        webhook = Webhook(github.webhook_secret, self._enqueue, app_name=lambda: self.worker.app.slug)
        routes = [Route("/webhook", webhook.receive, methods=["POST"])]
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
        settings.data_dir.mkdir(parents=True)
        (settings.data_dir / DATABASE).write_bytes(migrated_database())
        self.sql = wiring.server_database(settings)
        services = replace(wiring.server_services(settings, self.sql), model=self.claude)
        self.database = services.states
        self.worker = Worker(
            wiring.github_app(settings), services, Housekeeping(self.sql), 0, waits=(0, 0, 0), settling_seconds=0
        )

    async def use_openai(self, server):
        """Starts again with a FakeOpenAi as the provider. It answers from the same script."""
        await self.claude.close()
        self.settings |= {name.lower(): value for name, value in server.variables.items()}
        self.claude = await wiring.LazyModel(Settings(**self.settings)).load()
        self.claude.patience = QUICK
        self.lose_database()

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
        await self._run_jobs()
        return statuses

    async def _run_jobs(self):
        """Runs the jobs one at a time as they fall due, by a clock that moves only when nothing is due."""
        now, waiting = 0, []
        while self.jobs:
            # Tests add to `jobs` and take from it, even while a job is running.
            known = {id(each.job): each for each in waiting}
            waiting = [known.get(id(job)) or Waiting(job, now, now + debounce.delay(job, WINDOW)) for job in self.jobs]
            index = min(range(len(waiting)), key=lambda at: waiting[at].due)
            first, job = waiting.pop(index), self.jobs.pop(index)
            now = first.due
            if needs_acknowledging(job):
                self.jobs += await self.worker.acknowledge(job)
            elif (heir := first.heir(waiting[index:])) and debounce.may_give_way(job, WINDOW, now - first.began):
                heir.began = first.began
            else:
                self.jobs += await self.worker.look(job)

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
    """Gives the run that counts, which is the newest on the head."""
    runs = [run for run in pull.check_runs if run.head_sha == pull.head]
    assert {run.status for run in runs} == {"completed"}
    return runs[-1]


async def assert_reviews_plans(app, repo):
    """Shows, after a test has seen nothing happen, that the App would have reviewed a plan."""
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert (check(pull).conclusion, len(ours(pull, "summary"))) == ("success", 1)


def shown(pull):
    return len(pull.comments), len(pull.reviews), len(pull.review_comments), check(pull).title


def thread_of(pull, title):
    return next(comment for comment in pull.review_comments if title in comment.body and not comment.in_reply_to)
