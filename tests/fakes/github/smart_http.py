"""Read-only git over HTTP, through `git http-backend`."""

import base64
import re
import subprocess

from .gitstore import ENVIRONMENT
from .wire import ApiError, Response

GIT_PATH = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)")
CGI_HEADERS = {
    "content-type": "CONTENT_TYPE",
    "content-encoding": "HTTP_CONTENT_ENCODING",
    "git-protocol": "HTTP_GIT_PROTOCOL",
}


def serve_git(github, request):
    if github.git_down:
        return _refusal(503, "Service Unavailable")
    match = GIT_PATH.fullmatch(request.path)
    with github.lock:
        repo = github.find_repo(match[1])
        try:
            _authorize(github, repo, request.headers.get("authorization"))
        except ApiError as error:
            return _refusal(error.response.status, str(error))
    if "git-receive-pack" in (match[2], request.query.get("service")):
        return _refusal(403, "Write access to repository not granted.")
    return _run_backend(repo, match[2], request)


def _authorize(github, repo, header):
    if header is None:
        if repo is None or repo.private:
            raise ApiError(401, "Authentication required.")
        return
    scheme, _, encoded = header.partition(" ")
    try:
        name, _, token = base64.b64decode(encoded, validate=True).decode().partition(":")
    except ValueError:
        name = token = None
    caller = github.credentials.holder(token if scheme.lower() == "basic" else None)
    if caller.kind == "installation" and name != "x-access-token":
        raise ApiError(401, "Invalid username or token.")
    caller.require_sight(repo)
    caller.require(repo, "contents", "read")


def _refusal(status, message):
    challenge = {"www-authenticate": 'Basic realm="GitHub"'} if status == 401 else {}
    return Response(status, message.encode(), {"content-type": "text/plain", **challenge})


def _run_backend(repo, endpoint, request):
    environment = ENVIRONMENT | {
        "GIT_PROJECT_ROOT": str(repo.path),
        "GIT_HTTP_EXPORT_ALL": "1",
        "PATH_INFO": f"/{endpoint}",
        "REQUEST_METHOD": request.method,
        "QUERY_STRING": request.query_string,
        "CONTENT_LENGTH": str(len(request.body)),
        **{name: request.headers[header] for header, name in CGI_HEADERS.items() if header in request.headers},
    }
    done = subprocess.run(["git", "http-backend"], input=request.body, env=environment, capture_output=True)
    head, _, body = done.stdout.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
    return Response(int(headers.pop("Status", "200")[:3]), body, headers)
