"""`planharden check-config`."""

import difflib
import os
from pathlib import Path

from planharden import limits
from planharden.cli.shared_config import config_with_inherited
from planharden.cli.targets import root_of
from planharden.config import yamlfile
from planharden.config.repository import CONFIG_PATH, CRITICS_FOLDER, RepoConfig
from planharden.config.yamlfile import ConfigError, Problem
from planharden.errors import UnreadableError
from planharden.panel.own_critics import Setup, is_own_critic, with_own_critics
from planharden.render.escape import printable
from planharden.render.phrases import setting_origins
from planharden.text.decode import read_file
from planharden.text.strings import counted

_MISNAMED = (".github/planharden.yaml", ".github/.planharden.yml", ".planharden.yml", "planharden.yml")


def run_check_config(repo: Path | None) -> int:
    root = root_of(repo, Path.cwd())
    problems: list[Problem] = []
    has_config = os.path.lexists(root / CONFIG_PATH)
    critics = sorted(path.relative_to(root).as_posix() for path in (root / CRITICS_FOLDER).rglob("*"))
    files = _read(root, [CONFIG_PATH] if has_config else [], problems)
    files |= _read(root, list(filter(is_own_critic, critics)), problems)
    try:
        config = config_with_inherited(root, files.get(CONFIG_PATH))
    except ConfigError as error:
        config = RepoConfig()
        problems += error.problems
    setup = with_own_critics(config, files)
    problems += setup.problems
    # A broken file still has its name, and is reported once.
    broken = {Path(problem.path).stem.lower() for problem in problems if is_own_critic(problem.path)}
    problems += _unknown_critics(setup, files.get(CONFIG_PATH, b""), broken)
    if not has_config:
        misnamed = [name for name in _MISNAMED if (root / name).is_file()]
        problems += [Problem(name, 1, f"this file is not read; name it {CONFIG_PATH}") for name in misnamed]
    for problem in sorted(problems, key=lambda problem: (problem.path, problem.line)):
        print(" ".join(printable(os.fsencode(str(problem)).decode(errors="replace")).split()))
    if not problems:
        own = counted(sum(is_own_critic(critic.path) for critic in setup.critics), "critic")
        said = f"{CONFIG_PATH} is valid" if has_config else f"There is no {CONFIG_PATH}, so the defaults apply"
        print(f"{said}. The repository has {own} of its own.")
        for setting, origin in setting_origins(config):
            print(printable(f"  {setting}, from {origin}"))
        if config.inherited.notice:
            print(printable(config.inherited.notice))
    return int(bool(problems))


def _read(root: Path, paths: list[str], problems: list[Problem]) -> dict[str, bytes]:
    files = {}
    for path in paths:
        if (root / path).is_symlink():
            problems.append(Problem(path, 1, "this is a symbolic link, which is never followed"))
            continue
        try:
            files[path] = read_file(root / path, limits.CONFIG_BYTES)
        except UnreadableError as error:
            problems.append(Problem(path, 1, str(error).replace(str(root / path), "this")))
    return files


def _unknown_critics(setup: Setup, config: bytes, broken: set[str]) -> list[Problem]:
    names, origins = [critic.name for critic in setup.critics], setup.config.inherited.origins
    places: dict[str, tuple[str | int, ...]] = {name: ("critics", name) for name in setup.config.critics}
    places = {name: ("overrides",) for each in setup.config.overrides for name in each.critics} | places
    unknown = [name for name in places if name not in names and name not in broken]
    document = yamlfile.parse(yamlfile.text_of(config, CONFIG_PATH))[0] if unknown else None
    return [
        Problem(
            CONFIG_PATH,
            1 + yamlfile.line_of(document, places[name]),
            f"`critics`: no critic is named `{name}`"
            + "".join(f"; did you mean `{near}`?" for near in difflib.get_close_matches(name, names, n=1))
            + ("" if (origin := origins.get(f"critics.{name}", CONFIG_PATH)) == CONFIG_PATH else f" (from {origin})"),
        )
        for name in unknown
    ]
