"""The list of a repository's critics."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.table import Table

from planharden.config.repository import RepoConfig
from planharden.panel.critic import Critic
from planharden.render.json_report import as_json
from planharden.render.printed.terminal import inert_text


def critics_table(critics: Sequence[Critic], config: RepoConfig) -> RenderableType:
    table = Table("Critic", "Runs", "Bundle", "Looks for", box=None, pad_edge=False)
    for critic in sorted(critics, key=lambda critic: (critic.activation, critic.bundle, critic.name)):
        runs = {True: "always", False: "off", None: critic.activation}[config.critics.get(critic.name)]
        origin = f" ({critic.path})" if critic.path else ""
        table.add_row(
            inert_text(critic.name, "bold"), runs, inert_text(critic.bundle), inert_text(critic.description + origin)
        )
    table.columns[0].no_wrap = True
    return table


def critics_json(critics: Sequence[Critic], config: RepoConfig) -> str:
    fields = ("name", "description", "activation", "keywords", "bundle", "stacks", "subjects", "model", "path")
    listed = [{f: getattr(c, f) for f in fields} | {"enabled": config.critics.get(c.name, True)} for c in critics]
    return as_json({"critics": listed})
