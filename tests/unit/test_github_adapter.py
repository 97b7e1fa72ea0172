"""The adapter's threads, replies and commits, at both github.com's addresses and an Enterprise Server's."""

import pytest

from planharden.github.access import App, thread_by_token
from planharden.ports.github import GitHubError
from tests.fakes.github import FakeGitHub
from tests.fakes.github.records import Anchor


@pytest.fixture(params=["serve", "mock"])
def github(request, tmp_path):
    with getattr(FakeGitHub(tmp_path), request.param)() as github:
        github.permissions["contents"] = "write"
        yield github
        assert github.unknown == []


@pytest.fixture
def pull(github):
    return github.create_repo("acme/shop").open_pull({"plan.md": "one\n"})


def as_app(pull):
    github = pull.github
    app = App(github.api_url, str(github.app_id), github.private_key)
    return app.thread(github.installation_id, pull.repo.id, pull.repo.full_name, pull.number, True)


def remarks(pull, count):
    fields = {"body": "Look.", "original": Anchor("plan.md", 1), "original_commit_id": pull.head}
    return pull.add_review("maintainer", "Hi", "COMMENTED", pull.head, [fields] * count).comments


async def test_threads_are_paged_and_name_who_resolved_them(github, pull):
    comments = remarks(pull, 101)
    pull.resolve(comments[0])
    pull.resolvers[comments[1].thread_id] = "ghost"
    async with as_app(pull) as thread:
        last = (await thread.review_threads())[-1]
        assert github.writes == []
        await thread.resolve(last)
        threads = await thread.review_threads()
    assert [found.comment for found in threads] == [comment.id for comment in comments]
    assert [threads[i].resolved_by for i in (0, 1, 2, 100)] == ["maintainer", "", None, github.bot_login]
    assert (github.outbox[-1].action, github.outbox[-1].payload["sender"]["type"]) == ("resolved", "Bot")


async def test_a_reply_goes_to_the_top_of_its_thread(pull):
    [top] = remarks(pull, 1)
    pull.reply(top, "Why?")
    async with as_app(pull) as thread:
        await thread.reply_in_thread((await thread.inline_comments())[1], "Because.")
        comments = await thread.inline_comments()
    assert [comment.reply_to for comment in comments] == [0, top.id, top.id]
    assert comments[0].created == top.created_at


async def test_a_commit_lands_only_on_the_expected_head(github, pull):
    async with as_app(pull) as thread:
        seen = (await thread.thread()).pull
        sha = await thread.commit(seen.branch, seen.head, "Apply\n\nTwo fixes.", {"plan.md": "é\r\n".encode()})
        assert await thread.commit(seen.branch, seen.head, "Again", {"plan.md": b"late\n"}) is None
        assert (thread.can_commit, pull.commits, pull.read("plan.md")) == (True, [seen.head, sha], "é\r\n")
        assert (github.outbox[-1].action, pull.repo.messages[sha]) == ("synchronize", "Apply\n\nTwo fixes.")
        pull.merge()
        assert (seen.merged, (await thread.thread()).pull.merged) == (False, True)
    assert (github.outbox[-1].action, github.outbox[-1].payload["pull_request"]["merged"]) == ("closed", True)


async def test_a_fork_takes_no_commit(pull):
    fork = pull.repo.open_pull({"plan.md": "one\n"}, author="stranger", fork=True)
    async with as_app(fork) as thread:
        with pytest.raises(GitHubError, match="NOT_FOUND"):
            await thread.commit(fork.branch, fork.head, "Apply", {"plan.md": b"two\n"})


async def test_committing_and_resolving_need_contents_write(github, pull):
    github.permissions["contents"] = "read"
    remarks(pull, 1)
    async with as_app(pull) as thread:
        assert not thread.can_commit
        [found] = await thread.review_threads()
        for attempt in (thread.resolve(found), thread.commit(pull.branch, pull.head, "Apply", {"a": b""})):
            with pytest.raises(GitHubError) as caught:
                await attempt
            assert (caught.value.status, caught.value.transient) == (403, False)
    async with thread_by_token(github.api_url, github.user_token("maintainer"), "acme/shop", 1) as thread:
        assert not thread.can_commit


@pytest.mark.parametrize(
    "fault",
    [
        {},
        {"kind": "RATE_LIMITED", "headers": {"retry-after": 0}},
        {"kind": "UNPROCESSABLE", "message": "was submitted too quickly", "headers": {"retry-after": 0}},
    ],
)
async def test_queries_are_repeated_and_mutations_are_not(github, pull, fault):
    [comment] = remarks(pull, 1)
    async with as_app(pull) as thread:
        github.fail("POST", "/graphql$", **fault)
        [found] = await thread.review_threads()
        github.fail("POST", "/graphql$", **fault)
        with pytest.raises(GitHubError) as caught:
            await thread.resolve(found)
    assert (caught.value.transient, len(github.writes), comment.resolved) == (True, 1, False)
