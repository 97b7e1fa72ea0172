"""Everything that a review needs besides its subject."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from planharden import limits
from planharden.config.repository import RepoConfig
from planharden.findings.edits.triage import Guards
from planharden.findings.report import NotReviewed
from planharden.findings.settling.rulings import TeamRuling
from planharden.model.calls import ModelCalls
from planharden.panel.own_critics import Policy, Setup, setup_files, skill_files, with_guides, with_own_critics
from planharden.ports.repository import RepositoryError, Revisions
from planharden.reading.related_issues import RelatedIssues
from planharden.review.request import ReviewRequest


@dataclass(frozen=True)
class Interrupted:
    stop: bool = False
    locks: tuple[str, ...] = ()


Listen = Callable[[], Awaitable[Interrupted]]


async def silence() -> Interrupted:
    return Interrupted()


async def _not_from_here(repository: str) -> Revisions | str:
    return f"the plan is about `{repository}`, so pass a checkout of that as --repo"


@dataclass(frozen=True)
class ReviewContext:
    setup: Setup
    policy: Policy
    request: ReviewRequest
    # A string says why there is no repository to read.
    repository: Revisions | str
    calls: ModelCalls | NotReviewed
    # On GitHub: the way to the issues that a plan links to, and to the stops and locks that are sent meanwhile.
    related: RelatedIssues | None = None
    listen: Listen = silence
    # What the repository's other threads have dismissed. None where that cannot be known.
    rulings: Sequence[TeamRuling] | None = None
    # Fetches another repository, by name. Raises InputError if that is not allowed.
    open_other: Callable[[str], Awaitable[Revisions | str]] = _not_from_here
    # For a plan about another repository: its name. `repository` is then that one, and `home` has the plan.
    about: str = ""
    home: Revisions | str | None = None

    @property
    def guards(self) -> Guards:
        return Guards(self.setup.config.protected + self.request.locks)


async def set_up(
    config: RepoConfig,
    policy: Policy,
    request: ReviewRequest,
    repository: Revisions | str,
    calls: ModelCalls | NotReviewed,
) -> ReviewContext:
    """Reads the repository's critics, unless no critic may be called."""
    try:
        setup = Setup(config=config) if isinstance(calls, NotReviewed) else await read_setup(config, repository)
    except RepositoryError as error:
        setup, repository = await read_setup(config, str(error)), str(error)
    return ReviewContext(setup, policy, request, repository, calls)


async def read_setup(config: RepoConfig, repository: Revisions | str) -> Setup:
    if isinstance(repository, str):
        return with_own_critics(config, {})
    trusted = repository.trusted
    files = await trusted.read(setup_files((await trusted.tree()).paths), limits.CONFIG_BYTES)
    setup = with_own_critics(config, files)
    return with_guides(setup, files | await trusted.read(skill_files(setup), limits.CONFIG_BYTES))
