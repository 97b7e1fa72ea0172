"""A repository's own settings, from .github/planharden.yml."""

import re
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from planharden import limits
from planharden.config import globs, yamlfile
from planharden.errors import UnreadableError
from planharden.text import decode

CONFIG_PATH = ".github/planharden.yml"
SKIP_LABEL = "no-harden"

CheckName = Literal["missing-file", "broken-reference", "secret", "open-question", "wayfinder", "structure"]
FailOn = Literal["never", "needs-work", "partial"]
Words = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Globs = Annotated[Words, AfterValidator(globs.validated)]


class RepoConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    plans: Globs = globs.DEFAULT_PLANS
    ignore: Globs = ()
    labels: Words = ("wayfinder:map", "wayfinder:ticket", "harden")
    map_labels: Words = ("wayfinder:map",)
    ticket_labels: Words = tuple(
        f"wayfinder:{kind}" for kind in ("ticket", "research", "prototype", "grilling", "task")
    )
    critics: dict[str, bool] = {}
    checks: dict[CheckName, bool] = {}
    fail_on: FailOn = "never"
    max_inline: int = Field(default=8, ge=0, le=50)
    concurrency: int = Field(default=8, ge=1, le=32)
    drafts: bool = False
    max_auto_rounds: int = Field(default=5, ge=0)
    trusted_bots: Words = ()
    protected: Words = ()
    confirm: bool = False
    panel: Literal["full", "single"] = "full"
    language: str = Field(default="", max_length=40)

    def is_plan(self, path: str) -> bool:
        return globs.is_plan(path, self.plans, self.ignore)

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
    try:
        text, _ = decode(data, "the file", limits.CONFIG_BYTES)
    except UnreadableError as error:
        raise yamlfile.ConfigError(yamlfile.Problem(CONFIG_PATH, 1, str(error))) from None
    return yamlfile.load(RepoConfig, text, CONFIG_PATH)
