"""Matches remarks to the planted defects: by meaning, which a model judges, and by place, which code does."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from planharden import limits
from planharden.evaluation.prepare import Specimen
from planharden.evaluation.trials import Statement, Trial
from planharden.findings.from_critics.schema import Flag, ModelAnswer, Objects, Text, one_of
from planharden.model.calls import ModelCalls
from planharden.panel.prompts import as_data, render_prompt
from planharden.ports.model import ModelError, Request
from planharden.text.decode import decode_start
from planharden.text.masking import masked
from planharden.text.secret_files import looks_secret

Worth = Literal["real", "petty", "wrong"]
_REPOSITORY_BYTES = 96 * limits.KIB
_MOST_FILES = 200


class _Mark(ModelAnswer):
    id: Text = ""
    defects: list[Text] = []
    problem: Text = ""
    worth: Annotated[Worth, one_of(("real", "petty"), "wrong")] = "wrong"
    trap: Flag = False
    edit_changes_scope: Flag = False


class _Marks(ModelAnswer):
    marks: Annotated[list[_Mark], Objects]


@dataclass(frozen=True)
class Marked:
    remark: Statement
    # The indexes of the defects that it matches.
    defects: tuple[int, ...]
    # It means a defect, at a place that the case does not list.
    misplaced: bool
    # Remarks about one problem have a label in common.
    problems: frozenset[str]
    worth: Worth
    trap: bool
    changes_scope: bool


async def mark(specimen: Specimen, trials: Sequence[Trial], calls: ModelCalls, model: str) -> list[list[Marked]]:
    """One call marks all the trials' remarks, shuffled, so that it is not told which review made which."""
    pooled = sorted(
        {r for trial in trials for r in trial.remarks}, key=lambda r: hashlib.sha256(repr(r).encode()).digest()
    )
    named = {f"R{number}": remark for number, remark in enumerate(pooled, 1)}
    marks: dict[str, _Mark] = {}
    if named:
        request = Request(
            model=model,
            system=render_prompt("marker_system"),
            shared=render_prompt("marker_material", subject=specimen.subject, files=await _files(specimen))
            + _compared_with(specimen),
            instruction=render_prompt("marker_instruction", labels=specimen.case.labels, remarks=named),
            schema=_Marks.model_json_schema(),
        )
        marks = {each.id.strip().upper(): each for each in (await calls.ask("marker", request, _Marks)).marks}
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
        misplaced=bool(meant) and not at,
        problems=frozenset([f"D{n}" for n in meant] or [given.problem.strip().lower() or remark.title]),
        worth="real" if at else "wrong" if given.trap and not meant else given.worth,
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


async def _files(specimen: Specimen) -> dict[str, str]:
    """As much of the repository as fits, beginning with the files that the plan names."""
    repository, named = specimen.repository.head, {f.path for d in specimen.subject.documents for f in d.plan.files}
    paths = sorted(
        (p for p in (await repository.tree()).paths if not looks_secret(p)), key=lambda p: (p not in named, p)
    )
    contents, files, room = await repository.read(paths[:_MOST_FILES], _REPOSITORY_BYTES), {}, _REPOSITORY_BYTES
    for path in (path for path in paths if path in contents):
        if len(contents[path]) <= room and (text := decode_start(contents[path], room)) is not None:
            files[path], room = masked(text), room - len(contents[path])
    return files
