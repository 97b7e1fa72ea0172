"""Finds credentials in text and blanks them out, leaving every line where it was."""

import re
from dataclasses import dataclass
from typing import Any

from planharden.text.credentials import MASK as MASK
from planharden.text.credentials import mask_line

_SHORTEST_REPEAT = 8
_MOST_REPEATED = 100
_KEY_OPENS = re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/=]{16,}")


@dataclass(frozen=True)
class Secret:
    line: int
    kind: str


def mask(text: str) -> tuple[str, tuple[Secret, ...]]:
    lines = text.split("\n")
    secrets: list[Secret] = []
    values: dict[str, None] = {}
    key_line = 0
    for index, line in enumerate(lines):
        if _KEY_OPENS.search(line):
            key_line = index + 1
        if key_line:
            lines[index], found = _mask_key(line, opening=key_line == index + 1)
            if found and Secret(key_line, "a private key") not in secrets[-1:]:
                secrets.append(Secret(key_line, "a private key"))
            if "-----END" in line or not (found or key_line == index + 1 or ":" in line or not line.strip()):
                key_line = 0
        lines[index], kinds = mask_line(lines[index], values)
        secrets.extend(Secret(index + 1, kind) for kind in kinds[:1])
    text = "\n".join(lines)
    # A value that is known to be secret is hidden wherever else it stands, labelled or not.
    for value in [value for value in values if len(value) >= _SHORTEST_REPEAT][:_MOST_REPEATED]:
        text = text.replace(value, MASK)
    return text, tuple(secrets)


def masked(text: str) -> str:
    return mask(text)[0]


def masked_json(value: Any) -> Any:
    """Masks each string of a JSON value. In its source, an escape could hide a secret or be cut in two."""
    if isinstance(value, dict):
        return {masked(key): masked_json(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [masked_json(inner) for inner in value]
    return masked(value) if isinstance(value, str) else value


def _mask_key(line: str, opening: bool) -> tuple[str, bool]:
    """A line of a PEM block: all key material, or an opening line with the material run on."""
    if opening:
        before, marker, rest = line.partition("PRIVATE KEY")
        rest, count = _KEY_MATERIAL.subn(MASK, rest)
        return before + marker + rest, count > 0
    material = line.strip(" \t>\"'").removesuffix("\\n")
    if re.fullmatch(r"[A-Za-z0-9+/]{16,}=*|[A-Za-z0-9+/]+=+", material):
        return line.replace(material, MASK), True
    return line, False
