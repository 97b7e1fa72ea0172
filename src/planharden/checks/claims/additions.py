"""Whether a plan itself adds something, which then need not be in the repository yet."""

import re
from posixpath import basename
from typing import Literal

from planharden.checks.claims.mentions import AS_CODE, AS_FILE, Mention, PlanText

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
    r"^[^.;§¶¤]{0,30}?(?:[(|—:-] ?(?:new|created?|added|to be \w+ed)\b|\b(?:is|are|be) (?:new|added|created|generated)"
    r"|\b(?:added|created|introduced|defined|built) (?:in|by|above|below) ?"
    r"(?:step|task|phase|unit|u\d|t\d|this|[,.)]|$))"
    r"|^[^.;§¶¤]{0,16}\bfrom (?:step|task|phase|unit|u)s? ?\d"
)
_NEW_LABEL = re.compile(r"^\W*(?:new|add|added|create|files to (?:create|add))\b")
_NOT_NEW = re.compile(r"\b(?:no (?:new|need to add)|none new|instead of|rather than|existing|already)\b[^;]{0,50}$")
_INSTALLS = r"(?:npm|pnpm|yarn|bun|uv|poetry|cargo|bundle|pip3?|gem|go)\b[^\n`]{0,40} (?:add|install|i|get)"
_USED_AS_A_VALUE = re.compile(r"(?:[=(,.!] ?|\b(?:await|return|import|if) |import \{[^}]*)$")


def plan_adds(plan: PlanText, kind: Addition, text: str) -> bool:
    """`text` is a path, an identifier, a package, or the name of a target or script."""
    if kind == "file" and plan.made.holds(text) and not _is_only_a_source(plan, text):
        return True
    word = basename(text) if kind == "file" else text
    whole = rf"(?<![\w-]){re.escape(word)}(?![\w-])"
    naming = re.compile(whole)
    mentions = [mention for mention in plan.mentions if word in mention.text and naming.search(mention.text)]
    # "Add the column and run `make migrate`" adds no target.
    mentions = [m for m in mentions if not (m.mark == AS_CODE and re.search(r"\brun(?:ning)?:? $", m.before))]
    if any(_is_introduced(mention) for mention in mentions if kind == "file" or mention.mark != AS_FILE):
        return True
    if kind == "file":
        return bool(re.search(rf"(?i:\b(?:create|write|add) (?:an? |the )?)[\w./-]*{whole}", plan.text))
    if kind == "name":
        # Code in the plan may declare it in any language, so only a call or an import is sure not to.
        starts = (match.start() for match in naming.finditer(plan.fenced))
        return not all(_USED_AS_A_VALUE.search(plan.fenced[max(0, at - 80) : at].rpartition("\n")[2]) for at in starts)
    if kind == "dependency":
        listed = rf"{_INSTALLS} [^\n`]{{0,200}}{whole}|(?<!need to )\b(?i:add|install) {whole}"
        return bool(re.search(listed, plan.text) or re.search(rf"{whole}[\"']?(?: ?[:=]+ ?[\"{{\d]| v\d)", plan.fenced))
    if kind == "command":
        defined = rf"(?m)^[+\s]*@?{whole}[^\n:=]{{0,40}}:(?!=)|\"{re.escape(word)}\" ?:"
        said = rf"(?i)\b{_MAKES}\b(?:(?!\brun\b)[^\n.;]){{0,40}}{whole}[`\"']? (?:\w+ )?(?:target|script|recipe)"
        return bool(re.search(defined, plan.fenced) or re.search(rf"{said}|\"{re.escape(word)}\" ?:", plan.text))
    return False


def _is_only_a_source(plan: PlanText, path: str) -> bool:
    """Whether it is named once, as where something comes from: "copy the loop from `cart.py`" creates no file."""
    befores = [mention.before for mention in plan.mentions if basename(path) in mention.text]
    return len(befores) == 1 == plan.text.count(basename(path)) and bool(
        re.search(r"\b(?:from|like [\w ]*in) $", befores[0])
    )


def _is_introduced(mention: Mention) -> bool:
    return bool(
        (_ADDED.search(mention.before) and not _NOT_NEW.search(mention.before))
        or _SAID_NEW.match(mention.after)
        or (mention.leads_its_item and _NEW_LABEL.match(mention.label))
    )
