"""The coding agents that `planharden init` knows, and what it gives each."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

AgentName = Literal["claude-code", "codex", "cursor", "copilot"]
_SHARED_SKILL = ".agents/skills/planharden/SKILL.md"


@dataclass(frozen=True)
class Host:
    # Any of these in a repository shows that it is used there.
    signs: tuple[str, ...]
    # By the file that is written, its template in templates/agents/. Settings are merged, and a skill is copied.
    files: dict[str, str]
    afterwards: str


HOSTS: dict[AgentName, Host] = {
    "claude-code": Host(
        (".claude", "CLAUDE.md"),
        {
            ".mcp.json": "claude-mcp.json",
            ".claude/settings.json": "claude-settings.json",
            ".claude/skills/planharden/SKILL.md": "SKILL.md",
        },
        "Start Claude Code again, and approve the planharden server when it asks.",
    ),
    "codex": Host(
        (".codex",),
        {".codex/config.toml": "codex-config.toml", _SHARED_SKILL: "SKILL.md"},
        "Start Codex again. It reads this configuration only in a project that you trust.",
    ),
    "cursor": Host(
        (".cursor", ".cursorrules"),
        {".cursor/mcp.json": "cursor-mcp.json", _SHARED_SKILL: "SKILL.md"},
        "Enable the planharden server in Cursor's settings.",
    ),
    "copilot": Host(
        (".github/copilot-instructions.md", ".github/instructions", ".github/skills", ".github/mcp.json"),
        {".github/mcp.json": "copilot-mcp.json", _SHARED_SKILL: "SKILL.md"},
        "Start the Copilot CLI again, in a trusted folder. In VS Code the skill uses the command line.",
    ),
}


def hosts_in(root: Path) -> list[AgentName]:
    found = [name for name, host in HOSTS.items() if any((root / sign).exists() for sign in host.signs)]
    # Most agents read this file, so it points to Codex only where nothing points to another.
    return found or (["codex"] if (root / "AGENTS.md").exists() else [])
