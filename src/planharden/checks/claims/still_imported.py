"""A file that the plan deletes, and that files which it never mentions still import."""

import re
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname, splitext

from planharden.checks.claims.imports import IMPORTABLE, import_name, imports_file
from planharden.checks.claims.inquiry import ClaimResult, CodeSeen, Doubt, Inquiry, Unjudged, holds_word
from planharden.checks.claims.mentions import AS_CODE, AS_FILE, AS_NAME, Mention, PlanText
from planharden.checks.lines import finding
from planharden.checks.paths.files import bare_path
from planharden.text.strings import counted

_NAME = "still-imported"
_MOST_DELETED = 30
_MOST_SHOWN = 3
_WORD = r"(?:(?!(?:to|in|on|for|with|from|of|and|or|by|that|into|inside|at)\b)[\w-]+,? )"
_DELETED_BEFORE = re.compile(
    r"(?<!/)\b(?:delet(?:e|es|ing)|remov(?:e|es|ing)|drop|retire|get rid of|rip out|git rm|eliminate|discard|scrap"
    rf"|(?:deletion|removal) of)(?: files?)?(?::| \|)? "
    rf"(?:the {_WORD}{{0,3}}|(?:unused|dead|obsolete|old|legacy|file) )?"
    r"(?:(?:(?<=file )|(?<=module )|(?<=component )|(?<=script ))\()?(?:¶(?:,? and |, ))*$"
)
_DELETED_AFTER = re.compile(
    r"^ ?(?:[(\[|—–:-] ?(?:delete|remove)d?(?: (?:this |the )?file| entirely| it)? ?(?:$|[)\]|,;(—–])"
    r"|(?:is|are|gets|(?:can|will|should|must) (?:now |then |safely )?be) (?:deleted|removed|dropped)\b(?! from)"
    r"|(?:goes away|can go)\b"
    r"|[^¶§¤]{0,70}\b(?:delete|remove|drop) (?:the|this) file\b(?!')"
    # After another noun, "it" may be a part of the file.
    r"|(?:(?!\b(?:an?|the|its|one|some)\b)[^¶§¤]){0,70}\b(?:(?:delete|remove|drop) it"
    r"|and (?:can|will|should) be (?:deleted|removed))\b(?! from))"
)
_DELETED_LABEL = re.compile(r"^\W*(?:(?:delete|remove)d?(?: files?)?|files? (?:to (?:be )?)?(?:delete|remove)d?)\W*$")
_ONLY_A_PART = re.compile(
    r"^(?:'s| (?:from (?!the (?:repo|tree|codebase|project))|in (?!this\b)|imports?|entry|references?|usage"
    r"|dependency|mock|call|export|[§¤]))"
)
_COVERS_USERS = re.compile(
    r"(?i)\b(?:update|fix|migrate|remove|switch|repoint|rewrite|replace|adjust|clean up) "
    r"(?:(?:all|any|every|its|their|the|remaining|other|existing) )*"
    r"(?:imports?|importers?|callers?|call sites?|consumers?|references|usages)\b"
    r"(?! (?:of|to) `| (?:from|in) (?!the (?:code|repo)))"
    r"|\b(?:and|with) (?:its|their) (?:tests?|imports|callers)\b"
)
_GO_EXPORT = re.compile(r"(?m)^(?:func|type|var|const) ([A-Z]\w*)")


class StillImported(Inquiry):
    def __init__(self, plan: PlanText) -> None:
        super().__init__(plan)
        self._deleted: dict[str, Mention] = {}
        for mention in plan.open_mentions(AS_FILE, AS_CODE):
            command = re.fullmatch(r"(?:git )?rm (?:-\w+ )?(\S+)", mention.text)
            written = command[1] if command else mention.text
            if written.endswith(IMPORTABLE) and (command or (mention.mark == AS_FILE and _is_deleted(mention))):
                paths = plan.files.candidates(written, mention.document.path)
                if len(paths) == 1 and len(self._deleted) < _MOST_DELETED and not self._is_replaced(paths[0]):
                    self._deleted.setdefault(paths[0], mention)

    def paths(self) -> Iterable[str]:
        return [path for path in self._deleted if path.endswith(".go")]

    def pattern(self) -> str:
        names = sorted({name for path in self._deleted if re.fullmatch(r"[\w-]{1,80}", name := import_name(path))})
        either = f"(?:{'|'.join(names)})"
        quoted = rf"[/\"']{either}(?:[./][\w.]+)?[\"']"
        return (
            rf"{quoted}|^\s*(?:(?:from|import|use|pub|mod|source)\b|\. ).*\b{either}\b|^\s+{either},$|::{either}\b"
            if names
            else ""
        )

    def results(self, seen: CodeSeen) -> Iterator[ClaimResult]:
        if self._deleted and (not seen.has_all_matching or len(self._deleted) == _MOST_DELETED):
            yield Unjudged()
        for path, mention in self._deleted.items():
            users = [user for user in seen.matching if self._breaks(user, path, seen) and not self._is_named(user)]
            if not users:
                continue
            shown = ", ".join(f"`{user}`" for user in users[:_MOST_SHOWN])
            shown += f" and {len(users) - _MOST_SHOWN} more" if len(users) > _MOST_SHOWN else ""
            if mention.is_hedged or _COVERS_USERS.search(_step_of(mention)):
                yield Doubt(f"`{path}` is imported by files that the plan does not name: {shown}.")
                continue
            yield finding(
                _NAME,
                mention.document,
                mention.line,
                f"`{path}` is still imported",
                f"The plan deletes this file, and never mentions {counted(len(users), 'file')} importing it: {shown}.",
                "Say what happens to each file that imports it.",
                key=path,
            )

    def _is_replaced(self, path: str) -> bool:
        """`cart.ts` or `cart/index.ts` answers the imports of `cart.js`."""
        module = splitext(path)[0]
        stems = (re.sub(r"/(?:index|__init__|mod)$", "", splitext(new)[0]) for new in self.plan.created)
        return any(f"/{module}".endswith(f"/{stem}") for stem in stems)

    def _breaks(self, user: str, path: str, seen: CodeSeen) -> bool:
        text, files = seen.head.get(user, ""), self.plan.files
        if user == path or user in self._deleted or not imports_file(user, text, path, files):
            return False
        if not path.endswith(".go"):
            return True
        # A package outlives one of its files, so only a use of what that file declares counts.
        exports = _GO_EXPORT.findall(seen.head.get(path, ""))
        used = [name for name in exports if holds_word(text, f"{import_name(path)}.{name}")]
        return any(not holds_word(self.plan.text, name) for name in used)

    def _is_named(self, path: str) -> bool:
        """By its path, by its name, or as one of a folder's or a pattern's files."""
        plan, stem = self.plan, basename(path).partition(".")[0]
        if any(path in plan.paths_of(m) for m in plan.mentions if m.mark == AS_FILE and stem in m.text):
            return True
        # The plan may have it under a wrong folder.
        if any(basename(m.text) == basename(path) and not plan.paths_of(m) for m in plan.mentions if m.mark == AS_FILE):
            return True
        if path in plan.text or any(m.text == stem for m in plan.mentions if m.mark in (AS_NAME, AS_CODE)):
            return True
        wide = (m for m in plan.mentions if m.mark == AS_CODE and (m.text.endswith("/") or "*" in m.text))
        folders = (bare_path(m.text.partition("*")[0]) for m in wide if "*" in m.text or _is_deleted(m))
        return any("/" in folder and f"/{folder}" in f"/{dirname(path)}/{stem}" for folder in folders)


def _is_deleted(mention: Mention) -> bool:
    is_denied = mention.is_denied and not re.search(r"\bno longer \w+ $", mention.before)
    if mention.cited_line or is_denied or _ONLY_A_PART.match(mention.after):
        return False
    if _DELETED_BEFORE.search(mention.before) or (mention.leads_its_item and _DELETED_LABEL.match(mention.label)):
        return True
    # In "`total` in `cart.py` is removed", the file stays.
    is_said = _DELETED_AFTER.match(mention.after) or (mention.is_foreign and mention.action == "delete")
    return bool(is_said) and not re.search(r"\b(?:in|from|of|to|at) $|\($", mention.before)


def _step_of(mention: Mention) -> str:
    document, line = mention.document, mention.line
    anchor = document.anchor_at(line)
    first, last = (anchor.start_line, anchor.end_line) if anchor else (line, line)
    return "\n".join(document.lines[first - 1 : last])
