"""Outside text, rendered by GitHub's own parser."""

import html
import re

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given
from hypothesis import strategies as st

from planharden.render.escape import fenced, inert

PIECES = [
    *"`*_[]()<>|\\!#@&~$:/.-+= \n\tax1é界",
    *("@octo", "#12", "acme/shop#3", "GH-4", "https://x.example/a", "www.x.example", "a@x.example", "![i](u)"),
    *("<!--", "-->", "</details>", "<img src=x>", "```", "&#64;x", "/harden", "1. ", "\u202e", "[^1]"),
]
HOSTILE = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def rendered(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE)


def assert_inert(page, allowed):
    assert set(re.findall(r"</?([^\s>/]+)", page)) <= allowed
    outside_code = html.unescape(re.sub(r"<code>.*?</code>", " ", page))
    assert not re.search(r"@\w|#\d|GH-\d|://", outside_code)


@given(HOSTILE)
def test_text_stays_text_on_a_line_of_its_own(text):
    assert_inert(rendered(inert(text)), {"p", "code"})
    assert not inert(text).startswith("/")


@given(HOSTILE)
def test_text_stays_in_its_table_cell(text):
    page = rendered(f"| a | b |\n|---|---|\n| {inert(text, in_table=True)} | end |")
    assert_inert(page, {"table", "thead", "tbody", "tr", "th", "td", "code"})
    assert "<td>end</td>" in page


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Call `save_all()` on team_id (twice).", "Call <code>save_all()</code> on team_id (twice)."),
        ("Ask @octo, see #12.", "Ask <code>@octo</code>, see <code>#12</code>."),
        ("a < b && *c*", "a &lt; b &amp;&amp; *c*"),
        ("1.5 times", "1.5 times"),
    ],
)
def test_ordinary_text_reads_as_written(text, shown):
    assert rendered(inert(text)) == f"<p>{shown}</p>\n"


@given(st.lists(st.sampled_from(["```", "````py", "~~~", "", "  text", "</details>"]), max_size=5))
def test_a_fence_holds_whatever_is_in_it(lines):
    content = re.fullmatch(r"<pre[^>]*><code[^>]*>(.*)</code></pre>\n", rendered(fenced(lines, "diff")), re.DOTALL)
    assert html.unescape(content[1]) == "".join(f"{line}\n" for line in lines)
