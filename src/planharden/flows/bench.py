"""Everything that a review needs besides its subject."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from planharden.config.repository import RepoConfig
from planharden.findings.report import Hold
from planharden.flows.calls import Line
from planharden.flows.scene import Scene
from planharden.flows.services import Services
from planharden.panel.critic import built_in_critics
from planharden.panel.setup import Setup
from planharden.ports import Origin, RepositoryError, Revisions, ThreadReader


@dataclass(frozen=True)
class Bench:
    setup: Setup
    # Or why there is none.
    repository: Revisions | str
    # Or why no model may be called.
    line: Line | Hold


async def set_up(config: RepoConfig, repository: Revisions | str, line: Line | Hold, model: str) -> Bench:
    return Bench(Setup(config=config, critics=built_in_critics(), model=model), repository, line)


@asynccontextmanager
async def open_bench(github: ThreadReader, scene: Scene, services: Services, hold: Hold | None) -> AsyncIterator[Bench]:
    """When the fetch fails the review goes on, from the plan alone."""
    thread, pull = scene.thread, scene.thread.pull
    address = f"{thread.repository_url}.git"
    origin = Origin(
        thread.repository_id,
        address,
        await github.token(),
        thread.default_branch,
        scene.head,
        pull.base if pull else "",
    )
    async with AsyncExitStack() as stack:
        repository: Revisions | str
        try:
            repository = await stack.enter_async_context(services.repositories.open(origin))
        except RepositoryError as error:
            repository = str(error)
        line = hold or services.line(scene.scope, scene.config.concurrency)
        yield await set_up(scene.config, repository, line, services.model_name)
