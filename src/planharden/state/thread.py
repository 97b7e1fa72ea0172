"""What is remembered about one pull request or issue."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from pydantic import TypeAdapter

from planharden.config.options import Options
from planharden.config.yamlfile import Problem
from planharden.findings.report import Report
from planharden.state.upgrade import upgraded

# What was settled elsewhere has an id that starts so, for the editor to name it by, until it is numbered.
INHERITED = "F0"


@dataclass(frozen=True, kw_only=True)
class PendingCommit:
    """What an `apply` is about to commit."""

    comment: int
    parent: str
    # The digest of each file as the commit leaves it.
    files: dict[str, str] = field(default_factory=dict)
    taken: tuple[str, ...]
    left_out: tuple[tuple[str, str], ...]
    suppressed: int


@dataclass(frozen=True, kw_only=True)
class ThreadState:
    reports: tuple[Report, ...] = ()
    # Reports of plans that have left the pull request. If one returns, so do its ids.
    shelved: tuple[Report, ...] = ()
    next_id: int = 1
    # Counts the times that any report moved on to a new round; max_inline applies to each.
    round: int = 0
    # Files that a command named, beyond those that the plan patterns match.
    named: tuple[str, ...] = ()
    # The newest comment whose commands were carried out.
    answered: int = 0
    # The same among inline comments, in state from before they had keys.
    answered_inline: int = 0
    # The keys of those that are inline, in a review, or edited into a comment; and the time from which such count.
    answered_keys: tuple[int, ...] = ()
    keys_from: str = ""
    # The last `apply` that made a commit, and the reply to it. A job that runs again goes on from there.
    committed: tuple[int, str] = (0, "")
    # A commit that was sent, and whose answer has not come.
    committing: PendingCommit | None = None
    # The first comments of the threads that were seen resolved. Each resolution counts once.
    resolved: tuple[int, ...] = ()
    # The comment that holds the pasted plan.
    pasted: int = 0
    locks: tuple[str, ...] = ()
    # Part of the key of stored replies; `fresh` changes it.
    generation: int = 0
    # Rounds that called critics since a person last asked for one.
    auto_rounds: int = 0
    # The options of a panel that awaits `/harden run`.
    awaiting: Options | None = None
    awaiting_loop: bool = False
    # The digest of the text when someone with permission last labelled, edited or asked about it.
    vouched: str = ""
    # The round in which each finding, and each suggestion, was sent as an inline comment. None is sent twice.
    offered: dict[str, int] = field(default_factory=dict)
    # The commit whose check run may still be in progress.
    checking: str = ""
    # What is wrong with the repository's own critics, as of the last review. None until one has read them.
    problems: tuple[Problem, ...] | None = None
    # A digest of the head, the base and the configuration that the reports were last brought up to.
    basis: str = ""
    # Set as it is written. What has none is from before keys and codes.
    version: int = 0

    def has_answered(self, key: int, inline: bool) -> bool:
        return key in self.answered_keys if key < 0 else key <= (self.answered_inline if inline else self.answered)

    def report(self, *names: str) -> Report | None:
        known = self.reports + self.shelved
        return next((report for name in names for report in known if report.subject == name), None)

    def recorded(self, reports: Sequence[Report]) -> "ThreadState":
        """With these as its reports, and an id for each finding that has none."""
        numbered, next_id = number(reports, self.next_id)
        names = {report.subject for report in numbered}
        ids = {finding.id for report in numbered for finding in report.findings}
        left = [
            replace(report, findings=tuple(finding for finding in report.findings if finding.id not in ids))
            for report in self.reports + self.shelved
            if report.subject not in names
        ]
        rounds = {(report.subject, report.round) for report in self.reports}
        return replace(
            self,
            reports=numbered,
            shelved=tuple(report for report in left if report.findings),
            next_id=next_id,
            round=self.round + any((report.subject, report.round) not in rounds for report in numbered),
        )


def number(reports: Iterable[Report], next_id: int = 1) -> tuple[tuple[Report, ...], int]:
    numbered = []
    for report in reports:
        findings = []
        for finding in report.findings:
            has_id = bool(finding.id) and not finding.id.startswith(INHERITED)
            findings.append(finding if has_id else replace(finding, id=f"F{next_id}"))
            next_id += not has_id
        numbered.append(replace(report, findings=tuple(findings)))
    return tuple(numbered), next_id


@cache
def _codec() -> TypeAdapter[ThreadState]:
    return TypeAdapter(ThreadState)


def dump_state(state: ThreadState) -> bytes:
    """Defaults are left out, so a field's default is part of the stored format and must not change."""
    return _codec().dump_json(replace(state, version=1), exclude_defaults=True)


def load_state(data: bytes | str) -> ThreadState:
    state = _codec().validate_json(data)
    if state.version:
        return replace(state, version=0)
    return replace(state, reports=tuple(map(upgraded, state.reports)), shelved=tuple(map(upgraded, state.shelved)))
