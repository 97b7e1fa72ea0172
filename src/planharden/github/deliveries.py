"""The App's log of webhook deliveries."""

from dataclasses import dataclass
from datetime import datetime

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


async def deliveries_since(api: Api, since: float) -> list[Delivery]:
    """Newest first. GitHub's own filter for failures leaves out those that got no answer, so all are listed."""
    found: list[Delivery] = []
    async for page in api.each_page("/app/hook/deliveries"):
        for item in page:
            at = datetime.fromisoformat(item["delivered_at"]).timestamp()
            if at < since:
                return found
            found.append(
                Delivery(item["id"], item["guid"], at, item["status_code"] or 0, item["event"], item["action"] or "")
            )
    return found


async def redeliver(api: Api, delivery: int) -> None:
    await api.request("POST", f"/app/hook/deliveries/{delivery}/attempts")
