"""A decision that a step or a criterion leaves to whoever builds it."""

import re
from collections.abc import Iterator

from planharden.checks.check import Check
from planharden.checks.lines import covered, finding, prose, settled
from planharden.checks.vocabulary import END, START, WORDS, any_of
from planharden.findings.finding import Finding
from planharden.plan.subject import Subject

_WORDS = {key: any_of(words) for key, words in WORDS["questions"].items()}
_MARK = re.compile(
    rf"{START}(?<![/.-])(?!{_WORDS['lookalikes']})(?:{_WORDS['marks']}|(?i:{_WORDS['phrases']})(?! by| at run| from)|"
    rf"{_WORDS['labels']}(?=\**[:：])|(?<=[(\[]){_WORDS['labels']}(?=[)\]])|(?<![?\w])\?\?\?){END}(?![/-]\w|\.[a-z])"
)
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]{0,200}\"|“[^”]{0,200}”|「[^」]{0,200}」|(?<!\w)'[^']{0,40}'")
_BEFORE = re.compile(rf"{START}{_WORDS['before']}[ *_\[]+$", re.IGNORECASE)
_AFTER = re.compile(rf"[:*_\]]* {_WORDS['after']}{END}", re.IGNORECASE)
_REACH = 30


def open_questions(subject: Subject) -> Iterator[Finding]:
    reported: set[str] = set()
    for document in subject.documents:
        plan, quiet = document.plan, settled(document)
        binding = covered(document, [*plan.steps, *plan.units, *plan.criteria, *plan.success])
        for block, line, text in prose(document):
            is_binding = binding[line] and not quiet[line] and not block.quoted
            if is_binding and text not in reported and (mark := _mark(text)):
                reported.add(text)
                yield finding(
                    "open-question",
                    document,
                    line,
                    f"A decision is left open: {mark}",
                    "Whoever builds the plan will have to guess, or stop and ask.",
                    "Decide it here, or say who decides and before which step.",
                    category="delivery",
                )


def _mark(text: str) -> str:
    text = _QUOTED.sub("§", text)
    for match in _MARK.finditer(text):
        before = text[max(0, match.start() - _REACH) : match.start()]
        if not _BEFORE.search(before) and not _AFTER.match(text, match.end()):
            return match[0]
    return ""


CHECKS = [Check(lambda subject, _: open_questions(subject))]
