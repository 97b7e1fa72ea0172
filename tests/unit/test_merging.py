"""The finding that is shown states every failure of its group, and its fix settles them all."""

from planharden.findings.from_critics.editor import EditorAnswer, apply_editor, labelled
from planharden.findings.from_critics.schema import Claim
from planharden.findings.from_critics.validate import validate
from planharden.plan.subject import read_subject
from tests.harness.plans import PATH, PLAN
from tests.harness.script import finding

SUBJECT = read_subject("plan", PATH, PLAN.encode())
QUOTE = "Load the order by its id"
OWNER = finding("Owner", QUOTE, severity="critical", new="Load my order", explanation="Anyone can.", suggestion="Mine.")
BOTH = finding("Both", QUOTE, new="Lock my order", explanation="Two can at once.", suggestion="Lock mine.")


def merged(same):
    claims = {"lead": OWNER, "security": BOTH}
    found = [validate(Claim.model_validate(c), (name,), SUBJECT, lambda *_: ()) for name, c in claims.items()]
    answer = None if same is None else EditorAnswer.model_validate({"same": [{"ids": ["N1", "N2"]} | same]})
    [shown] = apply_editor(labelled(found), answer, SUBJECT).findings
    assert (shown.severity, sorted(shown.critics)) == ("critical", ["lead", "security"])
    return shown.explanation, shown.suggestion, shown.edit and shown.edit.new


def test_the_fix_that_settles_all_is_shown_with_every_failure():
    assert merged({"fix": "N2"}) == ("Two can at once. Anyone can.", "Lock mine.", "Lock my order")


def test_a_mere_repeat_is_not_shown_twice():
    assert merged({"fix": "N2", "repeats": ["N1", "N2"]}) == ("Two can at once.", "Lock mine.", "Lock my order")


def test_with_no_word_on_the_fix_all_the_advice_is_shown_and_no_edit_passes_for_the_whole():
    everything = ("Anyone can. Two can at once.", "Mine. Lock mine.", None)
    assert merged({"repeats": ["N2"]}) == merged({"fix": "N9"}) == merged(None) == everything
