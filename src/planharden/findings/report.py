"""Everything that a round produced. Every output is rendered from this alone."""

from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass, field, replace
from typing import Literal, get_args

from planharden.config.repository import FailOn, RepoConfig
from planharden.findings.comparison import Comparison
from planharden.findings.finding import Drop, Finding
from planharden.plan.multi_file import paths_of_plan
from planharden.plan.subject import SubjectKind

UNLISTED_FILES = "files that GitHub does not list"

Verdict = Literal["rethink", "needs-work", "incomplete", "partial", "ready"]
Status = Literal["ran", "no findings", "failed", "malformed", "not run", "not chosen"]
Stop = Literal["no-edits", "cap", "rethink", "failed-edits", "oscillation", "stop", "incomplete"]
HoldReason = Literal[
    "draft", "fork", "edited", "too-short", "empty-panel", "stopped", "awaiting-run", "config", "no-key", "locked",
    "archived", "permission", "budget", "skipped", "paused", "unreadable", "limit", "records", "not-yet", "checks-only",
    "by-files",
]  # fmt: skip
# Why code, and not the judge, kept a critic off the panel.
Exclusion = Literal["", "switched-off", "other-subject", "not-asked", "left-out", "before-lead"]
# Starts the name of the model in a ledger where a coding agent answered.
AGENT = "agent: "
_VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


@dataclass(frozen=True)
class LedgerEntry:
    critic: str
    status: Status
    model: str = ""
    reason: str = ""
    detail: str = ""
    # What this status is about: the subject's digest, and a digest of the critic.
    saw: str = ""
    asked_as: str = ""
    # The text of its last valid answer, which outlasts a failure or a round that it sat out.
    last_saw: str = ""
    # The keys of the decision records that it had read by then.
    records: tuple[str, ...] = ()
    code: Exclusion = ""
    # Why it failed: the kind of the ModelError, or "git".
    failure: str = ""

    @property
    def answered(self) -> bool:
        return self.status in ("ran", "no findings")

    @property
    def failed(self) -> bool:
        return self.status in ("failed", "malformed")


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    stored_replies: int = 0
    input_tokens: int = 0
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    output_tokens: int = 0
    searches: int = 0
    # None once a model with no known price was called.
    dollars: float | None = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.stored_replies + other.stored_replies,
            self.input_tokens + other.input_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
            self.cache_read_tokens + other.cache_read_tokens,
            self.output_tokens + other.output_tokens,
            self.searches + other.searches,
            None if self.dollars is None or other.dollars is None else round(self.dollars + other.dollars, 6),
        )

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_write_tokens + self.cache_read_tokens


@dataclass(frozen=True)
class Funnel:
    """How many findings each step from the critics' answers to the report saw."""

    raised: int = 0
    salvaged: int = 0
    verified: int = 0
    # Critics, not findings.
    asked_again: int = 0
    after_editor: int = 0
    after_merging: int = 0
    above_floor: int = 0

    def __add__(self, other: "Funnel") -> "Funnel":
        return Funnel(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Confirmed:
    """How many of the things that a plan names the free checks found in the repository."""

    files: int = 0
    names: int = 0
    dependencies: int = 0
    commands: int = 0


@dataclass(frozen=True)
class NotReviewed:
    """Why this revision was not reviewed. The message also says how to get the review."""

    reason: HoldReason
    message: str


@dataclass(frozen=True)
class Praise:
    critic: str
    text: str


@dataclass(frozen=True)
class Node:
    """A ticket in its map's graph."""

    name: str
    title: str
    status: Literal["done", "ready", "blocked"]
    findings: int
    blockers: tuple[str, ...]


@dataclass(frozen=True)
class Break:
    """An open ticket's premise, and the words of the resolution that break it."""

    ticket: str
    premise: str
    resolved: str
    resolution: str


@dataclass(frozen=True)
class RoundLog:
    raised: tuple[str, ...] = ()
    applied: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Run:
    """One run of the loop."""

    rounds: tuple[RoundLog, ...]
    stopped: Stop
    lines_before: int
    lines_after: int
    locks: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Report:
    subject: str
    kind: SubjectKind | Literal["implementation"] = "plan"
    revision: str = ""
    # The repository that has the plan's code, where that is another.
    about: str = ""
    # The `fail_on` for this plan. A summary sets it, from the configuration of that moment.
    gate: FailOn = field(default="never", compare=False)
    digest: str = ""
    # The digest of the plan as the base branch has it, which counts as reviewed.
    baseline: str = ""
    # The digest of what the base had when that was last found to hold, where it is another.
    base: str = ""
    # Digests of the configured panel and of the repository's own critics. None if they were not kept.
    panel: tuple[str, str] | None = None
    # The versions that critics last saw, by digest and then by file name. Markers do not carry these.
    texts: dict[str, dict[str, str]] = field(default_factory=dict)
    run: Run | None = None
    # For a map or a ticket: its Subject.frame, how it was assembled, its graph, and the premises broken.
    frame: str = ""
    assembly: tuple[str, ...] = ()
    graph: tuple[Node, ...] = ()
    breaks: tuple[Break, ...] = ()
    # For an implementation, whose findings point into its plan and whose evidence points into its diff.
    comparison: Comparison | None = None
    round: int = 1
    findings: tuple[Finding, ...] = ()
    suppressed: tuple[Finding, ...] = ()
    dropped: tuple[Drop, ...] = ()
    ledger: tuple[LedgerEntry, ...] = ()
    # A command left out a critic that would have run.
    narrowed: bool = False
    # The critics answered while the repository could not be read.
    text_only: bool = False
    # The checks that the configuration has switched off.
    switched_off: tuple[str, ...] = ()
    # None where the checks did not have the repository.
    confirmed: Confirmed | None = None
    funnel: Funnel = Funnel()
    usage: Usage = Usage()
    hold: NotReviewed | None = None
    # About the panel, about what the editor did, and about the repository.
    notices: tuple[str, ...] = ()
    announcements: tuple[str, ...] = ()
    grounding: str = ""
    notes: tuple[str, ...] = ()
    sound: tuple[Praise, ...] = ()

    def next_round(self, is_new: bool) -> "Report":
        """What a round inherits. A run of the loop is outdated by a new one."""
        return Report(
            subject=self.subject,
            baseline=self.baseline,
            base=self.base,
            panel=self.panel,
            texts=self.texts,
            breaks=self.breaks,
            text_only=self.text_only,
            grounding=self.grounding,
            run=None if is_new else self.run,
            round=self.round + is_new,
            findings=self.findings,
        )

    def after(self, earlier: "Report", answered: Collection[str]) -> "Report":
        """On unchanged text, what the critics that were not asked again had said still stands."""
        return replace(
            self,
            suppressed=tuple(f for f in earlier.suppressed if f.critics[0] not in answered) + self.suppressed,
            dropped=tuple(drop for drop in earlier.dropped if drop.critic not in answered) + self.dropped,
            sound=tuple(praise for praise in earlier.sound if praise.critic not in answered) + self.sound,
            notices=self.notices if answered or self.held_for != earlier.held_for else earlier.notices,
            announcements=tuple(dict.fromkeys(earlier.announcements + self.announcements)),
            funnel=earlier.funnel + self.funnel,
            usage=earlier.usage + self.usage,
        )

    @property
    def is_about_the_commit(self) -> bool:
        """An issue, or a plan pasted into a comment, is no part of one."""
        return self.kind in ("plan", "implementation")

    @property
    def plan_paths(self) -> list[str]:
        """What overrides go by. None for a plan that is no file of this repository."""
        if self.comparison:
            return [] if self.comparison.claim.repository else paths_of_plan(self.comparison.plan)
        return paths_of_plan(self.subject) if self.kind == "plan" else []

    def gate_under(self, config: RepoConfig) -> FailOn:
        """A plan whose path is not known may be under any override."""
        compared = self.comparison
        is_unread_number = compared and not (compared.claim.repository or compared.source) and compared.claim.number
        if is_unread_number or self.subject == UNLISTED_FILES:
            return config.strictest_gate
        return config.for_plan(self.plan_paths).fail_on

    def is_blocked_by(self, finding: Finding) -> bool:
        """Whether it makes the verdict "needs work", or would fail the check that the repository asks for."""
        is_gated = self.gate == "partial" and (finding.severity == "medium" or finding.weighty)
        return finding.counts and bool(finding.must_address or finding.conflict or is_gated)

    @property
    def held_for(self) -> HoldReason | None:
        return self.hold.reason if self.hold else None

    @property
    def counting(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.counts]

    @property
    def failures(self) -> list[LedgerEntry]:
        return [entry for entry in self.ledger if entry.failed]

    @property
    def agents(self) -> list[str]:
        """The coding agents whose own models answered."""
        return sorted({e.model.removeprefix(AGENT) for e in self.ledger if e.answered and e.model.startswith(AGENT)})

    @property
    def was_read(self) -> bool:
        """By a critic, or before it came into the base."""
        return self.baseline == self.digest != "" or any(entry.answered for entry in self.ledger)

    @property
    def complete(self) -> bool:
        return self.hold is None and not self.failures

    @property
    def verdict(self) -> Verdict:
        return worst_verdict([self.findings_verdict, "ready" if self.complete else "incomplete"])

    @property
    def verdict_once_edited(self) -> Verdict:
        edited = {finding.id for finding in self.findings if finding.suggestible or finding.state == "fixed"}
        left = (f for f in self.findings if f.id not in edited and not (f.mended_by and edited.issuperset(f.mended_by)))
        rest = replace(self, findings=tuple(left))
        cut_short = self.run is not None and self.run.stopped == "incomplete"
        return worst_verdict([rest.verdict, "incomplete" if cut_short else "ready"])

    @property
    def findings_verdict(self) -> Verdict:
        """The verdict as if the review were complete."""
        if any(finding.rethink for finding in self.counting):
            return "rethink"
        if any(finding.must_address or finding.conflict for finding in self.counting):
            return "needs-work"
        if self.breaks or any(finding.severity == "medium" or finding.weighty for finding in self.counting):
            return "partial"
        return "ready"


@dataclass(frozen=True)
class Round:
    """A report, and whether making it took the critics, which is what `max_auto_rounds` counts."""

    report: Report
    called_critics: bool = False


def worst_verdict(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=_VERDICTS.index, default="ready")


def fails(verdict: Verdict, fail_on: FailOn) -> bool:
    return fail_on != "never" and verdict != "ready" and (verdict != "partial" or fail_on == "partial")
