"""The manual's tables that come from the code. `make docs` rewrites them, and a test fails when they are stale."""

import re
from pathlib import Path
from typing import get_args

import typer.main

from planharden import resources
from planharden.cli.main import app
from planharden.config.options import OPTIONS
from planharden.config.repository import RepoConfig
from planharden.panel.critic import built_in_critics
from planharden.threads.commands.table import VERBS

DOCS = Path(__file__).parents[1] / "docs"
_GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def _table(head, rows):
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (head, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(head), *lines[1:], ""])


def comments():
    verbs = _table(("Command", "Does"), [(f"`{verb.usage}`", verb.does) for verb in VERBS.values()])
    return verbs + "\n" + _table(("Option", "Does"), [(f"`{each.usage}`", each.does) for each in OPTIONS.values()])


def command_line():
    commands, options = [], {}
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [each.metavar for each in command.params if each.param_type_name == "argument"]
        commands.append((f"`{' '.join(['planharden', name, *arguments])}`", command.help.rstrip(".")))
        for option in (each for each in command.params if each.param_type_name == "option"):
            choices = "|".join(get_args(option.type_descriptor.annotation) if not option.metavar else ())
            value = "" if option.is_flag else f" {option.metavar or choices or option.name.upper()}"
            options.setdefault((f"`{option.opts[0]}{value}`", option.help.rstrip(".")), []).append(f"`{name}`")
    rows = [(usage, ", ".join(names), does) for (usage, does), names in options.items()]
    return _table(("Command", "Does"), commands) + "\n" + _table(("Option", "Of", "Does"), rows)


def configuration():
    def shown(value):
        if isinstance(value, tuple | dict):
            return "see below" if len(value) > 5 else ", ".join(map(shown, value))
        return f"`{str(value).lower()}`" if value != "" else ""

    fields = RepoConfig.model_fields.items()
    return _table(("Key", "Default", "Meaning"), [(f"`{key}`", shown(f.default), f.description) for key, f in fields])


def critics():
    ordered = sorted(built_in_critics(), key=lambda critic: (critic.activation, critic.name))
    return _table(("Critic", "Runs", "Looks for"), [(f"`{c.name}`", c.activation, c.description) for c in ordered])


def permissions():
    manifest = resources.MANIFEST.read_text(encoding="utf-8")
    events = ", ".join(f"`{event}`" for event in re.findall(r"^  - (\w+)$", manifest, re.MULTILINE))
    rows = re.findall(r"^  (\w+): (read|write)(?: # (.*))?$", manifest, re.MULTILINE)
    return _table(("Permission", "Level", "For"), rows) + f"\nEvents: {events}.\n"


TABLES = {table.__name__: table for table in (comments, command_line, configuration, critics, permissions)}


def refreshed(text):
    return _GENERATED.sub(lambda found: found[1] + TABLES[found[2]]() + found[3], text)


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
