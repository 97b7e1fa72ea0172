import re
import shutil

from tests.harness.script import finding
from tests.manual import DOCS

PLAN = "docs/plans/cancel-orders.md"


def test_the_free_checks_find_what_the_tutorial_shows_and_its_fixes_clear_them(cli):
    shutil.copytree(DOCS.parent / "examples/tutorial", cli.root, dirs_exist_ok=True)
    shown = re.findall(r"(?m)^F\d  .*", (DOCS / "tutorial.md").read_text(encoding="utf-8"))
    assert re.findall(r"F\d  .*", cli("review", PLAN, "--checks-only").out) == shown != []
    assert cli("settle", PLAN, "accept", "F2", "--write").status == 0
    cli.write({PLAN: (cli.root / PLAN).read_text().replace("load_orders()", "load_order()")})
    assert "The free checks found nothing" in cli("review", PLAN, "--checks-only").out


def test_two_edits_of_one_line_stay_fixed_through_a_change_elsewhere(cli, script):
    shutil.copytree(DOCS.parent / "examples/tutorial", cli.root, dirs_exist_ok=True)
    edits = {"security": ("and answer 404 if there is none", " of theirs"), "edge-cases": ("Answer 409", " at once")}
    for critic, (old, more) in edits.items():
        script.finds(critic, finding(f"A flaw for {critic}", old, "U1", edit={"old": old, "new": old + more}))
    found = cli("review", PLAN, "--format", "json").report["findings"]
    ids = [each["id"] for each in found if not each["by_check"]]
    assert [cli("settle", PLAN, "accept", id_, "--write").status for id_ in ids] == [0, 0]
    assert cli("findings", PLAN, "--format", "json").json["counts"].endswith("2 fixed")
    cli.write({PLAN: (cli.root / PLAN).read_text().replace("an unknown id", "two unknown ids")})
    closed = cli("findings", PLAN, "--format", "json").json["closed"]
    assert {each["id"]: each["state"] for each in closed} == dict.fromkeys(ids, "fixed")
