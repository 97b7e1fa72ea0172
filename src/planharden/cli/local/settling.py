"""Settles a finding of a local plan, or sends the command to its pull request or issue."""

from dataclasses import dataclass, replace
from typing import Literal

from planharden.cli.context import CliContext, checkout_of
from planharden.cli.local.memory import Remembered, remembering
from planharden.cli.local.posted import posted_review
from planharden.cli.local.reviewing import UNREAD, next_round
from planharden.cli.local.writing import write_changes
from planharden.cli.targets import Local, Remote
from planharden.config.commands import Command
from planharden.errors import InputError
from planharden.findings.edits.combine import gather
from planharden.findings.finding import Finding
from planharden.findings.settling.reasons import refusal_of
from planharden.findings.settling.states import with_finding
from planharden.ports.github import unless_refused
from planharden.render.summary import Summary
from planharden.review.request import ReviewRequest
from planharden.text.masking import masked
from planharden.threads.commands.settle import find, settled_by
from planharden.threads.commands.verb import SettlingContext

Choice = Literal["accept", "answer", "dismiss", "skip", "reopen"]


@dataclass(frozen=True)
class Settled:
    finding: Finding
    summary: Summary


def command_of(choice: Choice, id_: str, text: str) -> Command:
    number, words = id_.upper().removeprefix("F"), " ".join(masked(text).split())
    if not (number.isascii() and number.isdecimal() and len(number) < 7):
        raise InputError(f"{id_} is not the id of a finding, such as F3.")
    if (choice in ("answer", "dismiss")) != bool(words):
        wanted = {"answer": "the words to add to the plan", "dismiss": "a reason"}.get(choice, "no text")
        raise InputError(f"`{choice}` takes {wanted}.")
    if choice == "dismiss" and (refusal := refusal_of(words)):
        raise InputError(f"F{int(number)} is not dismissed. {refusal}")
    return Command(choice, ids=(f"F{int(number)}",), text=words)


async def settle_local(cli: CliContext, target: Local, command: Command, write: bool = False) -> Settled:
    """With `write`, an edit that this accepts is made in the file."""
    if not target.key or (write and not target.saved):
        raise InputError("This needs a plan in a file.")
    async with remembering(cli.plans, target) as remembered:
        await next_round(cli.without_model(UNREAD), target, remembered, ReviewRequest())
        context = settling_context(cli, target, remembered)
        finding = await settled_by(command, "you", *find(remembered.state.reports, command.ids[0]), context)
        reports = with_finding(remembered.state.reports, finding)
        remembered.plan = replace(remembered.plan, state=replace(remembered.state, reports=reports))
        remembered.save(is_needed=True)
    if write and finding.state == "accepted":
        write_changes(target, gather(target.subject, [finding])[0])
    return Settled(finding, Summary(reports=reports, config=target.config))


def settling_context(cli: CliContext, target: Local, remembered: Remembered) -> SettlingContext:
    return SettlingContext(
        subjects={target.subject.name: target.subject},
        repository=lambda _: checkout_of(target),
        calls=cli.services.calls(str(target.root), target.config.concurrency, remembered.state.generation),
        model=cli.services.policy.model,
    )


async def settle_remote(cli: CliContext, target: Remote, command: Command, by: str = "") -> str:
    """Gives the address of the comment, which the App then carries out."""
    async with cli.thread(target) as github:
        find((await posted_review(github, by)).reports, command.ids[0])
        permission = "none"
        # GitHub tells a permission only to those who may push.
        with unless_refused(403):
            permission = await github.permission(github.login)
        if permission != "write":
            raise InputError(f"{github.login} has no write permission on {target.repository}, so nothing was posted.")
        # With a colon, no word of the text is taken for another id.
        line = f"/harden {command.verb} {command.ids[0]}" + (f": {command.text}" if command.text else "")
        return (await github.post_comment(line)).url
