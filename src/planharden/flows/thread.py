"""Looks at one pull request or issue: reviews what has changed, stores the result, then shows it.

Every step reads before it writes, so the whole can run again from the top after any failure.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from planharden.errors import InputError
from planharden.findings.casefile import Casefile
from planharden.findings.report import Hold, Report
from planharden.flows import holds
from planharden.flows.agenda import Agenda, draw_up
from planharden.flows.calls import Calls, Line
from planharden.flows.commands import open_orders, reply
from planharden.flows.publish import publish_check, publish_comments, write_check
from planharden.flows.review import review
from planharden.flows.scene import Scene, read_scene, read_setup
from planharden.flows.services import Services
from planharden.flows.subjects import Candidate
from planharden.plan.subject import Subject
from planharden.ports import GitHub
from planharden.render import markers
from planharden.render.check_run import REVIEWING, unfinished
from planharden.render.links import Links
from planharden.render.shown import CheckRun
from planharden.render.summary import Summary

_SUPERSEDED = "A newer commit arrived before this review finished."
_FAILED = "planharden could not finish this review. Comment `/harden`, or press Re-run, to try again."
_TRIES_AT_A_MOVING_HEAD = 5


async def look(github: GitHub, services: Services, asked: bool = False) -> Summary:
    for _ in range(_TRIES_AT_A_MOVING_HEAD):
        visit = await _Visit.begin(github, services)
        if summary := await visit.review_and_publish(asked):
            return summary
    raise InputError("The pull request kept changing while it was being reviewed.")


async def preview(github: GitHub, services: Services) -> Summary:
    """The review that `look` would show, with nothing written to GitHub."""
    visit = await _Visit.begin(github, services)
    agenda = await draw_up(github, visit.scene, visit.casefile, [], asked=True)
    hold = await holds.hold_for(github, visit.scene, asked=True)
    return visit.summary(visit.casefile.recorded(await visit.reports(agenda, hold)).reports)


async def abandon(github: GitHub, services: Services) -> None:
    """After a failure that retrying did not cure, leaves no check run pending."""
    thread = await github.thread()
    casefile = await services.casefiles.load(str(thread.repository_id), thread.number)
    if casefile and casefile.checking:
        fail_on = (await read_setup(github, services.model_name)).config.fail_on
        check = await github.check_run(casefile.checking)
        await write_check(github, casefile.checking, check, unfinished(_FAILED, fail_on))


@dataclass
class _Visit:
    github: GitHub
    services: Services
    scene: Scene
    casefile: Casefile

    @classmethod
    async def begin(cls, github: GitHub, services: Services) -> "_Visit":
        scene = await read_scene(github, services.model_name)
        stored = await services.casefiles.load(scene.scope, scene.thread.number)
        return cls(github, services, scene, stored or markers.recover(scene.comments, scene.inline))

    async def review_and_publish(self, asked: bool) -> Summary | None:
        """None if the head moved meanwhile, in which case nothing was shown."""
        github, scene = self.github, self.scene
        await self._close_old_check()
        orders = await open_orders(github, scene.comments, self.casefile.answered)
        agenda = await draw_up(github, scene, self.casefile, orders, asked)
        for comment_id, texts in agenda.replies.items():
            await reply(github, scene.comments, str(comment_id), "\n\n".join(texts))
        answered = max((order.comment.id for order in orders), default=self.casefile.answered)
        if not (scene.thread.is_open or agenda.asked or self.casefile.checking):
            await self._save(replace(self.casefile, answered=answered))
            return self.summary(self.casefile.reports)

        hold = await holds.hold_for(github, scene, agenda.asked) if agenda.candidates else None
        check = await self._open_check(agenda, hold)
        reports = await self.reports(agenda, hold)
        recorded = replace(self.casefile.recorded(reports), named=agenda.named or self._named_still(agenda))
        if reports and await self._head_moved():
            # A maintainer's word on a fork covers the commit that they saw, and no later one.
            fork = bool(scene.thread.pull and scene.thread.pull.fork)
            await self._save(replace(recorded, answered=answered) if fork else recorded)
            return None
        await self._save(replace(recorded, answered=answered))
        return await self._publish(agenda, hold, check)

    async def reports(self, agenda: Agenda, hold: Hold | None) -> list[Report]:
        line = hold or self.services.line(self.scene.scope, self.scene.setup.config.concurrency)
        several = len(agenda.candidates) > 1
        reports = await asyncio.gather(*(self._report(item, line, several) for item in agenda.candidates))
        if hold and hold.reason == "skipped":
            reports = [replace(report, hold=hold) for report in reports]
        # Only an open pull request's own files can leave; what a command or a label brought stays.
        names = {report.subject for report in reports}
        following = self.scene.thread.pull and (self.scene.thread.is_open or agenda.asked)
        kept = [r for r in self.casefile.reports if r.subject not in names and not (following and r.kind == "plan")]
        return [*reports, *kept]

    def summary(self, reports: Sequence[Report]) -> Summary:
        thread = self.scene.thread
        return Summary(reports=reports, links=Links(thread), problems=self.scene.setup.problems)

    async def _report(self, candidate: Candidate, line: Line | Hold, several: bool) -> Report:
        earlier = self.casefile.report(candidate.name, candidate.former_name)
        if isinstance(candidate.subject, Hold):
            blank = earlier or Report(subject=candidate.name, kind=candidate.kind, revision=self.scene.head)
            return replace(blank, subject=candidate.name, hold=candidate.subject)
        calls = line if isinstance(line, Hold) else Calls(line, f"{candidate.name}: " if several else "")
        return await review(candidate.subject, self.scene.setup, calls, earlier)

    def _named_still(self, agenda: Agenda) -> tuple[str, ...]:
        return () if self.scene.thread.pull and self.scene.thread.is_open else self.casefile.named

    async def _publish(self, agenda: Agenda, hold: Hold | None, check: CheckRun | None) -> Summary:
        github, scene = self.github, self.scene
        summary = self.summary(self.casefile.reports)
        if markers.sticky_of(scene.comments) or (summary.reports and hold != holds.DRAFT):
            quiet = hold is not None and hold.reason in ("draft", "skipped")
            readable = [c.subject for c in agenda.candidates if isinstance(c.subject, Subject) and not quiet]
            documents = {document.path: document for subject in readable for document in subject.documents}
            await self._save(await publish_comments(github, scene, self.casefile, summary, documents))
        if scene.head and github.can_check:
            await publish_check(github, scene, summary, check)
        await self._save(replace(self.casefile, checking=""))
        return summary

    async def _open_check(self, agenda: Agenda, hold: Hold | None) -> CheckRun | None:
        if not (self.scene.head and self.github.can_check):
            return None
        check = await self.github.check_run(self.scene.head)
        if check or hold or not any(candidate.kind == "plan" for candidate in agenda.candidates):
            return check
        # Noted first, so that whoever comes next can complete it even if this process dies.
        await self._save(replace(self.casefile, checking=self.scene.head))
        return await self.github.write_check(self.scene.head, None, REVIEWING)

    async def _close_old_check(self) -> None:
        head = self.casefile.checking
        if head and head != self.scene.head:
            check = await self.github.check_run(head)
            if check and check.state.conclusion is None:
                await self.github.write_check(head, check, unfinished(_SUPERSEDED, self.scene.setup.config.fail_on))
            await self._save(replace(self.casefile, checking=""))

    async def _head_moved(self) -> bool:
        pull = (await self.github.thread()).pull if self.scene.head else None
        return pull is not None and pull.head != self.scene.head

    async def _save(self, casefile: Casefile) -> None:
        if casefile != self.casefile:
            await self.services.casefiles.save(self.scene.scope, self.scene.thread.number, casefile)
            self.casefile = casefile
