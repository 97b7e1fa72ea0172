import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from planharden.findings.edits import apply_edits, moved, resolve_edit
from planharden.plan.subject import read_document

TEXT = "# Plan\n\n- one thing\n- two things\n\nEnd.\n"


def edited(text, old, new):
    document = read_document("plan.md", text.encode())
    edit = resolve_edit(document, old, new)
    return edit and "".join(f"{line}\n" for line in apply_edits(document.lines, [edit]))


@given(st.text("ab \n`é", min_size=1, max_size=30), st.data(), st.text("ac \n`", min_size=1, max_size=8))
def test_an_edit_changes_the_quoted_text_and_nothing_around_it(body, data, new):
    start = data.draw(st.integers(0, len(body) - 1))
    old = "<" + body[start : data.draw(st.integers(start, len(body)))]
    text = f"Title\n{body[:start]}<{body[start:]}.\n"
    assume(text.replace(old, new) != text)
    assert edited(text, old, new) == text.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("- one thing\n", "", "# Plan\n\n- two things\n\nEnd.\n"),
        ("- one thing", "", "# Plan\n\n- two things\n\nEnd.\n"),
        ("one  thing - two", "three", "# Plan\n\n- three things\n\nEnd.\n"),
        ("End.\n", "End.\nMore.\n", TEXT + "More.\n"),
        ("thing", "item", None),
        ("absent", "item", None),
        ("End.", "End.", None),
        ("", "item", None),
    ],
)
def test_deletions_respacing_and_edits_that_cannot_land(old, new, result):
    assert edited(TEXT, old, new) == result


def test_no_edit_touches_a_line_with_a_secret():
    assert edited("Log in with password: " + "a1b2c3d4e5f6" + " first.\n", "first", "last") is None


def test_an_edit_follows_its_lines_until_it_is_taken():
    document = read_document("plan.md", TEXT.encode())
    edit = resolve_edit(document, "- two things", "- two things\n- three")
    assert moved(edit, ["Intro", *document.lines]).start_line == 5
    assert moved(edit, apply_edits(document.lines, [edit])) is None
