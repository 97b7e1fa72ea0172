"""The page of one run: a review, a comparison, or a job that failed."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from planharden import limits
from planharden.render.dashboard import annotated
from planharden.server.dashboard.visit import Visit


async def run_page(visit: Visit) -> Response:
    history = visit.engine.history
    found = await history.one(visit.request.path_params["id"].hex)
    if found is None:
        raise HTTPException(404)
    run, details = found
    rounds = (await history.rounds([run]))[run.id]
    return visit.page("review", run=run, details=details, rounds=rounds, annotated=annotated, kept=limits.KEPT.days)
