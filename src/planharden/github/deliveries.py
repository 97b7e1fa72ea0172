"""The App's log of webhook deliveries."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import httpx

from planharden.github.api import Api


@dataclass(frozen=True)
class Delivery:
    id: int
    # Shared by every attempt at one event.
    guid: str
    at: float
    # 0 if no answer came.
    status: int
    event: str
    action: str

    @property
    def arrived(self) -> bool:
        return 200 <= self.status < 300


async def deliveries_since(api: Api, since: float, pages: int, cursor: str = "") -> tuple[list[Delivery], str]:
    """Newest first, with the cursor to go on from if those pages were not enough.

    GitHub's own filter for failures leaves out deliveries that got no answer, so all are listed.
    """
    found: list[Delivery] = []
    for _ in range(pages):
        query = {"per_page": "100"} | ({"cursor": cursor} if cursor else {})
        response = await api.request("GET", "/app/hook/deliveries", query)
        page = list(map(_delivery, response.json()))
        found += [delivery for delivery in page if delivery.at >= since]
        cursor = httpx.URL(response.links.get("next", {}).get("url", "")).params.get("cursor", "")
        if not cursor or any(delivery.at < since for delivery in page):
            return found, ""
    return found, cursor


def _delivery(item: dict[str, Any]) -> Delivery:
    at = datetime.fromisoformat(item["delivered_at"]).timestamp()
    return Delivery(item["id"], item["guid"], at, item["status_code"] or 0, item["event"], item["action"] or "")


async def redeliver(api: Api, delivery: int) -> None:
    await api.request("POST", f"/app/hook/deliveries/{delivery}/attempts")
