"""The options of a review command. They are a closed set, read from the command's line and never from a plan."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from planharden.errors import InputError
from planharden.text.credentials import masked_line

MOST_TOPICS = 5
MOST_ROUNDS = 3
_LONGEST_VALUE = 300


@dataclass(frozen=True, kw_only=True)
class Options:
    # Names as given: a and b make the panel, +a and -b adjust it. None leaves it alone.
    critics: tuple[str, ...] | None = None
    focus: tuple[str, ...] = ()
    model: str = ""
    rounds: int = MOST_ROUNDS
    # An empty name lifts the earlier locks.
    locks: tuple[str, ...] = ()
    fresh: bool = False
    # What was made of options that could not be taken as they stood.
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Option:
    name: str
    usage: str
    does: str
    take: Callable[[Options, str], Options]


def _critics(options: Options, value: str) -> Options:
    names = (re.sub(r"\s+", " ", name).strip().lower() for name in value.split(","))
    return replace(options, critics=(*(options.critics or ()), *(name for name in names if name.strip("+-"))))


def _focus(options: Options, value: str) -> Options:
    if not value:
        raise InputError('`focus:` needs a topic, as in `focus:"data retention"`.')
    if len(options.focus) == MOST_TOPICS:
        raise InputError(f"A review takes at most {MOST_TOPICS} topics.")
    return replace(options, focus=(*options.focus, value))


def _model(options: Options, value: str) -> Options:
    if not value:
        return replace(options, notes=(*options.notes, "`model:` named no model, and was ignored."))
    notes = (f"Several models were named; the last, `{value}`, was used.",) if options.model else ()
    return replace(options, model=value, notes=options.notes + notes)


def _rounds(options: Options, value: str) -> Options:
    if value not in map(str, range(1, MOST_ROUNDS + 1)):
        raise InputError(f"`rounds` takes a number from 1 to {MOST_ROUNDS}.")
    return replace(options, rounds=int(value))


def _lock(options: Options, value: str) -> Options:
    return replace(options, locks=(*options.locks, value))


def _fresh(options: Options, _: str) -> Options:
    return replace(options, fresh=True)


OPTIONS = {
    option.name: option
    for option in (
        Option("critics", "critics:a,b", "Only these critics. `critics:+a,-b` adds and removes instead", _critics),
        Option("focus", 'focus:"topic"', "Add a critic for this one topic", _focus),
        Option("model", "model:ID", "Use this model for every critic but security", _model),
        Option("rounds", "rounds:N", f"At most this many rounds, up to {MOST_ROUNDS}", _rounds),
        Option("lock", 'lock:"Heading"', 'Leave this section alone from now on. `lock:""` lifts all locks', _lock),
        Option("fresh", "fresh", "Review the whole plan again, and not only what changed", _fresh),
    )
}


def with_option(options: Options, name: str, value: str) -> Options:
    value = masked_line(value.encode(errors="replace").decode())
    if len(value) > _LONGEST_VALUE:
        raise InputError(f"The value of `{name}` is longer than {_LONGEST_VALUE} characters.")
    return OPTIONS[name].take(options, value.strip().strip("\"'“”‘’`").strip())
