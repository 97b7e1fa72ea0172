"""CODEOWNERS, by GitHub's rules: .gitignore patterns without `!` or `[ ]`, and the last match wins."""

import re
from dataclasses import dataclass

from planharden import limits
from planharden.config.wildcards import Pattern, pattern_of
from planharden.text.decode import decode
from planharden.text.strings import split_lines

# GitHub uses the first of these that exists, and ignores it if it is larger than this.
OWNERS_PATHS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
OWNERS_BYTES = 3 * limits.MIB

_FIELD = re.compile(r"(?:\\.|\S)+")
_OWNER = re.compile(r"@[\w.-]+(?:/[\w.-]+)?|[^@\s]+@[^@\s]+")
_UNSUPPORTED = re.compile(r"^!|^\\#|(?<!\\)\[")


@dataclass(frozen=True)
class _Rule:
    pattern: Pattern
    # Unlike in .gitignore, `docs/*` owns the files in docs and not those in its subfolders.
    files_only: bool
    owners: tuple[str, ...]

    def matches(self, path: str) -> bool:
        itself, above = self.pattern.covers(path)
        return itself or (above and not self.files_only)


@dataclass(frozen=True)
class CodeOwners:
    rules: tuple[_Rule, ...] = ()
    skipped_lines: tuple[int, ...] = ()

    def of(self, path: str) -> tuple[str, ...]:
        return next((rule.owners for rule in reversed(self.rules) if rule.matches(path)), ())


def parse_codeowners(path: str, data: bytes) -> CodeOwners:
    """Raises UnreadableError."""
    rules, skipped = [], []
    for number, line in enumerate(split_lines(decode(data, path, OWNERS_BYTES)[0]), 1):
        if fields := _FIELD.findall(re.split(r"(?:^|\s)#", line, maxsplit=1)[0]):
            if rule := _rule(fields[0], tuple(fields[1:])):
                rules.append(rule)
            else:
                skipped.append(number)
    return CodeOwners(tuple(rules), tuple(skipped))


def _rule(pattern: str, owners: tuple[str, ...]) -> _Rule | None:
    if "***" in pattern or _UNSUPPORTED.search(pattern) or not all(map(_OWNER.fullmatch, owners)):
        return None
    try:
        parsed = pattern_of(pattern)
    except ValueError:
        return None
    return _Rule(parsed, pattern.endswith("/*") and "**/*" not in pattern, owners) if parsed else None
