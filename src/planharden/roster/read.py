"""Who should build a plan. What cannot be read becomes a note, and the rest goes on without it."""

from dataclasses import replace

from planharden import limits
from planharden.config.yamlfile import ConfigError
from planharden.errors import UnreadableError
from planharden.panel.stacks import MOST_MARKERS, detect_stacks, marker_files, technologies
from planharden.plan.subject import Subject
from planharden.ports.repository import Repository, RepositoryError
from planharden.roster.agents import AGENTS_FOLDER, Agent, is_agent_file, parse_agent
from planharden.roster.assign import assign
from planharden.roster.codeowners import OWNERS_BYTES, OWNERS_PATHS, parse_codeowners
from planharden.roster.table import TABLE_PATH, overridden_table
from planharden.roster.types import Project, Roster
from planharden.text.strings import counted

_MOST_AGENTS = 300


async def roster(subject: Subject, head: Repository | None, trusted: Repository | None) -> Roster:
    """Names come from `trusted` alone, so that a pull request cannot choose its own reviewers."""
    project = Project()
    if head is None and trusted is None:
        return assign(subject, _noted(project, "There is no repository to read, so this rests on the plan alone."))
    for repository, read, what in (
        (head, _with_stacks, "stacks"),
        (trusted, _with_table, "own table rows"),
        (trusted, _with_agents, "agents"),
        (trusted, _with_owners, "code owners"),
    ):
        try:
            if repository is None:
                project = _noted(project, f"The repository's {what} were not read.")
            else:
                project = await read(project, repository)
        except (RepositoryError, ConfigError, UnreadableError) as error:
            project = _noted(project, f"The repository's {what} were not read: {error}")
    return assign(subject, project)


async def _with_stacks(project: Project, head: Repository) -> Project:
    tree = await head.tree()
    markers = marker_files(tree)
    contents = await head.read(markers, limits.CONFIG_BYTES)
    stacks = detect_stacks(tree, contents)
    if not stacks:
        project = _noted(project, "No marker file of a known stack was found.")
    if len(markers) == MOST_MARKERS:
        project = _noted(project, f"Only the {MOST_MARKERS} marker files nearest the top were read.")
    return replace(project, tree=tree, stacks=stacks, technologies=technologies(tree, contents))


async def _with_table(project: Project, trusted: Repository) -> Project:
    files = await trusted.read([TABLE_PATH], limits.CONFIG_BYTES)
    return replace(project, table=overridden_table(files[TABLE_PATH])) if TABLE_PATH in files else project


async def _with_agents(project: Project, trusted: Repository) -> Project:
    paths = sorted(filter(is_agent_file, (await trusted.tree()).paths))
    if not paths:
        return _noted(project, f"There are no agents in `{AGENTS_FOLDER}`, so roles have the table's fallbacks.")
    if len(paths) > _MOST_AGENTS:
        project = _noted(project, f"Only the first {_MOST_AGENTS} of {len(paths):,} agent files were read.")
    files = await trusted.read(paths[:_MOST_AGENTS], limits.CONFIG_BYTES)
    agents: list[Agent] = []
    for path in paths[:_MOST_AGENTS]:
        try:
            if path in files:
                agents.append(parse_agent(path, files[path]))
            else:
                project = _noted(project, f"An agent was left out: {path} is not a regular file.")
        except ConfigError as error:
            project = _noted(project, f"An agent was left out: {error}")
    return replace(project, agents=tuple(agents))


async def _with_owners(project: Project, trusted: Repository) -> Project:
    files = await trusted.read(OWNERS_PATHS, OWNERS_BYTES)
    path = next((path for path in OWNERS_PATHS if path in files), None)
    if path is None:
        return project
    owners = parse_codeowners(path, files[path])
    if skipped := owners.skipped_lines:
        project = _noted(project, f"{path}:{skipped[0]}: not a usable rule; {counted(len(skipped), 'line')} skipped.")
    return replace(project, owners=owners)


def _noted(project: Project, note: str) -> Project:
    return replace(project, notes=(*project.notes, note))
