"""Set-up in a browser, off the straight path: mistakes, Back, reload and a second tab."""

import json

import pytest

from tests.harness.app import shown
from tests.harness.browser import check_looks
from tests.harness.plans import PATH, PLAN, usual_findings
from tests.harness.server import Server, eventually, finished
from tests.harness.setup import NOTHING

CREATE = "Create the App on GitHub"


@pytest.fixture
def server(github, model, script, tmp_path):
    with Server(github, model, tmp_path, **NOTHING) as running:
        yield running


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).click()


def answer(page, **fields):
    for name, value in fields.items():
        page.locator(f"#{name}").fill(value)
    press(page, "Continue")


def begin(page, server, github, **fields):
    page.goto(server.link)
    answer(page, **{"public_url": server.url, "server_url": github.server_url} | fields)


def heading(page):
    return page.get_by_role("heading", level=1).inner_text()


def stored(server):
    return json.loads((server.folder / "data/credentials.json").read_text())


def test_a_mistake_back_and_reload_lose_no_answer_and_no_key(server, github, model, open_page):
    with open_page() as page:
        begin(page, server, github, public_url="https:/plans.example", owner="acme", key=model.api_key)
        for move in (page.reload, page.go_back, page.go_forward, page.reload):
            move()
            assert page.locator("#owner").input_value() == "acme"
            assert "Give an address such as" in page.get_by_role("alert").inner_text()
            assert model.api_key not in page.content()
        check_looks(page, "setup-key-kept")
        answer(page, public_url=server.url)
        page.reload()
        assert "A key is stored, and Anthropic accepts it." in page.inner_text("main")
        assert model.api_key not in page.content()

        press(page, CREATE)
        page.go_back()
        press(page, "Change an answer")
        assert page.locator("#public_url").input_value() == server.url
        page.get_by_label("Let the App commit").check()
        answer(page, owner="other", key="a-wrong-key")
        assert "did not accept this key" in page.get_by_role("alert").inner_text()
        answer(page)
        press(page, CREATE)
        press(page, "Create GitHub App")
        assert heading(page) == "planharden-other is running"
    assert (github.permissions["contents"], stored(server)["anthropic_api_key"]) == ("write", model.api_key)
    assert model.api_key not in server.log_path.read_text()


def test_the_last_page_outlasts_reload_back_and_the_restart_that_it_asks_for(server, github, open_page):
    with open_page() as page:
        begin(page, server, github, owner="acme")
        assert "There is no model key" in page.inner_text("main")
        check_looks(page, "setup-confirm-no-key")
        press(page, CREATE)
        press(page, "Create GitHub App")
        press(page, "Install on a repository")
        for move in (page.go_back, page.reload, lambda: page.goto(server.link)):
            move()
            assert page.get_by_role("link", name="Install on a repository").is_visible()
        for words in ("Get a first review", "There is no model key", "PLANHARDEN_DASHBOARD_PASSWORD="):
            assert words in page.inner_text("main")
        assert "does not get" not in page.inner_text("main")

        server.kill()
        server.environment["PLANHARDEN_DASHBOARD_PASSWORD"] = "a-dummy-password"
        server.start()
        page.reload()
        assert page.get_by_role("heading", name="The dashboard is on").is_visible()
        press(page, "Install on a repository")
        assert page.url.endswith("/apps/planharden-acme/installations/new")


def test_other_tabs_make_no_second_app_and_none_from_old_answers(server, github, open_page):
    with open_page() as page:
        stale, at_confirm, at_github = (page.context.browser.new_page() for _ in range(3))
        begin(stale, server, github, owner="acme")
        begin(page, server, github, owner="")
        press(stale, CREATE)
        assert "The answers had changed" in stale.get_by_role("alert").inner_text()
        assert github.registration.manifest is None
        for tab in (at_confirm, at_github):
            tab.goto(page.url)
        press(at_github, CREATE)
        press(page, CREATE)
        press(page, "Create GitHub App")

        press(at_confirm, CREATE)
        press(at_github, "Create GitHub App")
        assert (heading(at_confirm), heading(at_github)) == (heading(page), "Name is already taken")
    assert len(github.registration.created) == 1


def test_there_is_a_way_on_when_github_refuses_an_event(server, github, open_page):
    github.registration.unknown_events = {"sub_issues", "issue_dependencies"}
    with open_page() as page:
        begin(page, server, github)
        press(page, CREATE)
        assert heading(page) == "Invalid GitHub App configuration"
        page.go_back()
        press(page, "Create it without these events")
        press(page, "Create GitHub App")
        assert "does not get sub_issues or issue_dependencies events" in page.inner_text("main")
        check_looks(page, "setup-done-lacking")
    assert {"pull_request", "merge_group"} <= github.events


def test_a_key_that_needs_a_workspace_is_typed_once_and_then_reviews(server, github, model, script, repo, open_page):
    model.workspace_id = "wrkspc_1"
    usual_findings(script)
    with open_page() as page:
        begin(page, server, github, key=model.api_key)
        assert page.get_by_role("alert").inner_text() == "This key needs the id of a workspace."
        check_looks(page, "setup-workspace")
        answer(page, workspace="wrkspc_2")
        assert page.get_by_role("alert").inner_text() == "The key does not work with this id."
        answer(page, workspace="wrkspc_1")
        server.kill()
        server.start()
        begin(page, server, github)
        for name in (CREATE, "Create GitHub App", "Install on a repository", "Install"):
            press(page, name)
    pull = repo.open_pull({PATH: PLAN})
    eventually(lambda: finished(pull))
    assert shown(pull) == (1, 1, 3, "Needs work: 2 blocking, 1 to consider")
