"""The model on Bedrock and Vertex, and the probe of each provider."""

import asyncio
import sys

import pytest

from planharden.ports.model import ModelError
from planharden.server.doctor.machine import models
from planharden.settings import Settings
from planharden.wiring import LazyModel, has_model
from tests.fakes.model import HttpError, Refusal, StreamError, Text, ToolUse
from tests.fakes.model.clouds import TOKEN, FakeCloud
from tests.harness.plans import PATH, PLAN, usual_findings
from tests.harness.script import calls_of, calls_to


@pytest.fixture(autouse=True)
def _no_default_chain(monkeypatch):
    """A chain would try a metadata address."""

    def refuse(*_, **__):
        pytest.fail("A default credential chain was asked.")

    monkeypatch.setattr("botocore.credentials.CredentialResolver.load_credentials", refuse)
    monkeypatch.setattr("google.auth.default", refuse)


@pytest.fixture(params=["bedrock", "vertex"])
def cloud(request, model, cli):
    with FakeCloud(model, request.param).serve() as fake:
        cli.set(ANTHROPIC_API_KEY="", **fake.variables)
        cli.commit({PATH: PLAN, "app/orders.py": "ORDERS = {}\n"})
        yield fake


def only(provider):
    return pytest.mark.parametrize("cloud", [provider], indirect=True)


async def probe(name):
    lazy = LazyModel(Settings())
    try:
        await lazy.probe(name)
    except ModelError as error:
        return error.kind
    finally:
        await lazy.close()
    return "usable"


def test_a_review_passes_ids_through_and_knows_its_cost(cli, cloud, script):
    usual_findings(script)
    report = cli("review", "--format", "json").report
    assert (report["verdict"], len(report["findings"])) == ("needs-work", 3)
    assert set(cloud.asked_for) == {cloud.id_of("claude-sonnet-5-6"), cloud.id_of("claude-haiku-5-5")}
    assert report["usage"]["dollars"] > 0


def test_an_error_in_mid_stream_is_retried(cli, cloud, script):
    script.answers("security", StreamError())
    assert cli("review", "--format", "json").report["verdict"] == "ready"
    assert script.replies["security"] == []


async def test_the_probe_of_a_cloud_costs_one_token(cli, cloud, model):
    model.respond = lambda call: Text("Hi")
    assert has_model(Settings())
    assert await probe(cloud.id_of("claude-sonnet-5-6")) == "usable"
    assert [call.body["max_tokens"] for call in model.calls] == [1]
    assert await probe("no-such-model") == "unknown-model"
    cli.set(AWS_ACCESS_KEY_ID="another-dummy", PLANHARDEN_VERTEX_ACCESS_TOKEN="another-dummy")
    assert await probe(cloud.id_of("claude-sonnet-5-6")) == "bad-key"


async def test_the_probe_of_the_hosted_api_is_free(cli, model):
    assert [await probe(name) for name in ("claude-sonnet-5-6", "nope", "")] == ["usable", *["unknown-model"] * 2]
    assert model.calls == []
    for key in ("another-dummy", ""):
        cli.set(ANTHROPIC_API_KEY=key)
        assert (has_model(Settings()), await probe("claude-sonnet-5-6")) == (bool(key), "bad-key")


@pytest.mark.parametrize(
    ("given", "probed", "status"),
    [("", "needs-workspace", 3), ("other", "needs-workspace", 3), ("wrkspc_1", "usable", 0)],
)
def test_a_key_of_no_one_workspace_needs_the_id(cli, model, given, probed, status):
    model.workspace_id = "wrkspc_1"
    cli.set(ANTHROPIC_WORKSPACE_ID=given)
    cli.commit({PATH: PLAN, "app/orders.py": "ORDERS = {}\n"})
    result = cli("review")
    assert (result.status, "ANTHROPIC_WORKSPACE_ID" in result.out) == (status, status != 0)
    assert asyncio.run(probe("claude-sonnet-5-6")) == probed


@only("vertex")
async def test_doctor_fails_where_only_a_schema_is_refused(cloud):
    cloud.structured_outputs = False
    result = (await models(Settings()))[0]
    assert (result.state, "status 400" in result.found, "organisation policy" in result.remedy) == ("FAIL", True, True)


def test_the_providers_own_words_reach_the_terminal_masked_and_not_the_report(cli, model, script):
    token = "ghp_" + "k8Qz3Vn7Lw2Xr9Tb4Hy6Jd1Mf5Gs0PcUeAoI"
    script.answers("security", HttpError(400, message=f"Retention is off for {model.api_key} \x1b[2J {token}"))
    cli.commit({PATH: PLAN})
    result = cli("review", "--format", "json")
    assert ("status 400, request req_" in result.err, "Retention is off" in result.err) == (True, True)
    assert [word for word in (model.api_key, token, "\x1b") if word in result.err] == []
    assert "Retention" not in result.out


@pytest.mark.parametrize(
    ("fallback", "refusals", "status"), [("", 1, 3), ("claude-opus-5", 1, 0), ("claude-opus-5", 9, 3)]
)
def test_a_refused_call_goes_once_to_the_fallback_model(cli, model, script, fallback, refusals, status):
    script.answers("security", *[Refusal("cyber")] * refusals)
    cli.set(PLANHARDEN_FALLBACK_MODEL=fallback)
    cli.commit({PATH: PLAN})
    result = cli("review")
    assert (result.status, "stop reason refusal, cyber" in result.err) == (status, True)
    assert [call.model for call in calls_to(model, "security")] == ["claude-sonnet-5-6", *filter(None, [fallback])]
    assert ("PLANHARDEN_FALLBACK_MODEL" in result.out) == (not fallback)


@only("bedrock")
def test_a_bedrock_api_key_goes_before_access_keys(cli, cloud):
    cli.set(AWS_BEARER_TOKEN_BEDROCK=TOKEN, AWS_ACCESS_KEY_ID="another-dummy")
    assert cli("review", "--format", "json").report["verdict"] == "ready"


@only("vertex")
def test_credentials_that_cannot_be_had_leave_the_review_incomplete(cli, cloud, monkeypatch):
    from google.auth.exceptions import RefreshError

    async def expired(_):
        raise RefreshError("expired")

    monkeypatch.setattr("anthropic.AsyncAnthropicVertex._ensure_access_token", expired)
    result = cli("review")
    assert result.status == 3
    assert "key was not accepted" in " ".join(result.out.split())


@only("vertex")
def test_vertex_searches_with_its_basic_tool(cli, cloud, model, script):
    cli.set(PLANHARDEN_WEB_SEARCH="true")
    script.search = Text("Use idempotency keys.")
    script.answers("security", ToolUse(("look_up", {"topic": "idempotent webhooks"})))
    assert cli("review").status == 0
    assert [call.body["tools"][0]["type"] for call in calls_of(model, "search")] == ["web_search_20250305"]


@only("bedrock")
@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"PLANHARDEN_WEB_SEARCH": "true"}, "Bedrock has no web search"),
        ({"AWS_REGION": ""}, "needs a valid AWS_REGION"),
        ({"AWS_REGION": "localhost/"}, "needs a valid AWS_REGION"),
        ({"AWS_SECRET_ACCESS_KEY": ""}, "Set both"),
        ({"PLANHARDEN_PROVIDER": "azure"}, "'bedrock', 'vertex' or 'openai'"),
    ],
)
def test_bad_settings_are_refused_before_any_call(cli, cloud, variables, said):
    cli.set(**variables)
    assert said in cli("review").refusal
    assert cloud.asked_for == []


async def _probe_message():
    with pytest.raises(ModelError) as raised:
        await LazyModel(Settings()).probe("any")
    return str(raised.value)


def test_a_missing_extra_is_named(cli, cloud, monkeypatch):
    monkeypatch.setitem(sys.modules, "boto3" if cloud.bedrock else "google.auth", None)
    assert f"pip install '.[{cloud.provider}]'" in cli("review").refusal
    assert f"pip install '.[{cloud.provider}]'" in asyncio.run(_probe_message())
    assert cli("review", "--checks-only").status == 0


def test_a_checkout_cannot_redirect_cloud_credentials(cli, cloud):
    name = f"ANTHROPIC_{cloud.provider.upper()}_BASE_URL"
    cli.write({".env": f"{name}={cloud.variables[name]}\n"})
    cli.set(**{name: ""})
    assert f"{name} comes from .env" in cli("review").refusal
    assert cloud.asked_for == []
