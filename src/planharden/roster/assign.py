"""Puts the roster together."""

from collections.abc import Iterable, Iterator, Sequence

from planharden.plan.subject import Subject
from planharden.roster.matching import Matcher
from planharden.roster.roles import Casting
from planharden.roster.steps import RosterStep, read_steps
from planharden.roster.table import TABLE_PATH
from planharden.roster.types import Project, Roster, Task, Team
from planharden.text.strings import counted


def assign(subject: Subject, project: Project) -> Roster:
    casting = Casting(project.table, project.agents)
    matcher = Matcher(project.table, project.stacks, project.technologies)
    tasks = tuple(_task(step, project, matcher, casting) for step in read_steps(subject, project.tree))

    families = {stack.name: stack.family for stack in project.stacks}
    teams = {}
    for name in _distinct([*families, *(task.stack for task in tasks)]):
        own = [_team_of(task) for task in tasks if task.stack == name]
        teams[name] = _joined(own) if own else _standing_team(casting, families[name])
    everyone = _joined([*map(_team_of, tasks), *teams.values()])

    named = {casting.lead, *everyone.implementers, *everyone.testers, *everyone.reviewers, *everyone.specialists}
    return Roster(
        subject=subject.name,
        lead=casting.lead,
        tasks=tasks,
        everyone=everyone,
        teams=teams,
        stacks=project.stacks,
        agents={agent.name: agent.path for agent in project.agents if agent.name in named},
        notes=(*_notes(tasks, list(teams)), *project.notes, *subject.left_out),
    )


def _task(step: RosterStep, project: Project, matcher: Matcher, casting: Casting) -> Task:
    pick = matcher.pick(step)
    home = matcher.home(step, pick.family) if pick.family else None
    needed = [
        name for name, each in project.table.specialists.items() if any(map(step.wording.speaks_of, each.concepts))
    ]
    # A bare name that is only mentioned, and is not in the repository, could be anywhere or nowhere.
    files = [*step.changed, *(path for path in step.mentioned if "/" in path or path in project.tree.paths)]
    return Task(
        id=step.id,
        title=step.title,
        path=step.path,
        line=step.line,
        stack=home.name if home else pick.family,
        row=pick.row,
        matched_by=pick.signal,
        implementer=casting.fill("implementer", pick.row, pick.family) if pick.row else None,
        tester=casting.fill("tester", pick.row, pick.family),
        reviewer=casting.fill("reviewer", pick.row, pick.family),
        specialists=_distinct(casting.specialists[name] for name in needed),
        owners=_distinct(owner for path in files for owner in project.owners.of(path)),
    )


def _team_of(task: Task) -> Team:
    return Team(_distinct([task.implementer]), (task.tester,), (task.reviewer,), task.specialists, task.owners)


def _standing_team(casting: Casting, family: str) -> Team:
    """For a stack that no step points at."""
    implementer, tester = casting.fill("implementer", None, family), casting.fill("tester", None, family)
    return Team((implementer,), (tester,), (casting.fill("reviewer", None, family),), (), ())


def _joined(teams: Sequence[Team]) -> Team:
    return Team(
        _distinct(name for team in teams for name in team.implementers),
        _distinct(name for team in teams for name in team.testers),
        _distinct(name for team in teams for name in team.reviewers),
        _distinct(name for team in teams for name in team.specialists),
        _distinct(name for team in teams for name in team.owners),
    )


def _notes(tasks: Sequence[Task], stacks: Sequence[str]) -> Iterator[str]:
    if not tasks:
        yield "The plan has no steps, so there is nothing to assign."
    unmatched = [task for task in tasks if task.implementer is None]
    for stack in _distinct(task.stack for task in unmatched):
        steps = counted(sum(task.stack == stack for task in unmatched), "step")
        yield (
            f"The table has no row for {stack}, which leaves {steps} without an implementer. "
            f"Add a row named `{stack}` under `rows` in `{TABLE_PATH}`."
        )
    if len(stacks) > 1:
        yield f"There are several stacks ({', '.join(stacks)}). Each has its own roster and reviewer."


def _distinct(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for name in names if name))
