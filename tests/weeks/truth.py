"""What is true of one pull request, worked out from what GitHub shows. It knows nothing of planharden's code."""

from tests.weeks import shown
from tests.weeks.flaws import FLAWS, OPTIONAL_CRITIC
from tests.weeks.plans import PLAN_FOLDER, files_at


def _standing(plans):
    return [flaw for flaw in FLAWS if any(flaw.stands_in(text) for text in plans.values())]


def _unticked(text):
    return text.replace("[x]", "[ ]")


class Truth:
    def __init__(self, pull):
        self.pull = pull
        # Every finding that it has ever shown, by id.
        self.findings = {}
        # The dismissals that it has shown as carried out.
        self.honoured = set()
        # The plans as they were when each `reopen` was carried out.
        self.reopened = {}
        # A fault, a stop or a narrowed panel may have left its review short, and nobody has asked again since.
        self.troubled = False
        # What its last whole review was of, while that has not changed; and the model calls made for it since.
        self.reviewed, self.calls = None, []

    def look(self):
        self.findings |= shown.findings(self.pull)
        dismissed = shown.dismissed_findings(self.pull).values()
        self.honoured |= {command for flaw, command in self.dismissals().items() if flaw in dismissed}
        if self.reviewed != self.matter():
            self.reviewed = None

    def sent(self, *verbs):
        return [command for command in shown.commands(self.pull) if command.verb in verbs]

    def dismissals(self):
        """By flaw, each `dismiss` that no `reopen` has followed."""
        standing = {}
        for command in shown.commands(self.pull):
            if command.verb == "dismiss" and command.id in self.findings:
                standing[self.findings[command.id]] = command
            elif command.verb == "reopen":
                standing.pop(self.findings.get(command.id), None)
        return standing

    def blockers(self):
        """The high flaws that it brings, that a critic in force can see, and that nobody has dismissed."""
        if shown.is_skipped(self.pull):
            return []
        # After a force-push the diff may show lines that the base's tip has already.
        at_the_tip = files_at(self.pull.repo, self.pull.base, PLAN_FOLDER)
        excused = {*_standing(shown.plans_of_the_base(self.pull)), *_standing(at_the_tip), *self.dismissals()}
        unseen = "" if shown.has_optional_critic(self.pull.repo) else OPTIONAL_CRITIC
        brought = _standing(shown.plans(self.pull))
        return [flaw for flaw in brought if flaw.is_high and flaw not in excused and flaw.critic != unseen]

    def grounds(self):
        """Every flaw for which green might fairly be withheld. A maintainer may ask for a review under no-harden."""
        if shown.is_skipped(self.pull) and not self.sent("", "review", "run"):
            return []
        dismissed = {flaw for flaw, command in self.dismissals().items() if command in self.honoured}
        return [flaw for flaw in (*_standing(shown.plans(self.pull)), *self._insisted_on()) if flaw not in dismissed]

    def _insisted_on(self):
        """A maintainer who reopens a finding says that it holds in these texts, whatever plan is added beside them."""
        texts = set(self._texts())
        reopenings = (c for c in self.sent("reopen") if c.id in self.findings)
        return [self.findings[c.id] for c in reopenings if self.reopened.setdefault(c, texts) <= texts]

    def _texts(self):
        return sorted(map(_unticked, shown.plans(self.pull).values()))

    def _has_a_plan_that_is_only_ticked(self):
        """Renamed or not, it passes for the base's, so no critic reads it here until someone asks."""
        return not set(self._texts()).isdisjoint(map(_unticked, shown.plans_of_the_base(self.pull).values()))

    def matter(self):
        """All that may call for a new review when it changes."""
        pull = self.pull
        is_unread = shown.is_skipped(pull) or self._has_a_plan_that_is_only_ticked()
        asking = self.sent("", "reopen") + [c for c in self.sent("review", "run") if c.rest or is_unread]
        asking += self.sent("verify") if shown.is_skipped(pull) else []
        base = pull.base_branch, shown.plans_of_the_base(pull), files_at(pull.repo, pull.base, PLAN_FOLDER)
        return self._texts(), base, asking, shown.is_skipped(pull), shown.has_optional_critic(pull.repo)
