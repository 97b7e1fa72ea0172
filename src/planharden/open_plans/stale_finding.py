"""A file that the plan relies on, and that the default branch has since lost."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from planharden.checks.lines import finding
from planharden.checks.paths.files import bare_path
from planharden.findings.finding import STALE, Evidence, Finding
from planharden.open_plans.touches import Reliance
from planharden.plan.types import Anchor
from planharden.text.strings import shorten

_SAME_FILE = 0.5


def successor(path: str, text: bytes, candidates: Mapping[str, bytes]) -> str:
    """The new file that has most of the old one's lines, as git judges a rename; empty if there is none."""
    old = _lines(text)

    def likeness(candidate: str) -> float:
        new = _lines(candidates[candidate])
        return len(old & new) / max(1, len(old), len(new)) + _SAME_FILE / 2 * (_name(candidate) == _name(path))

    best = max(sorted(candidates), key=likeness, default="")
    return best if best and likeness(best) >= _SAME_FILE else ""


def stale_finding(uses: Sequence[Reliance], was: Evidence, now: Evidence | None, branch: str) -> Finding:
    """`uses` are all of one file."""
    first = uses[0]
    steps = [step for use in uses if (step := _step_of(use))]
    affected = "; ".join(dict.fromkeys(_named(step) for step in steps))
    fate = f"renamed it to `{now.path}`" if now else "removed it"
    found = finding(
        STALE,
        first.document,
        first.line,
        f"`{first.path}` is no longer on {branch}",
        f"Since this plan was written, {branch} has {fate}." + (f" Steps affected: {affected}." if affected else ""),
        (f"Write `{now.path}`" if now else "Say what takes its place")
        + (f" in {', '.join(dict.fromkeys(step.key for step in steps))}." if steps else "."),
    )
    return replace(found, key=first.path, evidence=(was, now) if now else (was,))


def handed_over(findings: Sequence[Finding], still: Sequence[Finding]) -> tuple[Finding, ...]:
    """Once the pull request catches up with the branch, `missing-file` reports the same file. It is one finding."""
    kept, standing = list(findings), {found.key for found in still}
    for old in findings:
        if old.critics != (STALE,) or old.state == "fixed" or old.key in standing:
            continue
        if new := next((found for found in kept if found.counts and _misses(found, old)), None):
            kept = [found for found in kept if found not in (old, new)]
            kept.append(replace(new, id=old.id, round=old.round, state=old.state, settled=old.settled))
    return tuple(kept)


def _misses(found: Finding, stale: Finding) -> bool:
    return found.critics == ("missing-file",) and f"/{stale.key}".endswith(f"/{bare_path(found.key)}")


def _step_of(use: Reliance) -> Anchor | None:
    """A unit goes by its own id, which is the one that the plan's readers know."""
    plan = use.document.plan
    return next((step for step in (*plan.units, *plan.steps) if step.holds(use.line)), None)


def _named(step: Anchor) -> str:
    return f"{step.key} ({shorten(step.title.removeprefix(step.key).lstrip('.: '), 60)})"


def _lines(text: bytes) -> set[bytes]:
    return {line.strip() for line in text.split(b"\n")} - {b""}


def _name(path: str) -> str:
    return path.rpartition("/")[2]
