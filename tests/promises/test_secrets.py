"""Wherever a secret comes from, it goes no further; and a critic's tools stay in the repository."""

import asyncio
import base64
import re
import zlib

import pytest

from tests.fakes.github import Symlink
from tests.fakes.model import ToolUse
from tests.harness.app import ours, sticky
from tests.harness.maps import open_map, open_ticket
from tests.harness.plans import OWNERSHIP, PATH, PLAN
from tests.harness.script import calls_of, finding
from tests.promises.test_inert_text import noisy_models

SECRET = "ghp_" + "q7Zr2Lx9" * 5


@pytest.fixture
def arguments(monkeypatch):
    """Those of every process that the product starts."""
    seen, start = [], asyncio.create_subprocess_exec

    def noting(*given, **more):
        seen.extend(given)
        return start(*given, **more)

    monkeypatch.setattr(asyncio, "create_subprocess_exec", noting)
    return seen


def stored(app):
    files = list(app.folder.rglob("*.sqlite*"))
    assert files
    return "".join(file.read_bytes().decode("latin-1") for file in files)


def posted(thread):
    """With what the markers carry, unpacked."""
    texts = [comment.body for comment in (*ours(thread, ""), *getattr(thread, "review_comments", ()))]
    packed = [found for text in texts for found in re.findall(r"[\w+/=-]{60,}", text.split("\n")[0])]
    texts += [zlib.decompress(base64.b64decode(found + "==", "-_")).decode() for found in packed]
    return "\n".join([*texts, *(f"{run.summary} {run.text}" for run in getattr(thread, "check_runs", ()))])


def places_with(secret, **places):
    return [name for name, place in places.items() if secret in str(place)]


async def test_a_secret_in_an_answer_or_a_tool_turn(app, repo, script, arguments):
    noisy_models(script, f"Use\n{SECRET}\tor\t{SECRET}")
    script.answers("codebase", ToolUse(("search", {"text": SECRET, "folder": ""})))
    pull = repo.open_pull({PATH: PLAN})
    await app.settle()
    assert "masked secret" in sticky(pull)
    assert places_with(SECRET, database=stored(app), github=posted(pull), processes=arguments) == []


async def test_an_answer_with_a_secret_before_an_escape_is_stored_masked(app, repo, script):
    script.finds("security", finding("A key", "mark it cancelled", explanation='It sets token=q7Zr2Lx9q7Zr" there'))
    repo.open_pull({PATH: PLAN})
    await app.settle()
    assert "q7Zr2Lx9q7Zr" not in stored(app)
    # Twice escaped: the answer is JSON, inside the JSON of a stored reply.
    assert r"token=[masked secret]\\\" there" in stored(app)


async def test_a_secret_in_the_repository_or_a_command(app, github, model, repo, script, arguments):
    script.finds("security", OWNERSHIP, finding("Twice", "refund(order.total)"))
    script.confirm = {"handled": False}
    critic = f"---\ndescription: Uses {SECRET}\nactivation: judged\n---\nLook at {SECRET}.\n"
    repo.commit(
        {
            ".github/planharden.yml": f"critics: {{{SECRET}: true}}\nprotected: [{SECRET}]\n",
            ".github/planharden/critics/own.md": critic,
            ".github/planharden/critics/bad.md": f"---\n{SECRET}: 1\n---\nLook.\n",
            "AGENTS.md": f"Deploy with {SECRET}.\n",
            "app/orders.py": f"ORDERS = '{SECRET}'\n",
        }
    )
    pull = repo.open_pull({PATH: PLAN}, title=f"Use {SECRET}")
    await app.settle()
    options = f'review focus:"{SECRET}" lock:"{SECRET}"', f"review model:{SECRET}", f"review critics:+{SECRET}"
    for command in (f"dismiss F1 Already handled in U2 with {SECRET}", f"answer F2 Use {SECRET}", *options, "roster"):
        pull.comment(f"/harden {command}")
        await app.settle()
        places = {"database": stored(app), "github": posted(pull), "prompts": [call.body for call in model.calls]}
        places = {name: str(place).lower() for name, place in places.items()}
        assert places_with(SECRET.lower(), **places) == [], command
    assert re.findall(r"gh[sp]_|[Aa]uthorization|sk-ant", " ".join(arguments)) == []
    assert "fetch" in arguments


async def test_a_secret_in_a_ticket(app, model, repo):
    map_ = open_map(repo)
    ticket = open_ticket(repo, map_, f"## Question\n\nWhere does {SECRET} go?\n", f"Keep {SECRET}")
    await app.settle()
    prompts = [call.body for call in model.calls]
    assert "masked secret" in str(prompts)
    assert places_with(SECRET, database=stored(app), github=posted(map_) + posted(ticket), prompts=prompts) == []


def test_a_secret_in_broken_configuration_is_not_printed(cli):
    cli.commit({PATH: PLAN, ".github/planharden.yml": f"{SECRET}: 1\n"})
    said = cli("review", PATH).refusal
    assert ("unknown key" in said, SECRET in said) == (True, False)


async def test_tools_on_a_commit_reach_nothing_else(app, model, repo, script, tmp_path):
    outside, written = tmp_path / "outside.txt", tmp_path / "written"
    outside.write_text("kept apart\n")
    repo.commit({"link": Symlink(str(outside)), "folder": Symlink(str(tmp_path)), "deploy/.env": "A=kept apart\n"})
    paths = ("link", "folder/outside.txt", str(outside), f"../../../..{outside}", "deploy/./.env", ".git/config")
    searches = (("kept ap", ""), ("kept ap", "folder"), ("kept ap", ":(top)deploy"), (f"--output={written}", ""))
    script.answers(
        "lead",
        ToolUse(*(("read_file", {"path": path, "start_line": 1}) for path in paths)),
        ToolUse(*(("search", {"text": text, "folder": folder}) for text, folder in (*searches, ("ORDERS", "")))),
    )
    repo.open_pull({PATH: PLAN})
    await app.settle()
    results = max((call.tool_results for call in calls_of(model, "critic")), key=len)
    assert (len(results), "app/orders.py:\n1: " in results[-1]) == (11, True)
    assert ("kept apart" in str(results), written.exists()) == (False, False)
