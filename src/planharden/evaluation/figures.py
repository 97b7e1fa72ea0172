"""The figures of one way of reviewing, from its marked trials."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from planharden.evaluation.cases import Case
from planharden.evaluation.marking import Marked
from planharden.evaluation.trials import Mode, Trial
from planharden.findings.report import Usage

_LOSSES = ("gate", "editor", "verify")


@dataclass(frozen=True)
class CaseOutcome:
    case: Case
    run: int
    trial: Trial
    marked: Sequence[Marked]
    # The serious problems that any mode showed in this case and run.
    pooled: frozenset[str] = frozenset()

    @property
    def shown(self) -> list[Marked]:
        return [each for each in self.marked if each.remark.stage == "shown"]

    @property
    def duplicates(self) -> int:
        """The findings that say nothing which a wider one, or an earlier one, has not."""
        ordered = sorted((each.problems for each in self.shown), key=len, reverse=True)
        return sum(problems <= frozenset[str]().union(*ordered[:n]) for n, problems in enumerate(ordered))

    @property
    def comments(self) -> int:
        """Before `max_inline` caps them."""
        return sum(not each.remark.folded for each in self.shown)

    def fate(self, defect: int) -> str:
        """`shown`; else the last step that any remark about it reached; else `missed`."""
        stages = {each.remark.stage for each in self.marked if defect in each.defects}
        return next((stage for stage in ("shown", *_LOSSES) if stage in stages), "missed")


def serious_problems(marked: Iterable[Marked]) -> frozenset[str]:
    serious = (each for each in marked if each.rating == "serious" and each.remark.stage == "shown")
    return frozenset(problem for each in serious for problem in each.problems)


@dataclass(frozen=True)
class Share:
    count: int
    of: int

    @property
    def value(self) -> float | None:
        return self.count / self.of if self.of else None


@dataclass(frozen=True, kw_only=True)
class Figures:
    mode: Mode
    reviews: int
    recall: Share
    recall_by_kind: dict[str, Share]
    recall_in_repository: Share
    recall_at_any_place: Share
    # Findings that match a planted defect; and those together with the others that the marker calls real.
    precision_planted: Share
    precision: Share
    recall_by_run: list[float | None]
    precision_by_run: list[float | None]
    sound_ready: Share
    sound_findings: int
    sound_must_address: int
    traps: int
    duplicates: int
    lost: dict[str, int]
    edits_changing_scope: Share
    most_findings: int
    pooled_serious: Share
    must_address_serious: Share
    wrong: Share
    median_comments: float
    usage: Usage


def figures_of(mode: Mode, outcomes: Sequence[CaseOutcome]) -> Figures:
    shown = [each for outcome in outcomes for each in outcome.shown]
    fates = [(d, o.fate(n)) for o in outcomes for n, d in enumerate(o.case.labels.defects)]
    sound = [outcome for outcome in outcomes if not outcome.case.labels.defects]
    runs = [[o for o in outcomes if o.run == run] for run in sorted({o.run for o in outcomes})]
    lost = Counter(fate for _, fate in fates)
    return Figures(
        mode=mode,
        reviews=len(outcomes),
        recall=_recall(outcomes),
        recall_by_kind={
            kind: _share([fate == "shown" for defect, fate in fates if defect.kind == kind])
            for kind in sorted({defect.kind for defect, _ in fates})
        },
        recall_in_repository=_share([fate == "shown" for defect, fate in fates if defect.in_repository]),
        recall_at_any_place=_share(
            [any(n in each.meant for each in o.shown) for o in outcomes for n in range(len(o.case.labels.defects))]
        ),
        precision_planted=_share([bool(each.defects) for each in shown]),
        precision=_precision(outcomes),
        recall_by_run=[_recall(run).value for run in runs],
        precision_by_run=[_precision(run).value for run in runs],
        sound_ready=_share([outcome.trial.verdict == "ready" for outcome in sound]),
        sound_findings=sum(len(outcome.shown) for outcome in sound),
        sound_must_address=sum(each.remark.must_address for outcome in sound for each in outcome.shown),
        traps=sum(each.trap for each in shown),
        duplicates=sum(outcome.duplicates for outcome in outcomes),
        lost={stage: lost[stage] for stage in reversed(_LOSSES)},
        edits_changing_scope=_share([each.changes_scope for each in shown if each.remark.safe_edit]),
        most_findings=max((len(outcome.shown) for outcome in outcomes), default=0),
        pooled_serious=_share([any(p in each.problems for each in o.shown) for o in outcomes for p in o.pooled]),
        must_address_serious=_share([each.rating == "serious" for each in shown if each.remark.must_address]),
        wrong=_share([each.rating == "wrong" for each in shown]),
        median_comments=median([outcome.comments for outcome in outcomes] or [0]),
        usage=sum((outcome.trial.usage for outcome in outcomes), Usage()),
    )


def _recall(outcomes: Sequence[CaseOutcome]) -> Share:
    return _share([o.fate(n) == "shown" for o in outcomes for n in range(len(o.case.labels.defects))])


def _precision(outcomes: Sequence[CaseOutcome]) -> Share:
    return _share([each.is_real for outcome in outcomes for each in outcome.shown])


def _share(facts: Sequence[bool]) -> Share:
    return Share(sum(facts), len(facts))
