"""The files that a plan or an earlier one of its series makes, and which therefore need not exist yet."""

import re
from collections.abc import Sequence

from planharden.checks.paths.files import bare_path, parents
from planharden.checks.paths.suffixes import SuffixIndex, suffixes
from planharden.plan.subject import Subject

_MAKING_COMMAND = re.compile(r"(?:\b(?:touch|mv|cp|tee|ln|clone|init|new|generate)|(?<= )>>?|-o) +([^\n`|;&]{1,300})")
_WORD = re.compile(r"[\w.@/-]+")


class Made:
    def __init__(self, subject: Subject, earlier: Sequence[Subject] = ()) -> None:
        documents = [document for plan in (*earlier, subject) for document in plan.documents]
        self._paths = {bare_path(f.path) for d in documents for f in d.plan.files if f.action == "create"}
        self._paths.update(document.path for document in documents)
        self._index = SuffixIndex(self._paths)
        # What a shell command makes may be a whole folder.
        self._by_command = {
            bare_path(word)
            for document in documents
            for block in document.plan.blocks
            for code in ([block.text] if block.kind == "code" else block.text.split("`")[1::2])
            for command in _MAKING_COMMAND.finditer(code)
            for word in _WORD.findall(command[1])[-1:]
        }

    def holds(self, path: str) -> bool:
        """Either spelling may be the shorter one."""
        path = bare_path(path)
        return (
            bool(self._index.ending_in(path))
            or not self._paths.isdisjoint(suffixes(path))
            or not self._by_command.isdisjoint(suffixes(path))
        )

    def holds_folder_of(self, path: str) -> bool:
        return not self._by_command.isdisjoint(parents(bare_path(path)))
