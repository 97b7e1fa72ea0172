"""A bare git repository, written and read through plumbing. Objects never change, so reads are cached."""

import hashlib
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from .diff import parse_changes

ENVIRONMENT = {
    "PATH": os.environ.get("PATH", os.defpath),
    "LC_ALL": "C",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
}
CONFIG = """\
[uploadpack]
    allowAnySHA1InWant = true
    allowFilter = true
[http]
    receivepack = false
    getanyfile = false
[fastimport]
    unpackLimit = 0
[core]
    fsync = none
"""
FILE, LINK, FOLDER = "100644", "120000", "040000"


@dataclass(frozen=True)
class Symlink:
    target: str


@dataclass(frozen=True)
class Entry:
    mode: str
    sha: str


def _quoted(path):
    return b'"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").encode() + b'"'


def _data(content):
    return b"data %d\n%s\n" % (len(content), content)


class GitStore:
    def __init__(self, path: Path, default_branch):
        self.path = path
        self.refs: dict[str, str] = {}
        self.commits: dict[str, tuple[str, ...]] = {}  # each commit's parents, oldest commit first
        self.blobs: dict[str, bytes] = {}
        self._outputs, self._trees, self._changes = {}, {}, {}
        path.mkdir(parents=True)
        self._git("init", "--bare", "--quiet", "--template=", f"--initial-branch={default_branch}")
        with (path / "config").open("a") as config:
            config.write(CONFIG)

    def _git(self, *arguments, stdin=b""):
        command = ["git", f"--git-dir={self.path}", *arguments]
        done = subprocess.run(command, input=stdin, env=ENVIRONMENT, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace')}")
        return done.stdout

    def _read(self, *arguments):
        if arguments not in self._outputs:
            self._outputs[arguments] = self._git(*arguments)
        return self._outputs[arguments]

    def commit(self, refs, parents, files, author):
        """Commit `files` on top of the first parent, and move `refs` there."""
        script = [
            f"commit {refs[0]}\nmark :1\n".encode(),
            f"committer {author} <{author}@users.noreply.example> {int(time.time())} +0000\n".encode(),
            # The number keeps two equal commits made in the same second apart.
            _data(f"Change {len(self.commits) + 1}\n".encode()),
            *(f"{'merge' if i else 'from'} {parent}\n".encode() for i, parent in enumerate(parents)),
            # Deletions go first, so that a file can take a folder's place and the reverse.
            *(b"D %s\n" % _quoted(path) for path, content in files.items() if content is None),
            *(self._write(path, content) for path, content in files.items() if content is not None),
            *(f"\nreset {ref}\nfrom :1\n".encode() for ref in refs[1:]),
            b"\nget-mark :1\n",
        ]
        sha = self._git("fast-import", "--quiet", "--force", stdin=b"".join(script)).decode().strip()
        self.commits[sha] = tuple(parents)
        self.refs.update(dict.fromkeys(refs, sha))
        return sha

    def point(self, ref, sha):
        if self.refs.get(ref) != sha:
            self._git("update-ref", ref, sha)
            self.refs[ref] = sha

    def _write(self, path, content):
        if isinstance(content, Entry):
            return f"M {content.mode} {content.sha} ".encode() + _quoted(path) + b"\n"
        mode, content = (LINK, content.target) if isinstance(content, Symlink) else (FILE, content)
        content = content.encode() if isinstance(content, str) else content
        self.blobs[hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()] = content
        return f"M {mode} inline ".encode() + _quoted(path) + b"\n" + _data(content)

    def resolve(self, ref):
        """The commit that a SHA, a branch or a ref names, or None."""
        for name in (ref, f"refs/{ref}", f"refs/heads/{ref}"):
            if name in self.refs:
                return self.refs[name]
        if ref == "HEAD":
            return self.refs.get((self.path / "HEAD").read_text().split()[1])
        return next((sha for sha in self.commits if len(ref) >= 7 and sha.startswith(ref)), None)

    def tree_sha(self, name):
        """The tree that a commit, a ref or a tree's own SHA names, or None."""
        if commit := self.resolve(name):
            return self._read("rev-parse", f"{commit}^{{tree}}").decode().strip()
        known = (
            name == self.tree_sha(commit) or Entry(FOLDER, name) in self.tree(commit).values()
            for commit in reversed(self.commits)
        )
        return name if any(known) else None

    def tree(self, sha) -> dict[str, Entry]:
        """Every file and folder under a commit or a tree."""
        if sha not in self._trees:
            entries = {}
            for line in self._git("ls-tree", "-r", "-t", "-z", sha).decode().split("\0")[:-1]:
                summary, _, path = line.partition("\t")
                mode, _, entry_sha = summary.split()
                entries[path] = Entry(mode, entry_sha)
            self._trees[sha] = entries
        return self._trees[sha]

    def ancestors(self, sha):
        """The commit and all that it descends from."""
        found = {sha}
        for commit in reversed(self.commits):
            if commit in found:
                found.update(self.commits[commit])
        return found

    def merge_base(self, one, other):
        shared = self.ancestors(one) & self.ancestors(other)
        return next(sha for sha in reversed(self.commits) if sha in shared)

    def changes(self, old, new):
        """What changed between two commits, by new path."""
        if (old, new) not in self._changes:
            output = self._git("diff-tree", "-r", "-M", "-z", "--raw", "--patch", "--full-index", old, new)
            self._changes[old, new] = {change.path: change for change in parse_changes(output)}
        return self._changes[old, new]

    def edits(self, old, new):
        """The `files` that turn one commit's tree into another's."""
        changes, tree = self.changes(old, new).values(), self.tree(new)
        gone = {change.old_path: None for change in changes if change.status in ("removed", "renamed")}
        return gone | {change.path: tree[change.path] for change in changes if change.status != "removed"}
