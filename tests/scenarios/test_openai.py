"""PLANHARDEN_PROVIDER=openai, in both of its APIs."""

import asyncio
import re
import sys

import pytest

from planharden import wiring
from planharden.server.doctor.machine import models
from planharden.settings import Settings
from tests.fakes.model import Cut, HttpError, Refusal, StreamError, Text, ToolUse, Truncated
from tests.fakes.openai_api import FakeOpenAi
from tests.harness.app import check, sticky
from tests.harness.plans import PATH, PLAN, usual_findings
from tests.harness.script import calls_to

READ = ToolUse(
    ("read_file", {"path": "app/orders.py", "start_line": 1, "end_line": 0}), ("find_files", {"name": "app"})
)
AZURE = "https://acme.openai.azure.com/openai/v1"


@pytest.fixture(params=["responses", "chat"])
def server(request, model):
    with FakeOpenAi(model, request.param).serve() as fake:
        yield fake


@pytest.fixture
def cli(cli, server):
    cli.set(**server.variables)
    cli.commit({PATH: PLAN, "app/orders.py": "ORDERS = {}\n"})
    return cli


def only(api):
    return pytest.mark.parametrize("server", [api], indirect=True)


async def test_the_same_review_passes_through_both_providers(app, server, model, repo, script):
    usual_findings(script)

    async def reviewed():
        model.calls.clear()
        script.answers("lead", READ)
        pull = repo.open_pull({PATH: PLAN})
        await app.settle()
        pull.close()
        assert "ORDERS = {}" in calls_to(model, "security")[0].tool_results[0]
        comments = [re.sub(r"<!--.*?-->", "", comment.body) for comment in pull.review_comments]
        return {call.model for call in model.calls}, (check(pull).title, comments)

    claude, first = await reviewed()
    await app.use_openai(server)
    other, second = await reviewed()
    assert (claude, other) == ({"claude-sonnet-5-6", "claude-haiku-5-5"}, {"some-model"})
    assert (second, first[0].startswith("Needs work"), len(first[1]) > 0) == (first, True, True)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (HttpError(429, message="Private.", retry_after=0), "rate limit"),
        (HttpError(429, message="Private.", error_code="insufficient_quota"), "spend limit"),
        (StreamError(), "unavailable"),
        (Cut(), "unavailable"),
        (Refusal(), "declined"),
        (Truncated(), "cut off"),
    ],
    ids=["rate", "quota", "error", "cut", "refusal", "truncated"],
)
async def test_a_failure_is_told_in_our_own_words(app, server, repo, script, reply, said):
    await app.use_openai(server)
    script.answers("security", *[reply] * 4)
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert (check(pull).title.startswith("Incomplete"), said in sticky(pull)) == (True, True)
    assert not any(b"Private" in write.body or b"req_openai" in write.body for write in app.github.writes)


def test_replies_are_priced_and_stored_with_their_tool_turns(cli, server, script):
    script.answers("lead", READ)
    used = cli("review", "--format", "json").report["usage"]
    expected = (used["input_tokens"] * 2 + used["output_tokens"] * 10 + used["cache_read_tokens"]) / 1e6
    assert (used["calls"], used["dollars"]) == (len(server.bodies), pytest.approx(expected))
    assert used["cache_read_tokens"] > 0
    server.bodies.clear()
    for path in (cli.home / "plans").rglob("*.json"):
        path.unlink()
    again = cli("review", "--format", "json").report
    assert (again["verdict"], again["usage"]["stored_replies"] > 2, server.bodies) == ("ready", True, [])


@only("chat")
@pytest.mark.parametrize(("prices", "runs"), [("*=0/0", True), ("some-model=100/900", False), ("", False)])
def test_the_budget_goes_by_the_operators_prices(cli, server, prices, runs):
    cli.set(PLANHARDEN_PRICES=prices, PLANHARDEN_REVIEW_BUDGET_USD="0.01")
    result = cli("review", "--format", "json")
    assert (result.report["verdict"] == "ready", bool(server.bodies), "would cost" not in result.err) == (runs,) * 3


def test_a_plan_that_does_not_fit_is_not_sent(cli, server):
    cli.write({PATH: PLAN + "\n" + "Every order keeps its history.\n" * 1500})
    cli.set(PLANHARDEN_CONTEXT_TOKENS="16000")
    result = cli("review")
    assert (result.status, server.bodies, "PLANHARDEN_CONTEXT_TOKENS is 16000" in result.err) == (3, [], True)


def test_a_server_with_less_context_than_we_were_told_gives_no_pass(cli, server):
    server.context_tokens = 512
    result = cli("review")
    assert (result.status, "does not fit" in " ".join(result.out.split())) == (3, True)


@only("responses")
def test_a_model_that_does_not_reason_is_asked_without_an_effort(cli, server):
    server.reasons = False
    assert (cli("review").status, "reasoning" in server.bodies[0]) == (0, True)


def test_nothing_that_was_exported_for_openai_goes_to_another_address(cli, server):
    names = ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")
    cli.set(**dict.fromkeys(names, "ambient"), OPENAI_CUSTOM_HEADERS="X-Key: ambient\nAuthorization: Bearer ambient")
    assert (cli("review").status, "ambient" in str(server.headers)) == (0, False)
    assert ("authorization" in server.headers[0]) == bool(server.api_key)


@only("responses")
def test_neither_a_redirect_nor_a_checkout_moves_the_key(cli, server, model):
    with FakeOpenAi(model, "responses").serve() as elsewhere:
        server.redirect_to = elsewhere.url
        assert "status 307" in cli("review").err
        cli.write({".env": f"OPENAI_BASE_URL={elsewhere.url}/v1\n"})
        cli.set(OPENAI_BASE_URL="")
        assert "OPENAI_BASE_URL comes from .env" in cli("review").refusal
        assert elsewhere.headers == []


@pytest.mark.parametrize(
    ("url", "key", "needed"),
    [
        ("https://api.openai.com/v1", "OPENAI_API_KEY", True),
        (AZURE, "PLANHARDEN_OPENAI_KEY", True),
        ("https://api.openai.com.example/v1", "PLANHARDEN_OPENAI_KEY", False),
        ("https://api.openai.com@example/v1", "PLANHARDEN_OPENAI_KEY", False),
        ("http://api.openai.com/v1", "PLANHARDEN_OPENAI_KEY", False),
    ],
)
def test_the_address_decides_which_key_is_used(url, key, needed):
    settings = Settings(planharden_provider="openai", openai_base_url=url)
    assert (wiring.key_variable(settings), wiring.has_model(settings)) == (key, not needed)


@only("chat")
def test_with_no_key_the_right_variable_is_named(cli):
    cli.set(OPENAI_BASE_URL="")
    assert "`OPENAI_API_KEY`" in cli("review", "--format", "json").err


@only("chat")
@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"PLANHARDEN_MODEL": ""}, "Set PLANHARDEN_MODEL"),
        ({"PLANHARDEN_CONTEXT_TOKENS": ""}, "Set PLANHARDEN_CONTEXT_TOKENS"),
        ({"PLANHARDEN_WEB_SEARCH": "true"}, "no web search"),
        ({"PLANHARDEN_PRICES": "some-model=-1/2"}, "PLANHARDEN_PRICES: write each as"),
        ({"OPENAI_BASE_URL": "localhost"}, "OPENAI_BASE_URL: must be an address"),
    ],
)
def test_bad_settings_are_refused_before_any_call(cli, server, variables, said):
    cli.set(**variables)
    assert (said in cli("review").refusal, server.headers) == (True, [])


@only("chat")
def test_the_extra_and_its_settings_matter_to_no_other_provider(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    assert "pip install '.[openai]'" in cli("review").refusal
    cli.set(PLANHARDEN_PROVIDER="", PLANHARDEN_MODEL="", OPENAI_BASE_URL="http://[no address", OPENAI_API_KEY="no key")
    assert cli("review").status == 0


def test_doctor_tries_the_model(cli, server, model):
    def said():
        return " ".join(f"{r.state} {r.found} {r.remedy}" for r in asyncio.run(models(Settings())))

    assert said().split() == ["ok", "some-model"] * 2
    cli.set(PLANHARDEN_PRICES="")
    assert "note some-model has no price" in said()
    model.respond = lambda call: Text("I know of no schema.")
    assert "tools and structured outputs" in said()
    server.api_key = "another"
    cli.set(PLANHARDEN_OPENAI_KEY="opaque-value")
    wrong = said()
    assert ("status 401, request req_openai" in wrong, "as PLANHARDEN_OPENAI_KEY" in wrong) == (True, True)
    assert "opaque-value" not in wrong
