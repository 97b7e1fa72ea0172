"""Each call's progress, on standard error: a live list in a terminal, a line per result elsewhere."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from planharden.ports.model import Progress
from planharden.render.printed.terminal import inert_text

_MARKS = {"waiting": Text("·", "dim"), "done": Text("✓", "green"), "failed": Text("✗", "red")}


class _Board:
    def __init__(self) -> None:
        self.calls: dict[str, tuple[str, float, float]] = {}
        self._spinner = Spinner("dots", style="cyan")

    def update(self, name: str, state: str) -> None:
        now = time.monotonic()
        started = now if state == "reading" or name not in self.calls else self.calls[name][1]
        self.calls = self.calls | {name: (state, started, now)}

    def __rich__(self) -> RenderableType:
        table = Table.grid(padding=(0, 1))
        for name, (state, started, changed) in self.calls.items():
            seconds = (time.monotonic() if state == "reading" else changed) - started
            detail = state if state == "waiting" else f"{state} {seconds:.0f} s"
            table.add_row(_MARKS.get(state, self._spinner), inert_text(name), Text(detail, "dim"))
        return table


@contextmanager
def showing_progress() -> Iterator[Progress]:
    console, board = Console(stderr=True, highlight=False), _Board()
    if console.is_terminal:
        with Live(board, console=console, transient=True, redirect_stdout=False):
            yield board.update
        return

    def print_line(name: str, state: str) -> None:
        if state != "waiting":
            console.print(inert_text(f"{name}: {state}"), soft_wrap=True)

    yield print_line
