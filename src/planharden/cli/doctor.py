"""`planharden doctor`."""

import asyncio

from rich.table import Table

from planharden.cli.output import show
from planharden.render.printed.terminal import inert_text
from planharden.server.doctor.app import of_the_app
from planharden.server.doctor.machine import of_this_machine
from planharden.server.setup.credentials import for_doctor
from planharden.settings import for_command_line, prepare_network

_COLOURS = {"ok": "green", "note": "yellow", "FAIL": "bold red"}


def run_doctor() -> int:
    settings = for_doctor(for_command_line())
    prepare_network(settings)
    results = asyncio.run(of_the_app(settings)) + asyncio.run(of_this_machine(settings))
    table = Table.grid(padding=(0, 2))
    for is_short in (True, True, False):
        table.add_column(no_wrap=is_short, overflow="fold")
    for result in results:
        table.add_row(
            inert_text(result.state, _COLOURS[result.state]),
            inert_text(result.subject, "bold"),
            inert_text(result.found),
        )
        if result.remedy:
            table.add_row("", "", inert_text(f"To mend: {result.remedy}"))
    show(table)
    return int(any(result.state == "FAIL" for result in results))
