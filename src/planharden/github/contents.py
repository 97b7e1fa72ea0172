"""A repository's files and folders, without fetching the repository."""

import base64
from urllib.parse import quote

from planharden.errors import UnreadableError
from planharden.github.api import Api
from planharden.github.parse import Json
from planharden.ports.github import GitHubError, ListedFile
from planharden.text.decode import too_large

_REGULAR = "100"


class Contents:
    """`repo` is a repository's address in the API."""

    def __init__(self, api: Api) -> None:
        self._api = api
        # Two versions of a plan share most of their files.
        self._blobs: dict[str, bytes] = {}
        self._folders: dict[tuple[str, str], list[ListedFile]] = {}

    async def file(self, repo: str, path: str, revision: str, limit: int) -> bytes | None:
        entry = await self._get(path, f"{repo}/contents/{quote(path)}", {"ref": revision} if revision else {}, (404,))
        if entry is None:
            return None
        if isinstance(entry, list) or entry["type"] == "submodule":
            raise UnreadableError(f"{path} is a folder, not a file.")
        if entry["type"] == "symlink" or entry["path"] != path:
            raise UnreadableError(f"{path} is a symbolic link. Name the file that it points to.")
        if entry["size"] > limit:
            raise too_large(path, limit)
        if entry["size"] and not entry.get("content"):
            return await self.blob(repo, entry["sha"])
        return base64.b64decode(entry.get("content") or "")

    async def folder(self, repo: str, path: str, revision: str) -> list[ListedFile]:
        """One request, as GitHub takes git's REVISION:PATH for a tree. `revision` is a commit, or empty."""
        if revision and (revision, path) in self._folders:
            return self._folders[revision, path]
        address = f"{repo}/git/trees/{quote(revision or 'HEAD', safe='')}:{quote(path)}"
        # 409 is an empty repository, and 422 a path that is a file.
        tree = await self._get(path, address, {"recursive": "1"}, (404, 409, 422)) or {"tree": []}
        if tree.get("truncated"):
            raise UnreadableError(f"{path} holds more files than GitHub lists.")
        files = self._folders[revision, path] = [
            ListedFile(f"{path}/{e['path']}", e["sha"] if e["mode"].startswith(_REGULAR) else "", e.get("size", 0))
            for e in tree["tree"]
            if e["type"] != "tree"
        ]
        return files

    async def blob(self, repo: str, sha: str) -> bytes:
        if sha not in self._blobs:
            self._blobs[sha] = base64.b64decode((await self._api.get(f"{repo}/git/blobs/{sha}")).get("content") or "")
        return self._blobs[sha]

    async def _get(self, path: str, address: str, query: dict[str, str], absent: tuple[int, ...]) -> Json | None:
        # Neither githubkit nor quote() keeps `..` from climbing into another repository's address.
        if not {"", ".", ".."}.isdisjoint(path.split("/")):
            return None
        try:
            found: Json = await self._api.get(address, **query)
        except GitHubError as error:
            if error.status in absent:
                return None
            if error.status == 403 and not error.transient:
                raise UnreadableError(
                    f"GitHub withholds {path}. Give planharden permission to read contents."
                ) from None
            raise
        return found
