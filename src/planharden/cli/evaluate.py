"""`planharden eval`."""

import asyncio
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from planharden import resources, wiring
from planharden.cli.context import open_context
from planharden.cli.output import notify, show
from planharden.errors import InputError
from planharden.evaluation.cases import Case, load_cases
from planharden.evaluation.experiment import Experiment, estimate
from planharden.evaluation.file_model import Exchange
from planharden.evaluation.prepare import prepare_case
from planharden.evaluation.results import results_json, results_text
from planharden.evaluation.trials import MODES, Mode, modes_of
from planharden.findings.report import NotReviewed
from planharden.ports.model import Model
from planharden.render.escape import printable_json
from planharden.text.strings import counted

_BY_FILES = NotReviewed("by-files", "The replies come from files.")


@dataclass(frozen=True, kw_only=True)
class EvalArguments:
    folder: Path | None
    cases: list[str]
    part: str
    modes: str
    runs: int
    export: Path | None
    answers: Path | None
    mirrors: Path | None
    yes: bool
    format: str

    @property
    def by_files(self) -> bool:
        return bool(self.export or self.answers)


def run_eval(arguments: EvalArguments) -> int:
    waiting: set[str] = set()
    with tempfile.TemporaryDirectory() as scratch:
        experiment = asyncio.run(_evaluate(arguments, Path(scratch), waiting))
    for failure in experiment.failures:
        notify(f"Not counted: {failure}")
    if waiting:
        where = f"They are in {arguments.export}" if arguments.export else "Write them out with --export"
        notify(f"{counted(len(waiting), 'request')} to answer. {where}; give the replies with --answers.")
        print("\n".join(sorted(waiting)))
    elif arguments.format == "json":
        print(printable_json(results_json(experiment, arguments.by_files)))
    else:
        show(results_text(experiment, arguments.by_files))
    return 3 if waiting or experiment.failures else 0


async def _evaluate(arguments: EvalArguments, scratch: Path, waiting: set[str]) -> Experiment:
    modes = _modes(arguments.modes)
    specimens = [await prepare_case(case, scratch, arguments.mirrors) for case in _chosen(arguments)]
    async with open_context(lambda name, state: None, _BY_FILES if arguments.by_files else None) as cli:
        hosted = cli.services.model
        if not arguments.by_files:
            dollars = await estimate(specimens, modes, cli.services) * arguments.runs
            reviews = counted(sum(len(modes_of(each, modes)) for each in specimens) * arguments.runs, "review")
            notify(f"{reviews} of {counted(len(specimens), 'case')} would cost about ${dollars:.2f}.")
            if isinstance(hosted, NotReviewed):
                raise InputError(
                    f"Set {wiring.key_variable(cli.settings)} to go on, or have another model answer with --export."
                )
            _agree(arguments.yes)

        def model_for(run: int) -> Model:
            return (
                Exchange(arguments.answers, arguments.export, run, waiting, cli.settings.prices)
                if isinstance(hosted, NotReviewed)
                else hosted
            )

        experiment = Experiment(cli.services, modes, model_for, notify)
        await experiment.run(specimens, arguments.runs)
        return experiment


def _chosen(arguments: EvalArguments) -> list[Case]:
    if arguments.folder is None and not resources.CASES.is_dir():
        raise InputError("Name a folder of cases. planharden's own are in tests/evals/ of its repository.")
    cases = load_cases(arguments.folder or resources.CASES)
    if unknown := sorted(set(arguments.cases) - {case.name for case in cases}):
        raise InputError(f"There is no case named {unknown[0]}.")
    wanted = {"all": (True, False), "held-out": (True,), "tuning": (False,)}[arguments.part]
    chosen = [c for c in cases if c.labels.held_out in wanted and c.name in (arguments.cases or [c.name])]
    if not chosen:
        raise InputError(f"None of those cases is in the part {arguments.part}.")
    return chosen


def _modes(given: str) -> list[Mode]:
    names = set(given.replace(",", " ").split())
    if not names or not names.issubset(MODES):
        raise InputError(f"--modes takes some of {', '.join(MODES)}.")
    return [mode for mode in MODES if mode in names]


def _agree(yes: bool) -> None:
    if not yes and sys.stdin.isatty():
        print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
        yes = sys.stdin.readline().strip().lower() in ("y", "yes")
    if not yes:
        raise InputError("Nothing was spent. Add --yes to go on.")
