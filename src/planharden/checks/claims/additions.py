"""Whether a plan itself adds something, which then need not be in the repository yet."""

import re
from itertools import islice
from operator import add
from posixpath import basename
from typing import Literal

from planharden.checks.claims.mentions import AS_CODE, AS_FILE, Mention, PlanText

Addable = Literal["file", "name", "dependency", "command"]
_MOST_PLACES = 60
_REACH = 120
_MAKES = (
    r"(?:add(?:s|ed|ing)?|creat(?:e|es|ed|ing)|introduc\w+|defin(?:e|ing)|declare|implement(?:ing)?|write|writing"
    r"|extract(?:ed|ing)?|expose|export|generat\w+|new|gains?|scaffold\w*|register|provide|build|emit|install)"
)
# The verb governs the mention unless a preposition or a new clause comes between them.
_ADDED = re.compile(
    rf"\b{_MAKES}\b(?:(?!\b(?:to|in|on|from|of|for|with|using|via|by|after|before|inside|like|that|which|then|existing"
    r"|through|around|beside|alongside|following|mirroring|run|and (?:call|reuse|use|update))\b)[^;—]){0,80}$"
    r"|(?:\b(?:renam|mov|split|extract|promot|convert|turn|factor|cop[yi])\w*\b[^;]*\b(?:to|into|as)"
    r"|\breplac\w+\b[^;]*\b(?:with|by)|\b(?:called|named|becomes?)|→|->|=>) ?(?:an? |the )?$"
)
_SAID_NEW = re.compile(
    r"^[^.;§¶¤]{0,30}?(?:[(|—:-] ?(?:new|created?|added|to be \w+ed)\b|\b(?:is|are|be) (?:new|added|created|generated)"
    r"|\b(?:added|created|introduced|defined|built) (?:in|by|above|below) ?"
    r"(?:step|task|phase|unit|u\d|t\d|this|[,.)]|$))"
    r"|^[^.;§¶¤]{0,16}\bfrom (?:step|task|phase|unit|u)s? ?\d"
)
# "Add the column and run `make migrate`" and "Build the bundle: `make dist`" add no target.
_IS_RUN = re.compile(r"\brun(?:ning)?:? $|\b(?:build|install|generate) (?:(?!script|target|recipe)[\w -])*(?:: | \()$")
_NEW_LABEL = re.compile(r"^\W*(?:new|add|added|create|files to (?:create|add))\b")
_NOT_NEW = re.compile(
    r"\b(?:no (?:new|need to add|install)|none new|nothing to|instead of|rather than|existing|already)\b[^;]{0,50}$"
)
_INSTALLS = r"(?:npm|pnpm|yarn|bun|uv|poetry|cargo|bundle|pip3?|gem|go)\b[^\n`]{0,40} (?:add|install|i|get)"
_USED_AS_A_VALUE = re.compile(r"(?:[=(,.!] ?|\b(?:await|return|import|if) |import \{[^}]*)$")


def plan_adds(plan: PlanText, kind: Addable, text: str) -> bool:
    """Or an earlier plan of its series does. `text` is a path, an identifier, a package, a target or a script."""
    return any(_adds(each, kind, text) for each in plan.series)


def _adds(plan: PlanText, kind: Addable, text: str) -> bool:
    if kind == "file" and plan.made.holds(text) and not _is_only_a_source(plan, text):
        return True
    word = basename(text) if kind == "file" else text
    whole = rf"(?<![\w-]){re.escape(word)}(?![\w-])"
    naming = re.compile(whole)
    mentions = [mention for mention in plan.mentions if word in mention.text and naming.search(mention.text)]
    if any(_is_introduced(m) for m in mentions[:_MOST_PLACES] if kind == "file" or m.mark != AS_FILE):
        return True
    anywhere, fenced = _lines_with(plan.text, word), _lines_with(plan.fenced, word)
    if kind == "file":
        return bool(re.search(rf"(?i:\b(?:create|write|add) (?:an? |the )?)[\w./-]*{whole}", anywhere))
    if kind == "name":
        # Code in the plan may declare it in any language, so only a call or an import is sure not to.
        uses = (fenced[: match.start()].rpartition("\n")[2] for match in naming.finditer(fenced))
        return not all(map(_USED_AS_A_VALUE.search, uses))
    if kind == "dependency":
        installed = rf"{_INSTALLS} [^\n`]{{0,200}}{whole}|(?<!need to )\b(?i:add|install) {whole}"
        listed = rf"{whole}[\"']?(?: ?[:=]+ ?[\"{{\d]| v\d)"
        return bool(re.search(installed, anywhere) or re.search(listed, fenced))
    defined = rf"(?m)^[+ \t]*@?{whole}[^\n:=]{{0,40}}:(?!=)"
    said = rf"(?i)\b{_MAKES}\b(?:(?!\brun\b)[^\n.;]){{0,40}}{whole}[`\"']? (?:\w+ )?(?:target|script|recipe)"
    return bool(
        re.search(defined, fenced) or re.search(rf"{said}|\"{re.escape(word)}\" ?:|scripts\.{whole}[\"']?=", anywhere)
    )


def _lines_with(text: str, word: str) -> str:
    """The first lines that hold the word, each cut to what is near it."""
    places = [match.start() for match in islice(re.finditer(re.escape(word), text), _MOST_PLACES)]
    befores = (text[max(0, at - _REACH) : at].rpartition("\n")[2] for at in places)
    afters = (text[at : at + len(word) + _REACH].partition("\n")[0] for at in places)
    return "\n".join(map(add, befores, afters))


def _is_only_a_source(plan: PlanText, path: str) -> bool:
    """Whether it is named once, as where something comes from: "copy the loop from `cart.py`" creates no file."""
    befores = [mention.before for mention in plan.mentions if basename(path) in mention.text]
    return len(befores) == 1 == plan.text.count(basename(path)) and bool(
        re.search(r"\b(?:from|following|like [\w ]*in) $", befores[0])
    )


def _is_introduced(mention: Mention) -> bool:
    if mention.mark == AS_CODE and _IS_RUN.search(mention.before):
        return False
    return bool(
        (_ADDED.search(mention.before) and not _NOT_NEW.search(mention.before))
        or _SAID_NEW.match(mention.after)
        or (mention.leads_its_item and _NEW_LABEL.match(mention.label))
    )
