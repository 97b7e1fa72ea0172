"""The summary of a review: the sticky comment, and the same text for the check run and the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from planharden import limits
from planharden.config.repository import RepoConfig
from planharden.config.yamlfile import Problem
from planharden.findings.finding import rank
from planharden.findings.report import Report, Verdict, worst_verdict
from planharden.render.agent_prompt import agent_prompt
from planharden.render.links import Links
from planharden.render.next_steps import NextStep, next_steps
from planharden.render.patch_comment import Offer
from planharden.render.templates import render

_SEVERAL_HUNDRED = 300


@dataclass(frozen=True, kw_only=True)
class Summary:
    reports: Sequence[Report]
    links: Links = field(default_factory=Links)
    problems: Sequence[Problem] = ()
    # In the configuration and critics as this pull request would leave them.
    proposed: Sequence[Problem] = ()
    config: RepoConfig = field(default_factory=RepoConfig)
    # The findings that have a comment of their own, each with its address once that is known.
    threads: Mapping[str, str] = field(default_factory=dict)
    # Those whose edit is a suggested change, each with the address of the comment that has it.
    suggested: Mapping[str, str] = field(default_factory=dict)
    offers: Mapping[str, Offer] = field(default_factory=dict)

    def __post_init__(self) -> None:
        gated = [replace(report, gate=report.gate_under(self.config)) for report in self.reports]
        object.__setattr__(self, "reports", gated)

    @property
    def verdict(self) -> Verdict:
        return worst_verdict(report.verdict for report in self.reports)

    @property
    def overridden(self) -> bool:
        return any(self.config.overrides_of(report.plan_paths) for report in self.reports)

    @property
    def steps(self) -> list[NextStep]:
        patched = {id_ for offer in self.offers.values() for id_ in offer.findings}
        return next_steps(self.reports, self.suggested, patched)


@dataclass(frozen=True)
class _Room:
    """How much of each part to show. Rows outlast details, and details outlast the folded lists."""

    rows: int
    details: int
    folded: int
    plans: int
    # 2 shows a patch and the revised text, 1 the patch alone, 0 neither.
    offers: int = 2
    prompt: bool = True


def summary_text(summary: Summary, most_bytes: int | None = limits.POSTED_BYTES) -> str:
    ordered = sorted((finding for report in summary.reports for finding in report.counting), key=rank)
    without_comment = [finding.id for finding in ordered if finding.id not in summary.threads]
    everything = max(len(ordered), _SEVERAL_HUNDRED)
    room = _Room(len(ordered), len(without_comment), everything, len(summary.reports))
    while True:
        text = render(
            "summary",
            summary=summary,
            rows={finding.id for finding in ordered[: room.rows]},
            details=set(without_comment[: room.details]),
            no_row=len(ordered) - room.rows,
            no_details=len(without_comment) - room.details,
            room=room,
            prompt=agent_prompt(summary.reports) if room.prompt and summary.links.thread else [],
        )
        smaller = _shrunk(room)
        if most_bytes is None or len(text.encode()) <= most_bytes or smaller == room:
            return text
        room = smaller


def _shrunk(room: _Room) -> _Room:
    if room.folded > 10:
        return replace(room, folded=10)
    if room.prompt:
        return replace(room, prompt=False)
    if room.details:
        return replace(room, details=room.details // 2)
    if room.offers:
        return replace(room, offers=room.offers - 1)
    if room.folded:
        return replace(room, folded=0)
    if room.plans > limits.PLANS_PER_PULL * 2:
        return replace(room, plans=limits.PLANS_PER_PULL * 2)
    if room.rows:
        return replace(room, rows=room.rows * 3 // 4)
    return replace(room, plans=room.plans // 2)
