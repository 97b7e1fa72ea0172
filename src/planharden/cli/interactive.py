"""`harden --interactive`: one decision at a time, worst first."""

import sys
from collections.abc import Awaitable, Callable

from planharden.cli.output import notify, show
from planharden.config.commands import Command
from planharden.errors import InputError
from planharden.findings.edits.triage import open_decisions
from planharden.findings.finding import Finding
from planharden.findings.report import Report
from planharden.findings.settling.states import with_finding
from planharden.render.printed.terminal import terminal_decision
from planharden.threads.commands.settle import find, settled_by
from planharden.threads.commands.verb import SettlingContext

_CHOICES = {"a": "accept", "w": "answer", "d": "dismiss", "s": "skip"}
_QUESTIONS = {"answer": "What should the plan say? ", "dismiss": "Why does it not apply? "}
_SKIPS_BEFORE_ASKING = 3


async def interview(report: Report, context: SettlingContext, remember: Callable[[Report], Awaitable[None]]) -> Report:
    """Each answer is remembered as it is given, so stopping at any point loses none."""
    decisions = [finding for _, finding in open_decisions([report])]
    skips = 0
    for position, finding in enumerate(decisions, 1):
        show(terminal_decision(finding, f"{position} of {len(decisions)}"), to_error=True)
        settled = await _settle(*find([report], finding.id), context)
        if settled is None:
            break
        [report] = with_finding([report], settled)
        await remember(report)
        if settled.settled and settled.settled.note:
            notify(f"{settled.id} is {settled.state}: {settled.settled.note}.")
        skips = skips + 1 if settled.state == "skipped" else 0
        if skips == _SKIPS_BEFORE_ASKING and position < len(decisions):
            skips = 0
            if (_ask("That is three skips in a row. Stop here? [Y/n] ") or "y")[0].lower() != "n":
                break
    return report


async def _settle(report: Report, finding: Finding, context: SettlingContext) -> Finding | None:
    """None when the person quits, or the input ends."""
    while (choice := _ask("[a]ccept, [w]rite an answer, [d]ismiss, [s]kip or [q]uit? ")) is not None:
        verb = choice.lower() if choice.lower() in _CHOICES.values() else _CHOICES.get(choice.lower()[:1])
        if choice.lower()[:1] == "q":
            break
        if verb:
            text = _ask(_QUESTIONS[verb]) if verb in _QUESTIONS else ""
            if text is None:
                break
            try:
                return await settled_by(Command(verb, text=text), "you", report, finding, context)
            except InputError as error:
                notify(str(error))
    return None


def _ask(question: str) -> str | None:
    print(question, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip() if line else None
