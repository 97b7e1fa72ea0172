"""Gathers the rules that a team has written for its coding agents, from the folders that a plan touches."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from posixpath import dirname, join, normpath

from planharden import limits
from planharden.checks.paths.files import RepoFiles, bare_path, parents
from planharden.config.plan_paths import matches
from planharden.errors import UnreadableError
from planharden.plan.formats.fences import without_code
from planharden.plan.formats.front_matter import FRONT_MATTER
from planharden.plan.subject import Subject
from planharden.ports.repository import Repository
from planharden.text.decode import decode
from planharden.text.masking import masked
from planharden.text.secret_files import looks_secret

_IN_A_FOLDER = ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md")
_AT_THE_TOP = (".github/copilot-instructions.md", ".cursorrules")
# Each with the folder that it governs.
_BY_GLOBS = re.compile(
    r"(?:(.*)/)?(?:\.cursor/rules/.+\.mdc|\.claude/rules/.+\.md)|()\.github/instructions/.+\.instructions\.md"
)
_GLOBS = re.compile(r"(?m)^(?:globs|applyTo|paths):(.*(?:\n[ \t]*- .*)*)")
_GLOB = re.compile(r"""(?:\{[^{}]*\}|[^\s,"'\[\]])+""")
_IMPORT = re.compile(r"(?<!\S)@([\w./-]*\w)")
_FOLDER = re.compile(r"`([\w.@-]+/[\w./@-]*)\**`")
_MOST_HOPS = 4
_MOST_FILES = 200
_MOST_TOUCHED = 300
# Every call pays for them.
_BUDGET = 16_000
_LEAST_WORTH_SHOWING = 500


@dataclass(frozen=True)
class HouseRules:
    text: str = ""
    notices: tuple[str, ...] = ()


async def house_rules(subject: Subject, trusted: Repository) -> HouseRules:
    """The nearest come first, and so are the last to be cut. Raises RepositoryError."""
    files = RepoFiles(await trusted.tree())
    touched, tree = _touched(subject, files), files.head.paths
    folders = {"", *(folder for path in touched for folder in parents(path))}
    # How deep the folder is that each file is about.
    depths = {join(f, name): _depth(f) for f in sorted(folders) for name in _IN_A_FOLDER if join(f, name) in tree}
    depths |= dict.fromkeys(filter(tree.__contains__, _AT_THE_TOP), 0)
    scoped = {
        p: m[1] or "" for p in sorted(tree) if "." in p and (m := _BY_GLOBS.fullmatch(p)) and (m[1] or "") in folders
    }
    notices: list[str] = []
    texts = await _read(trusted, [*depths, *scoped], notices)
    # A link beside other rules is nearly always a link to them.
    served = {_folder_of(path) for path in texts if path in depths}
    unread = (path for path in depths if path in files.head.symlinks and _folder_of(path) not in served)
    notices += [f"The critics did not get `{path}`, as it is a symbolic link." for path in unread]
    for path, folder in scoped.items():
        if path in texts and (depth := _reach(path, texts[path], folder, touched)) is not None:
            depths[path] = depth
    ordered = sorted((path for path in depths if path in texts), key=lambda path: -depths[path])
    ordered = await _with_imports(ordered, texts, trusted, tree, notices)
    return _within_budget({path: _body(texts[path]) for path in ordered}, notices)


def _touched(subject: Subject, files: RepoFiles) -> list[str]:
    """What it changes, or failing that what it mentions. A new file counts where it will be."""
    named = [(file, document.path) for document in subject.documents for file in document.plan.files]
    changed = [each for each in named if each[0].action != "mention"]
    paths = [] if changed else _folders_named(subject, files)
    for file, document in (changed or named)[:_MOST_TOUCHED]:
        found, bare = files.candidates(file.path, document), bare_path(file.path)
        homes = files.folders.ending_in(dirname(bare)) if "/" in bare and not found else ()
        paths += (
            found[:1] if len(found) == 1 else [join(homes[0], bare.rpartition("/")[2])] if len(homes) == 1 else [bare]
        )
    return list(dict.fromkeys(paths))


def _folders_named(subject: Subject, files: RepoFiles) -> list[str]:
    """Each as a path within it."""
    words = [word for document in subject.documents for word in _FOLDER.findall(document.text)][:_MOST_TOUCHED]
    return [f"{found[0]}/*" for word in words if len(found := files.folders.ending_in(bare_path(word))) == 1]


def _reach(path: str, text: str, folder: str, touched: Iterable[str]) -> int | None:
    """None if the rule is about none of the files. Its front matter is seldom valid YAML, so it is read by line."""
    front = found[2] if (found := FRONT_MATTER.match(text)) else ""
    globs = [glob for listed in _GLOBS.findall(front) for glob in _GLOB.findall(listed) if glob != "-"]
    always = re.search(r"(?m)^alwaysApply: *true", front) or globs in (["**"], ["**/*"])
    if always or (not globs and "/.claude/rules/" in f"/{path}"):
        return _depth(folder)
    within = [each.removeprefix(f"{folder}/") for each in touched if folder in parents(each)]
    depths = []
    for glob in globs:
        with suppress(ValueError):
            if any(matches((glob,), each) for each in within):
                depths.append(_depth(folder) + re.split(r"[*?{\[]", glob)[0].strip("./").count("/") + 1)
    return max(depths, default=None)


async def _with_imports(
    ordered: list[str], texts: dict[str, str], trusted: Repository, tree: Collection[str], notices: list[str]
) -> list[str]:
    """An imported file follows the one that names it."""
    newest = [path for path in ordered if not path.endswith((".mdc", ".instructions.md"))]
    for _ in range(_MOST_HOPS):
        imports = {path: [each for each in _imports(path, texts[path]) if each in tree] for path in newest}
        newest = [each for named in imports.values() for each in named if each not in ordered]
        texts |= await _read(trusted, [each for each in newest if each not in texts], notices)
        newest = [each for each in dict.fromkeys(newest) if each in texts]
        followed = (each for path in ordered for each in (path, *(i for i in imports.get(path, ()) if i in newest)))
        ordered = list(dict.fromkeys(followed))
    return ordered


def _imports(path: str, text: str) -> list[str]:
    prose = re.sub(r"`[^`\n]*`", "", "\n".join(without_code(text.split("\n")))) if "@" in text else ""
    return [each for name in _IMPORT.findall(prose) if not looks_secret(each := normpath(join(dirname(path), name)))]


async def _read(trusted: Repository, paths: list[str], notices: list[str]) -> dict[str, str]:
    if len(paths) > _MOST_FILES:
        notices.append(f"Only {_MOST_FILES} files of house rules were looked at, and not `{paths[_MOST_FILES]}`.")
    texts = {}
    for path, data in (await trusted.read(paths[:_MOST_FILES], limits.CONFIG_BYTES) if paths else {}).items():
        try:
            texts[path] = decode(data, path, limits.CONFIG_BYTES)[0]
        except UnreadableError as error:
            notices.append(f"{error} The critics did not get it.")
    return texts


def _within_budget(texts: Mapping[str, str], notices: list[str]) -> HouseRules:
    # One file is often a copy of another, or only imports it.
    distinct = {text: path for path, text in reversed(list(texts.items())) if _IMPORT.sub("", text).strip()}
    room, parts, left_out = _BUDGET, [], []
    for path, text in ((path, text) for path, text in texts.items() if distinct.get(text) == path):
        if len(text) > room and room < _LEAST_WORTH_SHOWING:
            left_out.append(f"`{path}`")
            continue
        if len(text) > room:
            notices.append(f"The critics got only the first {room:,} characters of `{path}`.")
        parts.append(text[:room] if len(distinct) == 1 and "/" not in path else f"From {path}:\n\n{text[:room]}")
        room -= min(room, len(text))
    if left_out:
        more = f" and {len(left_out) - 5} more" if len(left_out) > 5 else ""
        notices.append(f"The critics had no room for the house rules in {', '.join(left_out[:5])}{more}.")
    return HouseRules("\n\n".join(parts), tuple(notices))


def _body(text: str) -> str:
    return masked(text[found.end() :] if (found := FRONT_MATTER.match(text)) else text).strip()


def _folder_of(path: str) -> str:
    return re.sub(r"(?:^|/)\.(?:claude|github)$", "", dirname(path))


def _depth(folder: str) -> int:
    return folder.count("/") + 1 if folder else 0
