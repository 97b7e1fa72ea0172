"""One week in one repository. Its opening and each of its steps follow from a number, so it can be played again."""

from collections import Counter
from contextlib import ExitStack
from random import Random
from typing import NamedTuple

from tests.weeks import commands, odds, plans, pulls, shown, weather
from tests.weeks.flaws import FLAWS, OPTIONAL_CRITIC
from tests.weeks.invariants import Breach, Invariants
from tests.weeks.reviewers import Reviewers
from tests.weeks.stage import staged
from tests.weeks.truth import Truth

_MOVES = {move.__name__: move for move in odds.ANY}
_PLAN, _DRAFT = f"{plans.PLAN_FOLDER}exports.md", f"{plans.DRAFT_FOLDER}imports.md"
_SHORTENING = (commands.review_narrowly, commands.stop)
_REPAIRING = (commands.review, commands.review_afresh, commands.harden)


class Step(NamedTuple):
    move: str
    number: int
    weather: str
    luck: int


def _flawed(text, dice, counts):
    flaws = dice.sample([flaw for flaw in FLAWS if plans.section(text, flaw.section)], dice.choice(counts))
    for flaw in flaws:
        text = plans.with_sentence(text, flaw.section, flaw.wordings[0])
    return text, [flaw.title for flaw in flaws]


class Week(ExitStack):
    def __init__(self, opening):
        super().__init__()
        self.opening, self.steps, self.story = opening, [], []
        self.moves, self.weathers, self.premises = Counter(), Counter(), Counter()
        self.truths, self._weather, self._breaches = {}, "calm", []

    def begin(self):
        dice = Random(self.opening)
        fail_on = dice.choices(("needs-work", "partial", "never"), (7, 2, 1))[0]
        draft, in_draft = _flawed(plans.IMPORTS, dice, (0, 1, 1, 2))
        plan, in_plan = _flawed(plans.EXPORTS, dice, (0, 1, 1, 1, 2, 2))
        files = {"README.md": "# Shop\n", plans.CONFIG: plans.config(fail_on, OPTIONAL_CRITIC, False), _DRAFT: draft}
        if is_held := dice.random() < 0.2:
            files[_PLAN] = plans.EXPORTS
            plan = plans.with_sentence(plan, plans.SAFEGUARDS, "The help page explains it.")
        self.stage = self.enter_context(staged(files, Reviewers(self._raised_before, self._on_call)))
        self.repo = self.stage.repo
        self.repo.grant("triager", "triage")
        self.repo.grant("stranger", "read")
        self.invariants = Invariants(self.repo, self.premises)
        self.story.append(f"main has fail_on: {fail_on}, and {_DRAFT} with {in_draft}")
        self.story.append(f"#1 {'changes' if is_held else 'adds'} {_PLAN}, with {in_plan}")
        self.repo.open_pull({_PLAN: plan})
        self._live_through("calm", dice)

    def play(self, step):
        """False if the step cannot be made as things stand."""
        pull, move, dice = self.repo.conversations.get(step.number), _MOVES[step.move], Random(step.luck)
        if move is not pulls.enqueue:
            self.repo.queue.clear()
        if not (pull and pull.state == "open" and (said := move(pull, dice))):
            return False
        self.steps.append(step)
        self.story.append(f"#{pull.number}: {said}")
        self.moves[step.move] += 1
        self.weathers[step.weather] += 1
        if move in _SHORTENING:
            self.truths[pull.number].troubled = True
        elif move in _REPAIRING and self._weather not in weather.DELAYS and step.weather not in weather.DELAYS:
            self.truths[pull.number].troubled = False
        self._live_through(step.weather, dice)
        return True

    def end(self):
        if self._weather in weather.DELAYS:
            self.story.append("the late events arrive")
            self._live_through("calm", Random(self.opening))

    def _live_through(self, kind, dice):
        self._weather = kind
        for pull in self.repo.open_pulls():
            truth = self.truths.setdefault(pull.number, Truth(pull))
            truth.troubled |= kind == "outage"
            truth.look()
        if (said := weather.befall(kind, self.stage, dice)) != "calm":
            self.story[-1] += f"  [{said}]"
        truths = [self.truths[pull.number] for pull in self.repo.open_pulls()]
        for truth in truths:
            truth.look()
        if kind not in weather.DELAYS:
            self.invariants.hold(truths)
        for breach in self._breaches:
            raise breach

    def _raised_before(self, number):
        if truth := self.truths.get(number):
            return {*truth.findings.values(), *shown.findings(truth.pull).values()}
        return set()

    def _on_call(self, number, role, fails):
        is_gated = self._weather == "calm" and shown.fail_on(self.repo) != "never"
        queued = [(self.truths[group.pull.number], group.head) for group in self.repo.queue]
        # A comparison is of the whole diff or of another pull request's plan, and a merge may make a new text.
        is_merged = number not in self.truths and queued and shown.queue_changes_a_plan(self.repo)
        for truth, commit in [(own, own.pull.head)] if (own := self.truths.get(number)) else queued:
            truth.calls += [] if is_merged or role in ("verify", "collision") else [role]
            truth.troubled |= fails
            if role == "critic" and truth.pull.state == "open" and is_gated:
                try:
                    self.invariants.never_green(truth, commit, "never green over a flaw, during its review")
                except Breach as breach:
                    self._breaches.append(breach)
