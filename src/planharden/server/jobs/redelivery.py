"""GitHub never resends a delivery that failed, so the App finds those in its log and asks for them."""

import structlog
from pydantic import BaseModel

from planharden.github.access import App
from planharden.github.api import Api
from planharden.github.deliveries import deliveries_since, redeliver
from planharden.ports.github import GitHubError
from planharden.server.events import ACTIONS

log = structlog.get_logger()

# Enterprise Server keeps deliveries for a week, and github.com for three days.
_LOG_SECONDS = 7 * 86400
# A delivery may enter the log after later ones.
_OVERLAP_SECONDS = 120
# The waits after each request. While the App's address is wrong, every one of them fails.
_WAITS = (120, 600, 3600, 4 * 3600, 12 * 3600, 24 * 3600, 24 * 3600)
# GitHub allows about 180 writes a minute.
_REQUESTS_AT_ONCE = 100
_PAGES_AT_ONCE = 20


class _Missed(BaseModel):
    id: int
    asked: int = 0
    due: float = 0


class _Notes(BaseModel):
    # The log has been read whole up to the first time, and from the cursor up to the second. Both are GitHub's.
    read_to: float = 0
    newest: float = 0
    cursor: str = ""
    missed: dict[str, _Missed] = {}


async def redeliver_missed(app: App, notes: str, now: float) -> str:
    """Takes the notes of the last time, and gives those for the next."""
    known = _Notes.model_validate_json(notes or "{}")
    since = max(known.read_to - _OVERLAP_SECONDS, now - _LOG_SECONDS)
    async with app.api() as api:
        try:
            seen, cursor = await deliveries_since(api, since, _PAGES_AT_ONCE, known.cursor)
        except GitHubError as error:
            if error.transient or not known.cursor:
                raise
            # The cursor may have expired.
            return known.model_copy(update={"cursor": ""}).model_dump_json()
        starting_work = [d for d in reversed(seen) if d.action in ACTIONS.get(d.event, ())]
        missed = {d.guid: _Missed(id=d.id) for d in starting_work} | known.missed
        for delivery in seen:
            if delivery.arrived:
                missed.pop(delivery.guid, None)
        await _ask(api, missed, now)
    # One that was given up is remembered for as long as the next listing could show it.
    listed, newest = {delivery.guid for delivery in seen}, max([known.newest, *(d.at for d in seen)])
    kept = {guid: each for guid, each in missed.items() if each.asked < len(_WAITS) or guid in listed}
    read_to = known.read_to if cursor else newest
    return _Notes(read_to=read_to, newest=newest, cursor=cursor, missed=kept).model_dump_json()


async def _ask(api: Api, missed: dict[str, _Missed], now: float) -> None:
    due = [(guid, each) for guid, each in missed.items() if each.due <= now and each.asked < len(_WAITS)]
    for guid, each in due[:_REQUESTS_AT_ONCE]:
        each.due, each.asked = now + _WAITS[each.asked], each.asked + 1
        try:
            await redeliver(api, each.id)
            log.info("asked again", delivery=guid)
        except GitHubError as error:
            log.warning("could not ask again", delivery=guid, reason=str(error))
            if error.transient:
                return
