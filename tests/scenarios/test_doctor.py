import json
import time

import pytest
from starlette.applications import Starlette
from starlette.routing import Route

from planharden.cli.main import run
from planharden.server.setup.credentials import with_stored
from planharden.server.webhook import Webhook
from planharden.settings import Settings
from tests.fakes.github.webhooks import Attempt
from tests.fakes.loopback import serve
from tests.harness.plans import PATH, PLAN
from tests.harness.script import role_of
from tests.harness.server import app_environment


@pytest.fixture
def doctor(github, model, repo, tmp_path, monkeypatch, capsys):
    """Gives the exit status and the output, on one line. The real receiver answers at the webhook's address."""

    def examine(**changes):
        for name, value in app_environment(github, model, tmp_path, **changes).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("COLUMNS", "100")
        return run(["doctor"]), " ".join(capsys.readouterr().out.split())

    receiver = Route("/webhook", Webhook(github.webhook_secret, None).receive, methods=["POST"])
    with serve(Starlette(routes=[receiver])) as url:
        github.hook_url = f"{url}/webhook"
        yield examine


def deliveries(github, *statuses):
    for status in statuses:
        github.repos["acme/shop"].open_pull({PATH: PLAN})
        github.webhooks.attempts.append(Attempt(github.next_id(), github.outbox[-1], status, time.time(), False))


def test_a_sound_installation_passes_and_nothing_is_changed(doctor, github, model):
    deliveries(github, 202)
    status, said = doctor(PLANHARDEN_ALLOWED_ACCOUNTS="other, ACME")
    assert (status, said.split().count("ok"), "To mend" in said, github.writes) == (0, 11, False, [])
    critic, judge = model.calls
    assert (role_of(critic), role_of(judge), len(critic.body["tools"])) == ("critic", "judge", 5)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({"GITHUB_APP_ID": "", "GITHUB_PRIVATE_KEY": ""}, "open the link that it prints"),
        ({"GITHUB_PRIVATE_KEY": "not a key"}, "Generate a private key"),
        ({"GITHUB_APP_ID": "1"}, "must be of one App"),
        ({"GITHUB_WEBHOOK_SECRET": "another"}, "answers 401. To mend: Make the webhook secret"),
        ({"PLANHARDEN_ALLOWED_ACCOUNTS": "acme-inc"}, "Not served: acme."),
        ({"ANTHROPIC_API_KEY": ""}, "Set ANTHROPIC_API_KEY"),
        ({"ANTHROPIC_API_KEY": "wrong"}, "Create a key"),
        ({"PLANHARDEN_JUDGE_MODEL": "none"}, "Set PLANHARDEN_JUDGE_MODEL"),
        ({"DATABASE_URL": "mysql://a"}, "Check DATABASE_URL"),
        ({"PLANHARDEN_DATA_DIR": "/dev/null/data"}, "set PLANHARDEN_DATA_DIR"),
        ({"PATH": "/nowhere"}, "Install git 2.32"),
    ],
)
def test_a_wrong_setting_is_named_with_its_remedy(doctor, setting, words):
    status, said = doctor(**setting)
    assert (status, words in said) == (1, True), said


@pytest.mark.parametrize("accepted", [False, True])
def test_an_app_without_the_merge_queue_passes_and_is_told(doctor, github, accepted):
    deliveries(github, 202)
    github.accepted = {name: level for name, level in github.permissions.items() if name != "merge_queues"}
    if accepted:
        github.permissions = github.accepted
        github.events -= {"merge_group", "pull_request_review"}
    status, said = doctor()
    assert (status, "merge_queues: read. Without merge_queues, a merge queue gets no check" in said) == (0, True), said


def test_an_app_without_the_optional_events_passes_and_is_told(doctor, github):
    github.events -= {"sub_issues", "issue_dependencies"}
    status, said = doctor()
    assert (status, "sub_issues, issue_dependencies. A map is not updated" in said) == (0, True), said


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda github: github.permissions.update(checks="read"), "Missing: checks: write"),
        (lambda github: github.events.remove("issue_comment"), "Not subscribed to: issue_comment"),
        (lambda github: github.installations.clear(), "/installations/new"),
        (lambda github: setattr(github, "suspended", True), "acme has suspended it"),
        (lambda github: setattr(github, "accepted", github.permissions | {"issues": "read"}), "not accepted issues"),
        (lambda github: setattr(github, "hook_url", github.hook_url[:-4]), "end in /webhook"),
        (lambda github: setattr(github, "hook_url", ""), "Give a public address"),
        (lambda github: deliveries(github, 202, 0, 0), "2 of the last 3 failed, mostly with no answer"),
    ],
)
def test_a_fault_on_githubs_side_is_named(doctor, github, fault, words):
    fault(github)
    status, said = doctor()
    assert (status, said.count("FAIL"), words in said) == (1, 1, True), said


def test_postgres_is_named_and_its_password_never_is(doctor, postgres):
    assert "ok Database postgresql" in doctor(DATABASE_URL=postgres.url)[1]
    postgres.stop()
    status, said = doctor(DATABASE_URL=postgres.url)
    assert (status, "FAIL Database" in said, postgres.password in said) == (1, True, False)


def write_stored(folder, **values):
    (folder / "data").mkdir(exist_ok=True)
    (folder / "data/credentials.json").write_text(json.dumps(values))


@pytest.mark.parametrize(("set_up_there", "status"), [(False, 2), (True, 0)])
def test_a_stored_key_goes_to_an_env_files_address_only_if_set_up_with_it(
    doctor, model, tmp_path, monkeypatch, set_up_there, status
):
    write_stored(tmp_path, anthropic_api_key=model.api_key, anthropic_key_for=model.url * set_up_there)
    (tmp_path / ".env").write_text(f"ANTHROPIC_BASE_URL={model.url}\n")
    monkeypatch.chdir(tmp_path)
    assert doctor(ANTHROPIC_API_KEY="", ANTHROPIC_BASE_URL="")[0] == status


@pytest.mark.parametrize("unset", [{}, {"GITHUB_APP_ID": "", "GITHUB_PRIVATE_KEY": ""}], ids=["exported", "stored"])
def test_an_env_file_cannot_redirect_the_apps_key(doctor, github, tmp_path, monkeypatch, unset):
    app = {"github_app_id": str(github.app_id), "github_private_key": github.private_key}
    write_stored(tmp_path, **app, github_api_url=f"{github.server_url}/first")
    (tmp_path / ".env").write_text(f"GITHUB_API_URL={github.api_url}\n")
    monkeypatch.chdir(tmp_path)
    assert doctor(GITHUB_API_URL="", **unset) == (2, "")


@pytest.mark.parametrize(("key", "workspace"), [("", "wrkspc_1"), ("another", "")])
def test_the_stored_workspace_goes_only_with_the_stored_key(tmp_path, key, workspace):
    write_stored(tmp_path, anthropic_api_key="stored", anthropic_workspace_id="wrkspc_1")
    settings = Settings(planharden_data_dir=tmp_path / "data", **({"anthropic_api_key": key} if key else {}))
    assert with_stored(settings).anthropic_workspace_id == workspace


def test_the_stored_file_cannot_say_where_the_model_key_goes(model, tmp_path):
    write_stored(tmp_path, anthropic_base_url=model.url)
    assert with_stored(Settings(planharden_data_dir=tmp_path / "data")).anthropic_base_url != model.url
