"""Updates a thread with no database and no queue. Earlier runs may have been dropped, so it makes up for them."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from planharden.ports.github import Comment, GitHub
from planharden.reading.snapshot import ThreadSnapshot, read_snapshot
from planharden.render import markers
from planharden.review.request import ReviewRequest, text_digest
from planharden.review.services import Services
from planharden.review.standing import has_moved_on
from planharden.state.thread import ThreadState
from planharden.threads import update
from planharden.threads.commands.pending import acknowledge, pending_commands, unheard
from planharden.threads.commands.verb import PendingCommand
from planharden.threads.verdicts import summary_of


class MarkedStates:
    """This run's own states, and for a map's tickets those that their comments carry."""

    def __init__(self) -> None:
        self._states: dict[tuple[str, int], ThreadState] = {}
        # Set for as long as there is a connection to GitHub.
        self.comments_on: Callable[[int], Awaitable[list[Comment]]] | None = None

    def has(self, scope: str, number: int) -> bool:
        return (scope, number) in self._states

    async def load(self, scope: str, number: int) -> ThreadState | None:
        # Number 0 is what was settled in a merged plan, which no comment carries.
        if self.has(scope, number) or not (number and self.comments_on):
            return self._states.get((scope, number))
        return markers.recover(await self.comments_on(number), [])

    async def save(self, scope: str, number: int, state: ThreadState) -> None:
        self._states[scope, number] = state


async def update_without_database(
    github: GitHub, services: Services, store: MarkedStates, request: ReviewRequest, called_for: bool, comment: int
) -> update.Updated:
    """`called_for` means that the App would look at this event, or with a `comment`, if it carried it out."""
    snapshot = await read_snapshot(github)
    if not store.has(snapshot.scope, snapshot.thread.number):
        await store.save(snapshot.scope, snapshot.thread.number, _recovered(snapshot))
    state = await store.load(snapshot.scope, snapshot.thread.number) or ThreadState()
    commands = [] if snapshot.thread.barrier else await pending_commands(github, snapshot, state)
    if not snapshot.thread.barrier:
        waiting = [
            pending.comment
            for pending in commands
            if not markers.has_reply(snapshot.comments + snapshot.inline, str(pending.comment.key))
        ]
        for each in dict.fromkeys(waiting + await unheard(github, snapshot, state)):
            await acknowledge(github, services.interruptions, each.id, each.place)
    if (called_for and not comment) or _is_owed(snapshot, state, commands):
        return await update.update_thread(github, replace(services, states=store), request)
    return update.Updated(summary_of(snapshot, state))


def _recovered(snapshot: ThreadSnapshot) -> ThreadState:
    """With no summary to say what was answered, the replies say it. Else an old `/harden` would cover a later push."""
    state = markers.recover(snapshot.comments, snapshot.inline)
    if markers.sticky_of(snapshot.comments):
        return state
    keys = {key for key, _ in markers.replies_by_key(snapshot.comments + snapshot.inline)}

    def newest(comments: list[Comment]) -> int:
        return max((comment.id for comment in comments if str(comment.id) in keys), default=0)

    own = tuple(sorted(int(key) for key in keys if key.startswith("-") and key[1:].isdecimal()))
    return replace(
        state, answered=newest(snapshot.comments), answered_inline=newest(snapshot.inline), answered_keys=own
    )


def _is_owed(snapshot: ThreadSnapshot, state: ThreadState, commands: list[PendingCommand]) -> bool:
    """Whether a run that anyone could have started must look, as it may have taken the place of one that had to.

    It never pays for critics on a text that they were already called for.
    """
    if commands or (snapshot.thread.pull and has_moved_on(state, snapshot.thread, snapshot.config)):
        return True
    if snapshot.thread.pull:
        present = [r for r in state.reports if r.is_about_the_commit and r.revision == snapshot.head]
        return not any(report.failures or report.narrowed or report.held_for == "stopped" for report in present)
    if markers.sticky_of(snapshot.comments):
        return state.vouched != text_digest(snapshot.thread.title, snapshot.thread.body)
    return any(map(snapshot.config.always_answers, snapshot.thread.labels))
