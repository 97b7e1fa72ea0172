"""A function, type or other name that the plan takes to exist, and that is nowhere or in another file."""

import re
from collections.abc import Iterable, Iterator

from planharden.checks.claims.additions import plan_adds
from planharden.checks.claims.inquiry import (
    MOST_NAMESAKES,
    ClaimResult,
    CodeSeen,
    Doubt,
    Inquiry,
    Unjudged,
    Upheld,
    nearest_spelling,
)
from planharden.checks.claims.mentions import AS_FILE, AS_NAME, PlanText
from planharden.checks.claims.name_wording import NameClaim, name_claim
from planharden.checks.lines import finding, replacement
from planharden.text.masking import masked
from planharden.text.secret_files import looks_secret

_NAME = "unknown-name"
_MOST_NAMES = 200
_MOST_FILES = 60
_PROSE = re.compile(r"\.(?:md|mdx|markdown|rst|adoc|txt|html?|jsonl|log)$", re.IGNORECASE)
_TEST = re.compile(r"(?:^|[/._])(?:tests?|specs?)[/._]")
_MOVED = re.compile(r"\b(?:mov|relocat|extract|hoist)\w* [^;]{0,30}$")
_QUOTED = re.compile(r"\"[^\"\n]*\"|'[^'\n]*'")
_DEFINER = r"\b(?:def|class|function|func(?: \([^()\n]*\))?|fn|type|interface|struct|enum|trait|module|const|let|var) "


class UnknownNames(Inquiry):
    def __init__(self, plan: PlanText) -> None:
        super().__init__(plan)
        claims = list(filter(None, map(name_claim, plan.open_mentions(AS_NAME))))
        self._claims, self._is_cut = claims[:_MOST_NAMES], len(claims) > _MOST_NAMES
        # Most true names are in a file that the plan names, which spares a search.
        named = (self.plan.paths_of(mention) for mention in plan.mentions if claims and mention.mark == AS_FILE)
        code = (paths[0] for paths in named if len(paths) == 1 and not _PROSE.search(paths[0]))
        self._nearby = list(dict.fromkeys(code))[:_MOST_FILES]
        self._names: dict[str, set[str]] = {}

    def paths(self) -> Iterable[str]:
        return [*(path for claim in self._claims for path in self._stated(claim)), *self._nearby]

    def words(self, seen: CodeSeen) -> Iterable[str]:
        return [c.mention.identifier for c in self._claims if not self._is_true(c, seen) and not self._is_added(c)]

    def results(self, seen: CodeSeen) -> Iterator[ClaimResult]:
        if self._is_cut:
            yield Unjudged()
        for claim in self._claims:
            name = claim.mention.identifier
            if self._is_true(claim, seen):
                yield Upheld("name", name)
            elif self._is_added(claim):
                continue
            elif name not in seen.homes:
                yield Unjudged()
            elif not seen.homes[name]:
                yield self._nowhere(claim, seen)
            elif self._is_misplaced(claim, seen):
                yield self._elsewhere(claim, seen)
            elif not all(map(_PROSE.search, seen.homes[name])):
                # Another plan may have made up the same name.
                yield Upheld("name", name)

    def _stated(self, claim: NameClaim) -> list[str]:
        paths = self.plan.paths_of(claim.file) if claim.file else []
        return [path for path in paths if path not in self.plan.own_paths] if len(paths) <= MOST_NAMESAKES else []

    def _is_true(self, claim: NameClaim, seen: CodeSeen) -> bool:
        stated = self._stated(claim)
        paths = stated if stated and claim.is_placed else [*stated, *self._nearby]
        return any(seen.holds(path, claim.mention.identifier) for path in paths)

    def _is_added(self, claim: NameClaim) -> bool:
        if claim.file and not self._stated(claim) and plan_adds(self.plan, "file", claim.file.text):
            return True
        return plan_adds(self.plan, "name", claim.mention.identifier)

    def _is_misplaced(self, claim: NameClaim, seen: CodeSeen) -> bool:
        stated = self._stated(claim)
        return claim.is_placed and bool(stated) and all(seen.versions(p) and not _PROSE.search(p) for p in stated)

    def _may_go_there(self, claim: NameClaim) -> bool:
        """Whether a step moves the name, or the file is a test, which may be about to use it."""
        name = claim.mention.identifier
        is_moved = any(m.identifier == name and _MOVED.search(m.before) for m in self.plan.mentions if name in m.text)
        return is_moved or any(map(_TEST.search, self._stated(claim)))

    def _is_doubtful(self, claim: NameClaim) -> bool:
        is_open = claim.is_open or claim.mention.is_hedged or (not claim.is_outright and _is_a_criterion(claim))
        return is_open or self.plan.reaches_unseen_code or (claim.is_passing and self.plan.looks_built)

    def _nowhere(self, claim: NameClaim, seen: CodeSeen) -> ClaimResult:
        mention, name = claim.mention, claim.mention.identifier
        # A plan often brings in a name with no word for it, and then speaks of it as known.
        first = next(other for other in self.plan.mentions if name in other.text)
        is_implied = not claim.is_outright and first is not mention and not name_claim(first)
        is_foreign = claim.file is not None and not self._stated(claim) and not claim.is_outright
        if self._is_doubtful(claim) or is_implied or is_foreign:
            return Doubt(f"No file of the repository holds the name `{name}`.")
        near = nearest_spelling(
            name, set[str]().union(*(self._names_in(p, seen) for p in self._stated(claim) or self._nearby))
        )
        return finding(
            _NAME,
            mention.document,
            mention.line,
            f"`{name}` is not in the repository",
            "The plan takes this name to exist, but no file holds it, and no step adds it.",
            f"Write `{near}`, if that is the name meant." if near else "Correct the name, or say that it is new.",
            certain=claim.is_outright,
            edit=replacement(mention.document, mention.line, name, near) if near else None,
            key=name,
        )

    def _names_in(self, path: str, seen: CodeSeen) -> set[str]:
        """Nothing of a file of secrets may be shown as a near match, nor any quoted value."""
        if path not in self._names:
            texts = () if looks_secret(path) else seen.versions(path)
            code = _QUOTED.sub(" ", masked("\n".join(texts)))
            self._names[path] = set(re.findall(r"[A-Za-z_]\w{2,80}", code))
        return self._names[path]

    def _elsewhere(self, claim: NameClaim, seen: CodeSeen) -> ClaimResult:
        assert claim.file
        mention, name, written = claim.mention, claim.mention.identifier, claim.file.text
        homes = sorted(seen.homes[name], key=lambda path: bool(_PROSE.search(path)))
        defines = re.compile(rf"(?m){_DEFINER}(?:self\.)?{name}\b|^{name}\b ?[:=]")
        defining = [p for p in homes if not _PROSE.search(p) and any(map(defines.search, seen.versions(p)))]
        home = (defining or homes)[0]
        is_expected = self._may_go_there(claim) and not _TEST.search(home)
        if self._is_doubtful(claim) or is_expected or not (defining or claim.is_outright):
            return Doubt(f"`{written}` does not hold the name `{name}`; `{home}` does.")
        is_alone = claim.file.line == mention.line and mention.document.lines[mention.line - 1].count(written) == 1
        is_sure = len(defining) == 1 and not claim.file.cited_line and is_alone
        return finding(
            _NAME,
            mention.document,
            mention.line,
            f"`{name}` is not in `{written}`",
            f"That file does not hold this name, and no step puts it there. It is in `{home}`.",
            f"Write `{home}`, if that is the file meant.",
            certain=claim.is_outright,
            edit=replacement(mention.document, mention.line, written, home) if is_sure else None,
            key=f"{name} {written}",
        )


def _is_a_criterion(claim: NameClaim) -> bool:
    """A criterion tells of the code as it will be."""
    plan, line = claim.mention.document.plan, claim.mention.line
    return any(each.start_line <= line <= each.end_line for each in plan.success)
