"""`planharden mcp`: the commands as tools, over standard input and output."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from planharden.cli.agents.reach import Reach
from planharden.cli.context import open_context, request_of
from planharden.cli.findings import findings_of, settled_on, what_was_done
from planharden.cli.local.handoff import hand_off
from planharden.cli.local.reviewing import UNREAD, review_local
from planharden.cli.local.settling import Choice, command_of
from planharden.cli.targets import Local
from planharden.cli.verify import VerifyArguments, commits_of, compared
from planharden.errors import InputError, StoreError
from planharden.ports.model import Progress
from planharden.render.compact import CompactReview, compact
from planharden.render.summary import Summary

# A result is sent as text and as data, and a host warns at 10,000 tokens.
_MOST_CHARACTERS = 16_000
_RUNNING = "It is still running, and nothing is lost. Call this tool again with the same arguments."
_NO_KEY = "There is no model key, so only the free checks ran. Call `briefs` to have your own model do the review."
_BRIEFS = (
    "Give each brief to a fresh context, such as a subagent, with the words: Read PATH and do what it says. Then, with "
    "the plan unchanged, call `briefs` again. Pass `answers` only for those that could not save theirs."
)

PlanPath = Annotated[str, Field(description="The plan's path. Empty for one that was given as `text`.")]
GivenText = Annotated[str, Field(description="The whole plan, if it is in no file.")]
AnyTarget = Annotated[
    str, Field(description="A plan's path, or the number of a pull request or issue. Empty for `text`.")
]
FreshFlag = Annotated[bool, Field(description="Forget the earlier rounds. Rarely needed: changes are reviewed anyway.")]


class OpenBrief(BaseModel):
    name: str
    path: str
    refusal: str = ""


class ToolReply(BaseModel):
    status: Literal["done", "running", "briefs"]
    message: str = ""
    review: CompactReview | None = None
    briefs: list[OpenBrief] = []


@dataclass
class _Running:
    task: asyncio.Future[ToolReply]
    # The calls to the model, by name, each with its state.
    calls: dict[str, str]


@dataclass
class Tools:
    reach: Reach
    # Less than the shortest time that a host waits for a tool.
    wait_seconds: float
    _running: dict[tuple[object, ...], _Running] = field(default_factory=dict)

    async def review(
        self, ctx: Context, plan: PlanPath = "", text: GivenText = "", fresh: FreshFlag = False
    ) -> ToolReply:
        """Review an implementation plan against the repository. After you revise it, only the changes are reviewed."""
        with _refusals():
            target = self.reach.local(plan, text)

        async def work(progress: Progress) -> ToolReply:
            async with open_context(progress) as cli:
                return _done(await review_local(cli, target, request_of([("fresh", "")] if fresh else [])))

        return await self._awaited(ctx, ("review", target.key, target.subject.digest, fresh), work)

    async def briefs(
        self,
        ctx: Context,
        plan: PlanPath = "",
        text: GivenText = "",
        answers: Annotated[
            dict[str, str] | None, Field(description="JSON answers, by the name of their brief.")
        ] = None,
        agent: Annotated[str, Field(description="Your own name, for the report.")] = "",
        fresh: FreshFlag = False,
    ) -> ToolReply:
        """Review a plan with your own model, and no key. Call it until it gives a review in place of briefs."""
        with _refusals():
            target, request = self.reach.local(plan, text), request_of([("fresh", "")] if fresh else [])

        async def work(progress: Progress) -> ToolReply:
            async with open_context(hold=UNREAD) as cli:
                result = await hand_off(cli, target, request, agent, answers or {})
            if isinstance(result, Summary):
                return _done(result)
            briefs = [OpenBrief(name=each.name, path=str(each.path), refusal=each.refusal) for each in result]
            return ToolReply(status="briefs", message=_BRIEFS, briefs=briefs)

        return await self._awaited(ctx, ("briefs", target.key, target.subject.digest, repr(answers)), work)

    async def findings(self, target: AnyTarget = "") -> ToolReply:
        """List the findings that stand, of a plan or of this repository's pull request or issue. It calls no model."""
        with _refusals():
            return _done(await findings_of(self.reach.any(target)))

    async def settle(
        self,
        ctx: Context,
        choice: Choice,
        finding: Annotated[str, Field(description="Its id, such as F3.")],
        target: AnyTarget = "",
        text: Annotated[str, Field(description="For dismiss, the reason. For answer, the words to add.")] = "",
    ) -> ToolReply:
        """Settle a finding as the user has decided. It edits no file. On a pull request it comments as the user."""
        with _refusals():
            command, place = command_of(choice, finding, text), self.reach.any(target)

        async def work(progress: Progress) -> ToolReply:
            return ToolReply(status="done", message=what_was_done(await settled_on(place, command)))

        return await self._awaited(ctx, ("settle", place.key if isinstance(place, Local) else place, command), work)

    async def verify(
        self,
        ctx: Context,
        plan: Annotated[str, Field(description="The plan's path.")],
        base: Annotated[str, Field(description="The branch or commit that the change starts from.")],
        head: str = "HEAD",
        steps: Annotated[str, Field(description="The steps that it covers, such as S1-S3. By default, all.")] = "",
    ) -> ToolReply:
        """Compare committed work with its plan: what is missing, different or unplanned. It needs a model key."""
        with _refusals():
            path = str(self.reach.path(plan))
            arguments = VerifyArguments(plan=path, base=base, head=head, steps=steps, repo=self.reach.root)
            commits = await commits_of(arguments, self.reach.root)

        async def work(progress: Progress) -> ToolReply:
            return _done(await compared(arguments, progress))

        return await self._awaited(ctx, ("verify", path, commits, steps), work)

    async def _awaited(
        self, ctx: Context, key: tuple[object, ...], work: Callable[[Progress], Awaitable[ToolReply]]
    ) -> ToolReply:
        """The work goes on if the host gives up or cancels, and the same call then takes it up again.

        `key` is the tool, what it works on, and whatever else its result rests on.
        """
        if key not in self._running:
            # New work on a plan outdates the results that nobody came back for.
            self._running = {k: r for k, r in self._running.items() if k[1] != key[1] or not r.task.done()}
            calls: dict[str, str] = {}
            self._running[key] = _Running(asyncio.ensure_future(work(calls.__setitem__)), calls)
        running, clock = self._running[key], asyncio.get_running_loop().time
        began = clock()
        while not running.task.done():
            if clock() - began >= self.wait_seconds:
                return ToolReply(status="running", message=_RUNNING)
            reading = ", ".join(name for name, state in running.calls.items() if state == "reading")
            await ctx.report_progress(clock() - began, None, f"Reading: {reading}" if reading else "Working")
            await asyncio.wait([running.task], timeout=min(2, self.wait_seconds))
        self._running.pop(key, None)
        with _refusals():
            return running.task.result()


def run_mcp(root: Path, plan_folders: tuple[Path, ...], wait_seconds: float) -> None:
    os.chdir(root)
    tools, server = Tools(Reach(root, plan_folders), wait_seconds), MCPServer("planharden", log_level="WARNING")
    for tool in (tools.review, tools.briefs, tools.findings, tools.verify):
        # Hosts allow only such tools in plan mode. Nothing of the user's is changed.
        server.tool(annotations=ToolAnnotations(read_only_hint=True))(tool)
    server.tool(annotations=ToolAnnotations(read_only_hint=False, destructive_hint=False))(tools.settle)
    server.run()


def _done(summary: Summary) -> ToolReply:
    has_no_key = any(report.held_for == "no-key" and not report.comparison for report in summary.reports)
    message = " ".join([*([_NO_KEY] if has_no_key else []), *map(str, summary.problems[:3])])
    return ToolReply(status="done", message=message, review=compact(summary.reports, _MOST_CHARACTERS))


@contextmanager
def _refusals() -> Iterator[None]:
    """The SDK hides the message of any other exception."""
    try:
        yield
    except (InputError, StoreError) as error:
        raise ToolError(str(error)) from None
