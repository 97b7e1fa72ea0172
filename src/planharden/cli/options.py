"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Repo = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The repository that the plan is about. By default, the one that it is in."),
]

PlanArgument = Annotated[
    str | None, typer.Argument(metavar="[PLAN]", help="A path, or - for standard input. By default, the one plan.")
]
TextOrJson = Annotated[Literal["text", "markdown", "json"], typer.Option("--format", help="How to print it.")]
FailOnOption = Annotated[
    Literal["partial", "needs-work"] | None, typer.Option(help="Exit with 1 at this verdict or a worse one.")
]

Critics = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Only these critics; +a,-b adds and removes.")]
Focus = Annotated[list[str] | None, typer.Option(metavar="TOPIC", help="Add a critic for this one topic.")]
ModelOption = Annotated[list[str] | None, typer.Option(metavar="ID", help="The model for every critic but security.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Start over: only dismissals are kept.")]


def option_pairs(**given: list[str] | None) -> list[tuple[str, str]]:
    return [(name, value) for name, values in given.items() for value in values or []]
