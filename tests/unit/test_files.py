import time

import pytest

from planharden.plan.outline.files import find_files, find_namings
from planharden.plan.subject import read_document
from planharden.plan.types import Block, FileRef


def in_sentence(text: str) -> str:
    return ", ".join(f"{file.action} {file.path}" for file in find_files([Block("item", text, 1, 1, level=1)]))


def in_plan(text: str) -> str:
    return ", ".join(f"{file.action} {file.path}" for file in read_document("plan.md", text.encode()).plan.files)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Modify: `a/b.py`, `c.py` (the parser) and `d.py`", "modify a/b.py, modify c.py, modify d.py"),
        ("Modify: `a.py` to match `b.py`", "modify a.py, mention b.py"),
        ("**File**: `a.py`", "modify a.py"),
        ("**Files:** `a.py` (new), `b.py`", "create a.py, modify b.py"),
        ("[NEW] `a.py`", "create a.py"),
        ("[MODIFY] [a.py](../src/a.py)", "modify ../src/a.py"),
        ("Test: `a.py`", "mention a.py"),
        ("Add a test to `a.py`", "modify a.py"),
        ("Add `a.py`", "create a.py"),
        ("Remove `foo()` from `a.py`", "modify a.py"),
        ("Remove `a.css` from the bundle", "mention a.css"),
        ("Delete the old `a.py`.", "delete a.py"),
        ("Do not modify `a.py` or `b.py`", "mention a.py, mention b.py"),
        ("In `a.py`, change the default", "modify a.py"),
        ("Rename `a.py` to `b.py`", "delete a.py, create b.py"),
        ("Extract the form from `Page.tsx` into `Form.tsx`", "modify Page.tsx, create Form.tsx"),
        ("Extract the form in `Page.tsx` into a component at `Form.tsx`", "modify Page.tsx, create Form.tsx"),
        ("Extract helpers out of `a.py`", "modify a.py"),
        ("Extract `a.py`", "create a.py"),
        ("Split `a.py` into `b.py` and `c.py`", "modify a.py, create b.py, create c.py"),
        ("Copy `a.py` to `b.py`", "mention a.py, create b.py"),
        ("Generate the types from `schema.json`", "mention schema.json"),
        ("Create `b.py` from `a.py`", "create b.py, mention a.py"),
        ("Do not extract the form from `a.py`", "mention a.py"),
        ("Extraire le formulaire de `a.py` vers `b.py`", "modify a.py, create b.py"),
        ("Modify: `themes/nord`, `a.py`", "modify themes/nord, modify a.py"),
        ("Modify: `bin/deploy:12-20`", "modify bin/deploy"),
        ("Add a flag to `scripts/release`", "modify scripts/release"),
        ("Delete `.husky/pre-commit`", "delete .husky/pre-commit"),
        ("Edit `Brewfile` and `Dockerfile.dev`", "modify Brewfile, modify Dockerfile.dev"),
        ("T004 [P] Create the cart model in src/cart.py.", "create src/cart.py"),
        ("Edit `docs/Über uns #2.md`", "modify docs/Über uns #2.md"),
        ("~~Delete `a.py`~~", ""),
        ("`a.py` löschen", "delete a.py"),
        ("Mettre à jour `a.py`", "modify a.py"),
        ("Eliminar el archivo `a.py`", "delete a.py"),
        ("Criar `a.py`", "create a.py"),
        ("创建src/a.py，修改 `b.py`", "create src/a.py, modify b.py"),
        ("删除 `a.py` 中的函数", "modify a.py"),
        ("`a.py` を削除する", "delete a.py"),
        ("`a.py` を変更しない", "mention a.py"),
        ("`a.py` 파일을 수정", "modify a.py"),
    ],
)
def test_the_words_around_a_path_give_its_action(text: str, expected: str) -> None:
    assert in_sentence(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "`src/**/*.py` or src/*.py",
        "`src/<name>.py` or src/{name}/a.py",
        "https://example.com/a.py and `example.com/a.html`",
        "`/api/users`, `user.name`, and/or v1.2.3",
        "`pytest tests/a.py`",
        "Update `actions/checkout` to v4",
        "Create `feature/cart` from `origin/main`",
        "Add `./cart` to the exports",
        "Node.js and response.json()",
    ],
)
def test_what_is_not_a_path(text: str) -> None:
    assert in_sentence(text) == ""


def test_a_citation_keeps_its_own_line_and_the_last_cited() -> None:
    block = Block("paragraph", "See\n`a.py:12-40` and\n[b](b.py#L7).", 5, 7)
    assert find_files([block]) == (FileRef("a.py", "mention", 6, 40), FileRef("b.py", "mention", 7, 7))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## Files to create\n\n- `a.py`, like\n  the old `b.py`\n", "create a.py, mention b.py"),
        ("**Files:**\n- `a.py`\n\n**Patterns:**\n- `b.py`\n", "modify a.py, mention b.py"),
        ("- Delete:\n  - `a.py`\n- `b.py`\n", "delete a.py, mention b.py"),
        ("## Files not to change\n\n- `a.py`\n", "mention a.py"),
        ("| File | Action |\n|-|-|\n| `a.py` | Create |\n| `b.py` | Delete |\n", "create a.py, delete b.py"),
        ("| File | Change |\n|-|-|\n| `a.py` | As `b.py` does |\n", "modify a.py, mention b.py"),
        ("```\nsrc/\n├── a/\n│   └── b.py  # NEW\n└── c.py\n```\n", "create src/a/b.py, mention src/c.py"),
        ("```\nopen('a.py')\n```\n", ""),
    ],
)
def test_what_a_path_stands_under_gives_its_action(text: str, expected: str) -> None:
    assert in_plan(text) == expected


@pytest.mark.parametrize("piece", ["`", "[a](", "a/", "~~a", "(", "edit `a.py` ", " "])
def test_one_long_line_is_read_quickly(piece: str) -> None:
    started = time.process_time()
    in_sentence(piece * (200_000 // len(piece)))
    assert time.process_time() - started < 3


@pytest.mark.parametrize(
    ("entry", "firm"),
    [
        ("- `a/b.ts` - New hook for the list", False),
        ("| File | Change |\n|-|-|\n| `a/b.ts` | Create the hook |", False),
        ("### `a/b.ts`\nNew file that holds the hook.", False),
        ("- `a/b.ts` - Add a new hook", True),
        ("### `a/b.ts`\nRename the hook.", True),
    ],
)
def test_a_file_described_as_new_is_not_taken_for_granted(entry, firm):
    blocks = read_document("plan.md", f"# T\n## Files to modify\n{entry}\n".encode()).plan.blocks
    assert [naming.firm for naming in find_namings(blocks)] == [firm]
