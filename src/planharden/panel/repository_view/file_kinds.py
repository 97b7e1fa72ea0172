"""Whether a file is code, a test or a document, judged by its path alone."""

import re
from collections.abc import Iterable
from typing import Literal, get_args

FileKind = Literal["code", "test", "document"]
_TEST_NAME = re.compile(r"^test[_-]|[._-](tests?|spec|cy)\.|[a-z](Tests?|Spec)\.|^tests?\.")
_TEST_FOLDERS = frozenset({"test", "tests", "__tests__", "spec", "e2e"})
# Prose, and records that programs write.
_DOCUMENT = re.compile(r"\.(md|mdx|markdown|rst|adoc|txt|lock|log|map|svg|snap|jsonl)$|[.-](lock|min)\.\w+$", re.I)


def is_test(path: str) -> bool:
    *folders, name = path.split("/")
    return bool(_TEST_NAME.search(name)) or not _TEST_FOLDERS.isdisjoint(folders)


def kind_of(path: str) -> FileKind:
    return "document" if _DOCUMENT.search(path) else "test" if is_test(path) else "code"


def code_first(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=lambda path: get_args(FileKind).index(kind_of(path)))
