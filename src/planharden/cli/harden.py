"""`planharden harden`."""

import asyncio
import sys
from dataclasses import replace
from pathlib import Path

from planharden.cli.context import open_context, request_of
from planharden.cli.interactive import interview
from planharden.cli.local.memory import remembering
from planharden.cli.local.reviewing import next_round
from planharden.cli.local.settling import settling_context
from planharden.cli.local.writing import write_changes
from planharden.cli.output import notify, show
from planharden.cli.progress import showing_progress
from planharden.cli.targets import Local, resolve_local
from planharden.errors import InputError
from planharden.findings.edits.combine import Change
from planharden.findings.edits.triage import wanted_changes
from planharden.findings.report import Report
from planharden.render.escape import printable_json, revealed
from planharden.render.json_report import reports_json
from planharden.render.patch import Patch, patch_of
from planharden.render.printed.terminal import terminal_report, terminal_run
from planharden.review.loop import harden


def run_harden(
    plan: str | None, repo: Path | None, panel: list[tuple[str, str]], write: bool, interactive: bool, as_json: bool
) -> int:
    """The diff alone goes to standard output, so that it can be piped to `git apply`."""
    if plan == "-" and (write or interactive):
        raise InputError("--write and --interactive need a file, not standard input.")
    target = resolve_local(plan, repo)
    report, changes = asyncio.run(_harden(target, panel, interactive))
    patches = [
        patch_of(document, target.saved[document.path][1] if target.saved else None, own, [])
        for document in target.subject.documents
        if (own := [change for change in changes if change.path == document.path])
    ]
    if as_json:
        print(printable_json(reports_json([report], diff="".join(patch.text for patch in patches))))
    else:
        _print_patches(patches)
    if write:
        write_changes(target, changes)
    if report.run:
        show(terminal_run(report, report.run, written=write), to_error=True)
    return 3 if report.failures or (report.run and report.run.stopped == "incomplete") else 0


def _print_patches(patches: list[Patch]) -> None:
    sys.stdout.flush()
    for patch in patches:
        # A pipe or a file must get the bytes as they are, and a terminal must not obey them.
        shown = revealed(patch.text.replace("\r\n", "\n")).encode() if sys.stdout.isatty() else None
        sys.stdout.buffer.write(shown or patch.data or patch.text.encode())
    sys.stdout.flush()


async def _harden(target: Local, panel: list[tuple[str, str]], interactive: bool) -> tuple[Report, list[Change]]:
    with showing_progress() as progress:
        async with open_context(progress) as cli, remembering(cli.plans, target) as remembered:
            first, context = await next_round(cli, target, remembered, request_of(panel))
            for problem in context.setup.problems:
                notify(str(problem))
            hardened = await harden(target.subject, first, context, remembered.state.next_id)
            remembered.plan = replace(remembered.plan, state=replace(remembered.state, next_id=hardened.next_id))
            remembered.record(hardened.report)
            remembered.save()
    show(terminal_report(hardened.report, with_edits=False), to_error=True)
    if not interactive:
        return hardened.report, hardened.changes
    async with open_context() as cli, remembering(cli.plans, target) as remembered:

        async def remember(report: Report) -> None:
            remembered.record(report)
            remembered.save()

        report = await interview(hardened.report, settling_context(cli, target, remembered), remember)
    return report, wanted_changes(report, target.subject)
