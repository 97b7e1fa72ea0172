"""The commands that are mostly a coding agent's."""

from pathlib import Path
from typing import Annotated, Literal, cast

import typer

from planharden.cli.options import Critics, Focus, Fresh, PlanArgument, Repo, option_pairs
from planharden.errors import InputError

agent_commands = typer.Typer()

ForAgents = Annotated[Literal["text", "json", "prompt"], typer.Option("--format", help="How to print the findings.")]
By = Annotated[str, typer.Option(metavar="LOGIN", help="Whose review to read, if several have posted one.")]
_TARGET = "A path, a pull request or issue URL, owner/repo#7, or a number."


@agent_commands.command("findings")
def findings_command(
    target: Annotated[str | None, typer.Argument(metavar="[TARGET]", help=_TARGET)] = None,
    repo: Repo = None,
    format_: ForAgents = "text",
    by: By = "",
) -> None:
    """List the findings that stand, with no model call."""
    from planharden.cli.findings import run_findings

    run_findings(target, repo, format_, by)


@agent_commands.command("settle")
def settle_command(
    target: Annotated[str, typer.Argument(metavar="TARGET", help=_TARGET)],
    choice: Annotated[
        Literal["accept", "answer", "dismiss", "skip", "reopen"],
        typer.Argument(metavar="accept|answer|dismiss|skip|reopen"),
    ],
    finding: Annotated[str, typer.Argument(metavar="F3")],
    text: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]", help="The reason, or the answer.")] = None,
    repo: Repo = None,
    write: Annotated[bool, typer.Option("--write", help="Change the file.")] = False,
    by: By = "",
) -> None:
    """Settle one finding."""
    from planharden.cli.findings import run_settle

    run_settle(target, choice, finding, " ".join(text or ()), repo, write, by)


@agent_commands.command("briefs")
def briefs_command(
    plan: PlanArgument = None,
    repo: Repo = None,
    agent: Annotated[str, typer.Option(metavar="NAME", help="Who answers, for the report.")] = "",
    answer: Annotated[str, typer.Option(metavar="BRIEF", help="Read this brief's answer from standard input.")] = "",
    format_: ForAgents = "prompt",
    critics: Critics = None,
    focus: Focus = None,
    fresh: Fresh = False,
) -> None:
    """Have a coding agent's own model do the review, with no key."""
    from planharden.cli.findings import run_briefs

    panel = option_pairs(critics=critics, focus=focus, fresh=[""] if fresh else None)
    run_briefs(plan, repo, panel, agent, answer, format_)


@agent_commands.command("init")
def init_command(
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="claude-code, codex, cursor or copilot. By default, those in use."),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take out what it added.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would write.")] = False,
    repo: Repo = None,
) -> None:
    """Set up a repository's coding agents."""
    from planharden.cli.agents.hosts import HOSTS, AgentName
    from planharden.cli.agents.init import run_init
    from planharden.cli.targets import root_of

    if unknown := [name for name in agent or () if name not in HOSTS]:
        raise InputError(f"--agent takes {', '.join(HOSTS)}; not {unknown[0]}.")
    run_init(root_of(repo, Path.cwd()), cast(list[AgentName], agent or []), remove, dry_run)


@agent_commands.command("hook")
def hook_command(host: Annotated[str, typer.Argument(metavar="claude-code")]) -> None:
    """Review the plan in Claude Code's ExitPlanMode event."""
    from planharden.cli.agents.hook import run_hook

    run_hook([host])


@agent_commands.command("mcp")
def mcp_command(
    repo: Repo = None,
    wait: Annotated[
        float, typer.Option(metavar="SECONDS", min=0.1, help="How long a tool waits before it says to call again.")
    ] = 45,
) -> None:
    """Serve these commands to a coding agent, over MCP."""
    from planharden.cli.agents.mcp_server import run_mcp
    from planharden.cli.targets import root_of
    from planharden.settings import host_plan_folders

    root = root_of(repo, Path.cwd())
    if not repo and Path.home().resolve().is_relative_to(root):
        raise InputError(f"{root} holds your whole home folder. Start this in a project, or name one with --repo.")
    run_mcp(root, host_plan_folders(), wait)
