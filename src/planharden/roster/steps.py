"""What each step of a subject says, and which files it touches."""

import posixpath
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass

from planharden.checks.paths.files import from_document
from planharden.plan.subject import Subject
from planharden.ports.repository import Tree
from planharden.roster.wording import Wording


@dataclass(frozen=True)
class RosterStep:
    id: str
    title: str
    path: str
    line: int
    heading: Wording
    # Its prose and its files' names. Code is left out: it is full of words that the step is not about.
    wording: Wording
    changed: tuple[str, ...]
    mentioned: tuple[str, ...]


def read_steps(subject: Subject, tree: Tree) -> list[RosterStep]:
    uses = Counter(step.key for document in subject.documents for step in document.plan.steps if not step.struck)
    by_name = defaultdict(list)
    for path in tree.paths:
        by_name[path.rpartition("/")[2]].append(path)

    def located(path: str, document: str) -> str:
        """Plans give paths from the top, from the plan, or from a package."""
        path = posixpath.normpath(path.replace("\\", "/")).lstrip("/")
        if path.startswith("../"):
            return from_document(path, document)
        if path in tree.paths:
            return path
        longer = [each for each in by_name.get(path.rpartition("/")[2], ()) if each.endswith(f"/{path}")]
        return longer[0] if len(longer) == 1 else path

    steps = []
    for document in subject.documents:
        files = sorted(document.plan.files, key=lambda file: file.line)
        paths = {path: located(path, document.path) for path in {file.path for file in files}}
        prose = sorted((b for b in document.plan.blocks if b.kind != "code"), key=lambda block: block.start_line)
        file_lines, prose_lines = [file.line for file in files], [block.start_line for block in prose]
        for step in document.plan.steps:
            if step.struck:
                continue
            own = files[bisect_left(file_lines, step.start_line) : bisect_right(file_lines, step.end_line)]
            blocks = prose[bisect_left(prose_lines, step.start_line) : bisect_right(prose_lines, step.end_line)]
            steps.append(
                RosterStep(
                    step.key if uses[step.key] == 1 else f"{posixpath.basename(document.path)}:{step.key}",
                    step.title,
                    document.path,
                    step.start_line,
                    Wording(step.title),
                    Wording("\n".join([step.title, *(block.text for block in blocks), *(file.path for file in own)])),
                    tuple(dict.fromkeys(paths[file.path] for file in own if file.action != "mention")),
                    tuple(dict.fromkeys(paths[file.path] for file in own if file.action == "mention")),
                )
            )
    return steps
