"""Whether one source file imports another, in Python, JavaScript, TypeScript, Go, Rust, Ruby and shell."""

import re
from posixpath import basename, dirname, join, normpath, splitext

from planharden.checks.paths.files import RepoFiles

_SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".vue", ".svelte", ".astro")
IMPORTABLE = (*_SCRIPTS, ".css", ".scss", ".py", ".go", ".rs", ".rb", ".sh")
_SPECIFIER = re.compile(
    r"(?m)^(?![ \t]*(?://|\*))[^\n\"'`]{0,500}?\b(?:from|import|require)[ (]{0,3}[\"']([^\"'\n]{1,300})[\"']"
)
_PYTHON = re.compile(r"(?m)^[ \t]*(?:from ([\w.]+) import (\([^()]{0,2000}\)|[^\n#]*)|import ([\w., ]+))")
_RUBY = re.compile(r"(?m)^[ \t]*require(_relative)?[ (]+[\"']([^\"'\n]{1,300})[\"']")
_SOURCED = re.compile(r"(?m)^[ \t]*(?:source|\.) +(?:[^\n#]{0,200}[)}]/|\"?\$\w+/|\"?)([\w./-]+\.sh)")


def import_name(path: str) -> str:
    """The word that an import of this file must hold."""
    stem, ending = splitext(basename(path))
    return basename(dirname(path)) if ending == ".go" or stem in ("index", "__init__", "mod") else stem.split(".")[0]


def imports_file(importer: str, text: str, path: str, files: RepoFiles) -> bool:
    """For Go, whether it imports the file's package."""
    ending = splitext(path)[1]
    if reader := {".py": _in_python, ".go": _in_go, ".rs": _in_rust, ".rb": _in_ruby, ".sh": _in_shell}.get(ending):
        return importer.endswith(ending) and reader(importer, text, path, files)
    return importer.endswith(_SCRIPTS) and _in_script(importer, text, path, files)


def _in_script(importer: str, text: str, path: str, files: RepoFiles) -> bool:
    stem = splitext(path)[0]
    spellings = {path, stem, f"{stem}.js", f"{stem}.mjs", stem.removesuffix("/index")}
    for specifier in _SPECIFIER.findall(text):
        if specifier.startswith("."):
            meant = normpath(join(dirname(importer), specifier))
            if meant in spellings and (meant == path or meant not in files.head.paths):
                return True
        elif "/" in specifier and (rest := re.sub(r"^(?:[@~#]/|[$#~]|@[\w-]+/)", "", specifier)):
            # An alias is not resolved, so what follows it must fit this file alone.
            for spelling in (each for each in spellings if f"/{each}".endswith(f"/{rest}")):
                ending = path[len(spelling) - len(rest) :]
                if len(files.files.ending_in(ending)) == 1 and ("/" in rest or specifier[1] == "/"):
                    return True
    return False


def _in_python(importer: str, text: str, path: str, files: RepoFiles) -> bool:
    module = path.removesuffix(".py").removesuffix("/__init__")
    for source, names, plain in _PYTHON.findall(text):
        dots = len(source) - len(source.lstrip("."))
        start = source[dots:].replace(".", "/")
        named = [join(start, name.replace(".", "/")) for name in re.findall(r"(?<!as )\b[\w.]+", names or plain)]
        for meant in [start, *named]:
            if dots and normpath(join(dirname(importer), "../" * (dots - 1), meant)) == module:
                return True
            if not dots and meant and f"/{module}".endswith(f"/{meant}"):
                root = module.removesuffix(meant)
                is_beside = root.rstrip("/") in (dirname(importer), "", "src")
                is_alone = "/" in meant and len(files.files.ending_in(path[len(root) :])) == 1
                is_root = f"{root}__init__.py" not in files.head.paths or f"{root}pyproject.toml" in files.head.paths
                if is_root and (is_beside or is_alone):
                    return True
    return False


def _in_go(importer: str, text: str, path: str, files: RepoFiles) -> bool:
    folder = dirname(path)
    modules = [
        dirname(each) for each in files.files.ending_in("go.mod") if f"/{folder}".startswith(f"/{dirname(each)}")
    ]
    within = folder[len(max(modules, key=len, default="")) :].lstrip("/")
    return bool(within and re.search(rf"(?m)^(?:import)?[ \t]+(?:[\w.]+ )?\"[^\"\n]+/{re.escape(within)}\"", text))


def _in_rust(importer: str, text: str, path: str, files: RepoFiles) -> bool:
    module = path.removesuffix(".rs").removesuffix("/mod")
    name, parent = re.escape(basename(module)), dirname(module)
    if importer in (f"{parent}.rs", *(join(parent, each) for each in ("mod.rs", "lib.rs", "main.rs"))):
        return bool(re.search(rf"(?m)^[ \t]*(?:pub\S* )?mod {name};", text))
    crate, found, within = module.rpartition("src/")
    used = rf"\bcrate::{re.escape(within.replace('/', '::'))}\b"
    return bool(found and importer.startswith(crate + found) and re.search(used, text))


def _in_shell(importer: str, text: str, path: str, files: RepoFiles) -> bool:
    """A variable before the path is taken for the script's own folder, or for the root."""
    return any(path in (normpath(name), normpath(join(dirname(importer), name))) for name in _SOURCED.findall(text))


def _in_ruby(importer: str, text: str, path: str, files: RepoFiles) -> bool:
    for is_relative, name in _RUBY.findall(text):
        meant = f"{name.removesuffix('.rb')}.rb"
        if normpath(join(dirname(importer), meant)) == path if is_relative else f"/{path}".endswith(f"/lib/{meant}"):
            return True
    return False
