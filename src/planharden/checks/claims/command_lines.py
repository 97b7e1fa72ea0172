"""Finds the commands in a plan that run a target, a package's script or a file of the repository."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import join, normpath
from typing import Literal

from planharden.checks.claims.mentions import AS_CODE, AS_FILE, Mention, PlanText
from planharden.checks.lines import prose, settled
from planharden.checks.vocabulary import WORDS
from planharden.plan.subject import Document

Runner = Literal["make", "just", "package", "file"]
_WORDS = WORDS["commands"]
_MAY_RUN = re.compile(
    r"\b(?:make|just|npm|pnpm|yarn|bun|bash|sh|zsh|python3?|node|tsx|ruby|go run|uv run)\b|\./|(?:scripts?|bin)/"
)
_TARGET = re.compile(r"[A-Za-z][\w:./-]*\w")
_SCRIPT = re.compile(r"[\w./-]+\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|ps1)|(?:\./)?(?:scripts?|bin|tools|hack)/[\w/-]+")
_FOLDER_FLAGS = {"-C", "--directory", "--prefix", "--cwd", "--dir"}
_PACKAGE_FLAGS = {"--filter", "-F", "--workspace", "workspace"}
_RUN_BEFORE = re.compile(r"\b(?:(?:re-?)?run(?:s|ning)?|execut\w+|invok\w+|verif\w+|call|via|with|using)\b[^;]{0,30}$")
_SHELL_FENCE = re.compile(r"(?:```|~~~)+ *(?:bash|sh|shell|zsh|console|shell-session)? *$")
_IN_WORDS = re.compile(
    r"(?:[Rr]un (?P<typed>(?:make|(?:npm|pnpm|yarn|bun) run) [a-z][\w:-]*\w)"
    r"|(?:[Rr]un the|existing) `(?P<named>[\w:-]+)` (?:(?P<make>[Mm]ake(?:file)?) target|(?:npm|package) script))"
)
# What follows these is no target.
_OPTION_WITH_A_VALUE = re.compile(r" (?:-[oWI]|--set|--reporter|--loglevel|--registry|--shell|--dotenv-path) ")
_FAILS = re.compile(r"no rule to make|missing script|unknown recipe")
_LONGEST_LINE = 500


@dataclass(frozen=True)
class Invocation:
    document: Document
    line: int
    # The program as typed, such as pnpm.
    program: str
    runner: Runner
    target: str
    # Where it is run: a folder, or a workspace's name. Empty if the plan does not say.
    place: str
    # `yarn tsc` runs an installed program where there is no such script.
    may_be_program: bool
    is_hedged: bool


def invocations(plan: PlanText) -> Iterator[Invocation]:
    for mention in plan.open_mentions(AS_CODE, AS_FILE):
        if _MAY_RUN.search(mention.text) and not mention.is_denied and (mention.mark == AS_CODE or _is_run(mention)):
            is_hedged = mention.is_hedged or bool(_FAILS.search(mention.after + mention.next_sentence))
            for call in _in_line(mention.document, mention.line, mention.text, "", is_hedged)[0]:
                if call.runner != "file" or " " in mention.text or _is_run(mention):
                    yield call
    for document in plan.subject.documents:
        yield from _in_fences(document)
        yield from _in_prose(document)


def _is_run(mention: Mention) -> bool:
    if mention.text.startswith("./") and mention.text.endswith(".sh") and not mention.before:
        return bool(re.match(r" [a-z]+s\b", mention.after))
    return bool(_RUN_BEFORE.search(mention.before) or re.match(r" (?:passes|succeeds|exits|must pass)", mention.after))


def _in_prose(document: Document) -> Iterator[Invocation]:
    """As in "run npm run lint" and "the `lint` make target"."""
    quiet = settled(document)
    for _, line, text in prose(document) if _IN_WORDS.search(document.text) else ():
        for match in () if quiet[line] else _IN_WORDS.finditer(text):
            command = match["typed"] or f"{'make' if match['make'] else 'npm run'} {match['named']}"
            yield from _in_line(document, line, command, "", bool(re.search(r"(?i)\b(?:if|not?|e\.g)\b", text)))[0]


def _in_fences(document: Document) -> Iterator[Invocation]:
    blocks = [block for block in document.plan.blocks if block.kind == "code" and _MAY_RUN.search(block.text)]
    quiet = settled(document) if blocks else []
    for block in blocks:
        opening = document.lines[max(0, block.start_line - 2) : block.start_line]
        if quiet[block.start_line] or "<<" in block.text or not any(map(_SHELL_FENCE.search, opening)):
            continue
        place, is_continued = "", False
        for line, text in enumerate(block.text.split("\n"), block.start_line):
            if not is_continued:
                calls, place = _in_line(document, min(line, len(document.lines)), text, place, False)
                yield from calls
            # The next line is then more of the same command, such as what to run in a container.
            is_continued = text.endswith("\\") and not text.rstrip("\\ ").endswith(("&&", ";", "|"))


def _in_line(document: Document, line: int, text: str, place: str, is_hedged: bool) -> tuple[list[Invocation], str]:
    """Also gives the folder that the line ends in."""
    calls, outside = [], place
    is_hedged = is_hedged or bool(_OPTION_WITH_A_VALUE.search(text[:_LONGEST_LINE]))
    text = (
        re.sub(r"(?:^|\s)#.*|\"[^\"]*\s[^\"]*\"|'[^']*\s[^']*'", " ", text[:_LONGEST_LINE]).strip().removeprefix("$ ")
    )
    for command in re.split(r"&&|\|\||[;|]", text):
        words = [word.strip("\"'") for word in command.strip(" ()").split()]
        while words and (re.match(r"[A-Z_]\w*=", words[0]) or words[0] in ("time", "sudo", "env")):
            del words[0]
        if words[:1] == ["cd"]:
            place = normpath(join(place, words[1]))[:_LONGEST_LINE] if words[1:] else "~"
        elif words[:1] == ["ssh"] and len(words) == 2:
            place = "~"
        elif words:
            for runner, target, within, may_be_program in _read(words):
                where = normpath(join(place, within)) if within else place
                calls.append(Invocation(document, line, words[0], runner, target, where, may_be_program, is_hedged))
    return calls, outside if text.startswith("(") else place


def _read(words: list[str]) -> Iterator[tuple[Runner, str, str, bool]]:
    if words[:2] in (["uv", "run"], ["poetry", "run"], ["bundle", "exec"]) or words[0] in ("npx", "bunx"):
        words = words[1 if words[0].endswith("x") else 2 :] or [""]
    program, (place, rest) = words[0], _without_options(words[1:], words[0])
    if program in ("make", "just"):
        if {"-f", "--file", "--justfile"}.isdisjoint(words) and set(rest).isdisjoint(_WORDS["prose"]):
            # What follows a recipe may be its arguments.
            for target in filter(_TARGET.fullmatch, rest if program == "make" else rest[:1]):
                yield "make" if program == "make" else "just", target, place, False
    elif program in ("npm", "pnpm", "yarn", "bun") and rest and "--if-present" not in words:
        is_run = rest[0] in ("run", "run-script")
        target = "".join(rest[1:2]) if is_run else rest[0]
        is_script = is_run or (program != "npm" and target not in _WORDS["built_in"])
        if _SCRIPT.fullmatch(target):
            yield "file", target, place, False
        elif is_script and _TARGET.fullmatch(target) and "/" not in target and "." not in target:
            yield "package", target, place, not is_run or program in ("yarn", "bun")
    elif program in _WORDS["interpreters"]:
        if rest and _SCRIPT.fullmatch(rest[0]) and {"-m", "-c", "-e"}.isdisjoint(words):
            yield "file", rest[0], "", False
    elif words[:2] == ["go", "run"]:
        if rest[1:] and re.fullmatch(r"\./[\w/-]+(?:\.go)?", rest[1]):
            yield "file", rest[1].rstrip("/"), "", False
    elif "/" in program and _SCRIPT.fullmatch(program):
        yield "file", program, "", False


def _without_options(words: list[str], program: str) -> tuple[str, list[str]]:
    """Gives the folder or workspace that the options choose, and the other words."""
    place, rest, remaining = "", list[str](), iter(words)
    for word in remaining:
        flag, _, value = word.partition("=")
        if word == "--" or word.startswith((">", "2>", "<", "(", "→", "—")):
            break
        if flag in _FOLDER_FLAGS | _PACKAGE_FLAGS or (flag == "-w" and program == "npm"):
            place = value or next(remaining, "")
        elif not word.startswith("-") and not value:
            rest.append(word)
    return place, rest
