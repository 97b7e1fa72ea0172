"""Reads a decision record's title and status, and which records it supersedes."""

import hashlib
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from planharden.plan.quotes import QuoteIndex
from planharden.plan.wayfinder import uncommented

RecordStatus = Literal["accepted", "proposed", "rejected", "deprecated", "superseded"]
RecordKind = Literal["record", "constitution", "map"]

_STATUS_WORDS: dict[RecordStatus, str] = {
    "accepted": "accepted|approved|adopted|active|decided|agreed|implemented|final",
    "proposed": "proposed|proposal|draft|pending|open|wip|deferred|postponed|on hold|not yet"
    "|(?:in|under) (?:review|discussion|consideration)",
    "rejected": "rejected|declined|withdrawn|abandoned|cancell?ed|not (?:accepted|adopted|approved)",
    "deprecated": "deprecated|obsolete|retired|reverted|archived?",
    "superseded": "super[sc]eded|replaced",
}
_ANY_STATUS = "|".join(f"(?P<{status}>{words})" for status, words in _STATUS_WORDS.items())
# A date or an emoji may come first.
_OPENS_WITH_STATUS = re.compile(rf"(?::\w+:|[\W\d])*+(?:{_ANY_STATUS})\b", re.I)
_STATUS_IN_TITLE = re.compile(r"[\[(](?=super[sc]eded|deprecated|rejected|withdrawn|obsolete|draft\W|proposed\W)", re.I)
_STATUS_FOLDERS = ("superseded", "deprecated", "rejected", "proposed", "drafts", "archive", "archived")
_STATUS_LABEL = re.compile(r"[\s>+:|-]*+(?:(?:decision|adr) )?(?:status|state)\s*[:|=]\s*(.*)", re.I)
_STATUS_HEADING = re.compile(r"[#=\s\d.]*+status\s*:?[#\s]*", re.I)
_HEADING = re.compile(r"(?:#{1,6}|={1,6}) +(\S.*)")
_RULE = re.compile(r"[\s|:=~^-]*")
_REPLACED = r"(?:super[sc]eded|replaced)[ -]?by\b"
_SUPERSEDED_BY = re.compile(
    rf"[\W\d]*+(?:(?:note|warning)\W+)?(?:this (?:adr|record|decision) (?:is|was|has been) )?{_REPLACED}(.*)", re.I
)
_NOTHING = re.compile(r"\W*(?:(?:none|n/?a|null|nothing|tbd)\b.*|(?:adr\W*)?[xn]{3,}\W*)?", re.I)
_SUPERSEDES = re.compile(
    r"(?:^[\W\d]*+|[.,;(|] ?|\b(?:this|it)(?: adr| record| decision)? )(?:super[sc]edes|replaces)\b(.*)", re.I
)
_IN_PART = re.compile(r"\b(?:part(?:s|ly|ial|ially)?|sections?|clauses?|only|except)\b", re.I)
_LINK = re.compile(r"\[([^\[\]]*)\]\(([^()\s#]*)[^()]*\)")
# One item of a list such as "ADR-3, 0004-queues.md and 7".
_TARGET = re.compile(
    r"(?:[\W_]|and\b|the\b)*?(?:(?P<file>[\w./-]+\.(?:md|mdx|markdown|rst|adoc|txt))"
    r"|(?:adr|decision|record)s?[\s#-]*(?P<named>\d{1,5})\b|(?P<bare>\d{1,5})\b(?!-\d| (?!and\b)[a-z]))",
    re.I,
)
_NUMBERED = re.compile(r"(?:[a-z]{2,8}[-_ ]?)?(\d{1,5})(?!\d|-\d\d-\d\d)", re.I)
_LONGEST_LINE = 600
# Further down, a line that starts with "Status:" is about something else.
_HEAD_LINES = 40


@dataclass(frozen=True)
class DecisionRecord:
    # Its path; for a map, its name as an issue.
    name: str
    text: str
    kind: RecordKind = "record"

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(f"{self.name}\0{self.text}".encode(errors="replace")).hexdigest()[:8]

    @cached_property
    def lines(self) -> list[str]:
        return uncommented(self.text)

    @cached_property
    def quotes(self) -> QuoteIndex:
        return QuoteIndex(self.lines)

    @cached_property
    def number(self) -> int | None:
        match = _NUMBERED.match(posixpath.basename(self.name)) if self.kind == "record" else None
        return int(match[1]) if match else None

    @cached_property
    def title(self) -> str:
        head = self._plain[:_HEAD_LINES]
        titles = (re.match(r"(?:title:|[#=]) +(\S.*)", line) for line in head)
        return next((match[1] for match in titles if match), next(filter(str.strip, head), ""))

    @cached_property
    def status(self) -> RecordStatus:
        """One that gives none, or none that is known here, is accepted: many teams write down only what they chose."""
        if self.kind != "record":
            return "accepted"
        folders = [folder for folder in self.name.lower().split("/")[1:-1] if folder in _STATUS_FOLDERS]
        notes = (_SUPERSEDED_BY.match(line) for line in self._front)
        stated = list(self._status_lines())
        notes_by_status = (re.search(rf"{_REPLACED}(.*)", line, re.I) for line in stated)
        for note in filter(None, (*notes, *notes_by_status)):
            if not _NOTHING.fullmatch(note[1]) and not _IN_PART.search(_LINK.sub("", note.string)):
                return "superseded"
        said = [part for line in stated for part in re.split("→|->", line) if not _is_hollow(part)]
        said += _STATUS_IN_TITLE.split(self.title)[1:] + [folder.removesuffix("s") for folder in folders]
        matches = [match for match in map(_OPENS_WITH_STATUS.match, said) if match]
        # A status section may keep its history, of which the last entry holds.
        return next((status for status in _STATUS_WORDS if matches and matches[-1][status]), "accepted")

    @cached_property
    def supersedes(self) -> tuple[str | int, ...]:
        """File names and numbers. What is superseded only in part still counts."""
        targets: list[str | int] = []
        for at, line in enumerate(self._plain):
            match = _SUPERSEDES.search(line.lstrip("# "))
            if match and not _IN_PART.search(_LINK.sub("", line).split(". ")[0]):
                for said in [match[1]] if match[1].strip(" :") else _below(self._plain, at):
                    targets += _targets(said)
        return tuple(targets)

    @cached_property
    def _plain(self) -> list[str]:
        """Its lines without emphasis, struck words or fenced code."""
        lines, fenced = [], False
        for line in self.lines:
            fenced ^= line.lstrip().startswith("```")
            bare = re.sub(r"~~[^~]+~~|[*`]|(?<![^\W_])_+|_+(?![^\W_])", "", line[:_LONGEST_LINE])
            lines.append("" if fenced else re.sub(r"(?i)(?<=eded)_(?=by)", " ", bare).strip())
        return lines

    @cached_property
    def _front(self) -> list[str]:
        """What comes before the record's argument."""
        head = self._plain[:_HEAD_LINES]
        argument = re.compile(r"#{2,} [\d. ]*(?:context|problem|decision$|consequences|considered|options)", re.I)
        return head[: next((at for at, line in enumerate(head) if argument.match(line)), len(head))]

    def _status_lines(self) -> Iterator[str]:
        """Those of the first place that gives a status."""
        lines = self._plain
        for at, line in enumerate(lines):
            cells = [cell.strip().lower() for cell in line.strip("|").split("|")]
            label = _STATUS_LABEL.match(line.lstrip("#")) if at < len(self._front) or line[:1] == "#" else None
            is_header = at < len(self._front) and "|" in line and "status" in cells and _is_rule(lines, at + 1)
            if _STATUS_HEADING.fullmatch(line):
                yield from _below(lines, at)
            elif is_header and not (label and _OPENS_WITH_STATUS.match(label[1])):
                row = "".join(lines[at + 2 : at + 3]).strip("|").split("|")
                yield from row[cells.index("status") :][:1]
            elif label:
                yield label[1]
            else:
                continue
            return


def superseded_by_others(records: Sequence[DecisionRecord], others: Sequence[DecisionRecord]) -> set[str]:
    """The names of the records that one of `others` supersedes. One that was never accepted supersedes nothing."""
    known: dict[str | int | None, list[str]] = {}
    for record in records:
        for key in (record.number, posixpath.basename(record.name).lower()):
            known.setdefault(key, []).append(record.name)
    gone = set()
    for other in (other for other in others if other.status not in ("proposed", "rejected")):
        for target in other.supersedes:
            meant = [name for name in known.get(target, ()) if name != other.name]
            # Each folder may have a numbering of its own.
            beside = [name for name in meant if posixpath.dirname(name) == posixpath.dirname(other.name)]
            if len(beside or meant) == 1:
                gone.update(beside or meant)
    return gone


def _is_hollow(said: str) -> bool:
    """Whether it speaks of being superseded, but only in part, or by nothing."""
    match = re.match(rf"[\W\d]*+(?:{_REPLACED}(.*)|super[sc]eded|replaced)", said, re.I)
    return bool(match and (_IN_PART.search(said) or (match[1] is not None and _NOTHING.fullmatch(match[1]))))


def _is_rule(lines: list[str], at: int) -> bool:
    return at < len(lines) and len(lines[at]) > 2 and bool(_RULE.fullmatch(lines[at]))


def _below(lines: list[str], at: int) -> Iterator[str]:
    """The lines under a heading or label, up to the next one."""
    for index in range(at + 1, min(at + 12, len(lines))):
        line = lines[index]
        underlined = line and "|" not in line and line[0] != "-" and _is_rule(lines, index + 1)
        if _HEADING.match(line) or (underlined and not _OPENS_WITH_STATUS.match(line)) or re.match(r"\w+: *$", line):
            return
        if not _RULE.fullmatch(line):
            yield line


def _targets(said: str) -> Iterator[str | int]:
    said = _LINK.sub(lambda link: link[2] if re.search(r"\.[a-z]+$", link[2]) else link[1], said)
    said = re.sub(r"https?://\S+/", "", said)
    at = 0
    while match := _TARGET.match(said, at):
        yield posixpath.basename(match["file"]).lower() if match["file"] else int(match["named"] or match["bare"])
        at = match.end()
