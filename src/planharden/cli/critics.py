"""`planharden critics`."""

import asyncio
from pathlib import Path

from planharden.cli.local_files import checkout_config
from planharden.cli.output import notify, show
from planharden.cli.targets import root_of
from planharden.errors import InputError
from planharden.git.checkout import open_checkout
from planharden.panel.own_critics import Setup
from planharden.ports.repository import RepositoryError
from planharden.render.escape import printable_json
from planharden.render.printed.critics import critics_json, critics_table
from planharden.review.context import read_setup
from planharden.settings import process_environment


def run_critics(repo: Path | None, format_: str) -> None:
    setup = asyncio.run(_setup(root_of(repo, Path.cwd())))
    if format_ == "json":
        print(printable_json(critics_json(setup.critics, setup.config)))
    else:
        show(critics_table(setup.critics, setup.config))
    for problem in (*setup.problems, *setup.notices):
        notify(str(problem))


async def _setup(root: Path) -> Setup:
    try:
        return await read_setup(checkout_config(root), await open_checkout(root, "", process_environment()))
    except RepositoryError as error:
        raise InputError(f"{root}: {error}") from None
