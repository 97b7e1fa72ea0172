"""The jobs that follow a push to a default branch."""

from planharden.config.inheritance import OWNERS_DEFAULTS
from planharden.github.access import App
from planharden.open_plans import stale
from planharden.ports.github import GitHub
from planharden.ports.repository import RepositoryError
from planharden.review.services import Services
from planharden.server.events import Job, job_for_heir, job_for_pull, job_to_recheck
from planharden.store.housekeeping import Housekeeping


async def jobs_after(job: Job, github: GitHub, app: App, services: Services, housekeeping: Housekeeping) -> list[Job]:
    every = await github.open_pulls() if job.get("reconfigured") else []
    jobs = [job_for_pull(job, number) for number in every] + await _for_the_heirs(job, app, housekeeping)
    try:
        affected = await stale.affected_by_a_push(github, services, str(job["repository_id"]))
    except RepositoryError:
        if not jobs:
            raise
        # The gate does not wait for git.
        return [*jobs, {**job, "reconfigured": "", "shared": "", "passed_on": True}]
    return jobs + [job_to_recheck(job, number) for number in affected]


async def note_heir(housekeeping: Housekeeping, heir: int, source: str) -> None:
    """Before the file is read, so that a change during the review is followed, and so is a broken file's mending."""
    if not _is_for_all(source):
        await housekeeping.note_heir(heir, source)


def _is_for_all(repository: str) -> bool:
    return repository.endswith(f"/{OWNERS_DEFAULTS}")


async def _for_the_heirs(job: Job, app: App, housekeeping: Housekeeping) -> list[Job]:
    if not job.get("shared"):
        return []
    app.shared[job["installation"]].forget(job["repository"])
    is_for_all, known = _is_for_all(job["repository"]), await housekeeping.heirs_of(job["repository"])
    installed = await app.repositories(job["installation"]) if is_for_all or known else []
    return [job_for_heir(job, heir) for heir in installed if is_for_all or heir.id in known]
