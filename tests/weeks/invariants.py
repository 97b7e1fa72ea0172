"""What must hold once every event has been delivered. Each counts the times that its premise was reached."""

from collections import Counter

from tests.weeks import shown


class Breach(AssertionError):
    def __init__(self, invariant, detail):
        super().__init__(f"{invariant}: {detail}")
        self.invariant = invariant


class Invariants:
    def __init__(self, repo, reached):
        self.repo, self.reached = repo, reached

    def hold(self, truths):
        self._never_pending(truths)
        for truth in truths:
            self.never_green(truth, truth.pull.head, "never green over a flaw")
            self._flaws_are_listed(truth)
            self._never_a_thread_twice(truth)
            self._never_a_dismissal_lost(truth)
            self._never_paid_again(truth)
            sharing = [other for other in truths if other.pull.head == truth.pull.head]
            self._green_when_due(sharing, truth.pull.head, "green when due")
        for place, group in enumerate(self.repo.queue):
            [truth] = [truth for truth in truths if truth.pull is group.pull]
            self.never_green(truth, group.head, "never green over a flaw, in the queue")
            if place == 0:
                self._green_when_due([truth], group.head, "green when due, in the queue")

    def _require(self, invariant, holds, detail):
        self.reached[invariant] += 1
        if not holds:
            raise Breach(invariant, detail)

    def never_green(self, truth, commit, invariant):
        if (blockers := truth.blockers()) and (run := shown.newest_run(self.repo, commit)):
            green = ("success",) if shown.fail_on(self.repo) == "never" else ("success", "neutral")
            detail = f"#{truth.pull.number} is {run.conclusion} ({run.title}) over '{blockers[0].title}'"
            self._require(invariant, run.conclusion not in green, detail)

    def _never_pending(self, truths):
        pending = [run.title for run in self.repo.check_runs if run.status != "completed"]
        self._require("never a check left pending", not pending, pending)
        if shown.fail_on(self.repo) != "never":
            for each in (*(truth.pull for truth in truths), *self.repo.queue):
                run = shown.newest_run(self.repo, each.head)
                self._require("a required check comes", run, f"none on a {type(each).__name__}")

    def _flaws_are_listed(self, truth):
        for flaw in () if truth.troubled else truth.blockers():
            listed = flaw in shown.open_findings(truth.pull).values()
            self._require("a flaw is listed as open", listed, f"#{truth.pull.number} omits '{flaw.title}'")

    def _never_a_thread_twice(self, truth):
        for flaw, count in Counter(flaw for _, _, flaw in shown.threads(truth.pull)).items():
            self._require("never a thread twice", count == 1, f"#{truth.pull.number} has {count} for '{flaw.title}'")

    def _never_a_dismissal_lost(self, truth):
        for flaw, command in truth.dismissals().items():
            if command in truth.honoured or not (truth.troubled or shown.was_answered(truth.pull, command)):
                holds = flaw not in shown.open_findings(truth.pull).values()
                self._require("never a dismissal lost", holds, f"#{truth.pull.number} has '{flaw.title}' open")

    def _never_paid_again(self, truth):
        if truth.reviewed and shown.plans(truth.pull):
            self._require("never paid again", not truth.calls, f"#{truth.pull.number} called {truth.calls}")
        truth.reviewed, truth.calls = None if truth.troubled else truth.matter(), []

    def _green_when_due(self, truths, commit, invariant):
        run = shown.newest_run(self.repo, commit)
        # `verify` rightly finds that a pull request of plans has built none of them.
        if not run or any(truth.troubled or truth.sent("verify") for truth in truths):
            return
        grounds = [flaw for truth in truths for flaw in truth.grounds()]
        detail = f"#{truths[0].pull.number} is {run.conclusion} ({run.title})"
        if not grounds and not any(shown.is_skipped(truth.pull) for truth in truths):
            self._require(invariant, run.conclusion == "success", detail)
        elif not grounds or (shown.fail_on(self.repo) != "partial" and not any(flaw.is_high for flaw in grounds)):
            self._require(invariant, run.conclusion in ("success", "neutral"), detail)
