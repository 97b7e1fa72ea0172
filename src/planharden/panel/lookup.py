"""The optional web look-up. Its query leaves the building, so it may name a general topic and nothing of the plan."""

import re

from planharden.plan.subject import Subject
from planharden.ports.model import Tool

LOOK_UP = Tool(
    "look_up",
    "Looks a general, public topic up on the web, such as how a library or a service behaves. "
    "Use your own general words: a topic that repeats the plan's wording or its names is refused.",
    {"topic": {"type": "string"}},
)
_LONGEST_TOPIC = 200
_RUN = 4
# Chinese, Japanese and Korean are taken a character at a time.
_WORD = re.compile(r"[^\W\u2e80-\uffff]+|\w")
_OWN_NAME = re.compile(r"[\w-]*(?:\w[_/@]\w|[a-z][A-Z][a-z]|\w\.\w+\.\w|\d{5})[\w./@-]*")


def is_general(topic: str, subject: Subject) -> bool:
    if not 0 < len(topic) <= _LONGEST_TOPIC:
        return False
    text = "\n".join([subject.title, *(document.text for document in subject.documents)]).casefold()
    if any(name.casefold().rstrip(".") in text for name in _OWN_NAME.findall(topic)):
        return False
    words, plan = _WORD.findall(topic.casefold()), f" {' '.join(_WORD.findall(text))} "
    return not any(f" {' '.join(words[n : n + _RUN])} " in plan for n in range(len(words) - _RUN + 1))
