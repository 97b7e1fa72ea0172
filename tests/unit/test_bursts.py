import pytest

from planharden.server.jobs.debounce import delay, may_give_way, stands_for


def job(**more):
    return {"is_pull": False, "later": True} | more


def test_pushes_wait_less_than_edits_and_a_retry_waits_as_told():
    jobs = [job(), job(is_pull=True), job(later=False), job(wait=120)]
    assert [delay(each, 15) for each in jobs] == [15, 2, 0, 120]


def test_a_thread_that_never_goes_quiet_is_still_looked_at():
    assert [may_give_way(job(), 10, seconds) for seconds in (79, 81)] == [True, False]


@pytest.mark.parametrize(
    ("newer", "older", "stands"),
    [
        (job(), job(), True),
        (job(), job(voucher="maintainer"), False),
        (job(voucher="other"), job(voucher="maintainer"), True),
        (job(passed_on=True), job(), False),
        (job(wait=3600), job(), False),
    ],
)
def test_a_job_gives_way_only_to_one_that_will_do_as_much(newer, older, stands):
    assert stands_for(newer, older) is stands
