"""The files in which a repository lists its dependencies, and the packages that they name."""

import json
import re
import tomllib
from collections.abc import Iterator
from posixpath import basename
from typing import Any

from planharden.checks.paths.files import RepoFiles

_MANIFEST = re.compile(
    r"package\.json|deno\.jsonc?|pnpm-workspace\.yaml|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|environment\.ya?ml"
    r"|[\w.-]*(?:requirements|constraints)[\w.-]*\.(?:txt|in)|go\.mod|Cargo\.toml|Gemfile|.+\.gemspec|composer\.json"
    r"|pom\.xml|build\.gradle(?:\.kts)?|libs\.versions\.toml|.+\.csproj|Directory\.Packages\.props|mix\.exs"
    r"|pubspec\.yaml|Package\.swift|Podfile"
)
_LOCK = re.compile(
    r"package-lock\.json|pnpm-lock\.yaml|go\.sum|(?:yarn|bun|deno|uv|poetry|pdm|Pipfile|Cargo|Gemfile|composer)\.lock"
)
_VENDORED = re.compile(r"(?:^|/)(?:node_modules|vendor|third_party)/")
_PACKAGE = re.compile(r"@?[A-Za-z0-9][\w./-]*")


def files_called(files: RepoFiles, name: re.Pattern[str]) -> list[str]:
    """The repository's own files with such a name, nearest to the root first."""
    found = (path for each, paths in files.files.names.items() if name.fullmatch(each) for path in paths)
    return sorted((path for path in found if not _VENDORED.search(path)), key=lambda path: (path.count("/"), path))


def manifest_paths(files: RepoFiles) -> list[str]:
    in_folder = sorted(path for path in files.paths if path.endswith(".txt") and "requirements/" in path)
    return files_called(files, _MANIFEST) + in_folder


def lock_paths(files: RepoFiles) -> list[str]:
    return files_called(files, _LOCK)


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.fullmatch(basename(path)) or _LOCK.fullmatch(basename(path)))


def json_object(text: str) -> dict[str, Any]:
    """Empty for anything that is not one."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def declared_packages(path: str, text: str) -> set[str]:
    name = basename(path)
    if name.endswith(".json"):
        return set(_under_dependencies(json_object(text)))
    if name.endswith(".toml") or name == "Pipfile":
        try:
            return set(_under_dependencies(tomllib.loads(text)))
        except (ValueError, RecursionError):
            return set()
    if name == "go.mod":
        return set(re.findall(r"(?m)^(?:require)?[ \t]+(\S+) v\d", text))
    if name.endswith((".txt", ".in")):
        return set(re.findall(r"(?m)^[A-Za-z0-9][\w.-]*", text))
    return set(re.findall(r"(?:\bgem|_dependency)[ (]+[\"']([\w.-]+)", text))


def lists_package(text: str, package: str) -> bool:
    """By the text, so that every format counts. `-` and `_` are alike, and a part of a path is enough."""
    plain, text = package.lower().replace("_", "-"), text.lower().replace("_", "-")
    return bool(re.search(rf"{re.escape(plain)}(?<![a-z0-9-]{re.escape(plain)})(?![a-z0-9-])", text))


def _under_dependencies(table: dict[str, Any], depth: int = 0) -> Iterator[str]:
    for key, value in table.items():
        if re.search(r"(?i)dependenc|^require|packages$", key) and isinstance(value, dict | list):
            groups = [group for group in value.values() if isinstance(group, list)] if isinstance(value, dict) else []
            entries = [entry for group in groups or [list(value)] for entry in group if isinstance(entry, str)]
            yield from (match[0] for entry in entries if (match := _PACKAGE.match(entry)))
        elif isinstance(value, dict) and depth < 4:
            yield from _under_dependencies(value, depth + 1)
