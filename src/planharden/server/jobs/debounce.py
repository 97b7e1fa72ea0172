"""Lets the last of a burst of delayed jobs stand for them all."""

from planharden.server.events import Job

_PUSH_WINDOW = 2.0
# A thread that never goes quiet is still looked at after this many windows.
_MOST_WINDOWS = 8


def delay(job: Job, window: float) -> float:
    if job.get("wait") or not job.get("later"):
        return job.get("wait", 0)
    return min(window, _PUSH_WINDOW) if job["is_pull"] or job.get("pushed") else window


def may_give_way(job: Job, window: float, burst_seconds: float) -> bool:
    return bool(job.get("later") and not job.get("wait")) and burst_seconds < _MOST_WINDOWS * delay(job, window)


def stands_for(newer: Job, job: Job) -> bool:
    """It must know all that the older one does, go as far, and not be waiting out a failure."""
    knows = not job.get("voucher") or (bool(newer.get("voucher")) and not newer.get("label"))
    knows = knows and not job.get("continues") and "group" not in newer
    knows = knows and all(job.get(key, "") in ("", newer.get(key)) for key in ("reconfigured", "shared"))
    return knows and not newer.get("wait") and (job.get("passed_on", False) or not newer.get("passed_on"))
