"""What governs a review. On GitHub all of it comes from the default branch, never from a pull request."""

from dataclasses import dataclass

from planharden.config.repository import RepoConfig
from planharden.config.yamlfile import Problem
from planharden.panel.critic import Critic


@dataclass(frozen=True, kw_only=True)
class Setup:
    config: RepoConfig
    critics: tuple[Critic, ...]
    model: str
    problems: tuple[Problem, ...] = ()
