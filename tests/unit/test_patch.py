import codecs
import os
import subprocess
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from planharden.findings.edits.combine import Change
from planharden.findings.edits.write_file import rewrite
from planharden.findings.finding import Edit
from planharden.plan.subject import read_document
from planharden.render.escape import fenced
from planharden.render.patch import patch_of, suggested_and_patched
from planharden.text.masking import MASK

SECRET = "a1b2c3" + "d4e5f6"
MASKED = f"password: {SECRET}"
VARIED = ["", "same", "same", "```", "````sh", "| a | b |", "|---|---|", "-- x", "\tcafé ", "计划 ✓", "@@ -1 +1 @@"]


@pytest.fixture(scope="module")
def git_apply(tmp_path_factory):
    folder = tmp_path_factory.mktemp("apply")
    environment = {
        "PATH": os.environ["PATH"],
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CEILING_DIRECTORIES": str(folder.parent),
    }

    def apply(data, patch, flags="", path="plan.md"):
        (folder / path).write_bytes(data)
        if patch:
            command = ["git", "apply", *flags.split()]
            done = subprocess.run(command, input=patch, cwd=folder, env=environment, capture_output=True)
            assert done.returncode == 0, done.stderr
        return (folder / path).read_bytes()

    return apply


def through_markdown(lines, info):
    (block,) = MarkdownIt().parse(fenced(lines, info))
    return block.content


def change(document, start, count, *after):
    before = tuple(document.lines[start - 1 : start - 1 + count])
    return Change(document.path, Edit(start, before, after), (f"F{start}",))


def take(data, suggestion, earlier):
    """As GitHub does: the anchored lines are replaced, wherever the earlier changes have moved them."""
    edit = suggestion.edit
    above = [other.edit for other in earlier if other.edit.start_line < edit.start_line]
    start = edit.start_line - 1 + sum(len(other.after) - len(other.before) for other in above)
    lines = data.decode("utf-8-sig").split("\n")
    assert tuple(lines[start : start + len(edit.before)]) == edit.before
    lines[start : start + len(edit.before)] = through_markdown(edit.after, "suggestion").split("\n")[:-1]
    return "\n".join(lines).encode("utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8")


@st.composite
def cases(draw):
    words = draw(st.sampled_from([VARIED, ["same"], ["same", ""], ["same", "same", "other"]]))
    lines = draw(st.lists(st.sampled_from(words * 4 + [MASKED]), min_size=3, max_size=24))
    lines.insert(draw(st.integers(0, len(lines))), "Plan")
    ends = draw(st.sampled_from([["\n"], ["\n"], ["\n"], ["\n"], ["\r\n"], ["\r\n", "\n"]]))
    text = "".join(line + draw(st.sampled_from(ends)) for line in lines)
    # Deleting the lines under a secret would take its line end too, which no patch can do without showing it.
    if draw(st.booleans()) and MASKED not in lines:
        text = text.rstrip("\r\n")
    data = text.encode(draw(st.sampled_from(["utf-8", "utf-8", "utf-8-sig"])))
    document = read_document("plan.md", data)
    changes, line = [], draw(st.integers(1, 3))
    while line <= len(document.lines) and len(changes) < 6:
        one = change(document, line, draw(st.integers(1, 2)), *draw(st.lists(st.sampled_from(words), max_size=4)))
        if one.edit.before != one.edit.after and MASK not in "".join(one.edit.before):
            changes.append(one)
        line = one.edit.end_line + draw(st.sampled_from([1, 1, 2, 3, 9]))
    return data, document, changes, [one for one in changes if document.saved_as.plain and draw(st.booleans())]


@settings(max_examples=250)
@given(cases(), st.data())
def test_suggestions_and_patch_give_the_intended_bytes_in_any_order(git_apply, case, choose):
    data, document, changes, suggestible = case
    suggested, patched = suggested_and_patched(document, changes, suggestible)
    assert set(suggested) <= set(suggestible)
    assert sorted(suggested + patched, key=changes.index) == changes
    patch = patch_of(document, data, patched, suggested)
    assert SECRET not in patch.text and MASK not in patch.text
    assert not patch.flags or document.secrets
    if document.saved_as.plain:
        assert through_markdown(patch.text.split("\n")[:-1], "diff").encode() == patch.data
    order = choose.draw(st.permutations(suggested))
    for first in (first for size in range(len(order) + 1) for first in combinations(order, size)):
        result, done = data, []
        for step in [*first, None, *(one for one in order if one not in first)]:
            result = take(result, step, done) if step else git_apply(result, patch.data, patch.flags)
            done += [step] if step else patched
        assert result == rewrite(data, [one.edit for one in changes])


def test_a_suggestion_joins_the_patch_only_when_it_takes_the_context_below():
    document = read_document("plan.md", b"a\nb\nc\nd\ne\n")
    above, middle, below = (change(document, line, 1, "x", "y") for line in (1, 2, 3))
    assert suggested_and_patched(document, [above, middle, below], [above, below]) == ([above], [middle, below])


def test_a_suggestion_joins_the_patch_when_it_would_shift_a_hunk_onto_its_like():
    document = read_document("plan.md", b"a\n" + b"same\n" * 5 + MASKED.encode() + b"\nend\n")
    longer, reworded, lower = (
        change(document, 1, 1, "a", "same"),
        change(document, 1, 1, "b"),
        change(document, 4, 1, "x"),
    )
    assert suggested_and_patched(document, [longer, lower], [longer]) == ([], [longer, lower])
    assert suggested_and_patched(document, [reworded, lower], [reworded]) == ([reworded], [lower])


def test_a_change_just_above_a_secret_needs_a_flag_and_does_not_show_it(git_apply):
    data = f"a\nb\n{MASKED}\nc\n".encode()
    document = read_document("plan.md", data)
    patch = patch_of(document, data, [change(document, 2, 1, "x")], [])
    assert patch.flags == "--unidiff-zero" and "password" not in patch.text
    assert git_apply(data, patch.data, patch.flags) == data.replace(b"b\n", b"x\n")


@pytest.mark.parametrize("path", ["my plan.md", 'the "real" plan\\.md', "计划 一.md", "计划.md", "it's\ta plan.md"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_odd_paths_encodings_and_a_missing_final_newline(git_apply, path, encoding):
    data = "café\r\nold".encode(encoding)
    document = read_document(path, data)
    patch = patch_of(document, data, [change(document, 2, 1, "new", "thé")], [])
    assert "+new\r\n+thé\n\\ No newline" in patch.text
    assert git_apply(data, patch.data, path=path) == "café\r\nnew\r\nthé".encode(encoding)


@pytest.mark.parametrize("data", ["a\nb\n".encode("utf-16"), "a\nb\n".encode("utf-32"), b"a\rb\r", b"caf\xe9\nb\n"])
def test_what_git_cannot_patch_is_still_shown(data):
    document = read_document("plan.md", data)
    patch = patch_of(document, data, [change(document, 2, 1, "计划")], [])
    assert patch.data is None and patch.text.endswith("-b\n+计划\n")


def test_the_text_of_an_issue_needs_no_file():
    document = read_document("issue", b"a\r\nb\r\n")
    patch = patch_of(document, None, [change(document, 2, 1, "c")], [])
    assert patch.text == "diff --git a/issue b/issue\n--- a/issue\n+++ b/issue\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
