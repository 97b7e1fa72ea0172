"""What governs a review. On GitHub all of it comes from the default branch, never from a pull request."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from planharden import limits
from planharden.config.repository import CRITICS_FOLDER, RepoConfig
from planharden.config.yamlfile import ConfigError, Problem
from planharden.errors import UnreadableError
from planharden.model.prices import OwnPrices
from planharden.panel.critic import Critic, built_in_critics, is_critic_file, parse_critic
from planharden.text.decode import decode
from planharden.text.masking import masked

_SKILL_FOLDERS = (".agents/skills", ".claude/skills", "skills")
_TOOL_SKILL = re.compile(r"\.agents/skills/([^/]+)-cli/SKILL\.md")
_FRONT_MATTER = re.compile(r"\A\s*---\n.*?\n---\n", re.DOTALL)
# Every call pays for these, so a long one is cut, and the report says so.
_LONGEST_GUIDE = 16_000


@dataclass(frozen=True, kw_only=True)
class Policy:
    """The operator's say in a review."""

    model: str
    judge_model: str
    # For a critic's call that another model has declined.
    fallback_model: str = ""
    # Empty allows any.
    allowed_models: tuple[str, ...] = ()
    review_budget: float = 3.0
    daily_budget: float = 25.0
    prices: OwnPrices = ()
    web_search: bool = False
    # Whoever answers reads the repository by its own means, and is offered no tool.
    has_own_tools: bool = False

    def allows(self, model: str) -> bool:
        return not self.allowed_models or model in (self.model, *self.allowed_models)


@dataclass(frozen=True, kw_only=True)
class Setup:
    config: RepoConfig
    critics: tuple[Critic, ...] = ()
    house_rules: str = ""
    # Checklists for command-line tools, by the tool's name.
    tool_skills: Mapping[str, str] = field(default_factory=dict)
    # The repository has critics of its own, and could not be fetched.
    lacks_own_critics: bool = False
    problems: tuple[Problem, ...] = ()
    notices: tuple[str, ...] = ()


def setup_files(paths: Iterable[str]) -> list[str]:
    """The files to read first. Skills follow, once the critics have said which."""
    own = sorted(path for path in paths if path.startswith((CRITICS_FOLDER, ".agents/skills/")))
    return [path for path in own if is_own_critic(path) or _TOOL_SKILL.fullmatch(path)][: 2 * limits.MOST_CRITICS]


def with_own_critics(config: RepoConfig, files: Mapping[str, bytes]) -> Setup:
    """A broken file is reported, and stops no other critic. The repository's own outrank those that it inherits."""
    critics = {critic.name: critic for critic in built_in_critics()}
    problems: list[Problem] = []
    inherited = {path: data for path, data in config.inherited.critics.items() if is_own_critic(path.partition(":")[2])}
    for layer in (inherited, {path: files[path] for path in sorted(filter(is_own_critic, files))}):
        for index, (path, data) in enumerate(layer.items()):
            try:
                critic = parse_critic(path, data, built_in_critics())
                if index >= limits.MOST_CRITICS:
                    raise ConfigError(Problem(path, 1, f"a repository may have at most {limits.MOST_CRITICS} critics"))
                if (same := critics.get(critic.name)) and _home(same.path) == _home(path):
                    raise ConfigError(Problem(path, 1, f"`{critic.name}` is also the name of {same.path}"))
                critics[critic.name] = replace(critic, brief=masked(critic.brief), path=path)
            except ConfigError as error:
                problems.extend(error.problems)
    named = dict.fromkeys([*config.critics, *(name for each in config.overrides for name in each.critics)])
    notices = [f"The configuration names a critic that does not exist: `{n}`." for n in named if n not in critics]
    notices += filter(None, [config.inherited.notice])
    ordered = tuple(critics[name] for name in sorted(critics))
    return Setup(config=config, critics=ordered, problems=tuple(problems), notices=tuple(notices))


def _home(path: str) -> tuple[str, str]:
    """The same for the critics of one repository."""
    repository, folder, _ = path.partition(CRITICS_FOLDER)
    return repository, folder


def skill_files(setup: Setup) -> list[str]:
    return [path for critic in setup.critics for skill in critic.skills for path in _skill_paths(skill)]


def with_guides(setup: Setup, files: Mapping[str, bytes]) -> Setup:
    """Adds skills."""
    notices = list(setup.notices)

    def first_of(paths: Iterable[str]) -> str:
        path = next((path for path in paths if path in files), "")
        try:
            text = decode(files[path], path, limits.CONFIG_BYTES)[0] if path else ""
        except UnreadableError as error:
            notices.append(f"{error} The critics did not get it.")
            return ""
        text = masked(_FRONT_MATTER.sub("", text)).strip()
        if len(text) > _LONGEST_GUIDE:
            notices.append(f"The critics got only the first {_LONGEST_GUIDE:,} characters of `{path}`.")
        return text[:_LONGEST_GUIDE]

    def with_skills(critic: Critic) -> Critic:
        found = [(skill, first_of(_skill_paths(skill))) for skill in critic.skills]
        lists = [f"## The repository's checklist: {skill}\n\n{text}" for skill, text in found if text]
        return replace(critic, brief="\n\n".join([critic.brief, *lists])) if lists else critic

    critics = tuple(map(with_skills, setup.critics))
    tools = {match[1].lower(): first_of([path]) for path in sorted(files) if (match := _TOOL_SKILL.fullmatch(path))}
    return replace(setup, critics=critics, tool_skills=tools, notices=tuple(dict.fromkeys(notices)))


def _skill_paths(skill: str) -> list[str]:
    return [f"{folder}/{skill}/SKILL.md" for folder in _SKILL_FOLDERS]


def is_own_critic(path: str) -> bool:
    return path.startswith(CRITICS_FOLDER) and is_critic_file(path.rpartition("/")[2])
