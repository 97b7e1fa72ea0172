"""A package that the plan says is a dependency already, and that no manifest or lock file lists."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from planharden.checks.claims.additions import plan_adds
from planharden.checks.claims.inquiry import ClaimResult, CodeSeen, Doubt, Inquiry, Unjudged, Upheld, nearest_spelling
from planharden.checks.claims.manifests import declared_packages, is_manifest, lists_package, lock_paths, manifest_paths
from planharden.checks.claims.mentions import AS_CODE, AS_FILE, AS_NAME, Mention, PlanText
from planharden.checks.lines import finding, prose, replacement, settled
from planharden.checks.vocabulary import WORDS
from planharden.plan.subject import Document

_NAME = "missing-dependency"
_MOST_MANIFESTS = 300
_MOST_CLAIMS = 50
_PACKAGE = re.compile(r"(@?[A-Za-z][\w.-]*(?:/[\w.-]+)*)(?:\[[\w,]+\])?(?:(?:@| ?[=>~^]+ ?| )[v^~]?\d[\w.*-]*)?")
_NOUN = r"(?:(?:dev-?)?dependenc(?:y|ies)|(?:dev-?)?deps?|librar(?:y|ies)|lib|crates?|gems?|requirements)\b"
_MANIFEST = r"(?:¶|package\.json|go\.mod|cargo\.toml|pyproject|gemfile|lock ?file|manifest|node_modules)"
_LISTED = rf"{_NOUN}|{_MANIFEST}|\bdepends? on\b|\bvendored\b|\bpinned\b"
_LIST = r"(?:[§¤](?:,? and |, | ?/ ?))*"
_HAVE = (
    r"(?:depends? on|uses?|using|ha(?:s|ve)|ships?(?: with)?|pulls? in|includes?|lists?|declares?|pins?|bundles?"
    r"|vendors?|requires?|imports?|rel(?:y|ies) on|installs?|installed|carr(?:y|ies)|brings? in)"
)
# The long patterns are slow to compile, and most plans have no use for them.
_CUE = re.compile(
    r"already|\bdep(?:s?\b|end)|devdep|librar|\b(?:lib|crates?|gems?|requirements|currently|lists|pins|declares)\b"
    r"|\b(?:listed|declared|pinned|is) in (?:the |our )?(?:¶|package|go\.|cargo|pyproj|gemfile|lock|manifest|node_)"
    r"|^ (?:npm )?package\b|ships with"
)
_SAID_BEFORE = (
    rf"\b(?:already|currently) {_HAVE} (?:the |an? )?(?:{_NOUN} (?:on )?)?{_LIST}$"
    rf"|\b(?:existing|current|installed|already[ -]\w+) (?:\w+ )?{_NOUN}(?: on|:|,)? \(?{_LIST}$"
    rf"|\b(?:we|project|repo|repository|app|codebase) depends? on (?:the )?{_LIST}$|¶ (?:lists|pins|declares) {_LIST}$"
    rf"|\balready (?:installed|in {_MANIFEST}|(?:an? )?{_NOUN})\)?: {_LIST}$"
)
_EXISTING = re.compile(r"\b(?:existing|installed|bundled|vendored|pinned|already[ -]\w+|(?:project|repo|app)'s|our) $")
_SAID_AFTER = (
    rf"^(?:(?:,? and |, )[§¤])*(?: v?\d[\d.x]*)?(?: (?:{_NOUN}|package|module))?(?: (?:for|to) [\w -]{{1,40}}?)?"
    r"(?: ?\(v?[\d.^~x]+\))?(?:[,;:]| [—–-]+|—)? ?\(?(?:(?:which|that|it|since it|as it|because it|they)(?:'s)? )?"
    r"(?:(?:is|are|we|comes|the \w+|this \w+) )?(?:both )?"
    r"(?:already (?:(?:an?|one of|part of|among|in|listed|declared|present|available|included|required)\b[^,;]{0,40}?"
    rf"(?:{_NOUN}|{_MANIFEST}|project|repo|stack|tree|workspace|bundle)|installed|vendored|pinned|bundled|pulled in"
    rf"|available|present|used|in use|imported|there|ships|{_HAVE}\b(?= ?(?:$|[,;)]|in\b|for\b|elsewhere|as\b|to\b)))"
    rf"|(?:an? (?:current|direct|declared)|(?:an |from (?:our|the) |one of (?:our|the) )?existing) (?:\w+ )?{_NOUN}"
    rf"|an? (?:\w+ )?{_NOUN} (?:already|of (?:this|the|our) (?:project|repo|app))|(?:installed|in {_MANIFEST}) already"
    rf"|(?:listed|declared|pinned) in (?:the |our )?{_MANIFEST}|(?<=is )in (?:the |our )?(?:{_MANIFEST}|{_NOUN}))"
)
# These speak of the last piece of code before them, in their sentence or the one before.
_SAID_ANYWHERE = re.compile(
    rf"\balready\b[^,;.]{{0,30}}\b(?:{_NOUN}|(?:includes?|ha(?:s|ve)|ships?|installs?|depends? on|pulls?) it\b)"
    rf"|\b{_NOUN} (?:that )?(?:we|the \w+) already|\b(?:of|in|among) (?:our|the) (?:current|existing) {_NOUN}"
    r"|\bships with the (?:repo|project)"
)
# Without backticks, the package must be the sentence's subject or the object of its verb.
_BARE = (
    r"(?:^|[.:;] |\b(?i:use|using|with|via|since|because|on) )(@?[A-Za-z][\w./-]{1,60}+)"
    rf"(?:,? (?:which )?is| \(| [—–-]) ?already (?:(?:an?|in (?:our|the)) (?:\w+ )?{_NOUN}"
    r"|installed(?=, so)|(?:listed |declared )?in `?(?:package\.json|go\.mod|Cargo\.toml|pyproject|(?:the )?Gemfile))"
    r"|\balready (?:depends? on|pulls? in) (@?[a-z][\w./-]{1,60}\w)(?=[,.;)]| for| so|$)"
)


@dataclass(frozen=True)
class _Claim:
    document: Document
    line: int
    package: str
    # The sentence speaks of dependencies. "Already used" may be said of anything.
    is_outright: bool
    is_hedged: bool = False


class MissingDependencies(Inquiry):
    def __init__(self, plan: PlanText) -> None:
        super().__init__(plan)
        claims = [*filter(None, map(_claim_of, plan.open_mentions(AS_NAME, AS_CODE))), *_unquoted(plan)]
        claims = [claim for claim in claims if not _needs_no_listing(claim.package)]
        self._claims, self._is_cut = claims[:_MOST_CLAIMS], len(claims) > _MOST_CLAIMS
        self._manifests = manifest_paths(plan.files) if self._claims else []
        self._locks = lock_paths(plan.files) if self._claims else []

    def paths(self) -> Iterable[str]:
        return (self._manifests + self._locks)[:_MOST_MANIFESTS]

    def words(self, seen: CodeSeen) -> Iterable[str]:
        unlisted = (c for c in self._claims if not _is_in(self._manifests, c.package, seen))
        return [claim.package.lstrip("@") for claim in unlisted if self._manifests]

    def results(self, seen: CodeSeen) -> Iterator[ClaimResult]:
        if self._is_cut:
            yield Unjudged()
        for claim in self._claims if self._manifests else ():
            package = claim.package
            if _is_in(self._manifests, package, seen):
                if claim.is_outright:
                    yield Upheld("dependency", package)
            elif self._is_no_package(claim, seen) or plan_adds(self.plan, "dependency", package):
                continue
            elif _is_in(self._locks, package, seen):
                yield Doubt(f"`{package}` is in a lock file, but no manifest lists it.")
            elif not all(map(seen.versions, self._manifests)):
                yield Unjudged()
            else:
                yield self._unlisted(claim, seen)

    def _is_no_package(self, claim: _Claim, seen: CodeSeen) -> bool:
        """Whether the word may be one of the repository's own."""
        files, package = self.plan.files, claim.package
        if not claim.is_outright and seen.homes.get(package.lstrip("@")) != []:
            return True
        # As in "the `current_user` dependency", which a framework injects.
        defines = re.compile(rf"(?m)^(?:export |async |pub )*(?:def|class|function|func|fn) {re.escape(package)}\b")
        if any(defines.search(text) for path in seen.homes.get(package, ()) for text in seen.versions(path)):
            return True
        return files.has_folder(package) or any(name.startswith(f"{package}.") for name in files.files.names)

    def _unlisted(self, claim: _Claim, seen: CodeSeen) -> ClaimResult:
        package = claim.package
        known = {name for p in self._manifests for text in seen.versions(p) for name in declared_packages(p, text)}
        # A package is often called by the name under which it is imported.
        plain = package.lower()
        aliases = {f"py{plain}", f"python-{plain}", f"go-{plain}", f"{plain}-go", f"{plain}-rs", f"{plain}js"}
        aliases |= {pair.partition("=")[2] for pair in WORDS["packages"]["imported_as"] if pair.startswith(f"{plain}=")}
        if any(_is_in(self._manifests, alias, seen) for alias in aliases):
            return Upheld("dependency", package)
        if claim.is_hedged or not all(map(seen.versions, self._locks)):
            return Doubt(f"No manifest lists `{package}`.")
        near = nearest_spelling(package, known)
        return finding(
            _NAME,
            claim.document,
            claim.line,
            f"`{package}` is not a dependency",
            "The plan says that the project has this package, but no manifest or lock file lists it.",
            f"Write `{near}`, if that is the package meant." if near else "Add a step that installs it, or do without.",
            certain=claim.is_outright,
            edit=replacement(claim.document, claim.line, package, near) if near else None,
            key=package,
        )


def _claim_of(mention: Mention) -> _Claim | None:
    if not (written := _PACKAGE.fullmatch(mention.text)):
        return None
    before, after, package = mention.before, mention.after, written[1]
    if not any(map(_CUE.search, (before, after, mention.next_sentence))):
        return None
    is_called_one = re.match(rf" (?:{_NOUN}|(?:npm )?package\b)", after)
    said = (
        re.search(_SAID_BEFORE, before) or re.match(_SAID_AFTER, after) or (is_called_one and _EXISTING.search(before))
    )
    if not said and re.fullmatch(r"[a-z@][\w./-]*", mention.text):
        said = _said_of_it(mention)
    if not said or re.search(r"\b(?:not|no|never|nor) (?:\w+ )?$", before):
        return None
    others = (other for other in mention.block if other.mark == AS_FILE and other.line == mention.line)
    names_manifest = any(is_manifest(other.text) for other in others)
    wording = said[0] if names_manifest else said[0].replace("¶", "")
    outright = bool(
        re.search(_LISTED, wording) or is_called_one or re.search(rf"\bno (?:new|extra) {_NOUN}", before + after)
    )
    # Only in a sentence about dependencies is `parseDate` or `os.path` a package.
    if not re.fullmatch(r"[a-z@][a-z0-9-]*(?:[./][\w./-]*/[\w.-]+|/[\w.-]+)?", package) and not outright:
        return None
    if not outright and "¶" in said[0]:
        return None
    return _Claim(mention.document, mention.line, package, outright, mention.is_hedged or mention.is_outside_git)


def _said_of_it(mention: Mention) -> re.Match[str] | None:
    """As in "…with `execa`. It is already a dependency"."""
    if re.search("[§¤]", mention.after):
        return None
    following = mention.next_sentence.strip()
    if re.search("[§¤]", mention.before) and not re.search(r"\bit\b", mention.after + following):
        return None
    if said := _SAID_ANYWHERE.search(mention.after):
        return said
    rest = re.split("[§¤]", following)[0]
    if re.match(r"(?:it|this|that|the (?:package|library|crate|gem))\b", rest):
        rest = re.sub(r"^(?:this|that|the)(?: package| library| crate| gem)?", "it", rest)
        return re.match(_SAID_AFTER, f" {rest}")
    return _SAID_ANYWHERE.search(rest) if re.search(r"\bit\b", rest) else None


def _unquoted(plan: PlanText) -> Iterator[_Claim]:
    for document in (document for document in plan.subject.documents if "already " in document.text):
        quiet = settled(document)
        for _, line, text in prose(document):
            for match in re.finditer(_BARE, text) if "already " in text and not quiet[line] else ():
                package = match[1] or match[2]
                if package.lower() not in WORDS["packages"]["plain_words"]:
                    yield _Claim(document, line, package, True, bool(re.search(r"(?i)\b(?:if|whether)\b", text)))


def _needs_no_listing(package: str) -> bool:
    top = re.split(r"[./]", package)[0].lower()
    is_a_step = bool(re.fullmatch(r"(?:[A-Z]{1,2}|(?i:task|step|phase|unit|plan))-?\d[\d.]*", package))
    return is_a_step or top in sys.stdlib_module_names or top in WORDS["packages"]["built_in"]


def _is_in(paths: list[str], package: str, seen: CodeSeen) -> bool:
    """`date-fns/format` and `yaml.safe_load` are parts of a package."""
    parts = package.split("/")
    fewest = 3 if "." in parts[0] and len(parts) > 2 else 2 if package[0] == "@" or "." in parts[0] else 1
    spellings = {package, *("/".join(parts[:end]) for end in range(fewest, len(parts)))}
    if len(parts) == 1 and not package.endswith(".js"):
        spellings.add(package.partition(".")[0])
    return any(lists_package(text, each) for path in paths for text in seen.versions(path) for each in spellings)
