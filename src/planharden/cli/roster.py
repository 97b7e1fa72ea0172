"""`planharden roster`."""

import asyncio
from pathlib import Path

from planharden.cli.context import checkout_of
from planharden.cli.targets import Local, resolve_local
from planharden.render.escape import printable_json
from planharden.roster.read import roster
from planharden.roster.render import roster_json, roster_markdown
from planharden.roster.types import Roster


def run_roster(plan: str | None, repo: Path | None, format_: str) -> None:
    built_by = asyncio.run(_roster(resolve_local(plan, repo)))
    print(printable_json(roster_json(built_by)) if format_ == "json" else roster_markdown(built_by))


async def _roster(target: Local) -> Roster:
    checkout = await checkout_of(target)
    head = None if isinstance(checkout, str) else checkout.head
    return await roster(target.subject, head, head)
