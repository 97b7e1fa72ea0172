"""GitHub never resends a delivery that failed, so the App finds those in its log and asks for them."""

import structlog
from pydantic import BaseModel

from planharden.github.access import App
from planharden.github.deliveries import Delivery, deliveries_since, redeliver
from planharden.ports import GitHubError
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


class _Missed(BaseModel):
    id: int
    asked: int = 0
    due: float = 0


class _Notes(BaseModel):
    # The time of the newest delivery seen, by GitHub's clock.
    newest: float = 0
    missed: dict[str, _Missed] = {}


async def catch_up(app: App, notes: str, now: float) -> str:
    """Takes the notes of the last time, and gives those for the next."""
    known = _Notes.model_validate_json(notes or "{}")
    async with app.api() as api:
        seen = await deliveries_since(api, max(known.newest - _OVERLAP_SECONDS, now - _LOG_SECONDS))
        missed = {d.guid: _Missed(id=d.id) for d in reversed(seen) if _starts_work(d)} | known.missed
        for delivery in seen:
            if delivery.arrived:
                missed.pop(delivery.guid, None)
        due = [(guid, each) for guid, each in missed.items() if each.due <= now and each.asked < len(_WAITS)]
        for guid, each in due[:_REQUESTS_AT_ONCE]:
            try:
                await redeliver(api, each.id)
                log.info("asked again", delivery=guid)
            except GitHubError as error:
                log.warning("could not ask again", delivery=guid, reason=str(error))
                if error.transient:
                    break
            missed[guid] = _Missed(id=each.id, asked=each.asked + 1, due=now + _WAITS[each.asked])
    # One that was given up is remembered for as long as the next listing could show it.
    listed = {delivery.guid for delivery in seen}
    kept = {guid: each for guid, each in missed.items() if each.asked < len(_WAITS) or guid in listed}
    return _Notes(newest=max([known.newest, *(d.at for d in seen)]), missed=kept).model_dump_json()


def _starts_work(delivery: Delivery) -> bool:
    return delivery.action in ACTIONS.get(delivery.event, ())
