"""Between REST's JSON and our own records. It is read as plain JSON, since servers differ in their fields."""

from typing import Any

from planharden.ports.github import CheckRun, CheckState, Comment, InlineComment, Permission, Pull, RepositoryFacts

Json = dict[str, Any]


def comment(item: Json, our_login: str) -> Comment:
    user = item.get("user") or {}
    return Comment(
        id=item["id"],
        author=user.get("login", "ghost"),
        by_us=user.get("login") == our_login,
        by_bot=user.get("type") == "Bot",
        body=item.get("body") or "",
        url=item["html_url"],
        path=item.get("path") or "",
        lines=(item.get("start_line") or item["line"], item["line"]) if item.get("line") else None,
        reply_to=item.get("in_reply_to_id") or 0,
        created=item.get("created_at") or item.get("submitted_at") or "",
        updated=item.get("updated_at") or "",
        node=item.get("node_id") or "",
        is_review="submitted_at" in item,
    )


def facts(item: Json) -> RepositoryFacts:
    return RepositoryFacts(item["full_name"], item["id"], item["private"])


def pull(item: Json) -> Pull:
    # A deleted fork leaves the head with no repository.
    source = item["head"].get("repo") or {}
    return Pull(
        head=item["head"]["sha"],
        base=item["base"]["sha"],
        draft=bool(item.get("draft")),
        fork=source.get("id") != item["base"]["repo"]["id"],
        changed_files=item["changed_files"],
        branch=item["head"]["ref"],
        merged=bool(item.get("merged")),
        base_branch=item["base"]["ref"],
        head_owner=(source.get("owner") or {}).get("login", ""),
        # The last push to any branch. Deleting a fork closes its pull requests.
        pushed_at=(source.get("pushed_at") if source else item.get("closed_at")) or "",
    )


def sub_issue_count(item: Json) -> int:
    return int((item.get("sub_issues_summary") or {}).get("total") or 0)


def check_run(run: Json) -> CheckRun:
    output = [run["output"].get(part) or "" for part in ("title", "summary", "text")]
    return CheckRun(run["id"], CheckState(run["conclusion"], *output), run.get("external_id") or "")


def permission(found: Json) -> Permission:
    if found.get("permission") in ("admin", "write"):
        return "write"
    return "triage" if found.get("role_name") == "triage" else "read" if found.get("permission") == "read" else "none"


def placed(comment: InlineComment) -> Json:
    start, end = comment.lines
    place = {"path": comment.path, "body": comment.body, "line": end, "side": "RIGHT"}
    return place | ({"start_line": start, "start_side": "RIGHT"} if start < end else {})
