"""What the command line remembers of one plan."""

from dataclasses import dataclass, field

from planharden.config.options import Options
from planharden.state.thread import ThreadState


@dataclass(frozen=True, kw_only=True)
class Handoff:
    """A review that a coding agent's own model is answering."""

    agent: str
    options: Options = field(default_factory=Options)
    # Names the folder of its briefs. It cannot be guessed, so a repository cannot bring answers of its own.
    token: str
    # By a brief's name: the title of the schema that it asked for, and the answer once there is one.
    asked: dict[str, str] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class LocalPlan:
    # As last seen, and masked. An unrelated plan under the same name is told from it.
    text: str = ""
    state: ThreadState = field(default_factory=ThreadState)
    handoff: Handoff | None = None
    # For a session in plan mode: the tool calls, in a row, whose plans were sent back.
    sent_back: tuple[str, ...] = ()
