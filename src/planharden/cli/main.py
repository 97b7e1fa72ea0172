"""The commands and their options. Each imports what it needs when it runs, to keep start-up short."""

import atexit
import gc
import io
import logging
import os
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

from planharden.cli.agents.commands import agent_commands
from planharden.cli.options import (
    Critics,
    FailOnOption,
    Focus,
    Fresh,
    ModelOption,
    PlanArgument,
    Repo,
    TextOrJson,
    option_pairs,
)
from planharden.errors import InputError, StoreError

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"planharden {version('planharden')}")
        raise typer.Exit


@app.callback()
def planharden(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Reviews implementation plans before they are built."""


@app.command("review")
def review_command(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TARGET]...",
            help="A path, - for standard input, a pull request or issue URL, owner/repo#7, or a number. "
            "By default, the repository's one plan.",
        ),
    ] = None,
    repo: Repo = None,
    format_: Annotated[
        Literal["text", "markdown", "json", "sarif", "prompt"],
        typer.Option("--format", help="How to print the report."),
    ] = "text",
    checks_only: Annotated[bool, typer.Option("--checks-only", help="Run the free checks and call no model.")] = False,
    fail_on: FailOnOption = None,
    post: Annotated[
        bool,
        typer.Option("--post", help="Also post the review. In GitHub Actions, with no target, review the job's event."),
    ] = False,
    only_plans: Annotated[
        bool, typer.Option("--only-plans", help="Of the paths given, pass over those that are not plans. For hooks.")
    ] = False,
    critics: Critics = None,
    focus: Focus = None,
    model: ModelOption = None,
    fresh: Fresh = False,
    draft: Annotated[Path | None, typer.Option(metavar="FILE", help="A draft resolution for a ticket.")] = None,
    auto: Annotated[bool, typer.Option("--auto", help="End with one [AUTO-SCORE: ...] line, for scripts.")] = False,
) -> None:
    """Review plans: one round."""
    from planharden.cli.review import ReviewArguments, run_review

    arguments = ReviewArguments(
        targets=targets or [],
        repo=repo,
        format=format_,
        checks_only=checks_only,
        fail_on=fail_on or "never",
        post=post,
        only_plans=only_plans,
        auto=auto,
        draft=draft,
        panel=option_pairs(critics=critics, focus=focus, model=model, fresh=[""] if fresh else None),
    )
    raise typer.Exit(run_review(arguments))


@app.command("harden")
def harden_command(
    plan: PlanArgument = None,
    repo: Repo = None,
    write: Annotated[bool, typer.Option("--write", help="Change the file.")] = False,
    interactive: Annotated[bool, typer.Option("--interactive", help="Walk through the decisions.")] = False,
    rounds: Annotated[list[str] | None, typer.Option(metavar="N", help="At most this many rounds, up to 3.")] = None,
    lock: Annotated[list[str] | None, typer.Option(metavar="HEADING", help="Leave this section alone.")] = None,
    critics: Critics = None,
    focus: Focus = None,
    model: ModelOption = None,
    fresh: Fresh = False,
    format_: Annotated[Literal["text", "json"], typer.Option("--format", help="How to print it.")] = "text",
) -> None:
    """Tighten a plan in a loop, and print the diff."""
    from planharden.cli.harden import run_harden

    panel = option_pairs(
        critics=critics, focus=focus, model=model, rounds=rounds, lock=lock, fresh=[""] if fresh else None
    )
    raise typer.Exit(run_harden(plan, repo, panel, write=write, interactive=interactive, as_json=format_ == "json"))


@app.command("verify")
def verify_command(
    plan: Annotated[str, typer.Argument(metavar="PLAN", help="The plan's path. It is read as the base has it.")],
    base: Annotated[str, typer.Option(metavar="REV", help="The branch or commit that the change starts from.")],
    head: Annotated[str, typer.Option(metavar="REV", help="The commit that it ends at.")] = "HEAD",
    steps: Annotated[str, typer.Option(metavar="S1-S3,U5", help="The steps that it covers. By default, all.")] = "",
    repo: Repo = None,
    format_: TextOrJson = "text",
    fail_on: FailOnOption = None,
) -> None:
    """Compare an implementation with its plan."""
    from planharden.cli.verify import VerifyArguments, run_verify

    arguments = VerifyArguments(plan=plan, base=base, head=head, steps=steps, repo=repo)
    raise typer.Exit(run_verify(arguments, format_, fail_on or "never"))


@app.command("critics")
def list_critics(repo: Repo = None, format_: TextOrJson = "text") -> None:
    """List the critics, the repository's own included."""
    from planharden.cli.critics import run_critics

    run_critics(repo, format_)


@app.command("check-config")
def check_config(
    repo: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The repository. By default, the one that you are in.")
    ] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Print the configuration's JSON Schema instead.")] = False,
) -> None:
    """Validate a repository's configuration and critics."""
    from planharden.cli.check_config import run_check_config
    from planharden.config.schema import config_schema

    if schema:
        print(config_schema(), end="")
    else:
        raise typer.Exit(run_check_config(repo))


@app.command()
def outline(plan: PlanArgument = None, repo: Repo = None, format_: TextOrJson = "text") -> None:
    """Show how a plan was read."""
    from planharden.cli.outline import run_outline

    run_outline(plan, repo, format_)


@app.command("roster")
def roster_command(plan: PlanArgument = None, repo: Repo = None, format_: TextOrJson = "text") -> None:
    """Say who should build a plan."""
    from planharden.cli.roster import run_roster

    run_roster(plan, repo, format_)


@app.command("serve")
def serve_command(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8000,
) -> None:
    """Run the GitHub App."""
    from planharden.server.app import serve as run_server
    from planharden.settings import load_settings

    run_server(load_settings(), host, port)


@app.command("eval")
def evaluate(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[FOLDER]", help="A case, or a folder of them. By default, our own.")
    ] = None,
    case: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this case.")] = None,
    part: Annotated[Literal["all", "held-out", "tuning"], typer.Option(help="Which cases.")] = "all",
    modes: Annotated[str, typer.Option(metavar="A,B", help="Which of full, single and plain.")] = "full,single,plain",
    runs: Annotated[int, typer.Option(metavar="N", min=1, max=100, help="Repeat it, to see the spread.")] = 1,
    export: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the pending requests here.")] = None,
    answers: Annotated[Path | None, typer.Option(metavar="DIR", help="Read the replies from here.")] = None,
    mirrors: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", exists=True, file_okay=False, help="Clones of the cases' repositories, as OWNER/NAME."
        ),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Accept the estimated cost.")] = False,
    format_: Annotated[Literal["text", "json"], typer.Option("--format", help="How to print it.")] = "text",
) -> None:
    """Measure reviews against plans whose defects are known."""
    from planharden.cli.evaluate import EvalArguments, run_eval

    arguments = EvalArguments(
        folder=folder,
        cases=case or [],
        part=part,
        modes=modes,
        runs=runs,
        export=export,
        answers=answers,
        mirrors=mirrors,
        yes=yes,
        format=format_,
    )
    raise typer.Exit(run_eval(arguments))


@app.command()
def doctor() -> None:
    """Test an installation, and say how to mend what is wrong."""
    from planharden.cli.doctor import run_doctor

    raise typer.Exit(run_doctor())


app.add_typer(agent_commands)


def main() -> None:
    # A short run, or a server's start, spends a quarter of its time collecting garbage among objects that never die.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
    sys.exit(run(sys.argv[1:] or ["--help"]))


def run(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace", encoding=stream.encoding if stream.isatty() else "utf-8")
    # A retry's warning is clutter here, since the report says what failed. `serve` sets its own level.
    logging.getLogger("planharden").setLevel(logging.ERROR)
    if arguments[:1] == ["hook"] and {"-h", "--help"}.isdisjoint(arguments):
        from planharden.cli.agents.hook import run_hook

        # The parser would end bad usage with status 2, which the host takes for a refusal of the plan.
        return run_hook(arguments[1:])
    from planharden.cli.actions.output import defused_log
    from planharden.settings import in_actions

    with defused_log() if in_actions() else nullcontext():
        return _dispatch(arguments)


def _dispatch(arguments: list[str]) -> int:
    try:
        status = app(arguments, prog_name="planharden", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        return _refuse(error.format_message())
    except (InputError, StoreError) as error:
        return _refuse(str(error))
    except typer.Abort:
        return 130
    except BrokenPipeError:
        # The reader has gone, as after `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status if isinstance(status, int) else 0


def _refuse(message: str) -> int:
    from planharden.render.escape import printable

    print("planharden:", " ".join(printable(message).split()), file=sys.stderr)
    return 2
