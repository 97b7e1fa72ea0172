"""A repository's own settings, from .github/planharden.yml."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from planharden import limits
from planharden.config import plan_paths, yamlfile
from planharden.text.decode import read_file

CONFIG_PATH = ".github/planharden.yml"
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


class RepoConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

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
