"""Proxies and private CAs, for GitHub, git and the model."""

import json
import subprocess
import sys
from urllib.parse import urlsplit

import httpx
import pytest

from planharden.git.cache import Cache
from planharden.network import mend_environment
from planharden.ports.repository import Origin, RepositoryError
from tests.fakes.gateway import behind_tls, socks_proxy
from tests.harness.app import check
from tests.harness.plans import PATH, PLAN
from tests.harness.server import Server, app_environment, eventually, finished
from tests.isolation import child_environment

NO_PROXIES = dict.fromkeys(("http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"), "")


@pytest.fixture
def run(github, model, script, repo, tmp_path):
    """As a process, since certificates are loaded once."""
    repo.open_pull({PATH: PLAN})

    def run(*arguments, **variables):
        environment = app_environment(github, model, tmp_path, GITHUB_TOKEN=github.user_token("maintainer"))
        command = [sys.executable, "-m", "planharden", *(arguments or ("review", "acme/shop#1", "--format", "json"))]
        return subprocess.run(command, env=environment | variables, cwd=tmp_path, capture_output=True, text=True)

    return run


def assert_whole(result, github):
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["reports"][0]["verdict"] == "ready"
    assert 200 in [request.status for request in github.git_requests]


def test_the_server_reviews_with_an_ipv6_range_in_no_proxy(github, model, script, repo, tmp_path):
    with Server(github, model, tmp_path, no_proxy="127.0.0.1,fd00::/8") as server:
        github.deliver_to(server.webhook)
        pull = repo.open_pull({PATH: PLAN})
        eventually(lambda: finished(pull))
    assert check(pull).conclusion == "success"


def test_the_command_line_goes_by_the_ranges_in_no_proxy(run, github):
    assert_whole(run(no_proxy="127.0.0.0/8, fd00::/8,[::1],a:b"), github)


def test_a_range_stands_for_the_hosts_in_it():
    environment = {"NO_PROXY": ".acme.test,fd00::/8,10.0.0.0/8,::1/128"}
    mend_environment(environment, ["https://[fd00::5]/api", "http://10.1.2.3:8080", "https://[2001:db8::1]"])
    assert environment == {"NO_PROXY": ".acme.test,fd00::5,10.0.0.0/8,10.1.2.3,::1"}


def test_everything_goes_through_a_socks_proxy(run, github, model):
    with socks_proxy() as (address, asked):
        assert_whole(run(**NO_PROXIES, all_proxy=address), github)
    assert set(asked) == {urlsplit(github.api_url).port, urlsplit(model.url).port}


def test_a_proxy_that_would_never_be_used_stops_nothing(cli):
    cli.commit({PATH: PLAN})
    cli.set(**{name: value for name, value in child_environment(cli.home).items() if name.endswith("_proxy")})
    cli.set(all_proxy="socks://127.0.0.1:1/")
    assert cli("review", PATH, "--format", "json").report["verdict"] == "ready"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ALL_PROXY", "socks4://me:hunter2@127.0.0.1:1"),
        ("https_proxy", "127.0.0.1:port"),
        ("SSL_CERT_FILE", "gone.pem"),
    ],
)
def test_a_variable_that_cannot_work_is_named_by_whatever_needs_the_network(cli, github, name, value):
    cli.commit({PATH: PLAN})
    cli.sign_in(github)
    cli.set(**{name: value})
    for arguments in (("review", PATH), ("review", "acme/shop#1", "--checks-only"), ("doctor",)):
        said = cli(*arguments).refusal
        assert f"{name} must" in said and "hunter2" not in said
    assert cli("review", PATH, "--checks-only").status == 0


def test_the_server_does_not_start_with_a_proxy_that_cannot_work(run):
    result = run("serve", "--port", "0", https_proxy="ftp://127.0.0.1:1")
    assert (result.returncode, result.stderr.count("\n"), "https_proxy must" in result.stderr) == (2, 1, True)


def test_a_proxy_that_does_not_answer_is_named(run):
    result = run(no_proxy="", NO_PROXY="")
    assert (result.returncode, result.stderr.count("\n"), "check https_proxy" in result.stderr) == (2, 1, True)


def test_a_private_ca_is_named_as_the_cause_and_works_once_it_is_set(run, github, tmp_path):
    with behind_tls(github.server_url, tmp_path / "ca.pem") as address:
        github.api_url, github.server_url = f"{address}/api/v3", address
        refused = run()
        assert (refused.returncode, refused.stderr.count("\n"), "set SSL_CERT_FILE" in refused.stderr) == (2, 1, True)
        assert_whole(run(SSL_CERT_FILE="ca.pem"), github)


@pytest.mark.parametrize("remedy", ["SSL_CERT_FILE", "HTTPS_PROXY"])
async def test_a_fetch_names_the_certificate_or_the_proxy(github, repo, tmp_path, remedy):
    with behind_tls(github.server_url, tmp_path / "ca.pem") as address:
        # It answers a proxy's request with 404.
        proxy = {"https_proxy": github.server_url, "no_proxy": "", "NO_PROXY": ""} if remedy == "HTTPS_PROXY" else {}
        cache = Cache(tmp_path / "git", 2**30, child_environment(tmp_path, **proxy))
        with pytest.raises(RepositoryError, match=remedy):
            async with cache.open(Origin(repo.id, f"{address}/acme/shop.git", "", "main")):
                pass
    github.unknown.clear()


def test_a_model_client_that_cannot_be_built_makes_the_server_unready(github, model, repo, tmp_path):
    (tmp_path / "anthropic.py").write_text("raise ImportError('a broken installation')\n")
    with Server(github, model, tmp_path) as server:
        eventually(lambda: server.logged("not ready"))
        answer = httpx.get(f"{server.url}/readyz")
        assert (answer.status_code, "model's client" in answer.text) == (503, True)
        github.deliver_to(server.webhook)
        pull = repo.open_pull({PATH: PLAN})
        eventually(lambda: finished(pull))
    assert check(pull).title.startswith("Incomplete")
