"""A repository's own settings, from .github/planharden.yml."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr

from planharden import limits
from planharden.config import plan_paths, yamlfile
from planharden.text.decode import read_file

CONFIG_PATH = ".github/planharden.yml"
WORKFLOWS_FOLDER = ".github/workflows/"
CRITICS_FOLDER = ".github/planharden/critics/"
SKIP_LABEL = "no-harden"

# Each names the file in checks/ that declares it.
FreeCheck = Literal[
    "missing-file",
    "broken-reference",
    "secret",
    "open-question",
    "wayfinder",
]
# These are in checks/claims/.
ClaimCheck = Literal[
    "unknown-name",
    "missing-dependency",
    "wrong-citation",
    "already-exists",
    "unknown-command",
    "still-imported",
]
CheckName = Literal[
    FreeCheck,
    ClaimCheck,
    "structure",
    "decisions",
    "collision",
    "stale",
    "verify",
]
FailOn = Literal["never", "needs-work", "partial"]
Words = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Globs = Annotated[Words, AfterValidator(plan_paths.validated)]


def _repository(name: str) -> str:
    if not re.fullmatch(r"[\w-]+/[\w.-]*[\w-]", name, re.ASCII):
        raise ValueError("should be a repository with its owner, such as acme/shop")
    return name


def _shared_file(place: str) -> str:
    if place and (
        ".." in place or not re.fullmatch(r"([\w-]+/)?[\w.-]*[\w-](:[\w.][\w./-]*\.ya?ml)?", place, re.ASCII)
    ):
        raise ValueError("should be such as .github, acme/settings or acme/settings:strict.yml")
    if f":{WORKFLOWS_FOLDER}" in place:
        raise ValueError(f"should not be in {WORKFLOWS_FOLDER}, where GitHub takes every file for a workflow")
    return place


def _pattern(pattern: str) -> str:
    return plan_paths.validated((pattern,))[0]


RepositoryName = Annotated[str, AfterValidator(_repository)]


class PathOverride(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    paths: Globs = Field(min_length=1)
    fail_on: FailOn | None = None
    critics: dict[str, bool] = {}
    language: str | None = Field(default=None, max_length=40)


@dataclass(frozen=True)
class Inherited:
    # The file that gave each setting. Empty where there is but the repository's own.
    origins: Mapping[str, str] = field(default_factory=dict)
    # By `owner/name:path`.
    critics: Mapping[str, bytes] = field(default_factory=dict)
    notice: str = ""
    # The repository that this is the configuration of, where that is known.
    heir: str = ""


class RepoConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    _inherited: Inherited = PrivateAttr(default_factory=Inherited)

    extends: Annotated[str, AfterValidator(_shared_file)] = Field(
        default="", description="The configuration to build on: `.github`, `owner/name` or `owner/name:path.yml`"
    )
    plans: Globs = Field(
        default=plan_paths.DEFAULT_PLANS, description="Patterns for plan files. They replace the defaults"
    )
    designs: Globs = Field(default=(), description="Patterns for design documents and RFCs, which have no steps")
    ignore: Globs = Field(default=(), description="Patterns for files that are never plans or designs")
    decision_paths: Globs = Field(
        default=(), description="Patterns for decision records, besides `docs/adr`, `docs/decisions` and a constitution"
    )
    labels: Words = Field(
        default=("wayfinder:map", "wayfinder:ticket", "harden"),
        description="Labels that get an issue reviewed, and always answered",
    )
    map_labels: Words = Field(
        default=("wayfinder:map",), description="Labels of a wayfinder map, which is always answered"
    )
    ticket_labels: Words = Field(
        default=tuple(f"wayfinder:{kind}" for kind in ("ticket", "research", "prototype", "grilling", "task")),
        description="Labels of a ticket. One that is not in `labels` too gets a comment only if something is found",
    )
    critics: dict[str, bool] = Field(
        default={}, description="`name: false` switches a critic off, and `name: true` always on"
    )
    checks: dict[CheckName, bool] = Field(
        default={}, description="`name: false` switches a check off; `structure: false` the structure notes"
    )
    fail_on: FailOn = Field(default="never", description="`needs-work` or `partial` makes the check fail")
    max_inline: int = Field(default=8, ge=0, le=50, description="Inline comments in one round")
    concurrency: int = Field(default=8, ge=1, le=32, description="Model calls at once for one pull request or issue")
    drafts: bool = Field(default=False, description="Review draft pull requests without being asked")
    max_auto_rounds: int = Field(
        default=5,
        ge=0,
        description="Rounds that call critics before the App pauses and waits for `/harden`. A map never pauses",
    )
    replies: bool = Field(default=True, description="Answer replies to findings, mentions and `/harden ask`")
    rulings: bool = Field(
        default=True, description="Fold a medium or low finding that is like one dismissed before in this repository"
    )
    trusted_bots: Words = Field(default=(), description="Bots whose commands count, such as `helper[bot]`")
    protected: Words = Field(default=(), description="Headings or ids of sections in which every edit is a decision")
    confirm: bool = Field(
        default=False, description="Post the ledger, and wait for `/harden run`. The command line does not wait"
    )
    panel: Literal["full", "single"] = Field(
        default="full", description="`single` has no lead and puts all chosen critics in one call, which is cheaper"
    )
    language: str = Field(default="", max_length=40, description="The language of findings. By default, the plan's")
    overrides: tuple[PathOverride, ...] = Field(
        default=(),
        max_length=100,
        description="`fail_on`, `critics` and `language` for the plans that match `paths`. A later entry wins",
    )
    plans_about: dict[Annotated[str, AfterValidator(_pattern)], RepositoryName] = Field(
        default={}, max_length=100, description="`pattern: owner/name`: those plans are about that repository's code"
    )
    readable_by: Annotated[
        tuple[RepositoryName, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
    ] = Field(default=(), description="The repositories whose reviews may read this one")

    @property
    def inherited(self) -> Inherited:
        return self._inherited

    def inheriting(self, values: Mapping[str, Any], inherited: Inherited) -> Self:
        config = self.model_copy(update=values)
        config._inherited = inherited
        return config

    @property
    def strictest_gate(self) -> FailOn:
        """For where it is not known which plans there are."""
        gates = [self.fail_on, *(each.fail_on for each in self.overrides if each.fail_on)]
        return max(gates, key=get_args(FailOn).index)

    def overrides_of(self, paths: Sequence[str]) -> list[PathOverride]:
        return [each for each in self.overrides if any(plan_paths.matches(each.paths, path) for path in paths)]

    def for_plan(self, paths: Sequence[str]) -> Self:
        config = self
        for each in self.overrides_of(paths):
            values = each.model_dump(exclude={"paths"}, exclude_none=True)
            config = config.model_copy(update=values | {"critics": config.critics | each.critics})
        return config

    def code_of(self, paths: Sequence[str]) -> str:
        """The other repository that this plan is about, if there is one."""
        about = reversed(self.plans_about.items())
        name = next((name for glob, name in about if any(plan_paths.matches((glob,), path) for path in paths)), "")
        return "" if name.lower() == self.inherited.heir.lower() else name

    @property
    def switched_off(self) -> list[str]:
        return [name for name, is_on in self.checks.items() if not is_on]

    def is_plan(self, path: str) -> bool:
        """Whether it is reviewed unasked. A design is too."""
        return plan_paths.is_plan(path, self.plans, self.ignore) or self.is_design(path)

    def is_design(self, path: str) -> bool:
        return plan_paths.is_design(path, self.designs, self.ignore)

    def is_decision_record(self, path: str) -> bool:
        return plan_paths.is_decision_record(path, self.decision_paths)

    def trusts(self, bot: str) -> bool:
        return bot.lower().removesuffix("[bot]") in {name.lower().removesuffix("[bot]") for name in self.trusted_bots}

    def asks_for_review(self, label: str) -> bool:
        return self.always_answers(label) or _among(label, self.ticket_labels)

    def always_answers(self, label: str) -> bool:
        """The other ticket labels get a comment only if something is found."""
        return _among(label, self.labels + self.map_labels)

    def wayfinder_kind(self, labels: Sequence[str]) -> Literal["map", "ticket"] | None:
        if any(_among(label, self.map_labels) for label in labels):
            return "map"
        return "ticket" if any(_among(label, self.ticket_labels) for label in labels) else None


def _among(label: str, names: Sequence[str]) -> bool:
    return plain_label(label) in map(plain_label, names)


def plain_label(label: str) -> str:
    return re.sub(r"[\s:/_-]+", ":", label.casefold())


def parse_config(data: bytes) -> RepoConfig:
    return yamlfile.load(RepoConfig, yamlfile.text_of(data, CONFIG_PATH), CONFIG_PATH)


def config_of(root: Path) -> RepoConfig:
    """That of a folder on disk."""
    path = root / CONFIG_PATH
    return parse_config(read_file(path, limits.CONFIG_BYTES)) if path.exists() else RepoConfig()
