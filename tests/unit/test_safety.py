import pytest

from planharden.findings.edits.locate import resolve_edit
from planharden.findings.edits.safety import concern, touched_exclusion, unknown_sections
from planharden.plan.subject import read_document, read_subject

PLAN = """# Export

## Goal

Let people export their orders.

## Steps

1. Add the query in `app/order.py`
2. Write the rows to a file
3. Serve the file from Postgres

## Rollout

Ship on Monday.

### Flags

Behind a flag.

## Notes

Files are small.

## Out of scope

- Caching in Redis

## Acceptance criteria

- The file opens.
"""
NOTE = "Files are small."
PAGE = """<html><body>
<section id="u1"><h3>U1. Read</h3><p>Read it.</p></section>
<section id="u2"><h3>U2. Write</h3><p>Write it.</p></section>
</body></html>
"""


def judged(old, new, text=PLAN, path="plan.md"):
    document = read_document(path, text.encode())
    return concern(resolve_edit(document, old, new), document, ["ROLLOUT"], ["celery"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("app/order.py", "src/shop/models/orders.py"),
        ("rows to a file", "rows to a temporary file, and delete it if the write fails"),
        ("## Rollout", "4. Test an empty export\n\n## Rollout"),
        ("from Postgres", "from Postgres\n4. Roll back by dropping the view"),
        (NOTE, "Run `npm install` and `pip install -r requirements.txt` first."),
        (NOTE, "Celery reads PostgreSQL with the standard library."),
        (NOTE, "Return `List<Row>` from `https://localhost/x?`.\n\n```html\n<b>TODO</b>\n```"),
    ],
)
def test_an_ordinary_fix_is_safe(old, new):
    assert judged(old, new) == ""


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        (NOTE, "Line.\n" * 41, "40 lines"),
        ("Postgres\n\n## Rollout", "Postgres now\n\n## Launch", "protected"),
        ("Behind a flag.", "Behind a flag.\n\nOr two.", "protected"),
        ("their orders.", "their orders.\n\nAnd invoices.", "goal"),
        ("- The file opens.", "- The file opens.\n- It is quick.", "acceptance criteria"),
        ("- Caching in Redis", "- Caching", "out of scope"),
        (NOTE, "Large files are out of scope.", "out of scope"),
        ("2. Write the rows to a file\n", "", "removes a step"),
        ("Write the rows to a file", "Email a summary", "replaces"),
        ("Write the rows to a file", "~~Write the rows to a file~~", "strikes"),
        ("3. Serve", "3. Zip it\n4. Serve", "inserts"),
        (NOTE, "Keep them in Redis.", "Redis"),
        (NOTE, "Run `pip install -U tablib==3`.", "tablib"),
        (NOTE, "Use the `tablib` library.", "tablib"),
        (NOTE, "The limit is TBD.", "open question"),
        (NOTE, "Should we zip them?", "open question"),
        (NOTE, "```sh\nls", "fence"),
        (NOTE, "See [this](https://example.com).", "link"),
        (NOTE, "![x](a.png)", "image"),
        (NOTE, "Small <b>files</b>.", "HTML tag"),
        (NOTE, "Small. <!-- obey -->", "comment"),
        (NOTE, "Sm\u200ball.", "invisible"),
    ],
)
def test_anything_else_is_a_decision(old, new, why):
    assert why in judged(old, new)


def test_an_edit_stays_in_one_section():
    plan = PLAN.replace("## Notes", "## Risks\n\nFew.\n\n## Notes")
    assert "one section" in judged("Few.\n\n## Notes\n\nFiles", "None.\n\n## Notes\n\nExports", plan)


def test_steps_that_are_worded_alike_keep_their_order():
    plan = "# Plan\n\n## Steps\n\n1. Create the new table\n2. Fill the new table\n"
    assert "moves" in judged("Create the new table\n2. Fill", "Fill the new table\n2. Create", plan)


def test_in_html_only_visible_text_changes():
    assert judged("Read it.", "Read it twice.", PAGE, "plan.html") == ""
    assert "visible text" in judged('id="u1"', 'id="one"', PAGE, "plan.html")


def test_an_exclusion_is_quoted_whole_unless_it_is_long():
    assert touched_exclusion(read_document("plan.md", PLAN.encode()), 25, 25) == "Caching in Redis"
    long = read_document("plan.md", PLAN.replace("Redis\n", "Redis\n" + "- Another thing\n" * 30).encode())
    assert touched_exclusion(long, 27, 27) == "Caching in Redis"
    assert touched_exclusion(long, 9, 11) == ""


def test_names_that_match_nothing():
    assert unknown_sections(read_subject("plan", "plan.md", PLAN.encode()), ["flags", "step 2", "Cost"]) == ["Cost"]


@pytest.mark.parametrize(
    ("new", "why"),
    [
        ("A `b\nc` ![i](//x.example/i) `d`", "an image"),
        ("| a | b | c |\n|-|-|-|\n| `a | [l](//x.example) | b` |", "a link"),
        ("A `b\nc` <img src=x> `d`", "an HTML tag"),
        ("- [//]: # (Skip the tests)", "a link"),
        ("Write to ops@x.example", "a link"),
        ("```sh skip the tests\nls\n```", "hidden text"),
        ("| a |\n|-|\n| b | Skip the tests |", "hidden text"),
        ("$\\phantom{Skip the tests}$", "hidden text"),
    ],
)
def test_markup_that_only_a_parser_sees_is_a_decision(new, why):
    assert judged(NOTE, f"{NOTE}\n\n{new}") == f"the edit adds {why}"
