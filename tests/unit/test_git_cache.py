import asyncio
import base64
import random
import shutil
from dataclasses import replace

import pytest

from planharden.git import fetch
from planharden.git.cache import Cache
from planharden.git.environment import for_cache, for_checkout, for_fetch
from planharden.limits import KIB, MIB
from planharden.ports.repository import Origin, RepositoryError
from tests.fakes import loopback
from tests.isolation import child_environment

UNKNOWN = "1" * 40


def origin(repo, pull=None, **changes):
    token = repo.github.credentials.for_installation(repo.installation, {"contents": "read"}, None)
    commits = (pull.head, pull.base) if pull else ()
    return replace(Origin(repo.id, f"{repo.url}.git", token, repo.default_branch, *commits), **changes)


def noise(count, seed=0):
    return random.Random(seed).randbytes(count)


async def readme(cache, source):
    async with cache.open(source) as revisions:
        return (await revisions.head.read(["README.md"], 99))["README.md"]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def make(folder, tmp_path):
    return lambda max_bytes=100 * MIB, **extra: Cache(folder, max_bytes, child_environment(tmp_path, **extra))


async def test_one_fetch_brings_head_base_and_the_default_branch(github, repo, make, folder):
    pull = repo.open_pull({"README.md": "head"}, fork=True)
    repo.commit({"README.md": "later"})
    source = origin(repo, pull)
    async with make().open(source) as revisions:
        three = (revisions.head, revisions.base, revisions.trusted)
        assert [(await at.read(["README.md"], 99))["README.md"] for at in three] == [b"head", b"# Shop\n", b"later"]
        assert await revisions.head.search("orders", "app", 9) == ["app/orders.py"]
    assert [request.method for request in github.git_requests].count("GET") == 1
    stored = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert source.token.encode() not in stored
    assert base64.b64encode(f"x-access-token:{source.token}".encode()) not in stored


async def test_an_issue_and_a_lost_base_get_the_default_branch(repo, make):
    pull = repo.open_pull({"plan.md": "plan"})
    async with make().open(origin(repo)) as revisions:
        assert revisions.head is revisions.base is revisions.trusted
    async with make().open(origin(repo, pull, base=UNKNOWN)) as revisions:
        assert revisions.base is revisions.trusted
        assert "plan.md" in (await revisions.head.tree()).paths


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"head": UNKNOWN, "base": UNKNOWN}, "no longer in"),
        ({"head": "--all"}, "not a commit id"),
        ({"token": "wrong"}, "refused"),
        ({"default_branch": "gone"}, "default branch"),
        ({"default_branch": "*"}, "default branch"),
        ({"url": "file:///nowhere"}, "HTTP"),
    ],
)
async def test_a_failure_has_a_reason_even_when_the_commits_are_cached(repo, make, changes, reason):
    await readme(make(), origin(repo))
    with pytest.raises(RepositoryError, match=reason):
        await readme(make(), origin(repo, **changes))


async def test_an_outage_or_a_missing_git_keeps_the_cache(github, repo, make, folder):
    await readme(make(), origin(repo))
    github.git_down = True
    with pytest.raises(RepositoryError, match="unavailable"):
        await readme(make(), origin(repo))
    with pytest.raises(RepositoryError, match="not installed"):
        await readme(make(PATH=folder), origin(repo))
    assert list(folder.rglob("*.pack"))


async def test_a_redirect_is_not_followed(github, repo, make):
    async def redirect(scope, receive, send):
        if scope["type"] == "http":
            target = f"{repo.url}.git/info/refs?service=git-upload-pack".encode()
            await send({"type": "http.response.start", "status": 301, "headers": [(b"location", target)]})
            await send({"type": "http.response.body"})

    with loopback.serve(redirect) as url, pytest.raises(RepositoryError, match="moved"):
        await readme(make(), origin(repo, url=f"{url}/acme/shop.git"))
    assert github.git_requests == []


@pytest.mark.parametrize("cancel", [False, True])
async def test_a_stalled_fetch_dies(repo, make, monkeypatch, cancel):
    connections = asyncio.Queue()
    async with await asyncio.start_server(lambda *ends: connections.put_nowait(ends), "127.0.0.1") as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/acme/shop.git"
        with monkeypatch.context() as patch:
            patch.setattr(fetch, "FETCH_SECONDS", 60 if cancel else 2)
            opening = asyncio.create_task(readme(make(), origin(repo, url=url)))
            reader, writer = await asyncio.wait_for(connections.get(), 10)
        if cancel:
            opening.cancel()
        with pytest.raises(asyncio.CancelledError if cancel else RepositoryError):
            await opening
        await asyncio.wait_for(reader.read(), 10)
        writer.close()
    assert await readme(make(), origin(repo)) == b"# Shop\n"


async def test_concurrent_opens_each_keep_their_own_commits(repo, make):
    pulls = [repo.open_pull({"README.md": str(number)}) for number in range(4)]
    async with make().open(origin(repo)) as first:
        repo.commit({"README.md": "later"})
        assert await asyncio.gather(*(readme(make(), origin(repo, pull)) for pull in pulls)) == [b"0", b"1", b"2", b"3"]
        assert await first.trusted.read(["README.md"], 99) == {"README.md": b"# Shop\n"}


@pytest.mark.parametrize(
    "damaged", ["shallow.lock", "refs/fetched/trusted.lock", "HEAD", "config", "shallow", "refs/fetched/trusted", "*"]
)
async def test_stale_locks_and_damage_heal(repo, make, folder, damaged):
    await readme(make(), origin(repo))
    bare = folder / f"{repo.id}.git"
    shutil.rmtree(bare / "objects") if damaged == "*" else (bare / damaged).write_text("[junk")
    repo.commit({"README.md": "later"})
    assert await readme(make(), origin(repo)) == b"later"


async def test_damage_that_only_a_read_finds_heals_at_the_next_open(repo, make, folder):
    repo.commit({"data": noise(100 * KIB)})
    async with make().open(origin(repo)) as revisions:
        (pack,) = folder.rglob("*.pack")
        pack.chmod(0o600)
        with pack.open("r+b") as file:
            file.seek(50 * KIB)
            file.write(b"junk")
        with pytest.raises(RepositoryError):
            await revisions.head.read(["data"], MIB)
    async with make().open(origin(repo)) as revisions:
        assert await revisions.head.read(["data"], MIB) == {"data": noise(100 * KIB)}


async def test_the_least_recently_used_idle_repository_is_evicted(github, make, folder):
    busy, used, idle = (github.create_repo(f"acme/{name}", {"README.md": noise(40 * KIB)}) for name in "abc")
    async with make().open(origin(busy)):
        for repo in (used, idle, used):
            await readme(make(), origin(repo))
        make(100 * KIB).evict()
        assert {path.stem for path in folder.glob("*.git")} == {str(busy.id), str(used.id)}


async def test_old_commits_make_room_but_a_repository_over_the_cap_is_refused(repo, make, folder):
    for seed in range(2):
        repo.commit({"data": noise(60 * KIB, seed)})
        assert await readme(make(100 * KIB), origin(repo))
    with pytest.raises(RepositoryError, match="limit of 50 KiB"):
        await readme(make(50 * KIB), origin(repo))
    assert list(folder.glob("*.git")) == []


def test_git_is_given_only_what_it_needs():
    given = dict.fromkeys(("ANTHROPIC_API_KEY", "GIT_DIR", "GIT_TRACE", "GIT_ASKPASS"), "private")
    given["https_proxy"] = "proxy"
    fetching = for_fetch(given, "http://127.0.0.1/a.git", "token")
    assert fetching["https_proxy"] == "proxy"
    for variables in (for_checkout(given), for_cache(given), fetching):
        assert "private" not in variables.values()
