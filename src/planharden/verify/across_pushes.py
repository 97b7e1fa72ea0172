"""Keeps the ids and the dismissals of an implementation's findings from one push to the next."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from planharden.findings.finding import Finding, rank
from planharden.findings.same_problem import same_work
from planharden.verify.assessment import EXCLUDED, EXTRA
from planharden.verify.diff import Diff


def carried_over(
    earlier: Sequence[Finding], fresh: Sequence[Finding], diff: Diff, round_: int, undecided: Callable[[str], bool]
) -> tuple[Finding, ...]:
    """What is not found again is fixed, unless what it is about is `undecided`."""
    known = [replace(f, evidence=diff.again(f.evidence)) if not f.by_check else f for f in earlier]
    unchanged = {n for n, f in enumerate(known) if f.evidence and len(f.evidence) == len(earlier[n].evidence)}
    continued: dict[int, Finding] = {}
    # A doubt adds nothing to what has been said of the same item.
    raised = {f"doubt {f.about[5:]}" for f in known if f.about.startswith("item ") and f.state != "fixed"}
    new = []
    for finding in fresh:
        same = next((n for n, old in enumerate(known) if _is_same(finding, old)), None)
        if same is not None:
            continued.setdefault(same, _continued(known[same], finding))
        elif finding.about not in raised:
            new.append(replace(finding, round=round_))

    def stands(n: int, old: Finding) -> bool:
        # A model that merely stops mentioning some code has not seen it removed.
        return not old.counts or undecided(old.about) or (old.about in (EXTRA, EXCLUDED) and n in unchanged)

    kept = (continued.get(n) or (old if stands(n, old) else replace(old, state="fixed")) for n, old in enumerate(known))
    return tuple(sorted((*kept, *new), key=rank))


def _is_same(new: Finding, old: Finding) -> bool:
    if new.about != old.about or new.about not in (EXTRA, EXCLUDED):
        return new.about == old.about
    return same_work(new, old) or (new.about == EXCLUDED and new.start_line == old.start_line)


def _continued(old: Finding, new: Finding) -> Finding:
    if old.is_settled:
        return replace(old, evidence=new.evidence)
    return replace(new, id=old.id, round=old.round, state=old.state if old.counts else "open", settled=old.settled)
