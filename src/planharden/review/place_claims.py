"""Makes findings of the claims that code can place and prove. A grave one that it cannot goes back to its author."""

import asyncio
from collections.abc import Sequence

from planharden.concurrently import all_of
from planharden.findings.finding import DECISIONS, MUST_ADDRESS, Drop, Finding
from planharden.findings.from_critics.evidence import check_evidence
from planharden.findings.from_critics.schema import Claim, CriticAnswer
from planharden.findings.from_critics.validate import author_of, validate
from planharden.model.toolbox import Allowance, Toolbox
from planharden.panel.prompts import place_again_request
from planharden.plan.quotes import fold
from planharden.ports.model import ModelError
from planharden.review.call_critics import CallResult
from planharden.review.cited import read_cited
from planharden.review.decision_records.contradictions import contradiction
from planharden.review.prepare import RoundInput

# The reasons for a drop that copying with more care could mend.
_MISCOPIED = ("not-found", "quote-not-found", "evidence-not-found", "no-evidence", "record-not-quoted")
_NO_TOOLS = Allowance(turns=0, uses=0, characters=0)


async def place_claims(result: CallResult, inputs: RoundInput) -> list[Finding | Drop]:
    """One for each of the call's claims, in their order."""
    claims = result.answer.findings if result.answer else []
    placed = await _validated(claims, result.bundle.names, inputs)
    unplaced = {
        index: item
        for index, item in enumerate(placed)
        if isinstance(item, Drop) and item.severity in MUST_ADDRESS and item.reason in _MISCOPIED
    }
    if not (unplaced and result.conversation):
        return placed
    request = place_again_request(result.conversation, [(claims[at], drop.detail) for at, drop in unplaced.items()])
    try:
        name = ", ".join([*result.bundle.names, "to place"])
        answer = await inputs.calls.ask(name, request, CriticAnswer, Toolbox(inputs.use_tool, _NO_TOOLS))
    except ModelError:
        return placed
    mended = {index: _mended(claims[index], answer.findings) for index in unplaced}
    again = await all_of(_validated([claim], result.bundle.names, inputs) for claim in mended.values())
    for index, [item] in zip(mended, again, strict=True):
        placed[index] = item
    return placed


def _mended(claim: Claim, given: Sequence[Claim]) -> Claim:
    """The second answer may say where a finding is and what shows it, and nothing else."""
    same = [other for other in given if fold(other.title) == fold(claim.title)]
    if not same:
        return claim
    edit = same[0].edit if same[0].edit.old or same[0].edit.new else claim.edit
    parts = {part: getattr(same[0], part) for part in ("anchor", "quote", "evidence")}
    return claim.model_copy(update=parts | {"edit": edit})


async def _validated(claims: Sequence[Claim], critics: tuple[str, ...], inputs: RoundInput) -> list[Finding | Drop]:
    items = (item for claim in claims for item in claim.evidence)
    head = inputs.repository.head if inputs.repository else None
    cited = await read_cited(items, [inputs.subject], head, inputs.repo_files)
    records, subject = [excerpt.record for excerpt in inputs.decisions.shown], inputs.subject

    def validated(claim: Claim) -> Finding | Drop:
        if records and author_of(claim, critics) == DECISIONS:
            return contradiction(claim, critics, subject, records, inputs.decisions.revision)
        return validate(claim, critics, subject, lambda claim, _: check_evidence(claim, subject, cited))

    return await asyncio.to_thread(lambda: list(map(validated, claims)))
