"""Fills roles: from the repository's agents first, then from the table's fallbacks."""

from collections.abc import Sequence
from typing import Literal

from planharden.roster.agents import Agent, AgentProfile, best_for
from planharden.roster.table import GENERIC, Table

Role = Literal["implementer", "tester", "reviewer"]


class Casting:
    def __init__(self, table: Table, agents: Sequence[Agent]) -> None:
        self._table = table
        self._candidates = [AgentProfile(agent, table) for agent in agents]
        self._names = {agent.name for agent in agents}
        self._filled: dict[tuple[Role, str | None, str | None], str] = {}
        self.lead = self._if_agent(table.lead) or self._general("lead") or table.lead
        self.specialists = {
            name: self._if_agent(specialist.fallback)
            or best_for(specialist.topics or (name,), self._candidates)
            or specialist.fallback
            or f"{name} specialist"
            for name, specialist in table.specialists.items()
        }

    def fill(self, role: Role, row: str | None, stack: str | None) -> str:
        """What a row leaves open comes from its stack's row, and then from the generic one."""
        if (role, row, stack) not in self._filled:
            names = [name for name in (row, self._table.row_for(stack), GENERIC) if name]
            self._filled[role, row, stack] = self._from_rows(role, names)
        return self._filled[role, row, stack]

    def _from_rows(self, role: Role, names: Sequence[str]) -> str:
        candidates = [candidate for candidate in self._candidates if candidate.role == role]
        fallbacks: list[str | None] = [getattr(self._table.rows[name], role) for name in names]
        for name, fallback in zip(names, fallbacks, strict=True):
            topics = self._table.rows[name].topics or (name,)
            if agent := self._if_agent(fallback) or best_for(topics, candidates):
                return agent
        return self._general(role) or next(filter(None, fallbacks))

    def _if_agent(self, name: str | None) -> str | None:
        return name if name in self._names else None

    def _general(self, role: str) -> str | None:
        return next((each.name for each in self._candidates if each.role == role and each.is_general), None)
