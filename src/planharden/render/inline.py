"""The text of inline comments, and of the review that carries them."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from planharden.config.repository import RepoConfig
from planharden.findings.edits.combine import Change
from planharden.findings.finding import Finding
from planharden.findings.report import Report
from planharden.ports.github import InlineComment
from planharden.render import markers
from planharden.render.links import Links
from planharden.render.templates import render

_SUGGESTION = re.compile(r"^`{3,}suggestion$", re.MULTILINE)


@dataclass(frozen=True)
class InlineContent:
    """What one inline comment says."""

    report: Report
    # The findings whose thread this is, and others that its suggestion also settles.
    own: Sequence[Finding]
    also: Sequence[Finding]
    change: Change | None
    round: int
    superseded: bool = False

    @property
    def look(self) -> str:
        """Changes exactly when the comment should be rewritten, and not with every new commit in its links."""
        said: list[tuple[str, ...]] = [(f.id, f.state, f.severity, f.triage if f.counts else "") for f in self.own]
        said += [(f.id, "edit", str(f.talk.edits), "") for f in self.own if f.talk and f.talk.edits]
        block = (self.change.edit.after, self.change.findings) if self.change else None
        return hashlib.sha256(repr((said, block)).encode()).hexdigest()[:8] + ("s" if self.change else "")

    def parts(self, links: Links, config: RepoConfig) -> tuple[str, str]:
        """Its marker and its text."""
        marker = markers.finding_marker(self.own, self.also, self.look, self.report, self.round)
        return marker, render("finding", thread=self, report=self.report, links=links, config=config)


def suggestion_key(change: Change) -> str:
    return (
        "s" + hashlib.sha256(repr((change.findings, change.edit.before, change.edit.after)).encode()).hexdigest()[:12]
    )


def review_body(comments: Sequence[InlineComment], sticky_url: str) -> str:
    suggestions = sum(bool(_SUGGESTION.search(comment.body)) for comment in comments)
    text = render("review", count=len(comments), suggestions=suggestions, sticky_url=sticky_url)
    return f"{markers.marker('review')}\n{text}"
