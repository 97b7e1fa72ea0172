"""Runs the critics that have not yet seen this text, all at once, and keeps the ledger."""

import asyncio
import logging
from dataclasses import dataclass, field, replace

from planharden.findings.answer import CriticAnswer
from planharden.findings.finding import Drop, Finding
from planharden.findings.report import LedgerEntry, Praise, Report, Status
from planharden.findings.verify import verify
from planharden.flows.calls import Calls
from planharden.panel.critic import Critic
from planharden.panel.prompts import critic_request
from planharden.panel.setup import Setup
from planharden.plan.subject import Subject
from planharden.ports import ModelError
from planharden.text import shorten

log = logging.getLogger(__name__)


@dataclass
class Hearing:
    """What the critics said in this round."""

    ledger: dict[str, LedgerEntry] = field(default_factory=dict)
    answered: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    dropped: list[Drop] = field(default_factory=list)
    sound: list[Praise] = field(default_factory=list)

    @property
    def waiting(self) -> list[str]:
        return [name for name, entry in self.ledger.items() if entry.status == "not run"]


async def hear_critics(subject: Subject, setup: Setup, earlier: Report, calls: Calls | None) -> Hearing:
    hearing = Hearing({critic.name: _standing(critic, subject, setup, earlier) for critic in setup.critics})
    if calls is None:
        return hearing
    due = [critic for critic in setup.critics if critic.name in hearing.waiting]
    answers = await asyncio.gather(*(_ask(critic, subject, setup, calls) for critic in due))
    for critic, answer in zip(due, answers, strict=True):
        entry = hearing.ledger[critic.name]
        if isinstance(answer, ModelError):
            status: Status = "malformed" if answer.kind == "malformed" else "failed"
            hearing.ledger[critic.name] = replace(entry, status=status, detail=str(answer))
            continue
        verified = [verify(claim, (critic.name,), subject) for claim in answer.findings]
        hearing.answered.append(critic.name)
        hearing.findings += [item for item in verified if isinstance(item, Finding)]
        hearing.dropped += [item for item in verified if isinstance(item, Drop)]
        hearing.sound += [Praise(critic.name, shorten(r.text, 300)) for r in answer.sound[:1] if r.text]
        hearing.ledger[critic.name] = replace(
            entry,
            status="ran" if verified else "no findings",
            detail=shorten(" ".join(remark.text for remark in answer.clean), 400),
            saw=subject.digest,
            asked_as=critic.fingerprint(setup.model),
        )
    return hearing


def _standing(critic: Critic, subject: Subject, setup: Setup, earlier: Report) -> LedgerEntry:
    if not setup.config.critics.get(critic.name, True):
        return LedgerEntry(critic.name, "not chosen", reason="switched off in the configuration")
    last = next((entry for entry in earlier.ledger if entry.critic == critic.name), None)
    if last and last.answered and (last.saw, last.asked_as) == (subject.digest, critic.fingerprint(setup.model)):
        return last
    return LedgerEntry(critic.name, "not run", setup.model, "always on")


async def _ask(critic: Critic, subject: Subject, setup: Setup, calls: Calls) -> CriticAnswer | ModelError:
    try:
        return await calls.ask(critic.name, critic_request(subject, [critic], setup.model), CriticAnswer)
    except ModelError as error:
        return error
    except Exception:
        log.exception("The %s critic failed", critic.name)
        return ModelError("internal")
