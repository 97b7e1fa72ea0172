import time

import pytest

from planharden.checks.paths.files import RepoFiles
from planharden.checks.registry import MOST_FINDINGS, run_checks
from planharden.ports.repository import Tree
from tests.harness.checking import PLAN, Files, check, grounded, plan, titles

SHOP = Files(
    {
        PLAN: "",
        ".gitignore": "build/\n!\n*.gen.py\n",
        "src/shop/basket.py": "line\n" * 30,
        "src/shop/schema_v1.py": "",
        "web/.gitignore": "/src/env.ts\n",
        "web/src/Checkout.tsx": "",
    },
    submodules=frozenset({"vendor/tax"}),
)


@pytest.mark.parametrize("text", ["- Modify: `{}`", "Delete {}.", "See `{}:12`.", "Remove the flag from `{}`."])
def test_a_file_that_is_taken_for_granted_is_reported_once(text: str) -> None:
    text = text.format("src/shop/ledger.py")
    assert titles(plan(text, text), SHOP) == ["`src/shop/ledger.py` is not in the repository"]


@pytest.mark.parametrize(
    "text",
    [
        "- Modify: `basket.py`, `shop/basket.py`, `./src/shop/basket.py`, [it](../../src/shop/basket.py)",
        "- Modify: `/home/ana/store/src/shop/basket.py`, `store/src/shop/basket.py`",
        "- Modify: `src/build/out.py`, `src/shop/api.gen.py`, `src/env.ts`, `vendor/tax/rates.py`",
        "- Modify: `~/.config/shop.toml`, `/etc/shop.conf`, `settings.json`, `src/path/to/thing.py`",
        "- Modify: `other/one.py`, `other/two.py`, `src/shop/basket.py`",
        "- Modify: `src/shop/ledger.py` (if it exists)",
        "- Create: `src/shop/ledger.py`\n- Modify: `ledger.py`",
        "**Files:** `src/shop/ledger.py`, `src/shop/schema_v2.py`",
        "Run `git mv src/shop/basket.py src/shop/ledger.py`.\n\n- Modify: `src/shop/ledger.py`",
        "The command should delete `src/shop/ledger.py` when it ends.",
        "Do not modify `src/shop/ledger.py`.",
        "- [x] Delete `src/shop/ledger.py`",
        "~~Delete `src/shop/ledger.py`~~",
        "Fine.\n\n## Out of scope\n\n- Delete `src/shop/ledger.py`",
    ],
)
def test_what_raises_no_alarm(text: str) -> None:
    assert titles(plan(text, "Ship it."), SHOP) == []


def test_a_file_in_base_alone_exists() -> None:
    assert titles(plan("- Delete: `src/shop/ledger.py`"), SHOP, Files({"src/shop/ledger.py": ""})) == []


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("src/shop/baskte.py", "src/shop/basket.py"),
        ("shop/Basket.py", "shop/basket.py"),
        ("src/shpo/basket.py", "src/shop/basket.py"),
        ("src/basket.py", "src/shop/basket.py"),
        ("web/src/Checkout.ts", "web/src/Checkout.tsx"),
    ],
)
def test_a_near_match_becomes_an_edit(wrong: str, right: str) -> None:
    (finding,) = check(plan(f"- Modify: `{wrong}`"), SHOP)
    assert finding.edit and finding.edit.after == (f"- Modify: `{right}`",)


def test_a_misspelling_in_a_neutral_list_is_less_certain() -> None:
    (finding,) = check(plan("**Files:** `src/shop/baskte.py`"), SHOP)
    assert finding.confidence == 75


def test_a_masked_line_gets_no_edit() -> None:
    findings = check(plan(f"- Modify: `src/shop/baskte.py` to use ghp_{'aB3dE6' * 6}"), SHOP)
    assert [(each.critics, each.edit) for each in findings] == [(("missing-file",), None), (("secret",), None)]


def test_a_line_past_the_end() -> None:
    subject = plan("See `basket.py:30` and `basket.py:25-90`.")
    assert titles(subject, SHOP) == ["`basket.py` has no line 90"]
    assert titles(subject, SHOP, Files({"src/shop/basket.py": "line\n" * 90})) == []
    assert titles(plan("- Modify: `basket.py`", "See `basket.py:90`."), SHOP) == []


def test_a_file_used_before_it_is_created() -> None:
    use, make = "- Modify: `src/shop/ledger.py`", "- Create: `src/shop/ledger.py`"
    assert titles(plan(use, make), SHOP) == ["`src/shop/ledger.py` is used before the step that creates it"]
    assert titles(plan(make, use), SHOP) == []


def test_silent_without_grounds_or_when_switched_off() -> None:
    subject = plan("- Modify: `src/shop/ledger.py`")
    assert titles(subject) == []
    results = run_checks(subject, RepoFiles(Tree(frozenset(SHOP.texts))), ["missing-file"])
    assert results and not any(result.findings or result.check == "missing-file" for result in results)


def test_a_plan_for_another_repository_is_not_grounded() -> None:
    assert isinstance(grounded(plan("- Modify: `app/cart.rb`, `lib/tax.rb`"), SHOP), str)
    assert isinstance(grounded(plan("- Modify: `app/cart.rb`, `shop/tax.rb`"), SHOP), RepoFiles)
    assert isinstance(grounded(plan("- Modify: `cart.rb`"), SHOP), RepoFiles)


def test_resolve_prefers_the_exact_path_and_keeps_to_head() -> None:
    grounds = RepoFiles(Tree(frozenset({"a.py", "x/a.py", "x/b.py", "y/b.py"})), Tree(frozenset({"z/b.py"})))
    assert grounds.resolve("a.py", PLAN) == ["a.py"]
    assert grounds.resolve("./a.py", "x/plan.md") == ["x/a.py"]
    assert grounds.resolve("b.py", PLAN) == ["x/b.py", "y/b.py"]


def test_many_paths_against_a_large_tree() -> None:
    tree = Files({f"packages/p{number}/src/index.ts": "" for number in range(100_000)})
    subject = plan("\n".join(f"- Modify: `q{n}/src/index.ts`, `packages/p{n}/src/gone.ts`" for n in range(2000)))
    started = time.process_time()
    findings = check(subject, tree)
    assert time.process_time() - started < 6
    assert len(findings) == MOST_FINDINGS and "limit" in findings[-1].explanation
