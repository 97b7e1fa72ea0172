"""`planharden harden`."""

import asyncio
import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from planharden import limits
from planharden.cli.context import CliContext, checkout_of, open_context, request_of
from planharden.cli.interactive import interview
from planharden.cli.output import notify, show
from planharden.cli.progress import showing_progress
from planharden.cli.targets import Local, resolve_local
from planharden.errors import InputError
from planharden.findings.edits.combine import Change
from planharden.findings.edits.triage import wanted_changes
from planharden.findings.edits.write_file import rewrite
from planharden.findings.report import Report
from planharden.render.escape import revealed
from planharden.render.patch import patch_of
from planharden.render.printed.terminal import terminal_report, terminal_run
from planharden.review.loop import harden
from planharden.review.review import review
from planharden.state.thread import ThreadState
from planharden.text.decode import read_file
from planharden.threads.commands.verb import SettlingContext


def run_harden(
    plan: str | None, repo: Path | None, panel: list[tuple[str, str]], write: bool, interactive: bool
) -> int:
    """The diff alone goes to standard output, so that it can be piped to `git apply`."""
    if plan == "-" and (write or interactive):
        raise InputError("--write and --interactive need a file, not standard input.")
    target = resolve_local(plan, repo)
    report, changes = asyncio.run(_harden(target, panel, interactive))
    for document in target.subject.documents:
        if own := [change for change in changes if change.path == document.path]:
            patch = patch_of(document, target.saved[document.path][1] if target.saved else None, own, [])
            sys.stdout.flush()
            # A pipe or a file must get the bytes as they are, and a terminal must not obey them.
            shown = revealed(patch.text.replace("\r\n", "\n")).encode() if sys.stdout.isatty() else None
            sys.stdout.buffer.write(shown or patch.data or patch.text.encode())
    sys.stdout.flush()
    if write:
        _write(target, changes)
    if report.run:
        show(terminal_run(report, report.run, written=write), to_error=True)
    return 3 if report.failures or (report.run and report.run.stopped == "incomplete") else 0


async def _harden(target: Local, panel: list[tuple[str, str]], interactive: bool) -> tuple[Report, list[Change]]:
    with showing_progress() as progress:
        async with open_context(progress) as cli:
            state = await cli.recall(target)
            context = await cli.context(target, request_of(panel, state))
            for problem in context.setup.problems:
                notify(str(problem))
            first = (await review(target.subject, context, next(iter(state.reports), None))).report
            state = replace(state.recorded([first]), generation=context.request.generation)
            hardened = await harden(target.subject, state.reports[0], context, state.next_id)
            state = replace(state, reports=(hardened.report,), next_id=hardened.next_id)
            await cli.remember(target, state)
    show(terminal_report(hardened.report, with_edits=False), to_error=True)
    if not interactive:
        return hardened.report, hardened.changes
    async with open_context(lambda name, state: None) as cli:
        report = await _decide(cli, target, state)
    return report, wanted_changes(report, target.subject)


async def _decide(cli: CliContext, target: Local, state: ThreadState) -> Report:
    context = SettlingContext(
        subjects={target.subject.name: target.subject},
        repository=lambda: checkout_of(target),
        calls=cli.services.calls(str(target.root), target.config.concurrency, state.generation),
        model=cli.services.policy.model,
    )
    return await interview(
        state.reports[0], context, lambda report: cli.remember(target, replace(state, reports=(report,)))
    )


def _write(target: Local, changes: list[Change]) -> None:
    """Every file is checked before any is written."""
    contents = {}
    for name, (path, data) in target.saved.items():
        if edits := [change.edit for change in changes if change.path == name]:
            if not path.exists():
                raise InputError(f"{name} is not on disk, so nothing was written. Check it out, and run this again.")
            if read_file(path, limits.PLAN_BYTES) != data:
                raise InputError(f"{name} changed while it was being reviewed, so nothing was written. Run it again.")
            contents[path] = rewrite(data, edits)
    for path, data in contents.items():
        try:
            _replace(path, data)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _replace(path: Path, data: bytes) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".planharden-") as folder:
        with (new := Path(folder) / path.name).open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        shutil.copymode(path, new)
        new.replace(path)
