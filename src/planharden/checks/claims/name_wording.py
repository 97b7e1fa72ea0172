"""Reads from a sentence whether it takes a name to be in the code already, and in which file."""

import re
from dataclasses import dataclass

from planharden.checks.claims.mentions import AS_NAME, Mention

_KIND = (
    r"(?:function|func|fn|method|helper|class|hook|component|constant|const|type|interface|struct|enum|trait|field"
    r"|variable|var|util|utility|handler|middleware|decorator|fixture|callback|factory|service|store|model|module|map"
    r"|table|property|prop|guard|wrapper|validator|parser|schema|logic|implementation|signature|definition|routine"
    r"|setting|option|flag|macro|concern|scope|test|predicate|export|constructor|api|pattern|mixin|object|body)s?"
)
_FILLER = r"(?:(?!(?:to|in|on|for|with|and|or|of|by|as|a|an|new|that|is|from|into|so|via|uses?)\b)[a-z][\w/'-]* )"
_LIST = r"(?:§(?:,? and |,? or |, | ?/ ?))*"
_OBJECT = rf" (?:(?:the|our|its|that) {_FILLER}{{0,2}}(?:of )?|{_KIND} )?{_LIST}$"
_TAIL = rf"^(?:(?:,? and |, | ?/ ?)§)*(?: {_FILLER}?{_KIND}\b)?"
_SAID_BEFORE = re.compile(
    rf"(?<!an )\b(?:existing|current|pre-existing|today's|legacy) {_FILLER}{{0,2}}\(?{_LIST}$"
    rf"|\b(?:already|currently|today,?) {_FILLER}{{0,2}}(?:(?:by|in|via|through|as|on|with) )?(?:an? |the )?{_LIST}$"
    rf"|\b(?:there is|there's|has|have) an existing {_FILLER}{{0,2}}$"
)
_SAID_AFTER = re.compile(
    rf"{_TAIL}(?:,? \(?(?:in |from |at )?¶\)?)?,? \(?(?:(?:which|that|it) )?(?:(?:is|are|we) )?"
    r"(?:already|currently|today|existing\)|exists\b|\w+s (?:today|already))"
)
_CHANGES = (
    r"chang(?:e|ing)|modify(?:ing)?|updat(?:e|ing)|edit|extend(?:ing)?|refactor|rewrite|rework|fix|patch|adjust|tweak"
    r"|amend|teach|rename|simplify|harden|tighten|widen|split|inline|remove|delete|drop|replace|deprecate|alter|move"
    r"|generali[sz]e|bump|raise|lower|increase|reduce|expand|broaden|loosen|relax|revise|convert|migrate|instrument"
)
_CHANGED = re.compile(rf"\b(?:{_CHANGES}):?{_OBJECT}")
_REUSED = re.compile(
    r"\b(?:re-?us(?:e|es|ing)|mirror(?:s|ing)?|follow(?:s|ing)?|leverag(?:e|ing)|build(?:ing)? on|hook into"
    rf"|(?:modell?ed|patterned) (?:on|after)|(?:same|pattern|approach|way|shape) (?:as|of|in|from|used by)){_OBJECT}"
)
_GONE_SOON = re.compile(r"\b(?:remov|delet|drop|replac|renam|inlin|mov|split|deprecat|convert|migrat|legacy)")
_PUT_THERE = re.compile(
    r"\b(?:us(?:e|es|ing)|re-?us\w+|call\w*|invok\w+|import\w*|wire|render|mount|apply|pass|set|put|place|keep|store"
    r"|register|check|read|emit|return|handle|test|mock|include|expose|surface|show|adopt|with|via|to)\b[^,;:]*$"
)
_WHERE = r"(?:the |file |module )*¶"
_DEFINED = r"(?:defined|declared|implemented|located|found|exported|lives?|living|sits|resides|provided|comes|exists?)"
_FILE_AFTER = re.compile(
    rf"{_TAIL}(?:,? \(?(?:(?:which|that) )?(?:(?:is|are|we) )?(?:(?:already|currently) )?(?P<defined>{_DEFINED} |have )?"
    rf"(?:(?:already|today|over) )?(?P<how>in|from|at|inside|within|of|by) {_WHERE}| ?\((?:see )?¶[),; ])"
)
_HAS = r"(?:defines|exports|has|contains|provides|exposes|declares|implements|holds|offers|ships|includes)"
_FILE_BEFORE = re.compile(
    rf"¶(?:(?P<owns>|'s {_FILLER}?)|,? (?:which )?(?P<now>(?:already|currently) )?(?P<has>{_HAS}) (?:an? |the )?{_FILLER}{{0,2}}"
    rf"|(?:[,:]| [—–-])? (?:(?:{_CHANGES}|find|locate) (?:the )?(?:existing |current )?|the existing )){_LIST}$"
)
_DESCRIBED = re.compile(r"^ (?:\w+ly )?(?!(?:is|as|has|needs|gains|gets|becomes|plus)\b)[a-z]+s\b")


@dataclass(frozen=True)
class NameClaim:
    mention: Mention
    # The file that the sentence puts it in.
    file: Mention | None
    # The sentence says outright that it exists, and does not only treat it so.
    is_outright: bool
    # The sentence says that the file holds it now, and cannot mean that it is to be used there.
    is_placed: bool
    # Once the plan is built, the name will be gone.
    is_passing: bool


def name_claim(mention: Mention) -> NameClaim | None:
    before, after = mention.before, mention.after
    if mention.mark != AS_NAME or not _looks_like_code(mention):
        return None
    outright = bool(_SAID_BEFORE.search(before) or _SAID_AFTER.match(after))
    changed = bool(_CHANGED.search(before))
    treated = changed or bool(_REUSED.search(before))
    file, placed = None, False
    if match := _FILE_AFTER.match(after):
        file = mention.beside(match[0].count("§") + 1)
        stated = bool(match["defined"] or file.cited_line) or match["how"] in ("from", "of", None)
        placed = stated or changed or not _PUT_THERE.search(before)
        treated = treated or stated or bool(_DESCRIBED.match(after[match.end() :]))
        # "Add a flag to `parse()` in `cli.py`"
        treated = treated or bool(
            re.search(rf"\b(?:to|in|inside|within|into|after|before|of|like|see|on|how){_OBJECT}", before)
        )
    elif match := _FILE_BEFORE.search(before):
        file = mention.beside(-match[0].count("§") - 1)
        placed = True
        treated = treated or match["owns"] is not None or bool(match["has"])
    if not (outright or treated) or mention.is_denied:
        return None
    return NameClaim(mention, file, outright, placed, bool(_GONE_SOON.search(f"{before} {after}")))


def _looks_like_code(mention: Mention) -> bool:
    """A plain word in backticks may be a value, a label or a command."""
    name = mention.identifier
    if not name or name.startswith("__") or re.search(r"(?i)^(?:foo|bar|xxx)|xxx$|_$", name):
        return False
    is_compound = "_" in name or bool(re.search(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}", name))
    return (
        is_compound or mention.text.endswith(")") or (name.istitle() and bool(re.match(f" {_KIND}\\b", mention.after)))
    )
