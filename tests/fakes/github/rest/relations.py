"""Sub-issues and dependencies. An issue in a repository that the caller cannot see is left out."""

from .. import shapes
from ..wire import ApiError, json_response, not_found
from .issues import ISSUE
from .routing import first, route


def _issue(call, number):
    if not call.github.has_sub_issues:
        raise not_found()
    return first(item for item in call.repo.conversations.values() if item.number == int(number) and not item.is_pull)


def _visible(call, issues):
    return [issue for issue in issues if issue and (not issue.repo.private or call.caller.reaches(issue.repo))]


@route("GET", ISSUE + "/parent", needs="issues")
def get_parent(call, number):
    for parent in _visible(call, [_issue(call, number).parent]):
        return json_response(shapes.issue(parent))
    raise ApiError(404, "No parent issue found")


@route("GET", ISSUE + "/sub_issues", needs="issues")
def list_sub_issues(call, number):
    return call.page(_visible(call, _issue(call, number).sub_issues), shapes.issue)


@route("GET", ISSUE + "/dependencies/(?P<direction>blocked_by|blocking)", needs="issues")
def list_dependencies(call, number, direction):
    return call.page(_visible(call, getattr(_issue(call, number), direction)), shapes.issue)
