"""Looks at a thread with no database and no queue. Earlier runs may have been dropped, so it makes up for them."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from planharden.findings import holds
from planharden.ports.github import Comment, GitHub
from planharden.reading.snapshot import Scene, read_scene
from planharden.render import markers
from planharden.render.links import Links
from planharden.render.summary import Summary
from planharden.review.request import Terms, text_digest
from planharden.review.services import Services
from planharden.state.thread import Casefile
from planharden.threads import update
from planharden.threads.commands.pending import Order, acknowledge, has_reply, open_orders, unheard


class MarkedCasefiles:
    """This run's own casefiles, and for a map's tickets those that their comments carry."""

    def __init__(self) -> None:
        self._casefiles: dict[tuple[str, int], Casefile] = {}
        # Set for as long as there is a connection to GitHub.
        self.comments_on: Callable[[int], Awaitable[list[Comment]]] | None = None

    def has(self, scope: str, number: int) -> bool:
        return (scope, number) in self._casefiles

    async def load(self, scope: str, number: int) -> Casefile | None:
        # Number 0 is what was settled in a merged plan, which no comment carries.
        if self.has(scope, number) or not (number and self.comments_on):
            return self._casefiles.get((scope, number))
        return markers.recover(await self.comments_on(number), [])

    async def save(self, scope: str, number: int, casefile: Casefile) -> None:
        self._casefiles[scope, number] = casefile


async def look(
    github: GitHub, services: Services, store: MarkedCasefiles, terms: Terms, called_for: bool, comment: int
) -> Summary:
    """`called_for` means that the App would look at this event, or with a `comment`, if it carried it out."""
    scene = await read_scene(github)
    if not store.has(scene.scope, scene.thread.number):
        await store.save(scene.scope, scene.thread.number, _recovered(scene))
    casefile = await store.load(scene.scope, scene.thread.number) or Casefile()
    orders = [] if scene.thread.barrier else await open_orders(github, scene, casefile)
    if not scene.thread.barrier:
        waiting = [order.comment for order in orders if not has_reply(scene, order)]
        for each in dict.fromkeys(waiting + unheard(scene, casefile, orders)):
            await acknowledge(github, services.interruptions, each.id, bool(each.path))
    if (called_for and not comment) or _is_owed(scene, casefile, orders):
        return await update.look(github, replace(services, casefiles=store), terms)
    return Summary(reports=casefile.reports, links=Links(scene.thread), problems=scene.problems)


def _recovered(scene: Scene) -> Casefile:
    """With no summary to say what was answered, the replies say it. Else an old `/harden` would cover a later push."""
    casefile = markers.recover(scene.comments, scene.inline)
    if markers.sticky_of(scene.comments):
        return casefile
    keys = {" ".join(words) for _, words in markers.marked(scene.comments + scene.inline, "reply")}

    def newest(comments: list[Comment]) -> int:
        return max((comment.id for comment in comments if str(comment.id) in keys), default=0)

    return replace(casefile, answered=newest(scene.comments), answered_inline=newest(scene.inline))


def _is_owed(scene: Scene, casefile: Casefile, orders: list[Order]) -> bool:
    """Whether a run that anyone could have started must look, as it may have taken the place of one that had to.

    It never pays for critics on a text that they were already called for.
    """
    if orders:
        return True
    if scene.thread.pull:
        present = [r for r in casefile.reports if r.is_about_the_commit and r.revision == scene.head]
        return not any(report.failures or report.narrowed or report.hold == holds.STOPPED for report in present)
    if markers.sticky_of(scene.comments):
        return casefile.vouched != text_digest(scene.thread.title, scene.thread.body)
    return any(map(scene.config.always_answers, scene.thread.labels))
