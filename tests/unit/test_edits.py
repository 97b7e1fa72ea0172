import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from planharden.findings.edits.locate import apply_edits, is_taken, moved, only_takes, resolve_edit
from planharden.findings.finding import Edit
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


def edit_of(old, new):
    return resolve_edit(read_document("plan.md", TEXT.encode()), old, new)


@pytest.mark.parametrize(
    ("old", "new", "now", "after"),
    [
        ("two", "2", "- two more things", ("- 2 more things",)),
        ("two", "2", "- two more things, or two", None),
        ("two", "two good", "- two good things, at last", None),
        ("two things", "two things\n- three", "- two things more", ("- two things more", "- three")),
        ("two things", "two things\n- three", "- two things more\n- three", None),
        ("- two things", "", "- two things more", None),
    ],
)
def test_an_edit_follows_its_words_when_its_line_has_changed(old, new, now, after):
    edit = moved(edit_of(old, new), TEXT.replace("- two things", now).splitlines())
    assert (edit and edit.after) == after
    assert edit is None or (edit.old, edit.new) == (old, new)


@pytest.mark.parametrize(
    ("old", "new", "now", "taken"),
    [
        ("two", "20", "- 20 things", True),
        ("two", "20", "- 20 better\n  things", True),
        ("two", "20", "- 200 things", False),
        ("two", "20", "- two things\n- 20 things", False),
        ("two", "20", "- two things", False),
        ("two things", "two things\n- three", "- two things\n- other\n- three", True),
        ("two things", "two things\n- three", "- two things\n- other", False),
        ("- two things\n", "", "", True),
        ("- two things\n", "", "- a pair of things", False),
    ],
)
def test_an_edit_is_taken_only_if_it_was_made_in_its_place(old, new, now, taken):
    text = "Intro\n" + TEXT.replace("- two things", now) + "- 20 things\n"
    assert is_taken(edit_of(old, new), TEXT.splitlines(), text.splitlines()) == taken


def test_a_push_takes_some_edits_or_none_or_does_more():
    lines, one, two = TEXT.splitlines(), edit_of("one", "1"), edit_of("two", "2")
    assert only_takes(lines, TEXT.replace("two ", "2\n  ").splitlines(), [one, two]) == [two]
    assert only_takes(lines, [*lines, ""], [one, two]) == []
    assert only_takes(lines, TEXT.replace("two", "3").splitlines(), [one, two]) is None
    assert only_takes(["row[ ]"], ["row[x]"], []) is None


def test_an_edit_to_whitespace_alone_counts_only_once_it_is_made():
    lines, indent = TEXT.splitlines(), edit_of("- two", "  - two")
    assert only_takes(lines, apply_edits(lines, [indent]), [indent]) == [indent]
    assert only_takes(lines, [*lines, ""], [indent]) == []


def test_many_interchangeable_edits_are_not_tried_in_every_combination():
    edits = [Edit(line, ("a",), ("a", "a")) for line in range(1, 81)]
    assert len(only_takes(["a"] * 80, ["a"] * 120, edits)) == 40
    assert only_takes(["a"] * 80, ["a"] * 120 + ["b"], edits) is None
