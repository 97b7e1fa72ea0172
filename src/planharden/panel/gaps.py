"""A clean answer about a plan that writes data must show its work."""

from collections.abc import Mapping

from planharden.findings.from_critics.schema import CriticAnswer
from planharden.panel.critic import Signal
from planharden.panel.signals import Sighting
from planharden.plan.anchors import resolve
from planharden.plan.subject import Subject

_MUST_SHOW: dict[str, tuple[Signal, str]] = {
    "security": ("writes-data", "how the caller's right to make that write is checked"),
    "concurrency": ("writes-data", "the mechanism that keeps that write safe when it runs twice at once"),
    "round-trip": ("stores-field", "what reads that field back"),
}
_SHORTEST_SHOWING = 20


def gap(
    critic: str, answer: CriticAnswer, signals: Mapping[Signal, Sighting], subject: Subject
) -> tuple[Sighting, str] | None:
    """The step to point the critic at and what it has to show. Takes only a critic that found nothing."""
    signal, what = _MUST_SHOW.get(critic, (None, ""))
    if signal is None or signal not in signals:
        return None
    shown = any(
        remark.critic.strip().lower() in (critic, "")
        and len(remark.text) >= _SHORTEST_SHOWING
        and (resolve(subject, remark.anchor) or not signals[signal].anchor)
        for remark in answer.clean
    )
    return None if shown else (signals[signal], what)
