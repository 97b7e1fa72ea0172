import re

import pytest

from planharden.checks.paths.files import RepoFiles
from planharden.claude import wire
from planharden.git.worktree import WorkingTree
from planharden.model.toolbox import Allowance, Toolbox
from planharden.panel.tools import REPOSITORY_TOOLS
from planharden.ports.model import Reply, Request, ToolCall
from planharden.ports.repository import RepositoryError, Tree
from planharden.review.tools.use import use_tool
from planharden.text.secret_files import looks_secret

OUTPUT_CHARACTERS = 6_000
MATERIAL = "q7Lm2Zx9" * 8
KEY = "-----BEGIN " + f"PRIVATE KEY-----\n{MATERIAL}\n{MATERIAL}\n-----END PRIVATE KEY-----\n"
LONG = [f"row_{number} = {number}" for number in range(1, 1501)]


@pytest.fixture
def use(tmp_path):
    files = {
        "src/cart.py": b"def total():\n    return 0\n",
        "src/pay.py": b"def pay(cart):\n    if cart:\n        return total() + subtotal()\n",
        "docs/cart.md": b"def total(): is a lie\n",
        "src/long.py": "\n".join(LONG).encode(),
        "src/signing.py": KEY.encode(),
        "src/wide.txt": "café\r\n".encode("utf-16"),
        "huge.txt": "é é é\n".encode() * 120_000,
        "bundle.js": b"a;" * 10_000 + b"needle",
        "logo.png": b"\x89PNG\0\0\1",
        ".env": b"TOTAL=hidden\n",
        **{f"callers/use_{number}.py": b"from z import save\nsave(1)\n" for number in range(45)},
        "z/store.py": b"def save(row):\n    return 1\n",
        **{f"many/module_number_{number:04}.py": b"" for number in range(400)},
    }
    for path, data in files.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(data)
    (tmp_path / "link").symlink_to(".env")
    (tmp_path / "shared").symlink_to("src")

    async def use(name, /, room=OUTPUT_CHARACTERS, **arguments):
        tree = WorkingTree(tmp_path, None)
        return await use_tool(tree, RepoFiles(await tree.tree(), ignore_files={"": "build/"}), name, arguments, room)

    return use


def test_definitions_are_strict_and_require_every_field():
    for tool in map(wire.tool, REPOSITORY_TOOLS):
        schema = tool["input_schema"]
        assert tool["strict"] and schema["additionalProperties"] is False
        assert schema["required"] == list(schema["properties"])


SECRET = ".env app/.ENV.local prod.env tls/site.pem id_rsa.bak a.tfstate.backup .npmrc .aws/config secrets/db.txt"
ORDINARY = ".env.example src/env.ts src/secrets.py src/secrets/store.go keyboard.ts docs/credentials.md main.tf"


@pytest.mark.parametrize("path", SECRET.split() + ORDINARY.split())
def test_secret_files_are_told_by_their_path(path):
    assert looks_secret(path) == (path in SECRET.split())


async def test_a_long_file_is_read_in_pages_that_lose_nothing(use):
    lines, start = [], 1
    while start:
        text, failed = await use("read_file", path="./src/long.py", start_line=start)
        assert not failed and len(text) < OUTPUT_CHARACTERS + 300
        lines += re.search(r"<(file-\w+)>\n(.*)\n</\1>", text, re.DOTALL)[2].split("\n")
        start = int(more[1]) if (more := re.search(r"start_line (\d+)", text)) else 0
    assert lines == LONG


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        ("read_file", {"path": "src/wide.txt", "start_line": 0}, "\ncafé\n"),
        ("read_file", {"path": "huge.txt", "start_line": 1}, "\né é é\n"),
        ("read_file", {"path": "bundle.js", "start_line": 1}, "was cut"),
        ("list_files", {"folder": "", "start": 1}, "many/ (400 files)"),
        ("list_files", {"folder": "many/", "start": 1}, "For more, call list_files with start"),
        ("list_files", {"folder": "many", "start": 400}, "module_number_0399.py"),
        ("search", {"text": "TOTAL", "folder": "src"}, "src/cart.py:\n1: def total():"),
        ("search", {"text": r"return (sub)?total\(", "folder": ""}, "src/pay.py:\n3: return total()"),
        ("search", {"text": "total() + sub", "folder": ""}, "3: return total() + subtotal()"),
        ("search", {"text": "pay(cart", "folder": ""}, "1: def pay(cart):"),
        ("search", {"text": "total(?=x)", "folder": ""}, "no valid RE2 expression"),
        ("search", {"text": r"absent\|subtotal", "folder": ""}, "3: return total() + subtotal()"),
        ("search", {"text": r"absent(\|subtotal(", "folder": ""}, "3: return total() + subtotal()"),
        ("search", {"text": r"absent \|\| gone", "folder": ""}, "No line in sight"),
        ("find_name", {"name": "save"}, "z/store.py, lines 1 to 2:"),
        ("search", {"text": "(a|;|a;)+x", "folder": ""}, "Out of sight: what git ignores"),
        ("read_file", {"path": "src/long.py", "start_line": 7, "end_line": 8}, ">\nrow_7 = 7\nrow_8 = 8\n<"),
        ("find_files", {"name": "CART"}, "src/cart.py\ndocs/cart.md"),
        ("find_files", {"name": "src/c*.py"}, ">\nsrc/cart.py\n<"),
        ("find_files", {"name": "module_*"}, "340 more match"),
        ("find_files", {"name": "*.rs"}, "Out of sight: what git ignores (dependencies, generated files), 2 symbolic"),
        ("find_name", {"name": "cart.total()"}, "src/cart.py, lines 1 to 2:\ndef total():\n    return 0\n<"),
        ("find_name", {"name": "total"}, "3: return total() + subtotal()  [in pay]"),
        ("find_name", {"name": "subtotal"}, "No definition was recognised"),
        ("find_name", {"name": "Total"}, "No line in sight"),
        ("search", {"text": "needle", "folder": ""}, "a;needle"),
        ("search", {"text": "row_", "folder": ""}, "1488 more, on lines 13, 14"),
    ],
)
async def test_answers(use, name, arguments, said):
    text, failed = await use(name, **arguments)
    assert not failed and said in text and len(text) < OUTPUT_CHARACTERS + 300


async def test_secrets_are_neither_shown_nor_confirmed(use):
    assert MATERIAL not in (await use("read_file", path="src/signing.py", start_line=3))[0]
    nothing = await use("search", text="absent", folder="")
    assert await use("search", text=MATERIAL[:12], folder="") == nothing
    assert await use("search", text=r"q7L\w{8}", folder="") == nothing
    assert await use("search", text="hidden", folder="") == nothing


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        ("write_file", {}, "no such tool"),
        ("read_file", {"path": "src/cart.py", "start_line": "1"}, "start_line"),
        ("read_file", {"path": "shared/cart.py"}, "what it holds is unknown"),
        ("list_files", {"folder": "shared"}, "what it holds is unknown"),
        ("search", {"text": "total", "folder": "shared/deep"}, "what it holds is unknown"),
        ("read_file", {"path": "build/out.js"}, "It may exist"),
        ("search", {"text": "total", "folder": "build"}, "It may exist"),
        ("find_files", {"name": "/"}, "blank"),
        ("read_file", {"path": None, "start_line": 1}, "path"),
        ("read_file", {"path": "src/../.env", "start_line": 1}, "never read"),
        ("read_file", {"path": "link", "start_line": 1}, "not followed"),
        ("read_file", {"path": "../outside", "start_line": 1}, "outside"),
        ("read_file", {"path": "logo.png", "start_line": 1}, "not text"),
        ("read_file", {"path": "src", "start_line": 1}, "list_files"),
        ("read_file", {"path": "src/cart.py", "start_line": 9}, "last line is 2"),
        ("read_file", {"path": "src/crat.py", "start_line": 1}, "src/cart.py"),
        ("read_file", {"path": "lib/shop/cart.ts", "start_line": 1}, "src/cart.py"),
        ("read_file", {"path": "\ud800\0", "start_line": 1}, "no such file"),
        ("list_files", {"folder": "srcs", "start": 1}, "\nsrc\n"),
        ("search", {"text": " ", "folder": ""}, "blank"),
        ("search", {"text": "a", "folder": "nowhere"}, "no such folder"),
    ],
)
async def test_a_bad_call_is_told_what_is_wrong(use, name, arguments, said):
    text, failed = await use(name, **arguments)
    assert failed and said in text


async def test_an_unreadable_repository_is_an_error_result():
    class Gone:
        async def read(self, paths, limit):
            raise RepositoryError("git did not finish in time")

    result = await use_tool(Gone(), RepoFiles(Tree(frozenset("a"))), "read_file", {"path": "a"}, 999)
    assert result == ("The repository could not be read: git did not finish in time.", True)


async def test_a_conversation_stays_within_its_allowance_and_short_results_stay_whole(use):
    toolbox = Toolbox(lambda name, arguments, room: use(name, room, **arguments), Allowance(2, 4, 10_000))
    paths = ["src/cart.py", *["src/long.py"] * 4]
    reply = Reply(tool_calls=tuple(ToolCall(str(n), "read_file", {"path": path}) for n, path in enumerate(paths)))
    request = Request(model="m", system="", shared="", instruction="", schema=None)
    for _ in range(3):
        assert not request.must_answer
        request = await toolbox.with_results(request, reply)
    first, last, refused = ([result.text for result in turn.results] for turn in request.turns)
    assert 9_000 < sum(map(len, first + last)) <= 10_000
    for texts in (first, last):
        assert "return 0" in texts[0] and all("call read_file with start_line" in text for text in texts[1:4])
        assert "4 tools at most" in texts[4]
    assert request.must_answer and all(text.startswith("Not run.") for text in refused)
