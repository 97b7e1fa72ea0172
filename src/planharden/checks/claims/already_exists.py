"""A file that the plan says it will create, and that the base has already."""

import re
from collections.abc import Iterator

from planharden.checks.claims.inquiry import ClaimResult, CodeSeen, Doubt, Inquiry
from planharden.checks.claims.mentions import AS_FILE, Mention
from planharden.checks.lines import finding, replacement
from planharden.checks.paths.files import bare_path
from planharden.plan.outline.file_words import file_words

_NAME = "already-exists"
_WORD = r"(?:(?!(?:to|in|on|for|with|from|of|and|or|by|that|into|under|like|using)\b)[\w-]+ )"
_THING = r"(?:file|module|script|component|helper|suite|spec|test|page|doc|document|package|class|migration|workflow)s?"
_NEW_BEFORE = re.compile(
    r"(?:\b(?:create|scaffold|introduce)(?: \(new\))?:? (?:the |an? )?(?:new )?"
    rf"(?:{_WORD}{{0,3}}{_THING},?:? (?:at |called |named )?)?"
    rf"|\bnew {_WORD}{{0,2}}(?:file|module|script|suite|component|package)s?[,:]? \(?(?:at |called |named |[—–-] )?"
    r"|\b(?:a|(?:in|into|to|write|add) the) (?:brand-)?new "
    r"|^\W*(?:new:?|add:|test \(new\):) |\[(?:new|create)\] |^(?:create|new) \| )"
    r"(?:¶(?:,? and |, ))*$"
)
_NEW_AFTER = re.compile(
    r"^ ?(?:[(\[](?:new|create)(?: (?:\w+ )?(?:file|module))? ?[)\],;:—–]"
    r"|[|—–:-] (?:new|create)(?: file\b| module\b| ?(?:$|[|,;:(—–]))|(?:will be|is to be|to be) created"
    r"|(?:is|as|,) a new (?:file|module)|from scratch|,? ?(?:which )?does(?: not|n't) exist yet)"
)
_NEW_LABEL = re.compile(r"^\W*(?:new files?|create|files? to (?:be )?created?|files? created)\W*$")
_EITHER = re.compile(
    r"\bor (?:modify|update|extend|edit|append|add|replace|create)|/ ?(?:modify|update|extend|create)"
    r"|(?:modify|update|extend) ?/|\balready\b|\bexists\b|\breplace (?:it|this|the file)\b"
    r"|\boverwrit|\brewrit|\bre-?creat|\bregenerat|\bnot present"
)
_PART = re.compile(
    r"^(?:'s| (?:section|entry|entries|test|case|block|rule|export|import|route|field|option|helper)s?\b)"
)


class AlreadyThere(Inquiry):
    def results(self, seen: CodeSeen) -> Iterator[ClaimResult]:
        plan = self.plan
        gone = {bare_path(f.path) for d in plan.subject.documents for f in d.plan.files if f.action == "delete"}
        there = [(m, path) for m in plan.open_mentions(AS_FILE) if (path := self._in_base(m)) and _is_called_new(m)]
        there = [(mention, path) for mention, path in there if bare_path(mention.text) not in gone]
        is_built = plan.looks_built and len({path for _, path in there}) > 1
        for mention, path in there:
            is_open = mention.is_hedged or _EITHER.search(f"{mention.before} {mention.after[:80]}")
            if is_built or self._may_be_its_work(path):
                continue
            if is_open:
                yield Doubt(f"`{path}` exists already.")
                continue
            is_label = mention.before.strip() == "create:" and len(mention.block) == 1
            yield finding(
                _NAME,
                mention.document,
                mention.line,
                f"`{path}` exists already",
                "The plan says that this file is new. Whoever follows it may overwrite what the file holds.",
                "Say that the file is modified, or choose another name.",
                edit=replacement(mention.document, mention.line, "Create", "Modify") if is_label else None,
                key=path,
            )

    def _in_base(self, mention: Mention) -> str:
        """Only a path from the root is sure to mean that file: a new package has its own `src/index.ts`."""
        path = mention.text.removeprefix("./")
        is_whole = "/" in path or (not _is_in_every_package(path) and mention.before.strip() == "create:")
        is_there = path in self.plan.files.base.paths and path not in self.plan.own_paths
        # A tool's plan may speak of the settings that it writes into other projects.
        is_run_time = (
            path.endswith((".json", ".yaml", ".yml", ".toml"))
            and mention.before.strip() != "create:"
            and "config" in path
        )
        return path if is_whole and is_there and not is_run_time else ""

    def _may_be_its_work(self, path: str) -> bool:
        """A plan that the base has may be built in part, unless a file that it creates earlier is still missing."""
        plan = self.plan
        if plan.own_paths.isdisjoint(plan.files.base.paths):
            return False
        earlier = plan.created[: plan.created.index(path)] if path in plan.created else []
        return not earlier or any(plan.files.files.ending_in(other) for other in earlier)


def _is_in_every_package(name: str) -> bool:
    return name.startswith(".") or name.endswith((".md", ".json", ".toml", ".mod"))


def _is_called_new(mention: Mention) -> bool:
    if _NEW_AFTER.match(mention.after):
        return True
    if mention.is_denied or _PART.match(mention.after):
        return False
    if mention.is_foreign and mention.action == "create":
        return not file_words().of("created").isdisjoint(file_words().split(mention.before + mention.after))
    return bool(_NEW_BEFORE.search(mention.before) or (mention.leads_its_item and _NEW_LABEL.match(mention.label)))
