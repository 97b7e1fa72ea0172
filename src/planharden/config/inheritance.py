"""Builds a repository's configuration on its owner's defaults, and on what it `extends`."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from planharden.config import yamlfile
from planharden.config.repository import CONFIG_PATH, Inherited, RepoConfig, parse_config
from planharden.config.yamlfile import ConfigError, Problem
from planharden.errors import UnreadableError

OWNERS_DEFAULTS = ".github"
_MOST_LAYERS = 5
# Each repository speaks for itself in these.
_NOT_INHERITED = ("extends", "readable_by")


@dataclass(frozen=True)
class SharedFiles:
    """What another repository's default branch holds."""

    repository: str
    is_private: bool
    # The file that was asked for, if it is there, and the repository's own configuration.
    file: bytes | None
    own_config: bytes | None
    critics: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Asker:
    repository: str
    is_private: Callable[[], Awaitable[bool]]
    # Takes a repository and a path. Gives None for a repository that cannot be seen, or raises UnreadableError.
    read: Callable[[str, str], Awaitable[SharedFiles | None]]


async def resolved_config(own: bytes | None, asker: Asker) -> RepoConfig:
    """`own` is None for a repository with no configuration. Raises ConfigError."""
    config, (owner, _, name) = parse_config(own or b""), asker.repository.partition("/")
    if own is None and owner and name != OWNERS_DEFAULTS:
        return await _from_the_owner(config, f"{owner}/{OWNERS_DEFAULTS}", asker)
    if not config.extends:
        return config.inheriting({}, Inherited(heir=asker.repository))
    line = 1 + yamlfile.line_of(yamlfile.parse(yamlfile.text_of(own or b"", CONFIG_PATH))[0], ("extends",))
    return await _built(config, line, asker)


def may_read(own_config: bytes | None, reader: str) -> bool:
    """Whether the repository with this configuration allows it. A broken one allows nothing."""
    try:
        return reader.lower() in map(str.lower, parse_config(own_config or b"").readable_by)
    except ConfigError:
        return False


async def _from_the_owner(config: RepoConfig, repository: str, asker: Asker) -> RepoConfig:
    try:
        shared = await asker.read(repository, CONFIG_PATH)
    except UnreadableError as error:
        raise ConfigError(Problem(CONFIG_PATH, 1, f"the defaults in {repository} cannot be read: {error}")) from None
    if shared is None or (shared.file is None and not shared.critics):
        return config
    if shared.is_private and not await asker.is_private():
        notice = f"The defaults in `{repository}` were not used, as it is private and this repository is public."
        return config.inheriting({}, Inherited(notice=notice))
    if shared.file is None:
        return config.inheriting({}, Inherited(critics=_critics_of(shared)))
    return await _built(config.model_copy(update={"extends": repository}), 1, asker)


async def _built(own: RepoConfig, line: int, asker: Asker) -> RepoConfig:
    layers, critics = {CONFIG_PATH: own}, dict[str, bytes]()
    config, within = own, asker.repository
    while config.extends:
        repository, path = _place(config.extends, within)
        name = f"{repository}:{path}"
        try:
            if name in layers or len(layers) == _MOST_LAYERS:
                raise UnreadableError(f"`extends` goes in a circle, or through more than {_MOST_LAYERS} files")
            shared = await _allowed(repository, path, asker)
            config = layers[name] = yamlfile.load(RepoConfig, yamlfile.text_of(shared.file or b"", name), name)
        except UnreadableError as error:
            raise ConfigError(Problem(CONFIG_PATH, line, f"{name} cannot be used: {error}")) from None
        except ConfigError as error:
            raise ConfigError(*(Problem(CONFIG_PATH, line, f"in {each}") for each in error.problems)) from None
        if repository.lower() != asker.repository.lower():
            critics = _critics_of(shared) | critics
        within = repository
    values, origins = _merged(layers)
    return RepoConfig().inheriting(values, Inherited(origins, critics, heir=asker.repository))


def _place(extends: str, within: str) -> tuple[str, str]:
    repository, _, path = extends.partition(":")
    if "/" not in repository and not within:
        raise ConfigError(Problem(CONFIG_PATH, 1, "`extends` needs an owner here, as this folder has no origin"))
    return repository if "/" in repository else f"{within.partition('/')[0]}/{repository}", path or CONFIG_PATH


async def _allowed(repository: str, path: str, asker: Asker) -> SharedFiles:
    """Write access to one repository must not read another, and private text must not reach a public one."""
    shared = await asker.read(repository, path)
    if shared is None:
        raise UnreadableError(
            "there is no such repository, or planharden is not installed on it or has no token for it"
        )
    owner = asker.repository.partition("/")[0]
    is_own = repository.lower() in (asker.repository.lower(), f"{owner}/{OWNERS_DEFAULTS}".lower())
    if shared.is_private and not await asker.is_private():
        raise UnreadableError("it is private, and this repository is public")
    if shared.is_private and not (is_own or may_read(shared.own_config, asker.repository)):
        raise UnreadableError(f"it is private, and its own {CONFIG_PATH} lacks `readable_by: [{asker.repository}]`")
    if shared.file is None:
        raise UnreadableError("its default branch has no such file")
    return shared


def _critics_of(shared: SharedFiles) -> dict[str, bytes]:
    return {f"{shared.repository}:{path}": data for path, data in sorted(shared.critics.items())}


def _merged(layers: dict[str, RepoConfig]) -> tuple[dict[str, Any], dict[str, str]]:
    """The nearest file has the last word: on each entry of a mapping, and on the whole of a list but `overrides`."""
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for name, config in reversed(layers.items()):
        given = [key for key in RepoConfig.model_fields if key in config.model_fields_set]
        for key in (key for key in given if name == CONFIG_PATH or key not in _NOT_INHERITED):
            value = getattr(config, key)
            if isinstance(value, dict):
                values[key] = values.get(key, {}) | value
                origins |= {f"{key}.{entry}": name for entry in value}
            elif key == "overrides":
                values[key] = (*values.get(key, ()), *value)
                origins |= {f"overrides for {', '.join(each.paths)}": name for each in value}
            else:
                values[key] = value
                origins |= {} if key == "extends" else {key: name}
    return values, origins
