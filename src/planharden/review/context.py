"""Everything that a review needs besides its subject."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from planharden import limits
from planharden.config.repository import RepoConfig
from planharden.findings.edits.triage import Guards
from planharden.findings.report import NotReviewed
from planharden.model.calls import ModelCalls
from planharden.panel.own_critics import Policy, Setup, setup_files, skill_files, with_guides, with_own_critics
from planharden.ports.github import ThreadReader
from planharden.ports.repository import Origin, RepositoryError, Revisions
from planharden.reading.related_issues import RelatedIssues
from planharden.reading.snapshot import ThreadSnapshot
from planharden.review.request import ReviewRequest
from planharden.review.services import Services


@dataclass(frozen=True)
class ReviewContext:
    setup: Setup
    policy: Policy
    terms: ReviewRequest
    # Or why there is none.
    repository: Revisions | str
    # Or why no model may be called.
    line: ModelCalls | NotReviewed
    # On GitHub, the way to the issues that a plan links to.
    related: RelatedIssues | None = None

    @property
    def guards(self) -> Guards:
        return Guards(self.setup.config.protected + self.terms.locks)


async def set_up(
    config: RepoConfig,
    policy: Policy,
    terms: ReviewRequest,
    repository: Revisions | str,
    line: ModelCalls | NotReviewed,
) -> ReviewContext:
    if isinstance(line, NotReviewed):
        return ReviewContext(Setup(config=config), policy, terms, repository, line)
    try:
        setup = await read_setup(config, repository)
    except RepositoryError as error:
        setup, repository = await read_setup(config, str(error)), str(error)
    return ReviewContext(setup, policy, terms, repository, line)


async def read_setup(config: RepoConfig, repository: Revisions | str) -> Setup:
    if isinstance(repository, str):
        return with_own_critics(config, {})
    trusted = repository.trusted
    files = await trusted.read(setup_files((await trusted.tree()).paths), limits.CONFIG_BYTES)
    setup = with_own_critics(config, files)
    return with_guides(setup, files | await trusted.read(skill_files(setup), limits.CONFIG_BYTES))


@asynccontextmanager
async def open_repository(
    github: ThreadReader, snapshot: ThreadSnapshot, services: Services
) -> AsyncIterator[Revisions | str]:
    """When the fetch fails the review goes on from the plan alone, so the reason is given in its place."""
    thread, base = snapshot.thread, snapshot.thread.pull.base if snapshot.thread.pull else ""
    address = f"{thread.repository_url}.git"
    origin = Origin(thread.repository_id, address, await github.token(), thread.default_branch, snapshot.head, base)
    async with AsyncExitStack() as stack:
        repository: Revisions | str
        try:
            repository = await stack.enter_async_context(services.repositories.open(origin))
        except RepositoryError as error:
            repository = str(error)
        yield repository
