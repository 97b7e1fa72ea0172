import re
import shutil

from tests.manual import DOCS

PLAN = "docs/plans/cancel-orders.md"


def test_the_free_checks_find_what_the_tutorial_shows_and_its_fixes_clear_them(cli):
    shutil.copytree(DOCS.parent / "examples/tutorial", cli.root, dirs_exist_ok=True)
    shown = re.findall(r"(?m)^F\d  .*", (DOCS / "tutorial.md").read_text(encoding="utf-8"))
    assert re.findall(r"F\d  .*", cli("review", PLAN, "--checks-only").out) == shown != []
    assert cli("settle", PLAN, "accept", "F2", "--write").status == 0
    cli.write({PLAN: (cli.root / PLAN).read_text().replace("load_orders()", "load_order()")})
    assert "The free checks found nothing" in cli("review", PLAN, "--checks-only").out
