"""How a plan was read, as JSON and as text."""

from dataclasses import asdict
from typing import Any

from planharden.plan.multi_file import part_name
from planharden.plan.subject import Subject
from planharden.plan.types import Anchor
from planharden.render.escape import printable
from planharden.render.json_report import as_json
from planharden.text.strings import shorten

_Fields = dict[str, Any]


def outline_json(subject: Subject) -> str:
    return as_json(_outline(subject))


def outline_text(subject: Subject) -> str:
    outline = _outline(subject)

    def row(item: _Fields, label: str, text: str) -> str:
        start, end = item.get("start_line") or item["line"], item.get("end_line", 0)
        file = f"{part_name(subject.name, item['document'])}:" if len(subject.documents) > 1 else ""
        where = f"{file}{start}-{end}" if end > start else f"{file}{start}"
        return f"  {where:<9} {label}{shorten(text, 100 - len(label))}"

    def anchor(item: _Fields) -> str:
        return row(item, f"{item['id']:<5}", item["title"]) + (" (struck)" if item["struck"] else "")

    files = {(file["path"], file["action"]): file for file in reversed(outline["files"])}
    parts = {
        "Goal": [row(outline["goal"], "", outline["goal"]["text"])] if outline["goal"] else [],
        "Steps": list(map(anchor, outline["steps"])),
        "Criteria": list(map(anchor, outline["criteria"])),
        "Out of scope": [row(span, "", span["text"]) for span in outline["exclusions"]],
        "Files": [row(file, f"{file['action']:<8}", file["path"]) for file in reversed(files.values())],
    }
    lines = [subject.name, *(f"  {note}" for note in outline["notes"])]
    for heading, rows in parts.items():
        lines += ["", heading, *(rows or ["  none found"])]
    return printable("\n".join(lines))


def _outline(subject: Subject) -> _Fields:
    plans = [(document.path, document.plan) for document in subject.documents]
    goals = [asdict(plan.goal) | {"document": path} for path, plan in plans if plan.goal]
    exclusions = [asdict(span) | {"document": path} for path, plan in plans for span in plan.exclusions]
    return {
        "subject": subject.name,
        "documents": [path for path, _ in plans],
        "goal": goals[0] if goals else None,
        "out_of_scope": exclusions[0] if exclusions else None,
        "exclusions": exclusions,
        **{
            part: [_anchor(anchor, path) for path, plan in plans for anchor in getattr(plan, part)]
            for part in ("steps", "units", "criteria", "sections")
        },
        "files": [
            {"path": file.path, "action": file.action, "line": file.line, "document": path}
            for path, plan in plans
            for file in plan.files
        ],
        "notes": [*subject.left_out, *(note for _, plan in plans for note in plan.notes)],
    }


def _anchor(anchor: Anchor, path: str) -> _Fields:
    return {
        "id": anchor.key,
        "title": anchor.title,
        "start_line": anchor.start_line,
        "end_line": anchor.end_line,
        "struck": anchor.struck,
        **({"level": anchor.level} if anchor.kind == "heading" else {"done": anchor.done}),
        "document": path,
    }
