"""What /metrics shows. No label names a repository or a person."""

from collections.abc import Sequence

from prometheus_client import CONTENT_TYPE_LATEST as CONTENT_TYPE
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from planharden.model.budget import cost
from planharden.server.events import ACTIONS
from planharden.state.jobs import Call

__all__ = ["CONTENT_TYPE", "Metrics"]

_REVIEW_SECONDS = (1, 5, 15, 30, 60, 120, 300, 600, 1200)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"planharden_{name}", meaning, labels, registry=registry)

        self._deliveries = counter("deliveries", "Webhook deliveries, by the status of the answer.", "event", "status")
        self.critic_failures = counter("critic_failures", "Critics that gave no valid answer.", "critic")
        self._calls = counter("model_calls", "Model calls, by how they ended.", "outcome")
        self._tokens = counter("tokens", "Tokens used.", "model", "kind")
        self._dollars = counter("dollars", "Dollars spent. A model with no known price counts as the dearest.", "model")
        self.failed_jobs = counter("failed_jobs", "Jobs that were given up.")
        self.queue_age = Gauge(
            "planharden_queue_age_seconds", "How long the oldest job that is due has waited.", registry=registry
        )
        self.review_seconds = Histogram(
            "planharden_review_seconds", "Time for a review.", ["verdict"], buckets=_REVIEW_SECONDS, registry=registry
        )

    def text(self) -> bytes:
        return generate_latest(self._registry)

    def delivered(self, event: str, status: int) -> None:
        self._deliveries.labels(event if event in ACTIONS else "other", status).inc()

    def called(self, calls: Sequence[Call]) -> None:
        for call in calls:
            usage = call.usage
            self._calls.labels(call.failure or "answered").inc()
            if usage.calls:
                self._dollars.labels(call.model).inc(cost(usage))
                for kind in ("input", "cache_write", "cache_read", "output"):
                    self._tokens.labels(call.model, kind).inc(getattr(usage, f"{kind}_tokens"))
