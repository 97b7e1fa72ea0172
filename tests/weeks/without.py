"""Ways to take one fix out of the product, which show that the weeks would find its fault."""

from unittest.mock import patch

from planharden.findings.across_pushes import match, relocate
from planharden.findings.same_problem import alike, likeness
from planharden.reading import plans
from planharden.threads import earlier


def _fixed_for_good(finding, subject, before, *_):
    return relocate.relocate(finding, subject, before)


def _same_if_titled_alike(new, old, gone):
    return likeness(new, old, gone) or int(old.is_settled and new.anchor == old.anchor and alike(new.title, old.title))


FIXES = {
    "reverts": lambda: patch.object(relocate, "_still_fixed", _fixed_for_good),
    "sameness": lambda: patch.object(match, "likeness", _same_if_titled_alike),
    "base": lambda: patch.object(earlier, "on_base", lambda report, *_: report),
    "moved-in": lambda: patch.object(plans, "becomes_a_plan", lambda *_: False),
}
