"""Gathers the accepted decisions that a plan must keep to, and brings an earlier report up to them."""

import asyncio
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from planharden import limits
from planharden.config.repository import RepoConfig
from planharden.errors import UnreadableError
from planharden.findings.finding import DECISIONS
from planharden.findings.report import LedgerEntry, NotReviewed, Report
from planharden.plan.subject import Subject, read_document
from planharden.plan.wayfinder import Issue, lines_of, references
from planharden.ports.repository import Repository, RepositoryError, Revisions
from planharden.reading.related_issues import RelatedIssues
from planharden.review.context import ReviewContext
from planharden.review.decision_records.contradictions import under_records
from planharden.review.decision_records.parse import DecisionRecord, superseded_by_others
from planharden.review.decision_records.relevance import Excerpt, relevant
from planharden.text.decode import decode
from planharden.text.masking import masked
from planharden.text.secret_files import looks_secret
from planharden.text.strings import counted

MOST_RECORDS = 2000
_MOST_LINKS = 10
_ABOUT_A_MAP = re.compile(r"\b(?:map|wayfinder)\b", re.IGNORECASE)
_UNFILLED = "[PRINCIPLE_1_NAME]"
_WITHHELD = "A map that the plan links to was left out, as its repository is private and this one is public."
_CHANGED = NotReviewed("records", "The decision records have changed since this review. Comment `/harden review`.")


@dataclass(frozen=True)
class RelevantRecords:
    """The decisions before one review."""

    binding: Mapping[str, DecisionRecord] = field(default_factory=dict)
    # Those that the critic is to read, and how many were related to the plan.
    shown: tuple[Excerpt, ...] = ()
    related: int = 0
    # Records of earlier findings about which nothing can be said now.
    unknown: frozenset[str] = frozenset()
    # There are records, and they could not be fetched.
    unreadable: bool = False
    # The default branch, for links.
    revision: str = ""
    notices: tuple[str, ...] = ()

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(excerpt.record.key for excerpt in self.shown)

    @property
    def reason(self) -> str:
        nearest = f", the nearest of {self.related} related" if self.related > len(self.shown) else ""
        return f"{len(self.shown)} of {counted(len(self.binding), 'accepted record')}{nearest}"

    def unseen(self, entry: LedgerEntry | None) -> tuple[Excerpt, ...]:
        return tuple(e for e in self.shown if entry is None or e.record.key not in entry.records)


def entry_of(report: Report) -> LedgerEntry | None:
    return next((entry for entry in report.ledger if entry.critic == DECISIONS), None)


async def load_records(subject: Subject, context: ReviewContext, earlier: Report) -> RelevantRecords:
    config = context.setup.config
    cited = {name for finding in earlier.findings for name in finding.records}
    is_off = False in (config.checks.get("decisions"), config.critics.get(DECISIONS))
    # A repository's own critic of that name may have another job.
    is_off = is_off or any(c.name == DECISIONS and c.activation != "records" for c in context.setup.critics)
    if is_off or subject.is_wayfinder or (isinstance(context.calls, NotReviewed) and not earlier.ledger and not cited):
        return RelevantRecords(unknown=frozenset(cited))
    notices: list[str] = []
    try:
        if isinstance(context.repository, str):
            raise RepositoryError(context.repository)
        files, skipped = await _binding_files(subject, context.repository, config, notices)
        unreadable = False
    except RepositoryError:
        files, skipped = [], {name for name in cited if not _is_map(name)}
        entry = entry_of(earlier)
        had_files = entry is not None and (entry.failed or bool(entry.records))
        unreadable = had_files or bool(config.decision_paths) or not isinstance(context.repository, str)
    maps = await _linked_maps(subject, context.related, notices) if context.related else []
    records = [*files, *(record for record in maps if record.text)]
    pinned = {name for finding in earlier.counting for name in finding.records}
    shown, related = await asyncio.to_thread(relevant, subject, records, pinned) if records else ([], 0)
    # Taking the link to a map out of a plan settles nothing.
    unlinked = set(filter(_is_map, cited)) - {record.name for record in maps}
    branch = context.related.snapshot.thread.default_branch if context.related else ""
    return RelevantRecords(
        binding={record.name: record for record in records},
        shown=tuple(shown),
        related=related,
        unknown=frozenset(skipped | unlinked),
        unreadable=unreadable,
        revision="HEAD" if context.about else branch,
        notices=tuple(notices),
    )


def under_decisions(earlier: Report, subject: Subject, decisions: RelevantRecords) -> Report:
    """Settles what a record no longer supports. A review that has not read a relevant record is no longer complete."""
    findings = tuple(under_records(finding, decisions.binding, decisions.unknown) for finding in earlier.findings)
    report, entry = replace(earlier, findings=findings), entry_of(earlier)
    reviewed = earlier.digest == subject.digest and any(other.answered for other in earlier.ledger)
    if entry and not decisions.unreadable and not set(entry.records) <= set(decisions.keys):
        # A record that leaves and comes back is read again.
        entry = replace(entry, records=tuple(key for key in entry.records if key in decisions.keys))
        report = replace(report, ledger=tuple(entry if e.critic == DECISIONS else e for e in report.ledger))
    if not reviewed or not decisions.unseen(entry) or (entry and not entry.answered):
        return report
    owed = replace(entry or LedgerEntry(DECISIONS, "not run"), status="not run", reason=decisions.reason, saw="")
    ledger = sorted((*(other for other in earlier.ledger if other.critic != DECISIONS), owed), key=lambda e: e.critic)
    return replace(report, ledger=tuple(ledger), hold=earlier.hold or _CHANGED)


async def _binding_files(
    subject: Subject, revisions: Revisions, config: RepoConfig, notices: list[str]
) -> tuple[list[DecisionRecord], set[str]]:
    """The default branch's accepted records, less those that the head supersedes; and the paths that were not read."""
    own = {document.path for document in subject.documents}
    records, skipped = await _read(revisions.trusted, config, own)
    if skipped:
        notices.append(
            f"{counted(len(skipped), 'decision record')} could not be read, such as `{min(skipped)}`. "
            f"The limit is {MOST_RECORDS:,} text files of {limits.CONFIG_BYTES // limits.KIB} KiB."
        )
    has_own_head = records and revisions.head is not revisions.trusted
    at_head = (await _read(revisions.head, config, own))[0] if has_own_head else []

    def binding() -> list[DecisionRecord]:
        unchanged = set(records)
        proposed = [record for record in at_head if record not in unchanged]
        gone = superseded_by_others(records, [*records, *proposed])
        gone |= {record.name for record in proposed if record.status == "superseded"}
        return [record for record in records if record.status == "accepted" and record.name not in gone]

    return await asyncio.to_thread(binding), skipped


async def _read(
    repository: Repository, config: RepoConfig, own: Collection[str]
) -> tuple[list[DecisionRecord], set[str]]:
    tree = await repository.tree()
    found = await asyncio.to_thread(lambda: sorted(filter(config.is_decision_record, tree.paths)))
    paths = [path for path in found if path not in own and path not in tree.symlinks and not looks_secret(path)]
    # Records are numbered, so past the limit the newest are kept.
    contents = await repository.read(paths[-MOST_RECORDS:], limits.CONFIG_BYTES) if paths else {}
    records = await asyncio.to_thread(lambda: [r for path in sorted(contents) if (r := _record(path, contents[path]))])
    skipped = set(paths[:-MOST_RECORDS]) | (contents.keys() - {record.name for record in records})
    return [record for record in records if record.text.strip() and _UNFILLED not in record.text], skipped


def _record(path: str, data: bytes) -> DecisionRecord | None:
    try:
        text = masked(decode(data, path, limits.CONFIG_BYTES)[0])
    except UnreadableError:
        return None
    return DecisionRecord(path, text, "constitution" if path.lower().endswith("constitution.md") else "record")


async def _linked_maps(subject: Subject, related_issues: RelatedIssues, notices: list[str]) -> list[DecisionRecord]:
    repository = related_issues.own.repository
    lines = [line for document in subject.documents for line in document.lines if "#" in line or "/issues/" in line]
    lines.sort(key=lambda line: not _ABOUT_A_MAP.search(line))
    linked = list(dict.fromkeys(reference for line in lines for reference in references(line, repository)))
    # A copy, so that what is withheld from one plan is not reported of another.
    related_issues = replace(related_issues, withheld=False)
    maps = await asyncio.gather(*map(related_issues.linked_map, linked[:_MOST_LINKS]))
    if related_issues.withheld:
        notices.append(_WITHHELD)
    return [DecisionRecord(issue.name_in(repository), _decisions_so_far(issue), "map") for issue in maps if issue]


def _decisions_so_far(map_: Issue) -> str:
    try:
        body = read_document("map", map_.body.encode(errors="replace"))
    except UnreadableError:
        return ""
    lines = (re.sub(r"~~[^~]+~~", "", line) for _, line in lines_of(body.text, body.plan, "decisions"))
    return "\n".join(line for line in lines if re.search(r"[^\W\d]", line))


def _is_map(name: str) -> bool:
    return bool(re.search(r"#\d+$", name))
