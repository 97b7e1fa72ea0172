"""Where findings link to. Every address is built here, from parts that GitHub gave us."""

import hashlib
from dataclasses import dataclass, replace
from urllib.parse import quote

from planharden.findings.comparison import Comparison
from planharden.findings.finding import Evidence, Finding
from planharden.findings.report import Report
from planharden.ports.github import Thread


@dataclass(frozen=True)
class Links:
    """With no thread, as for a local file, every link is empty."""

    thread: Thread | None = None

    def to(self, repository: str) -> "Links":
        """Those of another repository on the same server. With no name, these."""
        if not (self.thread and repository):
            return self
        address = self.thread.repository_url.removesuffix(self.thread.repository) + repository
        return Links(replace(self.thread, repository_url=address, default_branch="HEAD"))

    def file(self, revision: str, path: str, start: int = 0, end: int = 0) -> str:
        if not self.thread:
            return ""
        url = f"{self.thread.repository_url}/blob/{quote(revision or self.thread.default_branch)}/{quote(path)}"
        # Without plain=1 GitHub renders Markdown, and a rendered page has no lines to go to.
        return url + (f"?plain=1#L{start}" if start else "") + (f"-L{end}" if end > start else "")

    def ticket(self, name: str) -> str:
        """Only one in this repository, whose name is its number."""
        return f"{self.thread.repository_url}/issues/{name[1:]}" if self.thread and name.startswith("#") else ""

    def in_plan(self, comparison: Comparison, path: str, start: int = 0, end: int = 0) -> str:
        """The version that a change was compared with."""
        there, path = self.to(comparison.claim.repository), path.removeprefix(f"{comparison.claim.repository}:")
        if comparison.issue:
            return there.ticket(f"#{comparison.issue}")
        return there.file(comparison.revision, path, start, end) if comparison.revision else ""

    def in_diff(self, item: Evidence) -> str:
        """GitHub names a file of the diff by the hash of its path, and a line by its side."""
        line = f"{'L' if item.revision else 'R'}{item.line}" if item.line else ""
        file = hashlib.sha256(item.path.encode()).hexdigest()
        return f"{self.thread.url}/files#diff-{file}{line}" if self.thread else ""

    def evidence(self, report: Report, item: Evidence) -> str:
        """A map and its tickets are cited by name, and are no files."""
        if report.comparison:
            return self.in_diff(item)
        if item.revision and item.path.rpartition("#")[2].isdigit():
            return self.ticket(item.path)
        # Another open plan has its commit, and is in this repository.
        if report.about and item.revision in ("", "HEAD") and not f"{item.path}/".startswith(f"{report.subject}/"):
            return self.to(report.about).file("", item.path, item.line)
        is_issue = report.kind in ("map", "ticket") and ("#" in item.path or item.path in ("map", "ticket states"))
        return "" if is_issue else self.file(item.revision or report.revision, item.path, item.line)

    def passage(self, report: Report, item: Evidence) -> str:
        """In a plan or in the repository. An issue's own text has no lines to go to."""
        if report.comparison and self.thread and self.thread.pull:
            return self.file(self.thread.pull.head, item.path, item.line)
        return "" if item.path == report.subject and report.kind != "plan" else self.evidence(report, item)

    def finding(self, report: Report, finding: Finding) -> str:
        if report.comparison:
            return self.in_plan(report.comparison, finding.path, finding.start_line, finding.end_line)
        if report.kind == "plan":
            return self.file(report.revision, finding.path, finding.start_line, finding.end_line)
        if not self.thread:
            return ""
        # Headings in an issue have no ids, so the browser is asked to find the words instead.
        words = quote(finding.section, safe="").replace("-", "%2D")
        return self.thread.url + (f"#:~:text={words}" if words else "")
