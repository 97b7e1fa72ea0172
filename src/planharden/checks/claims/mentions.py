"""Each file, name or piece of code that a plan mentions, with the words of its sentence on either side."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from planharden.checks.claims.imports import IMPORTABLE
from planharden.checks.lines import settled
from planharden.checks.paths.created import Made
from planharden.checks.paths.files import RepoFiles, bare_path
from planharden.plan.outline.file_words import file_words
from planharden.plan.outline.paths import spot_paths, unstruck
from planharden.plan.subject import Document, Subject
from planharden.plan.types import Block

# What stands for a mention in the words around another: a name, a file, and any other code.
AS_NAME, AS_FILE, AS_CODE = "§", "¶", "¤"
MOST_MENTIONS = 3000
_REACH = 200
_COMPOUND = r"[A-Za-z][a-z\d]{1,40}+(?:[A-Z][a-z\d]++|_[A-Za-z\d]++)++"
# Outside backticks, only its brackets or the words beside it show a name.
_SPAN = re.compile(
    r"(?<!`)(`{1,3})([^`]{1,500})\1|(?<![\w.`])([A-Za-z_][\w.]{2,80}+\(\)"
    rf"|(?=[a-z]){_COMPOUND}(?= in `?[\w-]+/| (?:function|method|helper)\b))"
)
_MAY_MENTION = re.compile(r"[`/]|\(\)|\.[a-z]|existing")
_IDENTIFIER = re.compile(
    r"(?:(?:func|def|fn|class|type|function) )?(?:\(\*?\w+\)\.|[<@.*&:#])?"
    r"(?:[A-Za-z_$][\w$]*+(?:\.|::|#|->))*([A-Za-z_]\w{2,80}+)[?!]?(?:\([^`]*\)| ?/?>)?"
)
_SYMBOL_IN_FILE = re.compile(r"([^\s:#]+\.\w+)(?:::?|#)([A-Za-z_][\w.:]*(?:\(\))?)")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\bcf)(?<!\bvs)[.!?](?:\s|$)|。")
_NOISE = str.maketrans({"*": "", "\n": " ", "’": "'", AS_NAME: " ", AS_FILE: " ", AS_CODE: " "})
_DOUBTFUL_BEFORE = re.compile(
    r"\b(?:if|unless|whether|maybe|might|may|could|would|perhaps|possibly|probably|likely)\b[^,;:]*$"
    r"|\b(?:e\.g|for example|such as|something like|assuming|hypothetical|imagine|suppose)\b[^;]*$"
)
_DOUBTFUL_AFTER = re.compile(
    r"^(?:(?!, (?:and|then) (?![§¶¤]))[^;]){0,60}?"
    r"\b(?:or (?:similar|equivalent|wherever|whatever|add|create|install)|tbd"
    r"|(?:if|when|where) (?:it |they |one |that |still |not )*(?:is |are )?"
    r"(?:exists?|present|available|needed|necessary|applicable|any|defined|there|installed|missing|absent|unused))\b"
    r"|^[^;,§¶¤]{0,16}\b(?:may|might|likely|probably)\b|^\)? ?(?:or |\?)"
)
_ELSEWHERE = re.compile(
    r"\b(?:upstream|(?:an)?other (?:repo|project|branch|plan)\w*|pr ?#?\d+|(?:previous|prior|earlier) (?:plan|pr)"
    r"|(?:sibling|separate|external|their|that|user's|target|consumer|downstream|\w+'s \w+) (?:repo|project|branch)\w*"
    r"|once .{1,40} (?:lands|merges|is merged)|formerly|no longer exists?"
    r"|(?:was|were|been) (?:removed|deleted|renamed)|their own (?:repo|project|app)\w*"
    r"|roll ?back|temporarily|in a (?:follow-up|later|future)|(?:names?|paths?|messages?|reads) like)\b|https?://"
)
_OUTSIDE_GIT = re.compile(
    r"\b(?:in|on) (?:the |our |every )?(?:[\w-]+ )?"
    r"(?:image|container|database|runners?|hosts?|machines?|cluster|staging|production|ci|secrets|vault)\b"
    r"|^ (?:secret|env(?:ironment)? var)|\b(?:globally|system-wide)\b"
)
_DENIED = re.compile(r"\b(?:no|not|never|don't|doesn't|isn't|without|nor|neither|instead of|rather than)\b[^,;:—()]*$")
_ABSENT = re.compile(
    r"^[^,;]{0,40}\b(?:(?:does not|doesn't|do not|don't|not yet) exist|is (?:missing|absent|gone)|not found)"
)


@dataclass(frozen=True)
class Mention:
    document: Document
    line: int
    # A path without its line number, or the code as written.
    text: str
    mark: str
    # In lower case, without emphasis, and with a mark for each other mention.
    before: str
    after: str
    next_sentence: str
    # The heading or line that introduces its list, in lower case.
    label: str
    # The mentions of its block, and its own place among them.
    block: list["Mention"]
    index: int
    is_settled: bool
    cited_line: int = 0

    @property
    def identifier(self) -> str:
        """The last part of `Cart.total(items)`."""
        return match[1] if self.mark == AS_NAME and (match := _IDENTIFIER.fullmatch(self.text)) else ""

    @property
    def is_hedged(self) -> bool:
        """Whether the sentence leaves the matter open, or speaks of another place or time."""
        is_open = _DOUBTFUL_BEFORE.search(self.before) or _DOUBTFUL_AFTER.match(self.after)
        return bool(is_open or _ELSEWHERE.search(f"{self.label} {self.before} {self.after}"))

    @property
    def is_outside_git(self) -> bool:
        """Whether the words after it put it on a machine or in a service."""
        return bool(_OUTSIDE_GIT.search(self.after[:60]))

    @property
    def leads_its_item(self) -> bool:
        """Whether only a list's marks or other files come before it, so that the list's label speaks of it."""
        return not re.search(r"[^\W\d]|[—–:(]", self.before.replace(" and ", " "))

    @property
    def is_denied(self) -> bool:
        return bool(_DENIED.search(self.before[-40:].replace("n't forget", "")) or _ABSENT.match(self.after))

    @property
    def action(self) -> str:
        """What the outline says is done to this file."""
        files = self.document.plan.files
        return next((file.action for file in files if (file.line, file.path) == (self.line, self.text)), "")

    @property
    def is_foreign(self) -> bool:
        """Whether its sentence has a verb of another language, which only the outline reads."""
        words = file_words()
        return any(word in words.kinds and word not in words.english for word in words.split(self.before + self.after))

    def beside(self, distance: int) -> "Mention":
        return self.block[self.index + distance]


class PlanText:
    """A plan as the claim checks read it."""

    def __init__(self, subject: Subject, files: RepoFiles) -> None:
        self.subject, self.files = subject, files
        self.own_paths = {document.path for document in subject.documents}
        self.mentions: list[Mention] = []
        for document in subject.documents:
            for block in _mentions_by_block(document):
                self.mentions += block
                if len(self.mentions) > MOST_MENTIONS:
                    break
        self.is_cut = len(self.mentions) > MOST_MENTIONS
        del self.mentions[MOST_MENTIONS:]

    def open_mentions(self, *marks: str) -> Iterator[Mention]:
        """Those outside of struck, finished and excluded work."""
        return (mention for mention in self.mentions if mention.mark in marks and not mention.is_settled)

    def paths_of(self, mention: Mention) -> list[str]:
        return list(self.files.candidates(mention.text, mention.document.path))

    @cached_property
    def series(self) -> list["PlanText"]:
        """Itself, and the plans that are to be built before it."""
        return [self, *(PlanText(each, replace(self.files, earlier=())) for each in self.files.earlier)]

    @cached_property
    def reaches_unseen_code(self) -> bool:
        """Whether it changes code in a submodule or an ignored folder, where anything may be."""
        named = ((f.path, d.path) for d in self.subject.documents for f in d.plan.files if f.action == "modify")
        code = (each for each in named if "/" in each[0] and each[0].endswith(IMPORTABLE))
        return any(not self.files.candidates(*each) and self.files.hides(*each) for each in code)

    @cached_property
    def made(self) -> Made:
        return Made(self.subject)

    @cached_property
    def text(self) -> str:
        return "\n".join(document.text for document in self.subject.documents)

    @cached_property
    def fenced(self) -> str:
        return "\n".join(b.text for d in self.subject.documents for b in d.plan.blocks if b.kind == "code")

    @cached_property
    def created(self) -> list[str]:
        """The paths with a folder that the plan says it creates, in its order."""
        named = (f.path for d in self.subject.documents for f in d.plan.files if f.action == "create")
        return list(dict.fromkeys(bare_path(path) for path in named if "/" in bare_path(path)))

    @cached_property
    def looks_built(self) -> bool:
        """Whether the base seems to hold the plan's work, so that the code it speaks of may be gone."""
        there = sum(path in self.files.base.paths for path in self.created)
        return there >= 2 and 2 * there >= len(self.created)


def _mentions_by_block(document: Document) -> Iterator[list[Mention]]:
    quiet = settled(document)
    heading, labels = "", dict[int, str]()
    for block in document.plan.blocks:
        if block.kind == "code":
            continue
        if block.kind == "heading":
            heading, labels = block.text.lower()[:_REACH], {}
        depth = block.level if block.kind == "item" else int(block.kind == "row")
        labels = {level: text for level, text in labels.items() if level < depth}
        label = labels[max(labels)] if labels else heading
        if _MAY_MENTION.search(block.text):
            yield _mentions_in(document, block, label, quiet)
        last = block.text[-_REACH:].rpartition("\n")[2].strip()
        if block.kind != "heading" and last.endswith((":", "**")):
            labels[depth] = last.lower().translate(_NOISE)


def _mentions_in(document: Document, block: Block, label: str, quiet: list[bool]) -> list[Mention]:
    text = unstruck(block.text)
    words, places, done, length, line = [], [], 0, 0, block.start_line
    for start, end, written, mark, cited in _spans(text)[:MOST_MENTIONS]:
        gap = text[done:start].lower().translate(_NOISE)
        line += text.count("\n", done, start)
        words += [gap, mark]
        length += len(gap) + 1
        places.append((length - 1, min(line, len(document.lines)), written, mark, cited))
        line += text.count("\n", start, end)
        done = end
    marked = "".join(words) + text[done:].lower().translate(_NOISE)
    mentions: list[Mention] = []
    for index, (at, line, written, mark, cited) in enumerate(places):
        before = _SENTENCE_END.split(marked[max(0, at - _REACH) : at])[-1]
        after, following, *_ = [*_SENTENCE_END.split(marked[at + 1 : at + _REACH], maxsplit=2), ""]
        before, after, following = (re.sub(r"\s+", " ", each) for each in (before, after, following))
        mentions.append(
            Mention(document, line, written, mark, before, after, following, label, mentions, index, quiet[line], cited)
        )
    return mentions


def _spans(text: str) -> list[tuple[int, int, str, str, int]]:
    """Start, end, text, mark and cited line. `cart.py::total` is a file and then a name, with nothing between."""
    spans = [(spot.start, spot.end, spot.path, AS_FILE, spot.cited_line) for spot in spot_paths(text)]
    files = {start for start, *_ in spans}
    for match in _SPAN.finditer(text):
        code = (match[2] or match[3]).strip().replace("\n", " ")
        if match.start() not in files:
            spans.append((*match.span(), code, AS_NAME if _IDENTIFIER.fullmatch(code) else AS_CODE, 0))
        elif (both := _SYMBOL_IN_FILE.fullmatch(code)) and not re.fullmatch(r"L\d+", both[2]):
            spans.append((match.end(), match.end(), both[2], AS_NAME, 0))
    apart: list[tuple[int, int, str, str, int]] = []
    for span in sorted(spans):
        if not apart or span[0] >= apart[-1][1]:
            apart.append(span)
    return apart
