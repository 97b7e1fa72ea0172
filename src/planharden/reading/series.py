"""Reads the earlier plans of a series that are not built yet, for what they will provide."""

from dataclasses import dataclass
from posixpath import dirname

from planharden.checks.paths.files import RepoFiles, bare_path
from planharden.concurrently import all_of
from planharden.config.plan_paths import is_finished
from planharden.config.repository import RepoConfig
from planharden.errors import UnreadableError
from planharden.plan.multi_file import subject_of
from planharden.plan.series import plans_before
from planharden.plan.subject import Subject
from planharden.ports.repository import Repository
from planharden.reading.plans import read_in

_MOST_READ = 8
_ENDINGS = (".md", ".mdx", ".html", ".rst", ".adoc")


@dataclass(frozen=True)
class EarlierPlan:
    plan: Subject
    # The files that it creates and that are not there yet.
    creates: tuple[str, ...]

    @property
    def goal(self) -> str:
        return next((document.plan.goal.text for document in self.plan.documents if document.plan.goal), "")

    @property
    def steps(self) -> list[str]:
        return [s.title for document in self.plan.documents for s in document.plan.steps if not (s.done or s.struck)]


async def unbuilt_before(subject: Subject, head: Repository, config: RepoConfig) -> tuple[EarlierPlan, ...]:
    """Oldest first. Raises RepositoryError."""
    if subject.kind != "plan":
        return ()
    files, folder = RepoFiles(await head.tree()), dirname(subject.name)
    around = f"{dirname(folder)}/".lstrip("/")
    near = (path for path in files.head.paths if path.startswith(around) and path.lower().endswith(_ENDINGS))
    # Plans that are kept outside the plan folders are a series too.
    names = {subject_of(p)[0] for p in near if (dirname(p) == folder or config.is_plan(p)) and not is_finished(p)}

    before = plans_before(subject, names)

    async def read(name: str) -> EarlierPlan | None:
        try:
            plan = await read_in(head, name)
        except UnreadableError:
            return None
        return _unbuilt(plan, files, before[name]) if plan else None

    return tuple(filter(None, await all_of(map(read, reversed(list(before)[:_MOST_READ])))))


def _unbuilt(plan: Subject, files: RepoFiles, is_named: bool) -> EarlierPlan | None:
    """A plan is built when its steps are ticked or most of its files are there. What it then lacks was taken away."""
    named = ((file, document.path) for document in plan.documents for file in document.plan.files)
    created = {bare_path(file.path): files.resolve(file.path, path) for file, path in named if file.action == "create"}
    earlier = EarlierPlan(plan, tuple(path for path, found in created.items() if not found))
    steps = [step for document in plan.documents for step in document.plan.steps]
    if steps and not earlier.steps:
        return None
    if any(step.done for step in steps) or (is_named and not created):
        return earlier
    return earlier if earlier.creates and len(earlier.creates) * 2 >= len(created) else None
