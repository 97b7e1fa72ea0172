"""Why a review runs, and its options."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal

from planharden.config.options import Options
from planharden.findings.report import Report

# What may have changed on the default branch: the configuration, or also the critics, which only a fetch can show.
Reconfigured = Literal["", "config", "critics"]


@dataclass(frozen=True, kw_only=True)
class ReviewRequest:
    options: Options = field(default_factory=Options)
    # By a person, and not by an event.
    asked: bool = False
    # Under `confirm: true`, someone has said that the panel may run.
    confirmed: bool = False
    # A command, or a resolved thread, prompted it. Unless it is `asked`, an unfinished review is not tried again.
    has_commands: bool = False
    thread_resolved: bool = False
    # Something outside the thread has changed. Only code looks at it, and only the summary is brought up to date.
    recheck: bool = False
    reconfigured: Reconfigured = ""
    # Someone pressed the check's Re-run button, which takes write permission, or Run again on the dashboard.
    rerun: bool = False
    # In a merge queue, the reports of the pull requests before this one.
    ahead: tuple[Report, ...] = ()
    # A later round of the loop, which reads our own edits rather than trusting them.
    in_loop: bool = False
    locks: tuple[str, ...] = ()
    generation: int = 0
    # If the job runs out of time another will go on from it, for which its commands stay open.
    may_continue: bool = False
    # Who labelled or edited the issue in the event, and the digest of its text at that moment.
    voucher: str = ""
    vouched: str = ""
    label: str = ""
    # A ticket's resolution, from the command line.
    draft: str = ""
    # How long to wait for the link to a new ticket's map.
    link_wait: float = 0


def text_digest(title: str, body: str) -> str:
    return hashlib.sha256(f"{title}\0{body}".encode(errors="replace")).hexdigest()[:16]


def locks_after(earlier: tuple[str, ...], given: tuple[str, ...]) -> tuple[str, ...]:
    locks = list(earlier)
    for lock in given:
        locks = [*locks, lock] if lock else []
    return tuple(dict.fromkeys(locks))
