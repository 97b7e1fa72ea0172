"""From a server with no credentials to a first review."""

import html
import json
import re
import stat

import httpx
import pytest

from planharden.github.registration import api_url_of
from planharden.server.setup.form import is_private_to
from tests.harness.app import check, shown
from tests.harness.browser import check_looks
from tests.harness.plans import PATH, PLAN, usual_findings
from tests.harness.server import Server, eventually, finished

NOTHING = dict.fromkeys(
    ("GITHUB_APP_ID", "GITHUB_PRIVATE_KEY", "GITHUB_WEBHOOK_SECRET", "GITHUB_API_URL", "GITHUB_SERVER_URL"), ""
) | {"ANTHROPIC_API_KEY": ""}


@pytest.fixture
def server(github, model, script, tmp_path):
    with Server(github, model, tmp_path, **NOTHING) as running:
        yield running


def submit(server, github, **changes):
    answers = {"token": server.link.partition("=")[2], "public_url": server.url, "server_url": github.server_url}
    return httpx.post(f"{server.url}/setup", data=answers | changes)


def create_on_github(github, confirmation):
    """Gives the address to which GitHub sends the browser back."""
    action, manifest = (html.unescape(each) for each in re.findall(r'(?:action|value)="([^"]*)"', confirmation.text))
    assert httpx.post(action, data={"manifest": manifest}).status_code == 200
    return httpx.post(f"{github.server_url}/settings/apps", data={"state": action.partition("=")[2]}).headers[
        "location"
    ]


def test_a_person_sets_it_up_in_a_browser_and_gets_a_review(server, github, model, script, repo, open_page):
    usual_findings(script)
    assert server.log_path.read_text().count("http://") == 1
    with open_page() as page:
        page.goto(server.link)
        assert not page.get_by_label("Let the App commit").is_checked()
        check_looks(page, "setup")
        page.get_by_label("Public address").fill("localhost:8000")
        page.get_by_label("Organisation").fill("acme")
        page.get_by_label("Anthropic API key").fill("a-wrong-key")
        page.get_by_role("button", name="Continue").click()
        assert [
            "cannot reach" in each or "not accept" in each for each in page.get_by_role("alert").all_inner_texts()
        ] == [True] * 2
        check_looks(page, "setup-mistakes")
        page.get_by_label("Public address").fill(server.url)
        page.get_by_label("Anthropic API key").fill(model.api_key)
        page.get_by_label("GitHub's address").fill(github.server_url)
        page.get_by_role("button", name="Continue").click()
        check_looks(page, "setup-confirm")
        page.get_by_role("button", name="Create the App on GitHub").click()
        page.get_by_role("button", name="Create GitHub App").click()
        assert page.get_by_role("heading", level=1).inner_text() == "planharden-acme is running"
        check_looks(page, "setup-done")
        page.get_by_role("link", name="Install on a repository").click()
        page.get_by_role("button", name="Install").click()
        assert page.goto(server.link).status == 404

    pull = repo.open_pull({PATH: PLAN})
    eventually(lambda: finished(pull))
    assert shown(pull) == (1, 1, 3, "Needs work: 2 blocking, 1 to consider")
    assert (github.registration.owner, github.permissions["contents"]) == ("acme", "read")
    assert stat.S_IMODE((server.folder / "data/credentials.json").stat().st_mode) == 0o600
    assert not any(
        secret in server.log_path.read_text() for secret in (model.api_key, github.webhook_secret, "PRIVATE")
    )


def test_it_lasts_through_a_restart_even_if_github_chose_no_secret(server, github, repo):
    github.registration.gives_secret = False
    assert [httpx.get(f"{server.url}/{route}").status_code for route in ("healthz", "readyz")] == [200, 503]
    assert httpx.post(server.webhook).status_code == 503
    back = create_on_github(github, submit(server, github, may_commit="on"))
    assert [httpx.get(back).status_code for _ in range(2)] == [200, 404]
    assert (github.registration.owner, github.permissions["contents"], len(github.webhook_secret)) == (
        None,
        "write",
        64,
    )
    github.installations.add(github.installation_id)
    server.kill()
    server.start()
    assert [httpx.get(f"{server.url}/{route}").status_code for route in ("setup", "readyz")] == [404, 200]
    pull = repo.open_pull({PATH: PLAN})
    eventually(lambda: finished(pull))
    assert check(pull).conclusion == "neutral"


def test_it_needs_the_token_and_its_own_state_and_outlasts_an_error(server, github, model):
    assert [httpx.get(f"{server.url}/setup{query}").status_code for query in ("", "?token=", "?token=é")] == [403] * 3
    assert submit(server, github, token="guess", key=model.api_key).status_code == 403
    back = create_on_github(github, submit(server, github))
    assert httpx.get(re.sub("state=.*", "state=guess", back)).status_code == 403
    assert json.loads((server.folder / "data/credentials.json").read_text()) == {}
    github.fail("POST", "/conversions")
    assert [httpx.get(back).status_code for _ in range(2)] == [502, 200]


def test_each_wrong_answer_is_named_and_shown_as_text(server, github):
    for wrong in (
        {"public_url": '"><script>'},
        {"public_url": "http://a:port"},
        {"public_url": "https://:80"},
        {"public_url": "http://192.168.1.5:8000", "server_url": "https://github.com"},
        {"owner": "a/b"},
        {"key": "two words"},
        {"server_url": "https://github.com/acme"},
    ):
        answer = submit(server, github, **wrong)
        assert (answer.status_code, answer.text.count('role="alert"'), "<script>" in answer.text) == (400, 1, False)


@pytest.mark.parametrize(
    ("site", "api"),
    [
        ("https://github.com", "https://api.github.com"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com"),
        ("https://git.acme.example", "https://git.acme.example/api/v3"),
    ],
)
def test_the_api_is_found_from_the_sites_address(site, api):
    assert api_url_of(site) == api


@pytest.mark.parametrize("blocked", ["credentials.new", "planharden.sqlite"])
def test_an_app_that_could_not_be_stored_or_started_is_not_lost(server, github, blocked):
    back = create_on_github(github, submit(server, github))
    obstacle = server.folder / "data" / blocked
    obstacle.unlink(missing_ok=True)
    obstacle.mkdir()
    assert [httpx.get(back, timeout=60).status_code for _ in range(2)] == [500, 500]
    obstacle.rmdir()
    assert "Install on a repository" in httpx.get(back, timeout=60).text
    assert httpx.get(f"{server.url}/readyz").status_code == 200


def test_an_app_that_another_server_has_stored_is_not_overwritten(server, github):
    back = create_on_github(github, submit(server, github))
    path, first = server.folder / "data/credentials.json", '{"github_app_id": "1", "github_private_key": "first"}'
    path.write_text(first)
    assert (httpx.get(back).status_code, path.read_text()) == (409, first)


@pytest.mark.parametrize(
    ("url", "site", "private"),
    [
        ("http://10.0.0.5:8000", "https://github.com", True),
        ("http://laptop.local", "https://acme.ghe.com", True),
        ("http://laptop:8000", "https://github.com", True),
        ("https://plans.acme.example", "https://github.com", False),
        ("http://10.0.0.5:8000", "https://git.acme.example", False),
    ],
)
def test_a_private_address_will_do_only_for_enterprise_server(url, site, private):
    assert is_private_to(url, site) == private
