"""One call to one or more critics. Whatever goes wrong in it stays in it."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from planharden.concurrently import all_of
from planharden.errors import LeaseLostError, StoreError
from planharden.findings.from_critics.schema import CriticAnswer, read_answer
from planharden.findings.from_critics.validate import author_of
from planharden.model.toolbox import Toolbox
from planharden.panel.bundles import Bundle
from planharden.panel.critic import Critic, Signal
from planharden.panel.prompts import Handover, allowance_of, critic_request
from planharden.panel.signals import Sighting
from planharden.plan.anchors import Place, locate, resolve
from planharden.plan.subject import Subject
from planharden.ports.model import MODEL_FAILURES, ModelError, Request
from planharden.review.lead import with_known_stances
from planharden.review.prepare import RoundInput

log = logging.getLogger(__name__)
_MUST_SHOW: dict[str, tuple[Signal, str]] = {
    "security": ("writes-data", "how the caller's right to make that write is checked"),
    "concurrency": ("writes-data", "the mechanism that keeps that write safe when it runs twice at once"),
    "round-trip": ("stores-field", "what reads that field back"),
}
_SHORTEST_SHOWING = 20
_NO_FALLBACK = (
    "A model that declines a plan is likely to do so again. The operator can name another in "
    "`PLANHARDEN_FALLBACK_MODEL`."
)


@dataclass
class CallResult:
    bundle: Bundle
    answer: CriticAnswer | None = None
    # The request that got the answer, with all that was read.
    conversation: Request | None = None
    failure: str = ""
    asked_again: int = 0
    notices: list[str] = field(default_factory=list)

    @property
    def why(self) -> str:
        return MODEL_FAILURES[self.failure]


async def call_critics(bundle: Bundle, inputs: RoundInput, handover: Handover | None = None) -> CallResult:
    result = CallResult(bundle)
    try:
        answer, result.conversation = await _ask(result, inputs, handover)
        answer = with_known_stances(answer, handover.claims if handover else ())
        found = {
            author_of(claim, bundle.names)
            for claim in answer.findings
            if isinstance(locate(inputs.subject, claim.anchor, claim.quote), Place)
        }
        found |= {author_of(stance, bundle.names) for stance in answer.seconded}
        silent = (c for c in bundle.critics if c.name not in found and c.name not in inputs.since)
        again = await all_of(_close_gap(critic, answer, result, inputs, handover) for critic in silent)
        answers = [answer, *filter(None, again)]
        result.answer = answer.model_copy(
            update={part: [item for a in answers for item in getattr(a, part)] for part in ("findings", "clean")}
        )
    except ModelError as error:
        result.failure = error.kind
    except (StoreError, LeaseLostError):
        # No failure of the critic's: the whole job starts again.
        raise
    except Exception:
        log.exception("The call to %s failed", ", ".join(bundle.names))
        result.failure = "internal"
    return result


async def _ask(
    result: CallResult, inputs: RoundInput, handover: Handover | None, tried: tuple[str, ...] = ()
) -> tuple[CriticAnswer, Request]:
    bundle, policy = result.bundle, inputs.context.policy
    request = critic_request(inputs.prefix, bundle, handover, since=inputs.since, brief=inputs.brief)
    tools = Toolbox(inputs.use_tool, allowance_of(bundle, handover))
    try:
        return await inputs.calls.converse(", ".join(bundle.names), request, partial(read_answer, CriticAnswer), tools)
    except ModelError as error:
        declined, tried = error.kind == "refusal", (*tried, bundle.model)
        other = policy.fallback_model if declined else policy.model
        if declined and not other:
            result.notices.append(_NO_FALLBACK)
        if error.kind not in ("unknown-model", "rejected", "refusal") or other in ("", *tried):
            raise
    what = f"`{bundle.model}` declined to answer" if declined else f"The model service rejected `{bundle.model}`"
    result.notices.append(f"{what}, so those calls were retried on `{other}`.")
    result.bundle = replace(bundle, model=other)
    return await _ask(result, inputs, handover, tried)


async def _close_gap(
    critic: Critic, answer: CriticAnswer, result: CallResult, inputs: RoundInput, handover: Handover | None
) -> CriticAnswer | None:
    """Asks once more a critic that found nothing and did not show why."""
    missing = gap(critic.name, answer, inputs.signals, inputs.subject)
    if missing is None:
        return None
    result.asked_again += 1
    alone = Bundle((critic,), result.bundle.model)
    request = critic_request(inputs.prefix, alone, handover, gap=missing)
    tools = Toolbox(inputs.use_tool, allowance_of(alone, handover))
    try:
        second = await inputs.calls.ask(f"{critic.name}, again", request, CriticAnswer, tools)
    except ModelError as error:
        result.notices.append(
            f"{critic.name} did not show why the plan's writes are safe, and asking again failed: {error}."
        )
        return None
    own = [claim.model_copy(update={"critic": critic.name}) for claim in second.findings]
    return second.model_copy(update={"findings": own})


def gap(
    critic: str, answer: CriticAnswer, signals: Mapping[Signal, Sighting], subject: Subject
) -> tuple[Sighting, str] | None:
    """The step to point the critic at and what it has to show. Takes only a critic that found nothing."""
    signal, what = _MUST_SHOW.get(critic, (None, ""))
    if signal is None or signal not in signals:
        return None
    shown = any(
        remark.critic.strip().lower() in (critic, "")
        and len(remark.text) >= _SHORTEST_SHOWING
        and (resolve(subject, remark.anchor) or not signals[signal].anchor)
        for remark in answer.clean
    )
    return None if shown else (signals[signal], what)
