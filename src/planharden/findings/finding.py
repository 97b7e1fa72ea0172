"""One problem at one anchor: the type between every producer and every output."""

from dataclasses import dataclass, field
from typing import Final, Literal, TypedDict, get_args

from planharden.plan.subject import Document
from planharden.text.strings import shorten

Severity = Literal["critical", "high", "medium", "low"]
State = Literal["open", "accepted", "skipped", "dismissed", "fixed", "withdrawn"]
Recommendation = Literal["apply", "skip", "apply-if", "no-opinion"]
Category = Literal[
    "security",
    "concurrency",
    "round-trip",
    "control-flow",
    "correctness",
    "data",
    "error-handling",
    "edge-case",
    "performance",
    "reuse",
    "design",
    "simplicity",
    "scope",
    "delivery",
    "testing",
    "operations",
    "product",
    "reference",
    "other",
]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
CATEGORIES: tuple[Category, ...] = get_args(Category)
CONFIDENCE_FLOOR: dict[Severity, int] = {"critical": 50, "high": 50, "medium": 75, "low": 75}
MUST_ADDRESS: tuple[Severity, ...] = ("critical", "high")
_RANKED_CATEGORIES = 4


@dataclass(frozen=True)
class Evidence:
    path: str
    quote: str
    line: int = 0
    # Where it is not at the revision under review.
    revision: str = ""


@dataclass(frozen=True)
class Edit:
    """Whole lines of a document, and what replaces them."""

    start_line: int
    before: tuple[str, ...]
    after: tuple[str, ...]
    # The words that change, by which the edit can still land once the rest of its lines have changed.
    old: str = field(default="", compare=False)
    new: str = field(default="", compare=False)

    @property
    def end_line(self) -> int:
        return self.start_line + len(self.before) - 1


@dataclass(frozen=True)
class Vote:
    """One critic's own words and rating. Critics that share a call are not independent."""

    critic: str
    call: str
    severity: Severity
    confidence: int
    title: str
    explanation: str
    suggestion: str
    # The critic speaks against the lead's finding, and `suggestion` says why.
    disputes: bool = False


@dataclass(frozen=True, kw_only=True)
class WriteUp:
    """A decision, set out so that a person can take it without reading anything else."""

    before: str = ""
    after: str = ""
    users: str = ""
    pros: tuple[str, ...] = ()
    cons: tuple[str, ...] = ()
    next_action: str = ""
    recommendation: Recommendation = "no-opinion"
    # For apply-if, the condition; for no-opinion, the open question.
    condition: str = ""
    confidence: Literal["high", "medium"] = "medium"


@dataclass(frozen=True)
class Settlement:
    by: str
    words: str = ""
    note: str = ""


@dataclass(frozen=True)
class Fix:
    """The lines that came and went when a finding was fixed, as checksums between spaces."""

    added: str = ""
    removed: str = ""


@dataclass(frozen=True)
class Talk:
    """What answers to people have done to a finding."""

    # The key of the comment whose answer last changed it.
    comment: int = 0
    # It was upheld against an objection, which is done once.
    is_held: bool = False
    edits: int = 0
    # The passage of the plan for which it was withdrawn.
    rests_on: str = ""


@dataclass(frozen=True)
class Precedent:
    """A dismissal in another thread of the repository."""

    number: int
    id: str
    by: str
    reason: str
    # The finding is dismissed on its strength alone.
    folds: bool = False
    is_undone: bool = False

    @property
    def key(self) -> tuple[int, str, str]:
        return self.number, self.id, self.reason


@dataclass(frozen=True, kw_only=True)
class Finding:
    id: str = ""
    critics: tuple[str, ...]
    path: str
    anchor: str
    # Where the anchor is a step: the plan's own name for it, or else its title.
    step: str = ""
    # The heading above it, for where there are no lines to link to.
    section: str = ""
    start_line: int
    end_line: int
    quote: str = ""
    severity: Severity
    confidence: int
    category: Category
    title: str
    explanation: str = ""
    suggestion: str = ""
    evidence: tuple[Evidence, ...] = ()
    edit: Edit | None = None
    votes: tuple[Vote, ...] = ()
    by_check: bool = False
    # The critic objects to the whole approach; `rethink` is the editor's reason for agreeing.
    objects: bool = False
    rethink: str = ""
    # The critic of the same call whose advice this opposes; `conflict` is the editor's account of a real clash.
    opposes: str = ""
    conflict: str = ""
    # Why the editor lowered its severity.
    lowered: str = ""
    # In a later round, the changed text that the critic says it follows from.
    cause: str = ""
    # Why its edit is for a person to decide, and the guards that it was last checked against.
    concern: str = ""
    vetted: str = ""
    # The editor found that it changes scope or behaviour.
    weighty: bool = False
    exclusion: str = ""
    # The decision records that it says the plan contradicts; whether it is fixed only because they no longer bind.
    records: tuple[str, ...] = ()
    lapsed: bool = False
    write_up: WriteUp | None = None
    # Within a run of the loop: its edit is in the working copy; how often it has come back since.
    applied: bool = False
    returns: int = 0
    # Its own edit, while `edit` is a person's answer or the loop's net change; once fixed, the edit that was taken.
    proposed: Edit | None = None
    # The loop saw it fixed once the edits of these findings were made.
    mended_by: tuple[str, ...] = ()
    settled: Settlement | None = None
    state: State = "open"
    round: int = 0
    # The digest of the last text in which it was found to hold.
    held_in: str = ""
    fix: Fix | None = None
    # A person's words that are in the plan now, and that count as a fix only once the editor says so.
    answer: str = ""
    # For a finding about an implementation: what it is known by from one push to the next.
    about: str = ""
    # For one that code made: what it is known by, such as a path, where its title and place would not do.
    key: str = ""
    # Which of its check's rules made it, where the check has several.
    rule: str = ""
    talk: Talk | None = None
    precedent: Precedent | None = None

    @property
    def place_name(self) -> str:
        return self.step or self.anchor

    @property
    def counts(self) -> bool:
        return self.state in ("open", "accepted", "skipped")

    @property
    def is_settled(self) -> bool:
        return self.state in ("dismissed", "withdrawn")

    @property
    def is_ruled_on(self) -> bool:
        return self.state == "dismissed" and self.precedent is not None and self.precedent.folds

    @property
    def is_answered(self) -> bool:
        """Its edit is a person's own words."""
        return self.state == "accepted" and self.settled is not None and bool(self.settled.words)

    @property
    def has_requested_edit(self) -> bool:
        """Its edit was written to a person's order, and no critic has read it."""
        return self.talk is not None and self.talk.edits > 0

    @property
    def triage(self) -> Literal["edit", "decision", "note"]:
        if self.about:
            return "note"
        if self.is_minor or (self.by_check and not self.edit):
            return "note"
        return "decision" if self.concern or self.conflict or self.rethink or not self.edit else "edit"

    @property
    def is_a_choice(self) -> bool:
        """It awaits a person's judgement. A decision that only lacks an edit awaits just the work."""
        is_weighed = bool(self.concern or self.conflict or self.rethink)
        return self.triage == "decision" and self.state in ("open", "skipped") and is_weighed

    @property
    def suggestible(self) -> bool:
        return self.counts and self.edit is not None and (self.triage == "edit" or self.state == "accepted")

    @property
    def must_address(self) -> bool:
        return self.severity in MUST_ADDRESS

    @property
    def is_minor(self) -> bool:
        """It gets no comment of its own, and is folded in the summary."""
        return self.severity == "low" and not (self.weighty or self.conflict)

    @property
    def group(self) -> str:
        return "conflict" if self.conflict else self.severity

    @property
    def above_floor(self) -> bool:
        return self.confidence >= CONFIDENCE_FLOOR[self.severity]


@dataclass(frozen=True)
class Drop:
    """Something that a critic said and that is not shown as a finding."""

    critic: str
    title: str
    anchor: str
    severity: Severity
    reason: str
    detail: str


def rank(finding: Finding) -> tuple[int | str, ...]:
    """Sorts the worst first."""
    return (
        not finding.conflict,
        SEVERITIES.index(finding.severity),
        -len(finding.critics),
        min(CATEGORIES.index(finding.category), _RANKED_CATEGORIES),
        finding.path,
        finding.start_line,
    )


def dropped(finding: Finding, reason: str, detail: str) -> Drop:
    return Drop(", ".join(finding.critics), finding.title, finding.anchor, finding.severity, reason, detail)


class Position(TypedDict):
    path: str
    anchor: str
    step: str
    section: str
    start_line: int
    end_line: int


def position(document: Document, start_line: int, end_line: int) -> Position:
    """The fields of a Finding that say where it is."""
    anchor = document.anchor_at(start_line)
    section = document.section_at(start_line)
    return Position(
        path=document.path,
        anchor=shorten(anchor.key, 120) if anchor else "",
        step=shorten(anchor.name or anchor.title, 40) if anchor and anchor.kind == "step" else "",
        section=section.title[:120] if section else "",
        start_line=start_line,
        end_line=end_line,
    )


# The checks that look beyond the plan and its own commit. Each title stands for one finding, wherever it is placed.
COLLISION: Final = "collision"
STALE: Final = "stale"


DECISIONS = "decisions"
LEAD = "lead"
