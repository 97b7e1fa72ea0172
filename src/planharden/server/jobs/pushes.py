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
        return [*jobs, {**job, "reconfigured": "", "shared": ""}]
    return jobs + [job_to_recheck(job, number) for number in affected]


async def _for_the_heirs(job: Job, app: App, housekeeping: Housekeeping) -> list[Job]:
    """The owner's defaults may be any repository's. Other files have the heirs that reviews have shown."""
    if not job.get("shared"):
        return []
    app.shared[job["installation"]].forget(job["repository"])
    is_for_all = job["repository"].endswith(f"/{OWNERS_DEFAULTS}")
    known = await housekeeping.heirs_of(job["repository"])
    installed = await app.repositories(job["installation"]) if is_for_all or known else []
    heirs = [each for each in installed if each.id in known or (is_for_all and each.id != job["repository_id"])]
    return [job_for_heir(job, heir) for heir in heirs]
