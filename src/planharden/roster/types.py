"""A roster, and what it is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from planharden.panel.stacks import Stack
from planharden.ports.repository import Tree
from planharden.roster.agents import Agent
from planharden.roster.codeowners import CodeOwners
from planharden.roster.matching import MatchKind
from planharden.roster.table import Table, default_table


@dataclass(frozen=True, kw_only=True)
class Project:
    """What is known of the repository."""

    tree: Tree = field(default_factory=Tree)
    stacks: tuple[Stack, ...] = ()
    technologies: frozenset[str] = frozenset()
    table: Table = field(default_factory=default_table)
    agents: tuple[Agent, ...] = ()
    owners: CodeOwners = field(default_factory=CodeOwners)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Task:
    id: str
    title: str
    path: str
    line: int
    stack: str | None
    row: str | None
    matched_by: MatchKind
    implementer: str | None
    tester: str
    reviewer: str
    specialists: tuple[str, ...]
    owners: tuple[str, ...]


@dataclass(frozen=True)
class Team:
    implementers: tuple[str, ...]
    testers: tuple[str, ...]
    reviewers: tuple[str, ...]
    specialists: tuple[str, ...]
    owners: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Roster:
    subject: str
    lead: str
    tasks: tuple[Task, ...]
    everyone: Team
    # By the name of each stack that the repository has or that a step points at.
    teams: Mapping[str, Team]
    stacks: tuple[Stack, ...]
    # The file of each name that is one of the repository's agents.
    agents: Mapping[str, str]
    notes: tuple[str, ...]

    @property
    def unmatched(self) -> tuple[str, ...]:
        return tuple(task.id for task in self.tasks if task.implementer is None)
