"""Decides whether an earlier review still stands. Whatever cannot be shown to stand is reviewed again.

A review rests on the text, on what the base branch has of it, and on the panel that the repository asks for.
"""

import hashlib
from dataclasses import replace

from planharden.config.repository import RepoConfig
from planharden.findings.across_pushes.changes import essence, texts_of
from planharden.findings.across_pushes.match import awaits_recheck
from planharden.findings.report import NotReviewed, Report
from planharden.panel.own_critics import Setup
from planharden.plan.subject import Subject
from planharden.ports.github import Thread
from planharden.reading.snapshot import ThreadSnapshot
from planharden.review.context import ReviewContext
from planharden.state.thread import ThreadState
from planharden.text.strings import split_lines


def stands(earlier: Report, subject: Subject, context: ReviewContext, has_repository: bool) -> bool:
    """Whether an event, or a command that only settles findings, leaves the earlier review as it is."""
    request = context.request
    may_see_more = request.rerun and earlier.text_only and has_repository
    if subject.digest != earlier.digest or request.asked or may_see_more:
        return False
    if not (earlier.was_read or earlier.hold or earlier.failures):
        return False
    if request.recheck:
        return True
    # The label has gone, or the review would be held now too. Its event may be still to come.
    if earlier.held_for == "skipped" or asks_for_another_panel(earlier, context):
        return False
    if request.has_commands or earlier.held_for == "stopped":
        # An unfinished review is not tried again unasked, and says that it is unfinished.
        return True
    widened = not subject.wayfinder.quiet and any(entry.code == "not-asked" for entry in earlier.ledger)
    rechecked = not any(awaits_recheck(finding, subject.digest) for finding in earlier.findings)
    return earlier.complete and rechecked and not (earlier.narrowed or widened)


def panel_of(setup: Setup) -> tuple[str, str]:
    """The repository's own say in the panel. The built-in critics are left out, so that an upgrade reviews nothing."""
    own = [
        (c.name, c.fingerprint, c.activation, c.keywords, c.always_when, c.subjects) for c in setup.critics if c.path
    ]
    return _digest(sorted(setup.config.critics.items()), setup.config.panel, *setup.config.designs), _digest(own)


def asks_for_another_panel(earlier: Report, context: ReviewContext) -> bool:
    if earlier.panel is None:
        return bool(context.request.reconfigured and earlier.ledger)
    configured, own = panel_of(context.setup)
    knows_own = not (isinstance(context.calls, NotReviewed) or context.setup.lacks_own_critics)
    return configured != earlier.panel[0] or (knows_own and own != earlier.panel[1])


def about_the_same_code(earlier: Report, context: ReviewContext) -> Report:
    """What critics said against one repository clears nothing against another. Their findings stay."""
    if earlier.about.lower() == context.about.lower() or not earlier.ledger:
        return earlier
    return replace(earlier, ledger=(), baseline="", base="", hold=None, run=None)


def on_base(earlier: Report, subject: Subject, in_base: Subject | None) -> Report:
    """Lines that went unread because the base had them must be in the base still, or the plan is read afresh."""
    base = in_base.digest if in_base else ""
    if not earlier.baseline or base == (earlier.base or earlier.baseline):
        return earlier
    if (trusted := earlier.texts.get(earlier.baseline)) is not None:
        unread = _lines(trusted) & _lines(texts_of(subject))
        if unread <= _lines(texts_of(in_base) if in_base else {}):
            return replace(earlier, base=base or "none")
    # Its findings stay, and so does the text that they are placed in.
    texts = earlier.texts | ({base: texts_of(in_base)} if in_base else {})
    return replace(earlier, baseline=base, base="", texts=texts, ledger=(), hold=None, run=None)


def basis_of(snapshot: ThreadSnapshot) -> str:
    """All that a thread's verdict depends on and that can be known without fetching the repository."""
    return _place(snapshot.thread) + _configured(None if snapshot.problems else snapshot.config)


def is_current(state: ThreadState, snapshot: ThreadSnapshot) -> bool:
    return state.basis == basis_of(snapshot)


def has_moved_on(state: ThreadState, thread: Thread, config: RepoConfig | None) -> bool:
    """Whether the reports are known to be of another basis. Without a `config`, it goes by the rest."""
    return bool(state.basis) and not state.basis.startswith(_place(thread) + (_configured(config) if config else ""))


def _place(thread: Thread) -> str:
    pull = thread.pull
    return _digest(pull and (pull.head, pull.base, pull.base_branch, pull.draft), thread.skip_label)


def _configured(config: RepoConfig | None) -> str:
    inherited = sorted(config.inherited.critics.items()) if config else []
    return _digest(config and config.model_dump_json(exclude_defaults=True), *inherited)


def _lines(texts: dict[str, str]) -> set[str]:
    return {essence(line) for text in texts.values() for line in split_lines(text)} - {""}


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
