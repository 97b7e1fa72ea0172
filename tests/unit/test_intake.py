import asyncio

from planharden.server.jobs.enqueue import Intake
from planharden.server.webhook import NotStoredError


async def test_jobs_that_arrive_together_are_stored_together_and_fail_together():
    writes = []

    async def store(jobs):
        writes.append(jobs)
        if "bad" in jobs:
            raise OSError

    intake = Intake(store)
    assert await asyncio.gather(*map(intake.enqueue, "abc")) == [None] * 3
    failed = await asyncio.gather(*map(intake.enqueue, ["d", "bad"]), return_exceptions=True)
    assert (list(map(type, failed)), writes) == ([NotStoredError] * 2, [["a", "b", "c"], ["d", "bad"]])
