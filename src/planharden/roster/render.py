"""A roster as Markdown, for people, and as JSON, for programs."""

from dataclasses import asdict

from planharden import limits
from planharden.render.json_report import as_json
from planharden.render.templates import render
from planharden.roster.types import Roster

_MOST_ROWS = 500
_MOST_LISTED = 12


def roster_markdown(roster: Roster) -> str:
    rows, most = min(len(roster.tasks), _MOST_ROWS), _MOST_LISTED
    while True:
        text = render("roster", roster=roster, rows=rows, most=most)
        if len(text.encode()) <= limits.POSTED_BYTES or not (rows or most):
            return text
        rows, most = (rows * 3 // 4, most) if rows else (0, most // 2)


def roster_json(roster: Roster) -> str:
    return as_json(
        {
            "subject": roster.subject,
            "tasks": [asdict(task) | {"specialist": next(iter(task.specialists), None)} for task in roster.tasks],
            "roster": {"lead": roster.lead, **asdict(roster.everyone)},
            "rosters": {stack: asdict(team) for stack, team in roster.teams.items()},
            "stacks": [asdict(stack) for stack in roster.stacks],
            "agents": dict(roster.agents),
            "unmatched": roster.unmatched,
            "notes": roster.notes,
        }
    )
