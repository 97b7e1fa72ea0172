"""Files, blobs, trees and comparisons."""

import base64
import posixpath
from urllib.parse import quote

from .. import shapes
from ..gitstore import FOLDER, LINK
from ..wire import ApiError, Response, json_response, not_found
from .routing import REPO, route

INLINE_BYTES = 1024 * 1024
FOLDER_ENTRIES = 1000
TREE_ENTRIES = 100_000
COMPARED_FILES = 300


def _raw(call, content):
    """The bytes themselves, if the caller asked for the raw media type."""
    if ".raw" in call.request.headers.get("accept", ""):
        return Response(200, content, {"content-type": "application/vnd.github.raw+json"})
    return None


def _encoded(content):
    """GitHub breaks its base64 into lines, which a strict decoder refuses."""
    text = base64.b64encode(content).decode()
    return {
        "encoding": "base64",
        "content": "".join(text[i : i + 60] + "\n" for i in range(0, len(text), 60)),
    }


def _item(repo, ref, path, entry):
    return {
        "type": {FOLDER: "dir", LINK: "symlink"}.get(entry.mode, "file"),
        "name": posixpath.basename(path),
        "path": path,
        "sha": entry.sha,
        "size": len(repo.store.blobs.get(entry.sha, b"")),
        "url": f"{repo.api_url}/contents/{quote(path)}?ref={quote(ref)}",
        "html_url": f"{repo.url}/{'tree' if entry.mode == FOLDER else 'blob'}/{quote(ref)}/{quote(path)}",
    }


@route("GET", REPO + "/contents(?:/(?P<path>.*))?", needs="contents")
def get_contents(call, path):
    repo, store, path = call.repo, call.repo.store, path.rstrip("/")
    ref = call.request.query.get("ref") or repo.default_branch
    if not (commit := store.resolve(ref)):
        raise ApiError(404, f"No commit found for the ref {ref}")
    tree = store.tree(commit)
    if path and path not in tree:
        raise not_found()
    if not path or tree[path].mode == FOLDER:
        inside = [name for name in tree if posixpath.dirname(name) == path]
        return json_response([_item(repo, ref, name, tree[name]) for name in inside[:FOLDER_ENTRIES]])
    if tree[path].mode == LINK:
        target = store.blobs[tree[path].sha].decode()
        resolved = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        if resolved not in tree or tree[resolved].mode in (FOLDER, LINK):
            link = _item(repo, ref, path, tree[path]) | {"target": target}
            return _raw(call, target.encode()) or json_response(link)
        path = resolved
    content = store.blobs[tree[path].sha]
    inline = _encoded(content) if len(content) <= INLINE_BYTES else {"encoding": "none", "content": ""}
    return _raw(call, content) or json_response(_item(repo, ref, path, tree[path]) | inline)


@route("GET", REPO + "/git/blobs/(?P<sha>[^/]+)", needs="contents")
def get_blob(call, sha):
    if len(sha) != 40:
        raise ApiError(422, "The sha parameter must be exactly 40 characters and contain only [0-9a-f].")
    if (content := call.repo.store.blobs.get(sha)) is None:
        raise not_found()
    data = {"sha": sha, "size": len(content), "url": f"{call.repo.api_url}/git/blobs/{sha}"}
    return _raw(call, content) or json_response(data | _encoded(content))


@route("GET", REPO + "/git/trees/(?P<name>.+)", needs="contents")
def get_tree(call, name):
    store = call.repo.store
    # As in git, REVISION:PATH names a folder.
    revision, _, folder = name.partition(":")
    if folder:
        if not ((commit := store.resolve(revision)) and (found := store.tree(commit).get(folder))):
            raise not_found()
        if found.mode != FOLDER:
            raise ApiError(422, "Invalid object requested. SHA must identify a commit or a tree.")
        name = found.sha
    if not (sha := name if folder else store.tree_sha(name)):
        raise not_found()
    # Any value turns recursion on, "0" and "false" too.
    recursive = "recursive" in call.request.query
    entries = [
        {"path": path, "mode": entry.mode, "sha": entry.sha}
        | ({"type": "tree"} if entry.mode == FOLDER else {"type": "blob", "size": len(store.blobs[entry.sha])})
        for path, entry in store.tree(store.resolve(name) or sha).items()
        if recursive or "/" not in path
    ]
    return json_response({"sha": sha, "tree": entries[:TREE_ENTRIES], "truncated": len(entries) > TREE_ENTRIES})


@route("GET", REPO + r"/compare/(?P<base>.+?)\.\.\.(?P<head>.+)", needs="contents")
def compare(call, base, head):
    store = call.repo.store
    base, head = store.resolve(base), store.resolve(head)
    if not (base and head):
        raise not_found()
    start, old, new = store.merge_base(base, head), store.ancestors(base), store.ancestors(head)
    ahead, behind = len(new - old), len(old - new)
    changes = list(store.changes(start, head).values())[:COMPARED_FILES]
    return json_response(
        {
            "base_commit": {"sha": base},
            "merge_base_commit": {"sha": start},
            "status": ("identical", "ahead", "behind", "diverged")[bool(ahead) + 2 * bool(behind)],
            "ahead_by": ahead,
            "behind_by": behind,
            "total_commits": ahead,
            "files": [shapes.changed_file(call.repo, head, change) for change in changes],
        }
    )
