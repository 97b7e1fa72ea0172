"""`planharden findings`, `settle` and `briefs`."""

import asyncio
import shlex
import sys
from pathlib import Path

from planharden import limits
from planharden.cli.context import open_context, request_of
from planharden.cli.local.posted import posted_review
from planharden.cli.local.reviewing import UNREAD, standing
from planharden.cli.local.settling import Choice, Settled, command_of, settle_local, settle_remote
from planharden.cli.output import print_summary
from planharden.cli.targets import Local, Remote, resolve_local, resolve_targets
from planharden.config.commands import Command
from planharden.errors import InputError
from planharden.render import phrases
from planharden.render.compact import compact
from planharden.render.escape import printable, printable_json
from planharden.render.summary import Summary
from planharden.text.decode import decode


def run_findings(word: str | None, repo: Path | None, format_: str, by: str) -> None:
    [target] = resolve_targets([word] if word else [], repo)
    _print(asyncio.run(findings_of(target, by)), format_)


async def findings_of(target: Local | Remote, by: str = "") -> Summary:
    async with open_context(hold=UNREAD) as cli:
        if isinstance(target, Local):
            return await standing(cli, target)
        async with cli.thread(target) as github:
            return await posted_review(github, by)


def run_settle(word: str, choice: Choice, id_: str, text: str, repo: Path | None, write: bool, by: str) -> None:
    command, [target] = command_of(choice, id_, text), resolve_targets([word], repo)
    if write and (isinstance(target, Remote) or choice not in ("accept", "answer")):
        raise InputError("--write is for `accept` and `answer` on a file.")
    done = asyncio.run(settled_on(target, command, write, by))
    print(printable(what_was_done(done, write)))


async def settled_on(target: Local | Remote, command: Command, write: bool = False, by: str = "") -> Settled | str:
    # Only a dismissal may ask the model, about where the matter is said to be handled.
    async with open_context(hold=None if command.verb == "dismiss" and isinstance(target, Local) else UNREAD) as cli:
        if isinstance(target, Local):
            return await settle_local(cli, target, command, write)
        return await settle_remote(cli, target, command, by)


def what_was_done(done: Settled | str, is_written: bool = False) -> str:
    if isinstance(done, str):
        return f"The command is posted, for planharden to carry out there: {done}"
    finding, summary = done.finding, done.summary
    note = f": {finding.settled.note}" if finding.settled and finding.settled.note else ""
    if finding.state != "accepted":
        tally = phrases.tally(summary.reports)
        return f"{finding.id} is {finding.state}{note}. {phrases.VERDICT_NAMES[summary.verdict]}: {tally}."
    diff = "\n".join(phrases.edit_as_diff(finding))
    state = "Its edit is made in" if is_written else "It counts until this edit is made in"
    return (
        f"{finding.id} is accepted. {state} {finding.path}, at line {finding.edit and finding.edit.start_line}:\n{diff}"
    )


def run_briefs(
    word: str | None, repo: Path | None, panel: list[tuple[str, str]], agent: str, answer: str, format_: str
) -> None:
    from planharden.cli.local.handoff import Brief, hand_off

    target = resolve_local(word, repo)
    given = (
        {answer: decode(sys.stdin.buffer.read(limits.PLAN_BYTES + 1), "The answer", limits.PLAN_BYTES)[0]}
        if answer
        else {}
    )

    async def turn() -> Summary | list[Brief]:
        async with open_context(hold=UNREAD) as cli:
            return await hand_off(cli, target, request_of(panel), agent, given)

    result = asyncio.run(turn())
    if isinstance(result, Summary):
        _print(result, format_)
        return
    again = shlex.join(["planharden", "briefs", *filter(None, [word]), *(["--repo", str(repo)] if repo else [])])
    print("The review is not finished. Give each brief to a fresh context, such as a subagent; they can run at once:\n")
    for brief in result:
        print(printable(f"  Read {brief.path} and do what it says."), *filter(None, [brief.refusal]))
    print(f"\nEach saves its answer beside its brief. Then, with the plan unchanged, run: {again}")
    print(f"If one cannot write files, pipe its reply into: {again} --answer NAME (such as {result[0].name})")


def _print(summary: Summary, format_: str) -> None:
    if format_ == "json":
        print(printable_json(compact(summary.reports).as_json()))
    else:
        print_summary([summary], format_)
