"""`planharden init` sets up a repository's coding agents, and loses nothing."""

import json
import shutil
import subprocess
import tomllib

import pytest
import yaml

from tests.isolation import child_environment

THEIRS = {
    ".claude/settings.json": json.dumps(
        {
            "permissions": {"allow": ["Bash(ls)"]},
            "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "é"}]}]},
        },
        indent=4,
        ensure_ascii=False,
    )
    + "\n",
    ".mcp.json": '{\r\n\t"mcpServers": {\r\n\t\t"other": {\r\n\t\t\t"command": "other"\r\n\t\t}\r\n\t}\r\n}\r\n',
    ".codex/config.toml": '# Ours.\nmodel = "x"  # for now\n\n[mcp_servers.other]\ncommand = "other"\n',
    ".cursor/rules/style.mdc": "Be brief.\n",
    ".github/copilot-instructions.md": "Be brief.\n",
}


def tree(cli):
    paths = (path for path in cli.root.rglob("*") if ".git" not in path.parts)
    return {path.relative_to(cli.root).as_posix(): path.is_file() and path.read_bytes() for path in paths}


def test_it_merges_changes_nothing_again_and_can_be_removed(cli):
    cli.write(THEIRS)
    before = tree(cli)
    assert ("Change .mcp.json" in cli("init", "--dry-run").out, tree(cli)) == (True, before)
    assert cli("init").status == 0
    after = tree(cli)
    settings = json.loads(after[".claude/settings.json"])
    assert [group["matcher"] for group in settings["hooks"]["PreToolUse"]] == ["Bash", "ExitPlanMode"]
    assert list(tomllib.loads(after[".codex/config.toml"].decode())["mcp_servers"]) == ["other", "planharden"]
    for name in (".mcp.json", ".cursor/mcp.json", ".github/mcp.json"):
        assert json.loads(after[name])["mcpServers"]["planharden"]["args"][0] == "mcp"
    for folder in (".claude", ".agents"):
        assert yaml.safe_load(after[f"{folder}/skills/planharden/SKILL.md"].split(b"---")[1])["name"] == "planharden"
    assert ("Nothing to change" in cli("init").out, tree(cli)) == (True, after)
    cli("init", "--remove")
    assert tree(cli) == before


def test_only_the_agents_in_use_are_set_up(cli):
    assert "--agent" in cli("init").refusal
    cli.write({"CLAUDE.md": "Hello.\n", "AGENTS.md": "Hello.\n"})
    cli("init")
    assert {name.partition("/")[0] for name in tree(cli)} == {"CLAUDE.md", "AGENTS.md", ".claude", ".mcp.json"}


def test_a_shared_skill_stays_while_another_agent_has_it(cli):
    cli("init", "--agent", "codex", "--agent", "cursor")
    cli("init", "--remove", "--agent", "codex")
    assert (".agents/skills/planharden/SKILL.md" in tree(cli), ".codex" in tree(cli)) == (True, False)


def test_what_someone_has_changed_of_ours_stays(cli):
    hook = {
        "matcher": "ExitPlanMode",
        "hooks": [{"command": "planharden", "args": ["hook", "claude-code"]}, {"command": "say"}],
    }
    own = {
        ".mcp.json": '{"mcpServers": {"planharden": {"command": "/opt/planharden"}}}',
        ".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [hook]}}),
        ".claude/skills/planharden/SKILL.md": "Our own words.\n",
    }
    cli.write(own)
    before = tree(cli)
    assert (cli("init").status, tree(cli)) == (0, before)
    cli("init", "--remove")
    assert json.loads(tree(cli)[".claude/settings.json"])["hooks"]["PreToolUse"][0]["hooks"] == [{"command": "say"}]
    assert tree(cli)[".claude/skills/planharden/SKILL.md"] == b"Our own words.\n"


@pytest.mark.parametrize(
    "text", ['{"a": 1, // why\n}', "[]", '{"hooks": []}', '{"a": 1, "a": 2}', '{"a": 1e999}', r'{"a": "\ud83d"}']
)
def test_settings_that_cannot_be_merged_stop_everything(cli, text):
    cli.write({".claude/settings.json": text})
    before = tree(cli)
    assert (".claude/settings.json cannot be merged" in cli("init").refusal, tree(cli)) == (True, before)


def test_it_writes_nothing_through_a_link_out_of_the_repository(cli):
    (cli.root / ".claude").symlink_to(cli.home)
    assert ("leads outside" in cli("init").refusal, list(cli.home.iterdir())) == (True, [])


@pytest.mark.parametrize("installed", ["", "#!/bin/sh\nexit 2\n"], ids=["missing", "too old"])
def test_the_hook_blocks_no_teammate(cli, installed):
    cli("init", "--agent", "claude-code")
    command = json.loads(tree(cli)[".claude/settings.json"])["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    if installed:
        (cli.home / "planharden").write_text(installed)
        (cli.home / "planharden").chmod(0o755)
    done = subprocess.run(
        [shutil.which("sh"), "-c", command], env=child_environment(cli.home, PATH=cli.home), capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize("text", ['mcp_servers.other.command = "x"\nmodel = "y"\n', "# Only a remark.\n"])
def test_toml_keeps_its_keys_where_they_are_and_its_comments(cli, text):
    cli.write({".codex/config.toml": text})
    cli("init")
    merged = (cli.root / ".codex/config.toml").read_text()
    assert tomllib.loads(merged).get("model") == tomllib.loads(text).get("model")
    cli.write({".codex/config.toml": merged + (later := "\n# Added since.\n[tui]\nanimations = false\n")})
    cli("init", "--remove")
    assert (cli.root / ".codex/config.toml").read_text() == text + later


def test_an_entry_of_ours_that_was_changed_can_be_removed_from_toml(cli):
    cli.write({".codex/config.toml": 'model = "y"\n[mcp_servers.planharden]\ncommand = "/opt/planharden"\n'})
    cli("init", "--remove")
    assert (cli.root / ".codex/config.toml").read_text() == 'model = "y"\n'


def test_a_hook_that_also_runs_something_else_stays(cli):
    hooks = [{"command": "say plan; planharden hook claude-code"}]
    cli.write({".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [{"hooks": hooks}]}})})
    before = tree(cli)
    assert (cli("init", "--remove").status, tree(cli)) == (0, before)
