"""Matches remarks to the known defects: by meaning, which a model judges, and by place, which code does."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from planharden.evaluation.prepare import Specimen
from planharden.evaluation.trials import Statement, Trial
from planharden.findings.from_critics.schema import Flag, ModelAnswer, Objects, Text, one_of
from planharden.model.calls import ModelCalls
from planharden.model.toolbox import Allowance
from planharden.panel.prompts import as_data, render_prompt
from planharden.panel.tools import REPOSITORY_TOOLS
from planharden.ports.model import ModelError, Request
from planharden.reading.repository_excerpts import repository_context
from planharden.text.masking import masked
from planharden.text.secret_files import looks_secret

Rating = Literal["serious", "minor", "petty", "wrong"]
_ALLOWANCE = Allowance(turns=4, uses=24, characters=160_000)


class _Mark(ModelAnswer):
    id: Text = ""
    defects: list[Text] = []
    problem: Text = ""
    rating: Annotated[Rating, one_of(get_args(Rating), "wrong")] = "wrong"
    trap: Flag = False
    edit_changes_scope: Flag = False


class _Marks(ModelAnswer):
    marks: Annotated[list[_Mark], Objects]


@dataclass(frozen=True)
class Marked:
    remark: Statement
    # The indexes of the defects that it matches.
    defects: tuple[int, ...]
    # Those that it means, wherever it is placed.
    meant: tuple[int, ...]
    # Remarks about one problem have a label in common.
    problems: frozenset[str]
    rating: Rating
    trap: bool
    changes_scope: bool

    @property
    def misplaced(self) -> bool:
        return bool(self.meant) and not self.defects

    @property
    def is_real(self) -> bool:
        return self.rating in ("serious", "minor")


async def mark(specimen: Specimen, trials: Sequence[Trial], calls: ModelCalls, model: str) -> list[list[Marked]]:
    """One call marks all the trials' remarks, shuffled, so that it is not told which review made which."""
    pooled = sorted(
        {r for trial in trials for r in trial.remarks}, key=lambda r: hashlib.sha256(repr(r).encode()).digest()
    )
    named = {f"R{number}": remark for number, remark in enumerate(pooled, 1)}
    marks: dict[str, _Mark] = {}
    if named:
        context = await repository_context(specimen.subject, specimen.repository, specimen.files)
        request = Request(
            model=model,
            system=render_prompt("marker_system", allowance=_ALLOWANCE),
            shared=render_prompt("marker_material", subject=specimen.subject, context=context)
            + _compared_with(specimen),
            instruction=render_prompt("marker_instruction", labels=specimen.case.labels, remarks=named),
            schema=_Marks.model_json_schema(),
            tools=REPOSITORY_TOOLS,
        )
        answer = await calls.ask("marker", request, _Marks, specimen.tools(_ALLOWANCE))
        marks = {each.id.strip().upper(): each for each in answer.marks}
    if not set(marks).issuperset(named):
        raise ModelError("malformed")
    marked = {remark: _placed(specimen, remark, marks[name]) for name, remark in named.items()}
    return [[marked[remark] for remark in trial.remarks] for trial in trials]


def _placed(specimen: Specimen, remark: Statement, given: _Mark) -> Marked:
    defects, named = specimen.case.labels.defects, {name.strip().upper() for name in given.defects}
    meant = [n for n in range(len(defects)) if f"D{n + 1}" in named]
    # What was dropped may have no place, as that can be why it was.
    at = [n for n in meant if remark.stage != "shown" or (remark.place and specimen.is_at(defects[n], *remark.place))]
    return Marked(
        remark=remark,
        defects=tuple(at),
        meant=tuple(meant),
        problems=frozenset([f"D{n}" for n in meant] or [given.problem.strip().lower() or remark.title]),
        rating="minor" if at and given.rating != "serious" else "wrong" if given.trap and not meant else given.rating,
        trap=given.trap and not meant,
        changes_scope=given.edit_changes_scope and remark.safe_edit is not None,
    )


def _compared_with(specimen: Specimen) -> str:
    if specimen.other:
        return "\n\n# Another plan that is open at the same time\n\n" + as_data(
            specimen.other.documents[0].text, "other"
        )
    if not specimen.change:
        return ""
    patches = {file.path: masked(file.patch) for file in specimen.change.files if not looks_secret(file.path)}
    return "\n\n" + render_prompt("marker_change", patches=patches)
