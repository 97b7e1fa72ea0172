"""Which files are plans. Patterns follow .gitignore, with {a,b} alternatives, in any letter case."""

import re
from functools import lru_cache

from planharden.config.wildcards import LONGEST_PATTERN, Pattern, pattern_of, selects

DEFAULT_PLANS = (
    "**/plans/**/*.{md,mdx,html,adoc,rst}",
    "**/*.plan.{md,mdx,adoc,rst}",
    "**/PLAN.{md,mdx,adoc,rst}",
    "**/*{_,-}PLAN.{md,mdx,adoc,rst}",
    "**/IMPLEMENTATION_PLAN*.md",
    "**/REFACTOR_PLAN*.md",
    ".agent/**/execplan-*.md",
    "**/specs/{*,*/*}/{plan,tasks}.md",
    "**/.kiro/specs/{*,*/*}/{design,tasks}.md",
    "**/openspec/changes/*/{proposal,design,tasks}.md",
    "!**/openspec/{specs,changes/archive}/**",
)
DEFAULT_RECORDS = (
    "**/{doc,docs}/{adr,adrs,decisions}/",
    "**/{doc,docs}/architecture/{adr,adrs,decisions}/",
    "/{.specify/memory,memory}/constitution.md",
)
_RECORD_ENDINGS = (".md", ".mdx", ".markdown", ".rst", ".adoc", ".txt")
_DESIGN_ENDINGS = (*_RECORD_ENDINGS, ".asciidoc", ".html")
_NEVER_RECORDS = re.compile(r"(readme([._-].*)?|_?index|toc|([\d_-]|m?adr|decision)*template([._-].*)?)\.\w+")
_NEVER_PLANS = re.compile(r"(readme([._-].*)?|_?template|(plan[_-]template)|agents|claude|plans)\.\w+")
_OTHER_FOLDERS = ("skills", "commands", "templates", "testdata", "node_modules")
_TOOL_FOLDER = re.compile(r"(?:^|/)(?:openspec/changes|\.kiro/specs)/|(?:^|/)specs/(?:[^/]+/)?\d{3}-[^/]+/[^/]+$")
_NOT_OURS = {"templates", "testdata", "fixtures", "examples", "node_modules", "vendor", "third_party"}
_FINISHED_FOLDERS = {"completed", "archive", "archived", "done"}
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")
# Every pattern is tried on every file of a pull request.
_MOST_PATTERNS = 256
_MOST_WILDCARDS = 5
_MOST_ALTERNATIVES = 64


def is_plan(path: str, plans: tuple[str, ...], ignore: tuple[str, ...]) -> bool:
    path = path.lower()
    if not selects(_spec(plans), path) or selects(_spec(ignore), path):
        return False
    *folders, name = path.split("/")
    named = " ".join(plans).lower()
    if _TOOL_FOLDER.search(path):
        # There these are the names of a package or a feature, and not an agent's instructions.
        folders = [folder for folder in folders if folder not in ("skills", "commands")]
    return not _NEVER_PLANS.fullmatch(name) and not any(
        folder in folders and folder not in named for folder in _OTHER_FOLDERS
    )


def is_design(path: str, designs: tuple[str, ...], ignore: tuple[str, ...]) -> bool:
    """A folder of designs also holds their pictures and data."""
    return bool(designs) and path.lower().endswith(_DESIGN_ENDINGS) and is_plan(path, designs, ignore)


def is_decision_record(path: str, more: tuple[str, ...]) -> bool:
    """A pattern of the repository's own outranks the defaults, so one with `!` takes a file out."""
    path = path.lower()
    *folders, name = path.split("/")
    if not name.endswith(_RECORD_ENDINGS) or _NEVER_RECORDS.fullmatch(name):
        return False
    if more and (chosen := selects(_spec(more), path)) is not None:
        return chosen
    may_be = not {"doc", "docs", "memory"}.isdisjoint(folders) and _NOT_OURS.isdisjoint(folders)
    return may_be and bool(selects(_spec(DEFAULT_RECORDS), path))


def matches(patterns: tuple[str, ...], path: str) -> bool:
    return bool(selects(_spec(patterns), path.lower()))


def is_finished(path: str) -> bool:
    return not _FINISHED_FOLDERS.isdisjoint(path.lower().split("/")[:-1])


def validated(patterns: tuple[str, ...]) -> tuple[str, ...]:
    _spec(patterns)
    return patterns


@lru_cache(maxsize=64)
def _spec(patterns: tuple[str, ...]) -> tuple[Pattern, ...]:
    lines: list[str] = []
    for pattern in patterns:
        lines += _expanded(pattern)
        if len(lines) > _MOST_PATTERNS:
            raise ValueError(f"there may be at most {_MOST_PATTERNS} patterns, counting each alternative")
    return tuple(filter(None, map(pattern_of, lines)))


def _expanded(pattern: str) -> list[str]:
    if len(pattern) > LONGEST_PATTERN:
        raise ValueError(f"a pattern may be at most {LONGEST_PATTERN} characters long")
    if len(re.findall(r"\*+", pattern)) > _MOST_WILDCARDS:
        raise ValueError(f"a pattern may hold at most {_MOST_WILDCARDS} wildcards")
    variants = [""]
    for index, part in enumerate(_ALTERNATIVES.split(pattern.lower().removeprefix("./"))):
        variants = [start + end for start in variants for end in (part.split(",") if index % 2 else [part])]
        if len(variants) > _MOST_ALTERNATIVES:
            raise ValueError(f"a pattern may hold at most {_MOST_ALTERNATIVES} alternatives")
    return variants
