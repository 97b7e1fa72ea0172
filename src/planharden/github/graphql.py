"""What only GraphQL offers: review threads, histories, merge queues, and a commit that a moved branch refuses."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import httpx

from planharden.github.api import THROTTLED, Api, limit_wait
from planharden.github.parse import Json
from planharden.ports.github import EditHistory, GitHubError, ReviewThread, Version

# Comment ids have outgrown the 32 bits of databaseId.
_THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved resolvedBy { __typename login } comments(first: 1) { nodes { fullDatabaseId } } }
      }
    }
  }
}"""
_HISTORIES = """
query($ids: [ID!]!) {
  nodes(ids: $ids) {
    id
    ... on Comment {
      createdViaEmail
      userContentEdits(first: 100) { nodes { editedAt diff editor { __typename login } } }
    }
  }
}"""
_QUEUE = """
query($owner: String!, $name: String!, $branch: String!) {
  repository(owner: $owner, name: $name) {
    mergeQueue(branch: $branch) { entries(first: 100) { nodes { position headCommit { oid } pullRequest { number } } } }
  }
}"""
_NODES_AT_ONCE = 50
_REACT = "mutation($input: AddReactionInput!) { addReaction(input: $input) { clientMutationId } }"
_RESOLVE = "mutation($input: ResolveReviewThreadInput!) { resolveReviewThread(input: $input) { thread { id } } }"
_COMMIT = "mutation($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }"

# What REST answers in each case, so that callers need not know which API was asked.
_STATUSES = {"FORBIDDEN": 403, "INSUFFICIENT_SCOPES": 403, "NOT_FOUND": 404, "STALE_DATA": 409}


class _StaleError(GitHubError):
    pass


async def review_threads(api: Api, repository: str, number: int) -> list[ReviewThread]:
    owner, name = repository.split("/")
    variables: Json = {"owner": owner, "name": name, "number": number}
    threads: list[ReviewThread] = []
    while True:
        page = (await _ask(api, _THREADS, variables, repeat=True))["repository"]["pullRequest"]["reviewThreads"]
        threads += [
            ReviewThread(node["id"], int(first["fullDatabaseId"]), _resolver(node))
            for node in filter(None, page["nodes"])
            for first in filter(None, node["comments"]["nodes"])
        ]
        if not page["pageInfo"]["hasNextPage"]:
            return threads
        variables["after"] = page["pageInfo"]["endCursor"]


async def histories(api: Api, nodes: Sequence[str]) -> dict[str, EditHistory]:
    found = []
    for start in range(0, len(nodes), _NODES_AT_ONCE):
        try:
            found += (await _ask(api, _HISTORIES, {"ids": nodes[start : start + _NODES_AT_ONCE]}, repeat=True))["nodes"]
        except GitHubError as error:
            # A comment was deleted after it was listed, and the next listing will lack it.
            error.transient |= error.status == 404
            raise
    return {node["id"]: _history(node) for node in filter(None, found)}


def _history(node: Json) -> EditHistory:
    """Edits come newest first. A `diff` is the whole text, and the oldest is the text as it was first written."""
    edits = reversed(list(filter(None, (node["userContentEdits"] or {}).get("nodes", ()))))
    versions = (Version(_login(edit["editor"]) or "ghost", edit["editedAt"], edit["diff"]) for edit in edits)
    return EditHistory(node["createdViaEmail"], tuple(sorted(versions, key=lambda version: version.at)))


async def queued_pulls(api: Api, repository: str, branch: str, head: str) -> list[int]:
    owner, name = repository.split("/")
    data = await _ask(api, _QUEUE, {"owner": owner, "name": name, "branch": branch}, repeat=True)
    queue = data["repository"]["mergeQueue"]
    entries = list(filter(None, queue["entries"]["nodes"])) if queue else []
    last = next((entry["position"] for entry in entries if (entry["headCommit"] or {}).get("oid") == head), -1)
    return [entry["pullRequest"]["number"] for entry in entries if entry["position"] <= last and entry["pullRequest"]]


async def add_reaction(api: Api, node: str, content: str) -> None:
    await _ask(api, _REACT, {"input": {"subjectId": node, "content": content.upper()}}, repeat=False)


async def resolve_thread(api: Api, thread: ReviewThread) -> None:
    await _ask(api, _RESOLVE, {"input": {"threadId": thread.id}}, repeat=False)


async def commit(
    api: Api, repository: str, branch: str, head: str, message: str, files: Mapping[str, bytes]
) -> str | None:
    headline, _, body = message.partition("\n")
    additions = [{"path": path, "contents": base64.b64encode(content).decode()} for path, content in files.items()]
    change = {
        "branch": {"repositoryNameWithOwner": repository, "branchName": branch},
        "expectedHeadOid": head,
        "message": {"headline": headline, "body": body.strip("\n")},
        "fileChanges": {"additions": additions},
    }
    try:
        data = await _ask(api, _COMMIT, {"input": change}, repeat=False)
    except _StaleError:
        return None
    return str(data["createCommitOnBranch"]["commit"]["oid"])


def _resolver(node: Json) -> str | None:
    return _login(node.get("resolvedBy")) if node["isResolved"] else None


def _login(given: Json | None) -> str:
    actor = given or {}
    login: str = actor.get("login", "")
    # GraphQL names a Bot without the suffix that REST gives it.
    return login.removesuffix("[bot]") + "[bot]" if actor.get("__typename") == "Bot" else login


async def _ask(api: Api, document: str, variables: Json, repeat: bool) -> Any:
    # Enterprise Server has REST at /api/v3 and GraphQL beside it, at /api/graphql.
    root = api.url.removesuffix("/v3") if api.url.endswith("/api/v3") else api.url
    return await api.post(f"{root}/graphql", {"query": document, "variables": variables}, _data, repeat)


def _data(response: httpx.Response) -> Any:
    """Errors arrive with HTTP 200, sometimes beside partial data, which is not used."""
    answer = response.json()
    if errors := answer.get("errors"):
        raise _failure(errors, response)
    if not answer.get("data"):
        raise GitHubError("GitHub's GraphQL answer holds no data", response.status_code, transient=True)
    return answer["data"]


def _failure(errors: list[Json], response: httpx.Response) -> GitHubError:
    kinds = [error.get("type") or "" for error in errors]
    message = f"GitHub answered {kinds[0] or 'with an error'}: " + "; ".join(str(e.get("message")) for e in errors)
    # GitHub uses both spellings.
    if "RATE_LIMITED" in kinds or "RATE_LIMIT" in kinds or THROTTLED in message:
        return GitHubError(message, 429, transient=True, wait=limit_wait(response, limited=True) or 0)
    # A timeout or a crash on GitHub's side can come with no type.
    if kinds[0] in ("INTERNAL", "SERVICE_UNAVAILABLE") or (not kinds[0] and "Something went wrong" in message):
        return GitHubError(message, 502, transient=True)
    return (_StaleError if "STALE_DATA" in kinds else GitHubError)(message, _STATUSES.get(kinds[0], 422))
