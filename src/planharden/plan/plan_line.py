"""A pull request's word on which plan it builds: `Plan: docs/plans/x.md steps S1-S3, U5`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import unquote

from planharden.config.commands import shown_lines
from planharden.plan.multi_file import is_document, subject_of
from planharden.text.masking import masked

_LINE = re.compile(r" {0,3}(?:[-*+] +)?[*_]{0,2}plan[*_]{0,2}:[*_]{0,2}\s*(\S.*)", re.IGNORECASE)
_TARGET = re.compile(r"""\[[^\]]*\]\(([^()\s]+)\)|`([^`]+)`|"([^"]+)"|<(\S+)>|(\S+)""")
_ID = r"[a-z]{0,3}-?\d{1,4}(?:\.\d{1,3})*\b"
_SPAN = re.compile(rf"({_ID})(?:\s*(?:[-–—]|\.\.|to|through)\s*({_ID}))?", re.IGNORECASE)
_STEPS = re.compile(
    r"[\s,;:(—–-]*(?:only\s+)?(?:(?:steps?|units?|tasks?|covers)\b:?\s*|(?=(?:S|U|T|AC)\d))+"
    rf"((?:{_SPAN.pattern}(?:[\s,&]|and\b)*)+)",
    re.IGNORECASE,
)
_REPOSITORY = r"[A-Za-z0-9_-]+/[A-Za-z0-9_.-]*[A-Za-z0-9_-]"
_LONGEST_LINE = 600

# The first and the last step of a range, which are the same for one step.
StepRange = tuple[str, str]


@dataclass(frozen=True)
class PlanLine:
    # A plan's name, or the number of a pull request or issue after a #.
    target: str
    # With none, it covers the whole plan.
    steps: tuple[StepRange, ...] = ()
    # A command made it, so it lasts whatever the description says.
    commanded: bool = False
    # Where the plan is, if not in the pull request's own repository.
    repository: str = ""

    @property
    def name(self) -> str:
        return f"{self.repository}{':' if self.repository and not self.number else ''}{self.target}"

    @property
    def number(self) -> int:
        return int(self.target[1:]) if re.fullmatch(r"#\d{1,9}", self.target) else 0


def plan_lines_in(description: str, repository_url: str = "") -> list[PlanLine]:
    """Prose such as "Plan: ship on Friday" names nothing, and neither does a line in a quote, code or a comment."""
    if "plan" not in description.lower():
        return []
    lines = (_LINE.fullmatch(line[:_LONGEST_LINE].rstrip()) for line in shown_lines(description))
    claims: dict[str, PlanLine] = {}
    for claim in (claim for line in lines if line for claim in _listed(line[1], repository_url)):
        same = claims.get(claim.name, claim)
        steps = tuple(dict.fromkeys(same.steps + claim.steps)) if same.steps and claim.steps else ()
        claims[claim.name] = replace(claim, steps=steps)
    return list(claims.values())


def _listed(text: str, repository_url: str) -> Iterator[PlanLine]:
    """Plans that follow one another, with nothing between them but their steps and a comma or "and"."""
    while (claim := read_plan_line(text, repository_url)) and (written := _TARGET.match(text)):
        yield claim
        rest = text[written.end() :]
        rest = rest[steps.end() :] if (steps := _STEPS.match(rest)) else rest
        text = re.sub(r"^(?:[\s,;&)]|and\b)*", "", rest)


def read_plan_line(text: str, repository_url: str = "") -> PlanLine | None:
    text = masked(text[:_LONGEST_LINE]).strip()
    written = _TARGET.match(text)
    if not written:
        return None
    repository, word = _placed(next(filter(None, written.groups())), repository_url)
    target = _target(word)
    return PlanLine(target, read_step_ranges(text[written.end() :]), repository=repository) if target else None


def read_step_ranges(text: str) -> tuple[StepRange, ...]:
    listed = _STEPS.match(text[:_LONGEST_LINE])
    return tuple((first, last or first) for first, last in _SPAN.findall(listed[1])) if listed else ()


def _placed(word: str, repository_url: str) -> tuple[str, str]:
    """The repository, if it is another, and the path or number in it."""
    # Emphasis may close after the name, and a link may point at a heading.
    word = re.sub(r"(\.[a-z]+)#(?!\d+$)[\w%-]*$", r"\1", word.rstrip(".,;:*_"), flags=re.IGNORECASE)
    server, repository = re.sub(rf"{_REPOSITORY}$", "", repository_url), ""
    if server and (link := re.match(rf"{re.escape(server)}({_REPOSITORY})(/[^?#]*)", word, re.IGNORECASE)):
        if numbered := re.match(r"/(?:pull|issues)/(\d+)", link[2]):
            repository, word = link[1], f"#{numbered[1]}"
        elif file := re.match(r"/(?:blob|tree)/[^/]+/(.+)", link[2]):
            repository, word = link[1], unquote(file[1])
    elif (short := re.fullmatch(rf"({_REPOSITORY})(?:(#\d+)|:(.+))", word)) and not is_document(short[1]):
        repository, word = short[1], short[2] or short[3]
    else:
        word = re.sub(r"(?<=.)#\d+$", "", word)
    return "" if (server + repository).lower() == repository_url.lower() else repository, word


def _target(word: str) -> str:
    if PlanLine(word).number:
        return word
    name, paths = subject_of(word.removeprefix("./").lstrip("/"))
    return name if "://" not in word and (len(paths) > 1 or is_document(name)) else ""
