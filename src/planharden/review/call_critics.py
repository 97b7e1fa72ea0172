"""One call to one or more critics. Whatever goes wrong in it stays in it."""

import logging
from dataclasses import dataclass, field, replace

from planharden.concurrently import all_of
from planharden.errors import LeaseLostError, StoreError
from planharden.findings.from_critics.schema import CriticAnswer
from planharden.findings.from_critics.validate import author_of
from planharden.panel.bundles import Bundle
from planharden.panel.critic import Critic
from planharden.panel.gaps import gap
from planharden.panel.prompts import critic_request
from planharden.plan.anchors import Place, locate
from planharden.ports.model import MODEL_FAILURES, ModelError
from planharden.review.prepare import Sitting

log = logging.getLogger(__name__)


@dataclass
class Heard:
    bundle: Bundle
    answer: CriticAnswer | None = None
    failure: str = ""
    asked_again: int = 0
    notices: list[str] = field(default_factory=list)

    @property
    def why(self) -> str:
        return MODEL_FAILURES[self.failure]


async def hear(bundle: Bundle, sitting: Sitting) -> Heard:
    heard = Heard(bundle)
    try:
        answer = await _ask(heard, sitting)
        found = {
            author_of(claim, bundle.names)
            for claim in answer.findings
            if isinstance(locate(sitting.subject, claim.anchor, claim.quote), Place)
        }
        silent = (c for c in bundle.critics if c.name not in found and c.name not in sitting.since)
        again = await all_of(_close_gap(critic, answer, heard, sitting) for critic in silent)
        answers = [answer, *filter(None, again)]
        heard.answer = answer.model_copy(
            update={part: [item for a in answers for item in getattr(a, part)] for part in ("findings", "clean")}
        )
    except ModelError as error:
        heard.failure = error.kind
    except (StoreError, LeaseLostError):
        # No failure of the critic's: the whole job starts again.
        raise
    except Exception:
        log.exception("The call to %s failed", ", ".join(bundle.names))
        heard.failure = "internal"
    return heard


async def _ask(heard: Heard, sitting: Sitting) -> CriticAnswer:
    name, default = ", ".join(heard.bundle.names), sitting.bench.policy.model
    try:
        return await sitting.calls.ask(
            name,
            critic_request(sitting.prefix, heard.bundle, since=sitting.since, brief=sitting.brief),
            CriticAnswer,
            sitting.use_tool,
        )
    except ModelError as error:
        if error.kind not in ("unknown-model", "rejected") or heard.bundle.model == default:
            raise
    heard.notices.append(
        f"The model service rejected `{heard.bundle.model}`, so those calls were retried on `{default}`."
    )
    heard.bundle = replace(heard.bundle, model=default)
    return await _ask(heard, sitting)


async def _close_gap(critic: Critic, answer: CriticAnswer, heard: Heard, sitting: Sitting) -> CriticAnswer | None:
    """Asks once more a critic that found nothing and did not show why."""
    missing = gap(critic.name, answer, sitting.signals, sitting.subject)
    if missing is None:
        return None
    heard.asked_again += 1
    request = critic_request(sitting.prefix, Bundle((critic,), heard.bundle.model), gap=missing)
    try:
        second = await sitting.calls.ask(f"{critic.name}, again", request, CriticAnswer, sitting.use_tool)
    except ModelError as error:
        heard.notices.append(
            f"{critic.name} did not show why the plan's writes are safe, and asking again failed: {error}."
        )
        return None
    own = [claim.model_copy(update={"critic": critic.name}) for claim in second.findings]
    return second.model_copy(update={"findings": own})
