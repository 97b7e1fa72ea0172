"""The App's log of webhook deliveries, and asking for one again."""

from ..records import timestamp
from ..wire import json_response
from .routing import PAGE_DEFAULT, PAGE_MAX, first, route


@route("GET", "/app/hook/deliveries")
def list_deliveries(call):
    """Newest first, and paged by a cursor."""
    query = call.request.query
    size = min(int(query.get("per_page", PAGE_DEFAULT)), PAGE_MAX)
    older = [a for a in reversed(call.github.webhooks.attempts) if a.id < int(query.get("cursor", 2**63))]
    headers = None
    if len(older) > size:
        url = f"{call.github.api_url}/app/hook/deliveries?per_page={size}&cursor={older[size - 1].id}"
        headers = {"link": f'<{url}>; rel="next"'}
    return json_response(list(map(_shape, older[:size])), headers=headers)


@route("POST", r"/app/hook/deliveries/(?P<wanted>\d+)/attempts")
def redeliver(call, wanted):
    call.github.webhooks.send(first(a for a in call.github.webhooks.attempts if a.id == int(wanted)).delivery)
    return json_response({}, 202)


def _shape(attempt):
    delivery = attempt.delivery
    return {
        "id": attempt.id,
        "guid": delivery.headers["X-GitHub-Delivery"],
        "delivered_at": timestamp(attempt.at),
        "redelivery": attempt.again,
        "status": "OK" if 200 <= attempt.status < 300 else f"Invalid HTTP Response: {attempt.status}",
        "status_code": attempt.status,
        "event": delivery.event,
        "action": delivery.action,
        "installation_id": delivery.payload.get("installation", {}).get("id"),
        "repository_id": delivery.payload.get("repository", {}).get("id"),
    }
