"""The fake GitHub refuses what the real one refuses."""

import base64
import hmac
import ssl
import subprocess
import time

import httpx
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from githubkit import AppInstallationAuthStrategy, GitHub
from githubkit.cache import MemCacheStrategy
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from tests.fakes import loopback
from tests.fakes.github import FakeGitHub, Refused, Symlink
from tests.fakes.github.gitstore import ENVIRONMENT

PLAN = "".join(f"line {number}\n" for number in range(1, 41))
EDITED = PLAN.replace("line 5\n", "five\n").replace("line 30\n", "thirty\n")  # hunks: 2-8 and 27-33
NO_ROOTS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # loading certificates is slow, and loopback needs none


@pytest.fixture
def github(tmp_path):
    with FakeGitHub(tmp_path).serve() as github:
        yield github


@pytest.fixture
def repo(github):
    return github.create_repo("acme/shop", files={"plan.md": PLAN, "src/old.py": "pass\n"})


@pytest.fixture
def pull(repo):
    return repo.open_pull({"plan.md": EDITED})


@pytest.fixture
def api(github, repo):
    headers = bearer(mint(github).json()["token"])
    with httpx.Client(base_url=repo.api_url, headers=headers, trust_env=False, verify=NO_ROOTS) as client:
        yield client


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def mint(github, key=None, claims=None, **body):
    now = int(time.time())
    claims = {"iss": str(github.app_id), "iat": now - 60, "exp": now + 540} | (claims or {})
    headers = bearer(jwt.encode(claims, key or github.private_key, "RS256"))
    url = f"{github.api_url}/app/installations/{github.installation_id}/access_tokens"
    return httpx.post(url, headers=headers, json=body, trust_env=False, verify=NO_ROOTS)


def review(api, *comments, **fields):
    comments = [{"path": "plan.md", "body": "Look.", **comment} for comment in comments]
    return api.post("pulls/1/reviews", json={"event": "COMMENT", "body": "Hi", "comments": comments, **fields})


def suggest(text, **anchor):
    return {"body": f"<!-- marker -->\nTry:\n\n````suggestion\n{text}````", **anchor}


def test_the_app_jwt_is_verified(github):
    now = int(time.time())
    assert mint(github).json()["permissions"] == github.permissions
    assert mint(github, key=rsa.generate_private_key(65537, 2048)).status_code == 401
    for claims in ({"iss": "1"}, {"iat": now + 30}, {"exp": now - 1}, {"exp": now + 700}):
        assert mint(github, claims=claims).status_code == 401


def test_tokens_are_narrowed_and_expire(github, api):
    other = github.create_repo("acme/other")
    narrow = bearer(mint(github, repository_ids=[other.id]).json()["token"])
    assert api.get(other.api_url, headers=narrow).status_code == 200
    assert api.get("contents/plan.md", headers=narrow).status_code == 404
    assert mint(github, repository_ids=[1]).status_code == 422
    assert mint(github, permissions={"contents": "write"}).status_code == 422
    assert api.get(f"{github.api_url}/user").status_code == 403
    github.expire_tokens()
    assert api.get("contents/plan.md").status_code == 401


def test_permissions_are_enforced(github, repo, pull, api):
    repo.open_issue("A plan")
    github.permissions["pull_requests"] = "read"
    assert [api.post(f"issues/{n}/comments", json={"body": "Hi"}).status_code for n in (1, 2)] == [403, 201]
    run = {"name": "check", "head_sha": pull.head}
    assert api.post("check-runs", json=run, headers=bearer(github.user_token("maintainer"))).status_code == 403
    assert api.get("pulls/1", headers=bearer(github.user_token("stranger"))).status_code == 404
    repo.grant("triager", "triage")
    seen = [api.get(f"collaborators/{who}/permission").json() for who in ("maintainer", "triager", "stranger")]
    assert [access["permission"] for access in seen] == ["write", "read", "none"]


def test_lists_are_paged(pull, api):
    ids = [pull.comment(f"Comment {number}").id for number in range(130)]
    assert len(api.get("issues/1/comments").json()) == 30
    first = api.get("issues/1/comments?per_page=500")
    last = api.get(first.links["next"]["url"])
    assert [comment["id"] for comment in first.json() + last.json()] == ids
    assert "next" not in last.links


def test_sizes_are_limited(pull, api):
    assert [api.post("issues/1/comments", json={"body": "x" * n}).status_code for n in (65536, 65537)] == [
        201,
        422,
    ]
    run = {"name": "check", "head_sha": pull.head, "output": {"title": "Title", "summary": "é" * 32768}}
    assert api.post("check-runs", json=run).status_code == 422
    assert not pull.check_runs


def test_files_are_a_merge_base_diff(repo, api):
    start = repo.resolve("main")
    pull = repo.open_pull({"src/old.py": None, "src/new.py": "pass\n", "a.bin": b"\0", 'c# "é".md': "one\ntwo"})
    repo.commit({"elsewhere.md": "Not part of it.\n"})
    pull.push({"plan.md": EDITED}, force=True)
    pull.no_patch.add("plan.md")
    assert [(f["filename"], f["status"], f.get("patch")) for f in api.get("pulls/1/files").json()] == [
        ("a.bin", "added", None),
        ('c# "é".md', "added", "@@ -0,0 +1,2 @@\n+one\n+two\n\\ No newline at end of file"),
        ("plan.md", "modified", None),
        ("src/new.py", "renamed", None),
    ]
    assert api.get(f"compare/main...{pull.head}").json()["merge_base_commit"]["sha"] == start
    pull.merge()
    assert (repo.read("plan.md", "main"), api.get("pulls/1").json()["merged"]) == (EDITED.encode(), True)


def test_contents_blobs_and_trees(repo, api):
    sha = repo.commit({"big": b"x" * 2**21, "src/in": Symlink("../plan.md"), "out": Symlink("../secret")})
    assert base64.b64decode(api.get(f"contents/src/in?ref={sha}").json()["content"]) == PLAN.encode()
    assert api.get("contents/out").json()["type"] == "symlink"
    assert [item["name"] for item in api.get("contents/src").json()] == ["in", "old.py"]
    big = api.get("contents/big").json()
    raw = api.get(f"git/blobs/{big['sha']}", headers={"Accept": "application/vnd.github.raw+json"})
    assert (big["content"], big["size"]) == ("", len(raw.content))
    tree = api.get(f"git/trees/{sha}?recursive=1").json()
    assert "src/old.py" in [entry["path"] for entry in tree["tree"]]
    assert len(api.get(f"git/trees/{tree['sha']}").json()["tree"]) == 4


@pytest.mark.parametrize(
    "bad",
    [
        {"line": 9},
        {"start_line": 8, "line": 27},
        {"start_line": 1, "line": 3},
        {"start_line": 5, "line": 5},
        {"start_line": None, "line": 5},
        {"line": 1, "path": "src/old.py"},
        {"line": 5, "subject_type": "file"},
    ],
)
def test_one_bad_anchor_fails_the_whole_review(pull, api, bad):
    assert review(api, {"line": 5}, bad).status_code == 422
    assert not pull.reviews
    assert not pull.review_comments


def test_a_pending_review_blocks_the_next(pull, api):
    pending = api.post("pulls/1/reviews", json={"comments": [{"path": "plan.md", "line": 5, "body": "Hm."}]})
    assert (pending.json()["state"], api.get("pulls/1/comments").json()) == ("PENDING", [])
    assert review(api).status_code == 422
    assert api.delete(f"pulls/1/reviews/{pending.json()['id']}").status_code == 200
    assert api.delete(f"pulls/1/reviews/{review(api).json()['id']}").status_code == 422


def test_review_comments_follow_pushes_until_outdated(pull, api):
    reviewed = pull.head
    pull.push({"plan.md": "new\n" + EDITED.replace("thirty", "30")})
    review(api, {"start_line": 5, "line": 6}, {"line": 30}, commit_id=reviewed)
    seen = [(c["start_line"], c["line"], c["original_line"]) for c in api.get("pulls/1/comments").json()]
    assert seen == [(6, 7, 6), (None, None, 30)]
    top = pull.review_comments[0]
    reply = api.post(f"pulls/1/comments/{top.id}/replies", json={"body": "Done."}).json()
    assert reply["in_reply_to_id"] == top.id
    assert api.post(f"pulls/1/comments/{reply['id']}/replies", json={"body": "And?"}).status_code == 422
    assert [api.post(f"pulls/comments/{top.id}/reactions", json={"content": "eyes"}).status_code for _ in "12"] == [
        201,
        200,
    ]
    assert top.reactions == ["eyes"]


def test_suggestions_replace_their_whole_range_where_it_is_now(github, pull, api):
    review(api, suggest("```sh\nmake\n```\n", start_line=5, line=6), suggest("", line=30))
    pull.push({"plan.md": "new\n" + EDITED})
    github.take_deliveries()
    pull.commit_suggestion(*pull.review_comments)
    expected = EDITED.replace("five\nline 6\n", "```sh\nmake\n```\n").replace("thirty\n", "")
    assert pull.read("plan.md") == "new\n" + expected
    assert [delivery.action for delivery in github.take_deliveries()] == ["synchronize", "resolved", "resolved"]
    assert [comment.resolved_by for comment in pull.review_comments] == ["maintainer"] * 2


def test_suggestions_that_github_cannot_apply_are_refused(pull, api):
    hidden = {"line": 5, "body": "<!-- never closed\n```suggestion\nx\n```"}
    anchors = [{"start_line": 4, "line": 5}, {"start_line": 5, "line": 6}, {"line": 6}]
    review(api, hidden, *(suggest("x\n", **anchor) for anchor in anchors))
    hidden, over_a_deletion, wide, narrow = pull.review_comments
    for batch, reason in [
        ([hidden], "0 suggestion"),
        ([over_a_deletion], "deleted"),
        ([wide, narrow], "overlap"),
    ]:
        with pytest.raises(Refused, match=reason):
            pull.commit_suggestion(*batch)
    pull.commit_suggestion(narrow)
    with pytest.raises(Refused, match="Outdated"):
        pull.commit_suggestion(wide)


def test_check_runs_complete_and_can_be_run_again(github, repo, api):
    pull = repo.open_pull({"plan.md": EDITED}, author="stranger", fork=True)
    run = api.post("check-runs", json={"name": "check", "head_sha": pull.head, "status": "in_progress"}).json()
    assert api.patch(run["url"], json={"status": "completed"}).status_code == 422
    api.patch(run["url"], json={"conclusion": "neutral", "output": {"title": "Title", "summary": "Summary"}})
    [listed] = api.get(f"commits/{pull.head}/check-runs?check_name=check").json()["check_runs"]
    assert (listed["status"], listed["app"]["id"], pull.check_runs[0].title) == (
        "completed",
        github.app_id,
        "Title",
    )
    pull.rerun_check()
    rerun = github.outbox[-1]
    assert (rerun.action, rerun.payload["check_run"]["pull_requests"]) == ("rerequested", [])


def test_changes_come_back_as_signed_webhooks_in_order(github, repo, api):
    async def receive(request):
        digest = hmac.new(github.webhook_secret.encode(), await request.body(), "sha256").hexdigest()
        return Response(status_code=202 if request.headers["x-hub-signature-256"] == f"sha256={digest}" else 401)

    with loopback.serve(Starlette(routes=[Route("/hook", receive, methods=["POST"])])) as url:
        github.deliver_to(f"{url}/hook")
        repo.open_issue("A plan", labels=["plan"])
        github.events.remove("push")
        repo.commit({"unsubscribed.md": "No push event.\n"})
        api.post("issues/1/comments", json={"body": "Reviewed ✓"})
        github.redeliver(github.outbox[0])
        github.wait_for_deliveries()
    seen = [(delivery.action, status) for delivery, status in github.delivered]
    assert seen == [("opened", 202), ("labeled", 202), ("created", 202), ("opened", 202)]
    sender = github.outbox[2].payload["sender"]
    assert (sender["login"], sender["type"]) == (github.bot_login, "Bot")
    assert api.get("issues/1/events").json()[0]["actor"]["login"] == "maintainer"


def test_faults_callbacks_and_the_log(github, pull, api):
    github.fail("POST", "/comments$", skip=1)
    github.fail("POST", "/comments$", status=504, skip=1, after=True)
    assert [api.post("issues/1/comments", json={"body": n}).status_code for n in "abcd"] == [
        201,
        502,
        504,
        201,
    ]
    assert [comment.body for comment in pull.comments] == ["a", "c", "d"]
    github.on("GET", "/pulls/1$", pull.close)
    assert api.get("pulls/1").json()["state"] == "closed"
    assert api.get("tarball").status_code == 404
    assert github.unknown == [("GET", "/repos/acme/shop/tarball")]
    assert (len(github.requests.reads), len(github.requests.writes)) == (2, 4)


def test_git_fetches_one_commit_with_a_token(github, repo, tmp_path):
    pull = repo.open_pull({f"docs/{n}.md": f"Page {n}\n" for n in range(60)}, fork=True)
    wanted, token = pull.head, mint(github).json()["token"]
    pull.push({"plan.md": EDITED}, force=True)

    def git(*arguments, token=token):
        header = "Authorization: Basic " + base64.b64encode(f"x-access-token:{token}".encode()).decode()
        command = ["git", "-C", tmp_path, "-c", f"http.extraHeader={header}", *arguments]
        environment = ENVIRONMENT | {"GIT_TERMINAL_PROMPT": "0"}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    git("init", "--bare")
    git("remote", "add", "origin", f"{repo.url}.git")
    fetch = ("fetch", "--depth=1", "--filter=blob:none", "origin", wanted)
    assert git(*fetch, token="wrong").returncode
    github.git_down = True
    assert git(*fetch).returncode
    github.git_down = False
    assert git(*fetch).returncode == 0
    assert git("rev-list", wanted).stdout.split() == [wanted]
    # Asking for this many blobs at once makes git compress its request.
    assert "Page 59" in git("diff", f"{wanted}:src", f"{wanted}:docs").stdout
    assert any(request.headers.get("content-encoding") == "gzip" for request in github.git_requests)
    assert github.git_requests[-1].headers["git-protocol"] == "version=2"
    assert "403" in git("push", "origin", f"{wanted}:refs/heads/new").stderr


async def test_githubkit_reaches_the_fake_in_process(tmp_path):
    github = FakeGitHub(tmp_path)
    issue = github.create_repo("acme/shop").open_issue("A plan")
    auth = AppInstallationAuthStrategy(github.app_id, github.private_key, github.installation_id)
    with github.mock():
        async with GitHub(auth, cache_strategy=MemCacheStrategy(), http_cache=False, trust_env=False) as client:
            reply = await client.arequest("POST", "/repos/acme/shop/issues/1/comments", json={"body": "Hi"})
    assert reply.json()["html_url"].startswith("https://github.com/acme/shop/issues/1#")
    assert reply.json()["performed_via_github_app"]["id"] == github.app_id
    assert [comment.author for comment in issue.comments] == [github.bot_login]


def test_graphql_checks_its_address_and_the_document(github, pull, api):
    def ask(fields, first=1, url=f"{github.server_url}/api/graphql"):
        threads = f"reviewThreads(first: {first}) {{ nodes {{ {fields} }} }}"
        query = f'{{ repository(owner: "acme", name: "shop") {{ pullRequest(number: 1) {{ {threads} }} }} }}'
        return api.post(url, json={"query": query})

    assert "errors" not in ask("id").json()
    assert ask("id", url=f"{github.api_url}/graphql").status_code == 404
    for refused in (ask("nonsense"), ask("resolvedBy"), ask("comments { nodes { fullDatabaseId } }"), ask("id", 101)):
        assert (refused.status_code, list(refused.json())) == (200, ["errors"])


def test_threads_are_resolved_by_those_who_may(github, pull, api):
    review(api, {"line": 5})
    [top] = pull.review_comments
    reply = pull.reply(top, "Done.")
    with pytest.raises(Refused):
        pull.resolve(top, by="stranger")
    pull.resolve(reply)
    assert top.resolved
    pull.unresolve(top)
    assert not reply.resolved
    seen = [(d.event.removeprefix("pull_request_review_"), d.action) for d in github.outbox[1:] if "review_" in d.event]
    assert seen == [("comment", "created")] * 2 + [("thread", "resolved"), ("thread", "unresolved")]


def test_sub_issues_and_dependencies(github, repo, api):
    github.events |= {"sub_issues", "issue_dependencies"}
    epic, near, far = repo.open_issue("Epic"), repo.open_issue("Near"), github.create_repo("acme/api").open_issue("Far")
    github.take_deliveries()
    epic.add_sub_issue(near)
    epic.add_sub_issue(far)
    near.block_on(far)
    assert [(d.action, d.payload["repository"]["name"]) for d in github.outbox[2:]] == [
        ("sub_issue_added", "shop"),
        ("parent_issue_added", "api"),
        ("blocked_by_added", "shop"),
        ("blocking_added", "api"),
    ]
    for parent, child in ((near, epic), (near, far), (epic, github.create_repo("other/x").open_issue("X"))):
        with pytest.raises(Refused):
            parent.add_sub_issue(child)
    assert api.get("issues/2/parent").json()["url"] == api.get("issues/2").json()["parent_issue_url"]
    assert api.get("issues/1/parent").status_code == 404
    second = api.get(api.get("issues/1/sub_issues?per_page=1").links["next"]["url"]).json()
    assert second == api.get("issues/2/dependencies/blocked_by").json()
    assert second[0]["repository_url"] == far.repo.api_url
    narrow = bearer(mint(github, repository_ids=[repo.id]).json()["token"])
    assert [item["body"] for item in api.get("issues/1/sub_issues", headers=narrow).json()] == ["Near"]
    github.has_sub_issues = False
    assert {api.get(f"issues/2/{end}").status_code for end in ("parent", "sub_issues", "dependencies/blocked_by")} == {
        404
    }
    assert "parent_issue_url" not in api.get("issues/2").json()


def test_issues_are_listed_by_state_and_labels(github, repo, api):
    def listed(query):
        return [(item["number"], item["state_reason"]) for item in api.get(f"issues?{query}").json()]

    issue = repo.open_issue("One", labels=["plan", "big"])
    repo.open_issue("Two", labels=["plan"])
    issue.close(reason="not_planned")
    assert github.outbox[-1].payload["issue"]["closed_at"]
    assert listed("labels=plan") == [(2, None)]
    assert listed("state=all&labels=plan,big") == listed("state=closed") == [(1, "not_planned")]
    issue.reopen()
    assert listed("") == [(2, None), (1, "reopened")]
