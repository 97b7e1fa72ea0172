"""What is reviewed: one or more documents, masked and outlined on entry."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from planharden import limits
from planharden.errors import UnreadableError
from planharden.plan.markdown import read_markdown
from planharden.plan.masking import Secret, mask
from planharden.plan.model import Plan
from planharden.plan.quotes import QuoteIndex
from planharden.text import SavedAs, decode, split_lines

SubjectKind = Literal["plan", "issue", "pasted"]


@dataclass(frozen=True)
class Document:
    path: str
    text: str
    plan: Plan
    secrets: tuple[Secret, ...]
    saved_as: SavedAs

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def quotes(self) -> QuoteIndex:
        return QuoteIndex(self.lines)


@dataclass(frozen=True)
class Subject:
    kind: SubjectKind
    name: str
    documents: tuple[Document, ...]
    revision: str = ""
    title: str = ""

    @cached_property
    def digest(self) -> str:
        """Of the text alone, so that a plan keeps it when its file is renamed."""
        return hashlib.sha256("\0".join(d.text for d in self.documents).encode()).hexdigest()[:16]

    def document(self, path: str) -> Document | None:
        return next((document for document in self.documents if document.path == path), None)


def read_document(path: str, data: bytes) -> Document:
    text, saved_as = decode(data, path, limits.PLAN_BYTES)
    if not text.strip():
        raise UnreadableError(f"{path} is empty.")
    text, secrets = mask(text)
    return Document(path, text, read_markdown(text), secrets, saved_as)


def read_subject(kind: SubjectKind, name: str, data: bytes, revision: str = "", title: str = "") -> Subject:
    return Subject(kind, name, (read_document(name, data),), revision, mask(title)[0])
