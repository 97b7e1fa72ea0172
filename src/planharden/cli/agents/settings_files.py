"""Adds our entries to an agent's settings, in JSON or TOML, and takes them out again. Nothing else is touched."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping, MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit

_Settings = MutableMapping[str, Any]
_NAME = "planharden"


def with_ours(text: str, template: str, is_toml: bool) -> str:
    """Raises ValueError if the text is not settings of that shape."""
    return _changed(text, template, is_toml, _add)


def without_ours(text: str, template: str, is_toml: bool) -> str:
    """Empty if nothing else is left."""
    return _changed(text, template, is_toml, _remove)


def _changed(text: str, template: str, is_toml: bool, change: Callable[[_Settings, _Settings], None]) -> str:
    def parsed(source: str) -> Any:
        return tomllib.loads(source) if is_toml else json.loads(source.strip() or "{}", object_pairs_hook=_unique)

    settings = parsed(text)
    if not isinstance(settings, MutableMapping):
        raise ValueError("it is not an object")
    change(settings, parsed(template))
    if settings == parsed(text):
        return text
    if is_toml:
        return _as_toml(settings, text, template, change)
    indent = re.search(r'(?m)^([ \t]+)"', text)
    written = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False, allow_nan=False)
    # Half of a surrogate pair can be read from JSON, and cannot be written.
    return written.encode().decode() + "\n" if settings else ""


def _as_toml(wanted: _Settings, text: str, template: str, change: Callable[[_Settings, _Settings], None]) -> str:
    """The least change to the text that reads as `wanted`. tomlkit may drop a comment, or move a key to our table."""
    change(document := tomlkit.parse(text), tomlkit.parse(template))
    appended = text.removesuffix("\n") + "\n\n" + template if text else template
    for written in (appended, re.sub(rf"(?m)^\n?{re.escape(template)}", "", text), tomlkit.dumps(document)):
        with suppress(ValueError):
            if tomllib.loads(written) == wanted:
                return written
    raise ValueError("another setting would change")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key stands twice, and one would be lost")
    return dict(pairs)


def _add(settings: _Settings, ours: _Settings) -> None:
    """An entry of ours that is there already stays as its owner has made it."""
    for key, value in ours.items():
        if key not in settings:
            settings[key] = value
        elif key == _NAME:
            continue
        elif isinstance(value, Mapping) and isinstance(settings[key], MutableMapping):
            _add(settings[key], ours[key])
        elif isinstance(value, list) and isinstance(settings[key], list):
            settings[key] += [] if any(map(_runs_our_hook, settings[key])) else value
        else:
            raise ValueError(f"`{key}` is not of the usual kind")


def _remove(settings: _Settings, ours: _Settings) -> None:
    for key in [key for key in ours if key in settings]:
        had = bool(settings[key])
        if key != _NAME and isinstance(settings[key], MutableMapping) and isinstance(ours[key], Mapping):
            _remove(settings[key], ours[key])
        elif key != _NAME and isinstance(settings[key], list):
            settings[key] = [kept for group in settings[key] for kept in _without_our_hook(group, ours[key])]
        if key == _NAME or (had and not settings[key]):
            del settings[key]


def _without_our_hook(group: Any, ours: list[Any]) -> list[Any]:
    """Another hook may have been put in the same group, or another command in the same hook."""
    if not (_runs_our_hook(group) and isinstance(group, dict) and isinstance(group.get("hooks"), list)):
        return [group]
    line = json.dumps(ours[0]["hooks"][0]["command"])
    others = [h for h in group["hooks"] if not _runs_our_hook(h) or re.search("[;&|]", json.dumps(h).replace(line, ""))]
    return [group | {"hooks": others}] if others else []


def _runs_our_hook(entry: Any) -> bool:
    """As one line, or as a command and its arguments."""
    return bool(re.search(r"planharden\W+(?:args\W+)?hook\W+claude-code", json.dumps(entry)))
