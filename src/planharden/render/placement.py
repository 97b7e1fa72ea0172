"""Where each finding and each change goes: an old comment, a new one, or the summary's patch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from planharden import limits
from planharden.config.repository import RepoConfig
from planharden.findings.edits.combine import Change
from planharden.findings.edits.triage import wanted_changes
from planharden.findings.finding import STALE, Finding, rank
from planharden.findings.report import Report
from planharden.plan.subject import Subject
from planharden.ports.github import ChangedFile, Comment, InlineComment
from planharden.render import markers
from planharden.render.comments import fitted
from planharden.render.inline import InlineContent, suggestion_key
from planharden.render.links import Links
from planharden.render.patch import HUNK_HEADER, suggested_and_patched
from planharden.state.thread import ThreadState


@dataclass(frozen=True)
class Destination:
    """The pull request or issue as it stands."""

    subjects: Mapping[str, Subject]
    files: Sequence[ChangedFile]
    inline: Sequence[Comment]
    links: Links
    config: RepoConfig
    # Only a command earns a finding that has a thread a second comment, for a new suggestion.
    commanded: bool


@dataclass
class Layout:
    new: list[InlineComment] = field(default_factory=list)
    updates: list[tuple[Comment, str]] = field(default_factory=list)
    newly_fixed: list[int] = field(default_factory=list)
    # The address of each finding's comment, which is empty for a new one.
    threads: dict[str, str] = field(default_factory=dict)
    # And that of the comment which holds each suggestion.
    hosts: dict[Change, str] = field(default_factory=dict)
    # By subject. Only a run of the loop or a person's acceptance gets a patch.
    suggested: dict[str, list[Change]] = field(default_factory=dict)
    patched: dict[str, list[Change]] = field(default_factory=dict)
    offered: dict[str, int] = field(default_factory=dict)


def lay_out(state: ThreadState, page: Destination, may_post: bool) -> Layout:
    planner = _Planner(state, page)
    if may_post:
        planner.choose_new()
    planner.divide()
    planner.write_new()
    planner.update_old()
    return planner.layout


class _Planner:
    def __init__(self, state: ThreadState, page: Destination) -> None:
        self._state, self._page = state, page
        self._reports = [report for report in state.reports if report.subject in page.subjects]
        self._findings = {f.id: (f, report) for report in self._reports for f in report.findings}
        self._changes = {r.subject: wanted_changes(r, page.subjects[r.subject]) for r in self._reports}
        plans = {d.path for subject in page.subjects.values() if subject.kind == "plan" for d in subject.documents}
        self._hunks = {file.path: Hunks(file.patch) for file in page.files if file.path in plans}
        self._old = markers.inline_threads(page.inline)
        self.layout = Layout(
            threads={id_: comment.url for id_, comment in markers.inline_by_finding(page.inline).items()},
            offered={key: old.round for old in self._old for key in old.own} | state.offered,
        )
        self._hosts = {
            change: old.comment
            for report in self._reports
            for change in self._changes[report.subject]
            for old in self._old
            if (old.comment.path, old.comment.lines) == (change.path, _lines(change))
            if set(old.own + old.also) & set(change.findings) and self._can_suggest(change, report)
        }
        self.layout.hosts = {change: comment.url for change, comment in self._hosts.items()}
        self._chosen: list[tuple[Finding, Change | None]] = []

    def choose_new(self) -> None:
        """Worst first, up to the round's cap. What a person accepted is not held to the cap."""
        offered = self.layout.offered
        room = self._page.config.max_inline
        room -= sum(key[0] == "F" and n == self._state.round for key, n in offered.items())
        taken: set[str] = set()
        for finding, report in sorted(self._findings.values(), key=lambda pair: rank(pair[0])):
            change = next((c for c in self._changes[report.subject] if finding.id in c.findings), None)
            if change and (
                change in self._hosts or suggestion_key(change) in offered or not self._can_suggest(change, report)
            ):
                change = None
            hunks = self._hunks.get(finding.path) if report.kind == "plan" else None
            if finding.id in offered:
                wanted = change is not None and self._page.commanded
            else:
                wanted = bool(change or (hunks and hunks.visible_part(finding.start_line, finding.end_line)))
            # A change on another branch is news for the summary, and worth no notification.
            wanted = wanted and finding.critics != (STALE,)
            wanted = wanted and (finding.state == "accepted" or not finding.is_minor)
            if wanted and finding.counts and finding.id not in taken and (room > 0 or finding.state == "accepted"):
                self._chosen.append((finding, change))
                taken.update(change.findings if change else ())
                room -= 1

    def divide(self) -> None:
        possible = {*self._hosts, *(change for _, change in self._chosen if change)}
        for report in self._reports:
            changes, subject = self._changes[report.subject], self._page.subjects[report.subject]
            suggested = [change for change in changes if change in possible]
            if report.run or any(finding.state == "accepted" for finding in report.findings):
                parts = [suggested_and_patched(document, changes, possible) for document in subject.documents]
                suggested = [change for part, _ in parts for change in part]
                self.layout.patched[report.subject] = [change for _, part in parts for change in part]
            self.layout.suggested[report.subject] = suggested

    def write_new(self) -> None:
        layout = self.layout
        for finding, wanted in self._chosen:
            report = self._findings[finding.id][1]
            change = wanted if wanted in layout.suggested[report.subject] else None
            named = [self._findings[id_][0] for id_ in change.findings] if change else [finding]
            own = [each for each in named if each.id not in layout.offered]
            thread = InlineContent(report, own, [each for each in named if each not in own], change, self._state.round)
            lines = (
                _lines(change)
                if change
                else self._hunks[finding.path].visible_part(finding.start_line, finding.end_line)
            )
            body = "\n".join(thread.parts(self._page.links, self._page.config))
            if lines and (own or change) and len(body.encode()) <= limits.POSTED_BYTES:
                layout.new.append(InlineComment(finding.path, lines, body))
                layout.threads.update({each.id: "" for each in own})
                keys = [*(each.id for each in own), *([suggestion_key(change)] if change else [])]
                layout.offered.update(dict.fromkeys(keys, self._state.round))
            elif change:
                layout.suggested[report.subject].remove(change)
                layout.patched.setdefault(report.subject, []).append(change)

    def update_old(self) -> None:
        for old in self._old:
            if not all(id_ in self._findings for id_ in old.own + old.also):
                continue
            report = self._findings[(old.own + old.also)[0]][1]
            change = next((c for c in self.layout.suggested[report.subject] if self._hosts.get(c) == old.comment), None)
            own = [self._findings[id_][0] for id_ in old.own]
            also = [self._findings[id_][0] for id_ in (change.findings if change else old.also) if id_ not in old.own]
            superseded = old.look.endswith("s") and not change and any(f.counts for f in own + also)
            thread = InlineContent(report, own, also, change, old.round, superseded)
            if thread.look != old.look:
                self.layout.updates.append((old.comment, fitted(*thread.parts(self._page.links, self._page.config))))
                if all(f.state == "fixed" for f in own + also):
                    self.layout.newly_fixed.append(old.comment.id)

    def _can_suggest(self, change: Change, report: Report) -> bool:
        document, hunks = self._page.subjects[report.subject].document(change.path), self._hunks.get(change.path)
        if not (document and hunks and report.kind == "plan"):
            return False
        loses_mark = change.edit.start_line == 1 and bool(document.saved_as.mark)
        return document.saved_as.plain and not loses_mark and hunks.can_suggest(*_lines(change))


def _lines(change: Change) -> tuple[int, int]:
    return change.edit.start_line, change.edit.end_line


@dataclass
class Hunk:
    first: int
    last: int
    # Lines that have a deleted line just above them.
    below_deletion: set[int] = field(default_factory=set)


class Hunks:
    """One comment outside a hunk, or across two, makes GitHub refuse the whole review."""

    def __init__(self, patch: str) -> None:
        self._hunks: list[Hunk] = []
        for line in patch.split("\n"):
            if header := HUNK_HEADER.match(line):
                self._hunks.append(Hunk(int(header["new"]), int(header["new"]) - 1))
            elif self._hunks and line[:1] in (" ", "+"):
                self._hunks[-1].last += 1
            elif self._hunks and line[:1] == "-":
                self._hunks[-1].below_deletion.add(self._hunks[-1].last + 1)

    def visible_part(self, start: int, end: int) -> tuple[int, int] | None:
        parts = ((max(start, hunk.first), min(end, hunk.last)) for hunk in self._hunks)
        return next((part for part in parts if part[0] <= part[1]), None)

    def can_suggest(self, start: int, end: int) -> bool:
        """GitHub cannot apply a suggestion whose range has a deleted line inside it."""
        return any(
            hunk.first <= start and end <= hunk.last and hunk.below_deletion.isdisjoint(range(start + 1, end + 1))
            for hunk in self._hunks
        )
