"""Lets the last of a burst of delayed jobs stand for them all.

Every job is on disk whatever is noted here, so a restart, which forgets this, costs at most an extra look.
"""

import time
from collections.abc import Callable

from planharden.server.events import Job

_PUSH_WINDOW = 2.0
# A thread that never goes quiet is still looked at after this many windows.
_MOST_WINDOWS = 8


class Bursts:
    def __init__(self, window: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._window = window
        self._clock = clock
        # When each thread's burst began, and its newest job.
        self._waiting: dict[tuple[int, int], tuple[float, Job]] = {}

    def delay(self, job: Job) -> float:
        if not job.get("later"):
            return 0
        return min(self._window, _PUSH_WINDOW) if job["is_pull"] else self._window

    def queued(self, job: Job) -> None:
        if self.delay(job):
            began, _ = self._waiting.get(_thread(job), (self._clock(), job))
            self._waiting[_thread(job)] = (began, job)

    def can_skip(self, job: Job) -> bool:
        if not self.delay(job) or _thread(job) not in self._waiting:
            return False
        began, newest = self._waiting[_thread(job)]
        if newest == job or self._clock() - began > _MOST_WINDOWS * self.delay(job):
            del self._waiting[_thread(job)]
            return False
        # The newer job must know all that this one does, and go as far.
        knows = not job.get("voucher") or (bool(newest.get("voucher")) and not newest.get("label"))
        return knows and (job.get("passed_on", False) or not newest.get("passed_on"))


def _thread(job: Job) -> tuple[int, int]:
    return job["repository_id"], job["number"]
