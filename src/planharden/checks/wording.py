"""What the words around a reference say of it."""

import re

from planharden.checks.ids import IdReference
from planharden.checks.vocabulary import END, START, WORDS, any_of

_WORDS = {key: any_of(words) for key, words in WORDS["references"].items()}
DEPENDS = re.compile(rf"{START}{_WORDS['depends']}[\s*_:：|\[]*$", re.IGNORECASE)
_POINTS = re.compile(rf"{START}{_WORDS['points']}[\s*_\[]*$", re.IGNORECASE)
_BELONGS = re.compile(rf"[*_\]]*\s+{_WORDS['belongs']}\s(?!{_WORDS['here']})", re.IGNORECASE)
# "the installer's step 3", "setup.md step 3", "plan 12 U3". Code and link targets are written as §.
_OWNED = re.compile(r"(?:['’]s|§|\.md|[的の]|\b(?:plan|spec|rfc|adr)(?:[ -]#?[\d-]+)?)[ ,]*$", re.IGNORECASE)
_FOREIGN = re.compile(rf"{START}{_WORDS['foreign']}|\.md{END}", re.IGNORECASE)
_GONE = re.compile(rf"{START}{_WORDS['gone']}", re.IGNORECASE)
_NEGATED = re.compile(r"(?:\bno|\bnot|n['’]t|\bnever|\blonger|不)\W*$", re.IGNORECASE)


def is_dependency(reference: IdReference) -> bool:
    match = DEPENDS.search(reference.before)
    return bool(match and not _NEGATED.search(reference.before[: match.start()]))


def is_pointer(reference: IdReference) -> bool:
    return bool(_POINTS.search(reference.before))


def is_foreign(reference: IdReference) -> bool:
    """Whether it is said to be a part of something other than this plan."""
    if _BELONGS.match(reference.after) or _OWNED.search(reference.before):
        return True
    return not is_dependency(reference) and bool(_FOREIGN.search(_sentence(reference)))


def is_known_gone(reference: IdReference) -> bool:
    return bool(_GONE.search(_sentence(reference)))


def _sentence(reference: IdReference) -> str:
    return reference.before.rpartition(". ")[2] + " " + reference.after.partition("\n")[0].partition(". ")[0]
