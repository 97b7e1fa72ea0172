"""The words of file_actions.toml, and how a text is split into them."""

import re
import tomllib
from functools import cache, cached_property
from pathlib import Path

_KINDS = ("create", "add", "created", "move", "modify", "modified", "delete", "deleted")
_LATIN = "a-zß-ÿ"
_CODE = re.compile(r"`[^`]*`")
NUMBERING = re.compile(r"\[\w{1,5}\]|\b[a-z]{0,2}\d[\d.]*\b")


class FileWords:
    """Compiles each expression when it is first needed."""

    def __init__(self) -> None:
        languages = tomllib.loads(Path(__file__).with_name("file_actions.toml").read_text("utf-8"))
        self.languages = languages.values()
        self.english = {word for words in languages["en"].values() for word in words}
        self.kinds = {word: kind for kind in _KINDS for word in self.of(kind)}
        self.last = {
            word
            for language in self.languages
            if language.get("verb_last")
            for kind in _KINDS
            for word in language.get(kind, ())
        }
        self.files = self.of("files")
        self.plain = self.of("files", "fillers", "joins")
        self.fillers = self.of("files", "fillers", "created")
        self.newness = self.of("create", "created") - {"added", "adds", "adding"}
        self.leads = self.of("leads")
        self.joins = self.of("joins")
        self.to = self.of("to")
        self.within = self.of("within")
        self.sources = self.of("sources")
        self.divides = self.of("divides")
        self.copies = self.of("copies")
        self.particles = self.of("particles", "files")
        self.parts = self.of("parts")
        self.inside = self.of("inside")
        self.negations = self.of("negations")
        self.hedges = self.of("hedges")

    def of(self, *keys: str) -> set[str]:
        return {word for language in self.languages for key in keys for word in language.get(key, ())}

    @cached_property
    def token(self) -> re.Pattern[str]:
        """Phrases and unspaced scripts come from the vocabulary; any other word is a run of letters."""
        every = self.of(*{key for language in self.languages for key in language} - {"verb_last"})
        special = sorted((word for word in every if not re.fullmatch(f"[{_LATIN}]+", word)), key=len, reverse=True)
        phrases = "|".join(re.escape(word) for word in special if word[0] < "Ā")
        unspaced = "|".join(word for word in special if word[0] >= "Ā")
        return re.compile(rf"(?:{phrases})(?![{_LATIN}])|[{_LATIN}]+|{unspaced}|[^\W\d_]")

    def split(self, text: str) -> list[str]:
        return self.token.findall(NUMBERING.sub(" ", _CODE.sub(" x ", text.lower())))


@cache
def file_words() -> FileWords:
    return FileWords()
