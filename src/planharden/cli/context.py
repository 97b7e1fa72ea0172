"""What the command line works with: the model, the checkout and GitHub."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from planharden import settings, wiring
from planharden.cli.output import notify
from planharden.cli.targets import Local, Remote
from planharden.config.options import Options, with_option
from planharden.errors import InputError
from planharden.findings.report import NotReviewed
from planharden.git.checkout import open_checkout
from planharden.ports.github import GitHub, GitHubError
from planharden.ports.model import Progress
from planharden.ports.repository import RepositoryError, Revisions
from planharden.review.context import ReviewContext, set_up
from planharden.review.request import ReviewRequest, locks_after
from planharden.review.services import Services
from planharden.store.local_plans import PlanFiles


@dataclass(frozen=True)
class CliContext:
    settings: settings.Settings
    services: Services

    async def context(self, target: Local, request: ReviewRequest) -> ReviewContext:
        calls = self.services.calls(str(target.root), target.config.concurrency, request.generation)
        return await set_up(target.config, self.services.policy, request, await checkout_of(target), calls)

    def without_model(self, hold: NotReviewed) -> "CliContext":
        return replace(self, services=replace(self.services, model=hold))

    @property
    def plans(self) -> PlanFiles:
        return wiring.plan_memory(self.settings)

    @asynccontextmanager
    async def thread(self, target: Remote) -> AsyncIterator[GitHub]:
        if target.server and target.server.lower() != self.settings.github_server_url.lower():
            raise InputError(f"To read from {target.server}, set GITHUB_SERVER_URL and GITHUB_API_URL to that server.")
        try:
            async with wiring.github_thread(self.settings, target.repository, target.number) as github:
                yield github
        except GitHubError as error:
            raise InputError(f"{target.name}: {error}") from None


@asynccontextmanager
async def open_context(
    progress: Progress = lambda name, state: None, hold: NotReviewed | None = None
) -> AsyncIterator[CliContext]:
    """With a Hold, no model is called."""
    operator = settings.for_command_line()
    async with wiring.command_line_services(operator, progress, use_model=hold is None, tell=notify) as services:
        yield CliContext(operator, replace(services, model=hold or services.model))


async def checkout_of(target: Local) -> Revisions | str:
    try:
        return await open_checkout(target.root, target.subject.documents[0].path, settings.process_environment())
    except RepositoryError as error:
        return str(error)


def request_of(given: list[tuple[str, str]]) -> ReviewRequest:
    """Whoever runs the command has asked for the review, and confirmed it."""
    options = Options()
    for name, value in given:
        options = with_option(options, name, value)
    generation = time.time_ns() if options.fresh else 0
    return ReviewRequest(
        options=options, asked=True, confirmed=True, locks=locks_after((), options.locks), generation=generation
    )
