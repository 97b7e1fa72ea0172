"""A model that reads the plan in each request. Its critics do not repeat themselves, and its editor is truthful."""

import asyncio
import json
import re
from dataclasses import dataclass
from typing import Any

from planharden.ports.model import ModelError, Reply, ReplyFormat
from tests.harness.script import assessment, critics_of, finding, role_of
from tests.weeks.flaws import FLAWS

_BY_TITLE = {flaw.title: flaw for flaw in FLAWS}
_CHANGES = re.compile(r"^# What has changed\n\n([^:\n]+):.*?<(changes-\w+)>\n(.*?)\n</\2>", re.S | re.M)
_LISTED = re.compile(r"^([NF]\d+) \(([^;\n]*);.*?\): (.+)$", re.M)
_OTHER_ANSWERS = {"judge": {"picks": []}, "confirm": {"handled": False}, "collision": {"collide": False}}
# Enough for whatever the App began beside a call to be done before the call answers.
_TURNS_OF_THE_LOOP = 20


@dataclass(frozen=True)
class _ByPull(ReplyFormat):
    """These critics remember each pull request, so what they told one is no answer for another."""

    reviewers: Any

    def key(self, request):
        return f"{self.reviewers.number}:{super().key(request)}"


class Reviewers:
    def __init__(self, raised_before, on_call):
        self.raised_before, self.on_call = raised_before, on_call
        self.reply_format = _ByPull("weeks", self)
        # The pull request whose job is running.
        self.number = 0
        # By role, how its calls fail: a kind of ModelError, or "nonsense".
        self.faults = {}
        # By pull request and flaw, the words in which its critic last read it.
        self._last_read = {}

    async def send(self, request, started):
        started()
        for _ in range(_TURNS_OF_THE_LOOP):
            await asyncio.sleep(0)
        role = role_of(request)
        fault = self.faults.get(role) or next(filter(None, map(self.faults.get, critics_of(request))), None)
        self.on_call(self.number, role, bool(fault))
        if fault == "nonsense":
            return Reply("I would rather not.")
        if fault:
            raise ModelError(fault)
        plan = "\n".join(text for _, text in re.findall(r"<(plan-\w+)>\n(.*?)\n</\1>", request.shared, re.S))
        if role == "critic":
            return Reply(json.dumps(_criticise(request, plan, self._not_to_repeat(request, plan))))
        if role == "verify":
            return Reply(json.dumps(assessment()(request)))
        return Reply(json.dumps(_edit(request, plan) if role == "editor" else _OTHER_ANSWERS[role]))

    def _not_to_repeat(self, request, plan):
        """A flaw that was deleted, and is written anew in other words, is news to its critic."""
        known = self.raised_before(self.number)
        for flaw in (flaw for flaw in FLAWS if flaw.critic in critics_of(request) and flaw.wording_in(plan)):
            last = self._last_read.get((self.number, flaw), flaw.wording_in(plan))
            if last not in plan and last not in request.instruction:
                known = known - {flaw}
            else:
                self._last_read[self.number, flaw] = flaw.wording_in(plan)
        return known


def _criticise(request, plan, raised_before):
    critics = critics_of(request)
    diffs = {name: diff for names, _, diff in _CHANGES.findall(request.instruction) for name in names.split(", ")}
    findings = []
    for flaw in FLAWS:
        if flaw.critic not in critics or not flaw.stands_in(plan):
            continue
        cause = _cause(flaw, diffs[flaw.critic]) if flaw.critic in diffs else ""
        if flaw.critic not in diffs or (cause and flaw not in raised_before):
            claim = finding(flaw.title, flaw.wording_in(plan), "", flaw.severity, new=flaw.mended, critic=flaw.critic)
            findings.append(claim | {"follows_from": cause, "explanation": f"{flaw.title}, which customers will meet."})
    silent = [critic for critic in critics if all(each["critic"] != critic for each in findings)]
    return {"findings": findings, "clean": [{"critic": name, "anchor": "AC1", "text": "It holds."} for name in silent]}


def _cause(flaw, diff):
    """The changed line that brings the flaw: its own, or the loss of its remedy."""
    added, removed = ("\n".join(line for line in diff.split("\n") if line.startswith(sign)) for sign in "+-")
    return flaw.wording_in(added) or (flaw.remedy if flaw.remedy in removed else "")


def _edit(request, plan):
    answer, ids = {"same": [], "fixed": [], "still": []}, {}
    for id_, state, title in _LISTED.findall(request.instruction):
        flaw = _BY_TITLE[title]
        ids.setdefault(flaw, []).append(id_)
        if state == "recheck" and flaw.stands_in(plan):
            answer["still"].append({"id": id_, "quote": flaw.wording_in(plan)})
        elif state == "recheck":
            answer["fixed"].append({"id": id_, "reason": "The plan no longer has this problem."})
    answer["same"] = [{"ids": same} for same in ids.values() if len(same) > 1 and same[0].startswith("N")]
    return answer
