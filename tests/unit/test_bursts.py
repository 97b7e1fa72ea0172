from planharden.server.bursts import Bursts


def job(delivery, **more):
    return {"delivery": delivery, "repository_id": 1, "number": 2, "is_pull": False, "later": True} | more


def skipped(*jobs, at=0):
    now = [0]
    bursts = Bursts(10, clock=lambda: now[0])
    for each in jobs:
        bursts.queued(each)
    now[0] = at
    return [bursts.can_skip(each) for each in jobs]


def test_only_the_last_of_a_threads_burst_runs():
    assert skipped(job("a"), job("other", number=3), job("b"), job("c")) == [True, False, True, False]


def test_a_thread_that_never_goes_quiet_is_still_looked_at():
    assert skipped(job("a"), job("b"), at=81) == [False, False]


def test_a_job_that_knows_more_or_was_not_delayed_is_never_skipped():
    assert skipped(job("a", voucher="maintainer"), job("b", later=False), job("c")) == [False, False, False]
