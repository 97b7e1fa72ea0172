import importlib
import re

import pytest

from planharden.settings import Settings
from tests.manual import DOCS, TABLES, refreshed

PAGES = {page: page.read_text(encoding="utf-8") for page in (DOCS.parent / "README.md", *sorted(DOCS.glob("*.md")))}
EVERYTHING = "\n".join(PAGES.values())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_tables_are_fresh_and_its_links_lead_somewhere(page):
    assert PAGES[page] == refreshed(PAGES[page]), "Run `make docs`."
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[page], flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (page.parent / path).resolve() if path else page
        headings = re.findall(r"^#+ (.*)$", PAGES.get(target, ""), re.MULTILINE)
        anchors = ["", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)]
        assert (target.exists(), anchor in anchors) == (True, True), f"{path}#{anchor}"


def test_every_table_setting_and_page_is_in_the_manual():
    assert [name for name in TABLES if f"<!-- generated: {name} -->" not in EVERYTHING] == []
    assert [name for name in Settings.model_fields if name.upper() not in EVERYTHING] == []
    index = PAGES[DOCS / "README.md"]
    assert [page.name for page in DOCS.glob("*.md") if f"({page.name})" not in index] == ["README.md"]


@pytest.mark.parametrize("name", sorted(set(re.findall(r"python -m (tests\.[\w.]*\w)", EVERYTHING))))
def test_a_command_behind_a_figure_can_be_loaded(name):
    assert importlib.import_module(name).__doc__
