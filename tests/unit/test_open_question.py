import pytest

from tests.harness.checking import check, plan, titles


@pytest.mark.parametrize(
    "text",
    [
        "Expire carts after TBD days.",
        "The limit is to be decided.",
        "TODO: pick a queue.",
        "Keep it for [NEEDS CLARIFICATION: how long?]",
        "Timeout: ???",
        "超时时间待定。",
    ],
)
def test_a_decision_left_in_a_step_is_reported_once(text: str) -> None:
    (finding,) = check(plan(text, text))
    assert (finding.critics, finding.quote, finding.anchor) == (("open-question",), text, "U1")


def test_in_a_criterion() -> None:
    subject = plan("Read.", "Write.", rest="## Acceptance criteria\n\n- AC1: It answers within TBD ms.\n")
    assert titles(subject) == ["A decision is left open: TBD"]


@pytest.mark.parametrize(
    "text",
    [
        'Show "TBD" or `TBD` for an unknown date.',
        "Leave no TBD in the manual, and count TBD markers.",
        "Update TODO.md and the TODO list.",
        "The size is to be determined by the caller.",
        "处理未定义的变量",
        "```\n# TODO: later\n```",
        "- [x] The limit is TBD",
        "~~The limit is TBD~~",
        "Write.\n\n## Open questions\n\n- The limit is TBD",
    ],
)
def test_what_is_not_an_open_question(text: str) -> None:
    assert titles(plan("Read.", text)) == []
