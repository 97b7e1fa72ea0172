from planharden.github.pacing import Pace


def test_a_burst_goes_at_once_and_no_minute_has_more_than_eighty_writes():
    now = [0.0]
    pace = Pace(60, clock=lambda: now[0])
    waits = [pace.take() for _ in range(100)]
    assert (waits[:21], sum(wait <= 60 for wait in waits)) == ([0] * 20 + [1], 80)
    now[0] = 3600
    assert [pace.take() for _ in range(21)][-2:] == [0, 1]
