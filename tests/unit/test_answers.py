import pytest

from planharden.findings.edits.insert_answer import under_step
from planharden.findings.edits.locate import apply_edits
from planharden.plan.subject import read_document
from planharden.text.masking import MASK

UNITS = "# Plan\n\n## Units\n\n### U1. Read\n\n{}\n\n### U2. Write\n\nWrite it.\n"


def answered(text, line, answer="Retry.", path="plan.md"):
    document = read_document(path, text.encode())
    edit = under_step(document, line, answer)
    return edit and "\n".join(apply_edits(document.lines, [edit])) + "\n"


@pytest.mark.parametrize("body", ["Read it.", "```sh\nread\n\nagain\n```", "- one\n- two"])
def test_a_paragraph_ends_the_unit(body):
    assert answered(UNITS.format(body), 7) == UNITS.format(body + "\n\n**Decision:** Retry.")


@pytest.mark.parametrize("body", [f"Use {MASK}.", "```sh\nnever closed"])
def test_it_keeps_clear_of_secrets_and_open_fences(body):
    assert answered(UNITS.format(body), 7) == UNITS.format("**Decision:** Retry.\n\n" + body)


def test_a_list_item_gets_a_sub_item():
    plan = "# Plan\n\n## Steps\n\n1. Read it\n{}2. Write it\n"
    assert answered(plan.format(""), 5) == plan.format("   - **Decision:** Retry.\n")


def test_a_step_that_is_all_secret_gets_nothing():
    assert answered(f"# Plan\n\n## Steps\n\n1. Use {MASK}\n2. Write it\n", 5) is None


def test_a_row_gets_it_in_its_last_cell():
    plan = "# Plan\n\n## Steps\n\n| Step | Work |\n|---|---|\n| 1 | Read it{} |\n| 2 | Write it |\n"
    assert answered(plan.format(""), 7, "a | b") == plan.format(r" **Decision:** a \| b")


def test_a_section_gets_it_above_its_subsections():
    plan = "# Plan\n\n## Risks\n\nFew.\n\n{}### Load\n\nLow.\n"
    assert answered(plan.format(""), 5) == plan.format("**Decision:** Retry.\n\n")


def test_a_step_in_front_matter_gets_it_at_the_end():
    plan = "---\nname: x\ntodos:\n  - id: a\n    content: Read\n  - id: b\n    content: Write\n---\n\n# Plan\n\nText.\n"
    assert answered(plan, 5) == plan + "\n**Decision:** Retry.\n"


@pytest.mark.parametrize("gap", ["", "\n"])
def test_html_gets_an_escaped_paragraph_inside_the_element(gap):
    page = (
        '<html><body>\n<section id="u1"><h3>U1. Read</h3>\n<p>Read it.</p>{}</section>\n'
        '<section id="u2"><h3>U2. Write</h3></section>\n</body></html>\n'
    )
    added = f"{gap}<p><strong>Decision:</strong> a &lt; b</p>{gap}"
    assert answered(page.format(gap), 3, "a < b", "plan.html") == page.format(added)
