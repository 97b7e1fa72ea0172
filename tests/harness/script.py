"""Scripts the fake model by critic, so that a test says what each critic finds and nothing more."""

import re
from dataclasses import replace

from tests.fakes.model import Held

_ROLES = {
    "findings": "critic",
    "picks": "judge",
    "handled": "confirm",
    "unplanned": "verify",
    "collide": "collision",
    "move": "talk",
}
ALWAYS_ON = ["codebase", "edge-cases", "scope-creep", "security", "simplicity"]


def finding(title, quote, anchor="", severity="high", old="", new="", **more):
    return {
        "anchor": anchor,
        "quote": quote,
        "severity": severity,
        "confidence": 75,
        "category": "correctness",
        "title": title,
        "explanation": "It goes wrong for customers.",
        "suggestion": "Mend it.",
        "edit": {"old": old or (quote if new else ""), "new": new},
    } | more


def critics_of(call):
    return re.findall(r"^# Critic: (\S+)$", call.instruction, re.MULTILINE)


def role_of(call):
    keys = call.schema["properties"] if call.schema else ()
    return next((role for key, role in _ROLES.items() if key in keys), "editor" if keys else "search")


def calls_of(model, role):
    return [call for call in model.calls if role_of(call) == role]


def calls_to(model, critic):
    return [call for call in model.calls if critic in critics_of(call)]


def only_one_call_is_left(model):
    """The lead, the judge and one of the two calls of critics have answered, and the other has begun to."""
    return sum(bool(call.ended) for call in model.calls) >= 3 and len(calls_of(model, "critic")) >= 3


def editor_id(call, title):
    """The name by which the editor knows the finding whose title starts so."""
    return re.search(rf"^([NF]\d+) \(.*\): {re.escape(title)}", call.instruction, re.MULTILINE)[1]


def outcome(result, path="", quote="", note="", plan_quote=""):
    evidence = [{"path": path, "quote": quote}] if path else []
    return {"outcome": result, "note": note, "evidence": evidence, "plan_quote": plan_quote}


def unplanned(title, path, quote, excluded_by=""):
    evidence = [{"path": path, "quote": quote}]
    return {
        "title": title,
        "explanation": "The plan has no such step.",
        "evidence": evidence,
        "excluded_by": excluded_by,
    }


def items_of(call):
    return re.findall(r"^\[(\S+)\] (?:step|criterion|accepted finding):", call.instruction, re.MULTILINE)


def assessment(*additions, **outcomes):
    """For `script.verify`: an outcome by key, and unplanned work. Any other item is not checkable."""

    def answer(call):
        items = [{"key": key} | outcomes.get(key, outcome("not checkable")) for key in items_of(call)]
        return {"items": items, "unplanned": list(additions)}

    return answer


class Script:
    def __init__(self):
        self.findings = {}
        self.replies = {}
        # A reply, or a function from the call to one. By default neither changes anything.
        self.judge = {}
        self.editor = {}
        self.search = None
        self.confirm = {}
        self.talk = {"move": "explain", "text": "The id comes from the caller."}
        self.verify = assessment()
        self.collision = {"collide": False}

    def finds(self, critic, *findings):
        self.findings[critic] = [{"critic": critic} | item for item in findings]

    def answers(self, critic, *replies):
        """These replies come first, one a call; after them the critic gives its findings."""
        self.replies[critic] = list(replies)

    def edits(self, **lists):
        """The editor's lists, with the starts of titles in place of ids. What it was not shown is left out."""

        def answer(call):
            def with_ids(item):
                titles = item.get("ids") or [item["id"]]
                if not all(f"): {title}" in call.instruction for title in titles):
                    return None
                ids = [editor_id(call, title) for title in titles]
                return item | ({"ids": ids} if "ids" in item else {"id": ids[0]})

            return {name: list(filter(None, map(with_ids, items))) for name, items in lists.items()}

        self.editor = answer

    def __call__(self, call):
        if role_of(call) != "critic":
            reply = getattr(self, role_of(call))
            return reply(call) if callable(reply) else reply
        critics = critics_of(call)
        for critic in critics:
            if self.replies.get(critic):
                return self._beside([other for other in critics if other != critic], self.replies[critic].pop(0))
        return self.answer(critics)

    def _beside(self, others, reply):
        """One critic's reply, with the usual answers of those that share its call."""
        if isinstance(reply, Held):
            return replace(reply, reply=self._beside(others, reply.reply))
        if not isinstance(reply, dict):
            return reply
        return reply | {part: reply.get(part, []) + items for part, items in self.answer(others).items()}

    def answer(self, critics):
        clean = {"anchor": "S1", "text": "Nothing in the plan concerns me."}
        return {
            "findings": [item for critic in critics for item in self.findings.get(critic, [])],
            "clean": [{"critic": critic} | clean for critic in critics if not self.findings.get(critic)],
        }


def rounds(script, *findings):
    """What the security critic finds in each round."""
    script.answers("security", *({"findings": [{"critic": "security"} | f for f in found]} for found in findings))
