"""Issues, their events and comments, and reactions. On a pull request these need its permission."""

from .. import shapes
from ..records import timestamp
from ..wire import ApiError, Response, json_response, moved
from .routing import REPO, body_text, field, first, route

ISSUE = REPO + r"/issues/(?P<number>\d+)"
COMMENT = REPO + r"/issues/comments/(?P<comment_id>\d+)"
REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")


def _issue(call, number):
    issue = first(item for item in call.repo.conversations.values() if item.number == int(number))
    call.require("pull_requests" if issue.is_pull else "issues")
    if not issue.is_pull and issue.deleted:
        raise ApiError(410, "This issue was deleted")
    if not issue.is_pull and (new := issue.moved_to):
        call.caller.require_sight(new.repo)
        raise moved(call.address_in(new.repo, ["issues", str(new.number), *call.request.path.split("/")[6:]]))
    return issue


def _comment(call, comment_id):
    comments = (comment for issue in call.repo.conversations.values() for comment in issue.comments)
    comment = first(comment for comment in comments if comment.id == int(comment_id))
    _issue(call, comment.parent.number)
    return comment


@route("GET", REPO + "/issues", needs="issues")
def list_issues(call):
    """Newest first, with pull requests among them. An item must have every label that is named."""
    query = call.request.query
    state = query.get("state", "open")
    if state not in ("open", "closed", "all"):
        raise ApiError(422, "Validation Failed", [{"resource": "Issue", "field": "state", "code": "invalid"}])
    wanted = {name.strip().lower() for name in query.get("labels", "").split(",")} - {""}
    found = [
        item
        for item in reversed(call.repo.conversations.values())
        if state in (item.state, "all") and wanted <= {name.lower() for name in item.labels}
    ]
    return call.page(found, shapes.issue)


@route("GET", ISSUE)
def get_issue(call, number):
    return json_response(shapes.issue(_issue(call, number)))


@route("GET", ISSUE + "/events")
def list_events(call, number):
    return call.page(_issue(call, number).timeline, dict)


@route("GET", ISSUE + "/comments")
def list_comments(call, number):
    since = call.request.query.get("since", "")
    return call.page([c for c in _issue(call, number).comments if c.updated_at >= since], shapes.comment)


@route("POST", ISSUE + "/comments")
def create_comment(call, number):
    issue = _issue(call, number)
    call.require_unlocked(issue)
    comment = issue.comment(body_text(call.json), call.caller.login)
    return json_response(shapes.comment(comment), 201)


@route("GET", COMMENT)
def get_comment(call, comment_id):
    return json_response(shapes.comment(_comment(call, comment_id)))


@route("PATCH", COMMENT)
def update_comment(call, comment_id):
    comment = _comment(call, comment_id)
    call.require_editor(comment)
    comment.edit(body_text(call.json), call.caller.login)
    return json_response(shapes.comment(comment))


@route("DELETE", COMMENT)
def delete_comment(call, comment_id):
    comment = _comment(call, comment_id)
    call.require_editor(comment)
    comment.delete(call.caller.login)
    return Response(204)


@route("POST", COMMENT + "/reactions")
def react_to_comment(call, comment_id):
    return react(call, _comment(call, comment_id))


def react(call, comment):
    call.require_unlocked(comment.parent)
    login, content = call.caller.login, field(call.json, "content", str, required=True, choices=REACTIONS)
    status = 200 if (login, content) in comment.reaction_ids else 201
    reaction_id = comment.reaction_ids.setdefault((login, content), call.github.next_id())
    user = shapes.user(call.github, login)
    return json_response({"id": reaction_id, "user": user, "content": content, "created_at": timestamp()}, status)
