"""Prints results on standard output."""

import sys
from collections.abc import Sequence

from rich.console import Console, RenderableType

from planharden.render import phrases
from planharden.render.agent_prompt import agent_prompt
from planharden.render.escape import printable, printable_json
from planharden.render.json_report import reports_json
from planharden.render.printed.sarif import reports_sarif
from planharden.render.printed.terminal import inert_text, terminal_report
from planharden.render.summary import Summary, summary_text

_WIDEST = 100


def print_summary(summaries: Sequence[Summary], format_: str) -> None:
    reports = [report for summary in summaries for report in summary.reports]
    for problem in dict.fromkeys(problem for summary in summaries for problem in summary.problems):
        notify(str(problem))
    if format_ == "json":
        print(printable_json(reports_json(reports)))
    elif format_ == "sarif":
        print(printable_json(reports_sarif(reports)))
    elif format_ == "prompt":
        print("\n\n".join(map(_as_a_prompt, summaries)))
    elif format_ == "markdown":
        text = "\n\n".join(summary_text(summary, most_bytes=None) for summary in summaries)
        # It may hold a patch, which a file must get as it is, and a terminal must not obey.
        print(printable(text) if sys.stdout.isatty() else text)
    else:
        for index, report in enumerate(reports):
            print(end="\n" if index else "")
            show(terminal_report(report))
    if format_ not in ("text", "prompt"):
        for message in dict.fromkeys(report.hold.message for report in reports if report.hold):
            notify(message)


def _as_a_prompt(summary: Summary) -> str:
    verdict, counts = phrases.VERDICT_NAMES[summary.verdict], phrases.tally(summary.reports)
    notes = (" ".join(f"Note: {note}".split()) for report in summary.reports for note in phrases.warnings(report))
    prompt = agent_prompt(summary.reports)
    return printable("\n".join([f"Verdict: {verdict.lower()} ({counts}).", *notes, *(["", *prompt] if prompt else [])]))


def show(renderable: RenderableType, to_error: bool = False) -> None:
    console = Console(highlight=False, stderr=to_error)
    console.width = min(console.width, _WIDEST)
    with console.capture() as captured:
        console.print(renderable)
    # Tables pad their rows to the full width, which is clutter in a file or a pipe.
    print("\n".join(line.rstrip(" ") for line in captured.get().split("\n")), end="", file=console.file)


def notify(message: str) -> None:
    Console(stderr=True, highlight=False).print(inert_text(message, "yellow"), soft_wrap=True)
