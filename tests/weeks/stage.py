"""The fake GitHub and the App in one thread, with no socket or subprocess, so that a week is quick and repeatable."""

import asyncio
import fnmatch
import functools
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import httpx
import structlog

from planharden.github import api
from planharden.render import escape
from tests.fakes.github import FakeGitHub, repository
from tests.fakes.github.wire import as_side_effect
from tests.harness.app import App
from tests.weeks.memory_git import MemoryRepositories, MemoryStore

_NOWHERE = "https://github.invalid"
# Pure functions that are called again and again with the same few arguments.
_REMEMBERED = [
    (module, name, functools.lru_cache(4096)(getattr(module, name)))
    for module, name in ((escape, "inert"), (fnmatch, "translate"), (httpx._urls, "urlparse"))
]


class _OneThread(asyncio.SelectorEventLoop):
    def run_in_executor(self, executor, function, *arguments):
        future = self.create_future()
        try:
            future.set_result(function(*arguments))
        except Exception as error:  # noqa: BLE001 - raised where it is awaited
            future.set_exception(error)
        return future


class _App(App):
    def __init__(self, repo, reviewers, folder):
        self.repo = repo
        super().__init__(repo.github, reviewers, folder)

    def lose_database(self):
        super().lose_database()
        repositories = MemoryRepositories(self.repo.store)
        self.worker.services = replace(self.worker.services, repositories=repositories, spending=None)
        self.worker.look = functools.partial(self._look, self.worker.look)

    async def _look(self, look, job):
        self.claude.number = job["number"]
        return await look(job)


class Stage:
    def __init__(self, repo, app, loop, crashes):
        self.repo, self.github, self.app = repo, repo.github, app
        self._loop, self._crashes = loop, crashes

    def deliver(self, deliveries):
        statuses = self._loop.run_until_complete(self.app.deliver(*deliveries))
        # The App takes a crash, its own or a fake's, for a failed job and carries on.
        for crash in (*self.github._crashes, *self._crashes):
            raise crash
        assert set(statuses) <= {200, 202}, statuses
        assert self.github.unknown == [], self.github.unknown


@contextmanager
def staged(files, reviewers):
    crashes = []

    def keep_crashes(logger, level, event):
        if isinstance(event.get("exc_info"), Exception):
            crashes.append(event["exc_info"])
        raise structlog.DropEvent

    with ExitStack() as stack:
        stack.callback(structlog.configure, **structlog.get_config())
        structlog.configure(processors=[keep_crashes])
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="week-")))
        github = FakeGitHub(folder)
        github.api_url, github.server_url = f"{_NOWHERE}/api/v3", _NOWHERE
        transport = httpx.MockTransport(as_side_effect(github._enterprise))
        core = functools.partial(api.GitHubCore, async_transport=transport, trust_env=False)
        stack.enter_context(patch.multiple(api, GitHubCore=core, _WAITS=(0, 0, 0)))
        stack.enter_context(patch.object(repository, "GitStore", MemoryStore))
        for module, name, remembering in _REMEMBERED:
            stack.enter_context(patch.object(module, name, remembering))
        repo = github.create_repo("acme/shop", files)
        app, loop = _App(repo, reviewers, folder), _OneThread()
        stack.callback(loop.close)
        stack.callback(lambda: app.sql.close())
        yield Stage(repo, app, loop, crashes)
