"""What a GitHub Actions runner reads: the job summary, a step's outputs, and the log, whose lines it may obey."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from planharden.errors import InputError

if TYPE_CHECKING:
    from planharden.render.summary import Summary
    from planharden.settings import ActionsJob

# The runner takes `::` for a command at the start of a line, and its older form `##[` anywhere.
_COMMAND = re.compile(r"((?:^|\r)[^\S\r\n]*:)(?=:)|(##)(?=\[)", re.MULTILINE)
# GitHub shows nothing of a step's summary that is over 1 MiB.
_SUMMARY_BYTES = 1_000_000
_LEFT_OUT = "The other reports do not fit here. They are in the log.\n"


class _Defused(io.TextIOBase):
    """Passes on whole lines only, so that a command cannot be put together from two writes."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._rest = ""

    def write(self, text: str) -> int:
        lines, end, self._rest = (self._rest + text).rpartition("\n")
        self._stream.write(_COMMAND.sub(r"\g<0> ", lines + end))
        return len(text)

    def flush(self) -> None:
        if not self._stream.closed:
            self._stream.flush()

    def fileno(self) -> int:
        return self._stream.fileno()

    def finish(self) -> None:
        if self._rest:
            self.write("\n")


@contextmanager
def defused_log() -> Iterator[None]:
    """Not `::stop-commands::`, which would spoil JSON on one stream and come too late for the other."""
    out, err = _Defused(sys.stdout), _Defused(sys.stderr)
    with redirect_stdout(out), redirect_stderr(err):
        try:
            yield
        finally:
            out.finish()
            err.finish()


def add_summaries(actions: "ActionsJob", summaries: Sequence["Summary"]) -> None:
    from planharden.render.summary import summary_text

    text = ""
    for summary in (each for each in summaries if each.reports or each.problems or each.proposed):
        part = summary_text(summary) + "\n\n"
        if len((text + part).encode(errors="replace")) > _SUMMARY_BYTES:
            text += _LEFT_OUT
            break
        text += part
    _add_to_summary(actions, text)


def add_failure(actions: "ActionsJob", message: str) -> None:
    from planharden.render.escape import inert

    _add_to_summary(actions, f"## Plan review: incomplete\n\n{inert(message)}\n\n")


def set_output(actions: "ActionsJob", name: str, number: int) -> None:
    if actions.github_output is None:
        raise InputError("GITHUB_OUTPUT is not set.")
    try:
        _append(actions.github_output, f"{name}={number}\n")
    except OSError as error:
        raise InputError(f"GITHUB_OUTPUT cannot be written: {error.strerror}.") from None


def _add_to_summary(actions: "ActionsJob", text: str) -> None:
    try:
        if actions.github_step_summary and text:
            _append(actions.github_step_summary, text)
    except OSError as error:
        print(f"GITHUB_STEP_SUMMARY cannot be written: {error.strerror}.", file=sys.stderr)


def _append(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8", errors="replace") as file:
        file.write(text)
