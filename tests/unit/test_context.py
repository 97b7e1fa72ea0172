import re

import pytest

from planharden.checks.paths.files import RepoFiles
from planharden.panel.repository_view.folder_map import MAP_CHARACTERS, repository_map
from planharden.panel.repository_view.select import CONTEXT_CHARACTERS
from planharden.panel.repository_view.similar_files import Neighbours
from planharden.ports.repository import RepositoryError, Revisions
from planharden.reading.repository_excerpts import repository_context
from tests.harness.checking import PLAN, Files, plan

FILLER = "".join(f"row_{number} = {number}\n" for number in range(1, 2001))


async def context(steps, texts, kind=Files):
    head = kind(texts)
    return await repository_context(plan(steps), Revisions(head, head, head), RepoFiles(await head.tree()))


async def test_files_to_modify_come_first_and_short_ones_whole():
    text = await context("See `src/a.py`.\n\n- Modify: `src/b.py`", {"src/a.py": "a = 1\n", "src/b.py": "b = 2\n"})
    assert "File: src/b.py (1 line; the plan modifies it)\n[whole file]\nb = 2\n" in text
    assert text.index("b = 2") < text.index("a = 1")


async def test_a_long_file_shows_its_head_cited_lines_and_named_places():
    source = FILLER + "def apply_coupon():\n    return 5\n"
    text = await context("Change `apply_coupon()`, as in `src/cart.py:900`.", {"src/cart.py": source})
    assert "\nrow_1 = 1\n" in text and "\nrow_900 = 900\n" in text and "def apply_coupon():\n    return 5" in text
    assert "row_1500" not in text
    for start, first in re.findall(r"\[lines (\d+)-\d+\]\n(.*)", text):
        assert source.split("\n")[int(start) - 1] == first


@pytest.mark.parametrize(
    ("new", "existing", "siblings"),
    [
        ("app/c.py", "app/a.py app/__init__.py app/test_a.py app/a.md lib/c.py", "app/a.py lib/c.py"),
        ("app/c.test.ts", "app/a.ts app/a.test.ts", "app/a.test.ts"),
        ("api/c/route.ts", "api/c/x.ts api/a/route.ts api/b/route.ts", "api/a/route.ts api/b/route.ts api/c/x.ts"),
        ("api/c/id/route.ts", "api/a/route.ts web/page.ts", "api/a/route.ts"),
        ("app/c_job.rb", "app/a.rb app/z_job.rb", "app/z_job.rb app/a.rb"),
        ("config/new.yml", "config/secrets.yml config/app.yaml", "config/app.yaml"),
    ],
)
def test_siblings(new, existing, siblings):
    assert Neighbours(existing.split()).siblings(new) == siblings.split()


async def test_a_sibling_is_shown_once_and_found_from_a_package_path():
    texts = {"web/jobs/a.py": "first()\n", "web/jobs/b.py": "second()\n"}
    text = await context("- Create: `jobs/c.py`\n- Create: `web/jobs/d.py`\n- Modify: `web/jobs/a.py`", texts)
    assert "web/jobs/c.py: web/jobs/a.py, web/jobs/b.py" in text
    assert text.count("first()") == text.count("second()") == 1


async def test_secrets_and_the_plan_itself_stay_out_and_the_rest_is_data():
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    texts = {"conf/secrets.yml": "hidden", "conf/app.py": f"key = '{token}'", PLAN: "itself"}
    text = await context(f"Modify `conf/secrets.yml`, `conf/app.py` and `{PLAN}`.", texts)
    assert not any(word in text for word in ("hidden", token, "itself"))
    assert "conf/secrets.yml (may hold secrets" in text
    assert "conf/" not in re.sub(r"<(\w+-\w{16})>.*?</\1>", "", text, flags=re.DOTALL)


async def test_a_large_plan_keeps_to_the_budget_in_one_read_and_names_the_rest():
    reads = []

    class Counting(Files):
        async def read(self, paths, limit):
            reads.append(paths)
            return await super().read(paths, limit)

    texts = {f"src/part{n}/{name}.py": FILLER for n in range(40) for name in ("old", "left", "right")}
    steps = "\n".join(f"- Modify: `src/part{n}/old.py`\n- Create: `src/part{n}/new.py`" for n in range(40))
    text = await context(steps, texts, Counting)
    assert len(reads) == 1 and CONTEXT_CHARACTERS * 0.8 < len(text) <= CONTEXT_CHARACTERS
    assert "src/part39/old.py" in text.partition("## Left out")[2]
    assert text == await context(steps, dict(reversed(texts.items())))


def test_the_map_of_a_huge_repository_is_small_and_detailed_near_the_plan():
    paths = [f"pkg{a}/mod{b}/file{c}.py" for a in range(100) for b in range(100) for c in range(10)]
    text = repository_map(paths, ["pkg77/mod42/new.py"])
    assert len(text) <= MAP_CHARACTERS
    assert "./ (100,000 files)" in text and "pkg77/mod42/ (10 files): file0.py" in text


async def test_an_empty_repository_has_a_context():
    assert "src/a.py: none found" in await context("- Create: `src/a.py`", {})


async def test_a_failed_read_is_raised():
    class Gone(Files):
        async def read(self, paths, limit):
            raise RepositoryError("gone")

    with pytest.raises(RepositoryError):
        await context("Modify `src/a.py`.", {"src/a.py": ""}, Gone)
