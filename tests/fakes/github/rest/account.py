"""The App, its tokens, users and their access to a repository."""

from .. import shapes
from ..auth import LEVELS, covers
from ..records import timestamp
from ..wire import ApiError, json_response, not_found
from .routing import REPO, field, route


@route("GET", "/app")
def get_app(call):
    github = call.github
    return json_response(
        shapes.app(github) | {"client_id": github.client_id, "installations_count": len(github.installations)}
    )


@route("POST", "/app-manifests/(?P<code>[^/]+)/conversions")
def convert_manifest(call, code):
    github = call.github
    if code != github.registration.code:
        raise not_found()
    github.registration.code = None
    return json_response(
        shapes.app(github) | {"pem": github.private_key, "webhook_secret": github.webhook_secret or None}, 201
    )


@route("GET", "/app/hook/config")
def get_hook(call):
    secret = {"secret": "********"} if call.github.webhook_secret else {}
    return json_response({"url": call.github.hook_url, "content_type": "json", "insecure_ssl": "0"} | secret)


@route("PATCH", "/app/hook/config")
def change_hook(call):
    call.github.webhook_secret = field(call.json, "secret", str, required=True)
    return get_hook(call)


@route("GET", "/app/installations")
def list_installations(call):
    github = call.github
    owners = {repo.installation: repo.owner for repo in github.repos.values()}
    return json_response(
        [
            {
                "id": each,
                "account": shapes.user(github, owners.get(each, "acme")),
                "html_url": f"{github.server_url}/settings/installations/{each}",
                "permissions": github.accepted or github.permissions,
                "suspended_at": timestamp() if github.suspended else None,
            }
            for each in sorted(github.installations)
        ]
    )


@route("POST", r"/app/installations/(?P<installation>\d+)/access_tokens")
def mint_token(call, installation):
    github = call.github
    if int(installation) not in github.installations:
        raise not_found()
    permissions = field(call.json, "permissions", dict) or github.permissions
    if not all(level in LEVELS and covers(github.permissions, name, level) for name, level in permissions.items()):
        raise ApiError(422, "The permissions requested are not granted to this installation.")
    permissions = {"metadata": "read", **permissions}
    repos = _narrowed(call, int(installation))
    token = github.credentials.for_installation(int(installation), permissions, [repo.id for repo in repos] or None)
    data = {
        "token": token,
        "expires_at": timestamp(github.credentials.holder(token).expires),
        "permissions": permissions,
        "repository_selection": "selected" if repos else "all",
    }
    return json_response(data | ({"repositories": list(map(shapes.repository, repos))} if repos else {}), 201)


@route("GET", "/installation/repositories")
def list_repositories(call):
    if call.caller.kind != "installation":
        raise ApiError(403, "You must authenticate with an installation access token.")
    repos = [shapes.repository(r) for r in call.github.repos.values() if r.installation == call.caller.installation]
    return json_response({"total_count": len(repos), "repositories": repos})


def _narrowed(call, installation):
    repos = [repo for repo in call.github.repos.values() if repo.installation == installation]
    by_id, by_name = {repo.id: repo for repo in repos}, {repo.name: repo for repo in repos}
    chosen = [by_id.get(wanted) for wanted in field(call.json, "repository_ids", list) or ()]
    chosen += [by_name.get(wanted) for wanted in field(call.json, "repositories", list) or ()]
    if None in chosen:
        raise ApiError(
            422,
            "There is at least one repository that does not exist or is not accessible to the parent installation.",
        )
    return chosen


@route("GET", "/user")
def get_user(call):
    if call.caller.kind == "anonymous":
        raise ApiError(401, "Requires authentication")
    if call.caller.kind != "user":
        raise ApiError(403, "Resource not accessible by integration")
    return json_response(shapes.user(call.github, call.caller.login))


@route("GET", REPO, needs="metadata")
def get_repository(call):
    return json_response(shapes.repository(call.repo))


@route("GET", REPO + "/collaborators/(?P<login>[^/]+)/permission", needs="metadata")
def get_permission(call, login):
    caller, repo = call.caller, call.repo
    if caller.kind == "anonymous":
        raise ApiError(401, "Requires authentication")
    if not caller.reaches(repo) or (caller.kind == "user" and repo.permission(caller.login) == "read"):
        raise ApiError(403, "Must have push access to view collaborator permission.")
    user = shapes.user(call.github, login)
    return json_response({"permission": repo.permission(login), "role_name": repo.role(login) or "", "user": user})
