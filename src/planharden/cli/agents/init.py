"""`planharden init`: gives a repository's coding agents the skill, the MCP server and the hook."""

import difflib
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import typer

from planharden import limits, resources
from planharden.cli.agents.hosts import HOSTS, AgentName, hosts_in
from planharden.cli.agents.settings_files import with_ours, without_ours
from planharden.cli.local.writing import replace_file
from planharden.cli.output import notify
from planharden.errors import InputError
from planharden.render.escape import printable
from planharden.text.decode import read_text
from planharden.text.masking import masked

_SKILL = "SKILL.md"


@dataclass(frozen=True)
class _Rewrite:
    name: str
    # With no links in it.
    path: Path
    before: str
    after: str


def run_init(root: Path, agents: Sequence[AgentName], remove: bool, dry_run: bool) -> None:
    chosen = list(dict.fromkeys(agents)) or (list(HOSTS) if remove else hosts_in(root))
    if not chosen:
        raise InputError(f"{root} shows no sign of a coding agent. Name one with --agent: {', '.join(HOSTS)}.")
    files = {name: template for agent in chosen for name, template in HOSTS[agent].files.items()}
    if remove:
        files = {name: template for name, template in files.items() if name not in _still_needed(root, chosen)}
    rewrites = {each.path: each for name in files if (each := _rewrite(root, name, files[name], remove))}.values()
    if not rewrites:
        print(
            "There is nothing to remove." if remove else f"Nothing to change: set up already for {', '.join(chosen)}."
        )
        return
    for rewrite in rewrites:
        _show(rewrite)
    if dry_run or (sys.stdin.isatty() and not typer.confirm("Make these changes?", default=True)):
        print("Nothing was changed.")
        return
    for rewrite in rewrites:
        _write(rewrite, root)
    if remove:
        print("Removed.")
        return
    print("Done. Commit these files to share them; they block nobody who lacks planharden.")
    print(*(HOSTS[agent].afterwards for agent in chosen), sep="\n")
    if not shutil.which("planharden"):
        notify("`planharden` is not on your PATH, so your agent will not find it. Install it with pipx or uv tool.")


def _rewrite(root: Path, name: str, template: str, remove: bool) -> _Rewrite | None:
    path, ours = (root / name).resolve(), (resources.TEMPLATES / "agents" / template).read_text("utf-8")
    if not path.is_relative_to(root):
        raise InputError(f"{name} leads outside the repository, so nothing was changed.")
    before = read_text(path, limits.PLAN_BYTES).replace("\r\n", "\n") if path.exists() else ""
    if template == _SKILL:
        if before not in ("", ours):
            notify(f"{name} is not this version's, so it stays. Delete it to {'remove' if remove else 'renew'} it.")
            return None
        after = "" if remove else ours
    else:
        try:
            after = (without_ours if remove else with_ours)(before, ours, is_toml=name.endswith(".toml"))
        except ValueError as error:
            if remove and "planharden" not in before:
                return None
            raise InputError(
                f"{name} cannot be merged with ({error}), so nothing was changed. Mend it first."
            ) from None
    return _Rewrite(name, path, before, after) if after != before else None


def _still_needed(root: Path, leaving: Sequence[AgentName]) -> set[str]:
    """Several agents read one skill, and may do so through a link."""

    def is_set_up(agent: AgentName) -> bool:
        name, template = next(iter(HOSTS[agent].files.items()))
        return _rewrite(root, name, template, remove=True) is not None

    kept = {(root / name).resolve() for a in HOSTS if a not in leaving and is_set_up(a) for name in HOSTS[a].files}
    return {name for agent in leaving for name in HOSTS[agent].files if (root / name).resolve() in kept}


def _show(rewrite: _Rewrite) -> None:
    print(f"{'Change' if rewrite.before and rewrite.after else 'Create' if rewrite.after else 'Delete'} {rewrite.name}")
    if rewrite.after and not rewrite.name.endswith(_SKILL):
        diff = list(difflib.unified_diff(rewrite.before.splitlines(), rewrite.after.splitlines(), n=0, lineterm=""))
        print(*(f"    {printable(masked(line))}" for line in diff[2:] if not line.startswith("@@")), sep="\n")


def _write(rewrite: _Rewrite, root: Path) -> None:
    path = rewrite.path
    try:
        if rewrite.after:
            newline = "\r\n" if rewrite.before and b"\r\n" in path.read_bytes() else "\n"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            replace_file(path, rewrite.after.replace("\n", newline).encode())
            return
        path.unlink()
    except OSError as error:
        raise InputError(f"{rewrite.name} cannot be written: {error.strerror}.") from None
    with suppress(OSError):
        for folder in path.relative_to(root).parents[:-1]:
            (root / folder).rmdir()
