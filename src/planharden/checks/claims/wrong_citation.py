"""A file that the plan points to as an example or a source, and that is missing or lacks the lines given."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import basename, dirname, splitext

from planharden.checks.claims.additions import plan_adds
from planharden.checks.claims.inquiry import MOST_NAMESAKES, ClaimResult, CodeSeen, Doubt, Inquiry, Unjudged
from planharden.checks.claims.mentions import AS_FILE, Mention, PlanText
from planharden.checks.lines import finding, replacement
from planharden.checks.missing_file import may_be_in_git
from planharden.checks.paths.files import bare_path
from planharden.checks.paths.typos import NearMatches
from planharden.text.strings import counted

_NAME = "wrong-citation"
_LIST = r"(?:¶(?:,? and |,? or |, ))*$"
_POINTS_BEFORE = re.compile(
    r"(?:\b(?:follow\w*|mirror\w*|mimic\w*|imitat\w+|emulat\w+|re-?us\w+|borrow\w*|crib\w*|adapt\w*|port(?:ed)?|lift"
    r"|cop(?:y|ied)|model\w*|pattern\w*|conventions?|approach|style|precedent|examples?|same|existing|already|currently"
    r"|today|like|base|match\w*|similar|see|consistent)\b[^;.]{0,70}\b(?:in|from|of|at|on|after|as|by|with)"
    r"|\b(?:see(?: also)?|cf\.?|follow(?:s|ing)?|mirror(?:s|ing)?|mimic|imitate|emulate|match(?:es|ing)?|re-?use|study"
    r"|consult|check|inspect|start(?:ing)? from|like|as in|per"
    r"|similar(?:ly)? to|analogous to|based on|refer to|look at|according to|consistent with"
    r"|inspired by|compare with|existing|current|how|the way|what|copy|(?:defined|documented|described|implemented|done"
    r"|shown|explained|found|located|lives?|specified|established) (?:in|at|by))"
    r"|\b(?:patterns?(?: to follow)?|references?(?: implementation)?|prior art|precedent|model|template|example):"
    rf") \(?(?:the |our )?(?:(?:existing|file|module|script|helper|test) )*{_LIST}"
)
_POINTS_AFTER = re.compile(
    r"^\)?,? \(?(?:(?:which|that) )?(?:already|currently|(?:as|is|serves as) (?:an?|the|our|your) (?:\w+ )?"
    r"(?:template|model|reference|example|guide|blueprint|starting point|precedent|basis|pattern)"
    r"|for (?:reference|an example|the pattern|how)|(?:first )?to (?:understand|see|learn)"
    r"|shows|demonstrates|illustrates)\b"
)
_POINTING_LABEL = re.compile(
    r"patterns? to follow|prior art"
    r"|^\W*(?:existing|relevant|reference|related) (?:code|files?|patterns?)|^\W*references?\W*$"
)
_IN_PASSING = re.compile(r"\b(?:from|by|of|on|after|against|than|read|review|beside|alongside|next to) $")
_IS_DESCRIBED = re.compile(r" (?:is (?:a good|the best|the closest|where)|does|has (?:a|the) (?:same|similar))\b")
_RANGE = r"(?:lines?|ll?\.?) ?[~≈]?(\d{1,6})(?: ?(?:[-–—]|to|through|\.\.) ?l?(\d{1,6}))?\b"
_LINES_AFTER = re.compile(
    r"^(?: (?:defines|has|holds|contains|does|handles) [\w ]{1,30}(?= (?:at|on) ))?[,:]? ?[(\[]?"
    r"(?:(?:at|on|around|near|see|about|approx\.?|roughly|from|between|after|before|starting at) )*"
    rf"~?{_RANGE}(?![-–\d ]* (?:of|in) )"
)
_LINES_BEFORE = re.compile(rf"\b{_RANGE}\)? (?:of|in|from) (?:the )?$")
_DATA = re.compile(r"\.(?:json|jsonl|ya?ml|toml|ini|cfg|conf|txt|csv|xml|lock|md|mdc|html|png|svg)$|^\.")
_MOST_CITED = 100


class WrongCitations(Inquiry):
    def __init__(self, plan: PlanText) -> None:
        super().__init__(plan)
        # A citation such as `cart.py:90` is left to missing-file.
        self._mentions = [mention for mention in plan.open_mentions(AS_FILE) if not mention.cited_line]
        cited = ((mention, line, plan.paths_of(mention)) for mention in self._mentions if (line := _last_line(mention)))
        known = [each for each in cited if 0 < len(each[2]) <= MOST_NAMESAKES]
        self._cited, self._is_cut = known[:_MOST_CITED], len(known) > _MOST_CITED
        self._near = NearMatches(plan.files)

    def paths(self) -> Iterable[str]:
        return [path for _, _, paths in self._cited for path in paths]

    def words(self, seen: CodeSeen) -> Iterable[str]:
        return [m.text for m in self._absent if "/" not in m.text and not _DATA.search(m.text)]

    def results(self, seen: CodeSeen) -> Iterator[ClaimResult]:
        if self._is_cut:
            yield Unjudged()
        for mention, line, paths in self._cited:
            if all(map(seen.versions, paths)):
                longest = max(len(text.splitlines()) for path in paths for text in seen.versions(path))
                # Editors show an empty line after the last one.
                if line > longest + 1 and not any(each.made.holds(mention.text) for each in self.plan.series):
                    yield self._past_end(mention, line, longest)
        for mention in self._absent:
            yield self._missing(mention, seen)

    @cached_property
    def _absent(self) -> list[Mention]:
        return [m for m in self._mentions if bare_path(m.text) not in self._worked_on and self._is_missing(m)]

    @cached_property
    def _worked_on(self) -> set[str]:
        """These are left to missing-file."""
        files = (file for document in self.plan.subject.documents for file in document.plan.files)
        return {bare_path(file.path) for file in files if file.action in ("modify", "delete") or file.cited_line}

    @cached_property
    def _endings(self) -> set[str]:
        return {splitext(name)[1] for name in self.plan.files.files.names}

    def _is_missing(self, mention: Mention) -> bool:
        files, document = self.plan.files, mention.document.path
        if self.plan.paths_of(mention) or not may_be_in_git(mention.text, document):
            return False
        if files.has_folder(bare_path(mention.text)) or files.hides(mention.text, document):
            return False
        if not (_is_pointed_to(mention) or self._is_taken_for_granted(mention)):
            return False
        # TypeScript imports `cart.ts` as `cart.js`.
        spellings = {mention.text, re.sub(r"\.js$", ".ts", mention.text)}
        return not any(files.candidates(each, document) or plan_adds(self.plan, "file", each) for each in spellings)

    def _is_taken_for_granted(self, mention: Mention) -> bool:
        """Source code that is named once, in passing and in a folder that exists, is nothing that the plan makes."""
        path = bare_path(mention.text)
        if _DATA.search(basename(path)) or "/" not in path or not self.plan.files.has_folder(dirname(path)):
            return False
        in_passing = _IN_PASSING.search(mention.before) or (not mention.before and _IS_DESCRIBED.match(mention.after))
        return bool(in_passing) and not mention.is_denied and self.plan.text.count(basename(path)) == 1

    def _missing(self, mention: Mention, seen: CodeSeen) -> ClaimResult:
        path, files = bare_path(mention.text), self.plan.files
        near = self._near.misspelt(path)
        is_code = not _DATA.search(basename(path)) and splitext(path)[1] in self._endings
        if "/" in path:
            is_likely = (is_code or "existing" in mention.before[-40:]) and files.has_folder(path.partition("/")[0])
            belongs = (files.has_folder(dirname(path)) or is_likely) and not self._is_abridged(path)
        else:
            # It may be a product, as Commander.js is, or the end of a longer name.
            is_product = path.endswith(".js") and f"`{path}`" not in mention.document.lines[mention.line - 1]
            # Code that holds the name may write the file.
            is_written = any(not _DATA.search(basename(home)) for home in seen.homes.get(mention.text, ()))
            is_part = any(name.endswith(path) for name in files.files.names)
            belongs = is_code and not (is_product or is_written or is_part)
        first = next(other for other in self.plan.mentions if basename(path) in other.text)
        is_implied = first is not mention and not _is_pointed_to(first)
        if mention.is_hedged or is_implied or not (near or belongs):
            return Doubt(f"No path in the repository ends in `{path}`.")
        near = near or self._near.misplaced(path)
        return finding(
            _NAME,
            mention.document,
            mention.line,
            f"`{path}` is not in the repository",
            "The plan points to this file, but no path in the repository ends so, and no step creates it.",
            f"Write `{near}`, if that is the file meant." if near else "Point to a file that exists.",
            certain=False,
            edit=replacement(mention.document, mention.line, path, near) if near else None,
            key=path,
        )

    def _is_abridged(self, path: str) -> bool:
        """`bugfix/fix.md` may stand for `bugfix/prompts/fix.md`."""
        folder, _, name = path.partition("/")
        return any(f"/{folder}/" in other for other in self.plan.files.files.ending_in(name))

    def _past_end(self, mention: Mention, line: int, longest: int) -> ClaimResult:
        path = bare_path(mention.text)
        if mention.is_hedged or self.plan.looks_built:
            return Doubt(f"`{path}` has {counted(longest, 'line')}, and so no line {line}.")
        return finding(
            _NAME,
            mention.document,
            mention.line,
            f"`{path}` has no line {line}",
            f"The file has {counted(longest, 'line')}. The plan may have been written against another version of it.",
            "Cite the current lines, or name the function instead.",
            severity="low",
            key=f"{path}:{line}",
        )


def _last_line(mention: Mention) -> int:
    match = _LINES_AFTER.match(mention.after) or ("l" in mention.before and _LINES_BEFORE.search(mention.before))
    if not match:
        return 0
    # A range that only runs over the end still points at the right code.
    return int(match[1])


def _is_pointed_to(mention: Mention) -> bool:
    return not mention.is_denied and bool(
        (mention.leads_its_item and _POINTING_LABEL.search(mention.label))
        or _POINTS_AFTER.match(mention.after)
        or _POINTS_BEFORE.search(mention.before)
        or _last_line(mention)
    )
