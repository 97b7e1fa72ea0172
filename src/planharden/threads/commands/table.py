"""The /harden commands. Parsing, help and the manual all come from this table."""

from planharden.config.commands import Arguments, Command, parse_commands
from planharden.config.options import OPTIONS
from planharden.render import markers
from planharden.render.comments import reply_text
from planharden.state.thread import ThreadState
from planharden.threads.commands.apply import apply
from planharden.threads.commands.handlers import carried_out, comparison_gaps, next_decision, review_gaps, who_builds
from planharden.threads.commands.settle import settle
from planharden.threads.commands.verb import CommandContext, Done, PendingCommand, Verb
from planharden.threads.conversation.answer import answer_question


async def _help(pending: PendingCommand, state: ThreadState, context: CommandContext) -> Done:
    return Done(state, (reply_text("help", verbs=VERBS.values(), options=OPTIONS.values()),))


_PLANS = Arguments("[path ...] [options]", paths=True, options=True, pasted=True)
_FINDING = Arguments("F3", ids=True)

VERBS = {
    verb.name: verb
    for verb in (
        Verb(
            "",
            _PLANS,
            "Review now, tighten in a loop, and offer the result. Text below the line is a pasted plan",
            review_gaps,
            needs="review",
        ),
        Verb("review", _PLANS, "One round, with no loop", review_gaps, needs="review"),
        Verb(
            "accept",
            _FINDING,
            "Take its edit. If the recommendation is to leave the plan as it is, close it",
            settle,
            needs="findings",
            phase="settle",
        ),
        Verb(
            "answer",
            Arguments("F3 TEXT", ids=True, text=True, prose=True),
            "Settle it in your own words, which are added under its step",
            settle,
            needs="findings",
            phase="settle",
        ),
        Verb(
            "dismiss",
            Arguments("F3 REASON", ids=True, text=True, prose=True),
            "Close it for good, with no change to the plan",
            settle,
            needs="findings",
            phase="settle",
        ),
        Verb("skip", _FINDING, "Put it off. It stays open, and still counts", settle, needs="findings", phase="settle"),
        Verb(
            "reopen",
            _FINDING,
            "Open it again, however it was settled",
            settle,
            needs="findings",
            phase="settle",
            may_block=True,
        ),
        Verb(
            "apply",
            Arguments("all|must|F3 F5", ids=True, instead=("all", "must")),
            "Commit the edits of these findings to the branch. Where it may not, offer them as suggestions or a patch",
            apply,
            needs="findings",
            phase="apply",
        ),
        Verb(
            "ask",
            Arguments("TEXT", text=True, prose=True),
            "Ask about the plan or a finding, object to one, or ask for another edit",
            answer_question,
            needs="findings",
        ),
        Verb("next", Arguments(), "Show the worst open decision", next_decision, needs="findings"),
        Verb("stop", Arguments(), "End the run before its next call or edit", carried_out),
        Verb("run", Arguments(pasted=True), "Start a panel that awaits confirmation", review_gaps, needs="review"),
        Verb("roster", Arguments("[path]", paths=True), "Say who should build the plan", who_builds),
        Verb(
            "verify",
            Arguments("[path|#number] [steps S1-S3]", text=True),
            "Compare this pull request with the plan that it builds",
            comparison_gaps,
            needs="comparison",
        ),
        Verb("help", Arguments(), "Show this table", _help),
    )
}
GRAMMAR = {name: verb.arguments for name, verb in VERBS.items()}


def commands_in(body: str, by_mail: bool = False) -> list[Command]:
    """Our own comments come back as events too, and hold none."""
    return [] if markers.is_marked(body) else parse_commands(body, GRAMMAR, by_mail)
