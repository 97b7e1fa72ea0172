"""What a plan says is there already, held against the repository."""

import json
from typing import get_args

import pytest

from planharden.config.repository import ClaimCheck
from tests.harness.checking import PLAN, Files, audited, plan

SHOP = {
    "src/cart.py": "from src.tax import vat_rate\n\n\ndef compute_total(items):\n    return sum(items)\n",
    "src/tax.py": "def vat_rate():\n    return 0.2\n",
    "src/gift_card.py": "def redeem_card():\n    pass\n",
    "tests/test_cart.py": "",
    "scripts/migrate.sh": "",
    "Makefile": ".PHONY: test-units\ntest-units lint: deps\n\tpytest\nCC := gcc\n",
    "justfile": "alias f := format\n@format path='.':\n  ruff format\n",
    "package.json": json.dumps({"scripts": {"lint:fix": "x"}, "devDependencies": {"date-fns": "3", "vitest": "1"}}),
    "web/package.json": json.dumps({"name": "@shop/web", "scripts": {"e2e": "x"}}),
    "package-lock.json": '{"packages": {"node_modules/picocolors": {}}}',
    "pyproject.toml": '[project]\ndependencies = ["PyYAML>=6", "pillow", "httpx[http2]"]\n',
    "api/go.mod": "module example.com/api\n\nrequire (\n\tgithub.com/go-chi/chi/v5 v5.0.0\n)\n",
    "core/Cargo.toml": '[dependencies]\nserde_json = "1"\n',
    "Gemfile": "gem 'sidekiq'\n",
    ".gitignore": "generated/\n",
}


def found(*units, head=SHOP, base=None, off=()):
    audit = audited(plan(*units), Files(head), Files(base) if base else None, off)
    return [finding for result in audit.results for finding in result.findings]


def said(*units, **repository):
    return [finding.title for finding in found(*units, **repository)]


NO_NAME = "`price_basket` is not in the repository"
MISPLACED = "`redeem_card` is not in `src/cart.py`"
NO_PACKAGE = "`left-pad` is not a dependency"
NO_EXAMPLE = "`src/coupons.py` is not in the repository"
NO_LINE = "`src/cart.py` has no line 120"
THERE = "`tests/test_cart.py` exists already"
IMPORTED = "`src/tax.py` is still imported"
FALSE = {
    "Change the existing `price_basket()` in `src/cart.py`.": NO_NAME,
    "Reuse the `price_basket` helper.": NO_NAME,
    "`src/cart.py` already exports `price_basket`.": NO_NAME,
    "Call the existing price_basket() before saving.": NO_NAME,
    "Update `src/cart.py::price_basket`.": NO_NAME,
    "No new code is needed: `Cart.price_basket` already does this.": NO_NAME,
    "Make `price_basket()` in `src/cart.py` return zero if the basket is empty.": NO_NAME,
    "Call the existing `price_basket`:\n\n```python\ntotal = price_basket(items)\n```": NO_NAME,
    "Change `redeem_card()` in `src/cart.py`.": MISPLACED,
    "In `src/cart.py`, update `redeem_card`.": MISPLACED,
    "Use `redeem_card` from `src/cart.py`.": MISPLACED,
    "Pad with `left-pad`, which is already a dependency.": NO_PACKAGE,
    "We already depend on `left-pad`.": NO_PACKAGE,
    "`left-pad` is already in `package.json`.": NO_PACKAGE,
    "No need to add `left-pad`; it's already a dependency.": NO_PACKAGE,
    "Use left-pad (already a dependency).": NO_PACKAGE,
    "The project already uses `left-pad`.": NO_PACKAGE,
    "Use `left-pad` for fixed-width padding (already a dependency).": NO_PACKAGE,
    "Pad the `sku` through `left-pad`; the repo already has it as a dependency.": NO_PACKAGE,
    "Pad with `left-pad`. We already pull it in.": NO_PACKAGE,
    "Pad with `left-pad`. The package is already installed.": NO_PACKAGE,
    "Leave `redeem_card` where it is, in `src/cart.py`.": MISPLACED,
    "`tests/test_cart.py` (neu) anlegen": THERE,
    "`src/tax.py` löschen": IMPORTED,
    "Follow the pattern in `src/coupons.py`.": NO_EXAMPLE,
    "**Patterns to follow:**\n- `src/coupons.py`": NO_EXAMPLE,
    "Copy the error handling from `src/coupons.py`.": NO_EXAMPLE,
    "Use `src/coupons.py` as a template.": NO_EXAMPLE,
    "The loop is in `src/cart.py` (lines 120-140).": NO_LINE,
    "Create `lib/cart.py`. The loop is in `src/cart.py` L120-L140.": NO_LINE,
    "See lines 120–140 of `src/cart.py`.": NO_LINE,
    "- Create: `tests/test_cart.py`": THERE,
    "- `tests/test_cart.py` (new)": THERE,
    "Put them in a new file, `tests/test_cart.py`.": THERE,
    "Run `make release`.": "`make` has no target `release`",
    "```bash\nCI=1 make lint release\n```": "`make` has no target `release`",
    "Add the column and run `npm run db:push`.": "`npm` has no script `db:push`",
    "Run the `typecheck` npm script.": "`npm` has no script `typecheck`",
    "Run `pnpm --filter @shop/web lint:fix`.": "`pnpm` has no script `lint:fix`",
    "Run `cd web && yarn typecheck`.": "`yarn` has no script `typecheck`",
    "Run `just deploy staging`.": "`just` has no recipe `deploy`",
    "Run `./scripts/seed.sh`.": "`scripts/seed.sh` is not in the repository",
    "Run `uv run python scripts/seed.py --all`.": "`scripts/seed.py` is not in the repository",
    "Delete `src/tax.py`.": IMPORTED,
    "`src/tax.py` is no longer needed and can be deleted.": IMPORTED,
    "Run `git rm src/tax.py`.": IMPORTED,
    "`src/tax.py` is dead code, so delete it.": IMPORTED,
    "Delete the old module (`src/tax.py`).": IMPORTED,
    "```bash\nmake lint && \\\n  make release\n```": "`make` has no target `release`",
}


@pytest.mark.parametrize(("text", "title"), FALSE.items())
def test_a_false_claim_is_reported(text, title):
    assert said(text) == [title]


@pytest.mark.parametrize(
    "text",
    [
        "Change the existing `compute_total()` in `src/cart.py`.",
        "Add `price_basket()` in `src/cart.py`. Then update `price_basket()` to round.",
        "Rename `compute_total` to `price_basket`, and extend `price_basket`.",
        "Update `price_basket`:\n\n```python\ndef price_basket(): ...\n```",
        "Call `redeem_card()` in `src/cart.py`.",
        "There is no existing `price_basket`.",
        "`price_basket` reproduces today's behaviour.",
        "It has `compute_total`, `redeem_card` and `vat_rate` (`src/tax.py:1`).",
        "- [x] Change the existing `price_basket()`.",
        "~~Change the existing `price_basket()`.~~",
        *(
            f"Use `{package}`, which is already a dependency."
            for package in ("date-fns/format", "yaml", "PIL", "httpx", "chi", "serde-json", "sidekiq", "sqlite3", "jq")
        ),
        "Run `npm install left-pad`. Then `left-pad` is already a dependency.",
        "Create `src/coupons.py`. Later, follow the pattern in `src/coupons.py`.",
        "Follow the pattern in `generated/client.py`.",
        "Follow the existing Commander.js pattern.",
        "See `src/cart.py` (lines 4-9).",
        "The shape is in `src/cart.py` (line 552 of the test).",
        "- `tests/test_cart.py` (new cases)",
        "Create a fixture in `tests/test_cart.py`.",
        "Run `make lint test-units V=1`, `just f`, `pnpm e2e`, `pnpm install`, `yarn vitest` and `bun test`.",
        "Add a `release` target. Run `make release`.",
        '```json\n"db:push": "prisma db push"\n```\n\nRun `npm run db:push`.',
        "Create seed.sh. Run `./scripts/seed.sh`.",
        "Run `node dist/cli.js`.",
        "Take the rate from the existing `vat_rate` dependency.",
        "Run `npm create vite@latest .`, and then `npm run dev`.",
        "- npm-Script `db:push`\n- Run `npm run db:push`.",
        "`npm run check` passes in `evals/`.",
        "- Modify: `generated/api/engine.py`\n- Update the existing `price_basket`, and run `make release`.",
        "- `price_basket` (already drafted)",
        "```\nmake sure that it works\n```",
        "```python\nmake release\n```",
        "Delete `src/tax.py`, and inline the rate in `src/cart.py`.",
        "Remove the `src/tax.py` import.",
        "Do not delete `src/tax.py`.",
        "Delete `src/gift_card.py`.",
    ],
)
def test_a_true_claim_or_none_raises_nothing(text):
    assert said(text) == []


AMBIGUOUS = {
    "a library's name": [
        "Leverage `functools.lru_cache` for this.",
        "Wrap `JSON.parse()` in a try block.",
        "Extend `BaseSettings` from pydantic.",
        "Its class will extend `HTMLElement`.",
        "Raise `EmptyBasketError` when the basket is empty.",
        "Follow the existing `camelCase` convention.",
    ],
    "where a name is to be used": [
        "Override `redeem_card()` in `src/cart.py`.",
        "Patch `redeem_card` in `tests/test_cart.py`.",
        "Call the existing `redeem_card()` from `src/cart.py`.",
        "Move `redeem_card` to `src/cart.py`. Then update `redeem_card()` in `src/cart.py`.",
    ],
    "the code as it will be": [
        "`src/cart.py` exposes `price_basket()`.",
        "Check that `price_basket()` exists in `src/cart.py`.",
        "Round.\n\n## Acceptance criteria\n\n- `price_basket()` in `src/cart.py` returns zero.",
        "The new `src/cart.py` looks like this:",
        "Replace it with a new `src/cart.py`.",
        "Run `npm pkg set scripts.typecheck=tsc`, then `npm run typecheck`.",
        "Create `src/coupons.ts`. Import it from `../src/coupons.js`.",
    ],
    "outside the repository": [
        "The existing `STRIPE_API_KEY` secret is used.",
        "`libvips` is already installed in the Docker image.",
        "Postgres is already a dependency.",
        "`U2` is already a dependency of this unit.",
        "Users run `npm run build` in their own project.",
        "```bash\ndocker compose exec api \\\n  make migrate\n```",
        "```bash\nssh prod\n./scripts/deploy.sh\n```",
    ],
    "not meant to be there": [
        "Run `pnpm --reporter silent e2e`.",
        "Run `make release`. It fails with No rule to make target.",
        "Names like `src/coupons.py` are allowed.",
    ],
    "the file stays": [
        "`src/tax.py` has a stale comment; remove it.",
        "Remove the dead branch (`src/tax.py`).",
        "Rollback: delete `src/tax.py`.",
        "In a follow-up we will delete `src/tax.py`.",
    ],
}


@pytest.mark.parametrize("text", [text for texts in AMBIGUOUS.values() for text in texts])
def test_wording_with_an_innocent_reading_raises_nothing(text):
    assert said(text) == []


def test_a_condition_in_a_later_clause_is_no_doubt_about_the_name():
    assert len(said("Call the existing `price_basket()`, and answer 404 if there is none.")) == 1
    assert said("Call the existing `price_basket()`, and `price_rows()` too if they exist.") == []


def test_a_shortened_path_and_a_file_that_the_code_writes_are_not_missing():
    head = SHOP | {"packages/core/src/auth.py": "", "src/install.py": "write('compat_shim.py')"}
    assert said("See `core/auth.py`.", "The existing `compat_shim.py` stays.", head=head) == []


def test_a_name_that_only_another_document_holds_is_not_confirmed():
    assert audited(plan("Reuse `price_basket`."), Files(SHOP | {"docs/spec.md": "price_basket"})).confirmed.names == 0


@pytest.mark.parametrize(
    ("check", "text", "more"),
    [
        ("missing-dependency", "`httpx` is already a dependency.\n\n" * 51, {}),
        ("wrong-citation", "See `src/cart.py` (line 2).\n\n" * 101, {}),
        ("unknown-command", "Run `make lint`.\n\n" * 501, {}),
        ("still-imported", "Delete `src/tax.py`.", {f"a/{n}.py": "x = 'tax'" for n in range(300)}),
    ],
    ids=lambda value: value[:18] if isinstance(value, str) else "",
)
def test_a_check_that_reaches_a_limit_shows_nothing_to_be_fixed(check, text, more):
    assert [result.check for result in audited(plan(text), Files(SHOP | more)).results if result.is_cut] == [check]


def test_an_edit_changes_only_the_mistake():
    [finding] = found("Use `vites`, which is already a dependency, for invites.")
    assert finding.edit.after == ("Use `vitest`, which is already a dependency, for invites.",)
    [finding] = found("Change `redeem_card()` in `src/cart.py`, and then lint `src/cart.py`.")
    assert finding.edit is None


def test_a_quoted_value_is_no_near_match():
    head = SHOP | {"src/db.py": "connect('hunter_twos')"}
    [finding] = found("Change the existing `hunter_two` in `src/db.py`.", head=head)
    assert finding.edit is None and "hunter_twos" not in finding.suggestion


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("Change the existing `compute_totals()` in `src/cart.py`.", ("compute_totals", "compute_total")),
        ("Change the existing `computeTotal` in `src/cart.py`.", ("computeTotal", "compute_total")),
        ("Change `redeem_card()` in `src/cart.py`.", ("src/cart.py", "src/gift_card.py")),
        ("Use `datefns`, which is already a dependency.", ("datefns", "date-fns")),
        ("Follow the pattern in `src/giftcard.py`.", ("giftcard", "gift_card")),
        ("- Create: `tests/test_cart.py`", ("Create", "Modify")),
        ("Run `make test-unit`.", ("test-unit", "test-units")),
        ("Run `npm run lint-fix`.", ("lint-fix", "lint:fix")),
        ("Run `./scripts/migrat.sh`.", ("migrat.", "migrate.")),
    ],
)
def test_a_near_match_comes_with_an_edit(text, mended):
    [finding] = found(text)
    assert finding.edit.after == (text.replace(*mended),)
    assert said(*finding.edit.after) == []


@pytest.mark.parametrize(
    ("text", "more", "fact"),
    [
        ("Reuse `price_basket` if it exists.", {}, "No file of the repository holds the name `price_basket`."),
        ("`picocolors` is already a dependency.", {}, "`picocolors` is in a lock file, but no manifest lists it."),
        ("See `lib/other/rules.md`.", {}, "No path in the repository ends in `lib/other/rules.md`."),
        ("- Create: `tests/test_cart.py` (or add to it)", {}, "`tests/test_cart.py` exists already."),
        ("Run `make docs-html`.", {"Makefile": "docs-%:\n"}, "There is no target `docs-html` in any Makefile."),
        ("Run `make docs`.", {"Makefile": "include $(SDK)/a.mk\n"}, "There is no target `docs` in any Makefile."),
        ("Run `make docs`.", {"CMakeLists.txt": ""}, "There is no target `docs` in any Makefile."),
        (
            "Delete `src/tax.py` and update all callers.",
            {},
            "`src/tax.py` is imported by files that the plan does not name: `src/cart.py`.",
        ),
    ],
)
def test_a_doubt_is_a_fact_and_no_finding(text, more, fact):
    assert said(text, head=SHOP | more) == []
    assert audited(plan(text), Files(SHOP | more)).facts == (fact,)


@pytest.mark.parametrize(
    ("deleted", "importer", "text"),
    [
        ("ui/gate-status.ts", "ui/page.tsx", "import { gate } from './gate-status.js'"),
        ("ui/gate/index.ts", "ui/a/page.ts", "const gate = require('../gate')"),
        ("ui/lib/gate.ts", "ui/page.svelte", "import {\n  gate,\n} from '$lib/gate'"),
        ("pkg/gate.py", "pkg/sub/page.py", "from ..gate import is_open"),
        ("pkg/gate.py", "tests/test_page.py", "from pkg import (\n    gate,\n)"),
        ("api/gate/gate.go", "api/main.go", 'import (\n\t"example.com/api/gate"\n)\nvar x = gate.Open()'),
        ("core/src/gate.rs", "core/src/lib.rs", "pub mod gate;"),
        ("core/src/net/gate.rs", "core/src/page.rs", "use crate::net::gate::Open;"),
        ("lib/shop/gate.rb", "lib/shop.rb", "require_relative 'shop/gate'"),
        ("lib/shop/gate.rb", "app/page.rb", 'require "shop/gate"'),
        ("ci/gate.sh", "ci/page.sh", 'source "$HERE/gate.sh"'),
        ("ci/lib/gate.sh", "ci/page.sh", '. "$(dirname "$0")/lib/gate.sh"'),
    ],
)
def test_imports_are_followed_in_each_language(deleted, importer, text):
    head = SHOP | {deleted: "func Open() {}\n", importer: text}
    [finding] = found(f"Delete `{deleted}`.", head=head)
    assert f"`{importer}`" in finding.explanation
    assert said(f"Delete `{deleted}`.", f"Modify `{importer}`.", head=head) == []


def test_a_project_folder_is_where_python_imports_start():
    head = dict.fromkeys(("api/__init__.py", "api/pyproject.toml", "api/app/gate.py"), "")
    assert said("Delete `api/app/gate.py`.", head=head | {"api/app/main.py": "from app.gate import is_open"})


def test_an_import_of_a_namesake_or_of_the_files_successor_is_not_broken():
    head = {"a/gate.js": "", "b/gate.js": "", "b/page.js": "import './gate'"}
    assert said("Delete `a/gate.js`.", head=head) == []
    assert said("Delete `b/gate.js`. Create `b/gate.ts`.", head=head) == []


def test_a_claim_may_hold_in_the_base_or_in_the_head():
    built = SHOP | {"src/cart.py": "", "src/coupons.py": "", "Makefile": "release:\n"}
    units = ("Replace the existing `compute_total`.", "Create `src/coupons.py`.", "Run `make lint release`.")
    assert said(*units, head=built, base=SHOP) == []


def test_files_that_the_plan_has_made_since_are_not_said_to_exist_already():
    assert said("Create `src/cart.py`.", "Create `src/tax.py`.") == []
    merged = SHOP | {PLAN: ""}
    assert said("Create `tests/test_cart.py`.", "Create `src/new.py`.", head=merged) == []
    assert said("Create `src/new.py`.", "Create `tests/test_cart.py`.", head=merged) == [THERE]


def test_the_plans_own_text_does_not_make_a_name_exist():
    text = "Reuse `price_basket`."
    assert said(text, head=SHOP | {PLAN: text}) == [NO_NAME]


def test_a_common_name_does_not_crowd_a_rare_one_out_of_the_search():
    head = SHOP | {f"a/{n}.py": "log_event()" for n in range(150)}
    assert said("Reuse `log_event`, `redeem_card` and `price_basket`.", head=head) == [NO_NAME]


def test_a_name_that_may_be_in_a_file_too_long_to_read_is_left_open():
    audit = audited(plan("Reuse `price_basket`."), Files(SHOP | {"big.py": " " * 2**20 + "price_basket"}))
    assert (audit.results[0].findings, audit.results[0].is_cut) == ([], True)


def test_a_file_of_secrets_gives_no_near_match():
    [finding] = found("Change the existing `hunter_two` in `.env`.", head=SHOP | {".env": "KEY=hunter_twos"})
    assert finding.edit is None and "hunter_twos" not in finding.suggestion


@pytest.mark.parametrize("name", get_args(ClaimCheck))
def test_each_check_has_its_own_switch(name):
    units = (
        "Reuse `price_basket`. `left-pad` is already a dependency. Follow `src/coupons.py`.",
        "Create `tests/test_cart.py`. Run `make release`. Delete `src/tax.py`.",
    )
    assert {finding.critics[0] for finding in found(*units, off=[name])} == set(get_args(ClaimCheck)) - {name}
