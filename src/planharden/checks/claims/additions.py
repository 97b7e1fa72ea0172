"""Whether a plan itself adds something, which then need not be in the repository yet."""

import re
from posixpath import basename
from typing import Literal

from planharden.checks.claims.mentions import AS_FILE, Mention, PlanText

Addition = Literal["file", "name", "dependency", "command"]
_MAKES = (
    r"(?:add(?:s|ed|ing)?|creat(?:e|es|ed|ing)|introduc\w+|defin(?:e|ing)|declare|implement(?:ing)?|write|writing"
    r"|extract(?:ed|ing)?|expose|export|generat\w+|new|gains?|scaffold\w*|register|provide|build|emit|install)"
)
# The verb governs the mention unless a preposition or a new clause comes between them.
_ADDED = re.compile(
    rf"\b{_MAKES}\b(?:(?!\b(?:to|in|on|from|of|for|with|using|via|by|after|before|inside|like|that|which|then|existing"
    r"|beside|alongside|run|and (?:call|reuse|use|update))\b)[^;—]){0,80}$"
    r"|(?:\b(?:renam|mov|split|extract|promot|convert|turn|factor|cop[yi])\w*\b[^;]*\b(?:to|into|as)"
    r"|\breplac\w+\b[^;]*\b(?:with|by)|\b(?:called|named|becomes?)|→|->|=>) ?(?:an? |the )?$"
)
_SAID_NEW = re.compile(
    r"^[^.;§¶¤]{0,30}?(?:[(|—:-] ?(?:new|create[d]?|added|to be \w+ed)\b|\b(?:is|are|be) (?:new|added|created|generated)"
    r"|\b(?:added|created|introduced|defined|built) (?:in|by|above|below) ?(?:step|task|phase|unit|u\d|t\d|this|[,.)]|$))"
    r"|^[^.;§¶¤]{0,16}\bfrom (?:step|task|phase|unit|u)s? ?\d"
)
_NEW_LABEL = re.compile(r"^\W*(?:new|add|added|create|files to (?:create|add))\b")
_INSTALLS = r"(?:(?:npm|pnpm|yarn|bun|uv|poetry|cargo|bundle|pip3?|gem|go|composer)\b[^\n`]{0,40} (?:add|install|i|get|require))"


def plan_adds(plan: PlanText, kind: Addition, text: str) -> bool:
    """`text` is a path, an identifier, a package, or the name of a target or script."""
    if kind == "file" and plan.made.holds(text):
        return True
    word = basename(text) if kind == "file" else text
    whole = rf"(?<![\w-]){re.escape(word)}(?![\w-])"
    naming = re.compile(whole)
    mentions = [mention for mention in plan.mentions if word in mention.text and naming.search(mention.text)]
    if any(_is_introduced(mention) for mention in mentions if kind == "file" or mention.mark != AS_FILE):
        return True
    if kind == "name":
        return bool(naming.search(plan.fenced))
    if kind == "dependency":
        listed = rf"{_INSTALLS} [^\n`]{{0,200}}{whole}|\b(?i:add|install) {whole}"
        return bool(re.search(listed, plan.text) or re.search(rf"{whole}[\"']?(?: ?[:=]+ ?[\"{{\d]| v\d)", plan.fenced))
    if kind == "command":
        defined = rf"(?m)^[+\s]*@?{whole}[^\n:=]{{0,40}}:(?!=)|\"{re.escape(word)}\" ?:"
        said = rf"(?i)\b{_MAKES}\b(?:(?!\brun\b)[^\n.;]){{0,40}}{whole}[`\"']? (?:\w+ )?(?:target|script|recipe)"
        return bool(re.search(defined, plan.fenced) or re.search(rf"{said}|\"{re.escape(word)}\" ?:", plan.text))
    return False


def _is_introduced(mention: Mention) -> bool:
    leads_an_item = not any(letter.isalpha() for letter in mention.before)
    return bool(
        _ADDED.search(mention.before)
        or _SAID_NEW.match(mention.after)
        or (leads_an_item and _NEW_LABEL.match(mention.label))
    )
