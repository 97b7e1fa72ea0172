"""`planharden outline`."""

from pathlib import Path

from planharden.cli.targets import resolve_local
from planharden.reading.designs import as_it_is_meant
from planharden.render.escape import printable_json
from planharden.render.printed.outline import outline_json, outline_text


def run_outline(plan: str | None, repo: Path | None, format_: str) -> None:
    target = resolve_local(plan, repo)
    subject = as_it_is_meant(target.subject, target.config)
    print(printable_json(outline_json(subject)) if format_ == "json" else outline_text(subject))
