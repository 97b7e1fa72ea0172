"""`planharden mcp` as a process, with the SDK's own client."""

import asyncio
import json
import sys
import threading
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.fakes.model import Held
from tests.harness.plans import OWNERSHIP, PATH, PLAN, usual_findings
from tests.harness.script import assessment, calls_to, outcome
from tests.isolation import child_environment


@pytest.fixture
def server(cli, model):
    cli.commit({PATH: PLAN, "app/orders.py": "", ".env": "NAME=shop\n"})

    def parameters(*options, key=model.api_key):
        environment = child_environment(cli.home, ANTHROPIC_API_KEY=key, ANTHROPIC_BASE_URL=model.url)
        arguments = ["-m", "planharden", "mcp", *options]
        return StdioServerParameters(command=sys.executable, args=arguments, env=environment, cwd=cli.root)

    return parameters


def holds(brief, words):
    return words in Path(brief["path"]).read_text()


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


@pytest.mark.parametrize("mode", [{}, {"mode": "legacy"}], ids=["current", "legacy"])
async def test_review_settle_findings_and_verify(server, cli, script, mode):
    usual_findings(script)
    script.verify = assessment(U2=outcome("missing", note="No refund."))
    heard = []

    async def note(done, total, message):
        heard.append(done)

    async with Client(server(), **mode) as client:
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools if tool.output_schema} == {
            "review",
            "findings",
            "settle",
            "verify",
            "briefs",
        }
        review = (await client.call_tool("review", {"plan": PATH}, progress_callback=note)).structured_content["review"]
        assert (review["verdict"], review["findings"][0]["title"], bool(heard)) == (
            "needs-work",
            OWNERSHIP["title"],
            True,
        )
        await call(client, "settle", target=PATH, choice="dismiss", finding="F3", text="The grid ships with this.")
        assert (await call(client, "findings", target=PATH))["review"]["counts"] == "2 blocking, 1 dismissed"
        cli.commit({"app/orders.py": "def cancel(): ...\n"})
        compared = (await call(client, "verify", plan=PATH, base="HEAD~1"))["review"]
        assert [finding["id"] for finding in compared["findings"]] == ["F4"]


async def test_a_review_outlasts_the_hosts_patience_and_is_paid_for_once(server, script, model):
    release = threading.Event()
    script.answers("lead", Held({"findings": [{"critic": "lead"} | OWNERSHIP]}, release))
    async with Client(server("--wait", "1")) as client:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(client.call_tool("review", {"plan": PATH, "fresh": True}), 0.3)
        while not calls_to(model, "lead"):
            assert (await call(client, "review", plan=PATH, fresh=True))["status"] == "running"
        assert (await call(client, "findings", target=PATH))["review"]["verdict"] == "incomplete"
        release.set()
        while (result := await call(client, "review", plan=PATH, fresh=True))["status"] == "running":
            pass
    assert (result["review"]["counts"], len(calls_to(model, "lead"))) == ("1 blocking", 1)


async def test_it_reads_only_the_project_and_the_hosts_plans(server, cli):
    outside, hosted = cli.home / "notes.md", cli.home / ".claude/plans/calm-otter.md"
    hosted.parent.mkdir(parents=True)
    for path in (outside, hosted):
        path.write_text(PLAN)
    (cli.root / "link").symlink_to(cli.home)
    async with Client(server(key="${ANTHROPIC_API_KEY}")) as client:
        for plan in (str(outside), "link/notes.md", f"../{cli.home.name}/notes.md", ".env", ".git/config", "-"):
            for tool, arguments in (("review", {"plan": plan}), ("findings", {"target": plan})):
                assert (await client.call_tool(tool, arguments)).is_error, plan
        assert (
            "outside the project"
            in (await client.call_tool("verify", {"plan": str(outside), "base": "HEAD"})).content[0].text
        )
        cli.git("remote", "add", "origin", "https://github.com/acme/shop.git")
        assert "not of this project" in (await client.call_tool("findings", {"target": "acme/other#1"})).content[0].text
        assert "Call `briefs`" in (await call(client, "review", plan="~/.claude/plans/calm-otter.md"))["message"]


async def test_with_no_key_and_no_file_the_agent_answers_through_the_tool(server, model):
    answers, many = (
        {},
        [
            OWNERSHIP | {"title": f"Flaw {n}", "explanation": " ".join(f"w{n}x{k}" for k in range(200)), "edit": {}}
            for n in range(60)
        ],
    )
    clean = [{"critic": "", "anchor": "U1", "text": "One transaction covers that write."}]
    async with Client(server(key="")) as client:
        while (result := await call(client, "briefs", text=PLAN, answers=answers))["status"] == "briefs":
            assert all(holds(brief, "Partial refunds") for brief in result["briefs"])
            by_role = {
                "judg": {"picks": []},
                "edit": {"same": []},
                "lead": {"findings": many},
                "crit": {"findings": [], "clean": clean},
            }
            answers = {each["name"]: json.dumps(by_role[each["name"][:4]]) for each in result["briefs"]}
        review = (await call(client, "findings"))["review"]
    assert (len(review["findings"]) + review["left_out"], len(json.dumps(review)) < 20_000, model.calls) == (
        60,
        True,
        [],
    )


async def test_a_result_that_nobody_came_back_for_is_not_given_once_it_is_outdated(server, cli, script):
    release = threading.Event()
    script.answers("lead", Held({"findings": [{"critic": "lead"} | OWNERSHIP]}, release))
    script.verify = assessment(U2=outcome("missing", note="No refund."))

    async def finished(tool, **arguments):
        while (result := await call(client, tool, **arguments))["status"] == "running":
            pass
        return result

    async with Client(server("--wait", "0.1")) as client:
        assert (await call(client, "review", plan=PATH))["status"] == "running"
        release.set()
        while not (await call(client, "findings", target=PATH))["review"]["findings"]:
            pass
        await finished("settle", target=PATH, choice="dismiss", finding="F1", text="The gateway checks the owner.")
        assert (await finished("review", plan=PATH))["review"]["verdict"] == "ready"
        cli.commit({"app/orders.py": "def cancel(): ...\n"})
        await call(client, "verify", plan=PATH, base="HEAD~1")
        cli.commit({"app/orders.py": "def cancel(order): ...\n"})
        await finished("verify", plan=PATH, base="HEAD~1")
        assert "not HEAD" not in json.dumps(await call(client, "findings", target=PATH))


async def test_a_folder_plan_reads_nothing_through_a_link(server, cli):
    cli.write({"openspec/changes/cancel/proposal.md": PLAN})
    (cli.home / "orders").mkdir()
    (cli.home / "orders/spec.md").write_text("# Private words\n")
    (cli.root / "openspec/changes/cancel/specs").symlink_to(cli.home)
    (cli.root / "openspec/changes/cancel/design.md").symlink_to(cli.home / "orders/spec.md")
    async with Client(server(key="")) as client:
        briefs = (await call(client, "briefs", plan="openspec/changes/cancel"))["briefs"]
    assert briefs and not any(holds(brief, "Private words") for brief in briefs)


def test_a_home_folder_is_no_project(cli):
    cli.set(HOME=str(cli.root))
    assert "--repo" in cli("mcp").refusal
