"""What a repository is built with, from its marker files. The vocabulary is in stacks.toml."""

import fnmatch
import json
import posixpath
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from pydantic import BaseModel

from planharden import limits
from planharden.errors import UnreadableError
from planharden.ports.repository import Tree
from planharden.text.decode import decode

MOST_MARKERS = 200
_NAME = r"[a-z0-9][\w.-]{0,200}"
# Where each kind of marker file gives a dependency's name. package.json and TOML are parsed instead.
_DECLARED = {
    ".xml": re.compile(rf"<(?:groupid|artifactid)>\s*({_NAME})"),
    ".gradle": re.compile(rf"[\"':]({_NAME})(?=[\"':])"),
    ".kts": re.compile(rf"[\"':]({_NAME})(?=[\"':])"),
    ".mod": re.compile(r"^(?:require)?[ \t]+(\S+) v\S+[ \t]*$", re.MULTILINE),
    ".py": re.compile(rf"[\"']({_NAME})(?=[\"'\[<>=~! ])"),
}
_LINE_START = re.compile(rf"^[ \t]*({_NAME})", re.MULTILINE)


@dataclass(frozen=True)
class Stack:
    # maven, gradle, node, python, go or rust.
    name: str
    # The same, but jvm for Maven and Gradle.
    family: str
    # Where the commands are run; "" for the top of the repository.
    folder: str
    test: str | None
    build: str | None
    typecheck: str | None


class _Command(BaseModel):
    run: str
    script: str = ""
    tool: str = ""
    files: tuple[str, ...] = ()
    text: tuple[str, ...] = ()


class _Kind(BaseModel):
    family: str
    markers: tuple[str, ...]
    extensions: tuple[str, ...]
    tool: str
    wrapper: str = ""
    workspace: str = ""
    lock_files: dict[str, str] = {}
    runners: dict[str, str] = {}
    commands: dict[str, tuple[_Command, ...]]


class _Signs(BaseModel):
    files: tuple[str, ...] = ()
    dependencies: tuple[str, ...] = ()


class _Vocabulary(BaseModel):
    foreign_folders: frozenset[str]
    stacks: dict[str, _Kind]
    technologies: dict[str, _Signs]


def marker_files(tree: Tree) -> list[str]:
    """The files whose contents are needed: the MOST_MARKERS nearest the top."""
    names = {name for kind in _vocabulary().stacks.values() for name in kind.markers}
    found = (path for path in _own_files(tree) if path.rpartition("/")[2] in names and not _is_module(path, tree))
    return sorted(found, key=lambda path: (path.count("/"), path))[:MOST_MARKERS]


def detect_stacks(tree: Tree, contents: Mapping[str, bytes]) -> tuple[Stack, ...]:
    """The primary stack first: of those with source files, the nearest the top, and then the one with the most."""
    markers = marker_files(tree)
    sources = Counter(path[path.rfind(".") :] for path in _own_files(tree))
    ranked = []
    for name, kind in _vocabulary().stacks.items():
        count = sum(sources[extension] for extension in kind.extensions)
        texts: dict[str, str] = {}
        for path in markers:
            folder, file = posixpath.split(path)
            if file in kind.markers:
                texts[folder] = f"{texts.get(folder, '')}\n{_text(contents.get(path, b''))}"
        for folder in texts:
            above = list(_upwards(folder))[1:]
            if not (kind.workspace and any(kind.workspace in texts.get(each, "") for each in above)):
                rank = (not count, len(above), -count, folder, name)
                ranked.append((rank, _stack(name, kind, folder, texts, tree)))
    return tuple(stack for _, stack in sorted(ranked, key=lambda pair: pair[0]))


def technologies(tree: Tree, contents: Mapping[str, bytes]) -> frozenset[str]:
    """Lower-case names of the stacks, frameworks and services that files and declared dependencies show."""
    found = {name for stack in detect_stacks(tree, contents) for name in (stack.name, stack.family)}
    names = {path.rpartition("/")[2].lower() for path in _own_files(tree)}
    declared = {name for path in marker_files(tree) for name in _dependencies(path, _text(contents.get(path, b"")))}
    for technology, signs in _vocabulary().technologies.items():
        if _any_match(signs.files, names) or _any_match(signs.dependencies, declared):
            found.add(technology)
    return frozenset(found)


def _is_module(path: str, tree: Tree) -> bool:
    """A setup.py inside a package builds nothing. The top of a repository may have a stray __init__.py."""
    folder = posixpath.dirname(path)
    return bool(folder) and path.endswith(".py") and f"{folder}/__init__.py" in tree.paths


def _stack(name: str, kind: _Kind, folder: str, texts: Mapping[str, str], tree: Tree) -> Stack:
    tool = _tool(kind, folder, texts, tree)
    scripts = _mapping(_json(texts[folder]).get("scripts"))

    def holds(command: _Command) -> bool:
        script = scripts.get(command.script)
        return (
            command.tool in ("", tool)
            # `npm init` writes a test script that only fails.
            and (not command.script or (isinstance(script, str) and "no test specified" not in script))
            and (not command.files or any(posixpath.join(folder, file) in tree.paths for file in command.files))
            and (not command.text or any(text in texts[folder] for text in command.text))
        )

    def first(purpose: str) -> str | None:
        run = next((command.run for command in kind.commands[purpose] if holds(command)), None)
        return run and run.format(tool=tool, run=kind.runners.get(tool, ""))

    return Stack(name, kind.family, folder, first("test"), first("build"), first("typecheck"))


def _tool(kind: _Kind, folder: str, texts: Mapping[str, str], tree: Tree) -> str:
    """A monorepo keeps one wrapper or lock file, at its top, so the search goes upwards."""
    for steps, above in enumerate(_upwards(folder)):
        if kind.wrapper and posixpath.join(above, kind.wrapper) in tree.paths:
            return ("../" * steps or "./") + kind.wrapper
        declared = str(_json(texts.get(above, "")).get("packageManager")).partition("@")[0]
        if declared in kind.runners:
            return declared
        for file, tool in kind.lock_files.items():
            if posixpath.join(above, file) in tree.paths:
                return tool
    return kind.tool


def _dependencies(path: str, text: str) -> list[str]:
    text, extension = text.lower(), posixpath.splitext(path)[1]
    if extension == ".json":
        return [name for key, value in _json(text).items() if key.endswith("dependencies") for name in _mapping(value)]
    if extension == ".toml":
        try:
            return _LINE_START.findall("\n".join(_toml_dependencies(tomllib.loads(text), declared=False)))
        except (ValueError, RecursionError):
            return []
    return _DECLARED.get(extension, _LINE_START).findall(text)


def _toml_dependencies(value: object, declared: bool) -> Iterator[str]:
    """Keys and list items under any table or key that has "dependenc" in its name."""
    if declared and isinstance(value, list):
        yield from (item for item in value if isinstance(item, str))
    for key, inner in _mapping(value).items():
        if declared and not isinstance(inner, list):
            yield key
        else:
            yield from _toml_dependencies(inner, declared or "dependenc" in key)


@lru_cache(maxsize=1)
def _own_files(tree: Tree) -> tuple[str, ...]:
    foreign = _vocabulary().foreign_folders

    @cache
    def is_own(folder: str) -> bool:
        return not any(part in foreign or part.startswith(".") for part in folder.lower().split("/"))

    return tuple(path for path in tree.paths - tree.submodules if is_own(path.rpartition("/")[0]))


def _upwards(folder: str) -> Iterator[str]:
    yield folder
    while folder:
        folder = folder.rpartition("/")[0]
        yield folder


def _any_match(patterns: tuple[str, ...], names: set[str]) -> bool:
    return bool(patterns) and any(map(re.compile("|".join(map(fnmatch.translate, patterns))).match, names))


def _text(data: bytes) -> str:
    """A marker file that cannot be read still marks its stack."""
    try:
        return decode(data, "the file", limits.CONFIG_BYTES)[0]
    except UnreadableError:
        return ""


def _json(text: str) -> dict[str, Any]:
    try:
        return _mapping(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


@cache
def _vocabulary() -> _Vocabulary:
    return _Vocabulary.model_validate(tomllib.loads((files("planharden.panel") / "stacks.toml").read_text("utf-8")))
