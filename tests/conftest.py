import os

import pytest
from hypothesis import HealthCheck, settings

from tests.fakes.github import FakeGitHub
from tests.fakes.model import FakeModel
from tests.harness import browser
from tests.harness.app import running_app
from tests.harness.command_line import CommandLine
from tests.harness.postgres import MISSING, Postgres, programs
from tests.harness.script import Script

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def github(tmp_path_factory):
    fake = FakeGitHub(tmp_path_factory.mktemp("github"))
    with fake.serve():
        yield fake
    assert fake.unknown == []


@pytest.fixture
def model():
    fake = FakeModel()
    with fake.serve():
        yield fake
    assert fake.script_errors == []
    assert [reason for reason, _ in fake.rejected if "model" not in reason] == []


@pytest.fixture
def script(model):
    model.respond = Script()
    return model.respond


@pytest.fixture
def repo(github):
    return github.create_repo("acme/shop", files={"README.md": "# Shop\n", "app/orders.py": "ORDERS = {}\n"})


@pytest.fixture
async def app(github, model, script, tmp_path_factory):
    async with running_app(github, model, tmp_path_factory.mktemp("data")) as running:
        yield running


@pytest.fixture
def cli(model, script, tmp_path_factory, monkeypatch, capsys):
    return CommandLine(model, tmp_path_factory, monkeypatch, capsys)


def skip_without(found, notice):
    """CI installs every program, so there a missing one is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(notice)


@pytest.fixture(scope="session")
def _postgres_server():
    skip_without(programs(), MISSING)
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres(_postgres_server):
    _postgres_server.reset()
    return _postgres_server


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").url.replace("postgresql:", "postgresql+psycopg:")
    return f"sqlite:///{tmp_path / 'planharden.sqlite'}"


@pytest.fixture
def open_page():
    skip_without(browser.chromium(), browser.MISSING)
    return browser.open_page
