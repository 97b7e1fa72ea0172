"""Each critic's findings in one thread, and its share of a job's cost."""

from collections import defaultdict
from collections.abc import Sequence

from planharden.findings.report import Report, Usage
from planharden.model.budget import cost
from planharden.model.prices import priced
from planharden.state.jobs import Call, Score

# Calls that are no critic's own.
OVERHEADS = ("judge", "editor", "other calls")


def score_critics(reports: Sequence[Report], calls: Sequence[Call]) -> list[Score]:
    states: defaultdict[str, list[str]] = defaultdict(list)
    # What was settled in an earlier pull request has no round here, and was counted there.
    for finding in (finding for report in reports for finding in report.findings if finding.round):
        for critic in finding.critics:
            states[critic].append(finding.state)
    shares = _shares(calls, {entry.critic for report in reports for entry in report.ledger})
    return [
        Score(name, len(states[name]), states[name].count("fixed"), states[name].count("dismissed"), shares[name])
        for name in sorted({*states, *shares})
    ]


def _shares(calls: Sequence[Call], critics: set[str]) -> defaultdict[str, float]:
    """Critics that share a call share its cost. The cache is written by whichever goes first, for them all."""
    shares: defaultdict[str, float] = defaultdict(float)
    caching = 0.0
    for call in (call for call in calls if call.usage.calls):
        named = [name for name in call.caller.split(", ") if name in critics]
        written = cost(priced(Usage(cache_write_tokens=call.usage.cache_write_tokens), call.model)) if named else 0.0
        caching += written
        for name in named or [call.caller if call.caller in OVERHEADS else OVERHEADS[-1]]:
            shares[name] += (cost(call.usage) - written) / max(1, len(named))
    for name in (called := critics.intersection(shares)):
        shares[name] += caching / len(called)
    return shares
