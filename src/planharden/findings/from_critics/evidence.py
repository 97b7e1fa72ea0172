"""Checks what a finding says of the repository."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from planharden.findings.finding import Evidence
from planharden.findings.from_critics.schema import CitedFile, Claim
from planharden.plan.quotes import Passage, QuoteIndex
from planharden.plan.subject import Subject
from planharden.text.strings import shorten

_EXISTS = re.compile(
    r"\b(?:already (?:exists?|implemented|provided|defined|available)|exists? already|duplicates (?:an|the) existing"
    r"|(?:repository|repo|codebase|project) already (?:has|provides|contains|defines))\b",
    re.IGNORECASE,
)
_RECORDS = r"docs/(?:plans|brainstorms|solutions|research|reviews)\b"
_DISPOSING = r"\b(?:delet|remov|renam|mov|split|hid|archiv|untrack|(?:git)?ignor)(?:e|es|ing|ting)?"
_FILLER = (
    r"(?:\s+(?:the|this|that|these|all|old|stale|obsolete|whole|plan|files?|folder|directory|documents?|in|under))*"
)
_DISPOSES_OF_RECORD = re.compile(
    rf"{_DISPOSING}{_FILLER}\s+[`'\"]?(?:\./)?{_RECORDS}|{_RECORDS}\S*\s+(?:to|in) [`'\"]?\.gitignore"
    rf"|{_RECORDS}\S*\s+(?:should|must|can) be (?:deleted|removed|renamed|moved|split|hidden|archived|(?:git)?ignored)",
    re.IGNORECASE,
)
_DISPOSES_OF_PLAN = re.compile(rf"{_DISPOSING} (?:this plan(?: file)?|the plan file)(?:$|[.,;]| into| to | from)", re.I)
_LINES_OF_PATH = re.compile(r"(?::L?|#L|,? \(?(?:lines? |L))(\d{1,7})(?:(?:[-–:,]| to) ?[LC]?\d+|C\d+)*[):]?$")
# As in `main.go (serve)` and `pay.py::refund`.
_AFTER_PATH = re.compile(r"(?: \((?!lines? \d|L\d)[\w.$ ]+(?:\(\))?\)|::[\w:]+)?:?$")
_LINE_PREFIX = re.compile(
    r"[\s`]*+(?:(?!\d+:)(?P<path>[^\s:]++): ?)?(?P<label>L|[Ll]ines? )?(?P<number>\d{1,7})(?:[-–]L?\d{1,7})?"
    r"(?: *[:|│→\t]|  |\s*$|(?P<space> ))"
)
_SEARCH_RESULT = re.compile(r"\s*[^\s:]+(?::|\.\w+: )\d+(?:[-–]\d+)?:")
# A fence, and what the tools write among the lines of a file.
_NOT_OF_THE_FILE = re.compile(
    r"^\s*(?:```[\w+#-]*|\d+ more, on lines [\d, ….]+|Lines that hold the name:|Matches past its first .*)\s*$"
    r"| \[in [\w$]+\]\s*$"
)
_CUT_WORD = re.compile(r"^\s*…[\w.,-]+|(?<![\w.,-])[\w.,-]+…\s*$")
# The search tool cuts no line that is shorter.
_SHORTEST_CUT_LINE = 100
_LONGEST_QUOTE = 8000


@dataclass(frozen=True)
class Cited:
    """The repository's files that this round's claims cite, by the path as it was written. It may fit several."""

    files: Mapping[str, Sequence[tuple[str, QuoteIndex]]] = field(default_factory=dict)
    readable: bool = False
    # Files that the path fits only with folders added. They count if the quote is in one of them alone.
    guessed: Mapping[str, Sequence[tuple[str, QuoteIndex]]] = field(default_factory=dict)


def cited_path(cited: CitedFile) -> str:
    return _path_and_line(cited.path)[0]


def _path_and_line(written: str) -> tuple[str, int]:
    written = _AFTER_PATH.sub("", written.strip().strip("`")).strip("`")
    number = _LINES_OF_PATH.search(written)
    return _LINES_OF_PATH.sub("", written).strip("`").removeprefix("./"), int(number[1]) if number else 0


def quoted_passages(cited: CitedFile, index: QuoteIndex) -> list[Passage]:
    """The passage that is quoted; or one for each line, where they are search results that stand apart."""
    near = _path_and_line(cited.path)[1]
    if found := _nearest(index.passages(cited.quote), near):
        return [found]
    lines = _without_prefixes(cited, index.starts_a_line)
    if not lines:
        return []
    text = "\n".join(line for _, line in lines)
    if found := _cut_passage(text, lines[0][0] or near, index):
        return [found]
    apart = [_cut_passage(line, number, index) if number else None for number, line in lines]
    return list(filter(None, apart)) if all(apart) else []


def _without_prefixes(cited: CitedFile, starts_a_line: Callable[[str], bool]) -> list[tuple[int, str]]:
    """Each line number, or 0, and the text under it. Headings, and search results from other files, are left out."""
    path = cited_path(cited)
    parts = [(0, "")]
    for written in cited.quote[:_LONGEST_QUOTE].split("\n"):
        line = _NOT_OF_THE_FILE.sub("", written)
        prefix, (heading, number) = _LINE_PREFIX.match(line), _path_and_line(line)
        if _may_be_one_file(heading, path):
            parts.append((number, ""))
        elif prefix and _is_line_number(prefix, path, starts_a_line):
            parts.append((int(prefix["number"]), line[prefix.end() :]))
        elif line.strip(" \t\r…") and not (prefix and prefix["path"] and _SEARCH_RESULT.match(line)):
            parts[-1] = (parts[-1][0], f"{parts[-1][1]}\n{line}")
    return [(number, text) for number, text in parts if text.strip(" \t\r\n…")]


def _is_line_number(prefix: re.Match[str], path: str, starts_a_line: Callable[[str], bool]) -> bool:
    if prefix["path"]:
        return _may_be_one_file(prefix["path"], path)
    # The 3 of "3 retries" is none, where the file says "5 retries".
    return bool(prefix["label"]) or not prefix["space"] or starts_a_line(prefix.string[prefix.end() :])


def _may_be_one_file(one: str, other: str) -> bool:
    return f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")


def _cut_passage(text: str, near: int, index: QuoteIndex) -> Passage | None:
    """The search tool cuts in mid-word. Such a stump must be in the file, but need not be a whole word there."""

    def without_stump(stump: re.Match[str]) -> str:
        return stump[0] if len(stump.string) < _SHORTEST_CUT_LINE and re.search(r"\d", stump[0]) else "…"

    found = index.passages(text)
    if not found and "…" in text and (places := index.find(text)):
        whole_words = "\n".join(_CUT_WORD.sub(without_stump, line) for line in text.split("\n"))
        found = [each for each in index.passages(whole_words) if any(a <= each.start_line <= b for a, b in places)]
    return _nearest(found, near)


def _nearest(passages: list[Passage], line: int) -> Passage | None:
    return min(passages, key=lambda passage: abs(passage.start_line - line), default=None)


def check_evidence(claim: Claim, subject: Subject, cited: Cited) -> tuple[Evidence, ...] | str:
    """What was found of the evidence; or, as a drop's reason, why the claim cannot stand on it."""
    found: list[Evidence] = []
    in_plan = False
    is_about_reuse = claim.category == "reuse" or claim.critic == "codebase"
    for item in claim.evidence:
        path = cited_path(item)
        files = cited.files.get(path, ())
        # A bare path shows that a file is there, and nothing of what it holds.
        is_bare = len(files) == 1 and not item.quote.strip()
        if is_bare and path.rpartition("/")[2] in claim.title + claim.explanation:
            found.append(Evidence(files[0][0], "", 0))
        elif quoted := _settled(item, files) or _settled(item, cited.guessed.get(path, ())):
            found += quoted
        else:
            in_plan = in_plan or is_bare or _is_the_plans(item, subject)
    if not found and not in_plan and cited.readable and any(item.path.strip() for item in claim.evidence):
        return "evidence-not-found"
    if not found and (claim.exists_already or (is_about_reuse and _EXISTS.search(claim.title))):
        return "no-evidence"
    return tuple(dict.fromkeys(found))[:5]


def passage_cited(item: CitedFile, subjects: Sequence[Subject], cited: Cited) -> Evidence | None:
    """The quote as it stands in a plan or in the repository."""
    path = cited_path(item)
    if found := _settled(item, cited.files.get(path, ())) or _settled(item, cited.guessed.get(path, ())):
        return found[0]
    documents = sorted((d for subject in subjects for d in subject.documents), key=lambda d: d.path != path)
    passages = ((d.path, passage) for d in documents if item.quote.strip() for passage in d.passages(item.quote))
    return next((Evidence(path, shorten(passage.text, 240), passage.start_line) for path, passage in passages), None)


def disposes_of_a_record(claim: Claim, path: str) -> bool:
    """Plans, research and reviews are a team's memory. Their content may be faulted, but not their existence."""
    advice = claim.suggestion
    return bool(_DISPOSES_OF_RECORD.search(advice) or (re.match(_RECORDS, path) and _DISPOSES_OF_PLAN.search(advice)))


def _settled(item: CitedFile, files: Sequence[tuple[str, QuoteIndex]]) -> list[Evidence]:
    """The quote as it stands in the one file that has it."""
    holding = [(path, found) for path, index in files if item.quote.strip() and (found := quoted_passages(item, index))]
    closest = [(path, found) for path, found in holding if not any(each.loose for each in found)] or holding
    if len(closest) != 1:
        return []
    path, found = closest[0]
    return [Evidence(path, shorten(each.text, 240), each.start_line) for each in found]


def _is_the_plans(item: CitedFile, subject: Subject) -> bool:
    path = cited_path(item)
    created = (file.path for document in subject.documents for file in document.plan.files if file.action == "create")
    if plan := subject.document(path):
        unnumbered = "\n".join(line for _, line in _without_prefixes(item, lambda _: True))
        return not item.quote.strip() or bool(plan.passages(item.quote) or plan.passages(unnumbered))
    return any(f"/{path}".endswith(f"/{made}") for made in created)
