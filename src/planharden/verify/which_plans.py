"""Which plans a pull request is to be compared with: those that commands and its description name."""

from dataclasses import replace

from planharden.config.repository import CONFIG_PATH
from planharden.errors import InputError
from planharden.plan.multi_file import subject_of
from planharden.plan.plan_line import Claim, claims_in, read_claim, read_steps
from planharden.reading.snapshot import Scene
from planharden.state.thread import Casefile
from planharden.verify.diff import diff_lines
from planharden.verify.plan_rewrites import rewritten_lines

SWITCHED_OFF = f"`verify` is switched off under `checks` in `{CONFIG_PATH}`."


def standing_claims(scene: Scene, casefile: Casefile) -> list[Claim]:
    """Earlier commands first. A pull request that holds nothing but plans builds none, whatever it says."""
    if not (scene.thread.pull and scene.config.checks.get("verify", True)):
        return []
    commanded = [r.comparison.claim for r in casefile.reports if r.comparison and r.comparison.claim.commanded]
    builds = any(not scene.config.is_plan(file.path) for file in scene.files)
    described = claims_in(scene.thread.body, scene.thread.repository_url) if builds else []
    paths = {subject_of(file.path)[0] for file in scene.files}
    claims = [*commanded, *(claim for claim in described if paths != {claim.target})]
    if scene.thread.pull.fork:
        # Its author may not dismiss a finding, so deleting the line must not do that either.
        claims += [report.comparison.claim for report in casefile.reports if report.comparison and report.counting]
    return claims


def commanded_claim(scene: Scene, words: str, standing: list[Claim]) -> Claim | None:
    """None for a bare command, which asks for the standing claims. Raises InputError with what to tell the person."""
    if not scene.thread.pull:
        raise InputError("`/harden verify` compares a pull request with its plan. Give it on the pull request.")
    if not scene.config.checks.get("verify", True):
        raise InputError(SWITCHED_OFF)
    if not words and standing:
        return None
    if claim := read_claim(words, scene.thread.repository_url):
        return replace(claim, commanded=True)
    touched = {subject_of(file.path)[0] for file in scene.files if scene.config.is_plan(file.path)}
    targets, steps = {claim.target for claim in standing} or touched, read_steps(words)
    if len(targets) != 1 or (words and not steps):
        raise InputError("Say which plan, as in `/harden verify docs/plans/x.md steps S1-S3` or `/harden verify #12`.")
    return Claim(targets.pop(), steps, commanded=True)


def only_ticked(scene: Scene, plan: str) -> bool:
    files = [file for file in scene.files if subject_of(file.path)[0] == plan]
    return bool(files) and all(
        file.status in ("modified", "renamed") and file.patch and not rewritten_lines(diff_lines(file.patch))
        for file in files
    )
