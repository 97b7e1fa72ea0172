"""Reads from a sentence whether it takes a name to be in the code already, and in which file."""

import re
import sys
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
    rf"{_TAIL}(?:,? \(?(?:in |from |at )?¶\)?)?,? \(?(?:(?:which|that|it|as it) )?(?:(?:is|are|we|¶) )?"
    r"(?:already(?! (?:drafted|written|added|created|planned|described|specified|listed))"
    r"|currently|today(?!')|existing\)|exists\b|\w+s (?:today(?!')|already))"
)
_CHANGES = (
    r"chang(?:e|ing)|modify(?:ing)?|updat(?:e|ing)|edit|extend(?:ing)?|refactor|rewrite|rework|fix|patch|adjust|tweak"
    r"|amend|teach|rename|simplify|harden|tighten|widen|split|inline|remove|delete|drop|replace|deprecate|alter|move"
    r"|wrap|swap|switch|generali[sz]e|bump|raise|lower|increase|reduce|expand|broaden|loosen|relax|revise|convert"
    r"|migrate|instrument|leave"
)
_CHANGED = re.compile(rf"\b(?:{_CHANGES}):?{_OBJECT}")
_REUSED = re.compile(
    r"\b(?:re-?us(?:e|es|ing)|mirror(?:s|ing)?|follow(?:s|ing)?|leverag(?:e|ing)|(?:builds?|lean|piggyback) on"
    r"|hook [\w ]{0,30}into|(?:modell?ed|patterned) (?:on|after)"
    rf"|(?:same|pattern|approach|way|shape) (?:as|of|in|from|used by)){_OBJECT}"
)
_GONE_SOON = re.compile(r"\b(?:remov|delet|drop|replac|renam|inlin|mov|split|deprecat|convert|migrat|legacy)")
# After any other verb, as in "stub `total()` in `test_cart.py`", the file may be where the name is to be used.
_IS_THE_SUBJECT = re.compile(
    r"(?:^|[,;:—–(|\]]|\b(?:currently|today|because|since|that|but|while|when|how|where|see|like|make))"
    rf"[^a-z§]*(?:(?:the|our|its) {_FILLER}{{0,2}}|(?:existing|current) |{_KIND} )?{_LIST}$"
)
_IS_CALLED = re.compile(rf"\b(?:call|invok|trigger|export)\w*{_OBJECT}")
_IS_AN_OUTCOME = re.compile(
    r"\b(?:verify|ensure|assert|(?:check|confirm) that|done when|afterwards?|after (?:this|that)|at the end)\b[^;]*$"
)
_OF_A_LIBRARY = re.compile(rf"{_TAIL},? \(?(?:from|of) (?:[§¤]|(?!the |an? |its |our |each |all |every )[a-z@])")
_IS_A_BASE = re.compile(r"\b(?:extend(?:ing)?|wrap|leverag\w+|follow\w*|switch) $")
_GLOBALS = ("JSON", "Object", "Array", "Promise", "Math", "Date", "Intl", "React", "window", "document", "console")
_WHERE = r"(?:the |file |module )*¶"
_DEFINED = r"(?:defined|declared|implemented|located|found|exported|lives?|living|sits|resides|provided|comes|exists?)"
_FILE_AFTER = re.compile(
    rf"{_TAIL}(?:, (?:the|a) {_FILLER}?{_KIND}| to §(?= in)| (?:where|as) it is| alone| unchanged| untouched)?"
    r"(?:,? \(?(?:(?:which|that) )?(?:(?:is|are|we) )?(?:(?:already|currently) )?"
    rf"(?P<defined>{_DEFINED} |have )?(?:(?:already|today|over) )?(?P<how>in|from|at|inside|within|of|by) {_WHERE}"
    r"| ?\((?:see )?¶(?:[),; ]|$)| (?:that|which) ¶ (?:already )?\w+s\b)"
)
_HAS = r"(?:defines|exports|has|contains|provides|exposes|declares|implements|holds|offers|ships|includes)"
_FILE_BEFORE = re.compile(
    rf"¶(?:(?P<owns>|'s {_FILLER}?)"
    rf"|,? (?:which )?(?:(?:already|currently) )?(?P<has>{_HAS}) (?:an? |the )?{_FILLER}{{0,2}}"
    r"|(?:[,:]| [—–|-])? "
    rf"(?:(?:{_CHANGES}|find|locate) (?:the )?(?:existing |current )?|the existing )"
    rf"|(?P<inside>, the )){_LIST}$"
)
# These may say where something new is to go.
_IS_A_DESTINATION = re.compile(
    rf"\b(?:put|place|keep|store|set|emit|return|include|surface|show|as|with|plus|and|an?|one|has|have an?){_OBJECT}"
    r"|^[^a-z]*$|[:+(,;—] ?$"
)
# "`total()` in `cart.py` rounds", or "needs to round"
_DESCRIBED = re.compile(r"^\)? (?:\w+ly )?(?:(?!(?:as|becomes|plus)\b)[a-z]+s|should|must|unchanged)\b")
_ONE_OF_SEVERAL = re.compile(r"§(?:,? and |, | ?/ ?)@|@(?:,? and |, | ?/ ?)§")
_DESCRIBES_NOW = re.compile(r"\b(?:current|existing|today|context|background|relevant|discover|research)")
_INTRODUCED_AS_KNOWN = re.compile(r"\b(?:existing|already)\b[\w ]{0,40}[,:] $")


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
    # It may as well be a library's, or what the plan is to bring about.
    is_open: bool


def name_claim(mention: Mention) -> NameClaim | None:
    before, after = mention.before, mention.after
    if mention.mark != AS_NAME or not _looks_like_code(mention):
        return None
    outright = bool(_SAID_BEFORE.search(before) or _SAID_AFTER.match(after))
    changed = bool(_CHANGED.search(before))
    reused = bool(_REUSED.search(before))
    treated = changed or reused
    file, placed, is_open = None, False, mention.is_outside_git or bool(_IS_AN_OUTCOME.search(before))
    if match := _FILE_AFTER.match(after):
        file = mention.beside(match[0].count("§") + 1)
        rest = after[match.end() :]
        stated = bool(match["defined"] or file.cited_line) or match["how"] in ("from", "of", None)
        placed = stated or changed or reused or bool(_IS_THE_SUBJECT.search(before))
        # "Call `total()` from `cart.py`" may name the caller.
        placed = placed and not (match["how"] == "from" and not match["defined"] and _IS_CALLED.search(before))
        # Of several names before one file, or one name before several, the sentence does not say which is where.
        if _ONE_OF_SEVERAL.search(f"{before[-10:]}@{after[:10]}") or re.match(r",? (?:and|or) ¶", rest):
            placed = placed and changed
        is_known = _DESCRIBED.match(rest) or _INTRODUCED_AS_KNOWN.search(before) or not _IS_A_DESTINATION.search(before)
        treated = treated or stated or bool(is_known)
    elif match := _FILE_BEFORE.search(before):
        file = mention.beside(-match[0].count("§") - 1)
        placed = True
        treated = treated or match["owns"] is not None or bool(match["has"])
        is_open = is_open or (bool(match["has"]) and not outright and not _DESCRIBES_NOW.search(mention.label))
        if match["inside"]:
            placed = bool(re.search(r"\b(?:in|inside|within) ¶, the $", before))
            treated = treated or placed
    if not (outright or treated) or mention.is_denied:
        return None
    is_open = is_open or (not file and not outright and _may_be_a_librarys(mention))
    return NameClaim(mention, file, outright, placed, bool(_GONE_SOON.search(f"{before} {after}")), is_open)


def _may_be_a_librarys(mention: Mention) -> bool:
    owner, dot, _ = mention.text.partition(".")
    is_a_base = _IS_A_BASE.search(mention.before) and mention.identifier[0].isupper() and not dot
    return bool(
        (dot and (owner in sys.stdlib_module_names or owner in _GLOBALS))
        or _OF_A_LIBRARY.match(mention.after)
        or (is_a_base and not mention.after.startswith((" with ", " to ", " so ")))
    )


def _looks_like_code(mention: Mention) -> bool:
    """A plain word in backticks may be a value, a label or a command."""
    name = mention.identifier
    if (
        not name
        or name.startswith("__")
        or re.search(r"(?i)^(?:foo|bar|xxx)|xxx$|_$|(?:snake|camel|pascal)_?case$", name)
    ):
        return False
    if name.endswith(("Error", "Exception")) and mention.before.endswith("raise "):
        return False
    is_compound = "_" in name or bool(re.search(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}", name))
    return (
        is_compound or mention.text.endswith(")") or (name.istitle() and bool(re.match(f" {_KIND}\\b", mention.after)))
    )
