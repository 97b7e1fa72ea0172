"""The buttons beside what needs attention: run it again, or clear it."""

import asyncio
import hmac
from urllib.parse import parse_qsl

from starlette.responses import RedirectResponse, Response

from planharden.render.escape import printable
from planharden.server.dashboard.visit import Visit
from planharden.server.events import job_to_run_again
from planharden.server.pages import notice
from planharden.server.webhook import NotStoredError
from planharden.state.jobs import JobRun


async def act(visit: Visit) -> Response:
    """The form names a cause, and may name one of its runs."""
    body = (await visit.request.body()).decode(errors="replace")
    form = {name: printable(value) for name, value in parse_qsl(body)}
    if not hmac.compare_digest(visit.token.encode(), form.get("token", "").encode()):
        return notice(403, "Nothing was changed", "This form is not from the dashboard. Open it, and try again.")
    history = visit.engine.history
    runs = await history.needing_attention(form.get("cause", ""), run_id=form.get("run", ""))
    if form.get("action") == "clear":
        await history.mark([run.id for run in runs], "")
    elif trouble := await _run_again(visit, runs):
        return notice(503, "Not every job was queued", trouble)
    return RedirectResponse("/dashboard", 303)


async def _run_again(visit: Visit, runs: list[JobRun]) -> str:
    """Gives the reason, if any of them was not queued."""
    history, jobs = visit.engine.history, {run.id: job_to_run_again(run) for run in runs}
    served = [run_id for run_id, job in jobs.items() if visit.engine.webhook.is_served(job)]
    # First, since a job may end before this request does.
    await history.mark(served, "queued")
    try:
        await asyncio.gather(*(visit.engine.enqueue(jobs[run_id]) for run_id in served))
    except NotStoredError as error:
        await history.mark(served, "failed")
        return f"The queue could not be written ({error}). Go back, and try again."
    return "" if len(served) == len(jobs) else "PLANHARDEN_ALLOWED_ACCOUNTS leaves out an account that they are for."
