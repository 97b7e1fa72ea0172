"""From a server with no credentials to a first review."""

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
from tests.harness.setup import NOTHING, create_on_github, get, leave_for_github, submit


@pytest.fixture
def server(github, model, script, tmp_path):
    with Server(github, model, tmp_path, **NOTHING) as running:
        yield running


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
        assert page.goto(f"{server.url}/setup?token=guess").status == 404
        check_looks(page, "setup-closed")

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
    assert get(back).status_code == 200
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
    for path in ("setup", "setup/confirm", "setup/done"):
        assert [get(f"{server.url}/{path}{query}").status_code for query in ("", "?token=", "?token=é")] == [403] * 3
    assert httpx.post(f"{server.url}/setup/confirm").status_code == 403
    assert submit(server, github, token="guess", key=model.api_key).status_code == 403
    back = create_on_github(github, submit(server, github))
    assert httpx.get(re.sub("state=.*", "state=guess", back)).status_code == 403
    assert json.loads((server.folder / "data/credentials.json").read_text()) == {}
    github.fail("POST", "/conversions")
    assert [get(back).status_code for _ in range(2)] == [502, 200]
    stored = (server.folder / "data/credentials.json").read_text()
    for path in ("setup", "setup/confirm", "setup/done", "setup/created"):
        assert get(f"{server.url}/{path}?token=guess&state=guess&code=a").status_code == 404
    assert "is running" in submit(server, github, key=model.api_key).text
    assert (server.folder / "data/credentials.json").read_text() == stored


def test_each_wrong_answer_is_named_and_shown_as_text(server, github):
    for wrong in (
        {"public_url": '"><script>'},
        {"public_url": "http://a:port"},
        {"public_url": "https://:80"},
        {"public_url": "http://192.168.1.5:8000", "server_url": "https://github.com"},
        {"public_url": "https:/plans.example"},
        {"public_url": "https//plans.example"},
        {"public_url": "https://plans..example"},
        {"public_url": "https://github.com/acme"},
        {"public_url": f"{github.server_url}/acme"},
        {"public_url": "https://plans.example/setup"},
        {"public_url": "https://plans.example/tools/setup?token=a"},
        {"public_url": "sk-ant-dummy"},
        {"workspace": "sk-ant-dummy"},
        {"owner": "a/b"},
        {"key": "two words"},
        {"server_url": "https://github.com/acme"},
    ):
        answer = submit(server, github, **wrong)
        assert (answer.url.path, answer.text.count('role="alert"')) == ("/setup", 1), wrong
        assert not re.search("<script>|sk-ant-", answer.text)
    for right in ("plans.example", "https://setup.example/setups/", "http://[2001:db8::1]:8000/webhook"):
        assert submit(server, github, public_url=right).url.path == "/setup/confirm", right


def test_a_key_that_could_not_be_checked_is_stored_with_a_warning_and_can_be_removed(github, model, tmp_path):
    with Server(github, model, tmp_path, **NOTHING, PLANHARDEN_MODEL="none") as server:
        assert "The key is stored, but could not be checked" in submit(server, github, key=model.api_key).text
        assert "There is no model key" in submit(server, github, forget_key="on").text
        assert model.api_key not in (tmp_path / "data/credentials.json").read_text()
        back = create_on_github(github, submit(server, github, key=model.api_key))
        assert "could not be checked: the model service does not offer that model" in get(back).text


def test_a_key_from_the_settings_is_not_asked_for_but_is_checked(github, model, tmp_path):
    model.workspace_id = "wrkspc_1"
    with Server(github, model, tmp_path, **NOTHING | {"ANTHROPIC_API_KEY": model.api_key}) as server:
        assert 'name="key"' not in get(server.link).text
        assert "set ANTHROPIC_WORKSPACE_ID" in submit(server, github).text


def test_another_provider_is_named_and_given_no_typed_key(github, model, tmp_path):
    bedrock = {"PLANHARDEN_PROVIDER": "bedrock", "AWS_REGION": "eu-west-1", "ANTHROPIC_BEDROCK_BASE_URL": model.url}
    with Server(github, model, tmp_path, **NOTHING, **bedrock, AWS_BEARER_TOKEN_BEDROCK="dummy") as server:
        for page in (get(server.link), submit(server, github, key="typed")):
            assert ("<code>bedrock</code>" in page.text, "Anthropic" in page.text) == (True, False)
        assert json.loads((tmp_path / "data/credentials.json").read_text()) == {}


def test_a_provider_that_cannot_work_is_refused_before_an_app_is_made(github, model, tmp_path):
    with pytest.raises(AssertionError, match="needs a valid AWS_REGION"):
        Server(github, model, tmp_path, **NOTHING, PLANHARDEN_PROVIDER="bedrock").start()


def test_a_second_app_made_under_another_name_is_pointed_out(server, github):
    confirmation = submit(server, github)
    back = create_on_github(github, confirmation)
    assert get(back).status_code == 200
    state = httpx.URL(back).params["state"]
    second = httpx.post(f"{github.server_url}/settings/apps", data={"state": state, "name": "other"})
    assert "GitHub has created a second App" in get(second.headers["location"]).text


def test_a_folder_that_cannot_hold_secrets_stops_it_before_github(server, github):
    (server.folder / "data/credentials.new").mkdir()
    answer = submit(server, github, owner="acme-inc")
    assert (answer.url.path, "cannot be stored" in answer.text, "acme-inc" in answer.text) == ("/setup", True, True)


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
    confirmation = submit(server, github)
    back = create_on_github(github, confirmation)
    obstacle = server.folder / "data" / blocked
    obstacle.unlink(missing_ok=True)
    obstacle.mkdir()
    assert [get(back).status_code, leave_for_github(confirmation).status_code] == [500, 500]
    obstacle.rmdir()
    assert "Install on a repository" in get(back).text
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
