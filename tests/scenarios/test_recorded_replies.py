"""A real model's replies, played through everything that follows them.

They are found by who was asked, so they outlast a change of wording. They say nothing of a changed prompt's quality.
"""

import json
from dataclasses import replace

import pytest

from planharden import resources, wiring
from planharden.evaluation.cases import load_cases
from planharden.evaluation.prepare import prepare_case
from planharden.evaluation.trials import run_trial
from planharden.findings.report import Usage
from planharden.ports.model import Reply, ReplyFormat, ToolCall
from planharden.settings import Settings

CASES = {case.name: case for case in load_cases(resources.CASES)}


class Recorded:
    reply_format = ReplyFormat("recorded")

    def __init__(self, replies):
        self.replies = replies

    async def send(self, request, started):
        reply = self.replies[request.caller][len(request.turns)]
        calls = tuple(ToolCall(f"use_{n}", use["name"], use["input"]) for n, use in enumerate(reply.get("tools", ())))
        return Reply(json.dumps(reply), calls, usage=Usage(calls=1))


@pytest.mark.parametrize(
    ("name", "verdict", "findings", "safe_edits"),
    [
        ("workshop-signups", "needs-work", 3, 1),
        ("customer-phone-numbers", "needs-work", 4, 2),
        ("room-waitlist", "needs-work", 2, 0),
        ("reading-list-archive", "ready", 0, 0),
    ],
)
async def test_no_true_finding_or_safe_edit_is_lost(name, verdict, findings, safe_edits, tmp_path):
    recorded, specimen = json.loads(CASES[name].read("recorded.json")), await prepare_case(CASES[name], tmp_path)
    async with wiring.command_line_services(Settings(), lambda *_: None, use_model=False) as services:
        trial = await run_trial(specimen, recorded["mode"], replace(services, model=Recorded(recorded["replies"])))
    assert (trial.failure, trial.verdict, [r.stage for r in trial.remarks]) == ("", verdict, ["shown"] * findings)
    assert sum(remark.safe_edit is not None for remark in trial.remarks) == safe_edits
    for defect in CASES[name].labels.defects:
        assert any(specimen.is_at(defect, *remark.place) for remark in trial.remarks), defect.what


@pytest.mark.parametrize("name", CASES)
async def test_each_case_can_be_read_and_its_quotes_are_in_its_plan(name, tmp_path):
    assert not (await prepare_case(CASES[name], tmp_path)).subject.is_too_short
