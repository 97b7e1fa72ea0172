"""The fields that are served, and what is behind them."""

import base64
from functools import partial

from .. import shapes
from ..wire import ApiError
from .language import GraphError

PAGE_MAX = 100
PAGING = {"first!": int, "after": str}
COMMIT_INPUT = {
    "branch!": {"repositoryNameWithOwner!": str, "branchName!": str},
    "expectedHeadOid!": str,
    "message!": {"headline!": str, "body": str},
    "fileChanges": {"additions": [{"path!": str, "contents!": str}]},
}
# A field is a scalar (None), a type's name, or a type's name with the field's arguments.
TYPES = {
    "Query": {"repository": ("Repository", {"owner!": str, "name!": str}), "nodes": ("Node", {"ids!": [str]})},
    "Repository": {
        "pullRequest": ("PullRequest", {"number!": int}),
        "mergeQueue": ("MergeQueue", {"branch": str}),
    },
    "PullRequest": {"number": None, "reviewThreads": ("Threads", PAGING)},
    "MergeQueue": {"entries": ("Entries", PAGING)},
    "Entries": {"nodes": "Entry"},
    "Entry": {"position": None, "headCommit": "Commit", "pullRequest": "PullRequest"},
    "Node": {"id": None, "on Comment": "Written"},
    "Written": {"createdViaEmail": None, "userContentEdits": ("Edits", PAGING)},
    "Edits": {"nodes": "Edit"},
    "Edit": {"editedAt": None, "editor": "User", "diff": None},
    "Threads": {"nodes": "Thread", "pageInfo": "PageInfo"},
    "Thread": {"id": None, "isResolved": None, "resolvedBy": "User", "comments": ("Comments", PAGING)},
    "Comments": {"nodes": "Comment", "pageInfo": "PageInfo"},
    "Comment": {"fullDatabaseId": None},
    "User": {"login": None},
    "PageInfo": {"hasNextPage": None, "endCursor": None},
    "Mutation": {
        "resolveReviewThread": ("ResolvePayload", {"input!": {"threadId!": str}}),
        "createCommitOnBranch": ("CommitPayload", {"input!": COMMIT_INPUT}),
        "addReaction": ("ReactionPayload", {"input!": {"subjectId!": str, "content!": str}}),
    },
    "ResolvePayload": {"thread": "Thread"},
    "CommitPayload": {"commit": "Commit"},
    "Commit": {"oid": None},
    "ReactionPayload": {"clientMutationId": None},
}


def roots(call):
    return {
        "Query": {
            "repository": partial(_repository, call),
            "nodes": lambda ids: [_written(call, each) for each in ids],
        },
        "Mutation": {
            "resolveReviewThread": partial(_resolve, call),
            "createCommitOnBranch": partial(_commit, call),
            "addReaction": partial(_react, call),
        },
    }


def _find(call, full_name, permission, level):
    repo = call.github.find_repo(full_name)
    try:
        call.caller.require_sight(repo)
        call.caller.require(repo, permission, level)
    except ApiError as error:
        raise GraphError(str(error), "NOT_FOUND" if error.response.status == 404 else "FORBIDDEN") from None
    return repo


def _connection(items, shape, first, after=None):
    if not 0 <= first <= PAGE_MAX:
        raise GraphError(f"Requesting {first} records exceeds the `first` limit.", "EXCESSIVE_PAGINATION")
    cursors = [base64.b64encode(b"cursor:%d" % index).decode() for index in range(len(items))]
    if after is not None and after not in cursors:
        raise GraphError(f"`{after}` does not appear to be a valid cursor.", "INVALID_CURSOR_ARGUMENTS")
    start = 0 if after is None else cursors.index(after) + 1
    shown = items[start : start + first]
    info = {"hasNextPage": start + first < len(items), "endCursor": cursors[start + len(shown) - 1] if shown else None}
    return {"nodes": list(map(shape, shown)), "pageInfo": info}


def _thread(comments):
    login = comments[0].resolved_by
    return {
        "id": comments[0].thread_id,
        "isResolved": login is not None,
        # The field's type is User even for an App, and it is null for a deleted account.
        "resolvedBy": None if login in (None, "ghost") else {"__typename": "User", "login": login},
        # A BigInt is sent as a string.
        "comments": partial(_connection, comments, lambda comment: {"fullDatabaseId": str(comment.id)}),
    }


def _repository(call, owner, name):
    def pull_request(number):
        pull = repo.conversations.get(number)
        if pull is None or not pull.is_pull:
            raise GraphError(f"Could not resolve to a PullRequest with the number of {number}.", "NOT_FOUND")
        return {"reviewThreads": partial(_connection, list(pull.threads.values()), _thread)}

    def merge_queue(branch):
        _find(call, repo.full_name, "merge_queues", "read")
        groups = [group for group in repo.queue if group.pull.base_branch == branch]
        return {"entries": partial(_connection, list(enumerate(groups, 1)), _entry)}

    repo = _find(call, f"{owner}/{name}", "pull_requests", "read")
    return {"pullRequest": pull_request, "mergeQueue": merge_queue}


def _entry(placed):
    position, group = placed
    return {"position": position, "headCommit": {"oid": group.head}, "pullRequest": {"number": group.pull.number}}


def _node(call, node_id, level):
    for repo in call.github.repos.values():
        for thread in repo.conversations.values():
            for item in (thread, *thread.all_comments, *getattr(thread, "all_reviews", ())):
                if shapes.node_id(item) == node_id:
                    _find(call, repo.full_name, "pull_requests" if thread.is_pull else "issues", level)
                    return item
    raise GraphError(f"Could not resolve to a node with the global id of '{node_id}'", "NOT_FOUND")


def _written(call, node_id):
    """Edits come newest first. Each has the whole text, and the oldest is the text as it was first written."""

    def edit(version):
        is_bot = version.by.endswith("[bot]")
        editor = {"__typename": "Bot" if is_bot else "User", "login": version.by.removesuffix("[bot]")}
        return {"editedAt": version.at, "editor": editor, "diff": version.body}

    item = _node(call, node_id, "read")
    edits = partial(_connection, item.versions[::-1], edit)
    return {"id": node_id, "createdViaEmail": getattr(item, "by_mail", False), "userContentEdits": edits}


def _react(call, input):
    if input["content"] not in ("EYES", "ROCKET"):
        raise GraphError("Variable $input was provided invalid value for content")
    item = _node(call, input["subjectId"], "write")
    item.reaction_ids.setdefault((call.caller.login, input["content"].lower()), call.github.next_id())
    return {"clientMutationId": None}


def _resolve(call, input):
    wanted, login = input["threadId"], call.caller.login
    pulls = (item for repo in call.github.repos.values() for item in repo.conversations.values() if item.is_pull)
    pull = next((pull for pull in pulls if wanted in pull.threads), None)
    if pull is None:
        raise GraphError(f"Could not resolve to a node with the global id of '{wanted}'", "NOT_FOUND")
    _find(call, pull.repo.full_name, "contents", "write")
    if not pull.may_resolve(login):
        raise GraphError(f"{login} does not have the correct permissions to resolve this thread", "FORBIDDEN")
    pull.resolve(pull.threads[wanted][0], login)
    return {"thread": _thread(pull.threads[wanted])}


def _commit(call, input):
    """A fork is no repository here and its branch is no branch of the base, so neither can be committed to."""
    caller, branch, expected = call.caller, input["branch"]["branchName"], input["expectedHeadOid"]
    repo = _find(call, input["branch"]["repositoryNameWithOwner"], "contents", "write")
    if caller.kind == "user" and repo.permission(caller.login) not in ("write", "admin"):
        raise GraphError(f"{caller.login} does not have the correct permissions to commit", "FORBIDDEN")
    if (head := repo.store.refs.get(f"refs/heads/{branch}")) is None:
        raise GraphError(f"Could not resolve to a branch named '{branch}'.", "NOT_FOUND")
    if head != expected:
        raise GraphError(f'Expected branch to point to "{expected}" but it did not. Pull and try again.', "STALE_DATA")
    message = input["message"]
    if not message["headline"].strip():
        raise GraphError("The commit's headline cannot be blank.", "UNPROCESSABLE")
    sha = repo.commit(_files(call, repo, (input.get("fileChanges") or {}).get("additions") or ()), branch, caller.login)
    repo.messages[sha] = "\n\n".join(filter(None, (message["headline"], message.get("body"))))
    return {"commit": {"oid": sha}}


def _files(call, repo, additions):
    files = {}
    for addition in additions:
        path = addition["path"]
        if path in files or not {"", ".", "..", ".git"}.isdisjoint(path.split("/")):
            raise GraphError(f"The path '{path}' is malformed or given twice.", "UNPROCESSABLE")
        if path.startswith(".github/workflows/"):
            _find(call, repo.full_name, "workflows", "write")
        try:
            files[path] = base64.b64decode(addition["contents"], validate=True)
        except ValueError:
            raise GraphError(f"The contents of '{path}' are not valid Base64.", "UNPROCESSABLE") from None
    return files
