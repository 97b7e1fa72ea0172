"""The dashboard's first page."""

from datetime import UTC, datetime, timedelta

from starlette.responses import Response

from planharden.render.causes import urgency
from planharden.render.dashboard import chart
from planharden.server.dashboard.visit import Visit
from planharden.server.jobs.history import OVERHEADS
from planharden.store.history import Search

_DAYS = 30
_PAGE = 25
_THREADS_A_CAUSE = 50
_ACCOUNTS = 20
# The fields of a Score, with their headings.
_COLUMNS = {
    "critic": "Critic",
    "raised": "Raised",
    "fixed": "Fixed",
    "dismissed": "Dismissed",
    "share": "Share dismissed",
    "dollars": "Cost",
}


async def overview(visit: Visit) -> Response:
    now = datetime.now(UTC)
    parts = await _attention(visit) | await _reviews(visit) | await _spend(visit, now) | await _critics(visit, now)
    return visit.page("dashboard", days=_DAYS, **parts)


async def _attention(visit: Visit) -> dict[str, object]:
    history = visit.engine.history
    counts = await history.causes()
    groups = [
        (cause, counts[cause], await history.needing_attention(cause, _THREADS_A_CAUSE))
        for cause in sorted(counts, key=lambda cause: (urgency(cause), cause))
    ]
    return {"groups": groups}


async def _reviews(visit: Visit) -> dict[str, object]:
    history, number = visit.engine.history, max(1, visit.whole("page"))
    search = Search(
        visit.text("repository"), visit.whole("number"), visit.text("verdict"), visit.day("from"), visit.day("to")
    )
    threads = await history.threads(search, _PAGE + 1, (number - 1) * _PAGE)
    return {
        "search": search,
        "is_searching": search != Search(),
        "threads": threads[:_PAGE],
        "rounds": await history.rounds(threads[:_PAGE]),
        "number": number,
        "has_older": len(threads) > _PAGE,
    }


async def _spend(visit: Visit, now: datetime) -> dict[str, object]:
    history, today, budget = visit.engine.history, now.date(), visit.settings.planharden_daily_budget_usd
    spent, names = await history.spent(today - timedelta(_DAYS - 1)), await history.account_names()
    charts = {account: chart(days, today, _DAYS, budget) for account, days in spent.items()}
    dearest = sorted(charts, key=lambda account: -charts[account].total)[:_ACCOUNTS]
    account = visit.whole("installation") if visit.whole("installation") in charts else next(iter(dearest), 0)
    return {
        "charts": charts,
        "accounts": {each: names.get(each, f"installation {each}") for each in [*dearest, account]},
        "account": account,
    }


async def _critics(visit: Visit, now: datetime) -> dict[str, object]:
    scores = await visit.engine.history.scorecard(now - timedelta(_DAYS - 1))
    column = visit.text("sort") if visit.text("sort") in _COLUMNS else "raised"
    descending = (column != "critic") != bool(visit.text("reverse"))
    scores.sort(key=lambda score: score.critic)
    scores.sort(key=lambda score: getattr(score, column), reverse=descending)
    return {"scores": scores, "overheads": OVERHEADS, "columns": _COLUMNS, "column": column, "descending": descending}
