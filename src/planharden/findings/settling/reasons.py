"""What a person gives as the reason for a dismissal."""

import re

from planharden.findings.vocabulary import any_phrase, listed, pattern
from planharden.plan.outline.vocabulary import normal

SHORTEST_REASON = 10
# Enough to judge by, and a bound on the work that a comment can cause.
_LONGEST_READ = 2000
_RUN = re.compile(r"(\D)\1{2,}")
_REPEATED = re.compile(r"(.{1,12}?)\1{2,}.{0,3}|(.{2,}?)\2")
_CLAUSE_END = re.compile(r"[.!?:](?:\s|$)|[,;()\n—–]| - | (?:but|because|so|which|since|where|when|as) ")
_KEY = re.compile(
    r"(?<![\w/.-])(?:(?:U|AC|S|T|R|FR|SC)-?|(?:step|task|unit|phase|section|milestone|criterion) #?)"
    r"\d+(?:\.\d+)*[a-z]?(?![\w/]|\.\w)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”|「([^」\n]+)」|(?<!\w)'([^'\n]+)'(?!\w)")
_PATH = re.compile(r"(?<![\w./:-])(?:[\w.-]*(?:/[\w.-]+)+|[\w-][\w.-]+\.[A-Za-z]\w{0,7}\b)")
_LINE_SUFFIX = re.compile(r"(?<=\w)(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)\b")
_PLACE = re.compile(r"\b(?:in|by|under|see)\s+(?:(?:the|our|an?)\s+)?(.+?)(?=\s(?:in|by|under|and)\s|$)", re.IGNORECASE)
_AFTERWORD = re.compile(r"(?:\s+(?:section|already|above|below|too))+$", re.IGNORECASE)


def refusal_of(reason: str) -> str:
    """Empty if the reason will do; else a sentence that asks for one."""
    text = " ".join(reason[:_LONGEST_READ].split())
    if len(text) < SHORTEST_REASON:
        return f"Please give a reason of at least {SHORTEST_REASON} characters."
    if len(_RUN.sub(r"\1\1", text)) < SHORTEST_REASON or not _says_something(text):
        return "Please say why this finding does not apply, so that a later reader can tell."
    return ""


def handled_in(reason: str) -> list[str] | None:
    """None unless the reason, in English, claims that the matter is handled; else where, most specific first."""
    text = _LINE_SUFFIX.sub("", reason[:_LONGEST_READ])
    clauses = _CLAUSE_END.split(text)
    if not any(map(_claims, clauses)):
        return None
    quoted = [next(filter(None, groups)) for groups in _QUOTED.findall(text)]
    paths = [path.rstrip(".") for path in _PATH.findall(text) if path.lower() != "and/or"]
    phrases = [_AFTERWORD.sub("", place.strip()) for clause in clauses for place in _PLACE.findall(clause)]
    places = (place.strip(" `\"'“”") for place in (*_KEY.findall(text), *quoted, *paths, *phrases))
    return list(dict.fromkeys(filter(None, places)))


def _says_something(text: str) -> bool:
    stock = any_phrase(normal(phrase) for name in ("stock", "filler") for phrase in listed("reasons", name))
    words = re.sub(stock, " ", _RUN.sub(r"\1", normal(text))).split()
    rest = "".join(word for word in words if not _REPEATED.fullmatch(word))
    return len(rest) > 1 and not rest.isdigit() and not _REPEATED.fullmatch(rest)


def _claims(clause: str) -> bool:
    words, handled, handles = normal(clause), pattern("reasons", "handled"), pattern("reasons", "handles")
    claim = re.search(
        rf"\balready (?:\w+ ){{0,2}}?(?:{handled}|{handles}|(?:handle|cover|check|do|does|exists?|in|there)\b)"
        rf"|{handled} (?:\w+ ){{0,2}}?(?:in|by|under|via|at|already|elsewhere|above|below|upstream)\b"
        rf"|\b(?:is|are|its|thats|was|been) (?:handled|covered|addressed)\b|{handles} (?:this|that|it)\b",
        words,
    )
    return claim is not None and not re.search(pattern("reasons", "unclaimed"), words[: claim.start()] or claim[0])
