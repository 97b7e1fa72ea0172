"""Git with no process and no disk, for the fake GitHub to write and the App to read."""

import difflib
import hashlib
import re
from contextlib import asynccontextmanager
from pathlib import PurePosixPath

from planharden.ports.repository import Revisions, Tree
from tests.fakes.github.diff import Change
from tests.fakes.github.gitstore import FILE, FOLDER, Entry, GitStore

_RENAME_LIKENESS = 0.5


def _sha(content):
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()


class MemoryStore(GitStore):
    def __init__(self, path, default_branch):
        self.default_branch = default_branch
        self.refs, self.commits, self.blobs, self.files = {}, {}, {}, {}
        self._trees, self._changes = {}, {}

    def commit(self, refs, parents, files, author):
        held = dict(self.files[parents[0]]) if parents else {}
        for path, content in files.items():
            if content is None:
                held.pop(path, None)
            elif isinstance(content, Entry):
                held[path] = content.sha
            else:
                data = content.encode() if isinstance(content, str) else content
                held[path] = _sha(data)
                self.blobs[held[path]] = data
        sha = _sha(repr((len(self.commits), parents, held)).encode())
        folders = {str(folder) for path in held for folder in PurePosixPath(path).parents[:-1]}
        entries = {path: Entry(FILE, blob) for path, blob in held.items()}
        entries |= {folder: Entry(FOLDER, _sha(f"{sha}:{folder}".encode())) for folder in folders}
        self.commits[sha], self.files[sha], self._trees[sha] = tuple(parents), held, dict(sorted(entries.items()))
        self.refs.update(dict.fromkeys(refs, sha))
        return sha

    def point(self, ref, sha):
        self.refs[ref] = sha

    def resolve(self, ref):
        return ref if ref in self.commits else super().resolve(self.default_branch if ref == "HEAD" else ref)

    def tree_sha(self, name):
        return self.resolve(name)

    def changes(self, old, new):
        if (old, new) not in self._changes:
            self._changes[old, new] = dict(sorted((change.path, change) for change in self._compare(old, new)))
        return self._changes[old, new]

    def _compare(self, old, new):
        before, after = self.files[old], self.files[new]
        gone, added = sorted(before.keys() - after), sorted(after.keys() - before)
        for path in before.keys() & after:
            if before[path] != after[path]:
                yield self._change(path, path, "modified", before[path], after[path])
        pairs = [(self._likeness(before[was], after[path]), was, path) for was in gone for path in added]
        for likeness, was, path in sorted(pairs, reverse=True):
            if likeness >= _RENAME_LIKENESS and was in gone and path in added:
                gone.remove(was)
                added.remove(path)
                yield self._change(path, was, "renamed", before[was], after[path])
        yield from (self._change(path, path, "added", None, after[path]) for path in added)
        yield from (self._change(path, path, "removed", before[path], None) for path in gone)

    def _lines(self, blob):
        return self.blobs[blob].decode().splitlines() if blob else []

    def _likeness(self, one, other):
        shared = set(self._lines(one)) & set(self._lines(other))
        return sum(len(line) + 1 for line in shared) / max(len(self.blobs[one]), len(self.blobs[other]))

    def _change(self, path, old_path, status, old, new):
        hunks = list(difflib.unified_diff(self._lines(old), self._lines(new), lineterm=""))[2:]
        return Change(path, old_path, status, new or old, "\n".join(hunks) or None)


class _Commit:
    def __init__(self, store, sha):
        self.files = {path: store.blobs[blob] for path, blob in store.files[sha].items()}

    async def tree(self):
        return Tree(frozenset(self.files))

    async def read(self, paths, limit):
        return {path: self.files[path][: limit + 1] for path in paths if path in self.files}

    async def search(self, pattern, folder, most):
        within = (path for path in sorted(self.files) if path.startswith(folder))
        return [path for path in within if re.search(pattern, self.files[path].decode(), re.I | re.M)][:most]


class MemoryRepositories:
    def __init__(self, store):
        self.store = store

    @asynccontextmanager
    async def open(self, origin):
        trusted = self.store.resolve(origin.default_branch)
        head, base = (self.store.resolve(ref) if ref else trusted for ref in (origin.head, origin.base))
        yield Revisions(*(_Commit(self.store, sha) for sha in (head, base, trusted)))
