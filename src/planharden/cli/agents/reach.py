"""What the MCP server may read: the project, and the folders in which hosts keep their plans."""

import re
from dataclasses import dataclass
from pathlib import Path

from planharden import settings, wiring
from planharden.cli.targets import Local, Remote, origin_of, resolve_local, resolve_targets, target_of_text
from planharden.errors import InputError
from planharden.text.secret_files import looks_secret


@dataclass(frozen=True)
class Reach:
    root: Path
    plan_folders: tuple[Path, ...]

    def path(self, word: str) -> Path:
        try:
            path = (self.root / Path(word).expanduser()).resolve()
        except (OSError, RuntimeError, ValueError):
            raise InputError("That is not a path.") from None
        within = next(
            (path.relative_to(top) for top in (*self.plan_folders, self.root) if path.is_relative_to(top)), None
        )
        if within is None:
            raise InputError(f"{word} is outside the project and the host's folder of plans, and is not read.")
        if ".git" in map(str.lower, within.parts) or looks_secret(within.as_posix()):
            raise InputError(f"{word} may hold secrets, and is not read.")
        return path

    def local(self, word: str, text: str = "") -> Local:
        """With neither a path nor a text, the text that was given last."""
        if word and text:
            raise InputError("Give the plan's path or its text, and not both.")
        if word:
            return resolve_local(str(self.path(word)), self.root)
        key = f"text in {self.root}"
        if not (text := text or wiring.plan_memory(settings.for_command_line()).load(key).text):
            raise InputError("Give the plan's path, or its text.")
        return target_of_text(text.encode(errors="replace"), self.root, None, key)

    def any(self, word: str) -> Local | Remote:
        if not re.fullmatch(r"https?://\S+|(?:[\w.-]+/[\w.-]+)?#\d+|\d+", word):
            return self.local(word)
        [target] = resolve_targets([word], self.root)
        if isinstance(target, Local):
            return self.local(word)
        if target.repository.lower() != origin_of(self.root).lower():
            raise InputError(f"{target.name} is not of this project's repository.")
        return target
