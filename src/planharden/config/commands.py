"""The grammar of /harden commands. The table of them is threads/commands/table.py."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import dropwhile, pairwise, takewhile

from markdown_it import MarkdownIt

from planharden import limits
from planharden.config.mail import without_mail
from planharden.config.options import OPTIONS, Options, with_option
from planharden.errors import InputError
from planharden.text.credentials import masked_line

_COMMAND = re.compile(r" {0,3}/harden(?:[:,]?\s++(.*)|[.!:]?)", re.IGNORECASE)
_WORD = re.compile(r"""(?:'[^']*'(?!\w)|[^\s"“”`]|"[^"]*"|“[^”]*”|`[^`]*`)+""")
_INLINE_HIDING = re.compile(r"<!--.*?-->|(?<!`)(`{1,80})(?!`).+?(?<!`)\1(?!`)", re.DOTALL)
_IDS = re.compile(r"(?:(?:[\s,]+(?:and |& )?)#?F\d{1,6}\b(?!['’]\w))+", re.IGNORECASE)
_BLOCK_END = re.compile(r"\s*>|.*</\w+>\s*$")
_LIST_END = re.compile(r"\s*(?::|\.?$)")
_IN_A_PLAN = (
    "A command below the pasted plan was read as part of it, and not carried out. Send it in a comment of its own."
)
_IN_A_MAIL = "The text below the command was not taken for a plan. In a mail, put a plan in a code fence."
_SWALLOWED = "A command right below a quotation or a tag is part of it, and was not carried out. Leave a blank line."
_LONGEST_ECHO = 20
_HIDING_BLOCKS = {"blockquote_open", "fence", "code_block", "html_block"}
_BLOCKS = MarkdownIt("commonmark").disable(["inline", "text_join"])


@dataclass(frozen=True)
class Arguments:
    """What may follow a verb. With nothing set, whatever follows is ignored."""

    usage: str = ""
    paths: bool = False
    options: bool = False
    # The text below the line is a plan.
    pasted: bool = False
    # Ids of findings, and the words that may stand in their place.
    ids: bool = False
    instead: tuple[str, ...] = ()
    # The rest of the line; with `prose`, the paragraph below where the line has no more.
    text: bool = False
    prose: bool = False


@dataclass(frozen=True)
class Command:
    verb: str
    paths: tuple[str, ...] = ()
    options: Options = field(default_factory=Options)
    ids: tuple[str, ...] = ()
    # A reason, an answer, which edits to apply, or which plan to verify.
    text: str = ""
    # The text follows its id with no colon between; and the ids that the text starts with, which are only text.
    runs_on: bool = False
    also_named: tuple[str, ...] = ()
    pasted: str = ""
    error: str = ""


Grammar = Mapping[str, Arguments]
"""By verb. The empty verb is the bare command."""


def usage_of(verb: str, arguments: Arguments) -> str:
    return " ".join(filter(None, ["/harden", verb, arguments.usage]))


def parse_commands(body: str, grammar: Grammar, by_mail: bool = False) -> list[Command]:
    """Finds the commands in a comment. Nothing that a mail client appends is one, nor is anything in a pasted plan."""
    if "/harden" not in body.lower():
        return []
    lines = re.split(r"\r\n|\r|\n", body)
    hidden = _hidden_lines(lines)
    if (own := without_mail(lines, hidden)) is not None:
        lines, by_mail = own, True
    starts = [
        (n, match) for n, line in enumerate(lines) if n not in hidden and (match := _COMMAND.fullmatch(line.rstrip()))
    ]
    commands: list[Command] = []
    for (number, match), (following, _) in pairwise([*starts, (len(lines), None)]):
        assert match
        command, below = _command(masked_line(match[1] or "").strip(), grammar), lines[number + 1 : following]
        takes = grammar[command.verb]
        if takes.pasted and (fenced := _fenced(below, alone=not by_mail)):
            command = replace(command, pasted=fenced)
        elif takes.pasted and not by_mail and (length := _count_own(below)):
            if following < len(lines) and length >= limits.FEWEST_LINES:
                whole = replace(command, pasted=_text_of(lines[number + 1 :]))
                return [*commands, whole, Command("", error=_IN_A_PLAN)]
            command = replace(command, pasted=_text_of(below))
        elif takes.pasted and by_mail and _count_own(below) >= limits.FEWEST_LINES:
            commands.append(Command("", error=_IN_A_MAIL))
        elif takes.prose and by_mail and command.text:
            # A mail client breaks long lines.
            command = replace(command, text=masked_line(" ".join([command.text, *takewhile(_is_own, below)])))
        elif takes.prose and not command.text:
            # In a mail, what stands apart may be a signature.
            paragraph = takewhile(str.strip, below if by_mail else dropwhile(lambda line: not line.strip(), below))
            command = replace(command, text=masked_line(" ".join(paragraph)))
        commands.append(command)
    if commands and _has_swallowed(lines, hidden):
        commands.append(Command("", error=_SWALLOWED))
    return commands


def _has_swallowed(lines: list[str], hidden: set[int]) -> bool:
    """Markdown takes a line right below a quotation or a closing tag for a part of it."""
    below = [n for n in sorted(hidden) if 0 < n < len(lines) and _BLOCK_END.match(lines[n - 1])]
    commands = {n for n in below if _COMMAND.fullmatch(lines[n].rstrip())}
    # One in a fence or an HTML comment is hidden whatever stands above it.
    return bool(commands and commands - _hidden_lines(["" if n + 1 in commands else s for n, s in enumerate(lines)]))


def shown_lines(body: str) -> list[str]:
    """Those that do not start inside a quote, code or an HTML comment."""
    lines = re.split(r"\r\n|\r|\n", body)
    hidden = _hidden_lines(lines)
    return [line for number, line in enumerate(lines) if number not in hidden]


def own_lines(body: str, with_quoted: bool = False) -> list[str]:
    """Without what a mail client has appended, and unless `with_quoted`, without quotes, code and HTML comments."""
    lines = re.split(r"\r\n|\r|\n", body)
    hidden = _hidden_lines(lines)
    if (own := without_mail(lines, hidden)) is not None:
        lines, with_quoted = own, False
    return [line for number, line in enumerate(lines) if with_quoted or number not in hidden]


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


def _text_of(lines: list[str]) -> str:
    return "\n".join(lines).strip("\n") + "\n"


def _fenced(lines: list[str], alone: bool) -> str:
    """What is in the fence that the lines start with. With `alone`, nothing may follow it."""
    tokens = _BLOCKS.parse(_text_of(lines))
    return tokens[0].content if tokens and tokens[0].type == "fence" and (len(tokens) == 1 or not alone) else ""


def _count_own(lines: list[str]) -> int:
    """A quotation is someone else's words, and no plan."""
    return sum(map(_is_own, lines))


def _is_own(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(">")


def _command(rest: str, grammar: Grammar) -> Command:
    words = _WORD.findall(re.sub(r",\s+", ",", rest) if '"' not in rest else rest)
    verb = words.pop(0).lower() if words and words[0].lower() in grammar else ""
    takes = grammar[verb]
    if takes.ids:
        return _about_findings(verb, takes, rest[len(verb) :])
    if takes.text:
        return Command(verb, text=rest[len(verb) :].strip())
    paths, options = [], Options()
    try:
        for word in words if takes.paths or takes.options else []:
            name, colon, value = word.partition(":")
            if (colon or name.lower() == "fresh") and name.lower() in OPTIONS and takes.options:
                options = with_option(options, name.lower(), value)
            elif takes.paths and re.search(r"[./]\w", word) and not (colon and not value.startswith("//")):
                paths.append(re.sub(r'["“”`]', "", word).removeprefix("./").lstrip("/"))
            else:
                raise InputError(_not_understood(name, grammar))
    except InputError as error:
        return Command(verb, error=str(error))
    return Command(verb, tuple(paths), options)


def _about_findings(verb: str, takes: Arguments, rest: str) -> Command:
    named = _IDS.match(rest)
    ids = tuple(dict.fromkeys(f"F{int(number)}" for number in re.findall(r"\d+", named[0]))) if named else ()
    after = rest[named.end() if named else 0 :]
    runs_on, also = bool(named) and not takes.instead and not _LIST_END.match(after), ids[1:]
    if runs_on and also:
        # A reason is text, even where it starts with an id.
        ids, after = ids[:1], re.split(r"\d+", rest, maxsplit=1)[1]
    text = after.strip().lstrip(":—–-, ")
    if takes.instead and text and (ids or text.lower() not in takes.instead):
        return Command(verb, error=f"Say what to {verb}: `{usage_of(verb, takes)}`.")
    if text and not (ids or takes.text or takes.instead):
        return Command(verb, error=f"Say which finding: `{usage_of(verb, takes)}`.")
    text = text.lower() if takes.instead else text
    return Command(verb, ids=ids, text=text, runs_on=runs_on, also_named=also if runs_on else ())


def _not_understood(word: str, grammar: Grammar) -> str:
    # A long word may be a pasted credential, and part of one would not be recognised and masked.
    shown = f"`{word}`" if len(word) <= _LONGEST_ECHO else "That"
    usages = {name: option.usage for name, option in OPTIONS.items()}
    usages |= {verb: usage_of(verb, arguments) for verb, arguments in grammar.items() if verb}
    near = difflib.get_close_matches(word.lower(), usages, n=1)
    hint = f"Did you mean `{usages[near[0]]}`?" if near else "`/harden help` lists the commands."
    return f"{shown} is not a command, an option or a file's path. {hint}"
