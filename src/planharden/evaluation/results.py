"""An evaluation's results, for a terminal and as JSON."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table

from planharden.evaluation.experiment import Experiment
from planharden.evaluation.figures import CaseOutcome, Figures, Share, figures_of
from planharden.evaluation.marking import Marked
from planharden.render import phrases
from planharden.render.json_report import as_json
from planharden.render.printed.terminal import hanging, inert_text


def _share(share: Share) -> str:
    return "-" if share.value is None else f"{share.value:.0%} ({share.count}/{share.of})"


def _spread(values: Sequence[float | None]) -> str:
    known = [value for value in values if value is not None]
    return f"{min(known):.0%} to {max(known):.0%}" if len(known) > 1 else "-"


def _each(figures: Figures, total: float | None, form: str) -> str:
    return form.format(total / figures.reviews) if total is not None and figures.reviews else "-"


_ROWS: list[tuple[str, Callable[[Figures], object]]] = [
    ("Reviews", lambda f: f.reviews),
    ("Recall", lambda f: _share(f.recall)),
    ("  spread over runs", lambda f: _spread(f.recall_by_run)),
    ("  at any place in the plan", lambda f: _share(f.recall_at_any_place)),
    ("  seen only in the repository", lambda f: _share(f.recall_in_repository)),
    ("Serious problems, of those any mode found", lambda f: _share(f.pooled_serious)),
    ("Must-address findings that are serious", lambda f: _share(f.must_address_serious)),
    ("Wrong findings", lambda f: _share(f.wrong)),
    ("Precision", lambda f: _share(f.precision)),
    ("  spread over runs", lambda f: _spread(f.precision_by_run)),
    ("  counting known defects only", lambda f: _share(f.precision_planted)),
    ("Sound plans called ready", lambda f: _share(f.sound_ready)),
    ("  findings on them", lambda f: f.sound_findings),
    ("  must-address findings on them", lambda f: f.sound_must_address),
    ("Findings that an exclusion rules out", lambda f: f.traps),
    ("Duplicates left", lambda f: f.duplicates),
    ("Lost at verify, editor, gate", lambda f: ", ".join(map(str, f.lost.values()))),
    ("Safe edits that change scope", lambda f: _share(f.edits_changing_scope)),
    ("Most findings in a review", lambda f: f.most_findings),
    ("Comments in a review, median", lambda f: f"{f.median_comments:g}"),
    ("Tokens in, a review", lambda f: _each(f, f.usage.prompt_tokens, "{:,.0f}")),
    ("Tokens out, a review", lambda f: _each(f, f.usage.output_tokens, "{:,.0f}")),
    ("Dollars, a review", lambda f: _each(f, f.usage.dollars, "{:.2f}")),
]


def results_text(experiment: Experiment, estimated: bool) -> RenderableType:
    figures = _figures(experiment)
    table = Table("", *experiment.columns, box=None, pad_edge=False)
    for name, show in _ROWS:
        table.add_row(name, *(str(show(each)) for each in figures))
    table.add_row("Recall by kind")
    for kind in sorted({kind for each in figures for kind in each.recall_by_kind}):
        table.add_row(
            inert_text(f"  {kind}"), *(_share(each.recall_by_kind.get(kind, Share(0, 0))) for each in figures)
        )
    note = "Tokens and dollars are estimated from the text, and leave out thinking. " if estimated else ""
    parts: list[RenderableType] = [table, inert_text(f"\n{note}Marking took {phrases.cost_line(experiment.marking)}.")]
    for title, entries in (
        ("Not found", _missed(experiment.outcomes)),
        ("Unmatched, to read", _unmatched(experiment.outcomes)),
    ):
        rows = [
            (
                inert_text(each["rating"] if each["fate"] == "real" else each["fate"]),
                inert_text("{case}, {mode}, run {run}: {text}".format(**each)),
            )
            for each in entries
        ]
        parts += [inert_text(f"\n{title}", "bold"), hanging(rows)] if rows else []
    return Group(*parts)


def results_json(experiment: Experiment, estimated: bool) -> str:
    return as_json(
        {
            "modes": [asdict(each) for each in _figures(experiment)],
            "usage_is_estimated": estimated,
            "marking": asdict(experiment.marking),
            "not_found": _missed(experiment.outcomes),
            "unmatched": _unmatched(experiment.outcomes),
            "failures": experiment.failures,
        }
    )


def _figures(experiment: Experiment) -> list[Figures]:
    return [figures_of(mode, [o for o in experiment.outcomes if o.trial.mode == mode]) for mode in experiment.columns]


def _missed(outcomes: Sequence[CaseOutcome]) -> list[dict[str, Any]]:
    return [
        _entry(outcome, outcome.fate(n), f"[{defect.kind}] {defect.what}")
        for outcome in outcomes
        for n, defect in enumerate(outcome.case.labels.defects)
        if outcome.fate(n) != "shown"
    ]


def _unmatched(outcomes: Sequence[CaseOutcome]) -> list[dict[str, Any]]:
    return [
        _entry(outcome, _fate(each), each.remark.title)
        | {
            "rating": each.rating,
            "problems": sorted(each.problems),
            "explanation": each.remark.explanation,
            "critics": each.remark.critics,
            "must_address": each.remark.must_address,
        }
        for outcome in outcomes
        for each in outcome.shown
        if not each.defects
    ]


def _fate(marked: Marked) -> str:
    return "misplaced" if marked.misplaced else "trap" if marked.trap else "real" if marked.is_real else marked.rating


def _entry(outcome: CaseOutcome, fate: str, text: str) -> dict[str, Any]:
    return {"case": outcome.case.name, "mode": outcome.trial.mode, "run": outcome.run, "fate": fate, "text": text}
