from planharden.findings.edits.triage import Guards, triaged
from planharden.findings.from_critics.schema import Claim
from planharden.findings.from_critics.validate import validate
from planharden.plan.outline.read import read_plan
from planharden.plan.subject import Subject, read_document
from tests.harness.plans import DOUBLE_REFUND, OWNERSHIP, PLAN
from tests.harness.script import ALWAYS_ON


def test_an_edit_that_every_critic_offers_costs_one_parse(monkeypatch):
    subject = Subject("plan", "plan.md", (read_document("plan.md", PLAN.encode()),))
    findings = [
        validate(Claim.model_validate(claim | {"critic": critic}), (critic,), subject, lambda *_: ())
        for critic in ALWAYS_ON
        for claim in (OWNERSHIP, DOUBLE_REFUND)
    ]
    parsed = []

    def counting(path, text):
        parsed.append(text)
        return read_plan(path, text)

    monkeypatch.setattr("planharden.plan.subject.read_plan", counting)
    vetted = triaged(findings, subject, Guards(protected=("U2",)))
    assert len(parsed) == 2
    assert ["protected" in finding.concern for finding in vetted] == [False, True] * len(ALWAYS_ON)
