"""The JSON that GitHub shows for each thing, in REST replies and in webhook payloads alike."""

import zlib
from urllib.parse import quote


def _stable_id(name):
    return zlib.crc32(name.encode())


def node_id(item):
    return f"N_{item.id:x}"


def user(github, login, kind=None):
    is_bot = login.endswith("[bot]")
    page = f"apps/{login.removesuffix('[bot]')}" if is_bot else login
    return {
        "login": login,
        "id": _stable_id(login),
        "type": kind or ("Bot" if is_bot else "User"),
        "site_admin": False,
        "url": f"{github.api_url}/users/{quote(login)}",
        "html_url": f"{github.server_url}/{page}",
    }


def app(github):
    return {
        "id": github.app_id,
        "slug": github.slug,
        "name": github.slug,
        "html_url": f"{github.server_url}/apps/{github.slug}",
        "permissions": dict(github.permissions),
        "events": sorted(github.events),
    }


def repository(repo):
    return {
        "id": repo.id,
        "name": repo.name,
        "full_name": repo.full_name,
        "owner": user(repo.github, repo.owner, "Organization"),
        "private": repo.private,
        "visibility": "private" if repo.private else "public",
        "fork": False,
        "archived": repo.archived,
        "default_branch": repo.default_branch,
        "url": repo.api_url,
        "html_url": repo.url,
        "clone_url": f"{repo.url}.git",
    }


def _head_repository(pull):
    if not pull.fork_id:
        return repository(pull.repo)
    if not pull.fork_owner:
        return None
    github, full_name = pull.github, f"{pull.fork_owner}/{pull.repo.name}"
    return repository(pull.repo) | {
        "id": pull.fork_id,
        "full_name": full_name,
        "owner": user(github, pull.fork_owner),
        "fork": True,
        "pushed_at": pull.pushed_at,
        "url": f"{github.api_url}/repos/{full_name}",
        "html_url": f"{github.server_url}/{full_name}",
        "clone_url": f"{github.server_url}/{full_name}.git",
    }


def label(repo, name):
    url = f"{repo.api_url}/labels/{quote(name)}"
    return {"id": _stable_id(name), "name": name, "color": "ededed", "description": None, "url": url}


def _authorship(repo, login):
    association = "COLLABORATOR" if repo.roles.get(login.lower()) else "NONE"
    return {"user": user(repo.github, login), "author_association": association}


def _conversation(item):
    return _authorship(item.repo, item.author) | {
        "node_id": node_id(item),
        "number": item.number,
        "title": item.title,
        "body": item.body or None,
        "state": item.state,
        "locked": item.is_locked,
        "labels": [label(item.repo, name) for name in item.labels],
        "assignees": [],
        "comments": len(item.comments),
        "html_url": item.url,
        "comments_url": f"{item.repo.api_url}/issues/{item.number}/comments",
        "created_at": item.created_at,
        "updated_at": item.updated_at,
        "closed_at": item.closed_at,
    }


def issue(item):
    api = item.repo.api_url
    data = _conversation(item) | {"id": item.id, "url": f"{api}/issues/{item.number}", "repository_url": api}
    data["state_reason"] = item.state_reason
    if item.is_pull:
        link = {"url": f"{api}/pulls/{item.number}", "html_url": item.url, "merged_at": item.merged_at}
        data |= {"draft": item.draft, "pull_request": link}
    elif item.github.has_sub_issues:
        data |= _relations(item)
    return data


def _relations(item):
    def still_open(issues):
        return sum(other.state == "open" for other in issues)

    total, parent = len(item.sub_issues), item.parent
    done = total - still_open(item.sub_issues)
    return {
        "parent_issue_url": parent and f"{parent.repo.api_url}/issues/{parent.number}",
        "sub_issues_summary": {"total": total, "completed": done, "percent_completed": 100 * done // (total or 1)},
        "issue_dependencies_summary": {
            "blocked_by": still_open(item.blocked_by),
            "total_blocked_by": len(item.blocked_by),
            "blocking": still_open(item.blocking),
            "total_blocking": len(item.blocking),
        },
    }


def _branch(ref, sha, repo):
    return {
        "label": repo and f"{repo['owner']['login']}:{ref}",
        "ref": ref,
        "sha": sha,
        "user": repo and repo["owner"],
        "repo": repo,
    }


def pull(item):
    changes = item.changes().values()
    return _conversation(item) | {
        "id": item.pull_id,
        "url": f"{item.repo.api_url}/pulls/{item.number}",
        "issue_url": f"{item.repo.api_url}/issues/{item.number}",
        "draft": item.draft,
        "merged": item.merged_at is not None,
        "merged_at": item.merged_at,
        "head": _branch(item.branch, item.head, _head_repository(item)),
        "base": _branch(item.base_branch, item.base, repository(item.repo)),
        "commits": len(item.commits),
        "review_comments": len(item.review_comments),
        "changed_files": len(changes),
        "additions": sum(change.additions for change in changes),
        "deletions": sum(change.deletions for change in changes),
    }


def changed_file(repo, commit, change, with_patch=True):
    data = {
        "sha": change.sha,
        "filename": change.path,
        "status": change.status,
        "additions": change.additions,
        "deletions": change.deletions,
        "changes": change.additions + change.deletions,
        "blob_url": f"{repo.url}/blob/{commit}/{quote(change.path, safe='')}",
        "contents_url": f"{repo.api_url}/contents/{quote(change.path, safe='')}?ref={commit}",
    }
    if change.patch and with_patch:
        data["patch"] = change.patch
    if change.status == "renamed":
        data["previous_filename"] = change.old_path
    return data


def _remark(item):
    reactions = item.reactions
    return _authorship(item.parent.repo, item.author) | {
        "id": item.id,
        "node_id": node_id(item),
        "body": item.body,
        "created_at": item.created_at,
        "updated_at": item.updated_at,
        "reactions": {"total_count": len(reactions), **{name: reactions.count(name) for name in reactions}},
    }


def comment(item):
    api = item.parent.repo.api_url
    return _remark(item) | {
        "url": f"{api}/issues/comments/{item.id}",
        "html_url": f"{item.parent.url}#issuecomment-{item.id}",
        "issue_url": f"{api}/issues/{item.parent.number}",
        "performed_via_github_app": app(item.github) if item.author == item.github.bot_login else None,
    }


def review(item):
    data = _authorship(item.parent.repo, item.author) | {
        "id": item.id,
        "node_id": node_id(item),
        "body": item.body,
        "state": item.state,
        "commit_id": item.commit_id,
        "html_url": f"{item.parent.url}#pullrequestreview-{item.id}",
        "pull_request_url": f"{item.parent.repo.api_url}/pulls/{item.parent.number}",
    }
    return data if item.state == "PENDING" else data | {"submitted_at": item.created_at}


def review_comment(item):
    """Unlike an issue comment, a review comment has no performed_via_github_app."""
    api, now, original = item.parent.repo.api_url, item.anchor, item.original
    data = _remark(item) | {
        "url": f"{api}/pulls/comments/{item.id}",
        "html_url": f"{item.parent.url}#discussion_r{item.id}",
        "pull_request_url": f"{api}/pulls/{item.parent.number}",
        "pull_request_review_id": item.review.id,
        "path": item.path,
        "subject_type": "line",
        "commit_id": item.parent.head if now else item.original_commit_id,
        "line": now and now.line,
        "start_line": now and now.start_line,
        "side": original.side,
        "start_side": original.start_side,
        "original_commit_id": item.original_commit_id,
        "original_line": original.line,
        "original_start_line": original.start_line,
    }
    return data | {"in_reply_to_id": item.in_reply_to} if item.in_reply_to else data


def _pulls_at(repo, sha):
    brief = {"id": repo.id, "name": repo.name, "url": repo.api_url}
    return [
        {
            "id": item.pull_id,
            "number": item.number,
            "url": f"{repo.api_url}/pulls/{item.number}",
            "head": {"ref": item.branch, "sha": item.head, "repo": brief},
            "base": {"ref": item.base_branch, "sha": item.base, "repo": brief},
        }
        for item in repo.open_pulls()
        if item.head == sha
    ]


def check_suite(repo, run):
    return {
        "id": _stable_id(run.head_sha),
        "head_sha": run.head_sha,
        "status": run.status,
        "conclusion": run.conclusion,
        "app": app(repo.github),
        "pull_requests": _pulls_at(repo, run.head_sha),
    }


def check_run(repo, run):
    suite = check_suite(repo, run)
    output = {"title": run.title, "summary": run.summary, "text": run.text}
    return suite | {
        "id": run.id,
        "name": run.name,
        "external_id": run.external_id,
        "details_url": run.details_url,
        "url": f"{repo.api_url}/check-runs/{run.id}",
        "html_url": f"{repo.url}/runs/{run.id}",
        "started_at": run.started_at,
        "completed_at": run.completed_at,
        "output": output | {"annotations_count": len(run.annotations)},
        "check_suite": suite,
    }
