"""What changed between two versions of a subject, and whether a finding follows from it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

from planharden.findings.finding import Finding
from planharden.plan.multi_file import part_name
from planharden.plan.quotes import fold
from planharden.plan.subject import Document, Subject
from planharden.text.strings import split_lines

Texts = Mapping[str, str]
"""A subject's documents by their paths within its folder, which may be renamed."""

_TICK = re.compile(r"\[[xX]\]")
_NAME = re.compile(r"`([^`\n]{3,80})`|\b((?:U|AC)\d+)\b")
_ALWAYS_SMALL = 12
_NEVER_SMALL = 80
_SMALL_SHARE = 0.2
_SHORTEST_CAUSE = 6


@dataclass(frozen=True)
class Delta:
    # Added and changed lines, and those on either side of a deletion.
    touched: frozenset[tuple[str, int]]
    added: str
    removed: str
    diff: str
    is_small: bool

    def explains(self, finding: Finding) -> bool:
        """It is on a changed line, quotes a change as its cause, or is about a name that was deleted."""
        if any((finding.path, line) in self.touched for line in range(finding.start_line, finding.end_line + 1)):
            return True
        cause = fold(finding.cause.lstrip("+-"))
        if len(cause) >= _SHORTEST_CAUSE and cause in fold(self.added + self.removed):
            return True
        gone = {name for match in _NAME.findall(self.removed) for name in match if name and name not in self.added}
        return any(name in f"{finding.quote} {finding.title} {finding.explanation}" for name in gone)


def texts_of(subject: Subject) -> dict[str, str]:
    return {part_name(subject.name, document.path): document.text for document in subject.documents}


def lines_before(before: Texts, subject: Subject, document: Document) -> list[str]:
    text = (
        next(iter(before.values()))
        if len(before) == len(subject.documents) == 1
        else before.get(part_name(subject.name, document.path))
    )
    return split_lines(text) if text else []


def delta_since(before: Texts, subject: Subject) -> Delta:
    touched: set[tuple[str, int]] = set()
    added, removed, diff = [], [], []
    for document in subject.documents:
        old = [(n, line) for n, line in enumerate(lines_before(before, subject, document), 1) if line.strip()]
        new = [(n, line) for n, line in enumerate(document.lines, 1) if line.strip()]
        matcher = SequenceMatcher(None, [essence(line) for _, line in old], [essence(line) for _, line in new])
        for tag, i, j, k, m in matcher.get_opcodes():
            if tag != "equal":
                around = new[k:m] or new[max(0, k - 1) : k + 1]
                touched.update((document.path, number) for number, _ in around)
                removed += [line for _, line in old[i:j]]
                added += [line for _, line in new[k:m]]
                anchor = document.anchor_at(around[0][0]) if around else None
                diff.append(f"@@ {anchor.key if anchor else ''}")
                diff += [*(f"-{line}" for _, line in old[i:j]), *(f"+{line}" for _, line in new[k:m])]
    if len(before) > 1 or len(subject.documents) > 1:
        kept = texts_of(subject)
        lost = [line for name, text in before.items() if name not in kept for line in split_lines(text)]
        removed, diff = removed + lost, diff + [f"-{line}" for line in lost]
    size, length = max(len(added), len(removed)), sum(len(document.lines) for document in subject.documents)
    is_small = size <= min(_NEVER_SMALL, max(_ALWAYS_SMALL, _SMALL_SHARE * length))
    return Delta(frozenset(touched), "\n".join(added), "\n".join(removed), "\n".join(diff), is_small)


def essence(line: str) -> str:
    return _TICK.sub("[]", "".join(line.split()))
