import os
import subprocess

import pytest

from planharden.git import checkout, query
from planharden.git.checkout import at_commit, find_root, list_files, open_checkout
from planharden.ports.repository import RepositoryError, Tree
from tests.isolation import child_environment

ODD_NAMES = ["a b.txt", "#1.txt", "two\nlines.txt", "计划/说明.md", "--help", ":(glob)*", "tab\t.txt"]


class Scratch:
    def __init__(self, root, home):
        self.root, self.environment = root, child_environment(home)
        root.mkdir()
        self.git("init", "--quiet")

    def git(self, *arguments):
        command = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com", *arguments]
        return subprocess.run(command, cwd=self.root, env=self.environment, check=True, capture_output=True).stdout

    def write(self, files):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if text is None else path.write_bytes(text.encode(errors="surrogateescape"))

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message=Change")

    async def open(self, plan="plan.md", folder=""):
        return await open_checkout(self.root / folder, plan, self.environment)


@pytest.fixture
def scratch(tmp_path):
    return Scratch(tmp_path / "shop", tmp_path)


@pytest.fixture(params=["working tree", "commit"])
def holding(request, scratch):
    async def repository(files, folder=""):
        scratch.commit(files)
        if request.param == "commit":
            return at_commit(scratch.root / folder, "HEAD", scratch.environment)
        return (await scratch.open(folder=folder)).head

    return repository


async def test_odd_names_are_listed_read_and_searched_literally(holding):
    repository = await holding(dict.fromkeys(ODD_NAMES, "one\nNeedle\n"))
    assert (await repository.tree()).paths == set(ODD_NAMES)
    assert await repository.tree() is await repository.tree()
    assert await repository.read(ODD_NAMES, 99) == dict.fromkeys(ODD_NAMES, b"one\nNeedle\n")
    assert await repository.search("nEEDLE", "", 99) == sorted(ODD_NAMES)
    for name in ODD_NAMES:
        assert await repository.search("needle", name, 99) == [name]


async def test_search_takes_an_expression_and_a_literal_folder(holding):
    repository = await holding({"a/x": "--help a.c\r\nabc\n\udcff ÄRGER", "ab/x": "abc\n", "a/bin": "\0abc"})
    assert await repository.search("--help a.c", "./a/", 9) == ["a/x"]
    assert await repository.search("abc", "a", 9) == ["a/x"]
    assert await repository.search("ärger", "", 9) == ["a/x"]
    assert await repository.search(r"^a\w(?:c|d)$", "", 9) == ["a/x", "ab/x"]
    for words in ("", "abc\nx", "\0", r"a\.\*c", r"c\s+abc", "\ud800"):
        assert await repository.search(words, "", 9) == []
    for folder in ("..", "a/../..", "a*", ":/", ":!a", "\0", "nowhere"):
        assert await repository.search("abc", folder, 9) == []


async def test_search_is_blind_to_line_ends_and_attributes(holding):
    files = {".gitattributes": "*.sql -diff\n", "a.bin": "\0\nint count;\n", "a.cs": "int count;\r\n}\r\n"}
    repository = await holding(files | {"b.sql": "select count;\n"})
    assert await repository.search("count;$", "", 2) == ["a.cs", "b.sql"]


async def test_huge_files_and_lines_are_cut(holding):
    huge = "x" * (query.SEARCHED_FILE_BYTES + 1)
    repository = await holding({"huge": huge, "long": "x" * 2_000_000 + "\nx\n", "many": "x\n" * 500_000, "nil": ""})
    read = await repository.read(["huge", "many", "long", "nil"], 2)
    assert read == {"huge": b"xxx", "many": b"x\nx", "long": b"xxx", "nil": b""}
    assert await repository.search("x", "", 9) == ["long", "many"]
    assert await repository.search("x", "", 1) == ["long"]


async def test_links_and_submodules_are_listed_but_never_entered(holding, scratch, tmp_path):
    (tmp_path / "outside").write_text("private")
    (scratch.root / "link").symlink_to(tmp_path / "outside")
    (scratch.root / "private").symlink_to(tmp_path)
    (scratch.root / "alias").symlink_to("private")
    Scratch(scratch.root / "vendor", tmp_path).commit({"inner": "private"})
    repository = await holding({"a": "a"})
    links = {"link", "private", "alias"}
    assert await repository.tree() == Tree({"a", "vendor", *links}, links, {"vendor"})
    asked = [*links, "private/outside", "../outside", str(tmp_path / "outside"), "vendor", ".git/config"]
    assert await repository.read(asked, 99) == {}
    assert await repository.search("private", "", 9) == await repository.search("private", "private", 9) == []


async def test_a_subfolder_is_the_whole_repository(holding, scratch):
    scratch.git("config", "grep.fullName", "true")
    repository = await holding({"top": "word", "app/src/a": "word"}, folder="app")
    assert (await repository.tree()).paths == {"src/a"}
    assert await repository.read(["src/a", "../top"], 9) == {"src/a": b"word"}
    assert await repository.search("word", "", 9) == await repository.search("word", "src", 9) != []


async def test_the_working_tree_is_what_is_on_disk_and_not_ignored(scratch):
    scratch.commit({".gitignore": ".env\n", "kept": "old", "gone": ""})
    scratch.write({"kept": "new", "gone": None, "fresh": "", ".env": "new"})
    head = (await scratch.open()).head
    assert (await head.tree()).paths == {".gitignore", "kept", "fresh"}
    assert await head.read(["kept", ".env"], 9) == {"kept": b"new"}
    assert "fresh" in list_files(find_root(scratch.root / "kept"), scratch.environment)


async def test_a_folder_that_became_a_link_is_not_followed(scratch, tmp_path):
    scratch.commit({"docs/a": "private"})
    before = (await scratch.open()).head
    await before.tree()
    (scratch.root / "docs").rename(tmp_path / "outside")
    (scratch.root / "docs").symlink_to(tmp_path / "outside")
    after = (await scratch.open()).head
    assert "docs/a" not in (await after.tree()).paths
    for head in (before, after):
        assert await head.read(["docs/a"], 9) == {}
        assert await head.search("private", "", 9) == []


async def test_a_plain_folder_needs_no_git(tmp_path):
    for name in ("src/a", "node_modules/b", "src/.venv/c"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("word")
    os.mkfifo(tmp_path / "pipe")
    revisions = await open_checkout(tmp_path, "plan.md", {"PATH": str(tmp_path / "nowhere")})
    assert (await revisions.head.tree()).paths == {"src/a"}
    assert await revisions.head.search("word", "", 9) == ["src/a"]
    assert await revisions.base.tree() == Tree()


async def test_base_is_the_commit_before_the_plan_else_head_else_empty(scratch, monkeypatch):
    async def base(plan, folder=""):
        return (await (await scratch.open(plan, folder)).base.tree()).paths

    assert await base("plan.md") == set()
    scratch.commit({"app/old": "old"})
    scratch.commit({"app/plan.md": "plan"})
    scratch.commit({"app/plan.md": "plan, done", "app/old": None})
    assert await base("app/plan.md") == {"app/old"}
    assert await base("plan.md", "app") == {"old"}
    for plan in ("new.md", "", "../plan.md", "*.md", "app/old"):
        assert await base(plan) == {"app/plan.md"}
    monkeypatch.setattr(checkout, "HISTORY_COMMITS", 1)
    assert await base("app/plan.md") == {"app/plan.md"}


@pytest.mark.parametrize("revision", ["nope", "", "--all", "^HEAD", "HEAD:a", "HEAD..HEAD", "\0"])
async def test_a_revision_must_name_a_commit(scratch, revision):
    scratch.commit({"a": "a"})
    with pytest.raises(RepositoryError, match="no such commit"):
        await at_commit(scratch.root, revision, scratch.environment).tree()


async def test_nothing_in_a_checkout_is_run(scratch, tmp_path):
    scratch.commit({".gitattributes": "* diff=x filter=x\n", "git": f"#!/bin/sh\n: > {tmp_path}/ran\n"})
    scratch.commit({"plan.md": "word"})
    (scratch.root / "git").chmod(0o755)
    for key in ("core.fsmonitor", "diff.x.textconv", "diff.external", "filter.x.clean", "core.pager"):
        scratch.git("config", key, str(scratch.root / "git"))
    scratch.environment |= {"GIT_DIR": str(tmp_path), "PATH": ".:" + scratch.environment["PATH"]}
    revisions = await scratch.open()
    for repository in (revisions.head, revisions.base):
        assert await repository.read(["git"], 9)
        assert await repository.search("diff", "", 9)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
@pytest.mark.parametrize("folder", ["", "top"])
async def test_files_outside_a_sparse_checkout_are_listed_read_and_searched(scratch, index, folder):
    scratch.write({"top/app/a": "Needle\r\n", "top/app/bin": "\0needle", "top/web/b": "old", "top/web/gone": "needle"})
    (scratch.root / "top/app/link").symlink_to("needle")
    scratch.commit({})
    scratch.git("sparse-checkout", "set", index, "top/web")
    scratch.write({"top/web/b": "needle", "top/web/gone": None})
    head = (await scratch.open(folder=folder)).head
    a, binary, link, b = (f"{'' if folder else 'top/'}{name}" for name in ("app/a", "app/bin", "app/link", "web/b"))
    assert await head.tree() == Tree({a, binary, link, b}, {link})
    assert await head.read([a, link, b], 3) == {a: b"Need", b: b"need"}
    assert await head.search("needle$", "", 9) == [a, b]


async def test_a_skipped_file_is_read_from_the_disk_while_it_is_there(scratch):
    scratch.commit({"here": "old", "away": "old"})
    scratch.git("update-index", "--skip-worktree", "here", "away")
    scratch.write({"here": "new", "away": None})
    assert await (await scratch.open()).head.read(["here", "away"], 9) == {"here": b"new", "away": b"old"}


async def test_a_partial_clone_fetches_nothing_and_does_not_claim_that_a_text_is_nowhere(scratch, tmp_path):
    scratch.commit({"app/a": "needle", "top": "word"})
    scratch.git("config", "uploadpack.allowFilter", "true")
    scratch.git("clone", "--quiet", "--sparse", "--filter=blob:none", scratch.root.as_uri(), str(tmp_path / "clone"))
    head = (await open_checkout(tmp_path / "clone", "", scratch.environment)).head
    assert (await head.tree()).paths == {"app/a", "top"}
    assert (await head.read(["app/a", "top"], 9), await head.search("word", "", 9)) == ({"top": b"word"}, ["top"])
    with pytest.raises(RepositoryError, match="partial clone"):
        await head.search("needle", "", 9)
