"""Pull requests, their files, reviews and review comments."""

from .. import shapes
from ..records import Anchor
from ..wire import ApiError, json_response
from .issues import react
from .routing import REPO, body_text, field, first, route

PULL = REPO + r"/pulls/(?P<number>\d+)"
COMMENT = REPO + r"/pulls/comments/(?P<comment_id>\d+)"
LISTED_FILES = 3000
STATES = {"COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}
SIDES = ("LEFT", "RIGHT")
COMMENT_FIELDS = {"path", "body", "line", "side", "start_line", "start_side"}


def _unprocessable(reason):
    """In a review's 422, `errors` holds strings, and they do not say which comment is at fault."""
    return ApiError(422, "Unprocessable Entity", [reason])


def _pulls(call):
    return (item for item in call.repo.conversations.values() if item.is_pull)


def _pull(call, number):
    return first(pull for pull in _pulls(call) if pull.number == int(number))


def _comment(call, comment_id):
    return first(c for pull in _pulls(call) for c in pull.review_comments if c.id == int(comment_id))


def _refuse_if_pending(call, pull):
    if any(review.state == "PENDING" and review.author == call.caller.login for review in pull.reviews):
        raise _unprocessable("User can only have one pending review per pull request")


def _listed(pull):
    """A listing leaves out the counts."""
    counts = ("commits", "review_comments", "changed_files", "additions", "deletions", "merged")
    return {name: value for name, value in shapes.pull(pull).items() if name not in counts}


@route("GET", REPO + "/pulls", needs="pull_requests")
def list_pulls(call):
    state = call.request.query.get("state", "open")
    return call.page([pull for pull in _pulls(call) if state in (pull.state, "all")][::-1], _listed)


@route("GET", REPO + "/commits/(?P<sha>[0-9a-f]+)/pulls", needs="pull_requests")
def pulls_of_commit(call, sha):
    """Those that hold the commit anywhere, and not only as their head."""
    if sha not in call.repo.store.commits:
        raise ApiError(422, f"No commit found for SHA: {sha}")
    return call.page([p for p in _pulls(call) if (p.state == "open" or p.merged_at) and sha in p.commits], _listed)


@route("GET", PULL, needs="pull_requests")
def get_pull(call, number):
    return json_response(shapes.pull(_pull(call, number)))


@route("GET", PULL + "/files", needs="pull_requests")
def list_files(call, number):
    pull = _pull(call, number)
    return call.page(
        list(pull.changes().values())[:LISTED_FILES],
        lambda change: shapes.changed_file(call.repo, pull.head, change, change.path not in pull.no_patch),
    )


def _visible_reviews(call, pull):
    return [r for r in pull.all_reviews if r.state != "PENDING" or r.author == call.caller.login]


@route("GET", PULL + "/reviews", needs="pull_requests")
def list_reviews(call, number):
    return call.page(_visible_reviews(call, _pull(call, number)), shapes.review)


@route("POST", PULL + "/reviews", needs="pull_requests")
def create_review(call, number):
    pull, data = _pull(call, number), call.json
    call.require_unlocked(pull)
    event = field(data, "event", str, choices=STATES)
    body = body_text(data, required=event in ("COMMENT", "REQUEST_CHANGES"))
    commit = field(data, "commit_id", str) or pull.head
    _refuse_if_pending(call, pull)
    if commit not in pull.commits:
        raise _unprocessable("The commitOID is not part of the pull request")
    if event in ("APPROVE", "REQUEST_CHANGES") and call.caller.login == pull.author:
        raise _unprocessable("Can not approve or request changes on your own pull request")
    comments = [
        {"original": _anchor(pull, commit, draft), "body": body_text(draft), "original_commit_id": commit}
        for draft in field(data, "comments", list) or ()
    ]
    review = pull.add_review(call.caller.login, body, STATES.get(event, "PENDING"), commit, comments)
    return json_response(shapes.review(review))


def _anchor(pull, commit, draft):
    path = field(draft, "path", str, required=True)
    # GitHub still takes `position`, but is retiring it.
    if extra := sorted(set(draft) - COMMENT_FIELDS):
        raise _unprocessable(f"Field is not defined on DraftPullRequestReviewThread: {extra[0]}")
    line, start = field(draft, "line", int, required=True), field(draft, "start_line", int)
    side = field(draft, "side", str, choices=SIDES) or "RIGHT"
    start_side = field(draft, "start_side", str, choices=SIDES) or "RIGHT"
    if (change := pull.changes(commit).get(path)) is None:
        raise _unprocessable("Path could not be resolved")
    if path in pull.no_patch:
        raise _unprocessable(f"Diff entry {path} diff is too large")
    if (last := change.index(side, line)) is None:
        raise _unprocessable("Line could not be resolved")
    if start is None:
        return Anchor(path, line, side)
    if (index := change.index(start_side, start)) is None:
        raise _unprocessable("Start position could not be resolved")
    if index >= last:
        raise _unprocessable("Pull request review thread start line must precede the end line.")
    if change.rows[index].hunk != change.rows[last].hunk:
        raise _unprocessable("Pull request review thread start line must be part of the same hunk as the line.")
    return Anchor(path, line, side, start, start_side)


@route("DELETE", PULL + r"/reviews/(?P<review_id>\d+)", needs="pull_requests")
def delete_review(call, number, review_id):
    pull = _pull(call, number)
    review = first(review for review in _visible_reviews(call, pull) if review.id == int(review_id))
    if review.state != "PENDING":
        raise _unprocessable("Can not delete a non-pending pull request review")
    for comment in review.comments:
        pull.all_comments.remove(comment)
    pull.all_reviews.remove(review)
    return json_response(shapes.review(review))


@route("GET", PULL + "/comments", needs="pull_requests")
def list_comments(call, number):
    return call.page(_pull(call, number).review_comments, shapes.review_comment)


@route("POST", PULL + r"/comments/(?P<comment_id>\d+)/replies", needs="pull_requests")
def create_reply(call, number, comment_id):
    pull = _pull(call, number)
    comment = first(comment for comment in pull.review_comments if comment.id == int(comment_id))
    call.require_unlocked(pull)
    if comment.in_reply_to:
        raise _unprocessable("Replies to replies are not supported")
    _refuse_if_pending(call, pull)
    return json_response(shapes.review_comment(pull.reply(comment, body_text(call.json), call.caller.login)), 201)


@route("GET", COMMENT, needs="pull_requests")
def get_comment(call, comment_id):
    return json_response(shapes.review_comment(_comment(call, comment_id)))


@route("PATCH", COMMENT, needs="pull_requests")
def update_comment(call, comment_id):
    comment = _comment(call, comment_id)
    call.require_editor(comment)
    comment.edit(body_text(call.json), call.caller.login)
    return json_response(shapes.review_comment(comment))


@route("POST", COMMENT + "/reactions", needs="pull_requests")
def react_to_comment(call, comment_id):
    return react(call, _comment(call, comment_id))
