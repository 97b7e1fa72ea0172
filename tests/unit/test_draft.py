from itertools import pairwise

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from planharden.errors import InputError, UnreadableError
from planharden.findings.edits.combine import Change, compose, gather, original_lines, revised
from planharden.findings.edits.locate import apply_edits, fits, only_takes, resolve_edit, trimmed
from planharden.findings.edits.write_file import rewrite
from planharden.findings.finding import Edit, Finding
from planharden.plan.subject import of_files, read_subject

TEXT = "# Plan\n\n- one thing, then two\n- three\n\nEnd.\n"
LINE = st.sampled_from(["", "same", "same", "- [ ] step", "```", "café au lait"])
LINES = st.lists(LINE, min_size=1, max_size=12).map(lambda lines: ["Plan", *lines])


def subject_of(text):
    return read_subject("plan", "plan.md", text.encode())


def finding(number, edit):
    fields = {"anchor": "", "start_line": 1, "end_line": 1, "severity": "high", "confidence": 90, "category": "other"}
    return Finding(id=f"F{number}", critics=("x",), path="plan.md", title="t", edit=edit, **fields)


def changes_of(edits, prefix="F"):
    return [Change("plan.md", edit, (f"{prefix}{n}",)) for n, edit in enumerate(edits)]


def assert_disjoint(changes, lines):
    assert all(fits(change.edit, lines) and change.edit.before != change.edit.after for change in changes)
    assert all(a.edit.end_line < b.edit.start_line for a, b in pairwise(changes))


@st.composite
def disjoint_edits(draw, lines):
    edits, start = [], draw(st.integers(0, 2))
    while start < len(lines):
        before = tuple(lines[start : start + draw(st.integers(1, 3))])
        edits.append(Edit(start + 1, before, tuple(draw(st.lists(LINE, max_size=3)))))
        start += len(before) + draw(st.integers(0, 3))
    return [edit for edit in edits if edit.before != edit.after]


@pytest.mark.parametrize(
    ("pairs", "lines", "failed"),
    [
        ([("one", "1"), ("two", "2")], ("- 1 thing, then 2",), []),
        ([("one", "1"), ("one", "1"), ("two", "2"), ("one", "1")], ("- 1 thing, then 2",), []),
        ([("one", "1"), ("one thing", "it")], ("- 1 thing, then two",), ["F1"]),
        ([("two", "two\n- a"), ("two", "two\n- b")], ("- one thing, then two", "- a", "- b"), []),
        ([("two", "2"), ("two", "two\n- a")], ("- one thing, then 2", "- a"), []),
        ([("two\n- three", "2\n- 3"), ("two", "two\n- a")], ("- one thing, then 2", "- 3", "- a"), []),
        ([("two", "two more"), ("- one thing, then two", "")], ("- one thing, then two more",), ["F1"]),
    ],
)
def test_overlapping_edits_are_combined_or_fail(pairs, lines, failed):
    subject = subject_of(TEXT)
    findings = [finding(n, resolve_edit(subject.documents[0], *pair)) for n, pair in enumerate(pairs)]
    (change,), lost = gather(subject, findings)
    assert (change.edit.after, [f.id for f in lost]) == (lines, failed)
    assert change.findings == tuple(f.id for f in findings if f not in lost)


def test_an_edit_to_lines_that_are_not_there_fails():
    stale = finding(1, Edit(3, ("- other",), ("- new",)))
    assert gather(subject_of(TEXT), [stale]) == ([], [stale])


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(1, 4), st.sampled_from(["{new}", "{old}\n{new}"]))))
def test_every_gathered_finding_lands_once_or_fails(wishes):
    text = "".join(f"<{n}>" + (" " if n % 3 < 2 else "\n") for n in range(15))
    subject = subject_of(text)
    findings = []
    for number, (word, count, form) in enumerate(wishes):
        old = text[text.index(f"<{word}>") : text.index(">", text.index(f"<{word + count - 1}>")) + 1]
        findings.append(
            finding(number, resolve_edit(subject.documents[0], old, form.format(old=old, new=f"({number})")))
        )
    changes, failed = gather(subject, findings)
    assert_disjoint(changes, subject.documents[0].lines)
    assert sorted([name for c in changes for name in c.findings] + [f.id for f in failed]) == sorted(
        f.id for f in findings
    )
    result = revised(subject, changes).documents[0].text
    assert [result.count(f"({n})") for n in range(len(findings))] == [f not in failed for f in findings]


@given(LINES, st.data())
def test_composed_changes_do_what_both_rounds_did(lines, data):
    subject = subject_of("\n".join(lines) + "\n")
    first = data.draw(disjoint_edits(lines))
    between = apply_edits(lines, first)
    then = data.draw(disjoint_edits(between))
    changes = compose(subject, changes_of(first), changes_of(then, "G"))
    assert_disjoint(changes, lines)
    assert all(change.findings and change.edit == trimmed(change.edit) for change in changes)
    assert apply_edits(lines, [change.edit for change in changes]) == apply_edits(between, then)
    assert bool(changes) == (apply_edits(between, then) != lines)


def test_a_change_to_a_change_names_both_findings_and_an_undone_one_is_gone():
    subject = subject_of("a\nb\nc\nd\n")
    first = changes_of([Edit(2, ("b",), ()), Edit(4, ("d",), ("e",))])
    then = changes_of([Edit(1, ("a",), ("a", "b")), Edit(3, ("e",), ("f",))], "G")
    assert compose(subject, first, then) == [Change("plan.md", Edit(4, ("d",), ("f",)), ("F1", "G1"))]


def test_revised_lines_are_found_in_the_original():
    changes = changes_of([Edit(2, ("b", "c"), ("x", "y", "z")), Edit(5, ("e",), ())])
    found = [original_lines(changes, "plan.md", line, line) for line in range(1, 7)]
    assert found == [(1, 1), (2, 3), (2, 3), (2, 3), (4, 4), (6, 6)]
    assert original_lines(changes, "other.md", 3, 4) == (3, 4)


def test_the_tasks_file_keeps_the_steps():
    steps = b"# Plan\n\n## Steps\n\n- [ ] 1. Add it\n- [ ] 2. Test it\n"
    subject = of_files("x", [("plan.md", steps), ("tasks.md", steps)])
    edit = Edit(1, ("# Plan",), ("# Plan", "", "Why."))
    plan, tasks = revised(subject, [Change(path, edit, ()) for path in ("plan.md", "tasks.md")]).documents
    assert plan.plan.steps == () and [step.start_line for step in tasks.plan.steps] == [7, 8]


def test_a_plan_cannot_be_revised_to_nothing():
    with pytest.raises(UnreadableError):
        revised(subject_of("a\n"), changes_of([Edit(1, ("a",), ())]))


@given(LINES, st.data())
def test_a_push_that_takes_edits_rewraps_and_ticks_is_told_from_any_other(lines, data):
    taken, others = data.draw(disjoint_edits(lines)), data.draw(disjoint_edits(lines))
    wanted = " ".join(apply_edits(lines, taken))
    now = wanted.replace("[ ]", "[x]").replace("au ", "au\n  ").split("\n")
    found = only_takes(lines, now, others + taken)
    assert_disjoint(changes_of(found), lines)
    assert "".join(" ".join(apply_edits(lines, found)).split()) == "".join(wanted.split())
    assert only_takes(lines, [*now, "More."], others + taken) is None


@given(
    LINES,
    st.sampled_from([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"]]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]),
    st.booleans(),
    st.data(),
)
def test_rewriting_changes_the_edited_lines_alone(lines, ends, encoding, unended, data):
    lines = [*lines, "café"]
    saved = [line + data.draw(st.sampled_from(ends)) for line in lines]
    saved[-1] = lines[-1] if unended else saved[-1]
    edits = data.draw(disjoint_edits(lines))
    wanted = apply_edits(lines, edits)
    assume(any(wanted))
    text = rewrite("".join(saved).encode(encoding), edits).decode(encoding)
    result = text.splitlines(keepends=True)
    assert text.splitlines() == wanted
    assert text.endswith(("\n", "\r")) == (not unended or not wanted[-1])
    untouched = apply_edits(saved, [Edit(e.start_line, e.before, (None,) * len(e.after)) for e in edits])
    assert all(old in (None, new) for old, new in zip(untouched[:-1], result, strict=False))
    assert all(line.removeprefix(line.rstrip("\r\n")) in ends for line in result[:-1])


def test_rewriting_keeps_the_mark_secrets_and_each_line_end():
    data = b"\xef\xbb\xbfa\r\nb\npassword: a1b2c3" + b"d4e5f6\r\nc"
    edits = [Edit(1, ("a", "b"), ("x", "a", "y", "z")), Edit(4, ("c",), ("c", "d"))]
    assert rewrite(data, edits) == data.replace(b"a\r\nb\n", b"x\r\na\r\ny\nz\n") + b"\r\nd"


@pytest.mark.parametrize("edit", [Edit(1, ("café",), ("计划",)), Edit(1, ("tea",), ("x",)), Edit(5, ("café",), ())])
def test_rewriting_refuses_in_one_line(edit):
    with pytest.raises(InputError, match=r"\A.+\Z"):
        rewrite(b"caf\xe9\n", [edit])
