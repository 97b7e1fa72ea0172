"""The /harden commands. One table gives their names, their arguments and their help."""

import difflib
import re
from dataclasses import dataclass, field, replace
from itertools import takewhile

from markdown_it import MarkdownIt

from planharden.config.options import OPTIONS, Options, with_option
from planharden.errors import InputError
from planharden.text.credentials import masked_line

_COMMAND = re.compile(r" {0,3}/harden(?:\s++(.*)|[.!]?)", re.IGNORECASE)
_WORD = re.compile(r"""(?:'[^']*'(?!\w)|[^\s"“”`]|"[^"]*"|“[^”]*”|`[^`]*`)+""")
_INLINE_HIDING = re.compile(r"<!--.*?-->|(?<!`)(`{1,80})(?!`).+?(?<!`)\1(?!`)", re.DOTALL)
_IDS = re.compile(r"(?:[\s,]+#?F\d{1,6}\b)+", re.IGNORECASE)
_LONGEST_ECHO = 20
_HIDING_BLOCKS = {"blockquote_open", "fence", "code_block", "html_block"}
_BLOCKS = MarkdownIt("commonmark").disable(["inline", "text_join"])


@dataclass(frozen=True)
class Verb:
    name: str
    arguments: str
    does: str
    reviews: bool = False

    @property
    def usage(self) -> str:
        return " ".join(filter(None, ["/harden", self.name, self.arguments]))


VERBS = {
    verb.name: verb
    for verb in (
        Verb(
            "",
            "[path ...] [options]",
            "Review now, tighten in a loop, and offer the result. Text below the line is a pasted plan",
            reviews=True,
        ),
        Verb("review", "[path ...] [options]", "One round, with no loop", reviews=True),
        Verb("accept", "F3", "Take the recommendation"),
        Verb("answer", "F3 TEXT", "Settle it in your own words, which are added under its step"),
        Verb("dismiss", "F3 REASON", "Set it aside for good"),
        Verb("skip", "F3", "Leave it open for now"),
        Verb("apply", "all|must|F3 F5", "Gather the edits of these findings"),
        Verb("next", "", "Show the worst open decision"),
        Verb("stop", "", "End the run before its next call or edit"),
        Verb("run", "", "Start a panel that awaits confirmation", reviews=True),
        Verb("roster", "[path]", "Say who should build the plan"),
        Verb("verify", "[path|#number] [steps S1-S3]", "Compare this pull request with the plan that it builds"),
        Verb("help", "", "Show this table"),
    )
}


@dataclass(frozen=True)
class Command:
    verb: Verb
    paths: tuple[str, ...] = ()
    options: Options = field(default_factory=Options)
    ids: tuple[str, ...] = ()
    # A reason, an answer, which edits to apply, or which plan to verify.
    text: str = ""
    pasted: str = ""
    error: str = ""


def parse_commands(body: str) -> list[Command]:
    """The commands in a comment. Text below a review command is a plan, so nothing in it is a command."""
    if "/harden" not in body.lower():
        return []
    lines = re.split(r"\r\n|\r|\n", body)
    hidden = _hidden_lines(lines)
    commands: list[Command] = []
    for number, line in enumerate(lines):
        match = None if number in hidden else _COMMAND.fullmatch(line.rstrip())
        if match:
            commands.append(_command(masked_line(match[1] or "")))
        elif line.strip() and commands and commands[-1].verb.reviews:
            commands[-1] = replace(commands[-1], pasted=_unfenced(lines[number:]))
            break
        elif (
            line.strip()
            and commands
            and commands[-1].verb.arguments.endswith(("TEXT", "REASON"))
            and not commands[-1].text
        ):
            paragraph = takewhile(lambda below: below.strip() and not _COMMAND.fullmatch(below), lines[number:])
            commands[-1] = replace(commands[-1], text=masked_line(" ".join(paragraph)))
    return commands


def shown_lines(body: str) -> list[str]:
    """Those that do not start inside a quote, code or an HTML comment."""
    lines = re.split(r"\r\n|\r|\n", body)
    hidden = _hidden_lines(lines)
    return [line for number, line in enumerate(lines) if number not in hidden]


def _hidden_lines(lines: list[str]) -> set[int]:
    """Lines that start inside a quote, code or an HTML comment."""
    hidden: set[int] = set()
    for token in _BLOCKS.parse("\n".join(lines)):
        if token.map and token.type in _HIDING_BLOCKS:
            hidden.update(range(*token.map))
        elif token.map and token.type == "inline":
            # Each comment that never closes would be read to the end of the text.
            closed, end, rest = token.content.rpartition("-->")
            for span in _INLINE_HIDING.finditer(closed + end + rest.replace("<!--", "    ")):
                first = token.map[0] + token.content.count("\n", 0, span.start()) + 1
                hidden.update(range(first, first + span[0].count("\n")))
    return hidden


def _unfenced(lines: list[str]) -> str:
    text = "\n".join(lines).strip("\n") + "\n"
    tokens = _BLOCKS.parse(text)
    return tokens[0].content if [token.type for token in tokens] == ["fence"] else text


def _command(rest: str) -> Command:
    words = _WORD.findall(re.sub(r",\s+", ",", rest) if '"' not in rest else rest)
    verb = VERBS[words.pop(0).lower()] if words and words[0].lower() in VERBS else VERBS[""]
    if "F3" in verb.arguments:
        return _about_findings(verb, rest.strip()[len(verb.name) :])
    if verb.name == "verify":
        return Command(verb, text=rest.strip()[len(verb.name) :].strip())
    paths, options = [], Options()
    try:
        for word in words if "path" in verb.arguments else []:
            name, colon, value = word.partition(":")
            if (colon or name.lower() == "fresh") and name.lower() in OPTIONS and "options" in verb.arguments:
                options = with_option(options, name.lower(), value)
            elif re.search(r"[./]\w", word) and not (colon and not value.startswith("//")):
                paths.append(re.sub(r'["“”`]', "", word).removeprefix("./").lstrip("/"))
            else:
                raise InputError(_not_understood(name))
    except InputError as error:
        return Command(verb, error=str(error))
    return Command(verb, tuple(paths), options)


def _about_findings(verb: Verb, rest: str) -> Command:
    named = _IDS.match(rest)
    ids = tuple(dict.fromkeys(f"F{int(number)}" for number in re.findall(r"\d+", named[0]))) if named else ()
    text = rest[named.end() if named else 0 :].strip().lstrip(":—–- ")
    if verb.name == "apply" and text.lower() not in (("",) if ids else ("", "all", "must")):
        return Command(verb, error=f"Say what to apply: `{verb.usage}`.")
    if verb.name in ("accept", "skip") and text and not ids:
        return Command(verb, error=f"Say which finding: `{verb.usage}`.")
    return Command(verb, ids=ids, text=text.lower() if verb.name == "apply" else text)


def _not_understood(word: str) -> str:
    # A long word may be a pasted credential, and part of one would not be recognised and masked.
    shown = f"`{word}`" if len(word) <= _LONGEST_ECHO else "That"
    usages = {name: option.usage for name, option in OPTIONS.items()} | {n: v.usage for n, v in VERBS.items() if n}
    near = difflib.get_close_matches(word.lower(), usages, n=1)
    hint = f"Did you mean `{usages[near[0]]}`?" if near else "`/harden help` lists the commands."
    return f"{shown} is not a command, an option or a file's path. {hint}"
