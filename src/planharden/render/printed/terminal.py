"""Reports for a terminal. Outside text is never read as markup, and loses its control characters."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from planharden.findings.edits.triage import write_up_of
from planharden.findings.finding import Finding
from planharden.findings.report import Report, Run, Verdict
from planharden.render import phrases
from planharden.render.escape import printable
from planharden.text.strings import shorten

_VERDICT_COLOURS: dict[Verdict, str] = {
    "rethink": "magenta",
    "needs-work": "red",
    "incomplete": "bright_black",
    "partial": "yellow",
    "ready": "green",
}
_GROUP_COLOURS = {"conflict": "magenta", "critical": "red", "high": "red", "medium": "yellow", "low": "cyan"}
_OUTCOME_COLOURS = {"done": "green", "missing": "red", "not checkable": "bright_black"}
_DIFF_COLOURS = {"-": "red", "+": "green", " ": "dim"}


def terminal_report(report: Report, with_edits: bool = True) -> RenderableType:
    """Without edits, for where the diff is printed whole."""
    return Group(
        *_opening(report), *_compared(report), *_findings(report, with_edits), *_folded(report), *_closing(report)
    )


def terminal_decision(finding: Finding, position: str) -> RenderableType:
    heading = Text(f"Decision {position}: {finding.id}, {finding.group}", f"bold {_GROUP_COLOURS[finding.group]}")
    return Group(Text(), heading, *_finding(finding))


def terminal_run(report: Report, run: Run, written: bool) -> RenderableType:
    take = "read the edits, which are written" if written else "take the edits with --write"
    facts = hanging([(Text("·", "dim"), inert_text(fact)) for fact in phrases.run_facts(report, run)])
    step = phrases.next_step(report, take, "settle the decisions with --interactive")
    return Group(Text(), Text(phrases.headline(run)), facts, Text(), Text(f"{phrases.outlook(report)} {step}", "bold"))


def _write_up(finding: Finding) -> Iterator[RenderableType]:
    write_up = write_up_of(finding)
    yield Text.assemble(("Your decision", "bold magenta"), inert_text(f", because {phrases.why_a_decision(finding)}."))
    rows = [
        ("Excluded", finding.exclusion),
        *([("Before", write_up.before), ("After", write_up.after)] if finding.write_up else []),
        ("Users see", write_up.users),
        *(("For", pro) for pro in write_up.pros),
        *(("Against", con) for con in write_up.cons),
        ("Next", write_up.next_action),
        ("Advice", phrases.recommendation(finding)),
    ]
    yield hanging([(Text(name, "dim"), inert_text(text)) for name, text in rows if text], indent=0)


def inert_text(text: str, style: str = "") -> Text:
    return Text(printable(text), style, overflow="fold")


def hanging(rows: Sequence[tuple[Text, RenderableType]], indent: int = 2) -> Table:
    """Labels in a column, with what belongs to each wrapped beside it."""
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for label, content in rows:
        table.add_row(Text(" " * indent) + label, content)
    return table


def _opening(report: Report) -> Iterator[RenderableType]:
    yield inert_text(report.subject, "bold underline")
    clean = phrases.clean_checks(report)
    if clean and report.hold:
        yield Text()
        yield hanging([(Text("✓", "bold green"), Text(clean)), (Text("·", "dim"), inert_text(report.hold.message))])
    warnings = [
        *(f"Rethink the approach: {finding.rethink}" for finding in report.counting if finding.rethink),
        *([report.hold.message] if report.hold and not clean else []),
        *(f"{entry.critic} gave no valid answer: {entry.detail}." for entry in report.failures),
        *phrases.notices(report),
    ]
    if warnings:
        yield Text()
        yield hanging([(Text("!", "bold yellow"), inert_text(warning)) for warning in warnings])


def _compared(report: Report) -> Iterator[RenderableType]:
    if not (report.comparison and report.comparison.rows):
        return
    rows: list[tuple[Text, RenderableType]] = []
    for row in report.comparison.rows:
        lines = [Text.assemble(inert_text(f"{report.comparison.name_of(row.key)} ", "bold"), inert_text(row.title))]
        lines += [inert_text(row.note)] if row.note and row.outcome != "done" else []
        lines += [inert_text(", ".join(map(phrases.place, row.places)), "cyan")] if row.places else []
        rows.append((Text(row.outcome, _OUTCOME_COLOURS.get(row.outcome, "yellow")), Group(*lines)))
    rows += [(Text("not read", "dim"), inert_text(f"{file.path} ({file.why})")) for file in report.comparison.unread]
    yield from (Text(), inert_text(phrases.compared_with(report.comparison).replace("`", "")), Text(), hanging(rows))


def _findings(report: Report, with_edits: bool) -> Iterator[RenderableType]:
    for name, findings in phrases.grouped(report.counting):
        yield Text()
        yield Text(phrases.GROUP_NAMES[name], f"bold {_GROUP_COLOURS[name]}")
        for finding in findings:
            yield Text()
            label = Text(f"{finding.id:<3}", f"bold {_GROUP_COLOURS[name]}")
            yield hanging([(label, Group(*_finding(finding, with_edits or not finding.suggestible)))])


def _finding(finding: Finding, with_edit: bool = True) -> Iterator[RenderableType]:
    yield inert_text(finding.title, "bold")
    where = (f"{finding.path}:{finding.start_line}", shorten(finding.place_name, 40), ", ".join(finding.critics))
    yield inert_text(" · ".join(filter(None, where)), "dim")
    if finding.quote:
        yield hanging([(Text(">", "dim"), inert_text(finding.quote, "italic"))], indent=0)
    yield inert_text(finding.conflict or finding.explanation)
    for vote in finding.votes if finding.conflict else ():
        yield Text.assemble(inert_text(f"{vote.critic}: ", "bold"), inert_text(f"{vote.explanation} {vote.suggestion}"))
    for item in finding.evidence:
        place = f"{item.path}:{item.line}" if item.line else item.path
        yield inert_text(f"{place}  {item.quote}", "cyan")
    if finding.suggestion and not (finding.conflict or (finding.write_up and finding.is_a_choice)):
        yield Text.assemble(("Fix: ", "bold"), inert_text(finding.suggestion))
    if finding.is_a_choice:
        yield from _write_up(finding)
    if with_edit and (diff := phrases.edit_as_diff(finding)):
        styled = [(line, _DIFF_COLOURS[line[0]]) for line in diff]
        yield hanging([(Text(line[0], style), inert_text(line[1:], style)) for line, style in styled], indent=0)


def _folded(report: Report) -> Iterator[RenderableType]:
    lists = {
        "Dismissed": [f"{f.id} {f.title}: {phrases.settlement(f)}" for f in report.findings if f.is_settled],
        "Broken premises": [
            f'{b.ticket} assumes "{b.premise}", but {b.resolved or "this"} says "{b.resolution}"' for b in report.breaks
        ],
        "Tickets": [f"{node.name} {node.title}: {node.status}" for node in report.graph],
        "Looks good": [f"{praise.text} ({praise.critic})" for praise in report.sound],
        "Panel": [
            f"{e.critic}: {e.reason}"
            for e in report.ledger
            if e.status != "not chosen" and e.reason not in ("always on", "")
        ],
        "Structure notes": list(report.notes),
        "Suppressed for low confidence": [f"{f.title} ({', '.join(f.critics)})" for f in report.suppressed],
        "Dropped": [f"{drop.title} ({drop.critic}): {drop.detail}" for drop in report.dropped],
    }
    for heading, items in lists.items():
        if items:
            yield Text()
            yield Text(heading, "bold")
            yield hanging([(Text("·", "dim"), inert_text(item)) for item in items])


def _closing(report: Report) -> Iterator[RenderableType]:
    counts = ", ".join(f"{len(findings)} {name}" for name, findings in phrases.grouped(report.counting))
    nothing = "no findings" if report.complete else "not fully reviewed"
    badge = f" {phrases.VERDICT_NAMES[report.verdict]} "
    yield Text()
    if phrases.clean_checks(report):
        verdict = f" verdict: {report.verdict} until the critics have read it"
        yield Text.assemble((" Checks passed ", "bold reverse cyan"), verdict)
        return
    yield Text.assemble((badge, f"bold reverse {_VERDICT_COLOURS[report.verdict]}"), f" {counts or nothing}")
    if report.comparison and not report.hold:
        yield Text(f" {phrases.cost_line(report.usage)}.", "dim")
    elif not report.hold:
        cost = "" if report.agents and not report.usage.calls else f" {phrases.cost_line(report.usage)}."
        yield Text(f" Critics: {phrases.coverage(report)}.{cost}", "dim")
