"""Scripts the fake model by critic, so that a test says what each critic finds and nothing more."""

import re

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


class Script:
    def __init__(self):
        self.findings = {}
        self.replies = {}

    def finds(self, critic, *findings):
        self.findings[critic] = [{"critic": critic} | item for item in findings]

    def answers(self, critic, *replies):
        """These replies come first, one a call; after them the critic gives its findings."""
        self.replies[critic] = list(replies)

    def __call__(self, call):
        critics = critics_of(call)
        for critic in critics:
            if self.replies.get(critic):
                return self.replies[critic].pop(0)
        return self.answer(critics)

    def answer(self, critics):
        return {
            "findings": [item for critic in critics for item in self.findings.get(critic, [])],
            "clean": [
                {"critic": c, "text": "Nothing in the plan concerns me."} for c in critics if c not in self.findings
            ],
        }
