import pytest

from planharden.findings.settling.reasons import handled_in, refusal_of


@pytest.mark.parametrize(
    "reason",
    [
        *("", "too short", "内部工具", "good point", "Thanks, noted!", "not an issue", "Won’t fix, sorry"),
        *("Good point, will do. Thanks!", "aaaaaaaaaaaa", "asdfasdfasdf", "x...........", "好的，谢谢，知道了，没问题"),
    ],
)
def test_a_short_or_stock_reason_is_refused(reason):
    assert refusal_of(reason)


@pytest.mark.parametrize(
    "reason",
    [
        "Good point, but the table has ten rows",
        "already handled in U3",
        "internal tool",
        "这个接口只在内网使用，不对外开放",
    ],
)
def test_a_real_reason_will_do(reason):
    assert refusal_of(reason) == ""


@pytest.mark.parametrize(
    ("reason", "places"),
    [
        ("already handled in U3", ["U3"]),
        ("Step 4 covers this", ["Step 4"]),
        ("checked in src/auth/session.py:42.", ["src/auth/session.py"]),
        ("Already covered by `retry_once` in step 2", ["step 2", "retry_once"]),
        ("Not an issue, this is addressed in the Rollback section", ["Rollback"]),
        ("we already do this", []),
        ("it will be handled in a later plan", None),
        ("this is not covered by our contract", None),
        ("the table has ten rows in production", None),
    ],
)
def test_where_a_reason_says_that_it_is_handled(reason, places):
    assert handled_in(reason) == places
